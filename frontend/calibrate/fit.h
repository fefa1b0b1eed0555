/* fit.h: from measurements to a config. Each key that can be measured has one rule, a formula on the results; every
 * other key keeps the figure of a base chip. Runs nothing, so the same measurements always give the same config. */
#ifndef FRONTEND_CALIBRATE_FIT_H
#define FRONTEND_CALIBRATE_FIT_H

#include "frontend/calibrate/measurements.h"
#include "sim/config/fields.h"

enum { REASON_SIZE = 200 };

enum source { INHERITED, REPORTED, MEASURED };

struct fit {
    const struct measurements *device;
    struct config base, config;
    enum source sources[CONFIG_FIELD_COUNT];
    char reasons[CONFIG_FIELD_COUNT][REASON_SIZE]; /* the results that a rule used, or why it could not */
    char pending[REASON_SIZE];                     /* of the rule at work */
};

/* Takes a zeroed fit with its device and base. The config that it leaves is valid. */
bool fit_config(struct fit *fit, struct diag *diag);

/* A complete config, in which each key says where its figure is from. It takes its name from its file. */
void fit_print(FILE *stream, const struct fit *fit);

/* For the rules. A result that is missing is NaN, and so is whatever is made from it: the key is then inherited. */
double fit_result(struct fit *fit, const char *benchmark);
void fit_set(struct fit *fit, const char *key, double value);
void fit_all_rules(struct fit *fit);

#endif
