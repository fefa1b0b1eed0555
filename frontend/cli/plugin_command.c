/* simtlab plugin */
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/source.h"
#include "frontend/compile/tool.h"
#include "frontend/compile/words.h"
#include "frontend/launch/reader.h"
#include "sim/config/fields.h"

static const struct option_group plugin_options = {
    "Options",
    (const struct option_spec[]){
        {"-o", "FILE.so", "the output (default: beside the source)"},
        {"--cflags", "'FLAGS'", "more flags for the compiler; may be repeated"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab plugin [OPTIONS] FILE.c\n\n"
                    "Builds a warp scheduler, a block scheduler, a cache policy or an observer, written\n"
                    "against simtlab_plugin.h, as FILE.so. Name that file in a config, --set or --vary.\n"
                    "The compiler is $CC, or cc.\n",
    .groups = (const struct option_group *const[]){&plugin_options, NULL},
    .examples = "  simtlab plugin -o critical.so programs/plugins/critical.c\n"
                "  simtlab run --config fermi --set sm.scheduler=critical.so programs/scan/launch.yaml\n",
};

struct plugin_build {
    struct arena arena;
    const struct command_line *line;
    const char *output, *temporary;
};

#define REFUSE(build, ...) arena_fail(&(build)->arena, DIAG_BAD_INPUT, (struct location){0}, __VA_ARGS__)

static void name_files(struct plugin_build *build)
{
    const char *source = build->line->target;
    if (!source || !path_has_extension(source, ".c"))
        REFUSE(build, "name the plug-in's C file, as in 'simtlab plugin mine.c'");
    if (access(source, R_OK) != 0)
        REFUSE(build, "cannot read %s: %m", source);
    build->output = option_value(build->line, "-o");
    if (!build->output)
        build->output = text_print(&build->arena, "%.*s" PLUGIN_EXTENSION, (int)strlen(source) - 2, source);
    const char *dot = strrchr(build->output, '.');
    if (!dot || strcmp(dot, PLUGIN_EXTENSION) != 0)
        REFUSE(build, "-o must end with " PLUGIN_EXTENSION ", by which a config knows a plug-in");
    if (access(dirname(text_print(&build->arena, "%s", build->output)), W_OK) != 0)
        REFUSE(build, "cannot write %s: %m; name another place with -o", build->output);
    build->temporary = text_print(&build->arena, "%s.%d.tmp", build->output, getpid());
}

/* With -z defs, a function that is missing shows now and not when the plug-in is loaded. */
static struct words compiler_command(struct plugin_build *build)
{
    struct arena *arena = &build->arena;
    struct words command = {0};
    words_add_split(arena, &command, getenv("CC") ? getenv("CC") : "", " \t");
    if (!command.count)
        words_add(arena, &command, "cc");
    WORDS_ADD(arena, &command, "-std=gnu11", "-O2", "-g", "-Wall", "-shared", "-fPIC", "-fvisibility=hidden",
              "-Wl,-z,defs", "-I", own_folder(arena, BUILT_PLUGIN_FOLDER, INSTALLED_PLUGIN_FOLDER, "simtlab_plugin.h"),
              "-o", build->temporary, "-x", "c", build->line->target, "-x", "none");
    size_t cursor = 0;
    for (const char *flags; (flags = option_next(build->line, "--cflags", &cursor));)
        words_add_split(arena, &command, flags, " \t\r\n");
    words_add(arena, &command, "-lm");
    return command;
}

/* A run that has the old file loaded keeps it, since the new one only takes its name. */
static void build_plugin(void *context)
{
    struct plugin_build *build = context;
    name_files(build);
    struct tool_result result;
    if (!tool_run(compiler_command(build).items, &result, build->arena.diag))
        arena_abandon(&build->arena);
    fputs(result.output, stderr);
    free(result.output);
    if (!result.succeeded)
        REFUSE(build, "%s does not compile", build->line->target);
    if (rename(build->temporary, build->output) != 0)
        REFUSE(build, "cannot write %s: %m", build->output);
}

static int run(const struct command_line *line)
{
    struct diag diag;
    struct plugin_build build = {.line = line};
    bool built = arena_run(&build.arena, &diag, build_plugin, &build);
    if (!built && build.temporary)
        unlink(build.temporary);
    arena_free(&build.arena);
    return built ? STATUS_OK : command_fail(&diag);
}

const struct command plugin_command = {
    .name = "plugin",
    .summary = "build a scheduler, a cache policy or an observer from a C file",
    .syntax = &syntax,
    .run = run,
};
