#include "frontend/view/simulation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/target.h"
#include "frontend/cli/tracing.h"
#include "sim/trace/trace.h"

enum { POLL_MICROSECONDS = 10000 };

static int open_nameless_file(void)
{
    const char *folder = getenv("TMPDIR");
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/simtlab-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(name);
    return descriptor;
}

static bool begin_trace(struct simulation *simulation, const struct command_line *line, struct diag *diag)
{
    struct run_settings *settings = &simulation->settings;
    if (simulation->kept_as && !tracing_begin(line, settings, diag))
        return false;
    simulation->descriptor =
        simulation->kept_as ? open(settings->trace_path, O_RDONLY | O_CLOEXEC) : open_nameless_file();
    if (simulation->descriptor < 0)
        return diag_fail(diag, DIAG_BAD_INPUT, "cannot make a file for the trace: %s; set TMPDIR to a folder for it",
                         strerror(errno));
    snprintf(simulation->path, sizeof simulation->path, "/proc/%ld/fd/%d", (long)getpid(), simulation->descriptor);
    return simulation->kept_as || tracing_begin_at(line, simulation->path, settings, diag);
}

bool simulation_start(struct simulation *simulation, const struct command_line *line,
                      const struct run_settings *settings, struct diag *diag)
{
    *simulation = (struct simulation){.settings = *settings, .kept_as = option_value(line, "--trace")};
    if (!begin_trace(simulation, line, diag))
        return false;
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        return diag_fail(diag, DIAG_NO_MEMORY, "cannot start the simulation: %s", strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        int status = target_run(line, &simulation->settings, &(struct run_hooks){0});
        fflush(NULL);
        _exit(status);
    }
    simulation->child = child;
    return true;
}

static void reap(struct simulation *simulation, int flags)
{
    int status = 0;
    if (!simulation->child || waitpid(simulation->child, &status, flags) == 0)
        return;
    struct diag diag;
    simulation->child = 0;
    simulation->status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
    if (!tracing_finish(&simulation->settings, simulation->kept_as, &diag))
        simulation->status = command_fail(&diag);
}

void simulation_poll(struct simulation *simulation)
{
    reap(simulation, WNOHANG);
}

void simulation_wait(struct simulation *simulation)
{
    reap(simulation, 0);
}

void simulation_stop(struct simulation *simulation)
{
    simulation_poll(simulation);
    if (!simulation->child)
        return;
    kill(simulation->child, SIGTERM);
    simulation_wait(simulation);
    if (simulation->status > STATUS_SIGNAL_BASE)
        simulation->status = STATUS_OK;
}

static bool has_cycles_of(struct trace *trace, uint64_t number)
{
    struct diag ignored;
    uint32_t index = 0;
    const struct trace_launch *launch =
        trace_find_launch(trace, number, &index, &ignored) ? trace_launch(trace, index) : NULL;
    return launch && (launch->to || launch->has_result);
}

bool simulation_await_launch(struct simulation *simulation, uint64_t number)
{
    struct diag ignored;
    struct trace *trace = trace_open(simulation->path, &ignored);
    while (trace && simulation->child && !has_cycles_of(trace, number)) {
        usleep(POLL_MICROSECONDS);
        simulation_poll(simulation);
        trace_refresh(trace);
    }
    bool has_launch = trace && trace_launch_count(trace);
    trace_close(trace);
    return has_launch;
}
