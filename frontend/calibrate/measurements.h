/* measurements.h: what a GPU said about itself and how long each microbenchmark took on it, and the file of both.
 * Knows nothing of configs. */
#ifndef FRONTEND_CALIBRATE_MEASUREMENTS_H
#define FRONTEND_CALIBRATE_MEASUREMENTS_H

#include <jansson.h>
#include <stdio.h>

#include "frontend/calibrate/benchmarks.h"
#include "isa/diag.h"

enum { MEASUREMENTS_FORMAT = 1, DEVICE_NAME_SIZE = 128 };

/* Starts zeroed. */
struct measurements {
    char device[DEVICE_NAME_SIZE];
    uint32_t cuda_version; /* of the driver: major * 1000 + minor * 10 */
    uint64_t memory_bytes;
#define PROPERTY(name, attribute) uint64_t name;
#include "frontend/calibrate/properties.def"
#undef PROPERTY
    json_t *results; /* by unit, then by name; may have names that this version does not know */
};

bool measurements_add(struct measurements *measurements, const struct benchmark *benchmark, double result,
                      struct diag *diag);

/* NaN if it was not measured. */
double measurements_result(const struct measurements *measurements, const struct benchmark *benchmark);

bool measurements_read(struct measurements *measurements, const char *path, struct diag *diag);
bool measurements_print(FILE *stream, const struct measurements *measurements, struct diag *diag);
void measurements_free(struct measurements *measurements);

#endif
