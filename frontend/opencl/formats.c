/* The formats of images: every pair of an order and a type from these two tables that the specification allows. */
#include "frontend/opencl/memory.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

#include "frontend/opencl/memory.h"
#include "isa/arith/float.h"

enum { ZERO = SOURCE_ZERO, ONE = SOURCE_ONE };

/* The types that an order can have. */
enum takes { TAKES_ANY, TAKES_BYTES, TAKES_FRACTIONS, TAKES_DEPTHS, TAKES_SRGB };

static const struct order {
    cl_channel_order order;
    enum takes takes;
    uint32_t channels;
    uint32_t sources[4], components[4]; /* as in struct texel_format */
} orders[] = {
    {CL_R, TAKES_ANY, 1, {0, ZERO, ZERO, ONE}, {0}},        {CL_A, TAKES_ANY, 1, {ZERO, ZERO, ZERO, 0}, {3}},
    {CL_RG, TAKES_ANY, 2, {0, 1, ZERO, ONE}, {0, 1}},       {CL_RA, TAKES_ANY, 2, {0, ZERO, ZERO, 1}, {0, 3}},
    {CL_RGBA, TAKES_ANY, 4, {0, 1, 2, 3}, {0, 1, 2, 3}},    {CL_BGRA, TAKES_BYTES, 4, {2, 1, 0, 3}, {2, 1, 0, 3}},
    {CL_ARGB, TAKES_BYTES, 4, {1, 2, 3, 0}, {3, 0, 1, 2}},  {CL_ABGR, TAKES_BYTES, 4, {3, 2, 1, 0}, {3, 2, 1, 0}},
    {CL_INTENSITY, TAKES_FRACTIONS, 1, {0, 0, 0, 0}, {0}},  {CL_LUMINANCE, TAKES_FRACTIONS, 1, {0, 0, 0, ONE}, {0}},
    {CL_DEPTH, TAKES_DEPTHS, 1, {0, ZERO, ZERO, ONE}, {0}}, {CL_sRGBA, TAKES_SRGB, 4, {0, 1, 2, 3}, {0, 1, 2, 3}},
    {CL_sBGRA, TAKES_SRGB, 4, {2, 1, 0, 3}, {2, 1, 0, 3}},
};

static const struct channel_type {
    cl_channel_type type;
    uint32_t bytes;
    enum channel_encoding encoding;
} channel_types[] = {
    {CL_UNORM_INT8, 1, ENCODING_UNORM},        {CL_UNORM_INT16, 2, ENCODING_UNORM},
    {CL_SNORM_INT8, 1, ENCODING_SNORM},        {CL_SNORM_INT16, 2, ENCODING_SNORM},
    {CL_SIGNED_INT8, 1, ENCODING_SIGNED},      {CL_SIGNED_INT16, 2, ENCODING_SIGNED},
    {CL_SIGNED_INT32, 4, ENCODING_SIGNED},     {CL_UNSIGNED_INT8, 1, ENCODING_UNSIGNED},
    {CL_UNSIGNED_INT16, 2, ENCODING_UNSIGNED}, {CL_UNSIGNED_INT32, 4, ENCODING_UNSIGNED},
    {CL_HALF_FLOAT, 2, ENCODING_FLOAT},        {CL_FLOAT, 4, ENCODING_FLOAT},
};

static bool go_together(const struct order *order, const struct channel_type *type)
{
    switch (order->takes) {
    case TAKES_BYTES: return type->bytes == 1;
    case TAKES_FRACTIONS: return type->encoding > ENCODING_SIGNED;
    case TAKES_DEPTHS: return type->type == CL_UNORM_INT16 || type->type == CL_FLOAT;
    case TAKES_SRGB: return type->type == CL_UNORM_INT8;
    default: return true;
    }
}

/* Kernels cannot write sRGB. */
static bool suits(const struct order *order, cl_mem_object_type kind, cl_mem_flags flags)
{
    if (order->takes == TAKES_DEPTHS)
        return kind == CL_MEM_OBJECT_IMAGE2D || kind == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    return order->takes != TAKES_SRGB || (flags & CL_MEM_READ_ONLY);
}

/* Those with packed channels are OpenCL's, but not ours. */
static bool is_packed(const cl_image_format *format)
{
    cl_channel_order order = format->image_channel_order;
    cl_channel_type type = format->image_channel_data_type;
    return (order == CL_RGB || order == CL_RGBx) &&
           (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010);
}

cl_int describe_format(const cl_image_format *format, cl_mem_object_type kind, cl_mem_flags flags,
                       struct texel_format *described)
{
    if (!format)
        return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    const struct order *order = orders;
    const struct channel_type *type = channel_types;
    while (order < orders + COUNT_OF(orders) && order->order != format->image_channel_order)
        order++;
    while (type < channel_types + COUNT_OF(channel_types) && type->type != format->image_channel_data_type)
        type++;
    if (order == orders + COUNT_OF(orders) || type == channel_types + COUNT_OF(channel_types) ||
        !go_together(order, type))
        return is_packed(format) ? CL_IMAGE_FORMAT_NOT_SUPPORTED : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    *described = (struct texel_format){.order = order->order,
                                       .type = type->type,
                                       .channels = order->channels,
                                       .channel_bytes = type->bytes,
                                       .encoding = type->encoding,
                                       .is_srgb = order->takes == TAKES_SRGB};
    memcpy(described->sources, order->sources, sizeof order->sources);
    memcpy(described->components, order->components, sizeof order->components);
    return suits(order, kind, flags) ? CL_SUCCESS : CL_IMAGE_FORMAT_NOT_SUPPORTED;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type kind, cl_uint room,
                                  cl_image_format *formats, cl_uint *count)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if ((flags & ~(DEVICE_ACCESS | HOST_ACCESS | HOST_POINTER_USE | CL_MEM_KERNEL_READ_AND_WRITE)) ||
        kind < CL_MEM_OBJECT_IMAGE2D || kind > CL_MEM_OBJECT_IMAGE1D_BUFFER || (formats && !room))
        return CL_INVALID_VALUE;
    cl_uint found = 0;
    for (const struct order *order = orders; order < orders + COUNT_OF(orders); order++) {
        for (const struct channel_type *type = channel_types; type < channel_types + COUNT_OF(channel_types); type++) {
            if (!go_together(order, type) || !suits(order, kind, flags))
                continue;
            if (formats && found < room)
                formats[found] = (cl_image_format){order->order, type->type};
            found++;
        }
    }
    if (count)
        *count = found;
    return CL_SUCCESS;
}

static float linear_to_srgb(float value)
{
    return value < 0.0031308F ? 12.92F * value : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
}

static uint32_t quantise(float value, float least, uint32_t greatest)
{
    return isnan(value) ? 0 : (uint32_t)lrintf(fminf(fmaxf(value, least), 1) * (float)greatest);
}

static uint32_t encode_channel(const struct texel_format *format, uint32_t component, uint32_t bits)
{
    uint32_t most = low_bits(8 * format->channel_bytes);
    int32_t most_signed = (int32_t)(most / 2), integer = (int32_t)bits;
    float value = f32_from_bits(bits);
    switch (format->encoding) {
    case ENCODING_SIGNED: return integer > most_signed ? most_signed : integer < ~most_signed ? ~most_signed : integer;
    case ENCODING_UNORM: return quantise(format->is_srgb && component < 3 ? linear_to_srgb(value) : value, 0, most);
    case ENCODING_SNORM: return quantise(value, -1, most_signed);
    case ENCODING_FLOAT: return format->channel_bytes == 2 ? cl_half_from_float(value, CL_HALF_RTE) : bits;
    default: return min_u64(bits, most);
    }
}

void encode_texel(const struct texel_format *format, const void *colour, uint8_t *texel)
{
    for (uint32_t channel = 0; channel < format->channels; channel++) {
        uint32_t bits, component = format->components[channel];
        memcpy(&bits, (const char *)colour + component * sizeof bits, sizeof bits);
        bits = encode_channel(format, component, bits);
        memcpy(texel + channel * format->channel_bytes, &bits, format->channel_bytes);
    }
}
