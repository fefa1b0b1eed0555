/* channel.h: two pipes between the console, in the simtlab command, and the debugger of any runner, in any process.
 * Each message of a debugger gets one answer, so their output keeps its order with that of the program. */
#ifndef FRONTEND_DEBUG_CHANNEL_H
#define FRONTEND_DEBUG_CHANNEL_H

#include <sys/types.h>

#include "sim/debug/debugger.h"

/* Descriptors of the command's process. Others open them through /proc, as a program may close what it inherits. */
struct channel_address {
    pid_t process; /* 0 if there is no console */
    int to_console, to_debugger;
};

struct message {
    enum debug_message kind;
    pid_t sender;
    char *text; /* from malloc; the next receive reuses it */
};

bool channel_send(int descriptor, enum debug_message kind, const char *text);
bool channel_receive(int descriptor, struct message *message);

#endif
