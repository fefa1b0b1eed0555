/* validate.h: config_validate for a config that came from files, so that an error can point at a line. */
#ifndef SIM_CONFIG_VALIDATE_H
#define SIM_CONFIG_VALIDATE_H

#include "sim/config/fields.h"

/* Where a key got its value. Later settings have a higher order; a default has 0. */
struct origin {
    struct location at;
    uint32_t order;
};

/* `origins` has an entry per field. Among the keys of a broken rule, the one that was set last is blamed. */
bool config_validate_at(const struct config *config, const struct origin *origins, struct diag *diag);

#endif
