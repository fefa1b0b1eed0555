/* shfl.h: the lane that a shfl reads. */
#ifndef SIM_EXEC_SHFL_H
#define SIM_EXEC_SHFL_H

#include "isa/opcodes.h"

struct shuffle_source {
    uint32_t lane; /* the reader's own if the other is out of range */
    bool in_range;
};

static inline struct shuffle_source shuffle_source(enum modifier mode, uint32_t reader, uint32_t distance,
                                                   uint32_t control)
{
    int32_t lane = (int32_t)reader, b = (int32_t)(distance & 31), segment = (int32_t)(control >> 8 & 31);
    int32_t limit = (lane & segment) | ((int32_t)(control & 31) & ~segment);
    int32_t from = mode == MOD_up     ? lane - b
                   : mode == MOD_down ? lane + b
                   : mode == MOD_bfly ? lane ^ b
                                      : (lane & segment) | (b & ~segment);
    bool in_range = mode == MOD_up ? from >= limit : from <= limit;
    return (struct shuffle_source){in_range ? (uint32_t)from : reader, in_range};
}

#endif
