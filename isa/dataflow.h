/* dataflow.h: where a function's values come from and which of them matter, as an optimising assembler sees it.
 * A chain is a run of basic blocks that always follow one another. Within one, a read knows the write that it sees. */
#ifndef ISA_DATAFLOW_H
#define ISA_DATAFLOW_H

#include "isa/flow.h"

struct read {
    uint32_t reg;    /* NO_INDEX for a source that is no register */
    uint32_t writer; /* the instruction earlier in the chain that wrote it; NO_INDEX if there is none */
};

struct step {
    /* Its sources, in order; then its guard, the old values of guarded results, and what a ret hands back. */
    struct read *reads;
    uint32_t read_count;
    uint32_t chain;
    bool is_needed; /* it has an effect, or a result that a needed instruction reads */
    bool escapes;   /* a result is needed after the chain ends */
};

struct dataflow {
    struct step *steps;    /* by instruction */
    index_list order;      /* the instructions, chain by chain */
    index_list *writers;   /* by register: its last write in each chain that has one, in the order of the chains */
    uint32_t *write_count; /* by register; a function's parameter has one from its caller */
};

struct dataflow dataflow_analyse(struct arena *arena, const struct function *function, const struct flow *flow);

#endif
