/* sampling.h: one lane's texture fetch, by the rules measured on an H100: from its coordinates to a footprint of
 * weighted texels, and from those to a value. Knows nothing of warps, nor of whether the texels' memory exists. */
#ifndef SIM_TEXTURE_SAMPLING_H
#define SIM_TEXTURE_SAMPLING_H

#include "sim/texture/image.h"

/* A normalized coordinate keeps this many bits after the point; more if some side is longer than FINE_SIZE. */
enum { COORDINATE_BITS = 21, FINE_SIZE = 1 << 13 };

enum { F32_PRECISION = 24, OFFSET_BITS = 4, GATHER_OFFSET_BITS = 6 };

struct request {
    enum modifier geometry;
    enum modifier mode; /* MOD_level, MOD_grad, or tld4's channel */
    bool gathers, has_integer_position;
    uint32_t layer, position[AXES], detail[2 * AXES]; /* the operands' bits */
    int32_t offsets[AXES];
};

#define BORDER_TEXEL UINT64_MAX

struct tap {
    uint64_t offset; /* from the image's address, or BORDER_TEXEL */
    uint32_t weight; /* of WHOLE */
    bool is_missing; /* it would lie beyond the corner of a cube */
    bool counts;     /* its weight is above 0, at least before rounding */
};

/* Texels are weighted in quads, of which there is one for each slice and level. */
enum { QUAD = 4, MAX_TAPS = 4 * QUAD };

struct footprint {
    struct tap taps[MAX_TAPS];
    uint32_t count; /* 0: the result is 0; 1: that texel, unfiltered; otherwise whole quads */
};

/* footprint.c */
void find_footprint(const struct image *image, const struct request *request, struct footprint *footprint);

/* Three faces meet at a corner, so there one texel of a quad is missing, and the others share its weight. */
void share_missing_weight(struct tap quad[QUAD]);

/* detail.c: the level of detail, with FRACTION_BITS and within the image's levels. */
uint32_t level_of_detail(const struct image *image, const struct request *request);

/* filter.c. `texels` has the host's address of each tap's texel. */
uint32_t filter_channel(const struct image *image, const struct footprint *footprint, const char *const *texels,
                        uint32_t channel);

static inline uint32_t part_of(uint32_t weight, uint32_t fraction)
{
    return (weight * fraction + WHOLE / 2) >> FRACTION_BITS;
}

/* Shares out a weight among a quad's texels, row by row. */
ALWAYS_INLINE void split_weight(uint32_t weight, uint32_t x, uint32_t y, uint32_t *first, uint32_t *second,
                                uint32_t *third, uint32_t *fourth)
{
    uint32_t right = part_of(weight, x), left = weight - right;
    *first = part_of(left, WHOLE - y);
    *fourth = part_of(right, y);
    *second = right - *fourth;
    *third = left - *first;
}

#endif
