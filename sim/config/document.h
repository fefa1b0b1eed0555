/* document.h: a YAML file as a tree whose nodes know their place, for configs and launch files.
 * Owns reading the file, its size and nesting limits, and the refusal of duplicate keys. Knows no key's meaning. */
#ifndef SIM_CONFIG_DOCUMENT_H
#define SIM_CONFIG_DOCUMENT_H

#include <stddef.h>

#include "isa/diag.h"

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    struct location at;
    const char *text; /* of a scalar; "" for an empty value */
    size_t count;
    const struct node *const *items; /* of a list, or a map's values */
    const struct node *const *keys;  /* of a map; all scalars */
};

struct document;

struct document *document_read(const char *path, struct diag *diag);
struct document *document_parse(const char *name, const char *text, size_t size, struct diag *diag);
void document_free(struct document *document);

/* An empty file is an empty map. */
const struct node *document_root(const struct document *document);

/* The value of a map's key, whatever its letter case, or NULL. */
const struct node *node_find(const struct node *map, const char *key);

#endif
