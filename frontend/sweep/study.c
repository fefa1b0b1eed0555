#include "frontend/sweep/study.h"

#include <string.h>
#include <strings.h>

#include "frontend/launch/reader.h"
#include "sim/config/nearest.h"
#include "sim/config/value.h"
#include "sim/counters.h"
#include "sim/plugin/plugins.h"

static const char *text_of(const struct study *study, const struct node *node, const char *what)
{
    const char *text = NULL;
    require(study->arena, read_text(node, what, &text, study->arena->diag));
    return arena_text(study->arena, text, strlen(text));
}

static bool has_subject(const struct study *study, const char *name)
{
    for (uint32_t i = 0; i < study->subjects.count; i++)
        if (strcmp(study->subjects.items[i].name, name) == 0)
            return true;
    return false;
}

/* a/tiled.yaml is "tiled", and a/saxpy/launch.yaml is "saxpy". */
static const char *short_name(struct arena *arena, const char *path)
{
    const char *file = basename(path), *dot = strrchr(file, '.');
    if (file > path + 1 && strcmp(file, "launch.yaml") == 0)
        return basename(arena_text(arena, path, (size_t)(file - 1 - path)));
    return dot && dot > file ? arena_text(arena, file, (size_t)(dot - file)) : file;
}

void study_add_subject(struct study *study, const struct node *name, struct words words)
{
    const char *path = words.items[words.count > 1 && strcmp(words.items[0], "--") == 0];
    const char *label = name ? text_of(study, name, "'name'") : short_name(study->arena, path);
    if (!name && has_subject(study, label))
        label = path;
    if (has_subject(study, label))
        arena_fail(study->arena, DIAG_BAD_INPUT, name ? name->at : (struct location){0},
                   "two programs are called '%s'; remove one, or give each a 'name' in a study file", label);
    *LIST_ADD(study->arena, study->subjects) = (struct subject){label, words};
}

void study_add_chip(struct study *study, const struct node *name)
{
    struct diag *diag = study->arena->diag;
    struct chip chip = {.name = text_of(study, name, "a config")};
    for (uint32_t i = 0; i < study->chips.count; i++)
        if (strcmp(study->chips.items[i].name, chip.name) == 0)
            arena_fail(study->arena, DIAG_BAD_INPUT, name->at, "the config '%s' is named twice; remove one", chip.name);
    require(study->arena, config_load(&chip.config, chip.name, diag) || blame_node(diag, name));
    *LIST_ADD(study->arena, study->chips) = chip;
}

static const struct config_field *field_named(const struct study *study, const struct node *key)
{
    const struct config_field *field = field_find(text_of(study, key, "a key"));
    if (field)
        return field;
    field_fail_unknown(key->text, (const char *const[]){NULL}, key->at, study->arena->diag);
    arena_abandon(study->arena);
}

static void add_value(const struct study *study, struct axis *axis, const struct node *node)
{
    const struct config_field *field = axis->field;
    struct config scratch = {0};
    const char *text = text_of(study, node, field->key);
    require(study->arena, field_assign(&scratch, field, text, NULL, node->at, study->arena->diag));
    if (!field_plugin(&scratch, field))
        text = text_print(study->arena, "%s", field_spell(&scratch, field).text);
    for (uint32_t i = 0; i < axis->texts.count; i++)
        if (strcmp(axis->texts.items[i], text) == 0)
            arena_fail(study->arena, DIAG_BAD_INPUT, node->at, "%s has the value %s twice; remove one", field->key,
                       text);
    *LIST_ADD(study->arena, axis->values) = field_value(&scratch, field);
    words_add(study->arena, &axis->texts, text);
}

static bool is_varied(const struct study *study, const struct config_field *field)
{
    for (uint32_t i = 0; i < study->axes.count; i++)
        if (study->axes.items[i].field == field)
            return true;
    return false;
}

void study_add_setting(struct study *study, const struct node *key, const struct node *value)
{
    struct axis setting = {.field = field_named(study, key)};
    add_value(study, &setting, value);
    *LIST_ADD(study->arena, study->settings) = setting;
}

void study_add_axis(struct study *study, const struct node *key, const struct node *values)
{
    struct axis axis = {.field = field_named(study, key)};
    size_t count = node_item_count(values);
    if (is_varied(study, axis.field))
        arena_fail(study->arena, DIAG_BAD_INPUT, key->at, "%s is varied twice; make one list", axis.field->key);
    if (!count || count > MAX_POINTS)
        arena_fail(study->arena, DIAG_BAD_INPUT, key->at, "%s needs 1 to %d values", axis.field->key, MAX_POINTS);
    for (size_t i = 0; i < count; i++)
        add_value(study, &axis, node_item(values, i));
    *LIST_ADD(study->arena, study->axes) = axis;
}

static bool can_be_doubled(const struct config_field *field)
{
    return !field_is_choice(field) && field->kind != KIND_VERSION;
}

static void add_sensitive_field(struct study *study, const struct config_field *field)
{
    if (can_be_doubled(field) && !is_varied(study, field))
        LIST_ADD(study->arena, study->axes)->field = field;
}

static void add_sensitive_fields(struct study *study, const char *prefix)
{
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        if (strncasecmp(field->key, prefix, strlen(prefix)) == 0)
            add_sensitive_field(study, field);
}

void study_add_sensitive(struct study *study, const struct node *key_or_group)
{
    const char *name = text_of(study, key_or_group, "a key");
    if (field_first_in_group(name)) {
        add_sensitive_fields(study, text_print(study->arena, "%s.", name));
        return;
    }
    const struct config_field *field = field_named(study, key_or_group);
    if (!can_be_doubled(field))
        arena_fail(study->arena, DIAG_BAD_INPUT, key_or_group->at, "%s cannot be halved or doubled; vary it instead",
                   field->key);
    add_sensitive_field(study, field);
}

void study_add_plot(struct study *study, const struct node *name)
{
    const char *wanted = text_of(study, name, "a plot");
    size_t prefix = strlen(OBSERVED_PREFIX);
    if (strncmp(wanted, OBSERVED_PREFIX, prefix) == 0 && is_counter_name(wanted + prefix)) {
        words_add(study->arena, &study->plots, wanted);
        return;
    }
    struct words known = {0};
    WORDS_ADD(study->arena, &known, "speedup", "seconds", "none");
    for (enum counter i = 0; i < CTR_COUNT; i++)
        words_add(study->arena, &known, counter_info[i].name);
    const char *nearest = nearest_word(wanted, known.items, known.count);
    if (strcasecmp(nearest, wanted) != 0)
        arena_fail(study->arena, DIAG_BAD_INPUT, name->at,
                   "cannot plot '%s', which is not speedup, seconds, a counter or " OBSERVED_PREFIX
                   "NAME; did you mean %s?",
                   wanted, nearest);
    words_add(study->arena, &study->plots, nearest);
}

void study_finish(struct study *study)
{
    if (!study->subjects.count)
        REFUSE(study->arena, "name a study file, a launch file or a program; see 'simtlab sweep --help'");
    if (!study->chips.count) {
        struct chip *chip = LIST_ADD(study->arena, study->chips);
        require(study->arena, config_load(&chip->config, NULL, study->arena->diag));
        chip->name = chip->config.name;
    }
    if (study->sensitivity && !study->axes.count)
        add_sensitive_fields(study, "");
    if (!study->plots.count)
        WORDS_ADD(study->arena, &study->plots, "speedup", "cycles");
}
