/* For a build without libzstd, whose command never asks for a validator. */
#include "frontend/record/validator.h"

struct validator *validator_create(struct device *device, const struct validation_settings *settings, struct diag *diag)
{
    (void)device, (void)settings;
    diag_fail(diag, DIAG_UNSUPPORTED, "this library was built without libzstd, which recordings need");
    return NULL;
}

void validator_destroy(struct validator *validator)
{
    (void)validator;
}

bool validator_begin(struct validator *validator, const struct launch *launch, struct diag *diag)
{
    (void)validator, (void)launch;
    return validator_create(NULL, NULL, diag);
}

void validator_add_time(struct validator *validator, const struct launch_result *result)
{
    (void)validator, (void)result;
}

json_t *validator_end(struct validator *validator, bool has_finished)
{
    (void)validator, (void)has_finished;
    return NULL;
}
