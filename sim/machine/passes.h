/* passes.h: the steps from one function's PTX to its machine form. Private to sim/machine.
 * Until allocation, operands are values: the function's registers, then temporaries. */
#ifndef SIM_MACHINE_PASSES_H
#define SIM_MACHINE_PASSES_H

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
    uint32_t guard;                                      /* may be FOLDED */
    uint32_t source_count, sources[MAX_MACHINE_SOURCES]; /* with the guard */
};

struct lowering {
    struct arena *arena;
    const struct config *config;
    const struct routine *routine;
    struct machine *machine;
    struct node *nodes;
    LIST(struct value) values;
    uint32_t first_instruction; /* of this function, in machine->code */
};

/* fold.c */
void fold_moves(struct lowering *lowering);
void fuse_pairs(struct lowering *lowering);
uint32_t value_of(const struct lowering *lowering, struct operand operand); /* may be FOLDED */
void add_source(struct lowering *lowering, struct node *node, uint32_t value);
bool is_call_parameter(const struct lowering *lowering, const struct instruction *instruction);

/* uniform.c */
void find_scalar_work(struct lowering *lowering);

/* regions.c: returns where the region that starts at this instruction ends. */
uint32_t form_region(struct lowering *lowering, uint32_t first);

/* expand.c: the first appends a node's machine instructions. */
void expand_node(struct lowering *lowering, uint32_t index);
void balance_pipes(const struct lowering *lowering, struct machine_instruction *code, uint32_t count);

/* products.c */
void expand_product(struct lowering *lowering, uint32_t index);

/* schedule.c */
void schedule_region(struct lowering *lowering, struct machine_instruction *code, uint32_t count);

/* allocate.c: returns the vector registers that the function needs. */
uint32_t allocate_registers(struct lowering *lowering, const uint32_t *block_start);

#endif
