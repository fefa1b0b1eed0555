/* Neighbouring accesses to shared memory or constants become one wide access, where their alignment can be proved. */
#include "isa/bits.h"
#include "sim/machine/passes.h"

enum { WIDEST = 16, WIDEST_CONSTANT = 8, ALL_BITS = 4, UNSET = ALL_BITS + 1, MAX_PASSES = 16, REACH = 128 };

/* The lowest bits of an integer, as far as they are the same whenever it is computed. */
struct low_part {
    uint8_t bits, value;
};

static struct low_part low_part_of(uint64_t bits, uint64_t value)
{
    bits = min_u64(bits, ALL_BITS);
    return (struct low_part){(uint8_t)bits, (uint8_t)(value & low_bits(bits))};
}

static uint32_t zeros_of(struct low_part part)
{
    return lowest_bit(part.value | bit(part.bits));
}

static struct low_part sum(struct low_part a, struct low_part b)
{
    return low_part_of(min_u64(a.bits, b.bits), a.value + b.value);
}

static struct low_part product(struct low_part a, struct low_part b)
{
    return low_part_of(min_u64(a.bits + zeros_of(b), b.bits + zeros_of(a)), (uint64_t)a.value * b.value);
}

static struct low_part either(struct low_part a, struct low_part b)
{
    if (a.bits == UNSET || b.bits == UNSET)
        return a.bits == UNSET ? b : a;
    return low_part_of(lowest_bit((a.value ^ b.value) | bit(min_u64(a.bits, b.bits))), a.value);
}

static struct low_part read_low_part(const struct lowering *lowering, const struct low_part *known,
                                     const struct operand *operand)
{
    const struct program *program = lowering->machine->program;
    struct low_part offset = low_part_of(ALL_BITS, operand->value);
    if (operand->kind == OPERAND_REGISTER)
        return known[operand->index].bits == UNSET ? known[operand->index] : sum(known[operand->index], offset);
    if (operand->kind == OPERAND_VARIABLE)
        return sum(low_part_of(ALL_BITS, program_shared_offset(program, operand->index)), offset);
    return operand->kind == OPERAND_IMMEDIATE ? offset : (struct low_part){0};
}

static struct low_part evaluate(const struct lowering *lowering, const struct low_part *known,
                                const struct instruction *instruction)
{
    struct low_part in[3] = {0};
    if (kind_of(instruction) > KIND_MOVE || instruction->elements > 1 || modifier_of(instruction, GROUP_LIMIT) ||
        modifier_of(instruction, GROUP_MODE) == MOD_hi)
        return in[0];
    for (uint32_t i = 0; i < min_u64(source_count(instruction), COUNT_OF(in)); i++)
        if ((in[i] = read_low_part(lowering, known, source_of(instruction, i))).bits == UNSET)
            return in[i];
    switch (instruction->op) {
    case OP_mov:
    case OP_cvt_int: return in[0];
    case OP_add: return sum(in[0], in[1]);
    case OP_sub: return sum(in[0], product(in[1], low_part_of(ALL_BITS, UINT64_MAX)));
    case OP_mul: return product(in[0], in[1]);
    case OP_mad: return sum(product(in[0], in[1]), in[2]);
    case OP_selp: return either(in[0], in[1]);
    case OP_or: return low_part_of(min_u64(in[0].bits, in[1].bits), in[0].value | in[1].value);
    case OP_and: return low_part_of(max_u64(zeros_of(in[0]), zeros_of(in[1])), 0);
    case OP_shl:
        return source_of(instruction, 1)->kind == OPERAND_IMMEDIATE
                   ? product(in[0], low_part_of(ALL_BITS, bit(min_u64(source_of(instruction, 1)->value, ALL_BITS))))
                   : low_part_of(zeros_of(in[0]), 0);
    default: return (struct low_part){0};
    }
}

/* By register. NULL if it has not settled. */
static const struct low_part *find_low_parts(const struct lowering *lowering)
{
    const struct function *function = lowering->routine->function;
    struct low_part *known = ARENA_NEW(lowering->arena, struct low_part, function->registers.count + 1);
    for (uint32_t r = 0; r < function->registers.count; r++)
        known[r].bits = UNSET;
    for (uint32_t pass = 0; pass < MAX_PASSES; pass++) {
        bool changed = false;
        for (uint32_t i = 0; i < function->code.count; i++) {
            const struct instruction *instruction = &function->code.items[i];
            struct low_part result = evaluate(lowering, known, instruction);
            for (uint32_t j = 0; j < instruction->result_count; j++) {
                if (instruction->operands[j].kind != OPERAND_REGISTER)
                    continue;
                struct low_part *old = &known[instruction->operands[j].index], both = either(*old, result);
                changed |= both.bits != old->bits;
                *old = both;
            }
        }
        if (!changed)
            return known;
    }
    return NULL;
}

static bool may_merge(const struct node *node)
{
    const struct instruction *access = node->instruction;
    return !node->dropped && !node->merged && (access->op == OP_ld || access->op == OP_st) && !is_guarded(access) &&
           (access->space == SPACE_SHARED || (access->space == SPACE_CONST && node->is_scalar)) &&
           !is_strong_access(access) && type_bytes(access->type) >= 4;
}

static bool has_same_base(const struct instruction *a, const struct instruction *b)
{
    return a->space == b->space && source_of(a, 0)->kind == source_of(b, 0)->kind &&
           source_of(a, 0)->index == source_of(b, 0)->index;
}

/* Whether the access cannot be moved across the other instruction. `start` and `bytes` are the whole group's. */
static bool stands_between(const struct instruction *access, const struct instruction *other, uint64_t start,
                           uint32_t bytes)
{
    const struct operand *address = source_of(access, 0);
    for (uint32_t i = 0; i < other->result_count; i++)
        if (address->kind == OPERAND_REGISTER && other->operands[i].kind == OPERAND_REGISTER &&
            other->operands[i].index == address->index)
            return true;
    if (!has_address(other) || (other->space != access->space && other->space != SPACE_GENERIC) ||
        (kind_of(other) == KIND_LOAD && kind_of(access) == KIND_LOAD))
        return false;
    return !has_same_base(access, other) || source_of(other, 0)->value - start < bytes;
}

/* Finds the accesses from `first` on that fill the aligned group; returns their number, or 0. */
static uint32_t gather_group(const struct lowering *lowering, uint32_t first, uint64_t start, uint32_t bytes,
                             uint32_t members[WIDEST / 4])
{
    const struct instruction *access = lowering->nodes[first].instruction;
    uint32_t count = 0, filled = 0, end = min_u64(stretch_end(lowering, first), first + REACH);
    for (uint32_t i = first; i < end && filled != low_bits(bytes); i++) {
        const struct instruction *other = lowering->nodes[i].instruction;
        bool is_alike = may_merge(&lowering->nodes[i]) && other->op == access->op && has_same_base(access, other);
        uint64_t offset = is_alike ? source_of(other, 0)->value - start : bytes;
        uint64_t covered = offset < bytes ? low_bits(access_bytes(other)) << offset : 0;
        if (covered && !(covered & (filled | ~low_bits(bytes)))) {
            filled |= covered;
            members[count++] = i;
        } else if (stands_between(access, other, start, bytes)) {
            return 0;
        }
    }
    return filled == low_bits(bytes) ? count : 0;
}

/* Loads all happen at the first of them, and stores at the last. */
static void merge_group(struct lowering *lowering, const uint32_t *members, uint32_t count, uint32_t bytes)
{
    uint32_t kept = members[lowering->nodes[members[0]].instruction->op == OP_ld ? 0 : count - 1];
    struct node *leader = &lowering->nodes[kept];
    site_at(lowering, kept)->merged_bytes = (uint8_t)bytes;
    for (uint32_t i = 0; i < count; i++) {
        struct node *member = &lowering->nodes[members[i]];
        if (member == leader)
            continue;
        member->dropped = true;
        member->merged = leader->merged;
        leader->merged = members[i] + 1;
        for (uint32_t s = 0; s < member->source_count; s++)
            add_source(lowering, leader, member->sources[s]);
    }
}

void merge_accesses(struct lowering *lowering)
{
    const struct low_part *known = find_low_parts(lowering);
    for (uint32_t i = 0; known && i < lowering->routine->function->code.count; i++) {
        const struct instruction *access = lowering->nodes[i].instruction;
        if (!may_merge(&lowering->nodes[i]))
            continue;
        struct low_part address = read_low_part(lowering, known, source_of(access, 0));
        uint32_t widest = access->space == SPACE_SHARED ? WIDEST : WIDEST_CONSTANT, members[WIDEST / 4];
        for (uint32_t bytes = min_u64(address.bits == UNSET ? 0 : bit(address.bits), widest);
             bytes > access_bytes(access); bytes /= 2) {
            uint32_t count =
                gather_group(lowering, i, source_of(access, 0)->value - address.value % bytes, bytes, members);
            if (count) {
                merge_group(lowering, members, count, bytes);
                break;
            }
        }
    }
}
