/* liveness.h: when each register of a function holds a value that may yet be read, and which can share storage.
 * Serves any code that has the function's basic blocks: the PTX itself, and the machine form. */
#ifndef ISA_LIVENESS_H
#define ISA_LIVENESS_H

#include "isa/flow.h"

enum use_kind { USE_READ, USE_WRITE, USE_GUARDED_WRITE };

struct register_use {
    uint32_t reg, instruction;
    enum use_kind kind;
};

struct code_uses {
    const struct flow *flow;
    const uint32_t *block_start;    /* block b's instructions are from block_start[b] to before block_start[b + 1] */
    LIST(struct register_use) uses; /* in the order of the code; an instruction's reads come before its writes */
    uint32_t register_count;
    const uint8_t *weights; /* by register, for the peak; may be NULL */
};

/* Instruction i reads at time 2i and writes at 2i + 1, so a result may take the place of a source. */
struct lifetime {
    uint32_t start, end; /* inclusive, without holes; start > end if the register is never used */
    bool is_read, live_at_entry;
};

struct liveness {
    struct lifetime *registers;
    const int32_t *weight; /* that is live, by time */
    uint32_t peak_weight;  /* the most that is live at one time, holes considered */
};

struct liveness liveness_analyse(struct arena *arena, const struct code_uses *code);

/* Registers by the start of their lifetimes, and by the end; unused ones are left out. */
struct lifetime_order {
    uint32_t *by_start, *by_end;
    uint32_t count;
};

struct lifetime_order lifetime_order(struct arena *arena, const struct lifetime *lifetimes, uint32_t register_count);

#endif
