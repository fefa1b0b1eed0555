/* warp.h: the state of running threads, and the interpreter that advances it. Functional and timing mode both use it.
 * Knows nothing of cycles, nor of which warp should run next. A block belongs to one host thread at a time. */
#ifndef SIM_EXEC_WARP_H
#define SIM_EXEC_WARP_H

#include "isa/bits.h"
#include "sim/device/memory.h"
#include "sim/exec/code.h"

/* After the barriers that a program names come that of the cluster, and one for each warpgroup. */
enum { CLUSTER_BARRIER = 16, FIRST_WARPGROUP_BARRIER, BARRIER_COUNT = FIRST_WARPGROUP_BARRIER + 8 };
enum { MAX_OBSERVERS = 8, MAX_CALL_DEPTH = 10000, MAX_LOCAL_BYTES = 512 << 10 };

/* What all the blocks of a launch share. */
struct grid {
    const struct code *code;
    const struct config *config;
    const struct memory *memory;
    struct heap *heap;   /* NULL unless some kernel has needed it */
    struct brood *brood; /* what its threads have launched */
    const char *kernel_name;
    struct dim3 size, block_size;
    uint32_t shared_bytes, dynamic_shared_bytes;
    const char *params; /* aligned for any type */
    uint32_t param_bytes;
    uint32_t environment[ENV_COUNT];
    bool pads_reads;      /* as in struct device_options */
    uint64_t number;      /* of launches so far, this one included */
    uint64_t start_cycle; /* of the device's clock */
    FILE *output;
    const struct observer *observers[MAX_OBSERVERS];
    uint32_t observer_count;
    const struct observer *gate;     /* the one that admits lanes; or NULL */
    uint8_t *watchers;               /* by pc, a bit per observer; may be NULL if there are none */
    struct access *further_accesses; /* room for MAX_FURTHER_ACCESSES, if there are observers */
};

/* One host thread's part in a launch. */
struct runner {
    uint64_t warp_instructions, thread_instructions, forced_switches;
    bool needed_independent_threads; /* a lane ended the wait of another in its own warp */
    /* For the scheduler, which clears them */
    bool saw_polling; /* a loop that watches memory has come round */
    bool saw_work;    /* lanes have exited, or such a loop has changed memory */
    const struct allocation *recent[4];
    uint32_t next_recent;
    struct access *further_accesses; /* if set, in place of the grid's */
    struct diag fault;
    uint32_t fault_lane; /* in its warp, if one thread is to blame */
};

/* One call's registers. Lanes that call together share a frame, each using its own column. */
struct frame {
    struct frame *caller;
    uint32_t routine, call_pc, depth;
    uint32_t local_base, local_top; /* its part of each thread's local memory */
    lanemask lanes;                 /* that are in it or in its callees */
    char *registers[MAX_HALVES];
};

/* Where lanes that have parted wait for each other. */
struct join {
    struct join *outer;
    struct frame *frame;
    uint32_t pc;
    lanemask expected, arrived;
};

enum path_state { PATH_READY, PATH_AT_BARRIER, PATH_AT_COLLECTIVE };

/* Lanes that run together. Every living lane is in one path, or has arrived at one join. */
struct path {
    uint32_t pc;
    enum path_state state : 8;
    uint8_t barrier;
    bool only_waits;     /* at its barrier, which has no result for it */
    uint8_t idle_checks; /* in a row that found it spinning */
    uint32_t polls;      /* turns of a loop that watched memory */
    lanemask mask;
    struct frame *frame;
    struct join *join;
    uint64_t fingerprint; /* of its registers at the last check */
};

/* What a handler sees: one half of a warp, in one frame. */
struct lanes {
    char *banks[BANK_COUNT];
    char *shared;
    char *local; /* word w of lane l is at 4 * (32 * w + l), so that a uniform address is a vector */
    uint32_t shared_bytes, local_base, local_top;
    uint32_t first_lane; /* 0 or 32 */
    struct warp *warp;
};

struct warp {
    struct path *current; /* the one to run next; NULL if all wait or have exited */
    struct path *paths;
    struct join *spare_joins; /* linked by `outer` */
    uint32_t path_count, half_count;
    lanemask alive;
    lanemask counted; /* waiting at a barrier that has counted them */
    struct lanes halves[MAX_HALVES];
    struct frame *kernel_frame;
    struct block *block;
    uint32_t index; /* in the block */
    uint32_t slot;  /* on its SM */
    uint64_t clock;
    uint32_t local_capacity, local_used; /* bytes per thread */
    /* For forward progress */
    bool polled, wrote;
    uint32_t loops, futile_checks;
    uint64_t polled_address, awaited_address;
    lanemask awaiting_lanes;
    uint8_t last_errors[MAX_WARP_SIZE]; /* of the device runtime, by lane */
    void *owner;                        /* for whoever schedules it */
    /* For the JIT. While is_compiled, some of the kernel's registers are in `scalars` instead of its frame. */
    bool is_compiled;
    uint32_t scalar_bytes;
    char *scalars;
};

struct barrier {
    uint32_t arrived, expected; /* threads, in whole warps; 0 expected means all that have not exited */
    uint32_t votes, ayes;
};

struct block {
    const struct grid *grid;
    struct runner *runner;
    uint64_t number;
    struct dim3 index;
    struct dim3 size; /* the grid's block_size, less any shortfall */
    uint32_t sm;
    char *shared;
    struct barrier barriers[BARRIER_COUNT];
    uint32_t barriers_used; /* a bit each */
    uint32_t live_halves, warp_count;
    uint32_t woken;              /* a bit per warp that a barrier has released; the scheduler clears it */
    bool progressed;             /* since the last watch for a stalemate began */
    struct workspace *workspace; /* the JIT's, from malloc; or NULL */
    struct block *next;
    struct warp warps[];
};

/* block.c. A block's storage is made once and serves any number of the grid's blocks in turn. */
struct block *block_create(const struct grid *grid);
void block_destroy(struct block *block);
/* `slots` gives each warp's place on the SM; NULL numbers them from 0. */
void block_start(struct block *block, struct runner *runner, uint64_t number, uint32_t sm, const uint32_t *slots);
struct dim3 thread_index(const struct warp *warp, uint32_t lane);

static inline bool block_is_done(const struct block *block)
{
    return !block->live_halves;
}

/* warp.c */
enum step {
    STEP_RAN,
    STEP_SPINNING, /* it waits for another thread in a loop, so others should have a turn */
    STEP_FAULT,    /* see the runner's fault */
};

/* Runs stretches of warp->current, which must exist: at least one, and more until `budget` instructions are spent or
 * no path is ready. */
enum step warp_run(struct warp *warp, uint64_t budget);

/* progress.c. Returns how many times in a row all the blocks, linked by `next`, have shown that they only wait or spin
 * without effect. Once is not enough: a warp may have left its loop just now. */
uint32_t watch_for_stalemate(struct block *blocks, uint32_t stuck_before);
bool block_is_deadlocked(const struct block *block); /* no warp can run at all */

/* fault.c. Says who waits for what, in one block or in all those linked by `next`. */
void report_deadlock(const struct block *blocks, bool whole_list, struct diag *diag);
/* Appends where one of the block's running warps is. */
void describe_running(const struct block *block, struct diag *diag);

/* Reading and writing operands */

static inline void *place_data(const struct lanes *lanes, struct place place)
{
    return lanes->banks[place.bank] + place.offset;
}

static inline uint32_t read_predicate(const struct lanes *lanes, struct place place)
{
    return *(const uint32_t *)place_data(lanes, place) ^ -(uint32_t)place.negated;
}

static inline void write_predicate(struct lanes *lanes, struct place place, uint32_t mask, uint32_t value)
{
    uint32_t *bits = place_data(lanes, place);
    *bits = (*bits & ~mask) | (value & mask);
}

static inline uint64_t read_lane(const struct lanes *lanes, struct place place, uint32_t lane)
{
    switch (place.class) {
    case SLOT_PREDICATE: return read_predicate(lanes, place) >> lane & 1;
    case SLOT_32: return ((const uint32_t *)place_data(lanes, place))[lane];
    default: return ((const uint64_t *)place_data(lanes, place))[lane];
    }
}

static inline void write_lane(struct lanes *lanes, struct place place, uint32_t lane, uint64_t value)
{
    switch (place.class) {
    case SLOT_PREDICATE: write_predicate(lanes, place, 1U << lane, (uint32_t)value << lane); break;
    case SLOT_32: ((uint32_t *)place_data(lanes, place))[lane] = (uint32_t)value; break;
    default: ((uint64_t *)place_data(lanes, place))[lane] = value;
    }
}

static inline uint32_t half_of(lanemask mask, uint32_t half)
{
    return (uint32_t)(half ? mask >> LANES : mask);
}

static inline char *local_byte(const struct lanes *lanes, uint32_t lane, uint32_t address)
{
    return lanes->local + (size_t)(address & ~3U) * LANES + 4 * lane + (address & 3);
}

/* One half of the warp as it looks from a frame. */
static inline struct lanes lanes_in(const struct warp *warp, const struct frame *frame, uint32_t half)
{
    struct lanes lanes = warp->halves[half];
    lanes.banks[BANK_FRAME] = frame->registers[half];
    lanes.local_base = frame->local_base;
    lanes.local_top = frame->local_top;
    return lanes;
}

#endif
