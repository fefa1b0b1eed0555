/* watcher.h: what the timing model tells whoever records it. Calls come in order of `now`, on the launching thread.
 * Cycle 0 is the first placement; the launch overhead comes after the last cycle. */
#ifndef SIM_TIMING_WATCHER_H
#define SIM_TIMING_WATCHER_H

#include "sim/config/occupancy.h"
#include "sim/counters.h"
#include "sim/exec/warp.h"
#include "sim/machine/machine.h"

/* A warp's story since its last issue, or its placement: it waited for `reason` until `ready_at`,
 * and from then until `now` for its pipe or its turn. The first issue of a stretch executes the stretch's PTX,
 * so the observers' events for it come just before this one. */
struct issue_event {
    uint64_t now, ready_at;
    enum stall reason;
    uint32_t sm, scheduler;
    const struct warp *warp;
    const struct machine_instruction *instruction;
    uint32_t bank_delay;
    bool is_second;     /* of a dual issue */
    uint32_t blamed_pc; /* what it waited for; the program's size if that was no instruction */
};

/* The story so far of a warp that is resident: `ready_at` may lie ahead, `instruction` is NULL at a barrier, and `now`
 * is not set. For use within the watcher's calls. */
struct issue_event timing_next_issue(const struct warp *warp);

/* Every function must be set. */
struct timing_watcher {
    void *context;
    void (*started)(void *context, const struct grid *grid, const struct machine *machine,
                    const struct occupancy *occupancy);
    /* However the launch ends, and while its warps still exist. Only `charged` follows. */
    void (*ended)(void *context, uint64_t now);
    void (*issued)(void *context, const struct issue_event *event);
    /* Each scheduler's cycles, in order and without gaps; `pc` is the program's size if no instruction is charged.
     * SMs that never get a block are not reported. */
    void (*charged)(void *context, uint32_t sm, uint32_t scheduler, uint64_t from, uint64_t cycles, enum stall reason,
                    uint32_t pc);
    void (*block_placed)(void *context, uint64_t now, const struct block *block);
    void (*warp_retired)(void *context, uint64_t now, const struct warp *warp);
    /* Traffic: one of the counters for L1, L2 or DRAM has grown. `part` is the SM, slice or channel. */
    void (*counted)(void *context, uint64_t now, enum counter counter, uint32_t part, uint64_t amount);
};

#endif
