#include "sim/texture/cube.h"

#include <math.h>

#include "isa/arith/evaluate.h"
#include "isa/arith/float.h"

/* Face 2a looks along axis a, and face 2a + 1 against it. */
static const struct {
    uint8_t s_axis, t_axis;
    int8_t s_sign, t_sign;
} faces[CUBE_FACES] = {{2, 1, -1, -1}, {2, 1, 1, -1}, {0, 2, 1, 1}, {0, 2, 1, -1}, {0, 1, 1, -1}, {0, 1, -1, -1}};

static uint32_t face_met_by(const double vector[AXES])
{
    uint32_t major = 0;
    for (uint32_t axis = 1; axis < AXES; axis++)
        if (fabs(vector[axis]) >= fabs(vector[major]) || isnan(vector[major]))
            major = axis;
    return 2 * major + (vector[major] < 0);
}

/* The scaling is the kernel's own work on a GPU, done with its approximate reciprocal. */
static float reciprocal(float value)
{
    static const struct instruction rcp = {
        .op = OP_rcp_approx, .type = TYPE_f32, .modifiers = {[GROUP_ROUNDING] = MOD_approx, [GROUP_FLUSH] = MOD_ftz}};
    uint64_t sources[MAX_LANE_OPERANDS] = {f32_bits(value)}, results[MAX_LANE_OPERANDS] = {0};
    evaluate(&rcp, sources, results);
    return f32_from_bits((uint32_t)results[0]);
}

uint32_t cube_face(const uint32_t direction[AXES], double scaled[AXES])
{
    float largest = 0;
    for (uint32_t axis = 0; axis < AXES; axis++)
        if (fabsf(f32_from_bits(direction[axis])) > largest)
            largest = fabsf(f32_from_bits(direction[axis]));
    float scale = reciprocal(largest);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        float value = f32_from_bits(direction[axis]) * scale;
        scaled[axis] = fpclassify(value) == FP_SUBNORMAL ? 0 : value;
    }
    uint32_t face = face_met_by(scaled);
    for (uint32_t axis = 0; axis < AXES; axis++)
        scaled[axis] = isnan(scaled[axis]) ? 0 : fmax(-1, fmin(scaled[axis], 1));
    return face;
}

struct face_vector cube_turn(uint32_t face, const double vector[AXES])
{
    return (struct face_vector){faces[face].s_sign * vector[faces[face].s_axis],
                                faces[face].t_sign * vector[faces[face].t_axis],
                                face % 2 ? -vector[face / 2] : vector[face / 2]};
}

/* In half texels from the cube's centre, the texel lies `size` + 1 out along its new face's axis. */
struct face_texel cube_cross_edge(struct face_texel texel, int64_t size)
{
    double vector[AXES];
    vector[faces[texel.face].s_axis] = (double)(faces[texel.face].s_sign * (2 * texel.x + 1 - size));
    vector[faces[texel.face].t_axis] = (double)(faces[texel.face].t_sign * (2 * texel.y + 1 - size));
    vector[texel.face / 2] = (double)(texel.face % 2 ? 1 - size : size - 1);
    uint32_t face = face_met_by(vector);
    struct face_vector turned = cube_turn(face, vector);
    return (struct face_texel){face, ((int64_t)turned.s + size - 1) / 2, ((int64_t)turned.t + size - 1) / 2};
}
