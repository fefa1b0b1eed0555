/* Values as text. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "sim/debug/value.h"

enum { MAX_SHOWN = 200, MIN_REPEATS = 10, MAX_DEPTH = 12, MAX_ELEMENTS_READ = 1 << 20 };

struct printer {
    FILE *out;
    const struct viewpoint *view;
    char format;
    uint32_t shown, depth;
};

/* With the fewest digits that give the same number back. */
static void print_float(FILE *out, enum type type, uint64_t bits)
{
    double number = bits_as_double(type, bits);
    char text[32];
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (type == TYPE_f64 ? strtod(text, NULL) == number : strtof(text, NULL) == (float)number)
            break;
    }
    if (fabs(number) >= 1e6 && fabs(number) < 1e9 && number == trunc(number))
        fprintf(out, "%.0f", number);
    else
        fputs(text, out);
}

static void print_character(FILE *out, uint8_t c, char quote)
{
    if (c == '\n' || c == '\t')
        fputs(c == '\n' ? "\\n" : "\\t", out);
    else if (c < ' ' || c > '~')
        fprintf(out, "\\%03o", c);
    else
        fprintf(out, "%s%c", c == '\\' || c == (uint8_t)quote ? "\\" : "", c);
}

uint64_t print_string_at(FILE *out, const struct viewpoint *view, uint64_t address)
{
    uint64_t length = 0, c = 1;
    fputc('"', out);
    for (; length < MAX_SHOWN && value_load(view, value_at(&char_datatype, address + length), &c) && c; length++)
        print_character(out, (uint8_t)c, '"');
    fputs(c ? "\"..." : "\"", out);
    return length + !c;
}

void print_address(FILE *out, const struct viewpoint *view, uint64_t address)
{
    enum space space = space_of_generic(address);
    const struct allocation *allocation = memory_find(view->grid->memory, address);
    fprintf(out, "0x%" PRIx64, address);
    if (!window_of(space) && (!allocation || !allocation->name))
        return;
    uint64_t offset = address - (allocation ? allocation->address : window_of(space));
    fprintf(out, " <%s%s%.0" PRIu64 ">", allocation ? allocation->name : space_names[space], offset ? "+" : "", offset);
}

static bool is_text(const struct datatype *type)
{
    return type->is_character && type_is_signed(type->scalar);
}

/* As in a 64-bit register. */
static bool is_likely_address(const struct datatype *type, uint64_t bits)
{
    return type == number_datatype(TYPE_u64) && (is_device_address(bits) || window_of(space_of_generic(bits)));
}

static void print_naturally(const struct printer *p, const struct datatype *type, uint64_t bits)
{
    for (uint32_t i = 0; i < type->members.count; i++) {
        if (!((type->members.items[i].offset ^ bits) & low_bits(8 * type->size))) {
            fputs(type->members.items[i].name, p->out);
            return;
        }
    }
    if (type->kind == DATA_POINTER || is_likely_address(type, bits))
        print_address(p->out, p->view, window_of(type->space) + bits);
    else if (type->scalar == TYPE_pred && bits <= 1)
        fputs(bits ? "true" : "false", p->out);
    else if (type_is_float(type->scalar))
        print_float(p->out, type->scalar, bits);
    else if (type_is_signed(type->scalar))
        fprintf(p->out, "%" PRId64, (int64_t)bits);
    else
        fprintf(p->out, "%" PRIu64, bits);
    uint64_t first = 0;
    if (type->kind == DATA_POINTER && is_text(type->target) &&
        value_load(p->view, value_at(type->target, bits), &first)) {
        fputc(' ', p->out);
        print_string_at(p->out, p->view, bits);
    }
}

/* A format shows the same bits in another way. */
static void print_scalar(const struct printer *p, const struct datatype *type, uint64_t bits)
{
    uint64_t raw = bits & low_bits(8 * type->size);
    switch (p->format) {
    case 'x': fprintf(p->out, "0x%" PRIx64, raw); return;
    case 'd': fprintf(p->out, "%" PRId64, sign_extend(raw, 8 * type->size)); return;
    case 'u': fprintf(p->out, "%" PRIu64, raw); return;
    case 't':
        for (uint32_t i = raw ? highest_bit(raw) + 1 : 1; i-- > 0;)
            fputc(raw & bit(i) ? '1' : '0', p->out);
        return;
    case 'f':
        if (type_is_float(type->scalar) || type->size == 1)
            break;
        print_float(p->out, type->size == 8 ? TYPE_f64 : type->size == 4 ? TYPE_f32 : TYPE_f16, raw);
        return;
    default: break;
    }
    print_naturally(p, type, bits);
    if (p->format == 'c' || (type->is_character && raw >= ' ' && raw <= '~')) {
        fputs(" '", p->out);
        print_character(p->out, (uint8_t)raw, '\'');
        fputc('\'', p->out);
    }
}

static void print_value(struct printer *p, struct value value);

static uint64_t count_repeats(const struct printer *p, struct value array, uint64_t from)
{
    const struct datatype *element = array.type->target;
    uint64_t end = min_u64(array.type->count, from + MAX_ELEMENTS_READ), at = from + 1, first = 0, other = 0;
    if (is_scalar(element) && value_load(p->view, value_part(array, element, from * element->size), &first))
        while (at < end && value_load(p->view, value_part(array, element, at * element->size), &other) &&
               other == first)
            at++;
    return at - from >= MIN_REPEATS ? at - from : 1;
}

/* False, after dots, once enough has been shown. */
static bool begin_item(struct printer *p, bool is_first)
{
    fputs(is_first ? "" : ", ", p->out);
    fputs(p->shown < MAX_SHOWN ? "" : "...", p->out);
    return p->shown < MAX_SHOWN;
}

static void print_array(struct printer *p, struct value array)
{
    const struct datatype *element = array.type->target;
    for (uint64_t i = 0, repeats = 0; i < array.type->count && begin_item(p, !i); i += repeats) {
        repeats = count_repeats(p, array, i);
        print_value(p, value_part(array, element, i * element->size));
        if (repeats > 1)
            fprintf(p->out, " <repeats %" PRIu64 " times>", repeats);
    }
}

static void print_record(struct printer *p, struct value record)
{
    for (uint32_t i = 0; i < record.type->members.count && begin_item(p, !i); i++) {
        const struct member *member = &record.type->members.items[i];
        if (member->name)
            fprintf(p->out, "%s = ", member->name);
        print_value(p, value_member(p->view, record, member));
    }
}

static void print_value(struct printer *p, struct value value)
{
    uint64_t bits = 0;
    uint32_t shown_before = p->shown;
    value = value_behind(p->view, value);
    if (value.missing) {
        fprintf(p->out, "<%s>", value.missing);
    } else if (is_scalar(value.type) && value_load(p->view, value, &bits)) {
        print_scalar(p, value.type, bits);
    } else if (is_scalar(value.type) || value.type->kind == DATA_VOID) {
        fputs("<unreadable>", p->out);
    } else if (p->depth == MAX_DEPTH) {
        fputs("{...}", p->out);
    } else {
        p->depth++;
        fputc('{', p->out);
        (value.type->kind == DATA_ARRAY ? print_array : print_record)(p, value);
        fputc('}', p->out);
        p->depth--;
    }
    p->shown += p->shown == shown_before;
}

void value_print(FILE *out, const struct viewpoint *view, struct value value, char format)
{
    print_value(&(struct printer){out, view, .format = format}, value);
}
