/* attachment.h: puts a runner's device under the debugger, and connects that to the console. */
#ifndef FRONTEND_DEBUG_ATTACHMENT_H
#define FRONTEND_DEBUG_ATTACHMENT_H

#include "frontend/debug/channel.h"

struct debug_settings {
    struct channel_address console;
    bool checks; /* whether to stop at the checker's findings */
};

struct attachment;

/* SIGINT must be blocked in every thread, as it is in what the console starts. Detach before destroying the device. */
struct attachment *debugger_attach(struct device *device, const struct debug_settings *settings, struct diag *diag);
void debugger_detach(struct attachment *attachment);

#endif
