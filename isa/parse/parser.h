/* parser.h: the state that the parts of the PTX parser share. Private to isa/parse.
 * A syntax error leaves through parse_fail and ends the module; parse_refuse ends only the current statement. */
#ifndef ISA_PARSE_PARSER_H
#define ISA_PARSE_PARSER_H

#include "isa/module.h"

enum { MAX_NESTING = 256, MAX_VECTOR = 128, MAX_FRAME_BYTES = 512 << 10, MAX_KERNEL_PARAM_BYTES = 32764 };

/* Use with "%.*s". Long names are cut so that the cause stays in sight. */
#define TEXT_ARGS(text) (int)((text).length < 200 ? (text).length : 200), (text).start

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_DIRECTIVE, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL };

struct token {
    enum token_kind kind;
    struct text text; /* a directive keeps its dot, and a string its quotes */
    struct location at;
};

enum constant_kind { CONSTANT_SIGNED, CONSTANT_UNSIGNED, CONSTANT_F32, CONSTANT_F64 };

struct constant {
    enum constant_kind kind;
    uint64_t bits;
};

enum binding_kind {
    BOUND_REGISTER,
    BOUND_REGISTER_RANGE, /* %r<100>, whose members become registers when they are first used */
    BOUND_VARIABLE,
    BOUND_FUNCTION,
    BOUND_LABEL,
    BOUND_BRANCH_TABLE,
    BOUND_CALL_TARGETS,
};

struct binding {
    enum binding_kind kind;
    uint32_t index;
    uint32_t count; /* of a range's members, or of a table's labels */
    uint32_t elements;
    enum type type;
};

enum linkage { LINKAGE_NONE, LINKAGE_EXTERN, LINKAGE_VISIBLE, LINKAGE_WEAK };

struct scope {
    uint32_t parent, depth, frame_top;
};

enum { MAX_WORDS = 16 };

/* Words have no dots. */
struct mnemonic {
    struct text whole, opcode;
    struct text words[MAX_WORDS];
    uint32_t word_count;
    enum type types[MAX_WORDS];
    uint32_t type_count;
};

struct label_use {
    struct token name;
    uint32_t scope;
};

/* What is known of a .loc position, for code that is inlined there. */
struct outer_line {
    struct source_line line;
    uint32_t inlined_call;
};

struct parser {
    struct module *module;
    struct arena *arena;
    const char *cursor, *end, *line_start;
    uint32_t line;
    struct token token;    /* the next one */
    struct token previous; /* the last one taken */
    uint32_t expression_depth;
    bool targets_debug;

    struct table names; /* tagged by scope; values index the bindings */
    LIST(struct binding) bindings;
    LIST(struct scope) scopes;
    uint32_t scope;

    /* Each .version line starts a unit, so that files put end to end are linked. */
    uint32_t unit_scope, target;
    uint32_t file_base, last_file; /* a unit's .file numbers go on from those before */
    struct table exports;          /* values index the bindings */
    enum linkage linkage;          /* of the declaration being read */

    struct table forms; /* mnemonics seen so far; values index known_forms */
    LIST(struct instruction) known_forms;
    struct table call_sites; /* .loc positions; values index outer_lines */
    LIST(struct outer_line) outer_lines;

    struct function *function; /* NULL outside one */
    LIST(struct label_use) label_uses;
    operand_list operands; /* of the instruction being read */
    uint32_t carry_register, stack_register;
    uint32_t frame_top, frame_floor; /* space above the top is free; below the floor it is never reused */
    struct source_line source, innermost;
    uint32_t inlined_call, unit_line;
};

/* lexer.c */
void lexer_start(struct parser *p, const char *text, size_t size);
struct token take(struct parser *p);
bool text_is(struct text text, const char *word);
bool next_is(const struct parser *p, const char *word);
bool take_if(struct parser *p, const char *word);
void expect(struct parser *p, const char *word);
struct token expect_kind(struct parser *p, enum token_kind kind, const char *what);
_Noreturn void fail_expected(struct parser *p, const char *what);
#define parse_fail(p, at, ...) arena_fail((p)->arena, DIAG_BAD_INPUT, at, __VA_ARGS__)
#define parse_refuse(p, at, ...) arena_fail((p)->arena, DIAG_UNSUPPORTED, at, __VA_ARGS__)

/* expression.c */
struct constant parse_constant(struct parser *p);
uint64_t parse_integer(struct parser *p);
uint64_t parse_count(struct parser *p, uint64_t limit, const char *what); /* a plain literal, from 0 to the limit */
uint64_t constant_bits(struct parser *p, struct location at, struct constant constant, enum type type);

/* scope.c */
void scope_start_unit(struct parser *p);
void scope_open(struct parser *p);
void scope_close(struct parser *p);
void bind_name(struct parser *p, struct token name, struct binding binding);
const struct binding *find_here(const struct parser *p, struct text name);
/* What a declaration of the name here would declare again: in this scope or, if it has linkage, in an earlier unit. */
const struct binding *find_earlier(struct parser *p, struct text name);
const struct binding *find_from(struct parser *p, uint32_t scope, struct text name);
uint32_t add_register(struct parser *p, struct text name, enum type type);
uint32_t use_label(struct parser *p, struct token name);
void resolve_labels(struct parser *p);

/* declaration.c */
enum type type_named(struct text name);
bool next_is_declaration(const struct parser *p);
void parse_declarations(struct parser *p, bool is_extern);
struct operand parse_parameter(struct parser *p);

/* mnemonic.c, instruction.c */
struct instruction parse_mnemonic(struct parser *p, struct token opcode);
void parse_instruction(struct parser *p, struct token first);

/* image.c */
void parse_image_operands(struct parser *p, struct instruction *instruction);

/* instruction.c, for the instructions that are parsed by their own code */
enum operand_rules {
    IS_RESULT = 1,
    MAY_BE_WIDER = 2,   /* the register, than the type */
    MAY_BE_ADDRESS = 4, /* of a variable or function */
    ANY_INTEGER = 8,    /* 32 or 64 bits; the register decides the type */
};

static inline void push(struct parser *p, struct operand operand)
{
    *LIST_ADD(p->arena, p->operands) = operand;
}

struct operand parse_value(struct parser *p, enum type type, uint32_t rules);
/* Pushes the elements of "{a, b, ...}" or of a vector register, or one plain value. Returns how many. */
uint32_t parse_vector(struct parser *p, enum type type, uint32_t rules);
void parse_address(struct parser *p, const struct instruction *instruction);

/* matrix.c */
bool read_shape(struct text word, uint32_t shape[3]);
/* Gives a matrix instruction its form. Returns what is wrong with it, or NULL. */
const char *read_matrix_form(struct parser *p, const struct mnemonic *mnemonic, struct instruction *instruction);
void parse_matrix_operands(struct parser *p, struct instruction *instruction);

/* async.c */
void imply_mbarrier_order(struct instruction *form);
void parse_copy_operands(struct parser *p, struct instruction *instruction);
void note_cluster_use(struct parser *p, struct location at);
bool read_cluster_special(struct parser *p, struct token name, enum type type, struct operand *operand);

/* video.c. The form gets what its mnemonic says, and each instruction a copy with its selectors. */
void describe_video(struct parser *p, struct instruction *form, const enum type types[3], bool saturates);
void parse_video_operands(struct parser *p, struct instruction *instruction);

#endif
