/* reader.h: checked values out of a launch description's nodes. Every failure points at the node that caused it. */
#ifndef FRONTEND_LAUNCH_READER_H
#define FRONTEND_LAUNCH_READER_H

#include "frontend/launch/element.h"
#include "frontend/launch/pool.h"
#include "sim/config/document.h"
#include "sim/result.h"

struct reader {
    struct pool *pool;
    const char *base; /* the file that paths are relative to; "" for the current directory */
    struct diag *diag;
};

bool fail_at_node(struct diag *diag, const struct node *node, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts the node's place before an error that has no line of its own. Returns false. */
bool blame_node(struct diag *diag, const struct node *node);

/* A key with nothing after it. */
bool node_is_blank(const struct node *node);

/* A list's items, or a single value as a list of one. */
size_t node_item_count(const struct node *node);
const struct node *node_item(const struct node *node, size_t index);

/* `what` names the node in messages, such as "a launch" or "'grid'". `keys` ends with NULL. */
bool read_map(const struct node *node, const char *what, const char *const *keys, struct diag *diag);
bool read_text(const struct node *node, const char *what, const char **text, struct diag *diag);
bool read_flag(const struct node *node, const char *what, bool *flag, struct diag *diag);
bool read_type(const struct node *node, enum type *type, struct diag *diag);
bool read_element(const struct node *node, enum type type, number *value, struct diag *diag);
bool read_count(const struct node *node, const char *what, uint64_t least, uint64_t greatest, uint64_t *count,
                struct diag *diag);

/* A count that may end in B, KiB or MiB. */
bool read_bytes(const struct node *node, const char *what, uint32_t *bytes, struct diag *diag);

/* One to three sizes, as a list, as 16x16 or, in a flag, as 16,16. */
bool read_dim3(const struct node *node, const char *what, struct dim3 *size, struct diag *diag);
bool read_path(const struct reader *reader, const struct node *node, const char *what, const char **path);

bool path_has_extension(const char *path, const char *extension);

/* Whether output_open would work. Changes no file. */
bool path_check_writable(const char *path, struct diag *diag);

#endif
