/* verdict.h: what `simtlab validate` says at the end, from what the validator has said of each launch. */
#ifndef FRONTEND_RECORD_VERDICT_H
#define FRONTEND_RECORD_VERDICT_H

#include "frontend/record/recording.h"
#include "frontend/record/validator.h"

struct verdict {
    const char *name, *chip; /* of the recording, and of the config */
    bool is_quiet;
    struct ending ending;
    /* These start zeroed. */
    json_int_t launches, outcomes[LAUNCH_OUTCOMES];
    json_t *kernels; /* by name: its first launch, with the count and the times of all */
};

/* A run's `record` hook. */
bool verdict_take(void *verdict, json_t *record, struct diag *diag);

/* Prints it and frees it. From the run's exit status it makes the command's. */
int verdict_give(struct verdict *verdict, int status, bool is_program);

#endif
