#include "sim/config/document.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "isa/bits.h"
#include "sim/file.h"

enum {
    MAX_BYTES = 1 << 20,
    MAX_WEIGHT = 2 * MAX_BYTES, /* so that no reader of the tree pays for aliases that multiply */
    MAX_DEPTH = 32,
    MAX_MAP_KEYS = 1024,
    MAX_ANCHORS = 256,
};

struct node_list {
    const struct node **nodes;
    size_t capacity;
};

/* A node with its storage. An alias shares its anchor's node, so the document frees them from one chain. */
struct owned_node {
    struct node node;
    struct owned_node *older;
    struct node_list items, keys;
    char *anchor;
    size_t weight;   /* nodes and bytes of text, with aliases written out */
    uint32_t height; /* levels below this one */
    char text[];
};

struct document {
    struct owned_node *newest;
    const struct node *root;
    char name[];
};

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    size_t size;
    struct document *document;
    struct diag *diag;
    struct owned_node *anchors[MAX_ANCHORS];
    size_t anchor_count;
    size_t weight; /* of everything read so far */
};

static struct location location_of(const struct reader *reader, yaml_mark_t mark)
{
    return (struct location){reader->document->name, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

PRINTF_LIKE(2, 3) static struct owned_node *fail_here(struct reader *reader, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diag_vfail_at(reader->diag, DIAG_BAD_INPUT, location_of(reader, reader->event.start_mark), format, args);
    va_end(args);
    return NULL;
}

static yaml_mark_t mark_at_offset(const struct reader *reader, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset && i < reader->size; i++) {
        mark.line += reader->text[i] == '\n';
        mark.column = reader->text[i] == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

static bool line_has(const struct reader *reader, size_t line, const char *character)
{
    size_t length = strlen(character);
    for (size_t i = 0, current = 0; i + length <= reader->size && current <= line; i++) {
        if (current == line && memcmp(reader->text + i, character, length) == 0)
            return true;
        current += reader->text[i] == '\n';
    }
    return false;
}

static bool fail_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    struct diag *diag = reader->diag;
    if (parser->error == YAML_MEMORY_ERROR)
        return diag_no_memory(diag);
    if (parser->error == YAML_READER_ERROR)
        return diag_fail_at(diag, DIAG_BAD_INPUT, location_of(reader, mark_at_offset(reader, parser->problem_offset)),
                            "this is not YAML text (%s); save the file as plain UTF-8", parser->problem);
    diag_fail_at(diag, DIAG_BAD_INPUT, location_of(reader, parser->problem_mark), "broken YAML: %s", parser->problem);
    if (parser->context)
        diag_append(diag, " %s from line %zu", parser->context, parser->context_mark.line + 1);
    if (line_has(reader, parser->problem_mark.line, "\t"))
        diag_append(diag, "; this line has a tab, and YAML is indented with spaces only");
    else if (line_has(reader, parser->problem_mark.line, "```"))
        diag_append(diag, "; this line is Markdown's fence round the YAML, so remove it");
    else if (line_has(reader, parser->problem_mark.line, "\u00a0") ||
             line_has(reader, parser->problem_mark.line - 1, "\u00a0"))
        diag_append(diag, "; there is a no-break space on this line or the one before, so retype their spaces");
    else
        diag_append(diag, "; check the indentation, the space after each ':', and that brackets and quotes are closed");
    return false;
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader);
}

static struct owned_node *new_node(struct reader *reader, enum node_kind kind, const char *text,
                                   const yaml_char_t *anchor)
{
    size_t length = strlen(text), anchor_size = anchor ? strlen((const char *)anchor) + 1 : 0;
    struct owned_node *owned = calloc(1, sizeof *owned + length + 1 + anchor_size);
    if (!owned) {
        diag_no_memory(reader->diag);
        return NULL;
    }
    memcpy(owned->text, text, length + 1);
    if (anchor)
        owned->anchor = memcpy(owned->text + length + 1, anchor, anchor_size);
    owned->node = (struct node){.kind = kind, .at = location_of(reader, reader->event.start_mark), .text = owned->text};
    owned->older = reader->document->newest;
    reader->document->newest = owned;
    reader->weight += length + 1;
    return owned;
}

static bool list_put(struct node_list *list, size_t index, const struct node *node, struct diag *diag)
{
    if (index == list->capacity) {
        size_t capacity = 2 * list->capacity + 4;
        const struct node **grown = realloc(list->nodes, capacity * sizeof *grown);
        if (!grown)
            return diag_no_memory(diag);
        *list = (struct node_list){grown, capacity};
    }
    list->nodes[index] = node;
    return true;
}

/* `key` is NULL in a list. */
static bool add_child(struct owned_node *parent, const struct node *key, const struct node *value, struct diag *diag)
{
    size_t index = parent->node.count;
    if (key && index == MAX_MAP_KEYS)
        return diag_fail_at(diag, DIAG_BAD_INPUT, key->at, "a map may have at most %d keys", MAX_MAP_KEYS);
    if (!list_put(&parent->items, index, value, diag) || (key && !list_put(&parent->keys, index, key, diag)))
        return false;
    parent->node.items = parent->items.nodes;
    parent->node.keys = parent->keys.nodes;
    parent->node.count++;
    return true;
}

static size_t key_index(const struct node *map, const char *key)
{
    size_t index = 0;
    while (index < map->count && strcasecmp(map->keys[index]->text, key) != 0)
        index++;
    return index;
}

static bool check_key(const struct node *map, const struct node *key, struct diag *diag)
{
    if (key->kind != NODE_SCALAR)
        return diag_fail_at(diag, DIAG_BAD_INPUT, key->at, "a key must be a word, not a list or a map");
    size_t earlier = key_index(map, key->text);
    if (earlier == map->count)
        return true;
    return diag_fail_at(diag, DIAG_BAD_INPUT, key->at, "key '%.80s' repeats '%.80s' of line %u; remove or rename one",
                        key->text, map->keys[earlier]->text, map->keys[earlier]->at.line);
}

/* YAML's "<<: *anchor": the map gains the keys that it does not have itself. */
static bool merge_into(struct owned_node *map, const struct node *source, struct diag *diag)
{
    if (source->kind == NODE_SCALAR)
        return diag_fail_at(diag, DIAG_BAD_INPUT, source->at, "'<<' takes a map, or a list of maps");
    for (size_t i = 0; i < source->count; i++) {
        if (source->kind == NODE_LIST) {
            if (!merge_into(map, source->items[i], diag))
                return false;
        } else if (!node_find(&map->node, source->keys[i]->text) &&
                   !add_child(map, source->keys[i], source->items[i], diag)) {
            return false;
        }
    }
    return true;
}

static struct owned_node *read_node(struct reader *reader, uint32_t depth);

static const struct node *read_child(struct reader *reader, struct owned_node *parent, uint32_t depth)
{
    struct owned_node *child = read_node(reader, depth + 1);
    if (!child || !advance(reader))
        return NULL;
    parent->height = max_u64(parent->height, child->height + 1);
    return &child->node;
}

static struct owned_node *read_list(struct reader *reader, uint32_t depth)
{
    struct owned_node *list = new_node(reader, NODE_LIST, "", reader->event.data.sequence_start.anchor);
    if (!list || !advance(reader))
        return NULL;
    while (reader->event.type != YAML_SEQUENCE_END_EVENT) {
        const struct node *item = read_child(reader, list, depth);
        if (!item || !add_child(list, NULL, item, reader->diag))
            return NULL;
    }
    return list;
}

static struct owned_node *read_map(struct reader *reader, uint32_t depth)
{
    struct owned_node *map = new_node(reader, NODE_MAP, "", reader->event.data.mapping_start.anchor);
    if (!map || !advance(reader))
        return NULL;
    const struct node *merged = NULL;
    while (reader->event.type != YAML_MAPPING_END_EVENT) {
        const struct node *key = read_child(reader, map, depth);
        if (!key || !check_key(&map->node, key, reader->diag))
            return NULL;
        bool merges = strcmp(key->text, "<<") == 0;
        if (merges && merged)
            return fail_here(reader, "a map may have one '<<'; give it a list of maps instead");
        const struct node *value = read_child(reader, map, depth);
        if (!value || (!merges && !add_child(map, key, value, reader->diag)))
            return NULL;
        if (merges)
            merged = value;
    }
    return !merged || merge_into(map, merged, reader->diag) ? map : NULL;
}

static struct owned_node *read_scalar(struct reader *reader)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length)
        return fail_here(reader, "a value may not hold a NUL character");
    return new_node(reader, NODE_SCALAR, text, reader->event.data.scalar.anchor);
}

static struct owned_node *read_alias(struct reader *reader, uint32_t depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    for (size_t i = reader->anchor_count; i-- > 0;) {
        struct owned_node *target = reader->anchors[i];
        if (strcmp(target->anchor, name) != 0)
            continue;
        reader->weight += target->weight;
        if (reader->weight > MAX_WEIGHT)
            return fail_here(reader, "aliases expand this file past %d MiB; use fewer", MAX_WEIGHT >> 20);
        if (depth + target->height > MAX_DEPTH)
            return fail_here(reader, "this alias nests lists and maps more than %d deep", MAX_DEPTH);
        return target;
    }
    return fail_here(reader, "alias '*%.80s' names no anchor that ends before it", name);
}

/* Starts at the node's first event and stops at its last. An anchor counts only once its node is complete, which
 * keeps cycles out of the tree. */
static struct owned_node *read_node(struct reader *reader, uint32_t depth)
{
    if (depth > MAX_DEPTH)
        return fail_here(reader, "lists and maps are nested more than %d deep", MAX_DEPTH);
    size_t weight_before = reader->weight;
    struct owned_node *owned = NULL;
    switch (reader->event.type) {
    case YAML_ALIAS_EVENT: return read_alias(reader, depth);
    case YAML_SEQUENCE_START_EVENT: owned = read_list(reader, depth); break;
    case YAML_MAPPING_START_EVENT: owned = read_map(reader, depth); break;
    default: owned = read_scalar(reader); break;
    }
    if (!owned || !owned->anchor)
        return owned;
    if (reader->anchor_count == MAX_ANCHORS)
        return fail_here(reader, "a file may have at most %d anchors", MAX_ANCHORS);
    owned->weight = reader->weight - weight_before;
    reader->anchors[reader->anchor_count++] = owned;
    return owned;
}

/* A stray "---" before or after the content makes an empty document, which is harmless. */
static bool read_document(struct reader *reader)
{
    const struct owned_node *root = advance(reader) ? read_node(reader, 0) : NULL;
    if (!root)
        return false;
    if (root->node.kind == NODE_SCALAR && !root->text[0])
        return true;
    if (reader->document->root)
        return diag_fail_at(reader->diag, DIAG_BAD_INPUT, root->node.at,
                            "a second YAML document starts here; remove the '---' or split the file");
    reader->document->root = &root->node;
    return true;
}

static bool read_stream(struct reader *reader)
{
    while (reader->event.type != YAML_STREAM_END_EVENT)
        if (!advance(reader) || (reader->event.type == YAML_DOCUMENT_START_EVENT && !read_document(reader)))
            return false;
    if (reader->document->root)
        return true;
    struct owned_node *empty = new_node(reader, NODE_MAP, "", NULL);
    if (!empty)
        return false;
    empty->node.at = location_of(reader, (yaml_mark_t){0});
    reader->document->root = &empty->node;
    return true;
}

struct document *document_parse(const char *name, const char *text, size_t size, struct diag *diag)
{
    if (size > MAX_BYTES) {
        diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = name}, "YAML may be at most %d bytes", MAX_BYTES);
        return NULL;
    }
    size_t name_size = strlen(name) + 1;
    struct reader reader = {.text = text, .size = size, .diag = diag};
    reader.document = calloc(1, sizeof *reader.document + name_size);
    if (!reader.document || !yaml_parser_initialize(&reader.parser)) {
        free(reader.document);
        diag_no_memory(diag);
        return NULL;
    }
    memcpy(reader.document->name, name, name_size);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);
    bool parsed = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    if (parsed)
        return reader.document;
    document_free(reader.document);
    return NULL;
}

struct document *document_read(const char *path, struct diag *diag)
{
    size_t size = 0;
    char *text = file_read(path, MAX_BYTES, &size, diag);
    struct document *document = text ? document_parse(path, text, size, diag) : NULL;
    free(text);
    return document;
}

void document_free(struct document *document)
{
    while (document && document->newest) {
        struct owned_node *owned = document->newest;
        document->newest = owned->older;
        free(owned->items.nodes);
        free(owned->keys.nodes);
        free(owned);
    }
    free(document);
}

const struct node *document_root(const struct document *document)
{
    return document->root;
}

const struct node *node_find(const struct node *map, const char *key)
{
    if (map->kind != NODE_MAP)
        return NULL;
    size_t index = key_index(map, key);
    return index < map->count ? map->items[index] : NULL;
}
