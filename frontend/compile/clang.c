/* The route through clang, with our headers and libclc's mathematics. Clang would call NVIDIA's assembler between its
 * two passes, so we run them apart and embed the PTX itself. */
#include <string.h>
#include <unistd.h>

#include "frontend/compile/route.h"
#include "isa/bits.h"
#include "isa/names.h"

#ifndef HAVE_CLANG
#define CLANG_PATH ""
#define LIBCLC_PATH ""
#endif

#define DEVICE_PTX "device.ptx"
/* How a __managed__ variable comes out of clang, by host_defines.h, and what it lacks. */
#define MANAGED_ALIGNMENT ".global .align 2048 "
#define MANAGED_ATTRIBUTE ".attribute(.managed) "

static const char *find(struct arena *arena)
{
    (void)arena;
    return access(CLANG_PATH, X_OK) == 0 ? CLANG_PATH : NULL;
}

static void identify(struct arena *arena, struct digest *key)
{
    (void)arena;
    digest_add_tool(key, LIBCLC_PATH);
}

static void add_cuda_flags(const struct request *request, struct words *command)
{
    WORDS_ADD(request->arena, command, "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
              text_print(request->arena, "--cuda-gpu-arch=%s", request_target(request)), "--cuda-feature=+ptx83",
              "-include", "cuda_runtime.h");
    /* The version makes <<<...>>> go through cudaLaunchKernel. */
    WORDS_ADD(request->arena, command, "-Xclang", "-target-sdk-version=12.3");
}

/* See simtlab/registration.h. The object defines a symbol named after the "cuid", so that must be unique. */
static void add_hip_flags(const struct step *step, struct words *command, size_t ptx_size)
{
    struct arena *arena = step->build->request.arena;
    WORDS_ADD(arena, command, "-x", "hip", "-nogpuinc", "-nogpulib", "--hip-version=6.0.0", "-Xclang", "-aux-triple",
              "-Xclang", "nvptx64-nvidia-cuda", "-Xclang", text_print(arena, "-cuid=%s", basename(step->folder)),
              "-include", "simtlab/registration.h", text_print(arena, "--embed-dir=%s", step->folder),
              text_print(arena, "-DSIMTLAB_PTX_SIZE=%zu", ptx_size));
}

/* The language and the source are left to the caller. */
static struct words begin_pass(const struct step *step, enum pass pass, const char *output)
{
    const struct request *request = &step->build->request;
    enum language language = request_language(request, step->source);
    const char *rule = output == step->output ? SOURCE_RULE : "device.d";
    struct words command = {0};
    WORDS_ADD(request->arena, &command, step->build->compiler, "-I", step->build->header_folder, "-o", output, "-MD",
              "-MF", step_file(step, rule), "-MT", step->rule_target);
    /* nvcc and gcc allow what these forbid. */
    if (language != LANGUAGE_C)
        WORDS_ADD(request->arena, &command, "-Wno-c++11-narrowing", "-Wno-register", "-Wno-vla-cxx-extension",
                  "-Wno-reserved-user-defined-literal",
                  request->standard ? text_print(request->arena, "-std=%s", request->standard) : NULL);
    WORDS_ADD(request->arena, &command, "-Wno-unused-command-line-argument",
              request->is_relocatable ? "-D__CUDACC_RDC__" : NULL);
    /* Clang's default would fuse multiplies and adds inside libclc too, whose exact reductions then go wrong. */
    if (pass == PASS_DEVICE)
        words_add(request->arena, &command, "-ffp-contract=fast-honor-pragmas");
    words_add_all(request->arena, &command, request->clang_flags[pass].items);
    return command;
}

static void compile_device(struct step *step, const char *output)
{
    const struct request *request = &step->build->request;
    struct words command = begin_pass(step, PASS_DEVICE, output);
    add_cuda_flags(request, &command);
    WORDS_ADD(request->arena, &command, step->source, "--cuda-device-only", "-S", "-Xclang", "-mlink-builtin-bitcode",
              "-Xclang", LIBCLC_PATH, "-Wno-linker-warnings");
    if (request->debugs_device)
        WORDS_ADD(request->arena, &command, "-O0", "-g", "--cuda-noopt-device-debug", "-D__CUDACC_DEBUG__");
    else
        WORDS_ADD(request->arena, &command, "-O3", "-gline-directives-only");
    /* The host's pass sees the same code, and would repeat every warning. */
    if (request->goal != GOAL_PTX)
        words_add(request->arena, &command, "-w");
    step_run(step, &command);
}

static bool is_builtin(const char *symbol)
{
    static const char *const builtins[] = {"vprintf", "__assertfail", "malloc", "free"};
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (strcmp(symbol, builtins[i]) == 0)
            return true;
    return false;
}

/* nvcc's assembler finds these, and it is better to learn of them now than at a launch. */
static void check_all_defined(const struct step *step, const char *ptx)
{
    struct arena *arena = step->build->request.arena;
    for (const char *line = ptx; (line = strstr(line, "\n.extern .func"));) {
        line++;
        const char *symbol = strrchr(arena_text(arena, line, strcspn(line, "\n")), ' ') + 1;
        char *name = arena_alloc(arena, 2 * strlen(symbol) + 1);
        plain_name(symbol, name);
        const struct location at = {.file = step->source};
        if (strncmp(name, "__nv_", strlen("__nv_")) == 0)
            arena_fail(arena, DIAG_BAD_INPUT, at, "the device function %s needs nvcc", name + strlen("__nv_"));
        if (!is_builtin(symbol) && !step->build->request.is_relocatable)
            arena_fail(arena, DIAG_BAD_INPUT, at,
                       "the device function %s is not defined here; if another file has it, add -rdc=true", name);
    }
}

static const char *mark_managed(struct arena *arena, const char *ptx)
{
    for (const char *found; (found = strstr(ptx, MANAGED_ALIGNMENT));) {
        int before = (int)(found - ptx + strlen(".global "));
        ptx = text_print(arena, "%.*s" MANAGED_ATTRIBUTE "%s", before, ptx, ptx + before);
    }
    return ptx;
}

static const char *make_ptx(struct step *step, const char *path)
{
    struct arena *arena = step->build->request.arena;
    size_t size = 0;
    compile_device(step, path);
    return mark_managed(arena, read_into(arena, path, &size));
}

static void compile_cuda_object(struct step *step)
{
    const struct request *request = &step->build->request;
    const char *path = step_file(step, DEVICE_PTX), *ptx = make_ptx(step, path);
    check_all_defined(step, ptx);
    /* Clang embeds the file as it is, and the runtime looks for a NUL. */
    size_t size = strlen(ptx) + 1;
    write_file(request->arena, path, ptx, size);
    struct words command = begin_pass(step, PASS_HOST, step->output);
    if (request->is_relocatable || strstr(ptx, MANAGED_ATTRIBUTE))
        add_hip_flags(step, &command, size);
    else
        add_cuda_flags(request, &command);
    WORDS_ADD(request->arena, &command, step->source, "-c", "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary",
              "-Xclang", path);
    step_run(step, &command);
}

static void compile(struct step *step)
{
    const struct request *request = &step->build->request;
    enum language language = request_language(request, step->source);
    if (request->goal == GOAL_PTX) {
        const char *ptx = make_ptx(step, step->output);
        write_file(request->arena, step->output, ptx, strlen(ptx));
    } else if (language == LANGUAGE_CUDA) {
        compile_cuda_object(step);
    } else {
        struct words command = begin_pass(step, PASS_HOST, step->output);
        WORDS_ADD(request->arena, &command, "-c", "-x", language == LANGUAGE_C ? "c" : "c++", step->source);
        step_run(step, &command);
    }
}

static void link_objects(struct step *step)
{
    const struct request *request = &step->build->request;
    struct words command = {0};
    WORDS_ADD(request->arena, &command, step->build->compiler, "-o", step->output);
    /* Relocatable device code is linked when the program starts, so there is nothing to put in this object. */
    if (request->goal == GOAL_DEVICE_LINK) {
        WORDS_ADD(request->arena, &command, "-c", "-x", "c", "/dev/null");
        step_run(step, &command);
        return;
    }
    WORDS_ADD(request->arena, &command, "--driver-mode=g++", "-pthread", "-Wno-unused-command-line-argument");
    words_add_all(request->arena, &command, step->objects.items);
    words_add_all(request->arena, &command, request->clang_flags[PASS_LINK].items);
    step_add_libraries(step, &command);
    struct words runtime = runtime_linker_words(step->build, true);
    for (uint32_t i = 0; i < runtime.count; i++)
        WORDS_ADD(request->arena, &command, "-Xlinker", runtime.items[i]);
    step_run(step, &command);
}

const struct route clang_route = {find, identify, compile, link_objects, NULL};
