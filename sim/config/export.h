/* export.h: a config written out, as YAML that loads again and as JSON. */
#ifndef SIM_CONFIG_EXPORT_H
#define SIM_CONFIG_EXPORT_H

#include <jansson.h>
#include <stdio.h>

#include "sim/config/config.h"

/* Every key, after the derived totals as comments. */
void config_print(FILE *stream, const struct config *config);

/* An object with every key. Numbers are in bytes, MHz, MT/s, ns, cycles or percent. NULL if out of memory. */
json_t *config_values_json(const struct config *config);

/* json_string for names that come from outside: in text that is not UTF-8, each byte past ASCII becomes '?'. */
json_t *json_from_text(const char *text);

#endif
