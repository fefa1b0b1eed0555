/* A sweep as a Slurm job array. Each task repeats the sweep's command with --task, which checks that the folder is
 * still this sweep's and writes the same records as a local run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/compile/files.h"
#include "frontend/compile/tool.h"
#include "frontend/sweep/sweep.h"

enum { MAX_POLL_SECONDS = 30 };

/* Everything of the user's arrives as an argument, so none of it is ever read as shell code. */
static const char script[] = "#!/bin/sh\n"
                             "cd \"$1\" || exit\n"
                             "simtlab=$2\n"
                             "shift 2\n"
                             "exec \"$simtlab\" sweep --task \"$SLURM_ARRAY_TASK_ID\" \"$@\"\n";

/* It exists from before a job is submitted until that job has left the queue. */
static const char *script_path(const struct sweep *sweep)
{
    return text_print(sweep->arena, "%s/slurm/job.sh", sweep->folder);
}

/* The job is found by its name, so there is no number that a kill could lose. */
static const char *job_name(const struct sweep *sweep)
{
    struct digest digest = sweep->fingerprint;
    digest_add_text(&digest, resolve_path(sweep->arena, sweep->folder));
    return text_print(sweep->arena, "simtlab-%.12s", digest_name(digest).text);
}

/* What the tool printed, for the caller to free; NULL if it failed. */
static char *ask(const char *const *argv, struct diag *diag)
{
    struct tool_result result;
    if (!tool_run(argv, &result, diag))
        return NULL;
    if (result.succeeded)
        return result.output;
    size_t length = strlen(result.output);
    diag_fail(diag, DIAG_BAD_INPUT, "%s failed:\n%.*s", argv[0],
              (int)(length - (length && result.output[length - 1] == '\n')), result.output);
    free(result.output);
    return NULL;
}

static bool is_queued(const struct sweep *sweep, const char *name)
{
    char *output =
        ask((const char *const[]){"squeue", "--all", "--me", "--noheader", "--format=%j", "--name", name, NULL},
            sweep->arena->diag);
    if (!output) {
        diag_append(sweep->arena->diag,
                    "\nThe job may still be running: repeat the command to collect it, or delete %s",
                    script_path(sweep));
        arena_abandon(sweep->arena);
    }
    bool found = strstr(output, name) != NULL;
    free(output);
    return found;
}

void slurm_wait(const struct sweep *sweep)
{
    if (access(script_path(sweep), F_OK) != 0)
        return;
    const char *name = job_name(sweep);
    if (!sweep->quiet)
        fprintf(stderr, "Waiting for Slurm. Ctrl-C leaves the job running; 'scancel --name %s' stops it.\n", name);
    uint32_t done = folder_count_records(sweep);
    for (uint32_t polls = 0; is_queued(sweep, name); polls++) {
        sleep((unsigned)min_u64(1 + polls / 10, MAX_POLL_SECONDS));
        uint32_t before = done;
        done = folder_count_records(sweep);
        progress_show(sweep, before, done);
    }
    unlink(script_path(sweep));
}

/* The tasks that have a point to run, as "0-5,9-9"; "" if there are none. */
static const char *unfinished_tasks(const struct sweep *sweep)
{
    bool needed[SLURM_TASKS + 1] = {0};
    FOR_EACH_POINT (point, sweep)
        needed[point_number(sweep, point) % SLURM_TASKS] |= !point_is_recorded(sweep, point);
    const char *list = "";
    for (uint32_t task = 0, first = 0; task < SLURM_TASKS; task++) {
        if (!needed[task])
            first = task + 1;
        else if (!needed[task + 1])
            list = text_print(sweep->arena, "%s%s%u-%u", list, *list ? "," : "", first, task);
    }
    return list;
}

void slurm_run(const struct sweep *sweep, const struct words *flags, const char *home, const struct words *arguments)
{
    struct arena *arena = sweep->arena;
    const char *tasks = unfinished_tasks(sweep);
    if (!*tasks)
        return;
    struct words argv = {0};
    words_add(arena, &argv, "sbatch");
    words_add_all(arena, &argv, flags->items);
    WORDS_ADD(arena, &argv, "--job-name", job_name(sweep), "--array", tasks, "--chdir", folder_make(sweep, "slurm"),
              "--output=%A_%a.log", script_path(sweep), home, sweep->executable);
    words_add_all(arena, &argv, arguments->items);
    write_file(arena, script_path(sweep), script, strlen(script));
    char *output = ask(argv.items, arena->diag);
    if (!output) {
        unlink(script_path(sweep));
        arena_abandon(arena);
    }
    if (!sweep->quiet)
        fputs(output, stderr);
    free(output);
    slurm_wait(sweep);
}
