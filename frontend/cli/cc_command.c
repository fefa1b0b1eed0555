/* simtlab cc */
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/source.h"

/* The common flags, for the help alone: frontend/compile/request.c reads the words. */
static const struct option_group flags = {
    "Flags",
    (const struct option_spec[]){
        {"-o", "FILE", "the output (default: a.out)"},
        {"-c", NULL, "make objects; link nothing"},
        {"-dc", NULL, "make relocatable objects"},
        {"-ptx", NULL, "make PTX"},
        {"-I", "DIR", "where headers are"},
        {"-D", "NAME[=VALUE]", "a macro"},
        {"-L", "DIR", "where libraries are"},
        {"-l", "NAME", "a library"},
        {"-O", "N", "optimise host code"},
        {"-g", NULL, "keep the host code's debug information"},
        {"-G", NULL, "device code for a debugger, not optimised"},
        {"-std", "c++14|c++17|c++20", "the C++ standard"},
        {"-arch", "ARCH", "what the code may use, from sm_75 to sm_90\n(default: sm_80)"},
        {"-rdc", "true|false", "let device code call into other files"},
        {"-Xcompiler", "A,B,...", "flags for the host's compiler"},
        {"--use_fast_math", NULL, "quicker, rougher single precision"},
        {"--clang", NULL, "use clang even if nvcc is on the PATH"},
        {"-v", NULL, "print the commands that run"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab cc [FLAGS] FILE...\n\n"
                    "Compiles and links CUDA, C++ and C for the simulator. It takes nvcc's flags, and\n"
                    "runs nvcc if that is on the PATH, and otherwise clang with simtlab's own headers.\n"
                    "The output always has PTX and line numbers, and uses the shared CUDA runtime.\n",
    .groups = (const struct option_group *const[]){&flags, NULL},
    .examples = "  simtlab cc --clang -ptx programs/saxpy/saxpy.cu -o saxpy.ptx\n"
                "  simtlab cc -O2 main.cu kernels.cu -o app && simtlab run -- ./app\n"
                "  make NVCC='simtlab cc'\n",
};

struct invocation {
    struct arena arena;
    char **arguments;
};

static void compile(void *context)
{
    struct invocation *invocation = context;
    struct build build = {.request.arena = &invocation->arena};
    request_read(&build.request, (const char *const *)invocation->arguments);
    source_begin_build(&build);
    struct words handover = build_handover(&build);
    if (handover.count) {
        execv(handover.items[0], (char *const *)handover.items);
        arena_fail(&invocation->arena, DIAG_BAD_INPUT, (struct location){0}, "cannot run %s: %m", handover.items[0]);
    }
    build_outputs(&build);
}

static int run(char **words)
{
    struct diag diag;
    struct invocation invocation = {.arguments = words};
    bool compiled = arena_run(&invocation.arena, &diag, compile, &invocation);
    arena_free(&invocation.arena);
    return compiled ? STATUS_OK : command_fail(&diag);
}

const struct command cc_command = {
    .name = "cc",
    .summary = "compile CUDA for the simulator, with nvcc's flags",
    .syntax = &syntax,
    .run_words = run,
};
