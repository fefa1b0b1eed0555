#include "frontend/launch/buffer.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "isa/bits.h"

#define MAX_DATA_FILE_BYTES (UINT64_C(16) << 30)

static const char *const buffer_keys[] = {"type", "count",  "fill",   "range",     "seed", "values",
                                          "file", "cyclic", "expect", "tolerance", "save", NULL};

static bool require_type(const struct buffer *buffer, struct diag *diag)
{
    return buffer->type != TYPE_none ||
           fail_at_node(diag, buffer->key, "'%s' needs a type, one of " ELEMENT_TYPE_NAMES, buffer->name);
}

static bool read_shape(const struct node *node, struct buffer *buffer, struct diag *diag)
{
    size_t rank = node_item_count(node);
    if (rank < 1 || rank > MAX_RANK)
        return fail_at_node(diag, node, "'count' must be a number, or a list of up to %d sizes", MAX_RANK);
    buffer->shape.rank = (uint32_t)rank;
    for (size_t i = 0; i < rank; i++)
        if (!read_count(node_item(node, i), "'count'", 1, MAX_ELEMENTS, &buffer->shape.sizes[i], diag))
            return false;
    buffer->count = shape_count(&buffer->shape);
    return buffer->count <= MAX_ELEMENTS || fail_at_node(diag, node, "these sizes multiply to more than any GPU holds");
}

/* A number, or a list of them. */
static bool read_numbers(const struct reader *reader, const struct node *node, const struct buffer *buffer,
                         struct host_array *array)
{
    size_t count = node_item_count(node);
    if (!require_type(buffer, reader->diag))
        return false;
    if (!count)
        return fail_at_node(reader->diag, node, "there are no numbers here");
    uint8_t *bytes = pool_array(reader->pool, count, type_bytes(buffer->type), reader->diag);
    for (size_t i = 0; bytes && i < count; i++) {
        number value = 0;
        if (!read_element(node_item(node, i), buffer->type, &value, reader->diag))
            return false;
        element_store(buffer->type, bytes, i, value);
    }
    /* A lone number has rank 0, and stands for every element. */
    *array = (struct host_array){buffer->type, {node->kind == NODE_LIST, {count}}, bytes};
    return bytes != NULL;
}

static bool take_raw(const struct node *node, const struct buffer *buffer, const uint8_t *bytes, size_t size,
                     struct host_array *array, struct diag *diag)
{
    if (!require_type(buffer, diag))
        return false;
    uint32_t width = type_bytes(buffer->type);
    *array = (struct host_array){buffer->type, {1, {size / width}}, bytes};
    return size % width == 0 || fail_at_node(diag, node, "%s has %zu bytes, which is not a whole number of %s elements",
                                             node->text, size, type_info[buffer->type].name);
}

static bool read_data_file(const struct reader *reader, const struct node *node, const struct buffer *buffer,
                           struct host_array *array)
{
    const char *path = NULL;
    size_t size = 0;
    if (!read_path(reader, node, "a data file", &path))
        return false;
    if (path_has_extension(path, ".csv") || path_has_extension(path, ".tsv") || path_has_extension(path, ".npz"))
        return fail_at_node(reader->diag, node, "%s would be read as raw bytes; save it as .npy, or use 'values'",
                            path);
    uint8_t *bytes = (uint8_t *)pool_read_file(reader->pool, path, MAX_DATA_FILE_BYTES, &size, reader->diag);
    if (!bytes)
        return blame_node(reader->diag, node);
    if (!npy_has_magic(bytes, size) && !path_has_extension(path, ".npy")) {
        if (!take_raw(node, buffer, bytes, size, array, reader->diag))
            return false;
    } else if (!npy_parse(path, bytes, size, array, reader->diag)) {
        return blame_node(reader->diag, node);
    }
    if (!array->shape.rank)
        array->shape = (struct shape){1, {1}};
    return shape_count(&array->shape) || fail_at_node(reader->diag, node, "%s holds no elements", path);
}

static bool read_fill(const struct reader *reader, const struct node *node, struct buffer *buffer)
{
    const char *text = NULL;
    number unused = 0;
    if (!read_text(node, "'fill'", &text, reader->diag))
        return false;
    buffer->fill = strcasecmp(text, "iota") == 0     ? FILL_IOTA
                   : strcasecmp(text, "random") == 0 ? FILL_RANDOM
                                                     : FILL_DATA;
    if (buffer->fill != FILL_DATA)
        return true;
    if (!number_parse(text, TYPE_none, &unused))
        return fail_at_node(reader->diag, node, "'fill' must be iota, random or a number, not '%s'", text);
    return read_numbers(reader, node, buffer, &buffer->data);
}

static bool read_start(const struct reader *reader, const struct node *map, struct buffer *buffer)
{
    const struct node *fill = node_find(map, "fill"), *values = node_find(map, "values"),
                      *file = node_find(map, "file");
    if ((fill != NULL) + (values != NULL) + (file != NULL) > 1)
        return fail_at_node(reader->diag, file ? file : values, "give only one of 'fill', 'values' and 'file'");
    if (fill)
        return read_fill(reader, fill, buffer);
    if (!values && !file)
        return true;
    buffer->fill = FILL_DATA;
    buffer->data_node = values ? values : file;
    if (file)
        return read_data_file(reader, file, buffer, &buffer->data);
    bool ok = read_numbers(reader, values, buffer, &buffer->data);
    buffer->data.shape.rank = 1;
    return ok;
}

static bool read_expectation(const struct reader *reader, const struct node *map, struct buffer *buffer)
{
    const struct node *expect = node_find(map, "expect"), *tolerance = node_find(map, "tolerance");
    if (tolerance && !expect)
        return fail_at_node(reader->diag, tolerance, "'tolerance' goes with 'expect'");
    if (tolerance && !read_element(tolerance, TYPE_f64, &buffer->tolerance, reader->diag))
        return false;
    if (!isfinite(buffer->tolerance) || buffer->tolerance < 0)
        return fail_at_node(reader->diag, tolerance, "'tolerance' must be 0 or more, such as 1e-5");
    if (!expect)
        return true;
    buffer->expect_node = expect;
    number unused = 0;
    if (expect->kind == NODE_LIST || (expect->kind == NODE_SCALAR && number_parse(expect->text, TYPE_none, &unused)))
        return read_numbers(reader, expect, buffer, &buffer->expected);
    return read_data_file(reader, expect, buffer, &buffer->expected);
}

static bool read_range(const struct node *node, struct buffer *buffer, struct diag *diag)
{
    if (buffer->fill != FILL_IOTA && buffer->fill != FILL_RANDOM)
        return fail_at_node(diag, node, "'range' goes with 'fill: iota' or 'fill: random'");
    if (node->kind != NODE_LIST || node->count != 2)
        return fail_at_node(diag, node, "'range' must be two numbers, such as [0, 99]");
    if (!read_element(node->items[0], buffer->type, &buffer->low, diag) ||
        !read_element(node->items[1], buffer->type, &buffer->high, diag))
        return false;
    buffer->has_range = true;
    return (isfinite(buffer->low) && isfinite(buffer->high) && buffer->low <= buffer->high) ||
           fail_at_node(diag, node, "'range' must be two finite numbers, the lower one first");
}

static bool read_seed(const struct node *node, struct buffer *buffer, struct diag *diag)
{
    if (node && buffer->fill != FILL_RANDOM)
        return fail_at_node(diag, node, "'seed' goes with 'fill: random'");
    if (node)
        return read_count(node, "'seed'", 0, UINT64_MAX, &buffer->seed, diag);
    /* From the name, so that two buffers differ and adding a third changes neither. */
    for (const char *at = buffer->name; *at; at++)
        buffer->seed = buffer->seed * 31 + (uint8_t)*at;
    return true;
}

static void adopt_type_and_shape(struct buffer *buffer, const struct host_array *array)
{
    if (!array->bytes)
        return;
    if (buffer->type == TYPE_none)
        buffer->type = array->type;
    if (!buffer->count && array->shape.rank && !buffer->cyclic && !buffer->is_variable) {
        buffer->shape = array->shape;
        buffer->count = shape_count(&array->shape);
    }
}

static bool check_conversion(const struct buffer *buffer, struct diag *diag)
{
    const struct host_array *data = &buffer->data;
    uint64_t count = data->bytes && data->type != buffer->type ? shape_count(&data->shape) : 0;
    for (uint64_t i = 0; i < count; i++) {
        number value = element_load(data->type, data->bytes, i);
        if (!element_holds(buffer->type, value))
            return fail_at_node(
                diag, buffer->data_node, "element %" PRIu64 " of this %s file is %s, which does not fit %s", i,
                type_info[data->type].name, element_format(data->type, value).text, type_info[buffer->type].name);
    }
    return true;
}

static bool check_length(const struct buffer *buffer, uint64_t count, const struct host_array *array,
                         const struct node *node, struct diag *diag)
{
    uint64_t length = shape_count(&array->shape);
    if (!array->bytes || !array->shape.rank || length == count || (buffer->cyclic && length < count))
        return true;
    return fail_at_node(diag, node, "this has %" PRIu64 " elements, but '%s' has %" PRIu64 "; change its 'count'%s",
                        length, buffer->name, count, length < count ? ", or repeat these with 'cyclic: true'" : "");
}

bool buffer_check_count(const struct buffer *buffer, uint64_t count, struct diag *diag)
{
    return check_length(buffer, count, &buffer->data, buffer->data_node, diag) &&
           check_length(buffer, count, &buffer->expected, buffer->expect_node, diag);
}

/* Arguments must be able to tell a name from a number and from NAME+OFFSET. */
static bool check_name(const struct buffer *buffer, struct diag *diag)
{
    number unused = 0;
    const char *name = buffer->name;
    if (*name && !isdigit((unsigned char)*name) && !strpbrk(name, "+, ") && !number_parse(name, TYPE_none, &unused))
        return true;
    return fail_at_node(diag, buffer->key, "'%s' cannot name a buffer; use a name as in C, and not inf or nan", name);
}

static bool read_save(const struct reader *reader, const struct node *node, struct buffer *buffer)
{
    return read_path(reader, node, "'save'", &buffer->save_path) &&
           (path_check_writable(buffer->save_path, reader->diag) || blame_node(reader->diag, node));
}

bool buffer_read(const struct reader *reader, const struct node *key, const struct node *value, struct buffer *buffer)
{
    struct diag *diag = reader->diag;
    buffer->key = key;
    buffer->name = key->text;
    if (!check_name(buffer, diag) ||
        !read_map(value, buffer->is_variable ? "a variable" : "a buffer", buffer_keys, diag))
        return false;
    const struct node *type = node_find(value, "type"), *count = node_find(value, "count");
    const struct node *cyclic = node_find(value, "cyclic"), *range = node_find(value, "range");
    const struct node *save = node_find(value, "save");
    if ((type && !read_type(type, &buffer->type, diag)) || (count && !read_shape(count, buffer, diag)) ||
        (cyclic && !read_flag(cyclic, "'cyclic'", &buffer->cyclic, diag)) || !read_start(reader, value, buffer))
        return false;
    adopt_type_and_shape(buffer, &buffer->data);
    if (!read_expectation(reader, value, buffer))
        return false;
    adopt_type_and_shape(buffer, &buffer->expected);
    if (!require_type(buffer, diag))
        return false;
    if (!buffer->count && !buffer->is_variable)
        return fail_at_node(diag, key, "'%s' needs a 'count' of elements", buffer->name);
    return (!range || read_range(range, buffer, diag)) && read_seed(node_find(value, "seed"), buffer, diag) &&
           check_conversion(buffer, diag) && (!buffer->count || buffer_check_count(buffer, buffer->count, diag)) &&
           (!save || read_save(reader, save, buffer));
}
