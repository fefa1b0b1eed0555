/* own_files.h: where simtlab's other parts are, built or installed, and the variables that lead a child to them. */
#ifndef FRONTEND_CLI_OWN_FILES_H
#define FRONTEND_CLI_OWN_FILES_H

#include <stddef.h>

#include "isa/diag.h"

#define DRIVER_NAME "libcuda.so.1"

/* Sets a variable to a list with colons. Either part may be NULL or empty. */
bool set_list(const char *variable, const char *first, const char *second, struct diag *diag);

/* Finds which of some folders, relative to this executable's, has the file. The installed one comes last.
 * `folder` has PATH_MAX bytes. */
bool find_own_file(const char *const *folders, size_t count, const char *name, char *folder, struct diag *diag);

/* Both change this process's environment. */
bool put_cuda_driver_first(struct diag *diag);
bool choose_opencl_driver(struct diag *diag);

#endif
