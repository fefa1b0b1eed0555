#include "sim/debug/value.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "isa/arith/float.h"

bool value_load(const struct viewpoint *view, struct value value, uint64_t *bits)
{
    uint64_t size = min_u64(value.type->size, sizeof *bits);
    *bits = value.held[0];
    if (value.missing || (value.in_memory && !thread_read(view->grid, view->thread, value.address, bits, size)))
        return false;
    *bits = type_is_signed(value.type->scalar) ? (uint64_t)sign_extend(*bits, 8 * size) : *bits & low_bits(8 * size);
    return true;
}

uint64_t value_bits(const struct viewpoint *view, struct value value)
{
    uint64_t bits = 0;
    if (value.missing)
        refuse(view->arena, "a value that this needs is %s", value.missing);
    if (!is_scalar(value.type))
        refuse(view->arena, "this needs a number or a pointer");
    if (value_load(view, value, &bits))
        return bits;
    enum space space = space_of_generic(value.address);
    diag_fail(view->arena->diag, DIAG_BAD_INPUT, "cannot read %s memory at 0x%" PRIx64, space_names[space],
              value.address - window_of(space));
    if (!window_of(space)) {
        diag_append(view->arena->diag, ", which is ");
        memory_describe(view->grid->memory, value.address, view->arena->diag);
    }
    arena_abandon(view->arena);
}

static double half_as_double(uint64_t bits)
{
    int32_t exponent = (int32_t)(bits >> 10 & 31), fraction = (int32_t)(bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits & bit(15) ? -size : size;
}

double bits_as_double(enum type type, uint64_t bits)
{
    switch (type) {
    case TYPE_f16: return half_as_double(bits);
    case TYPE_bf16: return f32_from_bits(bits << 16);
    case TYPE_f32: return f32_from_bits(bits);
    case TYPE_f64: return f64_from_bits(bits);
    default: return type_is_signed(type) ? (double)(int64_t)bits : (double)bits;
    }
}

struct value value_part(struct value whole, const struct datatype *type, uint64_t offset)
{
    struct value part = {type, whole.missing, whole.in_memory, .address = whole.address + offset};
    if (whole.in_memory || whole.missing)
        return part;
    if (offset < sizeof whole.held)
        memcpy(part.held, (const char *)whole.held + offset, sizeof whole.held - offset);
    else
        part.missing = "optimized out";
    return part;
}

struct value value_member(const struct viewpoint *view, struct value record, const struct member *member)
{
    struct value part = value_part(record, member->type, member->offset);
    if (!member->bit_count || part.missing)
        return part;
    uint64_t bits = 0, byte = 0;
    for (uint32_t i = 0; i < divide_up(member->first_bit + member->bit_count, 8); i++) {
        if (!value_load(view, value_part(part, number_datatype(TYPE_u8), i), &byte))
            return (struct value){member->type, .missing = "unreadable"};
        bits |= byte << 8 * i;
    }
    bits = bits >> member->first_bit & low_bits(member->bit_count);
    return value_of(member->type,
                    type_is_signed(member->type->scalar) ? (uint64_t)sign_extend(bits, member->bit_count) : bits);
}

struct value value_behind(const struct viewpoint *view, struct value value)
{
    uint64_t address = 0;
    if (value.type->kind != DATA_REFERENCE)
        return value;
    if (value_load(view, value, &address))
        return value_at(value.type->target, window_of(value.type->space) + address);
    return (struct value){value.type->target, .missing = value.missing ? value.missing : "unreadable"};
}
