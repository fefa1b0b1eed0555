/* Blurs an image, over a range that the work-groups do not divide. */
#include "host.h"

enum { WIDTH = 100, HEIGHT = 75, CHANNELS = 4, RADIUS = 1, SIDE = 2 * RADIUS + 1 };

static const float weights[SIDE][SIDE] = {
    {0.0625F, 0.125F, 0.0625F}, {0.125F, 0.25F, 0.125F}, {0.0625F, 0.125F, 0.0625F}};
static uint8_t input[HEIGHT][WIDTH][CHANNELS], output[HEIGHT][WIDTH][CHANNELS];

static int clamp(int value, int size)
{
    return value < 0 ? 0 : value < size ? value : size - 1;
}

/* Either neighbour of a sum that falls half way is right. */
static bool is_right(int y, int x, int channel)
{
    float error = output[y][x][channel];
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            error -= weights[dy + RADIUS][dx + RADIUS] * input[clamp(y + dy, HEIGHT)][clamp(x + dx, WIDTH)][channel];
    return error >= -0.5F && error <= 0.5F;
}

static cl_mem create_image(const struct host *host, cl_mem_flags flags, void *pixels)
{
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
    cl_int code;
    cl_mem image = clCreateImage(host->context, flags, &format, &desc, pixels, &code);
    MUST(code);
    return image;
}

int main(void)
{
    uint32_t random = 1;
    for (size_t i = 0; i < sizeof input; i++)
        ((uint8_t *)input)[i] = next_random(&random) >> 16;

    struct host host = host_open("convolution.cl");
    cl_kernel kernel = host_kernel(&host, "convolve");
    cl_mem source = create_image(&host, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, input);
    cl_mem target = create_image(&host, CL_MEM_WRITE_ONLY, NULL), filter = host_buffer(&host, sizeof weights, weights);
    cl_int radius = RADIUS;
    SET_ARGUMENT(kernel, 0, source);
    SET_ARGUMENT(kernel, 1, target);
    SET_ARGUMENT(kernel, 2, filter);
    SET_ARGUMENT(kernel, 3, radius);
    const size_t origin[3] = {0}, size[3] = {WIDTH, HEIGHT, 1};
    double seconds = host_run(&host, kernel, 2, size, (size_t[]){16, 16});
    MUST(clEnqueueReadImage(host.queue, target, CL_TRUE, origin, size, 0, 0, output, 0, NULL, NULL));

    size_t wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int channel = 0; channel < CHANNELS; channel++)
                wrong += !is_right(y, x, channel);
    return verdict("convolution", wrong, seconds);
}
