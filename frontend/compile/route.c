#include "frontend/compile/route.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/compile/tool.h"
#include "isa/bits.h"
#include "sim/file.h"

static void print_command(const struct words *command)
{
    for (uint32_t i = 0; i < command->count; i++)
        fprintf(stderr, strchr(command->items[i], ' ') ? "'%s'%c" : "%s%c", command->items[i],
                i + 1 < command->count ? ' ' : '\n');
}

static _Noreturn void fail_step(const struct step *step, const char *said)
{
    struct arena *arena = step->build->request.arena;
    const char *compiler = basename(step->build->compiler);
    fputs(said, stderr);
    if (step->source)
        arena_fail(arena, DIAG_BAD_INPUT, (struct location){.file = step->source}, "%s could not compile this file",
                   compiler);
    arena_fail(arena, DIAG_BAD_INPUT, (struct location){0}, "%s could not link the program%s", compiler,
               strstr(said, "undefined reference to `main'")
                   ? ", which has no main(); a file of kernels alone needs a launch file, or --block and --args"
                   : "");
}

void step_run(struct step *step, const struct words *command)
{
    struct arena *arena = step->build->request.arena;
    if (step->build->request.is_verbose)
        print_command(command);
    struct tool_result result;
    if (!tool_run(command->items, &result, arena->diag))
        arena_abandon(arena);
    const char *said = text_print(arena, "%s%s", step->messages ? step->messages : "", result.output);
    free(result.output);
    if (!result.succeeded)
        fail_step(step, said);
    step->messages = said;
}

const char *step_file(const struct step *step, const char *name)
{
    return text_print(step->build->request.arena, "%s/%s", step->folder, name);
}

static bool is_provided(const char *library)
{
    static const char *const provided[] = {"cuda", "cudart", "cudart_static", "cudadevrt", "cublas", "cublasLt"};
    for (size_t i = 0; i < COUNT_OF(provided); i++)
        if (strcmp(library, provided[i]) == 0)
            return true;
    return false;
}

void step_add_libraries(const struct step *step, struct words *command)
{
    const struct request *request = &step->build->request;
    for (uint32_t i = 0; i < request->libraries.count; i++)
        if (!is_provided(request->libraries.items[i]))
            words_add(request->arena, command, text_print(request->arena, "-l%s", request->libraries.items[i]));
}

static void add_own_library(const struct build *build, struct words *words, const char *name)
{
    struct arena *arena = build->request.arena;
    const char *path = text_print(arena, "%s/%s", build->library_folder, name);
    if (access(path, R_OK) == 0)
        words_add(arena, words, path);
}

/* A run path that LD_LIBRARY_PATH overrides serves only the program's own libraries, so the driver is always one. */
struct words runtime_linker_words(const struct build *build, bool links_runtime)
{
    struct arena *arena = build->request.arena;
    struct words words = {0};
    WORDS_ADD(arena, &words, "--enable-new-dtags", text_print(arena, "-rpath=%s", build->library_folder),
              "--push-state", "--no-as-needed");
    if (links_runtime)
        add_own_library(build, &words, "libcudart.so.13");
    add_own_library(build, &words, "libcuda.so.1");
    words_add(arena, &words, "--as-needed");
    add_own_library(build, &words, "libcublas.so.13");
    add_own_library(build, &words, "libcublasLt.so.13");
    words_add(arena, &words, "--pop-state");
    return words;
}

const char *find_on_path(struct arena *arena, const char *name)
{
    const char *search = getenv("PATH");
    struct words folders = {0};
    words_add_split(arena, &folders, search ? search : "", ":");
    for (uint32_t i = 0; i < folders.count; i++) {
        const char *path = text_print(arena, "%s/%s", folders.items[i], name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}
