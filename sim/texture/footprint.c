/* Finds the texels that a fetch reads, and their weights. */
#include <math.h>

#include "isa/arith/float.h"
#include "sim/texture/cube.h"
#include "sim/texture/sampling.h"

enum { OUTSIDE = -1 };

/* Beyond this a float is an even number, and so all the same to every address mode. */
#define FARTHEST 0x1p24

/* The two texels that a coordinate lies between, and the second one's share. */
struct span {
    int64_t texels[2];
    uint32_t fraction;
};

struct search {
    const struct image *image;
    const struct request *request;
    struct footprint *footprint;
    double position[AXES]; /* on a cube's face, from -1 to 1 */
    uint32_t axes, first_slice, face;
    bool interpolates, is_normalized, crosses_faces;
};

static int64_t modulo(int64_t value, int64_t period)
{
    return value >= 0 && value < period ? value : (value % period + period) % period;
}

static int64_t apply_mode(enum address_mode mode, int64_t texel, int64_t size)
{
    switch (mode) {
    case ADDRESS_WRAP: return modulo(texel, size);
    case ADDRESS_CLAMP: return clamp_i64(texel, 0, size - 1);
    case ADDRESS_MIRROR: texel = modulo(texel, 2 * size); return texel < size ? texel : 2 * size - 1 - texel;
    default: return texel >= 0 && texel < size ? texel : OUTSIDE;
    }
}

static uint32_t coordinate_bits(const struct image *image, const struct image_layout *layout)
{
    uint64_t longest = max_u64(max_u64(layout->size[0], layout->size[1]), 2 * (uint64_t)layout->size[2]);
    return COORDINATE_BITS + (longest > FINE_SIZE) + (longest > (image->levels > 1 ? 2 : 8) * (uint64_t)FINE_SIZE);
}

/* In texels, rounded down to one bit more than FRACTION_BITS. */
static int64_t fixed_position(const struct search *search, uint32_t axis, const struct image_layout *layout)
{
    if (!search->is_normalized)
        return (int64_t)floor(search->position[axis] * 2 * WHOLE);
    uint32_t bits = coordinate_bits(search->image, layout);
    bool is_signed = search->image->shape == SHAPE_CUBE;
    int128 position = (int64_t)floor(search->position[axis] * (double)bit(bits - is_signed));
    position += is_signed ? bit(bits - 1) : 0;
    return (int64_t)(position * layout->size[axis] >> (bits - FRACTION_BITS - 1));
}

static struct span find_span(const struct search *search, uint32_t axis, const struct image_layout *layout)
{
    const struct request *request = search->request;
    int64_t size = layout->size[axis];
    enum address_mode mode = search->image->modes[axis];
    if (!search->is_normalized && mode != ADDRESS_BORDER)
        mode = ADDRESS_CLAMP;
    int64_t at = fixed_position(search, axis, layout);
    at = search->interpolates ? ((at + 1) >> 1) - WHOLE / 2 : (at >> 1) & -WHOLE;
    at += WHOLE * sign_extend((uint32_t)request->offsets[axis], request->gathers ? GATHER_OFFSET_BITS : OFFSET_BITS);
    if (search->crosses_faces) {
        at = clamp_i64(at, -WHOLE / 2, size * WHOLE - WHOLE / 2);
        return (struct span){{at >> FRACTION_BITS, (at >> FRACTION_BITS) + 1}, at & (WHOLE - 1)};
    }
    if (mode == ADDRESS_CLAMP && !request->gathers)
        at = clamp_i64(at, 0, (size - 1) * WHOLE);
    int64_t first = at >> FRACTION_BITS;
    return (struct span){{apply_mode(mode, first, size), apply_mode(mode, first + 1, size)}, at & (WHOLE - 1)};
}

static uint64_t place_texel(const struct search *search, const struct image_level *level, struct face_texel texel,
                            int64_t z)
{
    if (texel.x == OUTSIDE || texel.y == OUTSIDE || z == OUTSIDE)
        return BORDER_TEXEL;
    return level->offset +
           texel_offset(&level->layout, texel.x, texel.y, (uint64_t)search->first_slice + texel.face + z);
}

void share_missing_weight(struct tap quad[QUAD])
{
    for (uint32_t i = 0; i < QUAD; i++) {
        if (!quad[i].is_missing)
            continue;
        uint32_t third = (quad[i].weight + 1) / 3;
        for (uint32_t other = 1; other < QUAD; other++) {
            quad[i ^ other].weight += other == QUAD - 1 ? quad[i].weight - 2 * third : third;
            quad[i ^ other].counts = true;
        }
        quad[i].weight = 0;
        quad[i].counts = false;
    }
}

static void place_across_faces(const struct search *search, const struct image_level *level, const struct span *spans,
                               struct tap *taps)
{
    int64_t size = level->layout.size[0];
    for (uint32_t i = 0; i < QUAD; i++) {
        struct face_texel texel = {search->face, spans[0].texels[i % 2], spans[1].texels[i / 2]};
        bool beyond_x = texel.x < 0 || texel.x >= size, beyond_y = texel.y < 0 || texel.y >= size;
        taps[i].is_missing = beyond_x && beyond_y;
        if (!taps[i].is_missing)
            taps[i].offset = place_texel(search, level, beyond_x || beyond_y ? cube_cross_edge(texel, size) : texel, 0);
    }
    share_missing_weight(taps);
}

static void add_quad(const struct search *search, const struct image_level *level, const struct span *spans, int64_t z,
                     uint32_t weight)
{
    struct tap *taps = search->footprint->taps + search->footprint->count;
    search->footprint->count += QUAD;
    split_weight(weight, spans[0].fraction, spans[1].fraction, &taps[0].weight, &taps[1].weight, &taps[2].weight,
                 &taps[3].weight);
    for (uint32_t i = 0; i < QUAD; i++) {
        struct face_texel texel = {search->face, spans[0].texels[i % 2], spans[1].texels[i / 2]};
        taps[i].counts = weight && (i % 2 == 0 || spans[0].fraction) && (i / 2 == 0 || spans[1].fraction);
        taps[i].is_missing = false;
        taps[i].offset = search->crosses_faces ? BORDER_TEXEL : place_texel(search, level, texel, z);
    }
    if (search->crosses_faces)
        place_across_faces(search, level, spans, taps);
}

static void add_level(const struct search *search, uint32_t number, uint32_t weight)
{
    struct image_level level = image_level(search->image->layout, number);
    struct span spans[AXES] = {0};
    for (uint32_t axis = 0; axis < search->axes; axis++)
        spans[axis] = find_span(search, axis, &level.layout);
    uint32_t front = part_of(weight, WHOLE - spans[2].fraction);
    add_quad(search, &level, spans, spans[2].texels[0], front);
    if (spans[2].fraction)
        add_quad(search, &level, spans, spans[2].texels[1], weight - front);
}

static void find_position(struct search *search)
{
    const struct request *request = search->request;
    if (search->image->shape == SHAPE_CUBE) {
        double direction[AXES];
        search->face = cube_face(request->position, direction);
        struct face_vector on_face = cube_turn(search->face, direction);
        search->position[0] = on_face.s;
        search->position[1] = on_face.t;
    } else {
        for (uint32_t axis = 0; axis < AXES; axis++) {
            float position = f32_from_bits(request->position[axis]);
            search->position[axis] = isnormal(position) || isinf(position) ? position : 0;
        }
    }
    for (double *position = search->position; position < search->position + AXES; position++)
        *position = *position < -FARTHEST ? -FARTHEST : *position > FARTHEST ? FARTHEST : *position;
}

/* Integer coordinates know no address mode and no filter. */
static void find_texel(const struct image *image, const struct request *request, struct footprint *footprint)
{
    uint32_t number = request->mode == MOD_level ? request->detail[0] : 0, at[AXES];
    if (number >= image->levels || request->layer >= image->layers)
        return;
    struct image_level level = image_level(image->layout, number);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        at[axis] = request->position[axis];
        if (image->shape != SHAPE_BUFFER)
            at[axis] += (uint32_t)sign_extend((uint32_t)request->offsets[axis], OFFSET_BITS);
        if (request->mode == MOD_level)
            at[axis] = clamp_i64((int32_t)at[axis], 0, (int64_t)level.layout.size[axis] - 1);
        if (at[axis] >= level.layout.size[axis])
            return;
    }
    uint64_t slice = (uint64_t)image->first_layer + request->layer + at[2];
    footprint->taps[footprint->count++] =
        (struct tap){level.offset + texel_offset(&level.layout, at[0], at[1], slice), WHOLE, .counts = true};
}

static enum image_shape shape_wanted(const struct request *request)
{
    if (request->geometry == MOD_1d && request->has_integer_position)
        return SHAPE_BUFFER;
    return geometry_is_cube(request->geometry) ? SHAPE_CUBE : request->geometry == MOD_3d ? SHAPE_SOLID : SHAPE_FLAT;
}

void find_footprint(const struct image *image, const struct request *request, struct footprint *footprint)
{
    footprint->count = 0;
    if (image->shape != shape_wanted(request))
        return;
    if (request->has_integer_position) {
        find_texel(image, request, footprint);
        return;
    }
    bool is_cube = image->shape == SHAPE_CUBE, interpolates = image->filters_texels || request->gathers;
    uint32_t layer = image->first_layer + min_u64(request->layer, image->layers - 1);
    struct search search = {image,
                            request,
                            footprint,
                            .first_slice = is_cube ? layer * CUBE_FACES : layer,
                            .interpolates = interpolates,
                            .is_normalized = image->is_normalized || is_cube,
                            .crosses_faces = is_cube && image->is_seamless && interpolates};
    /* A plain 1D fetch is a 2D one along the top edge of the first row. */
    search.axes = image->shape == SHAPE_SOLID ? AXES : request->geometry == MOD_a1d ? 1 : 2;
    find_position(&search);
    uint32_t level = request->gathers ? 0 : level_of_detail(image, request);
    if (!image->filters_levels)
        level = (level + WHOLE / 2) & -WHOLE;
    add_level(&search, level / WHOLE, WHOLE - level % WHOLE);
    if (level % WHOLE)
        add_level(&search, level / WHOLE + 1, level % WHOLE);
    if (!interpolates && !image->filters_levels)
        footprint->count = 1;
}
