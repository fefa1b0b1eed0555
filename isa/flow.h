/* flow.h: a function's basic blocks, and where lanes that part at a branch meet again. */
#ifndef ISA_FLOW_H
#define ISA_FLOW_H

#include "isa/module.h"

typedef LIST(uint32_t) index_list;

struct basic_block {
    uint32_t first, end; /* instructions */
    index_list successors, predecessors;
    /* The block where this one's branch reconverges; NO_INDEX if that is only on leaving the function.
     * It is the immediate post-dominator, with early exits from the kernel left out: lanes that exit are not waited
     * for. */
    uint32_t meeting;
    /* The branch is such an early exit, and `meeting` is the exit. Its lanes wait there only if no others wait for
     * them. */
    bool leaves_early;
};

struct flow {
    struct basic_block *blocks; /* in the order of the code; the entry is the first */
    uint32_t block_count;
    uint32_t *block_of; /* by instruction */
    struct location at; /* of the function */
};

/* Analyses of flow take quadratic time on code made for it, such as thousands of nested loops. Each counts its steps,
 * and this fails through the arena past a number that real kernels stay far below. */
void flow_limit_work(struct arena *arena, const struct flow *flow, uint64_t steps);

struct flow flow_analyse(struct arena *arena, const struct function *function);

#endif
