#include "frontend/compile/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_BYTES = 1 << 20 };

/* What was preloaded for the user's program has no business in a compiler. */
static char **environment_without_preloads(void)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            copy[kept++] = environ[i];
    return copy;
}

/* Returns an errno value, or 0. */
static int spawn(const char *const *argv, int output, pid_t *child)
{
    char **environment = environment_without_preloads();
    if (!environment)
        return ENOMEM;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int error = posix_spawnp(child, argv[0], &actions, &attributes, (char *const *)argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(environment);
    return error;
}

/* Reads to the end, so that the tool never blocks, and keeps the start. NULL if the host is out of memory. */
static char *drain(int input)
{
    char *text = NULL, chunk[BUFSIZ];
    size_t size = 0, seen = 0;
    FILE *stream = open_memstream(&text, &size);
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(input, chunk, sizeof chunk))) > 0; seen += (size_t)got)
        if (stream && seen < MAX_OUTPUT_BYTES)
            fwrite(chunk, 1, (size_t)got, stream);
    if (stream)
        fclose(stream);
    return text;
}

bool tool_run(const char *const *argv, struct tool_result *result, struct diag *diag)
{
    *result = (struct tool_result){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return diag_fail(diag, DIAG_NO_MEMORY, "cannot make a pipe for %s: %s", argv[0], strerror(errno));
    pid_t child = 0;
    int error = spawn(argv, ends[1], &child);
    close(ends[1]);
    char *output = error ? NULL : drain(ends[0]);
    close(ends[0]);
    if (error)
        return diag_fail(diag, DIAG_NOT_FOUND, "cannot run %s: %s", argv[0], strerror(error));
    /* A process that ignores SIGCHLD gets no status. It stays 0 then, and a failure shows as a missing file. */
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFSIGNALED(status)) {
        free(output);
        return diag_fail(diag, WTERMSIG(status) == SIGINT ? DIAG_INTERRUPTED : DIAG_BAD_INPUT,
                         "%s ended by a signal: %s", argv[0], strsignal(WTERMSIG(status)));
    }
    *result = (struct tool_result){WEXITSTATUS(status) == 0, output};
    return output || diag_no_memory(diag);
}
