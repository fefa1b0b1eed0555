/* simtlab_plugin.h: all that a plug-in needs. Build one with `simtlab plugin mine.c`, and name mine.so in a config.
 *
 * A file defines one or more of the four kinds, each by its macro. Functions are optional unless a key needs them.
 * Keep what changes in `state`, never in globals: calls with one state come one at a time and in the same order on
 * every run, but calls with different states may come from several threads at once. Pointers that a call is given last
 * until it returns.
 *
 * Later versions only add: members at the ends of structs, and values at the ends of enums. So a plug-in that has been
 * built goes on working with every later simtlab. */
#ifndef SIMTLAB_PLUGIN_H
#define SIMTLAB_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIMTLAB_PLUGIN_VERSION 1

/* In place of a warp, an SM or a way, where the function's comment allows it. */
#define SIMTLAB_NONE UINT32_MAX

/* Runs the statement that follows for each set bit of a 64-bit mask, lowest first. */
#define SIMTLAB_FOR_EACH(index, mask)               \
    for (uint64_t index##_left = (mask), index = 0; \
         index##_left && (index = (uint64_t)__builtin_ctzll(index##_left), true); index##_left &= index##_left - 1)

enum simtlab_kind {
    SIMTLAB_OTHER,
    SIMTLAB_ARITHMETIC,
    SIMTLAB_LOAD,
    SIMTLAB_STORE,
    SIMTLAB_ATOMIC,
    SIMTLAB_BRANCH,
    SIMTLAB_BARRIER,
};

/* What `start` is told. It is called once for each state, which is zeroed before. */
struct simtlab_setup {
    const char *kernel;         /* NULL for the L2, which outlasts launches; the next three are then 0 */
    uint32_t grid[3], block[3]; /* x, y, z */
    uint32_t instructions;      /* every pc is below this */
    uint32_t sm;                /* of a warp scheduler or an L1; otherwise SIMTLAB_NONE */
    uint32_t index;             /* of a warp scheduler in its SM, or of an L2 slice; otherwise 0 */
    uint32_t sets, ways;        /* of a cache */
    /* The value of a numeric config key, such as "l1.line" or "plugin.parameter". Sizes are in bytes, times in ps. */
    uint64_t (*config)(const struct simtlab_setup *setup, const char *key);
    /* Zeroed memory that lasts as long as the state. Never NULL. */
    void *(*allocate)(const struct simtlab_setup *setup, size_t bytes);
};

/* Warp schedulers: sm.scheduler. One state for each scheduler and launch. Warp i is bit i of a mask. */

struct simtlab_warp {
    uint64_t block;         /* its block's number in the grid, where x changes fastest */
    uint32_t index;         /* in its block */
    uint32_t block_warps;   /* of its block, those that have not ended */
    uint32_t block_waiting; /* and those of them that wait at a barrier */
    uint32_t in_flight;     /* its memory instructions that have not finished */
    uint64_t placed_at;     /* cycle */
    uint64_t ready_at;      /* the cycle from which it can go on; UINT64_MAX while that is not known */
    uint64_t issued;        /* machine instructions so far */
    uint64_t lanes;         /* that run its next instruction */
    uint32_t pc;            /* of that instruction */
    enum simtlab_kind kind; /* of that instruction; SIMTLAB_BARRIER while it waits at one */
    bool uses_l1;           /* that instruction is for global or local memory, or has a generic address */
};

struct simtlab_warp_choice {
    uint64_t ready;      /* can issue now; never 0 */
    uint64_t resident;   /* ready or not */
    uint64_t long_wait;  /* waiting for global memory or at a barrier */
    const uint64_t *age; /* by warp: lower is older. It changes if a new warp takes the place, or the warp spins */
    uint64_t cycle;
    /* More about a resident warp. */
    const struct simtlab_warp *(*warp)(const struct simtlab_warp_choice *choice, uint32_t warp);
};

struct simtlab_warp_scheduler {
    uint32_t version, size; /* set by the macro */
    size_t state_size;
    void (*start)(void *state, const struct simtlab_setup *setup);
    /* A ready warp; or SIMTLAB_NONE, to issue nothing in this turn. */
    uint32_t (*pick)(void *state, const struct simtlab_warp_choice *choice);
    /* A new warp has taken this place. */
    void (*placed)(void *state, uint32_t warp);
    /* One of the warp's loads has looked for the line at this address in L1. */
    void (*loaded)(void *state, uint32_t warp, uint64_t address, bool hit);
};

/* Block schedulers: block.placement. One state for each launch. */

struct simtlab_block_choice {
    uint64_t block; /* the next one's number; blocks come in order, unless the run is shuffled */
    uint64_t cycle;
    uint32_t sm_count;
    uint32_t capacity;    /* blocks that an empty SM can take */
    const uint32_t *room; /* by SM: further blocks that it can take. At least one is not 0 */
    uint32_t previous;    /* the SM that got the last block; at first the last SM */
};

struct simtlab_block_scheduler {
    uint32_t version, size;
    size_t state_size;
    void (*start)(void *state, const struct simtlab_setup *setup);
    /* An SM with room; or SIMTLAB_NONE, to be asked again when a block has ended. */
    uint32_t (*pick)(void *state, const struct simtlab_block_choice *choice);
};

/* Cache policies: l1.indexing, l1.replacement, l1.bypass, l2.indexing and l2.replacement. One state for each L1 and
 * launch, and for each L2 slice until the L2 is emptied. Keys of one cache that name the same file share a state. */

struct simtlab_cache_access {
    uint64_t address; /* physical, of the line */
    uint64_t cycle;
    uint64_t tick;          /* grows with every lookup in this cache */
    uint32_t pc;            /* of the instruction; for a fill, of the one that missed. SIMTLAB_NONE for a write-back */
    enum simtlab_kind kind; /* SIMTLAB_LOAD, SIMTLAB_STORE or SIMTLAB_ATOMIC */
    uint32_t sm;            /* that it came from */
    bool is_read_only;      /* for `bypass`: an ld.global.nc */
    uint32_t set, ways;
    uint64_t *marks; /* by way of that set: a word for each line, which only this policy reads and writes */
};

struct simtlab_cache_policy {
    uint32_t version, size;
    size_t state_size;
    void (*start)(void *state, const struct simtlab_setup *setup);
    /* For indexing: a set below `sets`. `line` numbers the lines that this cache can hold, in order of address. */
    uint32_t (*index)(void *state, uint64_t line, uint32_t sets);
    /* For replacement: the way to evict from a full set; or, for a load, SIMTLAB_NONE to leave the new line out. */
    uint32_t (*victim)(void *state, const struct simtlab_cache_access *access);
    /* For bypass: whether a global load goes straight to the L2 for this line, even if L1 has it. */
    bool (*bypass)(void *state, const struct simtlab_cache_access *access);
    /* The rest are called whichever key names the policy. */
    void (*hit)(void *state, const struct simtlab_cache_access *access, uint32_t way);
    /* The line is there, but not all of the 32-byte sectors that are being looked for or brought in. */
    void (*extended)(void *state, const struct simtlab_cache_access *access, uint32_t way);
    /* The line at `address` makes room for the access's, so `inserted` comes next. */
    void (*evicted)(void *state, const struct simtlab_cache_access *access, uint32_t way, uint64_t address);
    void (*inserted)(void *state, const struct simtlab_cache_access *access, uint32_t way);
};

/* Observers: plugin.observers. One state for each launch, timed or functional. */

struct simtlab_instruction {
    uint32_t pc;
    enum simtlab_kind kind;
    const char *text; /* the PTX, as in "ld.global.f32 %f1, [%rd4]" */
    uint32_t ptx_line;
    uint32_t source_line; /* 0 without line information */
};

/* One warp has run one PTX instruction. Lane i is bit i of a mask. */
struct simtlab_event {
    const struct simtlab_instruction *instruction;
    uint64_t block;
    uint32_t warp; /* in its block */
    uint32_t sm;   /* means nothing in functional mode, and nor does the cycle */
    uint64_t cycle;
    uint64_t active;                          /* the lanes that came to it */
    uint64_t enabled;                         /* those whose guard is true; for a branch, those that jump */
    uint64_t global, shared, local, constant; /* the lanes that accessed each space */
    const uint64_t *addresses;                /* by lane, for those lanes; each counts within its space */
    uint32_t bytes;                           /* for each lane */
};

enum { SIMTLAB_MAX_COUNTERS = 32 };

struct simtlab_observer {
    uint32_t version, size;
    size_t state_size;
    void (*start)(void *state, const struct simtlab_setup *setup);
    /* Names of lower-case letters, digits and _. Each launch has a number for each, in this order, starting at 0. */
    const char *counters[SIMTLAB_MAX_COUNTERS];
    /* Asked once for each instruction, after `start`; without it, all are watched. */
    bool (*watches)(void *state, const struct simtlab_instruction *instruction);
    void (*executed)(void *state, const struct simtlab_event *event, uint64_t *counters);
    void (*finish)(void *state, uint64_t *counters);
};

/* As in: SIMTLAB_WARP_SCHEDULER(.state_size = sizeof(struct mine), .pick = pick); */
#define SIMTLAB_WARP_SCHEDULER(...) SIMTLAB_DEFINE(simtlab_warp_scheduler, __VA_ARGS__)
#define SIMTLAB_BLOCK_SCHEDULER(...) SIMTLAB_DEFINE(simtlab_block_scheduler, __VA_ARGS__)
#define SIMTLAB_CACHE_POLICY(...) SIMTLAB_DEFINE(simtlab_cache_policy, __VA_ARGS__)
#define SIMTLAB_OBSERVER(...) SIMTLAB_DEFINE(simtlab_observer, __VA_ARGS__)

#define SIMTLAB_DEFINE(type, ...)          \
    __attribute__((visibility("default"))) \
    const struct type type = {.version = SIMTLAB_PLUGIN_VERSION, .size = sizeof(struct type), __VA_ARGS__}

#endif
