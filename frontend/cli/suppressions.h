/* suppressions.h: the findings that a user has asked not to hear of. Each line of a file is a kind and a pattern. */
#ifndef FRONTEND_CLI_SUPPRESSIONS_H
#define FRONTEND_CLI_SUPPRESSIONS_H

#include "sim/check/text.h"

/* Adds the file's rules to a JSON array. */
bool suppressions_read(const char *path, json_t *rules, struct diag *diag);
bool is_suppressed(const json_t *rules, const json_t *finding);

#endif
