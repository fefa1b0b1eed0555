/* PTX, through parsing, linking, decoding and the machine form to its first instructions. */
#include "isa/bits.h"
#include "tests/fuzz/targets.h"

enum { MAX_KERNELS = 4, MAX_INSTRUCTIONS = 300, BUFFER_BYTES = 64 << 10, MAX_PARAM_WORDS = 64 };

static void run_briefly(struct device *device, struct kernel *kernel, uint64_t buffer)
{
    const struct kernel_info *info = kernel_info(kernel);
    uint64_t params[MAX_PARAM_WORDS];
    for (size_t i = 0; i < COUNT_OF(params); i++)
        params[i] = buffer;
    struct launch launch = {kernel, {1, 1, 1}, {40, 1, 1}, .params = params};
    if (info->required_block.x)
        launch.block = info->required_block;
    struct launch_result result;
    struct diag fault;
    if (info->param_bytes <= sizeof params)
        device_launch(device, &launch, &result, &fault);
}

bool exercise_ptx(const struct config *config, bool functional, const char *ptx, size_t size, struct diag *diag)
{
    struct device *device = device_create(config, diag);
    REQUIRE(device);
    *device_options(device) = (struct device_options){.functional = functional,
                                                      .threads = 1,
                                                      .heap_bytes = BUFFER_BYTES,
                                                      .max_instructions = MAX_INSTRUCTIONS,
                                                      .output = null_stream()};
    struct loaded_module *module = device_load(device, "input.ptx", ptx, size, diag);
    uint64_t buffer = 0;
    bool accepted = module && device_alloc(device, "buffer", BUFFER_BYTES, &buffer, diag);
    for (size_t i = 0; accepted && i < min_u64(module_kernel_count(module), MAX_KERNELS); i++) {
        struct kernel *kernel = module_kernel(module, module_kernel_symbol(module, i), true, diag);
        accepted = kernel;
        if (kernel) {
            kernel_disassemble(kernel, null_stream());
            run_briefly(device, kernel, buffer);
        }
    }
    device_destroy(device);
    return accepted;
}

bool try_ptx(const uint8_t *bytes, size_t size, struct diag *diag)
{
    return exercise_ptx(small_chip(size % 2), true, (const char *)bytes, size, diag);
}
