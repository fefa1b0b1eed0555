/* observing.h: one launch under a config's observer plug-ins, which the interpreter sees as one observer. */
#ifndef SIM_PLUGIN_OBSERVING_H
#define SIM_PLUGIN_OBSERVING_H

#include "isa/table.h"
#include "sim/exec/observer.h"
#include "sim/plugin/plugins.h"
#include "sim/result.h"

enum { MAX_OBSERVED = MAX_OBSERVER_PLUGINS * SIMTLAB_MAX_COUNTERS };

/* Must not move between the two calls. */
struct observing {
    struct arena arena;
    const struct plugins *plugins;
    struct grid *grid;
    struct observer observer;
    void *states[MAX_OBSERVER_PLUGINS];
    uint64_t counters[MAX_OBSERVER_PLUGINS][SIMTLAB_MAX_COUNTERS];
    struct simtlab_instruction *instructions; /* by pc */
    uint8_t *watchers;                        /* by pc, a bit per plug-in */
    struct table watched;                     /* the instructions' addresses */
};

/* Adds to the grid's observers, if there are any such plug-ins. On failure there is nothing to end. */
bool observing_begin(struct observing *observing, const struct plugins *plugins, struct grid *grid, struct diag *diag);

/* Returns the number of counters that it has written. */
uint32_t observing_end(struct observing *observing, struct observed observed[MAX_OBSERVED]);

#endif
