/* Asynchronous copies, mbarriers, and what a cluster of one block knows about itself. */
#include <string.h>

#include "isa/bits.h"
#include "isa/parse/parser.h"

enum { BULK_UNIT = 16 };

void imply_mbarrier_order(struct instruction *form)
{
    if (!is_mbarrier_access(form) || kind_of(form) == KIND_STORE)
        return;
    bool counts_bytes = form->op == OP_mbarrier_expect || form->op == OP_mbarrier_complete;
    if (!modifier_of(form, GROUP_ORDER))
        form->modifiers[GROUP_ORDER] = kind_of(form) == KIND_LOAD ? MOD_acquire
                                       : counts_bytes             ? MOD_relaxed
                                                                  : MOD_release;
    if (!modifier_of(form, GROUP_SCOPE))
        form->modifiers[GROUP_SCOPE] = MOD_cta;
}

static void parse_address_in(struct parser *p, enum space space)
{
    if (p->operands.count)
        expect(p, ",");
    parse_address(p, &(struct instruction){.space = space});
}

static enum type declared_type_of_next(struct parser *p)
{
    const struct binding *binding = p->token.kind == TOKEN_NAME ? find_from(p, p->scope, p->token.text) : NULL;
    return next_is(p, "!") ? TYPE_pred : binding ? binding->type : TYPE_none;
}

/* Returns whether another operand follows, its comma taken. */
static bool parse_copied_size(struct parser *p, struct instruction *instruction)
{
    struct location at = p->token.at;
    uint64_t bytes = parse_integer(p);
    if (bytes != 16 && (modifier_of(instruction, GROUP_CACHING) == MOD_cg || (bytes != 4 && bytes != 8)))
        parse_fail(p, at, "cp.async copies 4, 8 or 16 bytes, and with .cg only 16");
    instruction->piece_bytes = (uint8_t)bytes;
    bool more = take_if(p, ",");
    enum type type = declared_type_of_next(p);
    if (!more || type_bits(type) == 64) {
        push(p, (struct operand){OPERAND_IMMEDIATE, TYPE_u32, .value = bytes});
        return more;
    }
    push(p, parse_value(p, type == TYPE_pred ? TYPE_pred : TYPE_u32, 0));
    return take_if(p, ",");
}

/* The destination, the source, the bytes to read or a predicate that is true for none, and any mbarrier. */
void parse_copy_operands(struct parser *p, struct instruction *instruction)
{
    bool stores = instruction->op == OP_cp_bulk_store, has_policy;
    instruction->space = stores ? SPACE_GLOBAL : SPACE_SHARED;
    parse_address_in(p, instruction->space);
    parse_address_in(p, stores ? SPACE_SHARED : SPACE_GLOBAL);
    expect(p, ",");
    if (instruction->op == OP_cp_async) {
        has_policy = parse_copied_size(p, instruction);
    } else {
        instruction->piece_bytes = BULK_UNIT;
        push(p, parse_value(p, TYPE_u32, 0));
        if (!stores)
            parse_address_in(p, SPACE_SHARED);
        has_policy = take_if(p, ",");
    }
    if (has_policy)
        parse_value(p, TYPE_b64, 0);
}

void note_cluster_use(struct parser *p, struct location at)
{
    if (!p->function->cluster_use.line)
        p->function->cluster_use = at;
}

bool read_cluster_special(struct parser *p, struct token name, enum type type, struct operand *operand)
{
    static const struct {
        const char *spelling; /* a final dot stands for .x, .y and .z */
        enum operand_kind kind;
        uint32_t first;
    } specials[] = {
        {"%clusterid.", OPERAND_SPECIAL, SPECIAL_ctaid_x}, {"%nclusterid.", OPERAND_SPECIAL, SPECIAL_nctaid_x},
        {"%cluster_ctaid.", OPERAND_IMMEDIATE, 0},         {"%cluster_nctaid.", OPERAND_IMMEDIATE, 1},
        {"%cluster_ctarank", OPERAND_IMMEDIATE, 0},        {"%cluster_nctarank", OPERAND_IMMEDIATE, 1},
    };
    if (type == TYPE_pred && p->function->is_kernel && text_is(name.text, "%is_explicit_cluster")) {
        *operand = (struct operand){OPERAND_IMMEDIATE, type, .value = p->function->cluster_blocks != 0};
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(specials) && type != TYPE_pred && type_bits(type) <= 32; i++) {
        size_t length = strlen(specials[i].spelling);
        bool has_axis = specials[i].spelling[length - 1] == '.';
        if (name.text.length != length + has_axis || memcmp(name.text.start, specials[i].spelling, length) != 0)
            continue;
        uint32_t axis = has_axis ? (uint32_t)(name.text.start[length] - 'x') : 0;
        *operand = specials[i].kind == OPERAND_SPECIAL
                       ? (struct operand){OPERAND_SPECIAL, type, .index = specials[i].first + axis}
                       : (struct operand){OPERAND_IMMEDIATE, type, .value = specials[i].first};
        note_cluster_use(p, name.at);
        return axis < 3;
    }
    return false;
}
