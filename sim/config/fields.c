#include "sim/config/fields.h"

#include <string.h>
#include <strings.h>

#include "isa/bits.h"
#include "sim/config/nearest.h"
#include "sim/config/value.h"

const struct config_field config_fields[CONFIG_FIELD_COUNT] = {
#define FIELD(member, key, kind, ...) {offsetof(struct config, member), key, KIND_##kind, __VA_ARGS__},
#include "sim/config/fields.def"
#undef FIELD
};

_Static_assert(sizeof(struct config) - offsetof(struct config, compute_capability) ==
                   CONFIG_FIELD_COUNT * sizeof(uint64_t),
               "every number in struct config needs a row in fields.def");

const struct config_field *field_find(const char *key)
{
    for (size_t i = 0; i < CONFIG_FIELD_COUNT; i++)
        if (strcasecmp(config_fields[i].key, key) == 0)
            return &config_fields[i];
    return NULL;
}

const struct config_field *field_first_in_group(const char *group)
{
    size_t length = strlen(group);
    for (size_t i = 0; i < CONFIG_FIELD_COUNT; i++)
        if (strncasecmp(config_fields[i].key, group, length) == 0 && config_fields[i].key[length] == '.')
            return &config_fields[i];
    return NULL;
}

static const char *nearest_key(const char *key, const char *const *other_keys)
{
    const char *keys[CONFIG_FIELD_COUNT];
    for (size_t i = 0; i < CONFIG_FIELD_COUNT; i++)
        keys[i] = config_fields[i].key;
    const char *nearest = nearest_word(key, keys, CONFIG_FIELD_COUNT);
    for (; other_keys && *other_keys; other_keys++)
        nearest = nearest_word(key, (const char *[]){nearest, *other_keys}, 2);
    return nearest;
}

bool field_fail_unknown(const char *key, const char *const *other_keys, struct location at, struct diag *diag)
{
    const struct config_field *first = field_first_in_group(key);
    if (first)
        diag_fail_at(diag, DIAG_BAD_INPUT, at, "'%s' is a group of keys, such as '%s', and takes no value of its own",
                     key, first->key);
    else
        diag_fail_at(diag, DIAG_BAD_INPUT, at, "unknown config key '%.80s'; did you mean '%s'?", key,
                     nearest_key(key, other_keys));
    diag_append(diag, " ('simtlab config keys' lists them)");
    return false;
}

bool config_set(struct config *config, const char *key, const char *value, struct diag *diag)
{
    const struct config_field *field = field_find(key);
    if (!field)
        return field_fail_unknown(key, NULL, (struct location){0}, diag);
    return field_assign(config, field, value, NULL, (struct location){0}, diag);
}
