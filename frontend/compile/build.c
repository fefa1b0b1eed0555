#include "frontend/compile/build.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/compile/cache.h"
#include "frontend/compile/route.h"
#include "isa/bits.h"

#define MESSAGES "messages.txt"

#define FAIL(build, path, ...) \
    arena_fail((build)->request.arena, DIAG_BAD_INPUT, (struct location){.file = (path)}, __VA_ARGS__)

void build_begin(struct build *build)
{
    const struct route *const routes[] = {&nvcc_route, &clang_route};
    for (size_t i = build->request.wants_clang; i < COUNT_OF(routes) && !build->compiler; i++) {
        build->route = routes[i];
        build->compiler = routes[i]->find(build->request.arena);
    }
    if (!build->compiler)
        FAIL(build, NULL,
             "%s; install clang 19 and libclc 19 (Debian: clang-19 libclc-19), then run configure and make again",
             build->request.wants_clang ? "this simtlab has no clang"
                                        : "nvcc is not on the PATH, and this simtlab has no clang");
    if (build->request.foreign_flag && !build->route->hand_over)
        FAIL(build, NULL, "%s is not a flag that works without nvcc; see 'simtlab cc --help'",
             build->request.foreign_flag);
}

struct words build_handover(const struct build *build)
{
    struct words command = {0};
    if (build->request.goal == GOAL_VERSION)
        WORDS_ADD(build->request.arena, &command, build->compiler, "--version");
    else if (build->request.foreign_flag)
        command = build->route->hand_over(build);
    return command;
}

static void add_words(struct digest *key, const struct words *words)
{
    digest_add(key, &words->count, sizeof words->count);
    for (uint32_t i = 0; i < words->count; i++)
        digest_add_text(key, words->items[i]);
}

/* What every step depends on. Our own executable stands for the flags that it adds. */
static struct digest common_key(const struct build *build)
{
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",  "CPATH",
                                            "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH",    "LIBRARY_PATH"};
    const struct request *request = &build->request;
    char here[PATH_MAX];
    struct digest key = digest_start();
    digest_add_tool(&key, "/proc/self/exe");
    digest_add_tool(&key, build->compiler);
    build->route->identify(request->arena, &key);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        digest_add_text(&key, value ? value : "");
    }
    digest_add_text(&key, text_print(request->arena, "%s %d %d %d %d %s", request_target(request), request->language,
                                     request->goal == GOAL_PTX, request->is_relocatable, request->debugs_device,
                                     request->standard ? request->standard : ""));
    digest_add_text(&key, getcwd(here, sizeof here) ? here : "");
    digest_add_text(&key, build->header_folder);
    digest_add_text(&key, build->library_folder);
    add_words(&key, &request->nvcc_flags);
    return key;
}

static void take_step(void *context)
{
    struct step *step = context;
    const struct route *route = step->build->route;
    step->output = step_file(step, step->output);
    (step->source ? route->compile : route->link)(step);
    write_file(step->build->request.arena, step_file(step, MESSAGES), step->messages, strlen(step->messages));
}

/* A failure must come back through the cache, which has a folder to remove. */
static bool make_entry(void *context, const char *folder, struct diag *diag)
{
    struct step step = *(const struct step *)context;
    step.folder = folder;
    return arena_run(step.build->request.arena, diag, take_step, &step);
}

/* The step's output is a bare name here. */
static const char *take_cached(struct step step, struct digest key, const char *const *searched)
{
    struct arena *arena = step.build->request.arena;
    char folder[PATH_MAX];
    digest_add_text(&key, step.output);
    if (!cache_get(&(struct recipe){key, step.output, searched, make_entry, &step}, folder, arena->diag))
        arena_abandon(arena);
    step.folder = folder;
    size_t size = 0;
    if (!step.build->hides_warnings)
        fputs(read_into(arena, step_file(&step, MESSAGES), &size), stderr);
    return step_file(&step, step.output);
}

static const char *with_extension(struct arena *arena, const char *path, const char *extension)
{
    const char *dot = strrchr(basename(path), '.');
    return text_print(arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

static const char *usual_output(const struct request *request, const char *source)
{
    return with_extension(request->arena, basename(source), request->goal == GOAL_PTX ? ".ptx" : ".o");
}

static const char *folder_of(struct arena *arena, const char *path)
{
    return text_print(arena, "%.*s.", (int)(basename(path) - path), path);
}

static void check_input(const struct build *build, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        FAIL(build, path, "cannot read this file: %m");
    if (!S_ISREG(status.st_mode))
        FAIL(build, path, "this is not a plain file");
    enum language language = request_language(&build->request, path);
    if (language == LANGUAGE_UNKNOWN)
        FAIL(build, path, "an input must end in .cu, .cpp, .cc, .cxx, .c, .o, .a or .so; or say what it is with -x cu");
    if (build->request.goal == GOAL_PTX && language != LANGUAGE_CUDA)
        FAIL(build, path, "only CUDA source compiles to PTX");
    if (build->request.goal == GOAL_OBJECT && language == LANGUAGE_BINARY)
        FAIL(build, path, "this is already compiled, and -c links nothing");
}

static const char *rule_target(const struct request *request, const char *source)
{
    if (request->rule_target)
        return request->rule_target;
    return request->writes_rule && request->output ? request->output : usual_output(request, source);
}

const char *build_source(const struct build *build, const char *source)
{
    const struct request *request = &build->request;
    check_input(build, source);
    const struct step step = {.build = build,
                              .source = source,
                              .output = usual_output(request, source),
                              .rule_target = rule_target(request, source)};
    struct digest key = common_key(build);
    digest_add_text(&key, source);
    digest_add_text(&key, step.rule_target);
    struct words searched = {0};
    words_add(request->arena, &searched, folder_of(request->arena, source));
    words_add_all(request->arena, &searched, request->include_folders.items);
    return take_cached(step, key, searched.items);
}

static struct words build_objects(const struct build *build)
{
    const struct request *request = &build->request;
    struct words objects = {0};
    for (uint32_t i = 0; i < request->inputs.count; i++) {
        const char *input = request->inputs.items[i];
        bool is_compiled = request_language(request, input) == LANGUAGE_BINARY;
        if (is_compiled)
            check_input(build, input);
        words_add(request->arena, &objects, is_compiled ? input : build_source(build, input));
    }
    return objects;
}

const char *build_program(const struct build *build)
{
    const struct request *request = &build->request;
    const struct step step = {.build = build,
                              .objects = build_objects(build),
                              .output = with_extension(request->arena, basename(request->inputs.items[0]), "")};
    struct digest key = common_key(build);
    for (uint32_t i = 0; i < step.objects.count; i++)
        digest_add_file(&key, step.objects.items[i]);
    add_words(&key, &request->libraries);
    for (uint32_t folder = 0; folder < request->library_folders.count; folder++)
        for (uint32_t i = 0; i < request->libraries.count; i++)
            digest_add_tool(&key, text_print(request->arena, "%s/lib%s.a", request->library_folders.items[folder],
                                             request->libraries.items[i]));
    return take_cached(step, key, NULL);
}

static void check_output(const struct build *build, const char *path)
{
    struct stat output, input;
    for (uint32_t i = 0; i < build->request.inputs.count && stat(path, &output) == 0; i++)
        if (stat(build->request.inputs.items[i], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            FAIL(build, path, "this is an input too; give -o another name");
}

static void write_compiled(const struct build *build, const char *source)
{
    const struct request *request = &build->request;
    struct arena *arena = request->arena;
    const char *output = request->output ? request->output : usual_output(request, source);
    check_output(build, output);
    const char *made = build_source(build, source);
    copy_file(arena, made, output);
    if (request->writes_rule)
        copy_file(arena, text_print(arena, "%s/" SOURCE_RULE, folder_of(arena, made)),
                  request->rule_path ? request->rule_path : with_extension(arena, output, ".d"));
}

static void link_and_copy(void *context)
{
    struct step *step = context;
    const char *output = step->output;
    step->output = step_file(step, basename(output));
    step->build->route->link(step);
    fputs(step->messages, stderr);
    copy_file(step->build->request.arena, step->output, output);
}

/* A linker removes the earlier program before it writes, so it is not given the real name. */
static bool link_in(void *context, const char *folder, struct diag *diag)
{
    struct step *step = context;
    step->folder = folder;
    return arena_run(step->build->request.arena, diag, link_and_copy, step);
}

/* A link is quick, and reads libraries that nobody lists, so it is not kept. */
static void write_linked(const struct build *build)
{
    const struct request *request = &build->request;
    const char *usual = request->goal == GOAL_DEVICE_LINK ? "a_dlink.o" : "a.out";
    struct step step = {.build = build, .output = request->output ? request->output : usual};
    check_output(build, step.output);
    step.objects = build_objects(build);
    if (!cache_lend_folder(link_in, &step, request->arena->diag))
        arena_abandon(request->arena);
}

void build_outputs(const struct build *build)
{
    const struct request *request = &build->request;
    bool links = request->goal != GOAL_OBJECT && request->goal != GOAL_PTX;
    if (!request->inputs.count)
        FAIL(build, NULL, "name a file to compile; see 'simtlab cc --help'");
    if (!links && request->output && request->inputs.count > 1)
        FAIL(build, NULL, "with -c or -ptx, -o takes one source; compile them one at a time, or leave -o out");
    if (links)
        write_linked(build);
    for (uint32_t i = 0; !links && i < request->inputs.count; i++)
        write_compiled(build, request->inputs.items[i]);
}
