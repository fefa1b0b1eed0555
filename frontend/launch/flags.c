#include "frontend/launch/flags.h"

#include <string.h>

enum { MAX_DEPTH = 4 };

struct span {
    const char *start, *end;
};

static struct node *new_node(const struct flag_parser *parser, enum node_kind kind)
{
    struct node *node = pool_array(parser->pool, 1, sizeof *node, parser->diag);
    if (node)
        *node = (struct node){.kind = kind, .at = {.file = parser->origin}, .text = ""};
    return node;
}

struct node *flag_scalar(const struct flag_parser *parser, const char *text)
{
    struct node *node = text ? new_node(parser, NODE_SCALAR) : NULL;
    if (node)
        node->text = text;
    return node;
}

struct node *flag_container(const struct flag_parser *parser, enum node_kind kind, size_t capacity)
{
    struct node *node = new_node(parser, kind);
    if (!node)
        return NULL;
    node->items = pool_array(parser->pool, capacity, sizeof *node->items, parser->diag);
    node->keys = pool_array(parser->pool, capacity, sizeof *node->keys, parser->diag);
    return node->items && node->keys ? node : NULL;
}

bool flag_add(const struct flag_parser *parser, struct node *container, const char *key, const struct node *value)
{
    const struct node *key_node = key && value ? flag_scalar(parser, key) : NULL;
    if (!value || (key && !key_node))
        return false;
    ((const struct node **)container->keys)[container->count] = key_node;
    ((const struct node **)container->items)[container->count++] = value;
    return true;
}

static struct span trim(struct span span)
{
    while (span.start < span.end && *span.start == ' ')
        span.start++;
    while (span.start < span.end && span.end[-1] == ' ')
        span.end--;
    return span;
}

static const char *copy_text(const struct flag_parser *parser, struct span span)
{
    span = trim(span);
    return pool_print(parser->pool, parser->diag, "%.*s", (int)(span.end - span.start), span.start);
}

/* The first `wanted` outside brackets, or the span's end. */
static const char *find_outside_brackets(struct span span, char wanted)
{
    int64_t depth = 0;
    for (; span.start < span.end && (depth || *span.start != wanted); span.start++)
        depth += (*span.start == '[') - (*span.start == ']');
    return span.start;
}

static struct node *fail(const struct flag_parser *parser, struct span span, const char *problem)
{
    diag_fail_at(parser->diag, DIAG_BAD_INPUT, (struct location){.file = parser->origin}, "'%.*s' %s",
                 (int)(span.end - span.start), span.start, problem);
    return NULL;
}

static struct node *parse_items(const struct flag_parser *parser, struct span span, enum node_kind kind,
                                uint32_t depth);

static struct node *parse_item(const struct flag_parser *parser, struct span span, bool may_be_pair, uint32_t depth)
{
    span = trim(span);
    if (may_be_pair && find_outside_brackets(span, '=') < span.end)
        return parse_items(parser, span, NODE_MAP, depth + 1);
    if (span.start == span.end || *span.start != '[')
        return flag_scalar(parser, copy_text(parser, span));
    if (span.end[-1] != ']')
        return fail(parser, span, "does not end with ]");
    return parse_items(parser, (struct span){span.start + 1, span.end - 1}, NODE_LIST, depth + 1);
}

static bool add_pair(const struct flag_parser *parser, struct node *map, struct span span, uint32_t depth)
{
    const char *equals = find_outside_brackets(span, '=');
    if (equals == span.end)
        return fail(parser, span, "must be KEY=VALUE; write a list as KEY=[A,B]") != NULL;
    const char *key = copy_text(parser, (struct span){span.start, equals});
    if (key && node_find(map, key))
        return fail(parser, span, "gives its key a second time") != NULL;
    return key && flag_add(parser, map, key, parse_item(parser, (struct span){equals + 1, span.end}, false, depth));
}

static struct node *parse_items(const struct flag_parser *parser, struct span span, enum node_kind kind, uint32_t depth)
{
    if (depth > MAX_DEPTH)
        return fail(parser, span, "is nested too deeply");
    span = trim(span);
    struct node *node = flag_container(parser, kind, (size_t)(span.end - span.start));
    while (node && span.start < span.end) {
        struct span item = {span.start, find_outside_brackets(span, ',')};
        if (kind == NODE_MAP ? !add_pair(parser, node, item, depth)
                             : !flag_add(parser, node, NULL, parse_item(parser, item, true, depth)))
            return NULL;
        span.start = item.end + (item.end < span.end);
    }
    return node;
}

struct node *flag_parse_list(const struct flag_parser *parser, const char *text)
{
    return parse_items(parser, (struct span){text, text + strlen(text)}, NODE_LIST, 0);
}

struct node *flag_parse_map(const struct flag_parser *parser, const char *text)
{
    return parse_items(parser, (struct span){text, text + strlen(text)}, NODE_MAP, 0);
}
