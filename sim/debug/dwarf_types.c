/* Types, from DWARF. */
#include <string.h>

#include "isa/bits.h"
#include "sim/debug/dwarf.h"

enum { MAX_DIMENSIONS = 16 };

uint64_t entry_number(Dwarf_Die *entry, uint32_t attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &number) ? otherwise : number;
}

const char *entry_name(struct dwarf_reader *r, Dwarf_Die *entry)
{
    const char *name = dwarf_diename(entry);
    return name && *name ? arena_text(r->arena, name, strlen(name)) : NULL;
}

/* Global and constant addresses are generic ones already. */
enum space entry_space(Dwarf_Die *entry)
{
    enum { ADDRESS_LOCAL = 6, ADDRESS_PARAM = 7, ADDRESS_SHARED = 8 };
    switch (entry_number(entry, DW_AT_address_class, 0)) {
    case ADDRESS_LOCAL: return SPACE_LOCAL;
    case ADDRESS_PARAM: return SPACE_PARAM;
    case ADDRESS_SHARED: return SPACE_SHARED;
    default: return SPACE_GENERIC;
    }
}

static void read_number(Dwarf_Die *entry, struct datatype *type)
{
    uint64_t encoding = entry_number(entry, DW_AT_encoding, DW_ATE_signed);
    if (!is_power_of_two(type->size) || type->size > sizeof(uint64_t))
        return;
    type->kind = DATA_NUMBER;
    type->is_character = encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;
    if (encoding == DW_ATE_boolean)
        type->scalar = TYPE_pred;
    else if (encoding == DW_ATE_float)
        type->scalar = type->size == 8 ? TYPE_f64 : type->size == 4 ? TYPE_f32 : TYPE_f16;
    else
        type->scalar =
            integer_datatype(type->size, encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)->scalar;
}

static void read_enumerators(struct dwarf_reader *r, Dwarf_Die *entry, struct datatype *type)
{
    FOR_EACH_CHILD (child, entry) {
        struct member enumerator = {entry_name(r, &child), type, .offset = entry_number(&child, DW_AT_const_value, 0)};
        if (enumerator.name)
            *LIST_ADD(r->arena, type->members) = enumerator;
    }
}

static struct member read_member(struct dwarf_reader *r, Dwarf_Die *entry)
{
    struct member member = {entry_name(r, entry), entry_datatype(r, entry),
                            .bit_count = entry_number(entry, DW_AT_bit_size, 0)};
    Dwarf_Attribute place;
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (!dwarf_getlocation(dwarf_attr(entry, DW_AT_data_member_location, &place), &ops, &count) && count == 1)
        member.offset = ops->number;
    if (!member.bit_count)
        return member;
    /* DWARF 2 counts from the top of the storage unit, and later versions from the start of the record. */
    uint64_t unit_bits = 8 * entry_number(entry, DW_AT_byte_size, member.type->size);
    uint64_t from_top = (uint64_t)sign_extend(entry_number(entry, DW_AT_bit_offset, 0), 8);
    uint64_t first =
        entry_number(entry, DW_AT_data_bit_offset, 8 * member.offset + unit_bits - from_top - member.bit_count);
    member.offset = first / 8;
    member.first_bit = first % 8;
    member.bit_count = min_u64(member.bit_count, 64 - member.first_bit);
    return member;
}

static void read_record(struct dwarf_reader *r, Dwarf_Die *entry, struct datatype *type)
{
    /* CUDA wraps these in structures, but people think of them as numbers. */
    static const enum type wrapped[] = {TYPE_f16, TYPE_bf16};
    for (uint32_t i = 0; type->name && i < COUNT_OF(wrapped); i++) {
        if (!strcmp(type->name, number_datatype(wrapped[i])->name)) {
            *type = *number_datatype(wrapped[i]);
            return;
        }
    }
    type->kind = DATA_RECORD;
    FOR_EACH_CHILD (child, entry) {
        if ((dwarf_tag(&child) != DW_TAG_member && dwarf_tag(&child) != DW_TAG_inheritance) ||
            dwarf_hasattr(&child, DW_AT_declaration))
            continue;
        struct member member = read_member(r, &child);
        *LIST_ADD(r->arena, type->members) = member;
    }
}

static const struct datatype *read_array(struct dwarf_reader *r, Dwarf_Die *entry)
{
    uint64_t counts[MAX_DIMENSIONS];
    uint32_t dimensions = 0;
    FOR_EACH_CHILD (child, entry)
        if (dimensions < MAX_DIMENSIONS)
            counts[dimensions++] =
                entry_number(&child, DW_AT_count, entry_number(&child, DW_AT_upper_bound, UINT64_MAX) + 1);
    const struct datatype *type = entry_datatype(r, entry);
    while (dimensions)
        type = array_datatype(r->arena, type, (uint32_t)counts[--dimensions]);
    return type;
}

static struct text no_key(void)
{
    return (struct text){"", 0};
}

/* Known before its parts are read, which may lead back to it. */
static struct datatype *begin_type(struct dwarf_reader *r, Dwarf_Die *entry)
{
    struct datatype *type = ARENA_NEW(r->arena, struct datatype, 1);
    *type = (struct datatype){.name = entry_name(r, entry), .size = entry_number(entry, DW_AT_byte_size, 0)};
    table_put(r->arena, &r->known_types, no_key(), (uint32_t)dwarf_dieoffset(entry), r->types.count);
    *LIST_ADD(r->arena, r->types) = type;
    if (type->name)
        *LIST_ADD(r->arena, r->symbols->named_types) = type;
    return type;
}

static const struct datatype *read_pointer(struct dwarf_reader *r, Dwarf_Die *entry, enum datatype_kind kind)
{
    struct datatype *type = begin_type(r, entry);
    *type = (struct datatype){kind, type->name, 8, TYPE_u64, .space = entry_space(entry)};
    type->target = entry_datatype(r, entry);
    return type;
}

static const struct datatype *read_type(struct dwarf_reader *r, Dwarf_Die *entry)
{
    struct datatype *type = NULL;
    switch (dwarf_tag(entry)) {
    case DW_TAG_pointer_type: return read_pointer(r, entry, DATA_POINTER);
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return read_pointer(r, entry, DATA_REFERENCE);
    case DW_TAG_array_type: return read_array(r, entry);
    case DW_TAG_base_type: read_number(entry, type = begin_type(r, entry)); return type;
    case DW_TAG_enumeration_type:
        read_number(entry, type = begin_type(r, entry));
        read_enumerators(r, entry, type);
        return type;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type: read_record(r, entry, type = begin_type(r, entry)); return type;
    default: return &void_datatype;
    }
}

const struct datatype *entry_datatype(struct dwarf_reader *r, Dwarf_Die *entry)
{
    Dwarf_Attribute reference;
    Dwarf_Die written, bare;
    if (r->depth > MAX_DWARF_DEPTH ||
        !dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &reference), &written) ||
        dwarf_peel_type(&written, &bare))
        return &void_datatype;
    const uint32_t *known = table_find(&r->known_types, no_key(), (uint32_t)dwarf_dieoffset(&bare));
    if (known)
        return r->types.items[*known];
    r->depth++;
    const struct datatype *type = read_type(r, &bare);
    r->depth--;
    return type;
}
