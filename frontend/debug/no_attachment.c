/* For a build without the debugger, whose command never asks for one. */
#include "frontend/debug/attachment.h"

struct attachment *debugger_attach(struct device *device, const struct debug_settings *settings, struct diag *diag)
{
    (void)device, (void)settings;
    diag_fail(diag, DIAG_UNSUPPORTED, "this library was built without the debugger");
    return NULL;
}

void debugger_detach(struct attachment *attachment)
{
    (void)attachment;
}
