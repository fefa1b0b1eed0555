#include "frontend/record/witness.h"

#include <signal.h>
#include <time.h>

#include "frontend/spool.h"

enum { PATIENCE_SECONDS = 10 };

static bool tell_command(bool has_failed, struct diag *diag)
{
    json_t *record = json_pack("{s:b}", "failed", has_failed);
    bool told = record ? spool_append(record, diag) : diag_no_memory(diag);
    json_decref(record);
    return told;
}

bool witness_note(struct witness *witness, bool has_succeeded)
{
    if (has_succeeded || witness->has_failed)
        return has_succeeded;
    witness->has_failed = true;
    fprintf(stderr, "simtlab: %s\n", witness->diag.message);
    tell_command(true, &witness->diag);
    return false;
}

/* A kernel that waits cannot be told from one that takes long. */
static void warn_of_waiting(union sigval unused)
{
    (void)unused;
    fprintf(stderr,
            "simtlab: warning: a launch has taken %d seconds. While it is recorded it runs alone, and the thread that "
            "made it waits; so if it depends on a later launch or on that thread, it will never end.\n",
            PATIENCE_SECONDS);
}

bool witness_launch(struct witness *witness, bool (*record)(void *launch), void *launch)
{
    struct sigevent alarm = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = warn_of_waiting};
    timer_t timer;
    if (witness->has_failed)
        return false;
    if (timer_create(CLOCK_MONOTONIC, &alarm, &timer) != 0)
        return witness_note(witness, diag_no_memory(&witness->diag));
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = PATIENCE_SECONDS}, NULL);
    bool recorded = record(launch);
    timer_delete(timer);
    return witness_note(witness, recorded);
}

void witness_count(struct witness *witness)
{
    witness_note(witness, tell_command(false, &witness->diag));
}
