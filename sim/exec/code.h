/* code.h: a program decoded for the interpreter: one op per PTX instruction, with its handler and its operands' places.
 * Read-only once decoded, and shared by all host threads. */
#ifndef SIM_EXEC_CODE_H
#define SIM_EXEC_CODE_H

#include "isa/program.h"
#include "isa/slots.h"
#include "sim/device/device.h"

/* Handlers work on the 32 lanes of a PTX warp. A wavefront is two of those, called its halves. */
enum { LANES = 32, MAX_HALVES = 2, MAX_WARP_SIZE = LANES * MAX_HALVES };
#define ALL_LANES UINT32_MAX

typedef uint64_t lanemask;

enum bank {
    BANK_FRAME,     /* the running function's registers */
    BANK_CONSTANTS, /* immediates, already repeated for each lane */
    BANK_SPECIALS,  /* %tid and its kind */
    BANK_COUNT,
    BANK_LOCAL = BANK_COUNT, /* only in calls: a .param variable, at this offset in the frame's local memory */
};

/* A predicate is one 32-bit mask; other values are arrays of 32 lanes, at least 32 bits each.
 * Bits above a narrower type are not defined, so readers drop them. */
struct place {
    uint32_t offset;
    enum bank bank : 8;
    enum slot_class class : 8;
    bool negated;
};

struct op;
struct lanes;

/* `mask` is never 0. Returns false after reporting a fault. */
typedef bool handler(struct lanes *lanes, const struct op *op, uint32_t mask);

enum { OP_PLACES = 6 };

struct op {
    handler *run;                   /* NULL for what warp.c does itself: collectives, barriers and control */
    struct place places[OP_PLACES]; /* as the instruction's operands */
    uint64_t offset;                /* added to an address */
    uint32_t guard_offset, guard_flip;
    bool guarded;
    bool polls;            /* it may be how a thread waits for another */
    bool frame_relative;   /* the address counts from the start of the frame's local memory */
    bool swaps, inverts;   /* a comparison, in terms of its handler's */
    bool leaves_early;     /* see struct basic_block */
    bool plain_exit;       /* a ret of the kernel, without a guard */
    uint8_t plain_barrier; /* its number plus one, for a bar.sync of all threads at a fixed one; otherwise 0 */
    bool needs_whole_warp; /* it is a matrix instruction, or one follows in its stretch */
    enum space space : 8;
    uint32_t stretch_end, target, meeting; /* pcs; `meeting` may be NO_INDEX */
    const struct instruction *instruction;
    handler *wrapped; /* what `run` calls once it has prepared; or a collective's, for lanes that need no others */
    const struct place *extra; /* all the operands of a call, or of an instruction that has more than OP_PLACES */
};

/* Every operand's place, however many there are. */
static inline const struct place *op_places(const struct op *op)
{
    return op->extra ? op->extra : op->places;
}

struct frame_layout {
    uint32_t register_bytes; /* of one half */
    bool needs_clearing;     /* some register may be read before it is written */
    const struct place *params, *results;
    const struct place *registers; /* of each one; NULL unless the program allows stepping */
};

struct special_slot {
    enum special id;
    uint32_t offset;
};

struct code {
    const struct program *program;
    const uint64_t *addresses;    /* as given to code_decode */
    struct op *ops;               /* by pc */
    struct frame_layout *layouts; /* by routine */
    char *constants;
    LIST(struct special_slot) specials[VARIES_IN_TIME + 1]; /* by variance */
    uint32_t special_bytes;
};

/* `addresses` gives the device address of each of the module's global and constant variables. */
struct code *code_decode(struct arena *arena, const struct program *program, const uint64_t *addresses,
                         enum vector_backend backend);

/* The generic address of a function, or of a global or constant variable. */
uint64_t symbol_address(struct operand symbol, const uint64_t *addresses);

#endif
