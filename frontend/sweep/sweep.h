/* sweep.h: a study laid out as points, each one run of 'simtlab run', and the steps that take it to its results.
 * A point's record in the folder is the only state: a point without one has yet to run. */
#ifndef FRONTEND_SWEEP_SWEEP_H
#define FRONTEND_SWEEP_SWEEP_H

#include <jansson.h>
#include <string.h>

#include "frontend/compile/digest.h"
#include "frontend/sweep/study.h"
#include "sim/config/value.h"

enum { RESULTS_FORMAT = 1 };

struct point {
    const struct subject *subject;
    const struct chip *chip;
    struct config config;
    const struct point *baseline; /* of its speed-up; NULL if none finished */
    const struct axis *changed;   /* under sensitivity: the key that was halved or doubled */
    const char *invalid;          /* why it cannot run, or NULL */
    json_t *record;               /* status, error and launches; NULL until loaded, and if it has yet to run */
};

/* A key's two speed-ups under sensitivity; NAN where that point is invalid or failed. */
struct effect {
    const struct point *baseline;
    const struct config_field *field;
    double halved, doubled;
};

struct sweep {
    struct arena *arena;
    struct study study;
    /* By subject, then chip, then each axis, the last changing fastest. Under sensitivity each subject and chip has
     * its baseline, then each axis halved and doubled. */
    LIST(struct point) points;
    LIST(struct effect) effects; /* by baseline, then greatest first */
    struct digest fingerprint;   /* of all that the results depend on */
    const char *folder;          /* absolute */
    const char *executable;
    bool quiet, has_warned;
};

/* points.c */
void points_lay_out(struct sweep *sweep);
const char *point_value(const struct sweep *sweep, const struct point *point, const struct axis *axis);
const char *point_label(const struct sweep *sweep, const struct point *point);
/* Starts with "run", and has `own` among its options. */
struct words point_command(const struct sweep *sweep, const struct point *point, const char *const *own);

static inline uint32_t point_number(const struct sweep *sweep, const struct point *point)
{
    return (uint32_t)(point - sweep->points.items);
}

/* An error, to be quoted inside another message. */
static inline const char *message_text(const char *message)
{
    return strncmp(message, "error: ", strlen("error: ")) == 0 ? message + strlen("error: ") : message;
}

#define FOR_EACH_POINT(point, sweep) \
    for (struct point *point = (sweep)->points.items; point < (sweep)->points.items + (sweep)->points.count; point++)

/* targets.c: reads each target as 'simtlab run' will, for the fingerprint and to find the launches that do not fit. */
void targets_examine(struct sweep *sweep, bool tries_launches);

/* folder.c */
const char *resolve_path(struct arena *arena, const char *path);
void folder_claim(struct sweep *sweep); /* makes or checks it, and keeps other sweeps out until this process ends */
void folder_check(const struct sweep *sweep);
const char *folder_make(const struct sweep *sweep, const char *name);
const char *point_path(const struct sweep *sweep, const struct point *point, const char *extension);
bool point_is_recorded(const struct sweep *sweep, const struct point *point);
void point_record(const struct sweep *sweep, const struct point *point, const char *status, const char *error,
                  json_t *launches); /* takes over the launches, which may be NULL */
uint32_t folder_count_records(const struct sweep *sweep);
void folder_load_records(struct sweep *sweep);

/* workers.c: of the points first, first + step and so on, runs those without a record, `width` at a time. */
void workers_run(const struct sweep *sweep, uint32_t first, uint32_t step, uint32_t width);
void progress_show(const struct sweep *sweep, uint32_t before, uint32_t done);

/* slurm.c. Task N has the points whose number is N modulo SLURM_TASKS, which is within Slurm's default limit. */
enum { SLURM_TASKS = 1000 };
/* Submits the points without a record and waits. The tasks run 'simtlab sweep ARGUMENTS' in `home`. */
void slurm_run(const struct sweep *sweep, const struct words *flags, const char *home, const struct words *arguments);
void slurm_wait(const struct sweep *sweep); /* for this folder's job, if it has one */

/* measures.c: figures from the loaded records. */
const char *point_status(const struct point *point);
const char *point_error(const struct point *point);
bool point_is_ok(const struct point *point);
double point_measure(const struct point *point, const char *name); /* NAN if it is not known */
void measures_compare(struct sweep *sweep);                        /* finds the baselines and ranks the effects */
bool effect_matters(const struct effect *effect);

/* results.c, tables.c and plots.c */
void results_write(const struct sweep *sweep);
void tables_print(const struct sweep *sweep);
void plots_draw(const struct sweep *sweep);

#endif
