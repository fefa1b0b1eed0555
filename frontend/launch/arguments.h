/* arguments.h: a launch's `args` as the bytes of its kernel's parameters. */
#ifndef FRONTEND_LAUNCH_ARGUMENTS_H
#define FRONTEND_LAUNCH_ARGUMENTS_H

#include "frontend/launch/contents.h"
#include "sim/device/device.h"

/* The buffers that arguments may name. */
struct argument_scope {
    const struct contents *buffers;
    size_t buffer_count;
    struct launch *launch; /* whose shared memory a {local: BYTES} adds to */
};

/* `args` may be NULL, and then errors point at `launch`. `params` has info->param_bytes zeroed bytes. */
bool arguments_pack(const struct argument_scope *scope, const struct kernel_info *info, const struct node *launch,
                    const struct node *args, uint8_t *params, struct diag *diag);

#endif
