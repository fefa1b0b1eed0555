#include "frontend/sweep/flags.h"

#include <string.h>
#include <unistd.h>

#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"

const struct option_group study_options = {
    "The points",
    (const struct option_spec[]){
        {"--vary", "KEY=A,B,C", "try each value of a config key; may be repeated"},
        {"--config", "CHIP|FILE,...", "chips, by name or file (default: h100)"},
        {"--set", "KEY=VALUE", "change a key at every point; may be repeated"},
        {"--sensitivity", NULL, "halve and double each key, and rank them"},
        {"--keys", "A,B,...", "for --sensitivity: keys, or groups such as l1\n(default: every number)"},
        {0},
    },
};

const struct option_spec target_operand = {.name = "TARGET"};

static const struct node *scalar(struct arena *arena, const char *text, size_t length)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    struct node *node = ARENA_NEW(arena, struct node, 1);
    node->text = arena_text(arena, text, length);
    return node;
}

static struct node split_list(struct arena *arena, const char *text)
{
    LIST(const struct node *) items = {0};
    do {
        size_t length = strcspn(text, ",");
        *LIST_ADD(arena, items) = scalar(arena, text, length);
        text += length;
    } while (*text++);
    return (struct node){.kind = NODE_LIST, .count = items.count, .items = items.items};
}

static void each_item(struct study *study, const struct command_line *line, const char *flag,
                      void (*add)(struct study *, const struct node *))
{
    size_t cursor = 0;
    for (const char *text; (text = option_next(line, flag, &cursor));) {
        /* A file's name may have a comma in it. */
        if (add == study_add_chip && access(text, F_OK) == 0) {
            add(study, &(struct node){.text = text});
            continue;
        }
        struct node list = split_list(study->arena, text);
        for (size_t i = 0; i < list.count; i++)
            add(study, list.items[i]);
    }
}

static void each_key(struct study *study, const struct command_line *line, const char *flag,
                     void (*add)(struct study *, const struct node *, const struct node *))
{
    size_t cursor = 0;
    for (const char *text; (text = option_next(line, flag, &cursor));) {
        const char *equals = strchr(text, '=');
        if (!equals)
            REFUSE(study->arena, "%s needs a key and '=', as in %s sm.count=8, not '%s'", flag, flag, text);
        struct node values = split_list(study->arena, equals + 1);
        add(study, scalar(study->arena, text, (size_t)(equals - text)), values.count == 1 ? values.items[0] : &values);
    }
}

static bool is_in_group(const struct option_spec *wanted, const struct option_group *group)
{
    for (const struct option_spec *spec = group->specs; spec->name; spec++)
        if (spec == wanted)
            return true;
    return false;
}

static bool goes_to_runs(const struct option_spec *spec)
{
    if (strcmp(spec->name, "--threads") == 0 || strcmp(spec->name, "--quiet") == 0)
        return false;
    return is_in_group(spec, &simulation_options) || is_in_group(spec, &launch_options) ||
           is_in_group(spec, &source_options);
}

/* What follows -- is a program of its own, or the arguments of the .cu files before it. */
static void add_targets(struct study *study, const struct command_line *line, const struct words *targets)
{
    for (uint32_t i = 0; i < targets->count || (i == 0 && line->program); i++) {
        struct words words = {0};
        if (i < targets->count)
            words_add(study->arena, &words, targets->items[i]);
        if (line->program)
            words_add(study->arena, &words, "--");
        words_add_all(study->arena, &words, (const char *const *)line->program);
        study_add_subject(study, NULL, words);
    }
}

static void read_points(struct study *study, const struct command_line *line)
{
    study->sensitivity = option_value(line, "--sensitivity") != NULL;
    if (option_value(line, study->sensitivity ? "--vary" : "--keys"))
        REFUSE(study->arena, "give either --vary, or --sensitivity and --keys");
    each_item(study, line, "--config", study_add_chip);
    each_key(study, line, "--set", study_add_setting);
    each_key(study, line, "--vary", study_add_axis);
    each_item(study, line, "--keys", study_add_sensitive);
}

const char *option_word(struct arena *arena, const struct given_option *option)
{
    if (option->spec == &target_operand)
        return option->value;
    return text_print(arena, "%s%s%s", option->spec->name, option->spec->value ? "=" : "", option->value);
}

void study_read_flags(struct study *study, const struct command_line *line)
{
    struct arena *arena = study->arena;
    struct words targets = {0}, options = {0};
    for (const struct given_option *option = line->options; option < line->options + line->option_count; option++) {
        if (option->spec == &target_operand)
            words_add(arena, &targets, option->value);
        else if (goes_to_runs(option->spec))
            words_add(arena, &options, option_word(arena, option));
    }
    if (targets.count == 1 && !line->program && study_read_file(study, targets.items[0])) {
        const char *flag = options.count ? options.items[0] : option_from_group(line, &study_options);
        if (flag)
            REFUSE(arena, "%s does not go with a study file; put it in %s", flag, targets.items[0]);
    } else {
        study->options = options;
        add_targets(study, line, &targets);
        read_points(study, line);
    }
    if (option_value(line, "--plot"))
        study->plots = (struct words){0};
    each_item(study, line, "--plot", study_add_plot);
    study_finish(study);
}
