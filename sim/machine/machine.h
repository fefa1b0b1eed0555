/* machine.h: a program as a GPU's assembler would leave it, for one chip: moves and parameters folded, pairs fused,
 * slow operations expanded, loops unrolled, loads hoisted and registers allocated. It only keeps time. Values live in
 * the decoded PTX, and each instruction here names the PTX that it came from, so no pass can change a result or cause a
 * fault. */
#ifndef SIM_MACHINE_MACHINE_H
#define SIM_MACHINE_MACHINE_H

#include <stdio.h>

#include "isa/program.h"
#include "sim/config/config.h"

/* These follow the arithmetic units of enum unit. */
enum { UNIT_SCALAR = ARITHMETIC_UNITS, UNIT_MEMORY, UNIT_CONSTANT, UNIT_SHUFFLE, UNIT_CONTROL, UNIT_FENCE, UNIT_COUNT };

extern const char *const unit_names[UNIT_COUNT];

enum { MAX_MACHINE_SOURCES = 12, MAX_MACHINE_RESULTS = 8, MAX_BANK_READS = 8, MAX_TURNS = 4 };

struct machine_instruction {
    uint32_t pc;
    uint8_t unit;
    uint8_t source_count, result_count, bank_read_count;
    uint8_t guard;                 /* which source is the predicate that it runs under, plus one; or 0 */
    bool jumps;                    /* over a slow path, which is not modelled, within one PTX instruction */
    uint8_t turn;                  /* of an unrolled loop, from 0 */
    uint8_t spill_words;           /* that it stores to the stack, or loads from it if it has a result; mostly 0 */
    uint16_t access;               /* which of the region's accesses it replays; or the word where its spill lies */
    uint16_t repeats;              /* further turns of its unit that it takes */
    uint8_t banks[MAX_BANK_READS]; /* one for each 32-bit register that it reads */
    uint32_t sources[MAX_MACHINE_SOURCES], results[MAX_MACHINE_RESULTS]; /* scoreboard entries */
};

/* By pc. A region is one or more stretches that are scheduled together; `first` and `count` are set at its first pc. */
struct machine_site {
    uint32_t first, count;
    uint32_t region_start, region_end; /* pcs */
    uint32_t loop;                     /* in the machine's list, plus one, if the region is an unrolled loop; or 0 */
    uint16_t access;                   /* as above, in the first turn */
    uint8_t merged_bytes;              /* that each lane moves, if it does its neighbours' accesses too; or 0 */
    bool is_aggregated;                /* an atomic that one lane does for the warp */
    uint8_t unit;                      /* UNIT_MEMORY or UNIT_CONSTANT if its accesses are replayed */
};

/* A warp executes as many as MAX_TURNS turns of the loop's PTX, then issues the code for that number. */
struct machine_loop {
    struct machine_run {
        uint32_t first, count;
    } turns[MAX_TURNS];   /* by that number, less one */
    uint32_t exit_length; /* of the tests that end each run, which are issued only on leaving the loop */
    uint32_t accesses;    /* of one turn */
};

struct machine {
    const struct program *program;
    LIST(struct machine_instruction) code;
    struct machine_site *sites;
    LIST(struct machine_loop) loops;
    uint32_t scoreboard_size, most_accesses;
    uint32_t registers;     /* per thread */
    uint32_t spilled_words; /* of a thread's stack, for the values that found no register */
};

/* It keeps to `most_registers` for a thread, and to the chip's limit and the kernel's launch bounds. */
struct machine *machine_build(struct arena *arena, const struct program *program, const struct config *config,
                              uint32_t most_registers);

/* Each region's PTX, with reconvergence points, and its machine instructions beside it. */
void machine_print(const struct machine *machine, FILE *stream);

#endif
