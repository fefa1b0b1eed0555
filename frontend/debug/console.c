#include "frontend/debug/console.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/cli/program.h"
#include "frontend/debug/editor.h"

enum { READ_END, WRITE_END };

/* False once the console is being closed. */
static bool receive(struct console *console)
{
    return channel_receive(console->to_console[READ_END], &console->message) && console->message.kind != DEBUG_CLOSE;
}

static void answer(const struct console *console, const char *text)
{
    fflush(stdout);
    channel_send(console->to_debugger[WRITE_END], DEBUG_OUTPUT, text);
}

/* Answers the prompt that is open with a `complete`, which leads to another. */
static char *complete(void *context, const char *text)
{
    struct console *console = context;
    char command[MAX_COMMAND_BYTES + sizeof "complete "], *lines = NULL;
    snprintf(command, sizeof command, "complete %s", text);
    for (answer(console, command); receive(console) && console->message.kind != DEBUG_PROMPT; answer(console, ""))
        if (console->message.kind == DEBUG_OUTPUT && !lines)
            lines = strdup(console->message.text);
    return lines;
}

/* Commands that the user does not type are shown, so that the output reads like a session. */
static const char *next_command(struct console *console)
{
    const char *command = NULL;
    console->command_at = (struct location){0};
    console->is_typed = false;
    if (console->has_quit)
        return "quit";
    if (console->next_line < console->script->lines.count) {
        const struct script_line *line = &console->script->lines.items[console->next_line++];
        console->command_at = line->at;
        command = line->text;
    } else if (console->editor) {
        console->is_typed = editor_is_interactive(console->editor);
        command = editor_read(console->editor);
    }
    if (command && !console->is_typed)
        printf(PROMPT "%.*s\n", (int)strcspn(command, "\r"), command);
    return command ? command : "quit";
}

static void show(struct console *console, const struct message *message)
{
    console->saw_bug |= message->kind == DEBUG_BUG;
    if (message->kind != DEBUG_ERROR) {
        fputs(message->text, stdout);
        return;
    }
    console->script_failed |= !console->is_typed;
    if (console->command_at.file)
        fprintf(stderr, "%s:%u: ", console->command_at.file, console->command_at.line);
    fputs(message->text, stderr);
}

static void *serve(void *context)
{
    struct console *console = context;
    while (console->message.kind != DEBUG_CLOSE && receive(console)) {
        const struct message *message = &console->message;
        console->was_used = true;
        console->has_quit |= message->kind == DEBUG_QUIT;
        if (message->kind == DEBUG_QUIT && message->sender != getpid()) {
            program_kill(message->sender);
        } else if (message->kind == DEBUG_PROMPT) {
            answer(console, next_command(console));
        } else {
            show(console, message);
            answer(console, "");
        }
    }
    return NULL;
}

static void release(struct console *console)
{
    editor_destroy(console->editor);
    for (int end = READ_END; end <= WRITE_END; end++) {
        if (console->to_console[end] >= 0)
            close(console->to_console[end]);
        if (console->to_debugger[end] >= 0)
            close(console->to_debugger[end]);
    }
    free(console->message.text);
}

static int start_thread(struct console *console)
{
    sigset_t blocked, previous;
    program_watched_signals(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    int error = pthread_create(&console->thread, NULL, serve, console);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

bool console_open(struct console *console, const struct script *script, bool is_batch, struct channel_address *address,
                  struct diag *diag)
{
    *console = (struct console){script, .to_console = {-1, -1}, .to_debugger = {-1, -1}};
    bool is_ready = pipe2(console->to_console, O_CLOEXEC) == 0 && pipe2(console->to_debugger, O_CLOEXEC) == 0 &&
                    (is_batch || (console->editor = editor_create(console->to_console[READ_END], complete, console)));
    int error = is_ready ? start_thread(console) : errno;
    *address = (struct channel_address){getpid(), console->to_console[WRITE_END], console->to_debugger[READ_END]};
    if (is_ready && !error)
        return true;
    release(console);
    return diag_fail(diag, DIAG_NO_MEMORY, "cannot start the debugger's console: %s", strerror(error));
}

void console_close(struct console *console)
{
    channel_send(console->to_console[WRITE_END], DEBUG_CLOSE, "");
    pthread_join(console->thread, NULL);
    release(console);
}
