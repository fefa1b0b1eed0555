/* Samplers, and the image functions. Coordinates are made (x, y, slice), whatever the kind of image. */

enum { ADDRESSING_BITS = 7 << SAMPLER_ADDRESSING_SHIFT };

INTRINSIC constant void *__translate_sampler_initializer(int bits)
{
    return (constant void *)(ulong)bits;
}

/* The one or two texels that a coordinate takes along an axis. */
struct taps {
    int first, second;
    float weight; /* of the second */
};

HELPER int confine(uint sampler, int index, int size)
{
    switch (sampler & ADDRESSING_BITS) {
    case CLK_ADDRESS_CLAMP: return index;
    case CLK_ADDRESS_REPEAT: return index < 0 ? index + size : index >= size ? index - size : index;
    default: return clamp(index, 0, size - 1);
    }
}

HELPER struct taps find_taps(uint sampler, float at, int size)
{
    if ((sampler & ADDRESSING_BITS) == CLK_ADDRESS_REPEAT)
        at -= floor(at);
    else if ((sampler & ADDRESSING_BITS) == CLK_ADDRESS_MIRRORED_REPEAT)
        at = fabs(at - 2 * rint(at / 2));
    if (sampler & SAMPLER_NORMALIZED)
        at *= size;
    if (sampler & SAMPLER_LINEAR)
        at -= 0.5f;
    at = clamp(at, -1.0f, (float)size);
    int index = (int)floor(at);
    return (struct taps){confine(sampler, index, size), confine(sampler, index + 1, size), at - index};
}

HELPER float4 blend_texels(descriptor image, uint dimensions, struct taps x, struct taps y, struct taps z)
{
    float4 sum = 0;
    for (uint corner = 0; corner < 1 << dimensions; corner++) {
        int3 at = {corner & 1 ? x.second : x.first, corner & 2 ? y.second : y.first, corner & 4 ? z.second : z.first};
        float weight = (corner & 1 ? x.weight : 1 - x.weight) * (corner & 2 ? y.weight : 1 - y.weight) *
                       (corner & 4 ? z.weight : 1 - z.weight);
        sum += weight * as_float4(read_texel(image, at));
    }
    return sum;
}

BUILTIN static uint4 sample(descriptor image, uint sampler, uint dimensions, float3 at)
{
    struct taps layer = {(int)clamp(rint(at.z), 0.0f, image->slices - 1.0f)};
    struct taps x = find_taps(sampler, at.x, image->width);
    struct taps y = dimensions >= 2 ? find_taps(sampler, at.y, image->height) : (struct taps){0};
    struct taps z = dimensions == 3 ? find_taps(sampler, at.z, image->slices) : layer;
    if ((sampler & SAMPLER_LINEAR) && image->format.encoding > ENCODING_SIGNED)
        return as_uint4(blend_texels(image, dimensions, x, y, z));
    return read_texel(image, (int3)(x.first, y.first, z.first));
}

BUILTIN static uint4 sample(descriptor image, uint sampler, uint dimensions, int3 at)
{
    return read_texel(image, (int3)(confine(sampler, at.x, image->width),
                                    dimensions >= 2 ? confine(sampler, at.y, image->height) : 0,
                                    confine(dimensions == 3 ? sampler : 0, at.z, image->slices)));
}

#define DESCRIPTOR(image) ((descriptor)ADDRESS_OF(image))

/* How each kind of image spreads its coordinates `c` over a vector of three. */
#define LINE(vector) (vector)(c, 0, 0)
#define LINES(vector) (vector)(c.x, 0, c.y)
#define PLANE(vector) (vector)(c, 0)
#define VOLUME(vector) c.xyz

/* A colour is the `part` of four of the `scalar` type. */
#define SAMPLED_READ(number, kind, dimensions, width, PLACE, name, colour, scalar, part)                          \
    BUILTIN colour read_##name(read_only kind image, sampler_t sampler, number##width c)                          \
    {                                                                                                             \
        return as_##scalar##4(sample(DESCRIPTOR(image), ADDRESS_OF(sampler), dimensions, PLACE(number##3))).part; \
    }

#define PLAIN_READ(access, kind, dimensions, width, PLACE, name, colour, scalar, part) \
    BUILTIN colour read_##name(access kind image, int##width c)                        \
    {                                                                                  \
        return as_##scalar##4(read_texel(DESCRIPTOR(image), PLACE(int3))).part;        \
    }

#define WRITE(access, kind, dimensions, width, PLACE, name, colour, scalar, part)  \
    BUILTIN void write_##name(access kind image, int##width c, colour value)       \
    {                                                                              \
        write_texel(DESCRIPTOR(image), PLACE(int3), as_uint4((scalar##4)(value))); \
    }

#define UNSAMPLED(...)                  \
    PLAIN_READ(read_only, __VA_ARGS__)  \
    PLAIN_READ(read_write, __VA_ARGS__) \
    WRITE(write_only, __VA_ARGS__)      \
    WRITE(read_write, __VA_ARGS__)

#define SAMPLED(...)               \
    UNSAMPLED(__VA_ARGS__)         \
    SAMPLED_READ(int, __VA_ARGS__) \
    SAMPLED_READ(float, __VA_ARGS__)

#define OF_COLOURS(ACCESSES, ...)                      \
    ACCESSES(__VA_ARGS__, imagef, float4, float, xyzw) \
    ACCESSES(__VA_ARGS__, imagei, int4, int, xyzw)     \
    ACCESSES(__VA_ARGS__, imageui, uint4, uint, xyzw)

OF_COLOURS(UNSAMPLED, image1d_buffer_t, 1, , LINE)
OF_COLOURS(SAMPLED, image1d_t, 1, , LINE)
OF_COLOURS(SAMPLED, image1d_array_t, 1, 2, LINES)
OF_COLOURS(SAMPLED, image2d_t, 2, 2, PLANE)
OF_COLOURS(SAMPLED, image2d_array_t, 2, 4, VOLUME)
OF_COLOURS(SAMPLED, image3d_t, 3, 4, VOLUME)
SAMPLED(image2d_depth_t, 2, 2, PLANE, imagef, float, float, x)
SAMPLED(image2d_array_depth_t, 2, 4, VOLUME, imagef, float, float, x)

#define QUERY_WITH(access, kind, result, name, value)  \
    BUILTIN result get_image_##name(access kind image) \
    {                                                  \
        descriptor d = DESCRIPTOR(image);              \
        return value;                                  \
    }

#define QUERY(...)                      \
    QUERY_WITH(read_only, __VA_ARGS__)  \
    QUERY_WITH(write_only, __VA_ARGS__) \
    QUERY_WITH(read_write, __VA_ARGS__)

#define LINE_QUERIES(kind)                           \
    QUERY(kind, int, width, d->width)                \
    QUERY(kind, int, channel_order, d->format.order) \
    QUERY(kind, int, channel_data_type, d->format.type)

#define PLANE_QUERIES(kind)             \
    LINE_QUERIES(kind)                  \
    QUERY(kind, int, height, d->height) \
    QUERY(kind, int2, dim, (int2)(d->width, d->height))

LINE_QUERIES(image1d_t)
LINE_QUERIES(image1d_buffer_t)
LINE_QUERIES(image1d_array_t)
PLANE_QUERIES(image2d_t)
PLANE_QUERIES(image2d_depth_t)
PLANE_QUERIES(image2d_array_t)
PLANE_QUERIES(image2d_array_depth_t)
LINE_QUERIES(image3d_t)
QUERY(image3d_t, int, height, d->height)
QUERY(image3d_t, int, depth, d->slices)
QUERY(image3d_t, int4, dim, (int4)(d->width, d->height, d->slices, 0))
QUERY(image1d_array_t, size_t, array_size, d->slices)
QUERY(image2d_array_t, size_t, array_size, d->slices)
QUERY(image2d_array_depth_t, size_t, array_size, d->slices)
