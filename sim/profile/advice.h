/* advice.h: what to change in a kernel, most rewarding first, from its counters and access patterns alone.
 * docs/profiler.md gives the rules. */
#ifndef SIM_PROFILE_ADVICE_H
#define SIM_PROFILE_ADVICE_H

#include "sim/profile/profile.h"
#include "sim/report/words.h"

struct finding {
    const char *kind;                 /* for programs, such as "bank_conflicts" */
    const struct profiled_line *line; /* the worst one; NULL if it is about the whole launch */
    double saving;                    /* a share of the cycles without launch overhead; 0 for a remark */
    double relieved[PART_COUNT];      /* the share of each part's work that the fix removes */
    struct row problem, cure;         /* the first without the line, and the second in whole sentences */
};

enum { MAX_FIXES = 4, MAX_REMARKS = 3 };

/* The fixes, then remarks on what limits the kernel. There is always at least one item. */
struct advice {
    uint32_t count;
    struct finding items[MAX_FIXES + MAX_REMARKS];
};

void advice_find(const struct kernel_profile *kernel, struct advice *advice);

/* "line 14", with the file's name if the kernel has several. */
struct row line_label(const struct kernel_profile *kernel, const struct profiled_line *line);

#endif
