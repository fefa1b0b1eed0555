/* fault.h: the messages for a thread that cannot go on. Each sets its runner's fault and returns false. */
#ifndef SIM_EXEC_FAULT_H
#define SIM_EXEC_FAULT_H

#include "sim/exec/access.h"

/* Adds the kernel, block, thread, source line and calls to the given cause. */
bool report_fault(const struct lanes *lanes, const struct op *op, uint32_t lane, enum diag_kind kind,
                  const char *format, ...) PRINTF_LIKE(5, 6);

bool report_bad_access(const struct lanes *lanes, const struct op *op, uint32_t lane, struct address at, uint32_t bytes,
                       bool writes, bool only_misaligned);

#endif
