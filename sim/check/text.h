/* text.h: the kinds of finding, and a finding as a person reads it. docs/check.md gives the JSON that it is made from.
 */
#ifndef SIM_CHECK_TEXT_H
#define SIM_CHECK_TEXT_H

#include <jansson.h>

#include "isa/diag.h"

enum finding_kind {
#define KIND(id, ...) FINDING_##id,
#include "sim/check/kinds.def"
#undef KIND
    FINDING_KINDS
};

extern const char *const finding_names[FINDING_KINDS];

/* A member's value; "" or 0 if the object has none. */
const char *member_text(const json_t *object, const char *name);
json_int_t member_number(const json_t *object, const char *name);

bool finding_is_error(const json_t *finding);

/* Appends several lines, without a final newline. */
void finding_describe(const json_t *finding, struct diag *text);

#endif
