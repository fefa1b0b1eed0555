/* buffer.h: what a launch description says about one buffer or module variable: its type and size, what it starts
 * as, and what it should end as. Reading one reads its data files too. contents.h acts on it. */
#ifndef FRONTEND_LAUNCH_BUFFER_H
#define FRONTEND_LAUNCH_BUFFER_H

#include "frontend/launch/npy.h"
#include "frontend/launch/reader.h"

enum fill { FILL_NONE, FILL_IOTA, FILL_RANDOM, FILL_DATA };

struct buffer {
    const struct node *key;
    const char *name;
    bool is_variable;
    enum type type;
    struct shape shape;
    uint64_t count; /* 0 for a variable that takes its size from the module */
    enum fill fill;
    uint64_t seed;
    bool has_range;
    number low, high;
    /* Either may be of another type, and repeats if it is shorter. `bytes` is NULL if there is none. */
    struct host_array data, expected;
    const struct node *data_node, *expect_node;
    bool cyclic;
    number tolerance;
    const char *save_path;
    bool print;
};

bool buffer_read(const struct reader *reader, const struct node *key, const struct node *value, struct buffer *buffer);

/* Checks the buffer's data and expectation against the count that it turned out to have. */
bool buffer_check_count(const struct buffer *buffer, uint64_t count, struct diag *diag);

#endif
