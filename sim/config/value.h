/* value.h: how a key's value is spelt: numbers with units, flags and choices.
 * Exact in both directions and independent of the locale: what value_spell writes, value_parse reads back. */
#ifndef SIM_CONFIG_VALUE_H
#define SIM_CONFIG_VALUE_H

#include "sim/config/fields.h"

struct value_text {
    char text[PLUGIN_PATHS_SIZE];
};

/* Leaves *value alone on failure. */
bool value_parse(const struct config_field *field, const char *text, uint64_t *value, struct location at,
                 struct diag *diag);
bool value_in_range(const struct config_field *field, uint64_t value);

/* In the largest unit that reads well: "48KiB", "12.5ns", "gto". */
struct value_text value_spell(enum field_kind kind, uint64_t value);

/* The same for a key of a config, which may name a plug-in. */
struct value_text field_spell(const struct config *config, const struct config_field *field);

/* "1 to 1024", or "lrr, gto, two-level, FILE.so". */
struct value_text value_spell_range(const struct config_field *field);

#endif
