/* A study from YAML. */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "frontend/launch/reader.h"
#include "frontend/sweep/study.h"

static const char *const study_keys[] = {"format",  "programs",    "configs", "set",  "vary",
                                         "options", "sensitivity", "keys",    "plot", NULL};

struct study_file {
    struct study *study;
    const char *path;
    const struct node *root;
};

static void each_item(struct study *study, const struct node *list, void (*add)(struct study *, const struct node *))
{
    for (size_t i = 0; list && i < node_item_count(list); i++)
        add(study, node_item(list, i));
}

/* As in a config, `sm: {count: X}` is `sm.count: X`. */
static void each_key(struct study *study, const struct node *map, const char *prefix,
                     void (*add)(struct study *, const struct node *, const struct node *))
{
    if (!map || node_is_blank(map))
        return;
    if (map->kind != NODE_MAP)
        arena_fail(study->arena, DIAG_BAD_INPUT, map->at,
                   "expected config keys with their values, as in 'sm.count: 8'");
    for (size_t i = 0; i < map->count; i++) {
        struct node key = *map->keys[i];
        key.text = text_print(study->arena, "%s%s", prefix, key.text);
        if (map->items[i]->kind == NODE_MAP)
            each_key(study, map->items[i], text_print(study->arena, "%s.", key.text), add);
        else
            add(study, &key, map->items[i]);
    }
}

static struct words words_of(struct arena *arena, const struct node *list)
{
    struct words words = {0};
    for (size_t i = 0; list && i < node_item_count(list); i++) {
        const struct node *item = node_item(list, i);
        if (item->kind != NODE_SCALAR)
            arena_fail(arena, DIAG_BAD_INPUT, item->at, "expected one word of a command line; put it in quotes");
        words_add(arena, &words, arena_text(arena, item->text, strlen(item->text)));
    }
    return words;
}

static void add_program(struct study *study, const struct node *node)
{
    bool is_map = node->kind == NODE_MAP;
    if (is_map)
        require(study->arena,
                read_map(node, "a program", (const char *const[]){"name", "run", NULL}, study->arena->diag));
    struct words words = words_of(study->arena, is_map ? node_find(node, "run") : node);
    if (!words.count)
        arena_fail(study->arena, DIAG_BAD_INPUT, node->at,
                   "a program is a file's name, or has 'run': a list of the words that follow 'simtlab run'");
    study_add_subject(study, is_map ? node_find(node, "name") : NULL, words);
}

static void check_keys(struct arena *arena, const struct node *root)
{
    const struct node *node = node_find(root, "format");
    uint64_t format = STUDY_FORMAT;
    require(arena, !node || read_count(node, "'format'", 1, UINT32_MAX, &format, arena->diag));
    if (node && format > STUDY_FORMAT)
        arena_fail(arena, DIAG_BAD_INPUT, node->at,
                   "this study has format %" PRIu64 ", and this simtlab reads up to format %d; use a newer simtlab",
                   format, STUDY_FORMAT);
    require(arena, read_map(root, "a study", study_keys, arena->diag));
}

static void read_study(void *context)
{
    const struct study_file *file = context;
    struct study *study = file->study;
    struct arena *arena = study->arena;
    const struct node *root = file->root;
    check_keys(arena, root);
    if (chdir(dirname(text_print(arena, "%s", file->path))) != 0)
        REFUSE(arena, "cannot enter the folder of %s: %s", file->path, strerror(errno));
    const struct node *sensitivity = node_find(root, "sensitivity");
    require(arena, !sensitivity || read_flag(sensitivity, "'sensitivity'", &study->sensitivity, arena->diag));
    const struct node *misplaced = node_find(root, study->sensitivity ? "vary" : "keys");
    if (misplaced)
        arena_fail(arena, DIAG_BAD_INPUT, misplaced->at,
                   "a study has either 'vary', or 'sensitivity: true' and 'keys'");
    each_item(study, node_find(root, "programs"), add_program);
    if (!study->subjects.count)
        arena_fail(arena, DIAG_BAD_INPUT, root->at, "a study needs 'programs', such as 'programs: [launch.yaml]'");
    each_item(study, node_find(root, "configs"), study_add_chip);
    each_key(study, node_find(root, "set"), "", study_add_setting);
    each_key(study, node_find(root, "vary"), "", study_add_axis);
    each_item(study, node_find(root, "keys"), study_add_sensitive);
    each_item(study, node_find(root, "plot"), study_add_plot);
    study->options = words_of(arena, node_find(root, "options"));
}

bool study_read_file(struct study *study, const char *path)
{
    if (!path_has_extension(path, ".yaml") && !path_has_extension(path, ".yml"))
        return false;
    struct arena *arena = study->arena;
    struct document *document = document_read(path, arena->diag);
    require(arena, document);
    struct study_file file = {study, path, document_root(document)};
    bool is_study = file.root->kind == NODE_MAP && !node_find(file.root, "launches") &&
                    (node_find(file.root, "programs") || node_find(file.root, "vary"));
    bool read = !is_study || arena_run(arena, arena->diag, read_study, &file);
    document_free(document);
    require(arena, read);
    return is_study;
}
