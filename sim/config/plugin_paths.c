/* The paths of the plug-ins that a config names. They lie end to end in the order of their keys, each with its NUL. */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim/config/value.h"

struct paths {
    char text[PLUGIN_PATHS_SIZE];
    size_t length; /* may be more than fits */
};

static bool names_plugin(const struct config *config, const struct config_field *field)
{
    return field_takes_plugin(field) && field_value(config, field) == CHOICE_PLUGIN;
}

static const char *path_of(const struct config *config, const struct config_field *field)
{
    const char *path = config->plugin_paths;
    for (const struct config_field *earlier = config_fields; earlier < field; earlier++)
        if (names_plugin(config, earlier))
            path += strlen(path) + 1;
    return path;
}

const char *field_plugin(const struct config *config, const struct config_field *field)
{
    return names_plugin(config, field) ? path_of(config, field) : NULL;
}

size_t plugin_path_length(const char *paths)
{
    const char *end = strstr(paths, PLUGIN_EXTENSION ":");
    return end ? (size_t)(end - paths) + strlen(PLUGIN_EXTENSION) : strlen(paths);
}

static void add(struct paths *paths, const char *text, size_t length)
{
    if (paths->length + length < sizeof paths->text)
        memcpy(paths->text + paths->length, text, length);
    paths->length += length;
}

static void add_absolute(struct paths *paths, const char *path, size_t length, const char *beside, const char *current)
{
    const char *slash = beside ? strrchr(beside, '/') : NULL;
    if (*path != '/' && !(slash && *beside == '/')) {
        add(paths, current, strlen(current));
        add(paths, "/", 1);
    }
    if (*path != '/' && slash)
        add(paths, beside, (size_t)(slash + 1 - beside));
    size_t dot = strncmp(path, "./", 2) == 0 ? 2 : 0;
    add(paths, path + dot, length - dot);
}

static uint32_t count_paths(const char *paths)
{
    uint32_t count = 1;
    for (; paths[plugin_path_length(paths)]; paths += plugin_path_length(paths) + 1)
        count++;
    return count;
}

/* `text` ends with the extension. */
static bool resolve(struct paths *paths, const struct config_field *field, const char *text, const char *beside,
                    struct location at, struct diag *diag)
{
    char current[PATH_MAX];
    if (!getcwd(current, sizeof current))
        return diag_fail_at(diag, DIAG_BAD_INPUT, at, "cannot find the current folder, for %s: %m", field->key);
    for (size_t length; (length = plugin_path_length(text)); text += length + (text[length] != '\0')) {
        add(paths, ":", paths->length != 0);
        add_absolute(paths, text, length, beside, current);
    }
    uint32_t most = field->kind == KIND_OBSERVERS ? MAX_OBSERVER_PLUGINS : 1;
    return count_paths(paths->text) <= most || diag_fail_at(diag, DIAG_BAD_INPUT, at, "%s takes at most %u plug-in%s",
                                                            field->key, most, most > 1 ? "s" : "");
}

static bool store(struct config *config, const struct config_field *changed, uint64_t value, const struct paths *own,
                  struct location at, struct diag *diag)
{
    struct paths all = {0};
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++) {
        if (field == changed)
            add(&all, own->text, own->length + (own->length != 0));
        else if (names_plugin(config, field))
            add(&all, path_of(config, field), strlen(path_of(config, field)) + 1);
    }
    if (all.length >= sizeof all.text)
        return diag_fail_at(
            diag, DIAG_BAD_INPUT, at,
            "the whole paths of a config's plug-ins may have %d bytes in all; move them to a shorter one",
            PLUGIN_PATHS_SIZE - 1);
    memcpy(config->plugin_paths, all.text, sizeof all.text);
    *field_member(config, changed) = value;
    return true;
}

static bool ends_with(const char *text, size_t length, const char *end)
{
    return length > strlen(end) && strncmp(text + length - strlen(end), end, strlen(end)) == 0;
}

bool field_assign(struct config *config, const struct config_field *field, const char *text, const char *beside,
                  struct location at, struct diag *diag)
{
    if (!field_takes_plugin(field))
        return value_parse(field, text, field_member(config, field), at, diag);
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    if (ends_with(text, length, ".c"))
        return diag_fail_at(diag, DIAG_BAD_INPUT, at,
                            "%s names a plug-in's source; build it with 'simtlab plugin %.*s', and write %.*s%s",
                            field->key, (int)length, text, (int)length - 2, text, PLUGIN_EXTENSION);
    struct paths written = {0}, paths = {0};
    uint64_t value = CHOICE_PLUGIN;
    if (!ends_with(text, length, PLUGIN_EXTENSION))
        return value_parse(field, text, &value, at, diag) && store(config, field, value, &paths, at, diag);
    add(&written, text, length);
    if (length >= sizeof written.text)
        return store(config, field, value, &written, at, diag);
    return resolve(&paths, field, written.text, beside, at, diag) && store(config, field, value, &paths, at, diag);
}
