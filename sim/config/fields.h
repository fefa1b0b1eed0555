/* fields.h: the rows of fields.def as a table, which the loader, validator, printer and JSON all walk.
 * Owns finding a key and reaching its member. How values are spelt is value.h's. */
#ifndef SIM_CONFIG_FIELDS_H
#define SIM_CONFIG_FIELDS_H

#include <stddef.h>

#include "sim/config/config.h"

enum field_kind {
    KIND_COUNT,
    KIND_CYCLES,
    KIND_BYTES,
    KIND_MHZ,
    KIND_MTS,
    KIND_NS,
    KIND_PERCENT,
    KIND_VERSION,
    /* From here on, a value is one of a list of words. */
    KIND_FLAG,
    KIND_PIPE,
    /* From here on, it may also be a plug-in. */
    KIND_SCHEDULER,
    KIND_PLACEMENT,
    KIND_INDEXING,
    KIND_REPLACEMENT,
    KIND_BYPASS,
    KIND_OBSERVERS,
};

#define PLUGIN_EXTENSION ".so"

/* The member's value while its key names a plug-in. */
enum { CHOICE_PLUGIN = 255 };

struct config_field {
    size_t offset;
    const char *key;
    enum field_kind kind;
    const char *default_text;
    uint64_t least, greatest;
    const char *meaning;
};

enum {
    CONFIG_FORMAT = 1, /* the newest file format that this build reads */
    CONFIG_FIELD_COUNT = 0
#define FIELD(...) +1
#include "sim/config/fields.def"
#undef FIELD
};

extern const struct config_field config_fields[CONFIG_FIELD_COUNT];

/* Whatever the key's letter case; NULL if there is no such key. */
const struct config_field *field_find(const char *key);

/* The first field whose key starts with `group` and a dot, or NULL. */
const struct config_field *field_first_in_group(const char *group);

/* Says that `key` is unknown and names the nearest right one, among the fields and the NULL-ended `other_keys`. */
bool field_fail_unknown(const char *key, const char *const *other_keys, struct location at, struct diag *diag);

/* Sets the key from its text, and leaves the config alone on failure. A plug-in's path is relative to the file
 * `beside`, or with NULL to the current folder. It is kept absolute, and nothing is opened. */
bool field_assign(struct config *config, const struct config_field *field, const char *text, const char *beside,
                  struct location at, struct diag *diag);

/* The plug-in that the key names, or several joined by colons; otherwise NULL. */
const char *field_plugin(const struct config *config, const struct config_field *field);

/* Of the first of those. */
size_t plugin_path_length(const char *paths);

static inline uint64_t *field_member(struct config *config, const struct config_field *field)
{
    return (uint64_t *)((char *)config + field->offset);
}

static inline uint64_t field_value(const struct config *config, const struct config_field *field)
{
    return *(const uint64_t *)((const char *)config + field->offset);
}

static inline bool field_is_choice(const struct config_field *field)
{
    return field->kind >= KIND_FLAG;
}

static inline bool field_takes_plugin(const struct config_field *field)
{
    return field->kind >= KIND_SCHEDULER;
}

#endif
