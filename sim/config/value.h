/* value.h: how a key's value is spelt: numbers with units, flags and choices.
 * Exact in both directions and independent of the locale: what value_spell writes, value_parse reads back. */
#ifndef SIM_CONFIG_VALUE_H
#define SIM_CONFIG_VALUE_H

#include "sim/config/fields.h"

struct value_text {
    char text[128];
};

/* Leaves *value alone on failure. */
bool value_parse(const struct config_field *field, const char *text, uint64_t *value, struct location at,
                 struct diag *diag);
bool value_in_range(const struct config_field *field, uint64_t value);

/* In the largest unit that reads well: "48KiB", "12.5ns", "gto". */
struct value_text value_spell(enum field_kind kind, uint64_t value);

/* "1 to 1024", or "lrr, gto, two-level". */
struct value_text value_spell_range(const struct config_field *field);

#endif
