#include "frontend/debug/attachment.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "sim/check/check.h"

struct attachment {
    struct debugger *debugger;
    struct checker *checker;
    int to_console, from_console;
    struct message answer;
};

static const char *exchange(void *context, enum debug_message kind, const char *text)
{
    struct attachment *a = context;
    /* What the program and its kernels have printed comes first. */
    fflush(stdout);
    /* A program may have several processes. */
    flock(a->to_console, LOCK_EX);
    bool answered = channel_send(a->to_console, kind, text) && channel_receive(a->from_console, &a->answer);
    flock(a->to_console, LOCK_UN);
    return answered ? a->answer.text : NULL;
}

static bool take_interrupt(void *context)
{
    (void)context;
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    return sigtimedwait(&interrupt, NULL, &(struct timespec){0}) == SIGINT;
}

static bool open_end(pid_t process, int descriptor, int mode, int *end, struct diag *diag)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", (long)process, descriptor);
    *end = open(path, mode | O_CLOEXEC);
    return *end >= 0 || diag_fail(diag, DIAG_BAD_INPUT, "cannot reach 'simtlab debug': %s: %s", path, strerror(errno));
}

static bool start_checker(struct attachment *a, struct device *device, struct diag *diag)
{
    a->checker = checker_create(device, &(struct check_options){.found = debugger_found, .context = a->debugger}, diag);
    return a->checker;
}

struct attachment *debugger_attach(struct device *device, const struct debug_settings *settings, struct diag *diag)
{
    const struct channel_address *console = &settings->console;
    struct attachment *a = malloc(sizeof *a);
    if (!a) {
        diag_no_memory(diag);
        return NULL;
    }
    *a = (struct attachment){.to_console = -1, .from_console = -1};
    if (open_end(console->process, console->to_console, O_WRONLY, &a->to_console, diag) &&
        open_end(console->process, console->to_debugger, O_RDONLY, &a->from_console, diag) &&
        (a->debugger = debugger_create(device, &(struct debug_port){a, exchange, take_interrupt}, diag)) &&
        (!settings->checks || start_checker(a, device, diag)))
        return a;
    debugger_detach(a);
    return NULL;
}

void debugger_detach(struct attachment *a)
{
    if (!a)
        return;
    checker_destroy(a->checker);
    debugger_destroy(a->debugger);
    if (a->to_console >= 0)
        close(a->to_console);
    if (a->from_console >= 0)
        close(a->from_console);
    free(a->answer.text);
    free(a);
}
