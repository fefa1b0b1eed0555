#include "sim/debug/datatype.h"

#include <inttypes.h>

#include "isa/bits.h"

enum { MAX_DECLARATOR_DEPTH = 16 };

#define NUMBER(type, name, bytes) [TYPE_##type] = {DATA_NUMBER, name, bytes, .scalar = TYPE_##type}

static const struct datatype numbers[TYPE_COUNT] = {
    NUMBER(pred, "bool", 1),        NUMBER(s8, "signed char", 1),     NUMBER(u8, "unsigned char", 1),
    NUMBER(s16, "short", 2),        NUMBER(u16, "unsigned short", 2), NUMBER(s32, "int", 4),
    NUMBER(u32, "unsigned int", 4), NUMBER(s64, "long", 8),           NUMBER(u64, "unsigned long", 8),
    NUMBER(f16, "__half", 2),       NUMBER(bf16, "__nv_bfloat16", 2), NUMBER(f32, "float", 4),
    NUMBER(f64, "double", 8),
};

static struct member index_members[] = {{"x", &numbers[TYPE_u32], .offset = 0},
                                        {"y", &numbers[TYPE_u32], .offset = 4},
                                        {"z", &numbers[TYPE_u32], .offset = 8}};

const struct datatype void_datatype = {DATA_VOID, "void", .size = 1};
const struct datatype char_datatype = {DATA_NUMBER, "char", 1, TYPE_s8, .is_character = true};
const struct datatype index_datatype = {DATA_RECORD, "uint3", 12,
                                        .members = {index_members, COUNT_OF(index_members), 0}};

const struct datatype *integer_datatype(uint64_t bytes, bool is_signed)
{
    static const enum type types[][2] = {
        {TYPE_u8, TYPE_s8}, {TYPE_u16, TYPE_s16}, {TYPE_u32, TYPE_s32}, {TYPE_u64, TYPE_s64}};
    return &numbers[types[bytes ? highest_bit(min_u64(bytes, 8)) : 0][is_signed]];
}

const struct datatype *number_datatype(enum type type)
{
    return numbers[type].name ? &numbers[type] : integer_datatype(type_bytes(type), false);
}

const struct datatype *pointer_datatype(struct arena *arena, const struct datatype *target, enum space space)
{
    struct datatype *type = ARENA_NEW(arena, struct datatype, 1);
    *type = (struct datatype){DATA_POINTER, .size = 8, .scalar = TYPE_u64, .target = target, .space = space};
    return type;
}

const struct datatype *array_datatype(struct arena *arena, const struct datatype *element, uint64_t count)
{
    struct datatype *type = ARENA_NEW(arena, struct datatype, 1);
    *type = (struct datatype){DATA_ARRAY, .size = element->size * count, .target = element, .count = count};
    return type;
}

static bool needs_brackets(const struct datatype *type)
{
    return type->kind != DATA_ARRAY && type->target->kind == DATA_ARRAY;
}

void datatype_print(FILE *out, const struct datatype *type)
{
    const struct datatype *layers[MAX_DECLARATOR_DEPTH];
    uint32_t count = 0;
    for (; type->target && count < MAX_DECLARATOR_DEPTH; type = type->target)
        layers[count++] = type;
    if (count && layers[count - 1]->space != SPACE_GENERIC)
        fprintf(out, "@%s ", space_names[layers[count - 1]->space]);
    fprintf(out, "%s%s", type->name ? type->name : "{...}", count ? " " : "");
    for (uint32_t i = count; i-- > 0;)
        if (layers[i]->kind != DATA_ARRAY)
            fprintf(out, "%s%c", needs_brackets(layers[i]) ? "(" : "", layers[i]->kind == DATA_POINTER ? '*' : '&');
    for (uint32_t i = 0; i < count; i++) {
        if (needs_brackets(layers[i]))
            fputc(')', out);
        else if (layers[i]->kind == DATA_ARRAY)
            fprintf(out, "[%.0" PRIu64 "]", layers[i]->count);
    }
}
