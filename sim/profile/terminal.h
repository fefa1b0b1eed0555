/* terminal.h: a profile as plain text within REPORT_WIDTH columns: for each kernel the advice, then the source. */
#ifndef SIM_PROFILE_TERMINAL_H
#define SIM_PROFILE_TERMINAL_H

#include <stdio.h>

#include "sim/profile/profile.h"

/* A long kernel's cold lines are left out, unless `with_ptx` asks for every line and the instructions under it. */
void profile_print(FILE *stream, const struct profile *profile, bool with_ptx);

#endif
