#include "frontend/cli/source.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "frontend/cli/launch_options.h"
#include "frontend/cli/own_files.h"
#include "frontend/launch/reader.h"
#include "frontend/opencl/compiler/compiler.h"
#include "isa/bits.h"

const struct option_group source_options = {
    "Compiling a .cu or .cl file",
    (const struct option_spec[]){
        {"--cflags", "'FLAGS'",
         "flags and more files, as for 'simtlab cc', or\nOpenCL's build options; may be repeated"},
        {"--program", "FILE", "a .cu, .cl or .ptx file for a launch file to run\nin place of its own"},
        {"--clang", NULL, "use clang even if nvcc is on the PATH"},
        {0},
    },
};

const char *own_folder(struct arena *arena, const char *built, const char *installed, const char *name)
{
    char *folder = arena_alloc(arena, PATH_MAX);
    if (!find_own_file((const char *const[]){built, installed}, 2, name, folder, arena->diag))
        arena_abandon(arena);
    return folder;
}

void source_begin_build(struct build *build)
{
    struct arena *arena = build->request.arena;
    build->header_folder = own_folder(arena, BUILT_HEADER_FOLDER, INSTALLED_HEADER_FOLDER, "cuda_runtime.h");
    build->library_folder = own_folder(arena, BUILT_DRIVER_FOLDER, INSTALLED_DRIVER_FOLDER, DRIVER_NAME);
    build_begin(build);
}

struct compilation {
    struct arena *arena;
    const struct command_line *line;
    const char *source;
    enum goal goal;
    const char *result;
};

static struct words split_flags(struct arena *arena, const struct command_line *line)
{
    struct words flags = {0};
    size_t cursor = 0;
    for (const char *text; (text = option_next(line, "--cflags", &cursor));)
        words_add_split(arena, &flags, text, " \t\r\n");
    return flags;
}

static void read_flags(struct request *request, const struct command_line *line)
{
    request_read(request, split_flags(request->arena, line).items);
    request->wants_clang |= option_value(line, "--clang") != NULL;
    if (request->foreign_flag || request->output || request->goal != GOAL_PROGRAM)
        arena_fail(request->arena, DIAG_BAD_INPUT, (struct location){0},
                   "--cflags cannot take %s; build the program with 'simtlab cc', and run it after --",
                   request->foreign_flag ? request->foreign_flag : "a flag that chooses the output");
}

static void compile_cuda(void *context)
{
    struct compilation *job = context;
    struct build build = {.request.arena = job->arena, .hides_warnings = option_value(job->line, "--quiet") != NULL};
    words_add(job->arena, &build.request.inputs, job->source);
    read_flags(&build.request, job->line);
    build.request.goal = job->goal;
    build.request.debugs_device |= strcmp(job->line->command, "debug") == 0;
    if (job->goal == GOAL_PTX && build.request.inputs.count > 1)
        arena_fail(job->arena, DIAG_BAD_INPUT, (struct location){.file = build.request.inputs.items[1]},
                   "only a program with a main() can have several files; #include this one");
    source_begin_build(&build);
    job->result = job->goal == GOAL_PTX ? build_source(&build, job->source) : build_program(&build);
}

#ifdef HAVE_CLANG
struct opencl_compilation {
    const struct compilation *request;
    struct opencl_job job;
    const char *result;
};

static void take_opencl_steps(void *context)
{
    struct opencl_compilation *steps = context;
    struct words objects = {0};
    words_add(steps->job.arena, &steps->job.flags, "-cl-std=CL2.0");
    opencl_read_options(&steps->job, split_flags(steps->job.arena, steps->request->line).items, true);
    read_into(steps->job.arena, steps->request->source, &(size_t){0});
    words_add(steps->job.arena, &objects, opencl_compile(&steps->job, steps->request->source));
    steps->result = opencl_link(&steps->job, &objects);
}

static void compile_opencl(void *context)
{
    struct compilation *job = context;
    struct opencl_compilation steps = {job, {.arena = job->arena, .log = ""}, NULL};
    bool compiled = arena_run(job->arena, job->arena->diag, take_opencl_steps, &steps);
    if (!compiled || !option_value(job->line, "--quiet"))
        fputs(steps.job.log, stderr);
    if (!compiled)
        arena_abandon(job->arena);
    job->result = steps.result;
}
#else
static void compile_opencl(void *context)
{
    const struct compilation *job = context;
    arena_fail(job->arena, DIAG_BAD_INPUT, (struct location){.file = job->source},
               "OpenCL C needs clang 19 and libclc 19; install them, then run configure and make again");
}
#endif

bool source_to_ptx(const void *line, const char *source, char *ptx_path, struct diag *diag)
{
    struct arena arena = {0};
    struct compilation job = {&arena, line, source, GOAL_PTX, NULL};
    bool compiled = arena_run(&arena, diag, path_has_extension(source, ".cu") ? compile_cuda : compile_opencl, &job);
    if (compiled)
        snprintf(ptx_path, PATH_MAX, "%s", job.result);
    arena_free(&arena);
    return compiled;
}

static void build_and_replace_target(void *context)
{
    struct command_line *line = context;
    char **arguments = line->target ? line->program : line->program + 1;
    struct compilation job = {&line->arena, line, line->target ? line->target : *line->program, GOAL_PROGRAM, NULL};
    compile_cuda(&job);
    struct words program = {0};
    words_add(&line->arena, &program, job.result);
    words_add_all(&line->arena, &program, (const char *const *)arguments);
    line->target = NULL;
    line->program = (char **)program.items;
}

bool source_prepare_program(struct command_line *line, struct diag *diag)
{
    const char *named = line->target ? line->target : line->program ? *line->program : "";
    bool describes_launch = option_from_group(line, &launch_options) || option_from_group(line, &print_options);
    if (line->program && option_value(line, "--program"))
        return diag_fail(diag, DIAG_BAD_INPUT, "--program goes with a launch file");
    if (!path_has_extension(named, ".cu") || option_value(line, "--program") || describes_launch)
        return true;
    if (line->second_target)
        return diag_fail(diag, DIAG_BAD_INPUT, "%s is a program, which takes no second target", named);
    return arena_run(&line->arena, diag, build_and_replace_target, line);
}
