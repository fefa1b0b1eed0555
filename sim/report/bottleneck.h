/* bottleneck.h: the one thing that most limits a timed launch, as a name and as a sentence.
 * Reads only the result and the config. docs/report.md gives the rules. */
#ifndef SIM_REPORT_BOTTLENECK_H
#define SIM_REPORT_BOTTLENECK_H

#include "sim/report/metrics.h"

struct bottleneck {
    const char *kind; /* for programs, such as "bank_conflicts" */
    char sentence[320];
};

struct bottleneck bottleneck_find(const struct config *config, const struct launch_result *result);

/* What relieves a part that is saturated, as a clause. */
const char *part_advice(enum part part);

#endif
