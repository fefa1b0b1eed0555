/* Matrix instructions, whose shape and types decide what operands they take. */
#include "isa/matrix.h"
#include "isa/bits.h"
#include "isa/parse/parser.h"

enum { ROW_BYTES = 16, MAX_DIMENSION = 1024 };

bool read_shape(struct text word, uint32_t shape[3])
{
    size_t at = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (at == word.length || word.start[at++] != "mnk"[axis])
            return false;
        for (shape[axis] = 0; at < word.length && word.start[at] >= '0' && word.start[at] <= '9'; at++)
            shape[axis] = min_u64(10 * shape[axis] + (uint32_t)(word.start[at] - '0'), MAX_DIMENSION);
    }
    return at == word.length;
}

static bool has_word(const struct mnemonic *mnemonic, const char *word)
{
    for (uint32_t i = 0; i < mnemonic->word_count; i++)
        if (text_is(mnemonic->words[i], word))
            return true;
    return false;
}

/* Applies .row and .col, in the order written, to the fragments from `fragment` on. */
static void read_layouts(const struct mnemonic *mnemonic, struct fragment *fragment)
{
    for (const struct text *word = mnemonic->words; word < mnemonic->words + mnemonic->word_count; word++) {
        if (text_is(*word, "row") || text_is(*word, "col")) {
            fragment->is_transposed = text_is(*word, "col") != fragment->lines_are_columns;
            fragment++;
        }
    }
}

/* wgmma leaves out C, which is D; wmma may leave out factors of f16. */
static bool read_product_types(const struct mnemonic *mnemonic, enum opcode op, struct matrix_form *form)
{
    const enum type *types = mnemonic->types;
    bool implies_f16 = op == OP_wmma_mma && mnemonic->type_count == 2;
    form->parts[MATRIX_D].type = types[0];
    form->parts[MATRIX_A].type = implies_f16 ? TYPE_f16 : types[1];
    form->parts[MATRIX_B].type = implies_f16 ? TYPE_f16 : types[2];
    form->parts[MATRIX_C].type = types[implies_f16 ? 1 : op == OP_wgmma ? 0 : 3];
    return implies_f16 || mnemonic->type_count == (op == OP_wgmma ? 3 : 4);
}

static const char *read_product(const struct mnemonic *mnemonic, struct instruction *instruction,
                                struct matrix_form *form)
{
    form->is_sparse = has_word(mnemonic, "sp") || has_word(mnemonic, "sp::ordered_metadata");
    form->counts_differences = has_word(mnemonic, "xor");
    if (!read_product_types(mnemonic, instruction->op, form) || !matrix_product_exists(form, instruction->op))
        return "no product up to sm_90 has this shape and these types";
    matrix_lay_out(form, instruction->op);
    read_layouts(mnemonic, &form->parts[MATRIX_A]);
    enum type factor = instruction->second_type = form->parts[MATRIX_A].type;
    bool may_transpose = instruction->op == OP_wmma_mma ? type_bits(factor) >= 8 : is_quad_product(form);
    bool combines_bits = form->counts_differences || has_word(mnemonic, "and");
    if (!may_transpose && (form->parts[MATRIX_A].is_transposed || form->parts[MATRIX_B].is_transposed))
        return "this shape needs .row.col";
    if (combines_bits != (factor == TYPE_b1) || has_word(mnemonic, "popc") != combines_bits)
        return ".b1 and .and.popc or .xor.popc go together";
    if (modifier_of(instruction, GROUP_ROUNDING) && factor != TYPE_f64)
        return "only .f64 takes a rounding";
    if (modifier_of(instruction, GROUP_LIMIT) && (type_is_float(factor) || factor == TYPE_b1))
        return "only integers take .satfinite";
    return NULL;
}

/* A fragment is laid out as in any product that it can be part of. */
static bool find_product_with(struct matrix_form *form, enum matrix_role role, enum type type)
{
    static const enum type pairs[][2] = {
        {TYPE_f16, TYPE_f16}, {TYPE_bf16, TYPE_f32}, {TYPE_tf32, TYPE_f32}, {TYPE_f64, TYPE_f64}, {TYPE_s8, TYPE_s32},
        {TYPE_u8, TYPE_s32},  {TYPE_s4, TYPE_s32},   {TYPE_u4, TYPE_s32},   {TYPE_b1, TYPE_s32},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        form->parts[MATRIX_A].type = form->parts[MATRIX_B].type = pairs[i][0];
        form->parts[MATRIX_C].type = form->parts[MATRIX_D].type = pairs[i][1];
        if (form->parts[role].type == type && matrix_product_exists(form, OP_wmma_mma))
            return true;
    }
    return false;
}

/* A lane moves its run in one piece if that is consecutive in memory. 16-bit tiles are moved as they lie there, and
 * turned in the registers. */
static const char *read_wmma_access(const struct mnemonic *mnemonic, struct instruction *instruction,
                                    struct matrix_form *form)
{
    enum matrix_role role = has_word(mnemonic, "a") ? MATRIX_A : has_word(mnemonic, "b") ? MATRIX_B : MATRIX_D;
    struct fragment *moved = &form->parts[MATRIX_D];
    uint32_t bits = type_bits(instruction->type);
    if (mnemonic->type_count != 1 || !find_product_with(form, role, instruction->type))
        return "no matrix has this shape and type";
    matrix_lay_out(form, instruction->op);
    *moved = form->parts[role];
    read_layouts(mnemonic, moved);
    instruction->piece_bytes = (uint8_t)((moved->is_transposed && bits != 16 ? 1 : moved->run) * bits / 8);
    return moved->is_transposed && bits < 8 ? "this type needs .row for A and .col for B" : NULL;
}

static void read_tile_movement(const struct mnemonic *mnemonic, struct instruction *instruction,
                               struct matrix_form *form)
{
    uint32_t tiles = has_word(mnemonic, "x4") ? 4 : has_word(mnemonic, "x2") ? 2 : 1;
    form->parts[MATRIX_D] = (struct fragment){
        .type = TYPE_b16, .run = 2, .tiles = tiles, .registers = tiles, .is_transposed = has_word(mnemonic, "trans")};
    instruction->piece_bytes = ROW_BYTES;
}

const char *read_matrix_form(struct parser *p, const struct mnemonic *mnemonic, struct instruction *instruction)
{
    enum opcode op = instruction->op;
    bool moves_tiles = op == OP_ldmatrix || op == OP_stmatrix || op == OP_movmatrix;
    if (!moves_tiles && op_info[op].types != ANY_TYPES)
        return NULL;
    struct matrix_form *form = ARENA_NEW(p->arena, struct matrix_form, 1);
    instruction->matrix = form;
    if (moves_tiles) {
        read_tile_movement(mnemonic, instruction, form);
        return NULL;
    }
    uint32_t shape[3] = {0};
    for (uint32_t i = 0; !read_shape(mnemonic->words[i], shape); i++)
        continue;
    *form = (struct matrix_form){.m = shape[0], .n = shape[1], .k = shape[2]};
    return (is_product(instruction) ? read_product : read_wmma_access)(mnemonic, instruction, form);
}

static void parse_fragment(struct parser *p, struct fragment *fragment, uint32_t rules)
{
    struct location at = p->token.at;
    enum type type = fragment->type == TYPE_f32 || fragment->type == TYPE_f64 ? fragment->type : TYPE_b32;
    fragment->first = p->operands.count;
    uint32_t count = parse_vector(p, type, rules);
    if (count != fragment->registers)
        parse_fail(p, at, "this matrix takes %u registers, but the operand has %u", fragment->registers, count);
}

static void parse_next(struct parser *p, enum type type)
{
    expect(p, ",");
    push(p, parse_value(p, type, 0));
}

/* Returns whether the next operand is `special`, where the other choice is `usual`. */
static bool parse_switch(struct parser *p, int64_t usual, int64_t special)
{
    expect(p, ",");
    struct location at = p->token.at;
    int64_t value = (int64_t)parse_integer(p);
    if (value != usual && value != special)
        parse_fail(p, at, "this operand must be %d or %d", (int)usual, (int)special);
    return value == special;
}

/* Four lanes share two lines, and as many of them as the metadata of those lines fills are selected. */
static void parse_sparsity(struct parser *p, struct matrix_form *form)
{
    const struct fragment *a = &form->parts[MATRIX_A];
    parse_next(p, TYPE_b32);
    expect(p, ",");
    uint32_t choices = (type_bits(a->type) >= 16 ? 8 : 4) / a->tiles;
    form->selector = (uint32_t)parse_count(p, choices - 1, "a sparsity selector");
}

static void parse_descriptor(struct parser *p, struct fragment *fragment)
{
    fragment->is_descriptor = true;
    fragment->first = p->operands.count;
    fragment->registers = 1;
    push(p, parse_value(p, TYPE_b64, 0));
}

/* D is pushed a second time, as C, so that the operands come in the order of the other products. */
static void parse_warpgroup_product(struct parser *p, struct matrix_form *form)
{
    struct fragment *a = &form->parts[MATRIX_A], *b = &form->parts[MATRIX_B];
    expect(p, ",");
    if (next_is(p, "{"))
        parse_fragment(p, a, 0);
    else
        parse_descriptor(p, a);
    expect(p, ",");
    parse_descriptor(p, b);
    form->parts[MATRIX_C].first = p->operands.count;
    for (uint32_t i = 0; i < form->parts[MATRIX_D].registers; i++)
        push(p, p->operands.items[i]);
    if (form->is_sparse)
        parse_sparsity(p, form);
    parse_next(p, TYPE_pred);
    for (struct fragment *factor = a; factor <= b && type_is_float(a->type); factor++)
        factor->is_negated = parse_switch(p, 1, -1);
    for (struct fragment *factor = a; factor <= b && type_bits(a->type) == 16; factor++)
        factor->is_transposed = factor->is_descriptor && parse_switch(p, 0, 1);
}

static void parse_product(struct parser *p, struct matrix_form *form)
{
    for (enum matrix_role role = MATRIX_A; role < MATRIX_ROLES; role++) {
        expect(p, ",");
        parse_fragment(p, &form->parts[role], 0);
    }
    if (form->is_sparse)
        parse_sparsity(p, form);
}

static void parse_stride(struct parser *p, const struct fragment *fragment)
{
    uint32_t packed = fragment->is_transposed ? fragment->lines : fragment->length;
    if (next_is(p, ","))
        parse_next(p, TYPE_u32);
    else
        push(p, (struct operand){OPERAND_IMMEDIATE, TYPE_u32, .value = packed});
}

void parse_matrix_operands(struct parser *p, struct instruction *instruction)
{
    struct location at = p->token.at;
    struct matrix_form *form = ARENA_NEW(p->arena, struct matrix_form, 1);
    struct fragment *d = &form->parts[MATRIX_D];
    bool stores = kind_of(instruction) == KIND_STORE;
    *form = *instruction->matrix;
    instruction->matrix = form;
    if (stores) {
        parse_address(p, instruction);
        expect(p, ",");
    }
    parse_fragment(p, d, stores ? 0 : IS_RESULT);
    instruction->result_count = stores ? 0 : d->registers;
    if (kind_of(instruction) == KIND_LOAD) {
        expect(p, ",");
        parse_address(p, instruction);
    }
    switch (instruction->op) {
    case OP_movmatrix: parse_next(p, TYPE_b32); break;
    case OP_wmma_load:
    case OP_wmma_store: parse_stride(p, d); break;
    case OP_wmma_mma:
    case OP_mma: parse_product(p, form); break;
    case OP_wgmma:
        instruction->piece_bytes = ROW_BYTES;
        parse_warpgroup_product(p, form);
        break;
    default: break;
    }
    for (uint32_t i = 0; i < p->operands.count; i++)
        if (p->operands.items[i].kind == OPERAND_SPECIAL)
            parse_fail(p, at, "a matrix instruction cannot read a special register; move it to a register first");
}
