/* Images and samplers, against the formulas of the specification. */
#include <math.h>

#include "tests/opencl/support.h"

enum { WIDTH = 5, HEIGHT = 4, DEPTH = 3, POINTS = 64 };

static struct host host;
static float volume[DEPTH][HEIGHT][WIDTH];

static cl_mem create(cl_mem_flags flags, cl_image_format format, cl_image_desc desc, void *texels)
{
    cl_int code;
    cl_mem image =
        clCreateImage(host.context, flags | (texels ? CL_MEM_COPY_HOST_PTR : 0), &format, &desc, texels, &code);
    OK(code);
    return image;
}

/* The index that an addressing mode makes of any whole number; -1 for the border. */
static int address(cl_addressing_mode mode, int index, int size)
{
    int turn = (index % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case CL_ADDRESS_REPEAT: return turn % size;
    case CL_ADDRESS_MIRRORED_REPEAT: return turn < size ? turn : 2 * size - 1 - turn;
    case CL_ADDRESS_CLAMP: return index < 0 || index >= size ? -1 : index;
    default: return index < 0 ? 0 : index < size ? index : size - 1;
    }
}

static double sample(cl_addressing_mode mode, bool is_linear, const float *point)
{
    static const int sizes[] = {WIDTH, HEIGHT, DEPTH};
    double sum = 0;
    for (int corner = 0; corner < (is_linear ? 8 : 1); corner++) {
        int at[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            double u = (double)point[axis] * sizes[axis] - (is_linear ? 0.5 : 0),
                   index = floor(u) + (corner >> axis & 1);
            weight *= is_linear ? 1 - fabs(u - index) : 1;
            at[axis] = address(mode, (int)index, sizes[axis]);
        }
        sum += at[0] < 0 || at[1] < 0 || at[2] < 0 ? 0 : weight * volume[at[2]][at[1]][at[0]];
    }
    return sum;
}

TEST(every_sampler)
{
    uint32_t random = 3;
    cl_float4 points[POINTS], got[POINTS];
    for (size_t i = 0; i < sizeof volume / sizeof(float); i++)
        ((float *)volume)[i] = (float)(next_random(&random) % 100);
    for (size_t i = 0; i < 4 * POINTS; i++)
        points[i / 4].s[i % 4] =
            (float)(2 * (next_random(&random) % 1024) + 1) / (i < POINTS ? 512 : 2048) - (i < POINTS ? 1.5F : 0);
    cl_mem image = create(0, (cl_image_format){CL_R, CL_FLOAT},
                          (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, WIDTH, HEIGHT, .image_depth = DEPTH}, volume);
    for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++) {
        for (cl_filter_mode filter = CL_FILTER_NEAREST; filter <= CL_FILTER_LINEAR; filter++) {
            cl_sampler sampler = clCreateSamplerWithProperties(
                host.context,
                (cl_sampler_properties[]){CL_SAMPLER_ADDRESSING_MODE, mode, CL_SAMPLER_FILTER_MODE, filter, 0}, NULL);
            cl_mem data = host_buffer(&host, sizeof points, points);
            cl_kernel kernel = BIND(&host, "sample_volume", image, data);
            SET_ARGUMENT(kernel, 2, sampler);
            run_line(&host, kernel, POINTS, POINTS);
            host_read(&host, data, sizeof got, got);
            for (int i = 0; i < POINTS; i++)
                assert_true(fabs(got[i].s[0] - sample(mode, filter == CL_FILTER_LINEAR, points[i].s)) < 1e-3 &&
                            fabsf(got[i].s[3] - 1) < 1e-6F);
        }
    }
}

/* The least and the greatest of what a channel stores, and whether those stand for -1 or 0, and 1. */
static const struct channel {
    cl_channel_type type;
    double least, greatest;
    bool is_normalised;
} channels[] = {
    {CL_UNORM_INT8, 0, UINT8_MAX, true},
    {CL_UNORM_INT16, 0, UINT16_MAX, true},
    {CL_SNORM_INT8, -INT8_MAX, INT8_MAX, true},
    {CL_SNORM_INT16, -INT16_MAX, INT16_MAX, true},
    {CL_SIGNED_INT8, INT8_MIN, INT8_MAX, false},
    {CL_SIGNED_INT16, INT16_MIN, INT16_MAX, false},
    {CL_SIGNED_INT32, INT32_MIN, INT32_MAX, false},
    {CL_UNSIGNED_INT8, 0, UINT8_MAX, false},
    {CL_UNSIGNED_INT16, 0, UINT16_MAX, false},
    {CL_UNSIGNED_INT32, 0, UINT32_MAX, false},
};

static double after_storing(cl_channel_type type, double value)
{
    for (const struct channel *channel = channels; channel < channels + COUNT_OF(channels); channel++) {
        double scale = channel->is_normalised ? channel->greatest : 1;
        if (channel->type == type)
            return fmin(fmax(rint(value * scale), channel->least), channel->greatest) / scale;
    }
    if (type != CL_HALF_FLOAT)
        return value;
    /* A half has 10 bits after its leading one, and no exponent below -14. */
    double step = exp2(fmax(logb(value), -14) - 10);
    return rint(value / step) * step;
}

/* What is read as red, green, blue and alpha. */
static const char *components_of(cl_channel_order order)
{
    switch (order) {
    case CL_R: return "r001";
    case CL_A: return "000a";
    case CL_RG: return "rg01";
    case CL_RA: return "r00a";
    case CL_INTENSITY: return "rrrr";
    case CL_LUMINANCE: return "rrr1";
    default: return "rgba";
    }
}

union component {
    float f;
    cl_int i;
    cl_uint u;
};

static double value_of(union component component, char kind)
{
    return kind == 'f' ? (double)component.f : kind == 'i' ? (double)component.i : (double)component.u;
}

/* Row 0 is filled by the host, and row 1 written by a kernel: both must store the same bytes. */
static void check_format(cl_image_format format)
{
    static const float fractions[] = {0.31F, -0.8F, 1, 7, 0, -1, 0.99F, -3};
    static const cl_int integers[] = {3, -200, 70000, 127, 0, -70000, 300, -1};
    cl_channel_type type = format.image_channel_data_type;
    char kind = type < CL_SIGNED_INT8 || type > CL_UNSIGNED_INT32 ? 'f' : type < CL_UNSIGNED_INT8 ? 'i' : 'u';
    union component given[8], got[8];
    memcpy(given, kind == 'f' ? (const void *)fractions : integers, sizeof given);
    cl_mem image = create(0, format, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 2, .image_height = 2}, NULL);
    cl_mem colours = host_buffer(&host, sizeof given, given);
    for (size_t x = 0; x < 2; x++)
        OK(clEnqueueFillImage(host.queue, image, given + 4 * x, (size_t[3]){x}, (size_t[]){1, 1, 1}, 0, NULL, NULL));
    run_line(&host,
             BIND(&host,
                  kind == 'f'   ? "round_trip_f"
                  : kind == 'i' ? "round_trip_i"
                                : "round_trip_ui",
                  image, colours),
             2, 2);
    host_read(&host, colours, sizeof got, got);
    for (int i = 0; i < 8; i++) {
        const char *names = "rgba", letter = components_of(format.image_channel_order)[i % 4],
                   *source = strchr(names, letter);
        double expected =
            source ? after_storing(type, value_of(given[i / 4 * 4 + (source - names)], kind)) : letter - '0';
        assert_true(fabs(value_of(got[i], kind) - expected) <= (fabs(expected) == 1 ? 0 : 2e-7));
    }
    uint8_t rows[2][32] = {0};
    OK(clEnqueueReadImage(host.queue, image, CL_TRUE, (size_t[3]){0}, (size_t[]){2, 2, 1}, sizeof *rows, 0, rows, 0,
                          NULL, NULL));
    assert_memory_equal(rows[0], rows[1], sizeof *rows);
    if (format.image_channel_order == CL_ARGB && type == CL_UNORM_INT8)
        assert_memory_equal(rows[1], ((uint8_t[]){255, 79, 0, 255}), 4);
}

TEST(every_format)
{
    cl_image_format formats[200];
    cl_uint count = 0;
    OK(clGetSupportedImageFormats(host.context, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D, 200, formats,
                                  &count));
    assert_in_range(count, 24, 200);
    for (cl_uint i = 0; i < count; i++)
        if (formats[i].image_channel_order != CL_DEPTH)
            check_format(formats[i]);
}

TEST(every_kind)
{
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_int numbers[24], got[6];
    for (int i = 0; i < 24; i++)
        numbers[i] = 100 + i;
    cl_mem buffer = host_buffer(&host, sizeof numbers, numbers), out = host_buffer(&host, sizeof got, NULL);
    cl_mem line = create(0, format, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 24, .buffer = buffer}, NULL);
    cl_mem lines = create(0, format, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 6, .image_array_size = 4}, NULL);
    cl_mem planes =
        create(0, format, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 2, .image_array_size = 3}, numbers);
    cl_mem srgb = create(CL_MEM_READ_ONLY, (cl_image_format){CL_sRGBA, CL_UNORM_INT8},
                         (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 1, .image_height = 1}, (uint8_t[4]){128});
    OK(clEnqueueCopyBufferToImage(host.queue, buffer, lines, 0, (size_t[3]){0}, (size_t[]){6, 4, 1}, 0, NULL, NULL));
    run_line(&host, BIND(&host, "read_kinds", line, lines, planes, srgb, out), 1, 1);
    host_read(&host, out, sizeof got, got);
    assert_memory_equal(got, ((cl_int[]){117, 100 + 3 * 6 + 2, 123, 100, 424}), 5 * sizeof *got);
    assert_true(fabs(got[5] - 1e6 * pow((128 / 255.0 + 0.055) / 1.055, 2.4)) < 3);

    size_t row_pitch, slice_pitch;
    OK(clEnqueueCopyImage(host.queue, lines, planes, (size_t[]){1, 2, 0}, (size_t[]){0, 0, 1}, (size_t[]){2, 2, 1}, 0,
                          NULL, NULL));
    const cl_int *mapped = clEnqueueMapImage(host.queue, planes, CL_TRUE, CL_MAP_READ, (size_t[]){1, 0, 1},
                                             (size_t[]){2, 2, 2}, &row_pitch, &slice_pitch, 0, NULL, NULL, NULL);
    assert_int_equal(mapped[row_pitch / sizeof *mapped], 100 + 3 * 6 + 2);
    assert_int_equal(mapped[slice_pitch / sizeof *mapped], 117);
    assert_int_equal(clEnqueueReadImage(host.queue, lines, CL_TRUE, (size_t[]){0, 4, 0}, (size_t[]){1, 1, 1}, 0, 0, got,
                                        0, NULL, NULL),
                     CL_INVALID_VALUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sampler),
        cmocka_unit_test(every_format),
        cmocka_unit_test(every_kind),
    };
    host = host_open(KERNELS("images.cl"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
