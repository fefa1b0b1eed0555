/* symbols.h: what the source calls a program's parts: functions, inlined calls, scopes and variables.
 * Read once, into the program's arena. Damaged debugging information leaves things unnamed, and is no error. */
#ifndef SIM_DEBUG_SYMBOLS_H
#define SIM_DEBUG_SYMBOLS_H

#include "isa/program.h"
#include "sim/debug/datatype.h"

/* The file of code that has no source line; its lines are the PTX's own. */
#define PTX_FILE NO_INDEX

enum home_kind { HOME_NONE, HOME_CONSTANT, HOME_REGISTER, HOME_AT_REGISTER, HOME_AT_VARIABLE };

/* Where a variable is. */
struct home {
    enum home_kind kind;
    uint32_t index;  /* of the register, or of the module's variable */
    uint64_t number; /* the constant, or what is added to the address */
    uint32_t first_pc, end_pc;
};

struct source_variable {
    const char *name;
    const struct datatype *type;
    bool is_parameter;
    enum space space; /* of an address in a register */
    bool moves;       /* it has a home for each range of pcs, not one for all */
    LIST(struct home) homes;
    uint32_t first_mark; /* see sim/debug/thread.h */
};

/* A function, an inlined call of one, or a block in either. */
struct source_scope {
    const struct source_scope *outer;    /* NULL for a routine's own */
    const struct source_scope *function; /* that it is in, which may be itself */
    LIST(struct source_variable *) variables;
    /* Only of a function */
    const char *name;
    const struct datatype *result; /* NULL if unknown */
    struct source_line call_site;
    uint32_t inlining; /* how many inlined calls deep it is */
};

/* A variable takes another home as a thread comes to some pc. */
struct move {
    const struct source_variable *variable;
    uint32_t home;
};

struct code_point {
    const struct source_scope *scope; /* the innermost */
    LIST(struct move) moves;
};

struct routine_symbols {
    bool has_variables;
    uint32_t body_pc;    /* where its parameters are in their homes */
    uint32_t mark_count; /* one per register, then one per home of a variable that moves */
};

struct symbols {
    const struct program *program;
    struct code_point *points; /* by pc */
    struct routine_symbols *routines;
    uint32_t most_marks;
    struct source_scope globals;
    struct table registers; /* by name, tagged by routine */
    LIST(const struct datatype *) named_types;
};

/* The program must allow stepping. NULL if the host is out of memory. */
const struct symbols *symbols_of(const struct program *program, struct diag *diag);

/* In the innermost inlined function. */
struct source_line line_of_instruction(const struct instruction *instruction);

/* NO_INDEX if the routine uses none of that name. */
uint32_t symbols_register(const struct symbols *symbols, uint32_t routine, const char *name);

/* As plain_name gives it. */
const char *function_name(struct arena *arena, const char *symbol);

/* For the readers. A scope with a name is a function. */
struct source_scope *scope_create(struct arena *arena, const struct source_scope *outer, const char *name);

/* dwarf.c */
void symbols_read_dwarf(struct arena *arena, struct symbols *symbols, struct text elf, uint32_t file_base);

static inline bool same_line(struct source_line a, struct source_line b)
{
    return a.file == b.file && a.line == b.line;
}

#endif
