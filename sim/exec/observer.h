/* observer.h: watching a launch without changing it. An observer subscribes to instructions before the launch starts
 * and then gets one event per warp, on the launching thread; code that nobody watches pays nothing. */
#ifndef SIM_EXEC_OBSERVER_H
#define SIM_EXEC_OBSERVER_H

#include "sim/exec/warp.h"

/* Generic addresses are resolved: each lane is in one space, and its address counts within that space.
 * A copy or a matrix instruction makes several, in which any of the enabled lanes may have no part. */
struct access {
    lanemask in_space[SPACE_COUNT];
    uint64_t addresses[MAX_WARP_SIZE];
    uint32_t bytes;            /* per lane; for a copy, any number */
    enum op_kind kind;         /* KIND_LOAD, KIND_STORE or KIND_ATOMIC */
    bool is_served_elsewhere;  /* another warp of the warpgroup reads this for all four */
    const struct access *next; /* valid until the grid's next access is observed */
};

/* The most is made by a bulk copy of a different size in each lane. */
enum { MAX_FURTHER_ACCESSES = 2 * MAX_WARP_SIZE };

/* Sent once a data instruction has run, but before a collective, barrier or control instruction takes effect.
 * For a branch, the enabled lanes are those that jump. warp->paths is the divergence state that it ran in. */
struct instruction_event {
    const struct warp *warp;
    const struct frame *frame;
    const struct op *op;
    uint32_t pc;
    lanemask active, enabled;    /* in the path; and with a true guard */
    const struct access *access; /* NULL unless it accesses memory */
};

/* Any function may be NULL, but `watches` and `instruction` go together. */
struct observer {
    void *context;
    bool (*watches)(void *context, const struct instruction *instruction);
    void (*instruction)(void *context, const struct instruction_event *event);
    /* Sent before every data instruction, watched or not, and without `access`. Returns the lanes that are to run it.
     * Only one observer of a launch may have this. */
    lanemask (*admit)(void *context, const struct instruction_event *event);
    /* A launch that waits for the host may have others start and end meanwhile. `failure` is NULL if it finished. */
    void (*launch_started)(void *context, const struct grid *grid);
    void (*launch_ended)(void *context, const struct grid *grid, const struct diag *failure);
    void (*block_started)(void *context, const struct block *block);
    void (*block_ended)(void *context, const struct block *block);
    void (*barrier_reached)(void *context, const struct warp *warp, lanemask lanes, uint32_t barrier);
    void (*barrier_released)(void *context, const struct block *block, uint32_t barrier);
    /* These lanes have all come to a collective, and are about to take its results. */
    void (*lanes_met)(void *context, const struct warp *warp, lanemask lanes);
    void (*frame_entered)(void *context, const struct warp *warp, const struct frame *frame);
    /* After a malloc that succeeded; after a free, `bytes` is 0. */
    void (*heap_changed)(void *context, const struct warp *warp, uint32_t lane, uint64_t address, uint64_t bytes);
    void (*faulted)(void *context, const struct warp *warp, uint32_t lane, uint32_t pc);
    /* A built-in function has stored a result at a generic address. */
    void (*call_wrote)(void *context, const struct warp *warp, uint32_t lane, uint64_t address, uint64_t bytes);
};

#define NOTIFY(grid, event, ...)                                                               \
    do {                                                                                       \
        for (uint32_t each = 0; each < (grid)->observer_count; each++)                         \
            if ((grid)->observers[each]->event)                                                \
                (grid)->observers[each]->event((grid)->observers[each]->context, __VA_ARGS__); \
    } while (0)

/* Fills the grid's watchers; to be called whenever its observers change. */
void observers_subscribe(struct grid *grid);

/* An operand's value in one lane of the warp, by its position in the instruction; not for calls.
 * A source may already have been overwritten by the result. */
uint64_t event_operand(const struct instruction_event *event, uint32_t operand, uint32_t lane);

/* For the interpreter. */
void observe_access(const struct warp *warp, const struct op *op, lanemask enabled, struct access *access);
void observe_instruction(const struct instruction_event *event);

#endif
