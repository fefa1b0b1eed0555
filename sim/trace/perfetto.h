/* perfetto.h: part of a trace as the JSON that Perfetto and Chromium's trace viewer open.
 * An SM is a process, a warp slot is a thread, and one microsecond there stands for one cycle. */
#ifndef SIM_TRACE_PERFETTO_H
#define SIM_TRACE_PERFETTO_H

#include "sim/trace/trace.h"

bool perfetto_export(const struct trace_launch *launch, struct range sms, struct range cycles, const char *path,
                     struct diag *diag);

#endif
