/* Source to an object: clang's front end alone. Optimising waits until the built-in functions have been linked in. */
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/opencl/compiler/steps.h"

struct source_list {
    const struct source_text *sources;
    uint32_t count;
};

static void write_sources(struct step *step)
{
    const struct source_list *list = step->input;
    /* Of two with one name, the first counts. */
    for (uint32_t i = list->count; i-- > 0;) {
        char *path = (char *)step_path(step, list->sources[i].name);
        for (char *slash = path + strlen(step->folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(path, S_IRWXU);
        }
        write_file(step->job->arena, path, list->sources[i].text, strlen(list->sources[i].text));
    }
}

const char *opencl_keep_sources(struct opencl_job *job, const struct source_text *sources, uint32_t count)
{
    struct digest key = digest_start();
    for (uint32_t i = 0; i < count; i++) {
        if (*sources[i].name == '/' || strstr(text_print(job->arena, "/%s/", sources[i].name), "/../"))
            FAIL(job, "the name of a header must be relative, without '..'; '%.200s' is not", sources[i].name);
        digest_add_text(&key, sources[i].name);
        digest_add_text(&key, sources[i].text);
    }
    struct step step = {job, sources->name, write_sources, &(struct source_list){sources, count}, NULL};
    step_take(&step, key, NULL);
    return step.folder;
}

static void run_front_end(struct step *step)
{
    struct words arguments = *(const struct words *)step->input;
    WORDS_ADD(step->job->arena, &arguments, "-MD", "-MF", step_path(step, "inputs.d"), "-o",
              step_path(step, step->product));
    step_run_clang(step, &arguments);
}

const char *opencl_compile(struct opencl_job *job, const char *path)
{
    struct arena *arena = job->arena;
    struct words arguments = {0}, searched = {0};
    WORDS_ADD(arena, &arguments, "-x", "cl", "-cl-std=CL1.2", "-O2", "-Xclang", "-disable-llvm-passes", "-S",
              "-emit-llvm", "-cl-kernel-arg-info", "-gline-directives-only", "-fdebug-compilation-dir=.", "-Xclang",
              OPENCL_C_EXTENSIONS, "-D__OPENCL_VERSION__=200", "-D__IMAGE_SUPPORT__=1", "-U__CUDA_ARCH__");
    words_add_all(arena, &arguments, job->flags.items);
    WORDS_ADD(arena, &arguments, "-I.", *path == '-' ? text_print(arena, "./%s", path) : path);
    WORDS_ADD(arena, &searched, text_print(arena, "%.*s.", (int)(basename(path) - path), path), ".");
    words_add_all(arena, &searched, job->include_folders.items);

    char here[PATH_MAX];
    struct digest key = step_key();
    digest_add_text(&key, getcwd(here, sizeof here) ? here : "");
    for (uint32_t i = 0; i < arguments.count; i++)
        digest_add_text(&key, arguments.items[i]);
    const char *made =
        step_take(&(struct step){job, "program.ll", run_front_end, &arguments, NULL}, key, searched.items);
    return text_print(arena, "%s%s", binary_headings[BINARY_OBJECT], read_into(arena, made, &(size_t){0}));
}
