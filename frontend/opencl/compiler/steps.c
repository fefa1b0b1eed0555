#include "frontend/opencl/compiler/steps.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/compile/cache.h"
#include "frontend/compile/tool.h"

#define MESSAGES "messages.txt"

const char *const binary_headings[BINARY_KINDS] = {
    [BINARY_OBJECT] = "; simtlab OpenCL object, format 1\n",
    [BINARY_LIBRARY] = "; simtlab OpenCL library, format 1\n",
    [BINARY_EXECUTABLE] = "// simtlab OpenCL executable, format 1\n",
};

enum binary_kind binary_kind(const char *bytes, size_t size)
{
    for (enum binary_kind kind = BINARY_OBJECT; kind < BINARY_KINDS; kind++)
        if (size >= strlen(binary_headings[kind]) &&
            !memcmp(bytes, binary_headings[kind], strlen(binary_headings[kind])))
            return kind;
    return BINARY_NONE;
}

const char *step_path(const struct step *step, const char *name)
{
    return text_print(step->job->arena, "%s/%s", step->folder, name);
}

struct digest step_key(void)
{
    struct digest key = digest_start();
    digest_add_tool(&key, CLANG_PATH);
    digest_add_text(&key, "OpenCL " PACKAGE_VERSION);
    return key;
}

char *drop_lines(char *text, const char *start)
{
    char *kept = text;
    for (const char *line = text, *end; *line; line = end) {
        end = strchrnul(line, '\n');
        end += *end != '\0';
        if (strncmp(line, start, strlen(start)) != 0)
            kept = (char *)memmove(kept, line, (size_t)(end - line)) + (end - line);
    }
    *kept = '\0';
    return text;
}

void step_run_clang(const struct step *step, const struct words *arguments)
{
    struct opencl_job *job = step->job;
    struct words command = {0};
    WORDS_ADD(job->arena, &command, CLANG_PATH, OPENCL_TARGET_FLAGS "-fno-crash-diagnostics");
    words_add_all(job->arena, &command, arguments->items);
    struct tool_result result;
    if (!tool_run(command.items, &result, job->arena->diag))
        arena_abandon(job->arena);
    /* libclc's triple is not quite ours, and no flag silences this. */
    const char *output = drop_lines(result.output, "warning: Linking two modules of different target triples");
    job->log = text_print(job->arena, "%s%s", job->log, *output == '\n' ? output + 1 : output);
    free(result.output);
    if (!result.succeeded)
        FAIL(job, "the OpenCL C program did not build");
}

static void make_and_keep_log(void *context)
{
    struct step *step = context;
    size_t said_before = strlen(step->job->log);
    step->make(step);
    const char *said = step->job->log + said_before;
    write_file(step->job->arena, step_path(step, MESSAGES), said, strlen(said));
}

/* A failure must come back through the cache, which has a folder to remove. */
static bool fill_folder(void *context, const char *folder, struct diag *diag)
{
    struct step *step = context;
    step->folder = folder;
    return arena_run(step->job->arena, diag, make_and_keep_log, step);
}

const char *step_take(struct step *step, struct digest key, const char *const *searched)
{
    struct arena *arena = step->job->arena;
    const char *log = step->job->log;
    char *folder = arena_alloc(arena, PATH_MAX);
    digest_add_text(&key, step->product);
    if (!cache_get(&(struct recipe){key, step->product, searched, fill_folder, step}, folder, arena->diag))
        arena_abandon(arena);
    step->folder = folder;
    step->job->log = text_print(arena, "%s%s", log, read_into(arena, step_path(step, MESSAGES), &(size_t){0}));
    return step_path(step, step->product);
}
