#include "frontend/launch/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"

#define MAGIC "\x93NUMPY"
#define BLANKS " \t\r\n"

enum { MAGIC_BYTES = 6, LENGTH_AT = 8, VERSION_1_HEADER_AT = 10, VERSION_2_HEADER_AT = 12, DATA_ALIGNMENT = 64 };
enum { MAX_HEADER_BYTES = 16384 };

/* The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } */
struct header {
    struct location at;
    char text[MAX_HEADER_BYTES + 1];
    size_t data_at;
    bool big_endian;
};

uint64_t shape_count(const struct shape *shape)
{
    uint64_t count = 1;
    for (uint32_t i = 0; i < shape->rank; i++)
        if (__builtin_mul_overflow(count, shape->sizes[i], &count))
            return UINT64_MAX;
    return count;
}

bool npy_has_magic(const void *bytes, size_t size)
{
    return size >= MAGIC_BYTES && memcmp(bytes, MAGIC, MAGIC_BYTES) == 0;
}

static bool fail_damaged(const struct header *header, const char *part, struct diag *diag)
{
    return diag_fail_at(diag, DIAG_BAD_INPUT, header->at, "the .npy header has no valid %s; save the file again", part);
}

static bool read_header(struct header *header, const uint8_t *bytes, size_t size, struct diag *diag)
{
    if (!npy_has_magic(bytes, size) || size < VERSION_2_HEADER_AT)
        return diag_fail_at(diag, DIAG_BAD_INPUT, header->at,
                            "this is not a .npy file; write it with numpy.save, or name raw bytes otherwise (.bin)");
    uint8_t version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return diag_fail_at(diag, DIAG_BAD_INPUT, header->at, ".npy version %u is not one of 1, 2 and 3", version);
    size_t text_at = version == 1 ? VERSION_1_HEADER_AT : VERSION_2_HEADER_AT;
    size_t length = (size_t)element_load(version == 1 ? TYPE_u16 : TYPE_u32, bytes + LENGTH_AT, 0);
    if (length > MAX_HEADER_BYTES || length > size - text_at)
        return fail_damaged(header, "length", diag);
    memcpy(header->text, bytes + text_at, length);
    header->text[length] = '\0';
    header->data_at = text_at + length;
    return true;
}

/* The text from the key's value on; "" without the key. */
static const char *value_of(const struct header *header, const char *key)
{
    const char *at = strstr(header->text, key);
    if (!at)
        return "";
    at += strlen(key);
    at += strspn(at, "'\"" BLANKS);
    return *at == ':' ? at + 1 + strspn(at + 1, BLANKS) : "";
}

static enum type_class class_of_kind(char kind)
{
    switch (kind) {
    case 'b': /* bool */
    case 'u': return CLASS_UNSIGNED;
    case 'i': return CLASS_SIGNED;
    case 'f': return CLASS_FLOAT;
    default: return CLASS_NONE;
    }
}

static bool read_type(struct header *header, enum type *type, struct diag *diag)
{
    const char *value = value_of(header, "descr");
    if (!*value)
        return fail_damaged(header, "'descr'", diag);
    bool is_plain = strnlen(value, 5) == 5 && strchr("'\"", value[0]) && strchr("<>|=", value[1]) &&
                    isdigit((unsigned char)value[3]) && value[4] == value[0];
    *type = is_plain ? element_type_of(class_of_kind(value[2]), (uint64_t)(value[3] - '0')) : TYPE_none;
    if (*type == TYPE_none)
        return diag_fail_at(diag, DIAG_BAD_INPUT, header->at,
                            "the dtype %.*s is not a plain integer or float of up to 8 bytes; convert it with astype",
                            (int)min_u64(strcspn(value, ",\n"), 40), value);
    header->big_endian = value[1] == '>';
    return true;
}

static bool read_shape(const struct header *header, struct shape *shape, struct diag *diag)
{
    const char *at = value_of(header, "shape");
    if (*at++ != '(')
        return fail_damaged(header, "'shape'", diag);
    for (shape->rank = 0; *(at += strspn(at, "," BLANKS)) != ')'; shape->rank++) {
        if (!isdigit((unsigned char)*at))
            return fail_damaged(header, "'shape'", diag);
        if (shape->rank == MAX_RANK)
            return diag_fail_at(diag, DIAG_BAD_INPUT, header->at, "the array has more than %d dimensions; flatten it",
                                MAX_RANK);
        char *end = NULL;
        shape->sizes[shape->rank] = strtoull(at, &end, 10);
        at = end + (*end == 'L');
    }
    return true;
}

static bool check_order(const struct header *header, const struct shape *shape, struct diag *diag)
{
    const char *value = value_of(header, "fortran_order");
    if (strncmp(value, "False", 5) == 0)
        return true;
    if (strncmp(value, "True", 4) != 0)
        return fail_damaged(header, "'fortran_order'", diag);
    uint32_t long_axes = 0;
    for (uint32_t i = 0; i < shape->rank; i++)
        long_axes += shape->sizes[i] > 1;
    return long_axes < 2 || diag_fail_at(diag, DIAG_BAD_INPUT, header->at,
                                         "the array is in Fortran order; save numpy.ascontiguousarray(a) for "
                                         "row-major data, or a.ravel('F') for column-major data");
}

static void swap_bytes(uint8_t *bytes, size_t size, size_t width)
{
    for (uint8_t *element = bytes; element < bytes + size; element += width) {
        for (size_t i = 0; i < width / 2; i++) {
            uint8_t low = element[i];
            element[i] = element[width - 1 - i];
            element[width - 1 - i] = low;
        }
    }
}

bool npy_parse(const char *path, uint8_t *bytes, size_t size, struct host_array *array, struct diag *diag)
{
    struct header header = {.at = {.file = path}};
    if (!read_header(&header, bytes, size, diag) || !read_type(&header, &array->type, diag) ||
        !read_shape(&header, &array->shape, diag) || !check_order(&header, &array->shape, diag))
        return false;
    uint64_t count = shape_count(&array->shape), data_bytes = size - header.data_at;
    if (count > MAX_ELEMENTS || count * type_bytes(array->type) != data_bytes)
        return diag_fail_at(diag, DIAG_BAD_INPUT, header.at,
                            "the header promises %" PRIu64 " %s elements, but %" PRIu64 " bytes follow it; save the "
                            "file again",
                            count, type_info[array->type].name, data_bytes);
    if (header.big_endian)
        swap_bytes(bytes + header.data_at, data_bytes, type_bytes(array->type));
    array->bytes = bytes + header.data_at;
    return true;
}

void npy_write_header(FILE *stream, enum type type, const struct shape *shape)
{
    char text[128 + MAX_RANK * 24];
    const char *kind = type_is_float(type) ? "f" : type_is_signed(type) ? "i" : "u";
    size_t length = (size_t)snprintf(text, sizeof text, "{'descr': '%s%s%u', 'fortran_order': False, 'shape': (",
                                     type_bytes(type) == 1 ? "|" : "<", kind, type_bytes(type));
    for (uint32_t i = 0; i < shape->rank; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%" PRIu64 ",", shape->sizes[i]);
    length += (size_t)snprintf(text + length, sizeof text - length, ")}");
    uint64_t padded = round_up(VERSION_1_HEADER_AT + length + 1, DATA_ALIGNMENT) - VERSION_1_HEADER_AT;
    const uint8_t version_and_length[] = {1, 0, (uint8_t)padded, (uint8_t)(padded >> 8)};
    fputs(MAGIC, stream);
    fwrite(version_and_length, 1, sizeof version_and_length, stream);
    fprintf(stream, "%-*s\n", (int)padded - 1, text);
}
