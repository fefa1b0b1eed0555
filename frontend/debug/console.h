/* console.h: the user's side of a debugging session. On a thread of its own, while the target runs, it shows what
 * debuggers say and answers their prompts: from the script, and then from stdin. */
#ifndef FRONTEND_DEBUG_CONSOLE_H
#define FRONTEND_DEBUG_CONSOLE_H

#include <pthread.h>

#include "frontend/debug/channel.h"
#include "frontend/debug/script.h"

/* Must not move while it is open. */
struct console {
    const struct script *script;
    uint32_t next_line;
    struct editor *editor; /* NULL in batch mode */
    int to_console[2], to_debugger[2];
    pthread_t thread;
    struct message message;
    struct location command_at; /* of the last command, if a file has it */
    bool is_typed;              /* the last command */
    /* How it went */
    bool was_used, saw_bug, script_failed, has_quit;
};

bool console_open(struct console *console, const struct script *script, bool is_batch, struct channel_address *address,
                  struct diag *diag);
void console_close(struct console *console);

#endif
