/* simtlab cc */
#include <stdio.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/source.h"

static const char help[] = "Usage: simtlab cc [FLAGS] FILE...\n\n"
                           "Compiles and links CUDA, C++ and C for the simulator. It takes nvcc's flags, and\n"
                           "runs nvcc if that is on the PATH, and otherwise clang with simtlab's own headers.\n"
                           "The output always has PTX and line numbers, and uses the shared CUDA runtime.\n\n"
                           "Flags:\n"
                           "  -o FILE                   the output (default: a.out)\n"
                           "  -c, -dc, -ptx             make objects, relocatable ones, or PTX; link nothing\n"
                           "  -I DIR, -D NAME[=VALUE]   where headers are; a macro\n"
                           "  -L DIR, -l NAME           where libraries are; a library\n"
                           "  -O N, -g                  optimise host code; keep its debug information\n"
                           "  -G                        device code for a debugger, not optimised\n"
                           "  -std=c++NN                the C++ standard\n"
                           "  -arch=sm_NN               what the code may use, from 75 to 90 (default: 80)\n"
                           "  -rdc=true                 let device code call into other files\n"
                           "  -Xcompiler A,B,...        flags for the host's compiler\n"
                           "  --use_fast_math           quicker, rougher single precision\n"
                           "  --clang                   use clang even if nvcc is on the PATH\n"
                           "  -v                        print the commands that run\n\n"
                           "Examples:\n"
                           "  simtlab cc -O2 main.cu kernels.cu -o app && simtlab run -- ./app\n"
                           "  make NVCC='simtlab cc'\n";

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

int cc_command(int argc, char **argv)
{
    if (options_ask_for_help(argc, argv)) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    struct diag diag;
    struct invocation invocation = {.arguments = argv + 1};
    bool compiled = arena_run(&invocation.arena, &diag, compile, &invocation);
    arena_free(&invocation.arena);
    return compiled ? STATUS_OK : command_fail(&diag);
}
