/* cube.h: from a direction to a cubemap's face, and from one face over its edge to the next. */
#ifndef SIM_TEXTURE_CUBE_H
#define SIM_TEXTURE_CUBE_H

#include "sim/texture/image.h"

/* A vector in a face's own terms. */
struct face_vector {
    double s, t, outward;
};

struct face_texel {
    uint32_t face;
    int64_t x, y;
};

/* Takes the bits of three floats, and scales them so that the largest is about 1. Returns the face that they meet. */
uint32_t cube_face(const uint32_t direction[AXES], double scaled[AXES]);
struct face_vector cube_turn(uint32_t face, const double vector[AXES]);
/* For a texel that is one beyond its face along one axis. */
struct face_texel cube_cross_edge(struct face_texel texel, int64_t size);

#endif
