/* passes.h: the steps from one function's PTX to its machine form. Private to sim/machine.
 * Until allocation, operands are values: the function's registers, then temporaries. */
#ifndef SIM_MACHINE_PASSES_H
#define SIM_MACHINE_PASSES_H

#include "isa/liveness.h"
#include "sim/machine/machine.h"

/* A PTX instruction's operand that needs no register: an immediate, or a word of the constant bank. */
#define FOLDED NO_INDEX

struct value {
    uint32_t definitions, definer; /* the last instruction that writes it */
    uint32_t uses;
    uint32_t alias; /* itself, the value that took its place, or FOLDED */
    uint8_t words;  /* vector registers that it takes: none for predicates and scalars */
    bool varies;    /* between the lanes of a warp */
};

/* A PTX instruction, as the passes have left it. */
struct node {
    const struct instruction *instruction;
    bool dropped;
    bool scales_address; /* a 64-bit addition that has absorbed the multiplication of an index */
    bool is_fused;       /* has absorbed the multiplication, shift, addition or comparison before it */
    bool is_scalar;
    bool varies;         /* its sources differ between lanes */
    bool keeps_rolled;   /* it starts a loop that the PTX forbids to unroll */
    bool is_strided;     /* an access in an unrolled loop, whose address moves on in each turn */
    uint8_t markers;     /* instructions for reconvergence that go before it */
    uint32_t merged;     /* the next node whose access it does too, plus one; or 0 */
    uint32_t loop_depth; /* the backward branches that cross it */
    uint32_t guard;      /* may be FOLDED */
    uint32_t source_count, sources[MAX_MACHINE_SOURCES]; /* with the guard */
};

/* Machine instructions that are issued from first to last: a region, or one run of an unrolled loop. */
struct span {
    uint32_t node, turns; /* where the region starts */
    uint32_t first, count;
    uint32_t exit_length;
};

struct lowering {
    struct arena *arena;
    const struct config *config;
    const struct routine *routine;
    struct machine *machine;
    struct node *nodes;
    LIST(struct value) values;
    LIST(struct machine_instruction) code; /* of this function */
    LIST(struct span) spans;               /* in the order of that code */
    bool *block_diverges;                  /* only some of the lanes may run it */
    struct reciprocal {
        uint32_t region, divisor, value;
    } reciprocal; /* the last that an integer division made */
};

static inline struct node *node_of(const struct lowering *lowering, const struct machine_instruction *instruction)
{
    return &lowering->nodes[instruction->pc - lowering->routine->first_pc];
}

static inline struct machine_site *site_at(const struct lowering *lowering, uint32_t node)
{
    return &lowering->machine->sites[lowering->routine->first_pc + node];
}

static inline uint32_t stretch_end(const struct lowering *lowering, uint32_t node)
{
    uint32_t first_pc = lowering->routine->first_pc;
    return lowering->machine->program->sites[first_pc + node].stretch_end - first_pc;
}

static inline uint32_t new_temporary(struct lowering *lowering, uint8_t words)
{
    uint32_t id = lowering->values.count;
    *LIST_ADD(lowering->arena, lowering->values) = (struct value){.definitions = 1, .alias = id, .words = words};
    return id;
}

/* An instruction has room for only the upper half of a 64-bit float. */
static inline bool needs_loading(const struct config *config, const struct operand *operand)
{
    return config->uniform_datapath && operand->kind == OPERAND_IMMEDIATE && operand->type == TYPE_f64 &&
           (uint32_t)operand->value;
}

/* fold.c */
void fold_moves(struct lowering *lowering);
void fuse_pairs(struct lowering *lowering);
uint32_t value_of(const struct lowering *lowering, struct operand operand); /* may be FOLDED */
void add_source(struct lowering *lowering, struct node *node, uint32_t value);
bool is_call_parameter(const struct lowering *lowering, const struct instruction *instruction);

/* merge.c */
void merge_accesses(struct lowering *lowering);

/* uniform.c */
void find_variation(struct lowering *lowering);
void find_scalar_work(struct lowering *lowering);

/* regions.c */
void form_regions(struct lowering *lowering);

/* expand.c: each but the last appends machine instructions. */
void expand_prologue(struct lowering *lowering);
void expand_node(struct lowering *lowering, uint32_t index);
void expand_loop_exit(struct lowering *lowering, uint32_t branch);
void balance_pipes(const struct lowering *lowering, struct machine_instruction *code, uint32_t count);

/* products.c */
void expand_product(struct lowering *lowering, uint32_t index);

/* unroll.c: if the last span is a loop that suits, adds one for each further number of turns. */
void unroll_loop(struct lowering *lowering);

/* allocate.c */
struct liveness find_lifetimes(struct lowering *lowering);
void allocate_registers(struct lowering *lowering, const struct lifetime *lifetimes);

/* schedule.c: nothing is moved to where more than `most_words` would be live. Returns whether a load moved as far as
 * one pass can take it. */
bool schedule_spans(struct lowering *lowering, const struct liveness *liveness, uint32_t most_words,
                    bool is_first_pass);

/* spill.c: false if it changed nothing. Without `may_store` it only takes values that can be made again. */
bool spill_values(struct lowering *lowering, const struct liveness *liveness, uint32_t most_words, bool may_store);

#endif
