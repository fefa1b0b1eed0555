/* simtlab view: sorts its targets into traces and things to simulate, and starts the viewer on them. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/own_files.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/cli/tracing.h"
#include "frontend/launch/reader.h"
#include "frontend/view/options.h"
#include "frontend/view/simulation.h"
#include "sim/trace/perfetto.h"

#define VIEWER_NAME "simtlab-view"

enum { POLL_MICROSECONDS = 20000, MAX_VIEWER_WORDS = 32 };

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab view [OPTIONS] TARGET [TARGET]\n"
                    "       simtlab view [OPTIONS] TRACE [TRACE]\n"
                    "       simtlab view [OPTIONS] -- PROGRAM [ARGS...]\n\n"
                    "Shows the chip, an SM, a warp or a timeline, cycle by cycle: live for a target\n"
                    "as 'simtlab run' takes it, or from a trace that --trace wrote. Two targets,\n"
                    "traces, configs or launches stand side by side. In the window, ? lists the keys.\n",
    .groups = (const struct option_group *const[]){&view_options, &chip_options, &simulation_options, &launch_options,
                                                   &trace_options, &source_options, NULL},
    .examples = "  simtlab view --config fermi,gcn programs/mandelbrot/launch.yaml\n"
                "  simtlab view --launch 2,3 --view warp programs/transpose/launch.yaml\n"
                "  simtlab run --config fermi --trace saxpy.trace programs/saxpy/launch.yaml\n"
                "  simtlab view --screenshot sm.png --view sm --at 2000 saxpy.trace\n",
    .takes_program = true,
    .prepare = source_prepare_program,
    .takes_two_targets = true,
};

struct session {
    const struct command_line *line;
    struct view_request request;
    const char *perfetto;
    bool has_window, needs_viewer;
    char viewer[PATH_MAX];
    uint32_t side_count, simulation_count;
    struct simulation simulations[MAX_PANES];
};

static bool find_viewer(char *path, struct diag *diag)
{
#ifdef HAVE_SDL
    static const char *const folders[] = {".", INSTALLED_VIEWER_FOLDER};
    char folder[PATH_MAX];
    return find_own_file(folders, COUNT_OF(folders), VIEWER_NAME, folder, diag) &&
           (snprintf(path, PATH_MAX, "%s/" VIEWER_NAME, folder) < PATH_MAX || diag_no_memory(diag));
#else
    (void)path;
    return diag_fail(
        diag, DIAG_BAD_INPUT,
        "this simtlab was built without SDL2, so it has no window and no pictures; --perfetto still works. "
        "Install SDL2, SDL2_ttf, SDL2_image, fontconfig and giflib (Debian: libsdl2-dev libsdl2-ttf-dev "
        "libsdl2-image-dev libfontconfig-dev libgif-dev), then run configure and make again");
#endif
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

/* Before anything is simulated, which may take long. */
static bool check_outputs(struct session *session, struct diag *diag)
{
    const char *const outputs[] = {session->request.screenshot, session->request.gif, session->perfetto};
    for (uint32_t i = 0; i < COUNT_OF(outputs); i++)
        if (outputs[i] && !path_check_writable(outputs[i], diag))
            return false;
    session->has_window = !outputs[0] && !outputs[1] && !outputs[2];
    session->needs_viewer = session->has_window || outputs[0] || outputs[1];
    if (!trace_is_supported(diag) || (session->needs_viewer && !find_viewer(session->viewer, diag)))
        return false;
    return !session->has_window || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") || is_set("SDL_VIDEODRIVER") ||
           diag_fail(diag, DIAG_BAD_INPUT, "there is no display to open a window on; " NO_DISPLAY_ADVICE);
}

/* By name too, so that a damaged trace is reported as one, and not as a bad launch file. */
static bool names_trace(const char *target)
{
    return target && (path_is_trace(target) || path_has_extension(target, ".trace") ||
                      path_has_extension(target, PARTIAL_SUFFIX));
}

static bool check_sides(const struct session *session, size_t chips, uint32_t simulations, struct diag *diag)
{
    const struct command_line *line = session->line;
    if (!line->target && !line->program)
        return diag_fail(diag, DIAG_BAD_INPUT, "name a launch file, a PTX file or a trace; see 'simtlab view --help'");
    for (const struct option_group *const *group = syntax.groups + 1; !simulations && *group; group++)
        for (const struct option_spec *spec = (*group)->specs; spec->name; spec++)
            if (option_value(line, spec->name) && strcmp(spec->name, "--quiet") != 0)
                return diag_fail(diag, DIAG_BAD_INPUT, "%s does not apply to a trace, which has already been simulated",
                                 spec->name);
    if (chips > MAX_PANES)
        return diag_fail(diag, DIAG_BAD_INPUT, "two configs can stand side by side, but not %zu", chips);
    const char *single = line->program                   ? "a program"
                         : option_value(line, "--trace") ? "--trace"
                         : option_value(line, "--stats") ? "--stats"
                                                         : NULL;
    if (simulations > 1 && single)
        return diag_fail(diag, DIAG_BAD_INPUT,
                         "%s takes one simulation; write two traces with 'simtlab run --trace', and view both", single);
    return !session->perfetto || (session->side_count == 1 && session->request.pane_count == 1) ||
           diag_fail(diag, DIAG_BAD_INPUT, "--perfetto exports one launch of one trace; run it once for each");
}

static bool start_sides(struct session *session, struct diag *diag)
{
    const struct command_line *line = session->line;
    struct chip_list chips;
    if (!run_options_read(line, &chips, diag))
        return false;
    const char *const targets[] = {line->target, line->second_target ? line->second_target : line->target};
    session->side_count = line->second_target || chips.count > 1 ? 2 : 1;
    uint32_t simulations = !names_trace(targets[0]) + (session->side_count > 1 && !names_trace(targets[1]));
    if (!check_sides(session, chips.count, simulations, diag) || !check_outputs(session, diag))
        return false;
    for (uint32_t side = 0; side < min_u64(session->side_count, MAX_PANES); side++) {
        session->request.traces[side] = targets[side];
        if (names_trace(targets[side]))
            continue;
        struct command_line own = *line;
        own.target = targets[side];
        struct run_settings *settings = &chips.settings[min_u64(side, chips.count - 1)];
        /* Two reports at once would be shuffled together. */
        settings->reports &= simulations == 1;
        settings->progress_bar &= simulations == 1;
        struct simulation *simulation = &session->simulations[session->simulation_count++];
        if (!simulation_start(simulation, &own, settings, diag))
            return false;
        session->request.traces[side] = simulation->path;
    }
    return true;
}

/* A window opens as soon as there is something to see; a file needs the whole run. */
static bool await_simulations(struct session *session)
{
    uint64_t latest = max_u64(session->request.launches[0], session->request.launches[1]);
    bool have_launches = true;
    for (uint32_t i = 0; i < session->simulation_count; i++) {
        struct simulation *simulation = &session->simulations[i];
        if (!session->has_window)
            simulation_wait(simulation);
        if (simulation_await_launch(simulation, latest))
            continue;
        have_launches = false;
        if (!simulation->status) {
            fputs("error: no launch was traced, so there is nothing to show\n", stderr);
            simulation->status = STATUS_BAD_INPUT;
        }
    }
    return have_launches;
}

static bool export_perfetto(const struct session *session, struct diag *diag)
{
    const struct view_request *request = &session->request;
    struct trace *trace = trace_open(request->traces[0], diag);
    uint32_t index = 0;
    bool found = trace && trace_find_launch(trace, request->launches[0], &index, diag);
    const struct trace_launch *launch = found ? trace_launch(trace, index) : NULL;
    if (found && !launch)
        *diag = *trace_damage(trace);
    struct range sms = request->sm == NOT_GIVEN ? WHOLE_RANGE : (struct range){request->sm, request->sm};
    bool exported = launch && perfetto_export(launch, sms, request->cycles, session->perfetto, diag);
    trace_close(trace);
    return exported;
}

static bool spawn_viewer(const struct session *session, pid_t *child, struct diag *diag)
{
    const char *words[MAX_VIEWER_WORDS] = {session->viewer};
    uint32_t count = 1;
    for (const struct option_spec *spec = view_options.specs; spec->name; spec++) {
        if (option_value(session->line, spec->name)) {
            words[count++] = spec->name;
            words[count++] = option_value(session->line, spec->name);
        }
    }
    for (uint32_t side = 0; side < session->side_count; side++)
        words[count++] = session->request.traces[side];
    int error = posix_spawn(child, session->viewer, NULL, NULL, (char *const *)words, environ);
    return !error || diag_fail(diag, DIAG_BAD_INPUT, "cannot run %s: %s", session->viewer, strerror(error));
}

static int run_viewer(struct session *session)
{
    struct diag diag;
    pid_t viewer = 0;
    if (!spawn_viewer(session, &viewer, &diag))
        return command_fail(&diag);
    /* Ctrl-C closes the window and stops the simulation, and there is then still a trace to end. */
    signal(SIGINT, SIG_IGN);
    int status = 0;
    for (bool is_simulating = true; waitpid(viewer, &status, is_simulating ? WNOHANG : 0) == 0;) {
        is_simulating = false;
        for (uint32_t i = 0; i < session->simulation_count; i++) {
            simulation_poll(&session->simulations[i]);
            is_simulating |= session->simulations[i].child != 0;
        }
        if (is_simulating)
            usleep(POLL_MICROSECONDS);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

static int show(struct session *session)
{
    struct diag diag;
    if (!view_options_read(session->line, &session->request, &diag) || !start_sides(session, &diag))
        return command_fail(&diag);
    if (!await_simulations(session))
        return STATUS_OK; /* the simulation's own status says what went wrong */
    if (session->perfetto && !export_perfetto(session, &diag))
        return command_fail(&diag);
    return session->needs_viewer ? run_viewer(session) : STATUS_OK;
}

static int run(const struct command_line *line)
{
    struct session session = {.line = line, .perfetto = option_value(line, "--perfetto")};
    signal(SIGCHLD, SIG_DFL);
    int status = show(&session);
    for (uint32_t i = 0; i < session.simulation_count; i++) {
        simulation_stop(&session.simulations[i]);
        status = status ? status : session.simulations[i].status;
    }
    return status;
}

const struct command view_command = {
    .name = "view",
    .summary = "watch the warps, cycle by cycle, in a window or a picture",
    .syntax = &syntax,
    .run = run,
};
