/* Runs points as child processes, so that nothing that a point does can stop the others. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/sweep/sweep.h"
#include "sim/report/metrics.h"

enum { PROGRESS_LINES = 10, ERROR_LINE_SIZE = 1024 };

struct worker {
    pid_t process;
    const struct point *point; /* NULL while idle */
};

void progress_show(const struct sweep *sweep, uint32_t before, uint32_t done)
{
    uint32_t total = sweep->points.count;
    if (sweep->quiet || done == before)
        return;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%u of %u points%s", done, total, done == total ? "\n" : " ");
    else if (before * PROGRESS_LINES / total != done * PROGRESS_LINES / total)
        fprintf(stderr, "%u of %u points\n", done, total);
}

static int open_log(const struct sweep *sweep, const struct point *point, const char *extension)
{
    const char *path = point_path(sweep, point, extension);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    if (file < 0)
        REFUSE(sweep->arena, "cannot write %s: %s", path, strerror(errno));
    return file;
}

/* By fork, because posix_spawn cannot make the child end with its parent. */
static pid_t start(const struct sweep *sweep, const struct point *point)
{
    const char *stats = point_path(sweep, point, "stats");
    unlink(stats);
    struct words argv = {0};
    words_add(sweep->arena, &argv, sweep->executable);
    words_add_all(sweep->arena, &argv,
                  point_command(sweep, point, (const char *const[]){"--threads=1", "--stats", stats, NULL}).items);
    int output = open_log(sweep, point, "out"), errors = open_log(sweep, point, "err");
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent && freopen("/dev/null", "r", stdin) &&
            dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0)
            execv(argv.items[0], (char *const *)argv.items);
        perror(argv.items[0]);
        _exit(STATUS_SIGNAL_BASE + SIGTERM);
    }
    if (child < 0)
        REFUSE(sweep->arena, "cannot start a process: %s; try fewer --threads", strerror(errno));
    close(output);
    close(errors);
    return child;
}

/* The first line of the run's stderr that has the mark, or else `otherwise`. */
static const char *find_error(const struct sweep *sweep, const struct point *point, const char *mark,
                              const char *otherwise)
{
    FILE *log = fopen(point_path(sweep, point, "err"), "re");
    if (!log)
        return otherwise;
    char line[ERROR_LINE_SIZE];
    bool found = false;
    while (!found && fgets(line, sizeof line, log))
        found = strstr(line, mark) != NULL;
    fclose(log);
    return found ? arena_text(sweep->arena, line, strcspn(line, "\n")) : otherwise;
}

static const char *judge(const struct sweep *sweep, const struct point *point, int status, const json_t *launches)
{
    if (status)
        return find_error(sweep, point, "error:", text_print(sweep->arena, "the exit status was %d", status));
    /* A program may ignore its kernel's fault. */
    for (size_t i = 0; i < json_array_size(launches); i++) {
        const char *outcome = json_string_value(json_object_get(json_array_get(launches, i), "outcome"));
        if (outcome && strcmp(outcome, outcome_term(DIAG_NONE).name) != 0)
            return find_error(sweep, point, "error:", outcome);
    }
    /* Or a refused launch, whose absence would pass for a speed-up. */
    return find_error(sweep, point, "simtlab: error:", json_array_size(launches) ? NULL : "no kernel was launched");
}

/* A run that was stopped from outside says nothing about its point, which stays to be run. */
static bool finish(const struct sweep *sweep, const struct point *point, int wait_status)
{
    int status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : STATUS_SIGNAL_BASE + WTERMSIG(wait_status);
    int cause = status - STATUS_SIGNAL_BASE;
    if (cause == SIGINT || cause == SIGTERM || cause == SIGHUP || cause == SIGKILL)
        return false;
    const char *path = point_path(sweep, point, "stats");
    json_t *stats = json_load_file(path, 0, NULL), *launches = json_incref(json_object_get(stats, "launches"));
    const char *error = judge(sweep, point, status, launches);
    json_decref(stats);
    point_record(sweep, point, error ? "failed" : "ok", error, launches);
    unlink(path);
    return true;
}

/* Waits for one worker to become idle, and returns whether its point was recorded. */
static bool reap(const struct sweep *sweep, struct worker *workers, uint32_t width)
{
    for (;;) {
        int status = 0;
        pid_t process = TEMP_FAILURE_RETRY(wait(&status));
        if (process < 0)
            REFUSE(sweep->arena, "cannot wait for a point: %s", strerror(errno));
        for (struct worker *worker = workers; worker < workers + width; worker++) {
            const struct point *point = worker->point;
            if (point && worker->process == process) {
                worker->point = NULL;
                return finish(sweep, point, status);
            }
        }
    }
}

void workers_run(const struct sweep *sweep, uint32_t first, uint32_t step, uint32_t width)
{
    struct worker *workers = ARENA_NEW(sweep->arena, struct worker, width);
    uint32_t busy = 0, done = sweep->quiet ? 0 : folder_count_records(sweep);
    signal(SIGCHLD, SIG_DFL);
    for (uint32_t next = first; next < sweep->points.count || busy;) {
        if (next >= sweep->points.count || busy == width) {
            uint32_t before = done;
            done += reap(sweep, workers, width);
            busy--;
            progress_show(sweep, before, done);
            continue;
        }
        const struct point *point = &sweep->points.items[next];
        next += step;
        if (point_is_recorded(sweep, point))
            continue;
        struct worker *idle = workers;
        while (idle->point)
            idle++;
        *idle = (struct worker){start(sweep, point), point};
        busy++;
    }
}
