/* flags.h: command-line values as the nodes of a launch file, so that flags and files share one reader.
 * A value is items between commas; an item is TEXT, KEY=ITEM or [ITEM,...]. Failures return NULL. */
#ifndef FRONTEND_LAUNCH_FLAGS_H
#define FRONTEND_LAUNCH_FLAGS_H

#include "frontend/launch/reader.h"

/* Nodes live in the pool. `origin` stands for the file in messages, such as "--buffer x". */
struct flag_parser {
    struct pool *pool;
    const char *origin;
    struct diag *diag;
};

struct node *flag_scalar(const struct flag_parser *parser, const char *text);

/* An empty list or map with room for `capacity` entries. */
struct node *flag_container(const struct flag_parser *parser, enum node_kind kind, size_t capacity);

/* Adds an entry, for which there must be room. `key` is NULL for a list. Fails if `value` is NULL. */
bool flag_add(const struct flag_parser *parser, struct node *container, const char *key, const struct node *value);

/* 1024,2.0,x,[1,f64=2] */
struct node *flag_parse_list(const struct flag_parser *parser, const char *text);

/* type=f32,count=64,range=[0,9] */
struct node *flag_parse_map(const struct flag_parser *parser, const char *text);

#endif
