/* dataflow.h: where a function's values come from and which of them matter, as an optimising assembler sees it.
 * A chain is a run of basic blocks that always follow one another. */
#ifndef ISA_DATAFLOW_H
#define ISA_DATAFLOW_H

#include "isa/flow.h"

struct read {
    uint32_t reg; /* NO_INDEX for a source that is no register */
    /* The one instruction whose value it sees, and which lies on every way to it. NO_INDEX if there is no such one;
     * from another chain, also if the read is not needed, and perhaps if that value merges. */
    uint32_t writer;
};

struct step {
    /* Its sources, in order; then its guard, the old values of guarded results, and what a ret hands back.
     * NULL if control never comes here. */
    struct read *reads;
    uint32_t read_count;
    uint32_t chain;
    bool is_needed; /* it has an effect, or a result that a needed instruction reads */
    bool merges;    /* a result meets another value of its register where control joins, and is needed there */
};

struct dataflow {
    struct step *steps;    /* by instruction */
    index_list order;      /* the instructions, chain by chain; a read's writer comes before it */
    uint32_t *write_count; /* by register */
};

struct dataflow dataflow_analyse(struct arena *arena, const struct function *function, const struct flow *flow);

#endif
