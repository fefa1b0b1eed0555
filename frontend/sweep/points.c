/* From a study to its points. */
#include "frontend/sweep/sweep.h"
#include "sim/plugin/plugins.h"

/* One that cannot be loaded is a mistake in the study, like a target that is missing. */
static void examine_plugins(struct sweep *sweep, const struct config *config)
{
    struct plugins plugins;
    require(sweep->arena, plugins_load(&plugins, config, sweep->arena->diag));
    if (plugins.warning && !sweep->has_warned)
        fprintf(stderr, "simtlab: warning: %s\n", plugins.warning);
    sweep->has_warned |= plugins.warning != NULL;
    plugins_unload(&plugins);
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++) {
        const char *paths = field_plugin(config, field);
        for (size_t length; paths && (length = plugin_path_length(paths)); paths += length + (paths[length] != '\0'))
            digest_add_file(&sweep->fingerprint, arena_text(sweep->arena, paths, length));
    }
}

static void apply(const struct sweep *sweep, struct point *point, const struct axis *axis, uint32_t index)
{
    require(sweep->arena, config_set(&point->config, axis->field->key, axis->texts.items[index], sweep->arena->diag));
}

static void add_point(struct sweep *sweep, struct point point)
{
    struct diag diag;
    if (sweep->points.count == MAX_POINTS)
        REFUSE(sweep->arena, "this sweep has more than %d points; vary less, or split it", MAX_POINTS);
    if (!point.invalid && !config_validate(&point.config, &diag))
        point.invalid = text_print(sweep->arena, "%s", diag.message);
    if (*point.config.plugin_paths)
        examine_plugins(sweep, &point.config);
    digest_add_text(&sweep->fingerprint, point.subject->name);
    digest_add_text(&sweep->fingerprint, point.chip->name);
    for (size_t i = 0; i < CONFIG_FIELD_COUNT; i++)
        digest_add(&sweep->fingerprint, field_member(&point.config, &config_fields[i]), sizeof(uint64_t));
    *LIST_ADD(sweep->arena, sweep->points) = point;
}

static void add_product(struct sweep *sweep, struct point point, uint32_t depth)
{
    if (depth == sweep->study.axes.count) {
        add_point(sweep, point);
        return;
    }
    const struct axis *axis = &sweep->study.axes.items[depth];
    for (uint32_t i = 0; i < axis->values.count; i++) {
        apply(sweep, &point, axis, i);
        add_product(sweep, point, depth + 1);
    }
}

static void add_changed(struct sweep *sweep, struct point point, const struct axis *axis, uint64_t value)
{
    const struct config_field *field = axis->field;
    if (!field_value(&point.config, field))
        point.invalid = text_print(sweep->arena, "%s is 0 already", field->key);
    else if (!value_in_range(field, value))
        point.invalid = text_print(sweep->arena, "%s must be %s", field->key, value_spell_range(field).text);
    point.changed = axis;
    *field_member(&point.config, field) = value;
    add_point(sweep, point);
}

static void add_neighbours(struct sweep *sweep, struct point baseline)
{
    add_point(sweep, baseline);
    for (uint32_t i = 0; i < sweep->study.axes.count; i++) {
        const struct axis *axis = &sweep->study.axes.items[i];
        uint64_t value = field_value(&baseline.config, axis->field);
        add_changed(sweep, baseline, axis, value / 2);
        add_changed(sweep, baseline, axis, value * 2);
    }
}

void points_lay_out(struct sweep *sweep)
{
    const struct study *study = &sweep->study;
    sweep->fingerprint = digest_start();
    digest_add_text(&sweep->fingerprint, PACKAGE_VERSION);
    for (uint32_t i = 0; i < study->subjects.count * study->chips.count; i++) {
        const struct chip *chip = &study->chips.items[i % study->chips.count];
        struct point point = {
            .subject = &study->subjects.items[i / study->chips.count], .chip = chip, .config = chip->config};
        for (uint32_t j = 0; j < study->settings.count; j++)
            apply(sweep, &point, &study->settings.items[j], 0);
        if (study->sensitivity)
            add_neighbours(sweep, point);
        else
            add_product(sweep, point, 0);
    }
}

const char *point_value(const struct sweep *sweep, const struct point *point, const struct axis *axis)
{
    if (!axis->texts.count)
        return text_print(sweep->arena, "%s", field_spell(&point->config, axis->field).text);
    uint32_t position = point_number(sweep, point);
    for (const struct axis *later = sweep->study.axes.items + sweep->study.axes.count - 1; later > axis; later--)
        position /= later->texts.count;
    return axis->texts.items[position % axis->texts.count];
}

static bool differs_from_chip(const struct point *point, const struct config_field *field)
{
    return field_plugin(&point->config, field) ||
           field_value(&point->config, field) != field_value(&point->chip->config, field);
}

const char *point_label(const struct sweep *sweep, const struct point *point)
{
    const char *label = text_print(sweep->arena, "%s on %s", point->subject->name, point->chip->name);
    for (uint32_t i = 0; i < sweep->study.axes.count; i++) {
        const struct axis *axis = &sweep->study.axes.items[i];
        if (!sweep->study.sensitivity || axis == point->changed)
            label = text_print(sweep->arena, "%s, %s=%s", label, axis->field->key, point_value(sweep, point, axis));
    }
    return label;
}

struct words point_command(const struct sweep *sweep, const struct point *point, const char *const *own)
{
    struct arena *arena = sweep->arena;
    struct words words = {0};
    WORDS_ADD(arena, &words, "run", text_print(arena, "--config=%s", point->chip->name));
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        if (differs_from_chip(point, field))
            WORDS_ADD(arena, &words, "--set",
                      text_print(arena, "%s=%s", field->key, field_spell(&point->config, field).text));
    words_add_all(arena, &words, own);
    words_add_all(arena, &words, sweep->study.options.items);
    words_add_all(arena, &words, point->subject->words.items);
    return words;
}
