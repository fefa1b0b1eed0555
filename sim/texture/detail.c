/* Chooses the mipmap level. The rule for gradients follows the hardware's estimates, but not each of its roundings. */
#include <math.h>

#include "isa/arith/float.h"
#include "sim/texture/cube.h"
#include "sim/texture/sampling.h"

enum { GRADIENT_BITS = 10 };

static double keep_bits(double value, uint32_t bits)
{
    return f64_from_bits(f64_bits(value) & ~low_bits(53 - bits));
}

static double estimate_length(const double vector[AXES])
{
    double x = fabs(vector[0]), y = fabs(vector[1]), z = fabs(vector[2]);
    double longest = fmax(fmax(x, y), z), shortest = fmin(fmin(x, y), z);
    double middle = fmax(fmin(x, y), fmin(fmax(x, y), z));
    return longest + middle * 11 / 32 + shortest / 4;
}

/* Makes it the step between two points on the cube, whose sides are 1 long. */
static void project_gradient(const struct request *request, double gradient[AXES])
{
    uint32_t moved[AXES];
    double from[AXES], to[AXES];
    for (uint32_t axis = 0; axis < AXES; axis++)
        moved[axis] = f32_bits(f32_from_bits(request->position[axis]) + (float)gradient[axis]);
    cube_face(request->position, from);
    cube_face(moved, to);
    for (uint32_t axis = 0; axis < AXES; axis++)
        gradient[axis] = (to[axis] - from[axis]) / 2;
}

static void gradient_in_texels(const struct image *image, const struct request *request, uint32_t which,
                               double gradient[AXES])
{
    for (uint32_t axis = 0; axis < AXES; axis++)
        gradient[axis] = f32_from_bits(request->detail[which * AXES + axis]);
    bool is_cube = image->shape == SHAPE_CUBE;
    if (is_cube)
        project_gradient(request, gradient);
    for (uint32_t axis = 0; axis < AXES; axis++)
        gradient[axis] = isnan(gradient[axis])
                             ? 0
                             : keep_bits(gradient[axis], GRADIENT_BITS) * image->layout.size[is_cube ? 0 : axis];
}

/* Of the middle of the lengths that share the leading bits. */
static int32_t logarithm(double length)
{
    if (!isnormal(length))
        return fixed_level(length == 0 ? -INFINITY : INFINITY);
    int32_t exponent = ilogb(length);
    double step = floor(ldexp(length, FRACTION_BITS - exponent));
    double fraction = step == WHOLE ? 0 : fmin(round(log2((step + 0.5) / WHOLE) * WHOLE), WHOLE - 1);
    return exponent * WHOLE + (int32_t)fraction;
}

/* From the longest of a pixel's two sides and, shortened by about the root of 2, its two diagonals. */
static int32_t level_from_gradients(const struct image *image, const struct request *request)
{
    double across[AXES], down[AXES], rising[AXES], falling[AXES];
    gradient_in_texels(image, request, 0, across);
    gradient_in_texels(image, request, 1, down);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        rising[axis] = across[axis] - down[axis];
        falling[axis] = across[axis] + down[axis];
    }
    double side = fmax(estimate_length(across), estimate_length(down));
    double length = fmax(side, fmax(estimate_length(rising), estimate_length(falling)) * 11 / 16);
    return logarithm(length);
}

uint32_t level_of_detail(const struct image *image, const struct request *request)
{
    if (image->levels == 1)
        return 0;
    int64_t level = request->mode == MOD_level  ? fixed_level(f32_from_bits(request->detail[0]))
                    : request->mode == MOD_grad ? level_from_gradients(image, request)
                                                : INT32_MIN;
    level += image->level_bias;
    level = level > image->highest_level ? image->highest_level : level;
    level = level < image->lowest_level ? image->lowest_level : level;
    return (uint32_t)clamp_i64(level, 0, (int64_t)(image->levels - 1) * WHOLE);
}
