/* Reading and writing one texel, in any format. A colour is four floats or four integers, passed as their bits. */

typedef constant struct image_descriptor *descriptor;
typedef constant struct texel_format *format;

HELPER global void *texel_address(descriptor image, int3 at)
{
    uint bytes = image->format.channels * image->format.channel_bytes;
    return (global void *)(image->data + at.z * image->slice_pitch + at.y * image->row_pitch + (ulong)at.x * bytes);
}

HELPER bool is_inside(descriptor image, int3 at)
{
    return (uint)at.x < image->width && (uint)at.y < image->height && (uint)at.z < image->slices;
}

HELPER uint4 load_channels(format format, const global void *texel)
{
    uint4 words = 0;
    switch (format->channels * format->channel_bytes) {
    case 1: words.x = *(const global uchar *)texel; break;
    case 2: words.x = *(const global ushort *)texel; break;
    case 4: words.x = *(const global uint *)texel; break;
    case 8: words.xy = *(const global uint2 *)texel; break;
    default: return *(const global uint4 *)texel;
    }
    return format->channel_bytes == 1   ? convert_uint4(as_uchar4(words.x))
           : format->channel_bytes == 2 ? convert_uint4(as_ushort4(words.xy))
                                        : words;
}

HELPER void store_channels(format format, global void *texel, uint4 words)
{
    if (format->channel_bytes == 1)
        words.x = as_uint(convert_uchar4(words));
    else if (format->channel_bytes == 2)
        words.xy = as_uint2(convert_ushort4(words));
    switch (format->channels * format->channel_bytes) {
    case 1: *(global uchar *)texel = words.x; break;
    case 2: *(global ushort *)texel = words.x; break;
    case 4: *(global uint *)texel = words.x; break;
    case 8: *(global uint2 *)texel = words.xy; break;
    default: *(global uint4 *)texel = words;
    }
}

HELPER uint unused_bits(format format)
{
    return 32 - 8 * format->channel_bytes;
}

HELPER float half_to_float(uint bits)
{
    float value;
    __asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((ushort)bits));
    return value;
}

HELPER uint float_to_half(float value)
{
    ushort bits;
    __asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#define ON_EACH(function, v) function(v.x), function(v.y), function(v.z), function(v.w)

/* Multiplying by a rounded reciprocal is within 1.5 ulp, and gives exactly 1 for the greatest value of each size. */
HELPER float4 normalise(float4 value, uint greatest)
{
    return value * (greatest == UCHAR_MAX   ? 1.0f / UCHAR_MAX
                    : greatest == USHRT_MAX ? 1.0f / USHRT_MAX
                    : greatest == CHAR_MAX  ? 1.0f / CHAR_MAX
                                            : 1.0f / SHRT_MAX);
}

HELPER uint4 decode(format format, uint4 channels)
{
    uint unused = unused_bits(format);
    int4 extended = as_int4(channels << unused) >> unused;
    switch (format->encoding) {
    case ENCODING_SIGNED: return as_uint4(extended);
    case ENCODING_UNORM: return as_uint4(normalise(convert_float4(channels), UINT_MAX >> unused));
    case ENCODING_SNORM: return as_uint4(fmax(normalise(convert_float4(extended), INT_MAX >> unused), -1.0f));
    case ENCODING_FLOAT: return unused ? as_uint4((float4)(ON_EACH(half_to_float, channels))) : channels;
    default: return channels;
    }
}

/* A NaN becomes 0. */
HELPER uint4 quantise(float4 value, float least, uint greatest)
{
    value = clamp(select(value, 0.0f, isnan(value)), least, 1.0f);
    return as_uint4(convert_int4(rint(value * greatest)));
}

HELPER uint4 encode(format format, uint4 colour)
{
    uint unused = unused_bits(format);
    switch (format->encoding) {
    case ENCODING_SIGNED: return as_uint4(clamp(as_int4(colour), INT_MIN >> unused, INT_MAX >> unused));
    case ENCODING_UNORM: return quantise(as_float4(colour), 0, UINT_MAX >> unused);
    case ENCODING_SNORM: return quantise(as_float4(colour), -1, INT_MAX >> unused);
    case ENCODING_FLOAT: return unused ? (uint4)(ON_EACH(float_to_half, as_float4(colour))) : colour;
    default: return min(colour, UINT_MAX >> unused);
    }
}

HELPER uint pick(uint4 values, uint source, uint one)
{
    return source == 0            ? values.x
           : source == 1          ? values.y
           : source == 2          ? values.z
           : source == 3          ? values.w
           : source == SOURCE_ONE ? one
                                  : 0;
}

HELPER uint4 arrange(uint4 values, constant uint *sources, uint one)
{
    if (sources[0] == 0 && sources[1] == 1 && sources[2] == 2 && sources[3] == 3)
        return values;
    return (uint4)(pick(values, sources[0], one), pick(values, sources[1], one), pick(values, sources[2], one),
                   pick(values, sources[3], one));
}

HELPER float3 srgb_to_linear(float3 c)
{
    float3 curved = select(native_powr((c + 0.055f) * (1 / 1.055f), (float3)2.4f), 1.0f, c == 1.0f);
    return select(curved, c * (1 / 12.92f), c <= 0.04045f);
}

/* Outside the image every channel is 0, which makes the border colour of each order. */
static __attribute__((noinline)) uint4 read_texel(descriptor image, int3 at)
{
    format format = &image->format;
    uint4 channels = is_inside(image, at) ? decode(format, load_channels(format, texel_address(image, at))) : 0;
    uint4 colour = arrange(channels, format->sources, format->encoding <= ENCODING_SIGNED ? 1 : as_uint(1.0f));
    if (format->is_srgb)
        colour.xyz = as_uint3(srgb_to_linear(as_float3(colour.xyz)));
    return colour;
}

/* A GPU drops a write outside the image. */
static __attribute__((noinline)) void write_texel(descriptor image, int3 at, uint4 colour)
{
    format format = &image->format;
    if (is_inside(image, at))
        store_channels(format, texel_address(image, at), encode(format, arrange(colour, format->components, 0)));
}
