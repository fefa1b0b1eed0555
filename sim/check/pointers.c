/* Which declared array an address was derived from. Shared arrays lie side by side, as do local ones, so only this
 * tells an overrun from an access to the next array. An address whose array is lost is merely checked less. */
#include "sim/check/state.h"

/* What arithmetic on an address gives, if that is no address: it may be the distance to another array. */
#define MIXED UINT32_MAX

void pointers_assign(struct pointers *to, struct pointers from, uint32_t lanes)
{
    to->lanes &= ~lanes;
    if (!(from.lanes & lanes))
        return;
    uint32_t kept = to->array == from.array && to->frame_base == from.frame_base ? to->lanes : 0;
    *to = from;
    to->lanes = kept | (from.lanes & lanes);
}

static struct pointers named_pointers(const struct visit *visit)
{
    bool is_local = visit->launch->arrays.items[visit->traits->array].space == SPACE_LOCAL;
    return (struct pointers){visit->lanes, visit->traits->array, is_local ? visit->frame->local_base : 0};
}

static struct pointers source_pointers(const struct visit *visit, uint32_t source)
{
    const struct marks *marks = operand_marks(visit, visit->op->instruction->result_count + source);
    struct pointers pointers = marks ? marks->pointers : (struct pointers){0};
    pointers.lanes &= visit->lanes;
    return pointers;
}

struct pointers pointers_of_address(const struct visit *visit)
{
    struct pointers pointers = visit->traits->array ? named_pointers(visit) : source_pointers(visit, 0);
    return pointers.lanes && pointers.array != MIXED ? pointers : (struct pointers){0};
}

static bool point_alike(struct pointers a, struct pointers b)
{
    return a.array == b.array && a.frame_base == b.frame_base && a.array != MIXED;
}

static struct pointers selected_pointers(const struct visit *visit, struct pointers a, struct pointers b)
{
    struct lanes values = values_of(visit);
    uint32_t takes_a = read_predicate(&values, visit->op->places[3]);
    b.lanes &= ~takes_a;
    pointers_assign(&b, a, takes_a);
    return b;
}

static struct pointers result_pointers(const struct visit *visit)
{
    const struct instruction *instruction = visit->op->instruction;
    struct pointers sources[3] = {0}, mixed = {.array = MIXED};
    for (uint32_t i = 0; i < min_u64(source_count(instruction), COUNT_OF(sources)); i++)
        mixed.lanes |= (sources[i] = source_pointers(visit, i)).lanes;
    struct pointers a = sources[0], b = sources[1];
    switch (mixed.lanes ? instruction->op : OP_setp) {
    case OP_setp: return (struct pointers){0};
    case OP_mov: return instruction->elements == 1 ? a : mixed;
    case OP_cvta:
    case OP_cvta_to:
    case OP_cvt_int: return a;
    case OP_add:
    case OP_or: return !b.lanes ? a : !a.lanes ? b : mixed;
    case OP_sub: return !b.lanes ? a : a.lanes == b.lanes && point_alike(a, b) ? (struct pointers){0} : mixed;
    case OP_mad: return a.lanes || b.lanes ? mixed : sources[2];
    case OP_selp: return selected_pointers(visit, a, b);
    default: return mixed;
    }
}

void follow_pointers(const struct visit *visit)
{
    struct pointers pointers = visit->traits->array ? named_pointers(visit) : result_pointers(visit);
    for (uint32_t i = 0; i < visit->op->instruction->result_count; i++)
        pointers_assign(&operand_marks(visit, i)->pointers, pointers, visit->lanes);
}
