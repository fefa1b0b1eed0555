/* brood.h: the launches, copies and fills that a running grid asks for.
 * A thread cannot wait for them, so they run once the grid has ended: by block and then in the order asked, each with
 * its own descendants, and tail launches last. That keeps every order that streams and events could demand. */
#ifndef SIM_DEVICE_BROOD_H
#define SIM_DEVICE_BROOD_H

#include "sim/device/device.h"
#include "sim/device/heap.h"

enum child_kind { CHILD_LAUNCH, CHILD_COPY, CHILD_FILL };

struct child_shape {
    uint32_t function; /* in the parent's module */
    struct dim3 grid, block;
    uint32_t shared_bytes;
};

struct child {
    struct child *next;
    enum child_kind kind;
    bool is_tail;
    uint64_t parent_block;
    struct loaded_module *module;
    struct child_shape shape;
    uint64_t to, from, size; /* a fill has its byte in `from` */
    char params[];
};

struct brood {
    pthread_mutex_t lock;
    struct heap *buffers;   /* in which threads put a launch's parameters */
    struct child *children; /* newest first */
};

/* The child is from malloc, and becomes the brood's. Safe to call from several threads. */
void brood_add(struct brood *brood, struct child *child);

/* Puts the children in front of the descendants that were waiting. */
void brood_hand_over(struct brood *brood, struct loaded_module *module, struct descendants *descendants);

#endif
