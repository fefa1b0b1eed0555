#include "frontend/launch/contents.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/file.h"

enum { PRINTED_PER_LINE = 16 };

/* SplitMix64. Saved expectations depend on this sequence, so it can never change. */
static uint64_t random_word(uint64_t seed, uint64_t index)
{
    uint64_t word = seed + (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

/* In doubles, whose rounding is the same on every host. */
static number random_float(const struct buffer *buffer, uint64_t word)
{
    uint32_t digits = buffer->type == TYPE_f16 ? 11 : buffer->type == TYPE_f32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    double unit = (double)(word >> (64 - digits)) / (double)bit(digits);
    return buffer->has_range ? (double)buffer->low * (1 - unit) + (double)buffer->high * unit : unit;
}

static void fill_random(const struct contents *contents)
{
    const struct buffer *buffer = contents->buffer;
    number low = buffer->has_range ? buffer->low : element_least(buffer->type);
    number high = buffer->has_range ? buffer->high : element_greatest(buffer->type);
    bool is_float = type_is_float(buffer->type);
    uint128 choices = is_float ? 0 : (uint128)(uint64_t)(high - low) + 1;
    for (uint64_t i = 0; i < contents->count; i++) {
        uint64_t word = random_word(buffer->seed, i);
        number value = is_float ? random_float(buffer, word) : low + (uint64_t)(word * choices >> 64);
        element_store(buffer->type, contents->bytes, i, value);
    }
}

/* Repeats the first `filled` elements to the end. */
static void repeat_start(const struct contents *contents, uint64_t filled)
{
    uint8_t *bytes = contents->bytes;
    uint64_t width = type_bytes(contents->buffer->type);
    for (; filled < contents->count; filled *= 2)
        memcpy(bytes + filled * width, bytes, min_u64(filled, contents->count - filled) * width);
}

static void fill_iota(const struct contents *contents)
{
    const struct buffer *buffer = contents->buffer;
    uint64_t period = contents->count;
    if (buffer->has_range && buffer->high - buffer->low < period)
        period = (uint64_t)(buffer->high - buffer->low) + 1;
    for (uint64_t i = 0; i < period; i++)
        element_store(buffer->type, contents->bytes, i, buffer->low + i);
    repeat_start(contents, period);
}

static void fill_data(const struct contents *contents)
{
    const struct host_array *data = &contents->buffer->data;
    enum type type = contents->buffer->type;
    uint64_t length = shape_count(&data->shape);
    if (data->type == type)
        memcpy(contents->bytes, data->bytes, length * type_bytes(type));
    else
        for (uint64_t i = 0; i < length; i++)
            element_store(type, contents->bytes, i, element_load(data->type, data->bytes, i));
    repeat_start(contents, length);
}

void contents_fill(const struct contents *contents)
{
    switch (contents->buffer->fill) {
    case FILL_NONE: break;
    case FILL_IOTA: fill_iota(contents); break;
    case FILL_RANDOM: fill_random(contents); break;
    case FILL_DATA: fill_data(contents); break;
    }
}

static bool element_matches(const struct buffer *buffer, number got, number wanted)
{
    if (got == wanted || (isnan(got) && isnan(wanted)))
        return true;
    if (!isfinite(got) || !isfinite(wanted))
        return false;
    /* A reference in a wider type counts as the nearest value that the buffer can hold. */
    if (type_is_float(buffer->type) && got == element_round(buffer->type, wanted))
        return true;
    return fabsl(got - wanted) <= buffer->tolerance * fmaxl(1, fabsl(wanted));
}

bool contents_match(const struct contents *contents, struct diag *diag)
{
    const struct buffer *buffer = contents->buffer;
    const struct host_array *expected = &buffer->expected;
    if (!expected->bytes)
        return true;
    uint64_t length = shape_count(&expected->shape), wrong = 0;
    for (uint64_t i = 0, j = 0; i < contents->count; i++, j = j + 1 < length ? j + 1 : 0) {
        number got = element_load(buffer->type, contents->bytes, i);
        number wanted = element_load(expected->type, expected->bytes, j);
        if (!element_matches(buffer, got, wanted) && wrong++ == 0)
            fail_at_node(diag, buffer->expect_node, "%s[%" PRIu64 "] is %s, expected %s", buffer->name, i,
                         element_format(buffer->type, got).text, element_format(expected->type, wanted).text);
    }
    if (wrong)
        diag_append(diag, "; %" PRIu64 " of %" PRIu64 " elements differ", wrong, contents->count);
    if (wrong && buffer->tolerance > 0)
        diag_append(diag, " by more than the tolerance of %Lg", buffer->tolerance);
    return !wrong;
}

bool contents_save(const struct contents *contents, struct diag *diag)
{
    const struct buffer *buffer = contents->buffer;
    struct output_file file;
    if (!output_open(&file, buffer->save_path, diag))
        return false;
    const struct shape flat = {1, {contents->count}};
    if (path_has_extension(buffer->save_path, ".npy"))
        npy_write_header(file.stream, buffer->type, buffer->count ? &buffer->shape : &flat);
    fwrite(contents->bytes, type_bytes(buffer->type), contents->count, file.stream);
    return output_commit(&file, diag);
}

void contents_print(const struct contents *contents, FILE *stream)
{
    const struct buffer *buffer = contents->buffer;
    uint64_t per_line = buffer->shape.rank > 1 ? buffer->shape.sizes[buffer->shape.rank - 1] : PRINTED_PER_LINE;
    int index_width = snprintf(NULL, 0, "%" PRIu64, (contents->count - 1) / per_line * per_line);
    for (uint64_t i = 0; i < contents->count; i++) {
        if (i % per_line == 0)
            fprintf(stream, "%s[%*" PRIu64 "]:", buffer->name, index_width, i);
        fprintf(stream, " %s", element_format(buffer->type, element_load(buffer->type, contents->bytes, i)).text);
        if ((i + 1) % per_line == 0 || i + 1 == contents->count)
            fputc('\n', stream);
    }
}
