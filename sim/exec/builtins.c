/* printf, assert, malloc and free. A format is the kernel's text, so each conversion is checked and rebuilt before the
 * host sees it.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "isa/arith/float.h"
#include "sim/device/heap.h"
#include "sim/exec/control.h"
#include "sim/exec/fault.h"
#include "sim/exec/observer.h"

enum { MAX_STRING_BYTES = 1 << 16, MAX_FIELD_WIDTH = 4096, MAX_FLAGS = 5, MAX_ELEMENTS = 16 };

struct caller {
    struct lanes *lanes;
    const struct op *op;
    uint32_t lane;
    uint64_t next_argument; /* address */
    uint32_t arguments_used;
    bool has_vectors; /* as in "%v4hlf" */
};

/* For the caller to free; NULL after a fault. */
static char *read_string(const struct caller *caller, uint64_t address, uint64_t limit)
{
    char *text = malloc(limit + 1);
    if (!text) {
        diag_no_memory(&caller->lanes->warp->block->runner->fault);
        return NULL;
    }
    text[limit] = '\0';
    for (uint64_t i = 0, byte = 1; byte && i < limit; i++) {
        if (!read_generic(caller->lanes, caller->op, caller->lane, address + i, 1, &byte)) {
            free(text);
            return NULL;
        }
        text[i] = (char)byte;
    }
    return text;
}

static bool next_argument(struct caller *caller, uint32_t bytes, uint64_t *value)
{
    uint64_t address = round_up(caller->next_argument, bytes);
    caller->next_argument = address + bytes;
    caller->arguments_used++;
    return read_generic(caller->lanes, caller->op, caller->lane, address, bytes, value);
}

struct conversion {
    char flags[MAX_FLAGS + 1];
    int32_t width, precision; /* a negative precision is none */
    uint32_t bits;
    uint32_t elements; /* of a vector; otherwise 0 */
    char letter;
};

/* A width or precision: digits, or "*" for an argument. */
static bool parse_field(struct caller *caller, const char **cursor, int32_t *field)
{
    int64_t value = 0;
    if (**cursor == '*') {
        uint64_t argument;
        if (!next_argument(caller, 4, &argument))
            return false;
        value = sign_extend(argument, 32);
        ++*cursor;
    }
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        value = (int64_t)min_u64(10 * (uint64_t)value + (uint64_t)(**cursor - '0'), MAX_FIELD_WIDTH);
    *field = value < -MAX_FIELD_WIDTH ? -MAX_FIELD_WIDTH : value > MAX_FIELD_WIDTH ? MAX_FIELD_WIDTH : (int32_t)value;
    return true;
}

static bool parse_conversion(struct caller *caller, const char **cursor, struct conversion *conversion)
{
    const char *c = *cursor;
    size_t flags = strspn(c, "-+ #0");
    *conversion = (struct conversion){.precision = -1, .bits = 32};
    memcpy(conversion->flags, c, min_u64(flags, MAX_FLAGS));
    c += flags;
    if (!parse_field(caller, &c, &conversion->width))
        return false;
    if (*c == '.' && (c++, !parse_field(caller, &c, &conversion->precision)))
        return false;
    if (*c == 'v' && caller->has_vectors) {
        char *end;
        conversion->elements = min_u64(strtoul(c + 1, &end, 10), MAX_ELEMENTS);
        c = end + (strncmp(end, "hl", 2) == 0 ? 2 : 0);
    }
    for (; *c && strchr("hlzjt", *c); c++)
        conversion->bits = *c != 'h' ? 64 : conversion->bits == 16 ? 8 : 16;
    conversion->letter = *c;
    *cursor = c + (*c != '\0');
    return true;
}

static bool print_string(const struct caller *caller, FILE *out, const char *format, struct conversion conversion,
                         uint64_t address)
{
    char *text = NULL;
    if (address &&
        !(text = read_string(caller, address, conversion.precision < 0 ? MAX_STRING_BYTES : conversion.precision)))
        return false;
    fprintf(out, format, conversion.width, conversion.precision, text ? text : "(null)");
    free(text);
    return true;
}

static bool print_value(const struct caller *caller, FILE *out, struct conversion conversion, uint64_t value)
{
    char letter = conversion.letter, format[32];
    bool is_integer = strchr("diouxX", letter), has_precision = !strchr("cp", letter);
    snprintf(format, sizeof format, "%%%s*%s%s%c", conversion.flags, has_precision ? ".*" : "", is_integer ? "ll" : "",
             letter);
    if (letter == 's')
        return print_string(caller, out, format, conversion, value);
    if (letter == 'c')
        fprintf(out, format, conversion.width, (int)value);
    else if (letter == 'p')
        fprintf(out, format, conversion.width,
                (void *)(uintptr_t)value); // NOLINT(performance-no-int-to-ptr): only printed
    else if (is_integer)
        fprintf(out, format, conversion.width, conversion.precision,
                strchr("di", letter) ? (long long)sign_extend(value, conversion.bits)
                                     : (long long)(value & low_bits(conversion.bits)));
    else
        fprintf(out, format, conversion.width, conversion.precision, f64_from_bits(value));
    return true;
}

/* Its elements are not promoted, and one of three takes the room of four. */
static bool print_vector(struct caller *caller, FILE *out, struct conversion conversion)
{
    uint32_t bytes = conversion.bits / 8, size = bytes * (conversion.elements == 3 ? 4 : conversion.elements);
    uint64_t start = caller->next_argument = round_up(caller->next_argument, size);
    for (uint32_t i = 0; i < conversion.elements; i++) {
        uint64_t value;
        if (!next_argument(caller, bytes, &value))
            return false;
        if (bytes == 4 && strchr("eEfFgGaA", conversion.letter))
            value = f64_bits(f32_from_bits(value));
        if (i)
            fputc(',', out);
        if (!print_value(caller, out, conversion, value))
            return false;
    }
    caller->next_argument = start + size;
    return true;
}

static bool print_conversion(struct caller *caller, FILE *out, struct conversion conversion)
{
    if (conversion.elements)
        return print_vector(caller, out, conversion);
    bool is_narrow = conversion.letter == 'c' || (strchr("diouxX", conversion.letter) && conversion.bits < 64);
    uint64_t value;
    return next_argument(caller, is_narrow ? 4 : 8, &value) && print_value(caller, out, conversion, value);
}

static bool print_formatted(struct caller *caller, FILE *out, const char *format)
{
    for (const char *c = format; *c;) {
        const char *start = c++;
        struct conversion conversion = {0};
        if (*start == '%' && !parse_conversion(caller, &c, &conversion))
            return false;
        if (conversion.letter == '%')
            fputc('%', out);
        else if (!conversion.letter || !strchr("diouxXcspeEfFgGaA", conversion.letter))
            fwrite(start, 1, (size_t)(c - start), out);
        else if (!print_conversion(caller, out, conversion))
            return false;
    }
    return true;
}

/* Returns, as CUDA's does, the number of arguments used. */
static bool device_printf(struct caller *caller, uint64_t format_address, uint64_t *result)
{
    *result = UINT64_MAX;
    if (!format_address)
        return true;
    char *format = read_string(caller, format_address, MAX_STRING_BYTES);
    if (!format)
        return false;
    FILE *out = caller->lanes->warp->block->grid->output;
    flockfile(out);
    bool printed = print_formatted(caller, out, format);
    funlockfile(out);
    free(format);
    caller->lanes->warp->wrote = true;
    *result = caller->arguments_used;
    return printed;
}

/* message, file, line, function */
static bool fail_assertion(const struct caller *caller, const uint64_t *arguments)
{
    enum { MAX_PART = 600 };
    char *condition = read_string(caller, arguments[0], MAX_PART);
    char *file = condition ? read_string(caller, arguments[1], MAX_PART) : NULL;
    char *function = file && arguments[3] ? read_string(caller, arguments[3], MAX_PART) : NULL;
    if (file)
        report_fault(caller->lanes, caller->op, caller->lane, DIAG_ASSERT, "%s:%u: %s: Assertion `%s` failed.", file,
                     (uint32_t)arguments[2], function ? function : "", condition);
    free(condition);
    free(file);
    free(function);
    return false;
}

/* Where accesses are vetted, a gap follows each piece, so that an overrun does not land in the next. */
static uint64_t device_malloc(const struct caller *caller, uint64_t bytes)
{
    const struct warp *warp = caller->lanes->warp;
    const struct grid *grid = warp->block->grid;
    uint64_t address =
        heap_take(grid->heap, grid->gate && bytes && bytes < grid->heap->bytes ? bytes + HEAP_UNIT : bytes);
    if (address)
        NOTIFY(grid, heap_changed, warp, caller->lanes->first_lane + caller->lane, address, bytes);
    return address;
}

static bool device_release(const struct caller *caller, uint64_t address)
{
    const struct warp *warp = caller->lanes->warp;
    if (!heap_give_back(warp->block->grid->heap, address))
        return report_fault(caller->lanes, caller->op, caller->lane, DIAG_BAD_ADDRESS,
                            "free of 0x%" PRIx64 ", which malloc did not return or which is already free", address);
    NOTIFY(warp->block->grid, heap_changed, warp, caller->lanes->first_lane + caller->lane, address, 0);
    return true;
}

bool execute_builtin(struct lanes *lanes, const struct op *op, uint32_t lane, enum builtin builtin,
                     const uint64_t *arguments, uint64_t *result)
{
    struct caller caller = {lanes, op, lane, arguments[1], 0, builtin == BUILTIN_OPENCL_PRINTF};
    switch (builtin) {
    case BUILTIN_PRINTF: return device_printf(&caller, arguments[0], result);
    case BUILTIN_OPENCL_PRINTF: *result = 0; return device_printf(&caller, arguments[0], &(uint64_t){0});
    case BUILTIN_MALLOC: *result = device_malloc(&caller, arguments[0]); return true;
    case BUILTIN_FREE: return !arguments[0] || device_release(&caller, arguments[0]);
    case BUILTIN_ASSERT: return fail_assertion(&caller, arguments);
    case BUILTIN_CUDA_MALLOC: {
        uint64_t address = device_malloc(&caller, arguments[1]);
        *result = address ? DEVICE_SUCCESS : DEVICE_OUT_OF_MEMORY;
        return write_generic(lanes, op, lane, arguments[0], sizeof address, address);
    }
    default: return execute_runtime_call(lanes, op, lane, builtin, arguments, result);
    }
}
