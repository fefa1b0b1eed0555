/* Plain 1D and 2D fetches from one texture of floats, 32-bit integers or unsigned ones, for a whole warp. The lanes
 * that this cannot serve, such as those that wrap or that blend an infinity, are left to fetch_by_lane. */
#include <math.h>

#include "sim/exec/vector/lanes.h"
#include "sim/texture/instructions.h"
#include "sim/texture/sampling.h"

enum { EXPONENT = 0x7f800000, F64_FRACTION_BITS = 52, F32_FRACTION_BITS = F32_PRECISION - 1 };
#define SIGN 0x80000000U

struct texels {
    uint32_t offsets[LANES]; /* of each lane's first texel; 0 for a lane that is refused */
    uint32_t fractions[2][LANES], weights[QUAD][LANES];
    uint32_t refused, blends; /* lanes, and whether any has a fraction */
    uint32_t values[CHANNELS][LANES];
};

/* Gives each lane's position in texels, with FRACTION_BITS. Those far outside are brought nearer. */
ALWAYS_INLINE void fix_positions(const struct image *image, uint32_t size, const uint32_t *restrict positions,
                                 int32_t *restrict fixed)
{
    float scale = image->is_normalized ? (float)(1 << COORDINATE_BITS) : 2 * WHOLE;
    float farthest = image->is_normalized ? 2 : 2 * MAX_IMAGE_SIZE;
    FOR_ALL_LANES (i) {
        float position = f32_from_bits((positions[i] & ~SIGN) > EXPONENT ? 0 : flush_f32(positions[i]));
        position = position > farthest ? farthest : position;
        position = (position < -farthest ? -farthest : position) * scale;
        fixed[i] = (int32_t)position - ((float)(int32_t)position > position);
    }
    if (image->is_normalized)
        FOR_ALL_LANES (i)
            fixed[i] = (int32_t)((int64_t)fixed[i] * (int32_t)size >> (COORDINATE_BITS - FRACTION_BITS - 1));
    if (image->filters_texels)
        FOR_ALL_LANES (i)
            fixed[i] = ((fixed[i] + 1) >> 1) - WHOLE / 2;
    else
        FOR_ALL_LANES (i)
            fixed[i] = (fixed[i] >> 1) & -WHOLE;
}

ALWAYS_INLINE void place_along(const struct image *image, uint32_t axis, const uint32_t *positions,
                               struct texels *texels)
{
    enum address_mode mode = image->modes[axis];
    bool clamps = mode == ADDRESS_CLAMP || (!image->is_normalized && mode != ADDRESS_BORDER);
    uint32_t stride = axis ? (uint32_t)image->layout.pitch : image->layout.texel_bytes, outside = 0, blends = 0;
    int32_t fixed[LANES], last = (int32_t)(image->layout.size[axis] - 1) * WHOLE;
    fix_positions(image, image->layout.size[axis], positions, fixed);
    FOR_ALL_LANES (i) {
        int32_t inside = fixed[i] > last ? last : fixed[i];
        inside = inside < 0 ? 0 : inside;
        outside |= lane_bits[i] & -(uint32_t)(inside != fixed[i]);
        texels->offsets[i] += (uint32_t)(inside >> FRACTION_BITS) * stride;
        blends |= texels->fractions[axis][i] = inside & (WHOLE - 1);
    }
    texels->refused |= clamps ? 0 : outside;
    texels->blends |= blends;
}

static void gather(const char *channel, uint32_t bytes, const uint32_t *restrict offsets, uint32_t *restrict values)
{
    if (bytes == 4)
        FOR_ALL_LANES (i)
            values[i] = *(const uint32_t *)(channel + offsets[i]);
    else if (bytes == 2)
        FOR_ALL_LANES (i)
            values[i] = *(const uint16_t *)(channel + offsets[i]);
    else
        FOR_ALL_LANES (i)
            values[i] = *(const uint8_t *)(channel + offsets[i]);
}

ALWAYS_INLINE double power_of_two(int32_t exponent)
{
    return f64_from_bits((uint64_t)(exponent + 1023) << F64_FRACTION_BITS);
}

/* Every step is exact in doubles. Returns the lanes that met an infinity or a NaN. */
static uint32_t blend_floats(const struct texels *texels, uint32_t quad[QUAD][LANES], uint32_t *restrict values)
{
    enum { TOP = 127 + F32_FRACTION_BITS + GUARD_BITS, DROPPED = F64_FRACTION_BITS - F32_FRACTION_BITS };
    uint32_t exponents[LANES] = {0}, signs[LANES], special = 0;
    double sums[LANES] = {0};
    FOR_ALL_LANES (i)
        signs[i] = SIGN;
    for (uint32_t tap = 0; tap < QUAD; tap++) {
        FOR_ALL_LANES (i) {
            uint32_t bits = quad[tap][i], is_special = -(uint32_t)((bits & EXPONENT) == EXPONENT);
            special |= lane_bits[i] & is_special;
            signs[i] &= bits & EXPONENT ? 0 : bits;
            quad[tap][i] = bits = flush_f32(bits) & ~is_special & -(uint32_t)(texels->weights[tap][i] != 0);
            bits = (bits & EXPONENT) >> F32_FRACTION_BITS;
            exponents[i] = bits > exponents[i] ? bits : exponents[i];
        }
    }
    for (uint32_t tap = 0; tap < QUAD; tap++)
        FOR_ALL_LANES (i)
            sums[i] += (double)(int32_t)(f32_from_bits(quad[tap][i]) * power_of_two(TOP - (int32_t)exponents[i])) *
                       (int32_t)texels->weights[tap][i];
    FOR_ALL_LANES (i) {
        uint64_t bits = f64_bits(sums[i] * power_of_two((int32_t)exponents[i] - TOP - FRACTION_BITS));
        double rounded = f64_from_bits((bits + bit(DROPPED - 1)) & -bit(DROPPED));
        values[i] = f32_bits((float)(fabs(rounded) < 0x1p-126 ? rounded * 0 : rounded)) | signs[i];
    }
    return special;
}

static void blend_integers(const struct texels *texels, uint32_t quad[QUAD][LANES], uint32_t scale,
                           uint32_t *restrict values)
{
    FOR_ALL_LANES (i) {
        uint32_t sum = quad[0][i] * texels->weights[0][i] + quad[1][i] * texels->weights[1][i] +
                       quad[2][i] * texels->weights[2][i] + quad[3][i] * texels->weights[3][i];
        values[i] = f32_bits((float)(int32_t)((sum * scale + WHOLE / 2) >> FRACTION_BITS) / UINT16_MAX);
    }
}

/* A neighbour with no share is not read: the first texel stands in for it. */
static void blend(const struct opened_image *opened, struct texels *texels)
{
    const struct image *image = &opened->image;
    uint32_t offsets[QUAD][LANES], quad[QUAD][LANES], bytes = type_bytes(image->type);
    uint32_t texel_bytes = image->layout.texel_bytes, pitch = (uint32_t)image->layout.pitch;
    FOR_ALL_LANES (i) {
        uint32_t x = texels->fractions[0][i], y = texels->fractions[1][i];
        split_weight(WHOLE, x, y, &texels->weights[0][i], &texels->weights[1][i], &texels->weights[2][i],
                     &texels->weights[3][i]);
        offsets[0][i] = texels->offsets[i];
        offsets[1][i] = offsets[0][i] + (x ? texel_bytes : 0);
        offsets[2][i] = offsets[0][i] + (y ? pitch : 0);
        offsets[3][i] = offsets[1][i] + (y ? pitch : 0);
    }
    for (size_t channel = 0; channel < image->channels; channel++) {
        for (uint32_t tap = 0; tap < QUAD; tap++)
            gather(opened->host + channel * bytes, bytes, offsets[tap], quad[tap]);
        if (image->type == TYPE_f32)
            texels->refused |= blend_floats(texels, quad, texels->values[channel]);
        else
            blend_integers(texels, quad, UINT16_MAX / low_bits(8 * bytes), texels->values[channel]);
    }
}

static void pick(const struct opened_image *opened, bool is_filtered, struct texels *texels)
{
    const struct image *image = &opened->image;
    uint32_t bytes = type_bytes(image->type);
    float whole = (float)low_bits(8 * bytes);
    for (size_t channel = 0; channel < image->channels; channel++) {
        uint32_t *values = texels->values[channel];
        gather(opened->host + channel * bytes, bytes, texels->offsets, values);
        if (image->reading == READ_NORMALIZED)
            FOR_ALL_LANES (i)
                values[i] = f32_bits((float)(int32_t)values[i] / whole);
        else if (is_filtered)
            FOR_ALL_LANES (i)
                values[i] = (values[i] & ~SIGN) > EXPONENT ? F32_CANONICAL_NAN : flush_f32(values[i]);
    }
}

static void read_buffer(const struct opened_image *opened, const uint32_t *restrict indexes, struct texels *texels)
{
    uint32_t size = opened->image.layout.size[0], bytes = opened->image.layout.texel_bytes;
    FOR_ALL_LANES (i)
        texels->offsets[i] = indexes[i] < size ? indexes[i] * bytes : 0;
    pick(opened, false, texels);
    for (uint32_t channel = 0; channel < opened->image.channels; channel++)
        FOR_ALL_LANES (i)
            texels->values[channel][i] &= -(uint32_t)(indexes[i] < size);
}

static void read_flat(const struct lanes *lanes, const struct op *op, const struct opened_image *opened,
                      struct texels *texels)
{
    memset(texels->offsets, 0, sizeof texels->offsets);
    texels->blends = 0;
    for (uint32_t axis = 0; axis < 2; axis++)
        place_along(&opened->image, axis, place_data(lanes, image_source(op, IMAGE_POSITION + axis)), texels);
    if (texels->blends)
        blend(opened, texels);
    else
        pick(opened, opened->image.filters_texels, texels);
}

static bool suits(const struct opened_image *opened, bool by_index)
{
    const struct image *image = &opened->image;
    const struct image_layout *layout = &image->layout;
    uint64_t end = texel_offset(layout, layout->size[0], layout->size[1] - 1, 0);
    bool is_unsigned = image->type == TYPE_u8 || image->type == TYPE_u16;
    if (!layout->size[0] || layout->pitch > UINT32_MAX || end > min_u64(opened->bytes, UINT32_MAX) ||
        (!is_unsigned && type_bits(image->type) != 32) || image->reading == READ_SRGB)
        return false;
    if (by_index)
        return image->shape == SHAPE_BUFFER;
    return image->shape == SHAPE_FLAT && image->levels == 1 && !image->first_layer && !image->filters_levels &&
           (!image->is_normalized || max_u64(layout->size[0], layout->size[1]) <= FINE_SIZE) &&
           (!image->filters_texels || image->type == TYPE_f32 || image->reading == READ_NORMALIZED);
}

bool FOR_BACKEND(fetch)(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const uint64_t *handles = place_data(lanes, image_source(op, IMAGE_HANDLE));
    uint64_t handle = handles[lowest_bit(mask)], differences = 0;
    bool by_index = op->instruction->second_type == TYPE_s32;
    struct opened_image opened;
    FOR_ALL_LANES (i)
        differences |= (handles[i] ^ handle) & (uint64_t)lane_is_set(mask, i);
    if (differences || !open_image(lanes, op, handle, &opened) || !suits(&opened, by_index))
        return fetch_by_lane(lanes, op, mask);
    struct texels texels;
    texels.refused = 0;
    if (by_index)
        read_buffer(&opened, place_data(lanes, image_source(op, IMAGE_POSITION)), &texels);
    else
        read_flat(lanes, op, &opened, &texels);
    uint32_t served = mask & ~texels.refused;
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        if (channel < opened.image.channels)
            WRITE_LANES(uint32_t, place_data(lanes, op->places[channel]), served, texels.values[channel][i]);
        else
            WRITE_LANES(uint32_t, place_data(lanes, op->places[channel]), served, 0);
    }
    write_predicate(lanes, op->places[CHANNELS], served, ALL_LANES);
    return served == mask || fetch_by_lane(lanes, op, mask & ~served);
}
