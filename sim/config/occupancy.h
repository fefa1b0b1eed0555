/* occupancy.h: how many blocks of a launch fit on one SM, and what stops more. */
#ifndef SIM_CONFIG_OCCUPANCY_H
#define SIM_CONFIG_OCCUPANCY_H

#include "sim/config/config.h"

enum occupancy_limit { LIMIT_WARPS, LIMIT_BLOCKS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_COUNT };

struct block_needs {
    uint32_t threads;
    uint32_t registers;    /* per thread */
    uint64_t shared_bytes; /* static and dynamic */
};

struct occupancy {
    uint32_t blocks, warps;          /* resident on one SM */
    uint32_t allowed[LIMIT_COUNT];   /* blocks that each resource alone allows; UINT32_MAX if it is not used */
    enum occupancy_limit limit;      /* the first that allows the fewest */
    uint64_t shared_bytes_per_block; /* as allocated: rounded up, with the reserved part */
};

/* Fails with DIAG_BAD_LAUNCH, naming the limit and its key, if not even one block fits. */
bool occupancy_compute(const struct config *config, struct block_needs needs, struct occupancy *out, struct diag *diag);

/* The most registers per thread with which `blocks` blocks of `threads` fit, within the per-thread limit; may be 0. */
uint32_t occupancy_register_budget(const struct config *config, uint32_t threads, uint32_t blocks);

#endif
