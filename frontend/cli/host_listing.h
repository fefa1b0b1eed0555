/* host_listing.h: the JIT's code for a kernel, beside the PTX that it came from. */
#ifndef FRONTEND_CLI_HOST_LISTING_H
#define FRONTEND_CLI_HOST_LISTING_H

#include "sim/device/device.h"

struct host_target {
    struct dim3 block;
    uint32_t warp_size;
    enum vector_backend backend;
};

bool list_host_code(const struct kernel *kernel, const struct host_target *target, FILE *stream, struct diag *diag);

#endif
