/* build.h: growing JSON values so that a lack of memory anywhere shows as NULL at the end.
 * Both functions take over both references, accept NULL for either, and return the container or NULL. */
#ifndef SIM_REPORT_BUILD_H
#define SIM_REPORT_BUILD_H

#include <jansson.h>

static inline json_t *with_item(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static inline json_t *with_member(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

#endif
