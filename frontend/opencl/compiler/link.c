/* Objects to an executable: one run of clang links them with the built-in functions, optimises and writes PTX. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/opencl/compiler/steps.h"
#include "isa/names.h"
#include "isa/program.h"

#define DESCRIPTION_PREFIX "// "

/* The bitcode of frontend/opencl/builtins. */
extern const unsigned char opencl_builtins[];
extern const size_t opencl_builtins_size;

static struct words split_into_objects(struct arena *arena, const struct words *binaries)
{
    const char *heading = binary_headings[BINARY_OBJECT];
    struct words objects = {0};
    for (uint32_t i = 0; i < binaries->count; i++) {
        for (const char *start = strstr(binaries->items[i], heading), *end; start; start = end) {
            end = strstr(start + 1, heading);
            words_add(arena, &objects, end ? arena_text(arena, start, (size_t)(end - start)) : start);
        }
    }
    return objects;
}

const char *opencl_make_library(struct opencl_job *job, const struct words *binaries)
{
    struct words objects = split_into_objects(job->arena, binaries);
    const char *library = binary_headings[BINARY_LIBRARY];
    for (uint32_t i = 0; i < objects.count; i++)
        library = text_print(job->arena, "%s%s", library, objects.items[i]);
    return library;
}

/* Each object after the first must be bitcode. Every file that it makes is added to `scratch`. */
static void add_object(const struct step *step, const char *object, struct words *arguments, struct words *scratch)
{
    struct arena *arena = step->job->arena;
    const char *path = step_path(step, text_print(arena, "%u.ll", scratch->count));
    write_file(arena, path, object, strlen(object));
    words_add(arena, scratch, path);
    if (scratch->count == 1) {
        words_add(arena, arguments, path);
        return;
    }
    const char *bitcode = text_print(arena, "%s.bc", path);
    struct words assembling = {0};
    WORDS_ADD(arena, &assembling, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", path, "-o", bitcode);
    step_run_clang(step, &assembling);
    words_add(arena, scratch, bitcode);
    WORDS_ADD(arena, arguments, "-Xclang", "-mlink-bitcode-file", "-Xclang", bitcode);
}

static void note_undefined(struct diag *diag, struct arena *arena, const char *symbol)
{
    char *name = arena_alloc(arena, 2 * strlen(symbol) + 1);
    plain_name(symbol, name);
    diag_append(diag, "%serror: '%s' is used, but is neither defined in the program nor a built-in of this device",
                diag->kind ? "\n" : "", name);
    diag->kind = DIAG_UNSUPPORTED;
}

/* Clang leaves what is undefined for a linker to find. */
static void check_complete(struct arena *arena, const char *name, const char *ptx)
{
    struct module *module = module_parse(name, ptx, strlen(ptx), arena->diag);
    if (!module)
        arena_abandon(arena);
    *arena->diag = (struct diag){0};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const struct function *function = module->functions.items[i];
        if (!function->is_defined && !builtin_of(function))
            note_undefined(arena->diag, arena, function->name);
        else if (function->problem && !arena->diag->kind)
            diag_fail(arena->diag, DIAG_UNSUPPORTED, "the device cannot run '%s'\n%s", function->name,
                      function->problem);
    }
    for (uint32_t i = 0; i < module->variables.count; i++)
        if (module->variables.items[i]->is_extern)
            note_undefined(arena->diag, arena, module->variables.items[i]->name);
    module_free(module);
    if (arena->diag->kind)
        arena_abandon(arena);
}

static const char *describe(struct opencl_job *job, const struct words *objects)
{
    json_t *kernels = json_array();
    for (uint32_t i = 0; i < objects->count; i++)
        ir_describe_kernels(job->arena, objects->items[i], kernels);
    size_t size = json_dumpb(kernels, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII);
    char *text = arena_alloc(job->arena, size + 1);
    json_dumpb(kernels, text, size, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(kernels);
    return text;
}

struct link_input {
    struct words objects, adapted;
};

static void make_executable(struct step *step)
{
    const struct link_input *input = step->input;
    struct arena *arena = step->job->arena;
    const char *builtins = step_path(step, "builtins.bc"), *path = step_path(step, step->product);
    struct words arguments = {0}, scratch = {0};
    for (uint32_t i = 0; i < input->adapted.count; i++)
        add_object(step, input->adapted.items[i], &arguments, &scratch);
    write_file(arena, builtins, (const char *)opencl_builtins, opencl_builtins_size);
    words_add(arena, &scratch, builtins);
    WORDS_ADD(arena, &arguments, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", builtins, "-Xclang",
              "-mlink-builtin-bitcode", "-Xclang", LIBCLC_PATH, step->job->unoptimised ? "-O0" : "-O2", "-w", "-S",
              "-o", path);
    step_run_clang(step, &arguments);
    for (uint32_t i = 0; i < scratch.count; i++)
        unlink(scratch.items[i]);
    /* Nothing refers to these labels, and clang 19 may put one in the middle of a call. */
    const char *ptx = drop_lines(read_into(arena, path, &(size_t){0}), "$L__tmp");
    const char *executable = text_print(arena, "%s" DESCRIPTION_PREFIX "%s\n%s", binary_headings[BINARY_EXECUTABLE],
                                        describe(step->job, &input->objects), ptx);
    check_complete(arena, step->product, executable);
    write_file(arena, path, executable, strlen(executable));
}

const char *opencl_link(struct opencl_job *job, const struct words *binaries)
{
    struct link_input input = {split_into_objects(job->arena, binaries), {0}};
    if (!input.objects.count)
        FAIL(job, "there is no object to link");
    struct digest key = step_key();
    digest_add_tool(&key, LIBCLC_PATH);
    digest_add(&key, opencl_builtins, opencl_builtins_size);
    digest_add(&key, &job->unoptimised, sizeof job->unoptimised);
    for (uint32_t i = 0; i < input.objects.count; i++) {
        words_add(job->arena, &input.adapted, ir_adapt(job->arena, input.objects.items[i]));
        digest_add_text(&key, input.adapted.items[i]);
    }
    return step_take(&(struct step){job, "program.ptx", make_executable, &input, NULL}, key, NULL);
}

json_t *executable_kernels(const char *executable)
{
    const char *line = executable + strlen(binary_headings[BINARY_EXECUTABLE]);
    if (strncmp(line, DESCRIPTION_PREFIX, strlen(DESCRIPTION_PREFIX)) != 0)
        return NULL;
    line += strlen(DESCRIPTION_PREFIX);
    return json_loadb(line, strcspn(line, "\n"), 0, NULL);
}
