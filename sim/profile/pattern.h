/* pattern.h: how the addresses of one load, store or atomic lie across the lanes of a warp. */
#ifndef SIM_PROFILE_PATTERN_H
#define SIM_PROFILE_PATTERN_H

#include <stdbool.h>
#include <stdint.h>

enum spacing {
    SPACING_UNKNOWN,  /* no two neighbouring lanes were active */
    SPACING_FIXED,    /* mostly one stride */
    SPACING_CHANGING, /* a stride within each warp, but not always the same */
    SPACING_IRREGULAR,
    SPACING_COUNT
};

struct pattern {
    enum spacing spacing;
    uint64_t stride;   /* bytes between neighbouring lanes, if it is fixed */
    bool same_address; /* most executions start at one address, whatever the warp */
    const char *array; /* the buffer or variable; NULL if it has no name */
};

#endif
