/* debugger.h: stops a device's launches and answers commands about them; docs/debug.md lists those.
 * Talks in lines of text through a port, so the prompt may be in another process. Runs on the launching thread. */
#ifndef SIM_DEBUG_DEBUGGER_H
#define SIM_DEBUG_DEBUGGER_H

#include "sim/device/device.h"

enum { MAX_COMMAND_BYTES = 4096 };

enum debug_message {
    DEBUG_OUTPUT,
    DEBUG_ERROR,  /* a command has failed */
    DEBUG_BUG,    /* output that tells of a fault or a finding */
    DEBUG_PROMPT, /* the answer is a command */
    DEBUG_QUIT,   /* from now on every launch fails with DIAG_INTERRUPTED */
    DEBUG_CLOSE,  /* never a debugger's: it tells the listener that no more will come */
};

struct debug_port {
    void *context;
    /* Returns the answer, which holds until the next call; NULL if nobody is listening any more. */
    const char *(*exchange)(void *context, enum debug_message kind, const char *text);
    /* Whether the user has asked for a stop since the last call. */
    bool (*interrupted)(void *context);
};

struct debugger;
struct finding;

/* Makes the device's launches functional, on one host thread. No kernel may have been looked up yet. */
struct debugger *debugger_create(struct device *device, const struct debug_port *port, struct diag *diag);
void debugger_destroy(struct debugger *debugger);

/* To be the checker's `found`, with the debugger as its context. */
void debugger_found(void *debugger, const struct finding *finding);

#endif
