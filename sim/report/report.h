/* report.h: a launch's result in words, and as JSON. Reads only the result and the config. */
#ifndef SIM_REPORT_REPORT_H
#define SIM_REPORT_REPORT_H

#include <jansson.h>
#include <stdio.h>

#include "sim/result.h"

void report_print(FILE *stream, const struct config *config, const struct launch_result *result);

/* One element of the "launches" of --stats. NULL if the host is out of memory. */
json_t *report_launch_json(const struct config *config, const struct launch_result *result);

/* The whole --stats document. Takes over the caller's reference to `launches`. */
json_t *report_stats_json(const struct config *config, json_t *launches);

#endif
