/* source.h: source code as a target. A .cu file is a program to build and run, unless the command line or a launch
 * file describes a launch: then only its kernels are wanted, as PTX. */
#ifndef FRONTEND_CLI_SOURCE_H
#define FRONTEND_CLI_SOURCE_H

#include "frontend/cli/options.h"
#include "frontend/compile/build.h"

extern const struct option_group source_options;

/* For a command's syntax. If the target is a .cu program, builds it and makes it the line's program. */
bool source_prepare_program(struct command_line *line, struct diag *diag);

/* For a plan: compiles the source with the flags of `line`, a command line. `ptx_path` has PATH_MAX bytes. */
bool source_to_ptx(const void *line, const char *source, char *ptx_path, struct diag *diag);

/* Finds our headers and libraries, and chooses the compiler; inside arena_run, once the request has been read. */
void source_begin_build(struct build *build);

/* Of two folders, relative to this executable's, the one that has the file. */
const char *own_folder(struct arena *arena, const char *built, const char *installed, const char *name);

#endif
