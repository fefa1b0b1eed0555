#include "frontend/cli/program.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/own_files.h"
#include "frontend/spool.h"
#include "isa/bits.h"
#include "sim/plugin/plugins.h"

static bool spawn(char *const *argv, const sigset_t *mask, pid_t *child, struct diag *diag)
{
    posix_spawnattr_t attributes;
    if (posix_spawnattr_init(&attributes) != 0)
        return diag_no_memory(diag);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (!error)
        return true;
    diag_fail(diag, DIAG_BAD_INPUT, "cannot run '%s': %s", argv[0], strerror(error));
    if (error == ENOENT && !strchr(argv[0], '/') && access(argv[0], X_OK) == 0)
        diag_append(diag, "; did you mean ./%s?", argv[0]);
    return false;
}

static _Atomic pid_t killed_on_purpose;

void program_kill(pid_t process)
{
    killed_on_purpose = process;
    kill(process, SIGKILL);
}

void program_watched_signals(sigset_t *signals)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(signals, numbers[i]);
}

static int wait_for(const char *name, pid_t child, const sigset_t *watched)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int received = sigwaitinfo(watched, &info);
        /* What the terminal sends reaches the program without our help. */
        if (received > 0 && received != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, received);
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE && child != killed_on_purpose)
        fprintf(stderr, "simtlab: %s ended by a signal: %s\n", name, strsignal(WTERMSIG(status)));
    return STATUS_SIGNAL_BASE + WTERMSIG(status);
}

bool program_run_to_end(char *const *argv, int *status, struct diag *diag)
{
    sigset_t watched, previous;
    program_watched_signals(&watched);
    /* If our parent left SIGCHLD ignored, the exit status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &previous);
    pid_t child = 0;
    if (!spawn(argv, &previous, &child, diag))
        return false;
    *status = wait_for(argv[0], child, &watched);
    return true;
}

bool program_run(char *const *argv, const struct run_settings *settings, const struct run_hooks *hooks, int *status,
                 struct diag *diag)
{
    if (!plugins_check(&settings->config, diag))
        return false;
    FILE *spool = choose_opencl_driver(diag) && put_cuda_driver_first(diag) && settings_export(settings, diag)
                      ? spool_create(diag)
                      : NULL;
    if (!spool)
        return false;
    bool ran = program_run_to_end(argv, status, diag);
    if (ran && !spool_was_used(spool))
        fprintf(stderr,
                "simtlab: warning: nothing was simulated: %s never called cuInit in simtlab's " DRIVER_NAME
                ", nor asked for an OpenCL platform\n",
                argv[0]);
    ran = ran && spool_replay(spool, hooks, diag);
    fclose(spool);
    return ran;
}
