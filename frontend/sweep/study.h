/* study.h: what a sweep is to cover, from flags or from a study file. Every name and value in it has been checked on
 * its own; whether they fit together is a point's affair. All of a sweep runs inside arena_run. */
#ifndef FRONTEND_SWEEP_STUDY_H
#define FRONTEND_SWEEP_STUDY_H

#include "frontend/compile/words.h"
#include "sim/config/document.h"
#include "sim/config/fields.h"

/* Before the name of an observer's counter, as a column or a plot. */
#define OBSERVED_PREFIX "observed_"

enum { STUDY_FORMAT = 1, MAX_POINTS = 10000 };

struct subject {
    const char *name;
    struct words words; /* the target and its flags, as 'simtlab run' takes them */
};

struct chip {
    const char *name;
    struct config config;
};

/* A key that is set has one value. Under sensitivity a varied key has none. */
struct axis {
    const struct config_field *field;
    LIST(uint64_t) values;
    struct words texts; /* by value: as it is spelt, or as a plug-in was named */
};

struct study {
    struct arena *arena;
    LIST(struct subject) subjects;
    LIST(struct chip) chips;
    LIST(struct axis) settings, axes;
    struct words options; /* for every run */
    struct words plots;
    bool sensitivity;
};

/* Each takes scalar nodes, so that an error can point into a file. `name` may be NULL. */
void study_add_subject(struct study *study, const struct node *name, struct words words);
void study_add_chip(struct study *study, const struct node *name);
void study_add_setting(struct study *study, const struct node *key, const struct node *value);
void study_add_axis(struct study *study, const struct node *key, const struct node *values);
void study_add_sensitive(struct study *study, const struct node *key_or_group);
void study_add_plot(struct study *study, const struct node *name);

/* Fills in what was left out. */
void study_finish(struct study *study);

/* If the file is a study, reads it, moves to its folder, which its paths are relative to, and returns true. */
bool study_read_file(struct study *study, const char *path);

/* Goes on only if a call that takes the arena's diag succeeded. */
static inline void require(struct arena *arena, bool succeeded)
{
    if (!succeeded)
        arena_abandon(arena);
}

#define REFUSE(arena, ...) arena_fail(arena, DIAG_BAD_INPUT, (struct location){0}, __VA_ARGS__)

#endif
