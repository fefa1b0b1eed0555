/* Follows `extends` down to the first file that has none, then applies the files from there back up. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "isa/bits.h"
#include "sim/config/builtin.h"
#include "sim/config/validate.h"
#include "sim/config/value.h"

enum { MAX_CHAIN = 16, KEY_SIZE = 128 };

/* The keys that describe the file rather than the chip. */
static const char *const file_keys[] = {"format", "name", "description", "extends", "aliases", NULL};

struct source {
    struct document *document;
    struct stat identity; /* all 0 for a built-in config */
};

struct loader {
    struct config config;
    struct source chain[MAX_CHAIN]; /* each extends the next; kept to the end because origins point into them */
    size_t chain_length;
    struct origin origins[CONFIG_FIELD_COUNT];
    uint32_t settings, settings_before_file;
    struct diag *diag;
};

static bool is_empty(const struct node *node)
{
    return node->kind == NODE_SCALAR ? !node->text[0] : !node->count;
}

static bool check_scalar(const char *key, const struct node *value, struct diag *diag)
{
    return !value || value->kind == NODE_SCALAR ||
           diag_fail_at(diag, DIAG_BAD_INPUT, value->at, "%s takes one value, not a list or a map", key);
}

static bool check_format(const struct node *format, struct diag *diag)
{
    static const struct config_field field = {.key = "format", .default_text = "1", .least = 1, .greatest = INT32_MAX};
    uint64_t version = 0;
    if (!format)
        return true;
    if (!value_parse(&field, format->text, &version, format->at, diag))
        return false;
    if (version <= CONFIG_FORMAT)
        return true;
    return diag_fail_at(diag, DIAG_BAD_INPUT, format->at,
                        "this config is in format %s, and this simtlab reads up to format %d; use a newer simtlab",
                        format->text, CONFIG_FORMAT);
}

static bool check_file_keys(const struct node *root, struct diag *diag)
{
    if (root->kind != NODE_MAP || !root->count)
        return diag_fail_at(diag, DIAG_BAD_INPUT, root->at,
                            "this file has no keys; a config is made of 'key: value' lines, such as 'sm.count: 16'");
    if (!check_format(node_find(root, "format"), diag))
        return false;
    for (const char *const *key = file_keys; *key; key++)
        if (strcmp(*key, "aliases") != 0 && !check_scalar(*key, node_find(root, *key), diag))
            return false;
    return true;
}

static bool read_file(struct loader *loader, const char *path, struct location at, struct source *source)
{
    if (stat(path, &source->identity) != 0) {
        diag_fail_at(loader->diag, DIAG_BAD_INPUT, at,
                     "'%.1000s' is neither a built-in config nor a file that can be read; the built-in ones are ",
                     path);
        builtin_append_names(loader->diag);
        return false;
    }
    for (const struct source *earlier = loader->chain; earlier < source; earlier++)
        if (earlier->identity.st_ino == source->identity.st_ino && earlier->identity.st_dev == source->identity.st_dev)
            return diag_fail_at(loader->diag, DIAG_BAD_INPUT, at,
                                "'extends' goes round in a cycle, back to %s; end it at a built-in config", path);
    source->document = document_read(path, loader->diag);
    return source->document;
}

/* `at` is the `extends` that names the file, which is relative to that one; it is all 0 for the first file. */
static bool read_relative(struct loader *loader, const char *name, struct location at, struct source *source)
{
    const char *slash = at.file && name[0] != '/' ? strrchr(at.file, '/') : NULL;
    char *path = NULL;
    if (asprintf(&path, "%.*s%s", slash ? (int)(slash + 1 - at.file) : 0, slash ? at.file : "", name) < 0)
        return diag_no_memory(loader->diag);
    bool read = read_file(loader, path, at, source);
    free(path);
    return read;
}

static bool read_chain(struct loader *loader, const char *name, struct location at)
{
    if (!*name)
        return diag_fail_at(loader->diag, DIAG_BAD_INPUT, at, "the name of a built-in config or a file is missing");
    if (loader->chain_length == MAX_CHAIN)
        return diag_fail_at(loader->diag, DIAG_BAD_INPUT, at, "'extends' may chain at most %d configs", MAX_CHAIN);
    const struct builtin_config *builtin = NULL;
    if (!builtin_find(name, &builtin, loader->diag))
        return false;
    struct source *source = &loader->chain[loader->chain_length++];
    if (builtin)
        source->document = builtin_parse(builtin, loader->diag);
    if (builtin ? !source->document : !read_relative(loader, name, at, source))
        return false;
    const struct node *root = document_root(source->document), *base = node_find(root, "extends");
    return check_file_keys(root, loader->diag) && (!base || read_chain(loader, base->text, base->at));
}

static bool apply_list(struct loader *loader, const struct config_field *field, const struct node *list)
{
    char joined[2 * PLUGIN_PATHS_SIZE] = "";
    for (size_t i = 0; i < list->count; i++) {
        const struct node *item = list->items[i];
        struct config alone = loader->config;
        if (!check_scalar("an observer", item, loader->diag) ||
            !field_assign(&alone, field, item->text, item->at.file, item->at, loader->diag))
            return false;
        const char *path = field_plugin(&alone, field);
        size_t used = strlen(joined);
        if (path && used < PLUGIN_PATHS_SIZE)
            snprintf(joined + used, sizeof joined - used, "%s%s", used ? ":" : "", path);
    }
    return field_assign(&loader->config, field, *joined ? joined : field->default_text, NULL, list->at, loader->diag);
}

static bool apply_value(struct loader *loader, const struct config_field *field, struct location key_at,
                        const struct node *value)
{
    struct origin *origin = &loader->origins[field - config_fields];
    if (origin->order > loader->settings_before_file)
        return diag_fail_at(loader->diag, DIAG_BAD_INPUT, key_at, "%s is already set on line %u; remove one",
                            field->key, origin->at.line);
    *origin = (struct origin){value->at, ++loader->settings};
    if (field->kind == KIND_OBSERVERS && value->kind == NODE_LIST)
        return apply_list(loader, field, value);
    return check_scalar(field->key, value, loader->diag) &&
           field_assign(&loader->config, field, value->text, value->at.file, value->at, loader->diag);
}

/* A misspelt group is completed with its first key, which gives the search for the nearest key more to go on. */
static bool fail_unknown(struct loader *loader, char key[KEY_SIZE], struct location at, const struct node *value)
{
    for (; value->kind == NODE_MAP && value->count; value = value->items[0]) {
        size_t used = strlen(key);
        snprintf(key + used, KEY_SIZE - used, ".%s", value->keys[0]->text);
    }
    return field_fail_unknown(key, file_keys, at, loader->diag);
}

static bool is_file_key(const char *key)
{
    for (const char *const *known = file_keys; *known; known++)
        if (strcasecmp(*known, key) == 0)
            return true;
    return false;
}

static bool apply_map(struct loader *loader, const char *group, const struct node *map)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct node *value = map->items[i];
        char key[KEY_SIZE];
        snprintf(key, sizeof key, "%.60s%s%.60s", group, *group ? "." : "", map->keys[i]->text);
        const struct config_field *field = field_find(key);
        bool applied = true;
        if (field)
            applied = apply_value(loader, field, map->keys[i]->at, value);
        else if (field_first_in_group(key) && (value->kind == NODE_MAP || is_empty(value)))
            applied = apply_map(loader, key, value);
        else if (!is_file_key(key))
            applied = fail_unknown(loader, key, map->keys[i]->at, value);
        if (!applied)
            return false;
    }
    return true;
}

static bool apply_chain(struct loader *loader)
{
    for (size_t i = 0; i < CONFIG_FIELD_COUNT; i++)
        if (!config_set(&loader->config, config_fields[i].key, config_fields[i].default_text, loader->diag))
            return false;
    for (size_t i = loader->chain_length; i-- > 0;) {
        loader->settings_before_file = loader->settings;
        if (!apply_map(loader, "", document_root(loader->chain[i].document)))
            return false;
    }
    return true;
}

/* Makes one line of the text, and cuts a long one between two UTF-8 characters. */
static void copy_label(char *label, size_t size, const char *text, size_t length)
{
    size_t kept = min_u64(length, size - 1);
    while (kept > 0 && kept < length && ((unsigned char)text[kept] & 0xc0) == 0x80)
        kept--;
    while (kept > 0 && isspace((unsigned char)text[kept - 1]))
        kept--;
    for (size_t i = 0; i < kept; i++)
        label[i] = iscntrl((unsigned char)text[i]) ? ' ' : text[i];
    label[kept] = '\0';
}

/* Neither is inherited: a changed chip should not pass for the one that it extends. */
static void set_labels(struct config *config, const struct node *root)
{
    const struct node *name = node_find(root, "name"), *description = node_find(root, "description");
    if (name && !is_empty(name)) {
        copy_label(config->name, sizeof config->name, name->text, strlen(name->text));
    } else {
        const char *file = basename(root->at.file), *dot = strrchr(file, '.');
        copy_label(config->name, sizeof config->name, file, dot && dot > file ? (size_t)(dot - file) : strlen(file));
    }
    if (description)
        copy_label(config->description, sizeof config->description, description->text, strlen(description->text));
}

bool config_load(struct config *config, const char *name_or_file, struct diag *diag)
{
    struct loader loader = {.diag = diag};
    bool loaded = read_chain(&loader, name_or_file ? name_or_file : "default", (struct location){0}) &&
                  apply_chain(&loader) && config_validate_at(&loader.config, loader.origins, diag);
    if (loaded) {
        set_labels(&loader.config, document_root(loader.chain[0].document));
        *config = loader.config;
    }
    for (size_t i = 0; i < loader.chain_length; i++)
        document_free(loader.chain[i].document);
    return loaded;
}
