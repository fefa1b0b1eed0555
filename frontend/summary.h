/* summary.h: a program's launches, added up by kernel, so that a loop of launches need not print a report for each. */
#ifndef FRONTEND_SUMMARY_H
#define FRONTEND_SUMMARY_H

#include <stdio.h>

#include "isa/table.h"
#include "sim/result.h"

struct kernel_total {
    const char *name;
    uint64_t launches, chosen_launches, cycles, warp_instructions;
    bool is_estimate;
};

/* All zero is empty. */
struct summary {
    struct arena arena;
    LIST(struct kernel_total) kernels;
    struct table by_symbol;
    bool has_unreported, has_unchosen;
};

/* Returns whether the launch is among the first few chosen ones of its kernel, which get reports of their own. */
bool summary_add(struct summary *summary, const struct launch_result *result, bool is_chosen);

/* Prints nothing if every launch had its report. */
void summary_print(FILE *stream, struct summary *summary);

#endif
