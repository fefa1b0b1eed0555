/* module.h: a parsed and checked PTX file. Names are resolved to indexes, and every operand has its type.
 * Everything lives in the module's arena and is read-only once parsed. Knows no chip and no address. */
#ifndef ISA_MODULE_H
#define ISA_MODULE_H

#include "isa/opcodes.h"
#include "isa/table.h"

#define NO_INDEX UINT32_MAX

enum operand_kind {
    OPERAND_NONE, /* no guard, or a result that is thrown away */
    OPERAND_REGISTER,
    OPERAND_IMMEDIATE,
    OPERAND_SPECIAL,
    OPERAND_VARIABLE, /* its address; in a call, its contents */
    OPERAND_FUNCTION,
    OPERAND_LABEL,
};

struct operand {
    enum operand_kind kind : 8;
    enum type type : 8; /* as the instruction reads or writes it; the register may be wider */
    bool negated;
    uint32_t index; /* of the register, special register, variable or function; a label's instruction */
    uint64_t value; /* an immediate's bits, or the offset that is added to an address */
};

struct source_line {
    uint32_t file, line; /* from .loc; line 0 if there is none */
};

struct video_operand {
    enum type type;   /* of its parts */
    uint8_t parts[4]; /* by way: which part; a source's are numbered through a and then b */
};

/* What a video instruction's types, selectors and signs say. */
struct video {
    struct video_operand operands[3]; /* the result, a and b */
    uint8_t ways, written;            /* a bit for each way that takes part */
    bool saturates, negates_product, negates_addend;
};

struct instruction {
    enum opcode op : 8;
    enum type type : 8, second_type : 8;
    enum space space : 8;
    uint8_t elements;    /* of a vector access or a packed mov; otherwise 1 */
    uint8_t piece_bytes; /* what a lane moves at once in a matrix access or a copy; otherwise 0 */
    uint8_t modifiers[GROUP_COUNT];
    bool is_absorbed; /* by contraction: nothing needs its first result, as later instructions take its factors */
    uint32_t result_count, operand_count;
    struct operand guard;
    struct operand *operands;         /* results first, and vectors spread out */
    const struct video *video;        /* NULL for other instructions */
    const struct matrix_form *matrix; /* NULL unless the lanes of a warp work together on matrices */
    struct text text;                 /* as written, without the semicolon */
    uint32_t line, column;
    struct source_line source;    /* in the kernel's own source: for inlined code, where it was called */
    struct source_line innermost; /* for inlined code, in the inlined function */
    uint32_t inlined_call;        /* the innermost, in the module's list, plus one; 0 if .loc names none */
};

struct reg {
    const char *name;
    enum type type;
};

struct relocation {
    uint64_t offset;
    uint32_t bytes, shift; /* stores this many bytes of address >> shift */
    struct operand target;
};

/* Initial values that follow each other. */
struct initial_run {
    uint64_t offset;
    LIST(uint8_t) bytes;
};

struct variable {
    const char *name;
    struct location at;
    enum space space;
    enum type type;
    uint64_t size;
    uint32_t alignment;
    bool is_array, is_extern, is_managed;
    bool in_frame;                    /* one per thread and call: .local, and every .param but a kernel's own */
    uint32_t offset;                  /* in the frame, or among a kernel's parameters */
    LIST(struct initial_run) initial; /* what lies outside them is zero */
    LIST(struct relocation) relocations;
};

typedef LIST(struct operand) operand_list;

struct label {
    struct text name;
    uint32_t instruction; /* may be one past the last */
};

struct function {
    const char *name;
    struct location at;
    bool is_kernel, is_defined, is_weak, address_taken;
    bool is_debug;       /* its .target says so, which turns the assembler's optimiser off */
    const char *problem; /* why it cannot run, as a complete message; NULL if it can */
    operand_list results, params;
    LIST(struct instruction) code; /* control never runs off its end */
    LIST(struct reg) registers;
    LIST(struct label) labels;
    LIST(uint32_t) rolled_loops;  /* instructions that follow a "nounroll" pragma */
    bool keeps_rolled;            /* that pragma covers the whole function */
    uint32_t assembled_registers; /* what NVIDIA's assembler gave it, by a "registers" pragma; or 0 */
    uint32_t target;              /* the level that it was compiled for, as major * 10 + minor */
    uint32_t frame_bytes, frame_alignment, param_bytes;
    uint32_t required_block[3], max_threads, min_blocks, max_registers; /* 0 where not given */
    uint32_t cluster_blocks;                                            /* likewise */
    struct location cluster_use; /* the first place that depends on that; line 0 if none does */
};

struct source_file {
    uint32_t number;
    const char *path;
};

/* From a .loc with inlined_at. One call may be listed many times. */
struct inlined_call {
    struct text name_label; /* of the function's name, in .debug_str */
    uint32_t name_offset;
    struct source_line site;
    uint32_t caller; /* as in struct instruction; always an earlier one */
};

/* Debugging information, unread. */
struct section {
    struct text name, body;
    uint32_t unit_line, line; /* where the PTX file that it came from starts, and where it ends itself */
    uint32_t file_base;       /* what has been added to that file's .file numbers */
};

struct module {
    struct arena arena;
    const char *name;
    LIST(struct function *) functions;
    LIST(struct variable *) variables;
    LIST(struct source_file) files;
    LIST(struct inlined_call) inlined_calls;
    LIST(struct section) sections;
};

/* Both texts are copied. An instruction that we cannot run fails only its function: see `problem`. */
struct module *module_parse(const char *name, const char *text, size_t size, struct diag *diag);
void module_free(struct module *module);

/* NULL if the module does not name that file. */
const char *module_source_path(const struct module *module, uint32_t number);

static inline enum op_kind kind_of(const struct instruction *instruction)
{
    return op_info[instruction->op].kind;
}

static inline enum modifier modifier_of(const struct instruction *instruction, enum modifier_group group)
{
    return (enum modifier)instruction->modifiers[group];
}

static inline const struct operand *source_of(const struct instruction *instruction, uint32_t index)
{
    return &instruction->operands[instruction->result_count + index];
}

static inline uint32_t source_count(const struct instruction *instruction)
{
    return instruction->operand_count - instruction->result_count;
}

static inline bool is_guarded(const struct instruction *instruction)
{
    return instruction->guard.kind != OPERAND_NONE;
}

static inline bool is_video(enum opcode op)
{
    return op >= OP_vadd && op <= OP_vset4;
}

static inline bool accesses_memory(const struct instruction *instruction)
{
    return kind_of(instruction) >= KIND_LOAD && kind_of(instruction) <= KIND_WARPGROUP;
}

/* It is the first source; for a copy, that is the destination. */
static inline bool has_address(const struct instruction *instruction)
{
    return accesses_memory(instruction) && kind_of(instruction) != KIND_WARPGROUP;
}

static inline bool is_mbarrier_access(const struct instruction *instruction)
{
    return instruction->op >= OP_mbarrier_init && instruction->op <= OP_mbarrier_try_parity;
}

/* Commits, or waits for, a group of asynchronous copies. */
static inline bool is_copy_group(const struct instruction *instruction)
{
    return instruction->op >= OP_cp_commit && instruction->op <= OP_cp_bulk_wait;
}

static inline uint32_t access_bytes(const struct instruction *instruction)
{
    return instruction->piece_bytes ? instruction->piece_bytes : type_bytes(instruction->type) * instruction->elements;
}

/* An access that other threads may be watching for or answering. */
static inline bool is_strong_access(const struct instruction *instruction)
{
    return kind_of(instruction) == KIND_ATOMIC ||
           (accesses_memory(instruction) &&
            (modifier_of(instruction, GROUP_ORDER) || modifier_of(instruction, GROUP_CACHING) == MOD_cv));
}

/* Checks the rules between modifiers and types that a row of ops.def cannot state. Returns what is wrong, or NULL. */
const char *instruction_flaw(const struct instruction *form);

/* The first compute capability that has it, as major * 10 + minor. */
uint32_t instruction_level(const struct instruction *instruction);

/* The opcode and its modifiers as written, such as "ld.global.f32". */
struct text instruction_mnemonic(const struct instruction *instruction);

/* Writes its text with each run of blanks and line ends as one space, cut to fit. */
void instruction_one_line(const struct instruction *instruction, char *line, size_t size);

#endif
