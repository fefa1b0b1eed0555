/* The linker. What it hands back is its inputs' PTX end to end, which is linked when it is loaded. */
#include <stdlib.h>

#include "frontend/cuda/driver/module.h"
#include "isa/module.h"

struct CUlinkState_st {
    struct object object;
    struct jit_options jit; /* the program keeps these until it destroys the state */
    struct ptx_text ptx;
};

static void release_link(struct driver *driver, void *object)
{
    (void)driver;
    free(((CUlinkState)object)->ptx.text);
}

CUresult cuLinkCreate(uint32_t option_count, CUjit_option *options, void **values, CUlinkState *state)
{
    ENTER(NEED_INIT);
    REQUIRE(state && (!option_count || (options && values)), CUDA_ERROR_INVALID_VALUE);
    *state = object_create(driver, sizeof **state, (struct object){.kind = OBJECT_LINK, .release = release_link});
    REQUIRE(*state, CUDA_ERROR_OUT_OF_MEMORY);
    (*state)->jit = (struct jit_options){option_count, options, values};
    return CUDA_SUCCESS;
}

#define ENTER_LINK(state) \
    ENTER(NEED_INIT);     \
    REQUIRE(IS_LIVE(driver, LINK, state), CUDA_ERROR_INVALID_HANDLE)

static CUresult add_input(CUlinkState state, CUjitInputType type, const char *path, const void *data, size_t size)
{
    ENTER_LINK(state);
    CUresult result = type > CU_JIT_INPUT_FATBINARY
                          ? REFUSE(driver, DIAG_UNSUPPORTED,
                                   "the linker takes PTX and fat binaries, not objects, libraries or NVVM IR")
                      : path ? read_image_file(driver, &state->ptx, path)
                             : read_image(driver, &state->ptx, data, size ? size : IMAGE_SIZE_UNKNOWN);
    return result ? jit_log(&state->jit, result, &driver->diag) : CUDA_SUCCESS;
}

/* An input's own options steer an optimiser, which we do not have. */
CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void *data, size_t size, const char *name,
                       uint32_t option_count, CUjit_option *options, void **values)
{
    (void)name, (void)option_count, (void)options, (void)values;
    return add_input(state, type, NULL, data, size);
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char *path, uint32_t option_count,
                       CUjit_option *options, void **values)
{
    (void)option_count, (void)options, (void)values;
    return add_input(state, type, path, NULL, 0);
}

CUresult cuLinkComplete(CUlinkState state, void **image, size_t *size)
{
    ENTER_LINK(state);
    REQUIRE(image && state->ptx.size, CUDA_ERROR_INVALID_VALUE);
    struct module *module = module_parse("linked.ptx", state->ptx.text, state->ptx.size, &driver->diag);
    CUresult result = module ? CUDA_SUCCESS : report_failure(&driver->diag, CUDA_ERROR_INVALID_PTX);
    module_free(module);
    *image = state->ptx.text;
    if (size)
        *size = state->ptx.size + 1;
    return jit_log(&state->jit, result, &driver->diag);
}

CUresult cuLinkDestroy(CUlinkState state)
{
    ENTER_LINK(state);
    object_destroy(driver, state);
    return CUDA_SUCCESS;
}
