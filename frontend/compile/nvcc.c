/* The route through NVIDIA's compiler, made to keep PTX and line numbers and to link the shared runtime. */
#include "frontend/compile/route.h"

static const char *find(struct arena *arena)
{
    return find_on_path(arena, "nvcc");
}

static void identify(struct arena *arena, struct digest *key)
{
    const char *host_compiler = find_on_path(arena, "gcc");
    digest_add_tool(key, host_compiler ? host_compiler : "");
}

static struct words begin_command(const struct build *build)
{
    const struct request *request = &build->request;
    struct words command = {0};
    WORDS_ADD(request->arena, &command, build->compiler, "-cudart=shared",
              text_print(request->arena, "-arch=%s", request_target(request)),
              request->debugs_device ? "-G" : "-lineinfo");
    return command;
}

static struct words begin_step(const struct step *step)
{
    const struct request *request = &step->build->request;
    struct words command = begin_command(step->build);
    words_add_all(request->arena, &command, request->nvcc_flags.items);
    WORDS_ADD(request->arena, &command, "-o", step->output, request->is_relocatable ? "-rdc=true" : NULL);
    return command;
}

static void compile(struct step *step)
{
    static const char *const names[] = {[LANGUAGE_CUDA] = "cu", [LANGUAGE_CXX] = "c++", [LANGUAGE_C] = "c"};
    const struct request *request = &step->build->request;
    enum language language = request_language(request, step->source);
    struct words command = begin_step(step);
    if (request->standard && language != LANGUAGE_C)
        WORDS_ADD(request->arena, &command, "-std", request->standard);
    WORDS_ADD(request->arena, &command, request->goal == GOAL_PTX ? "-ptx" : "-c", "-MD", "-MF",
              step_file(step, SOURCE_RULE), "-MT", step->rule_target, "-x", names[language], step->source);
    step_run(step, &command);
}

/* nvcc splits -Xlinker's value at commas and hands the parts to a shell, unless they are quoted. */
static void add_runtime(const struct build *build, struct words *command)
{
    struct arena *arena = build->request.arena;
    struct words words = runtime_linker_words(build, false);
    for (uint32_t i = 0; i < words.count; i++)
        WORDS_ADD(arena, command, "-Xlinker", text_print(arena, "\"%s\"", words.items[i]));
}

static void link_objects(struct step *step)
{
    const struct request *request = &step->build->request;
    struct words command = begin_step(step);
    words_add_all(request->arena, &command, step->objects.items);
    step_add_libraries(step, &command);
    if (request->goal == GOAL_DEVICE_LINK)
        words_add(request->arena, &command, "-dlink");
    else
        add_runtime(step->build, &command);
    step_run(step, &command);
}

static struct words hand_over(const struct build *build)
{
    struct words command = begin_command(build);
    words_add_all(build->request.arena, &command, build->request.nvcc_arguments.items);
    add_runtime(build, &command);
    return command;
}

const struct route nvcc_route = {find, identify, compile, link_objects, hand_over};
