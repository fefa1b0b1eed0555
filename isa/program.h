/* program.h: one kernel linked with every function that it may call. An instruction's place in it is its pc.
 * Owns control flow, stretches and the layout of shared memory; both the interpreter and the machine form stand on it.
 */
#ifndef ISA_PROGRAM_H
#define ISA_PROGRAM_H

#include "isa/builtins.h"
#include "isa/flow.h"

enum { MAX_STRETCH = 256 };

struct routine {
    const struct function *function;
    uint32_t first_pc;
    struct flow flow;
};

/* A stretch is a run of instructions that a warp executes in one go. Control instructions end one, and an
 * instruction that must happen at its own time (a fence, strong access, barrier or clock read) is one by itself. */
struct site {
    const struct instruction *instruction;
    uint32_t routine;
    uint32_t stretch_end; /* the pc after the stretch that holds this instruction */
};

/* Code for a debugger: each instruction runs by itself, and no two registers share storage. */
struct stepping {
    struct arena *arena;     /* the program's */
    struct symbols *symbols; /* what the debugger has read so far, in that arena; or NULL */
};

struct program {
    const struct module *module;
    LIST(struct routine) routines; /* the kernel first */
    struct site *sites;            /* by pc */
    uint32_t size;
    uint32_t builtins; /* a bit for each that it calls */
    /* Tagged by the module's function and variable. Arrays would make each kernel cost as much as all of them. */
    struct table routine_of, shared_offsets;
    uint32_t static_shared_bytes, dynamic_shared_offset;
    uint32_t reserved_shared_bytes; /* at the start, if the code asks where the system's part is */
    struct stepping *stepping;      /* NULL unless it is to be debugged */
};

/* Fails, through the arena, if a function that the kernel needs is missing or cannot run.
 * With `contracts`, its routines hold the functions as contraction.h rewrites them. */
struct program *program_link(struct arena *arena, const struct module *module, uint32_t kernel, bool contracts);

void program_allow_stepping(struct arena *arena, struct program *program);

/* Of one of the module's functions; NO_INDEX if it is not linked. */
uint32_t program_routine_of(const struct program *program, uint32_t function);
/* Of one of its shared variables; 0 for a static one that the code does not name. */
uint32_t program_shared_offset(const struct program *program, uint32_t variable);

bool reads_clock(const struct instruction *instruction);

/* Of the shared variables that the code names, the one that starts closest below the address; or NULL. */
const struct variable *program_shared_variable(const struct program *program, uint32_t address, uint32_t *offset);

struct location program_location(const struct program *program, uint32_t pc);

/* Appends "file.cu:12 (file.ptx:40)", or "file.ptx:40" without line information. */
void program_describe(const struct program *program, uint32_t pc, struct diag *diag);

#endif
