/* chip.h: the whole chip as the launching thread leads it, one window of cycles after another. Private to sim/timing.
 * Within a window no part can affect another: it is no longer than a request or a reply takes to cross the
 * interconnect, or a placed block to start. So the parts run through it in any order, on any threads, and neither that
 * nor the window's length changes a cycle. The exception is an ordered instruction, before which an SM pauses. */
#ifndef SIM_TIMING_CHIP_H
#define SIM_TIMING_CHIP_H

#include "sim/timing/crew.h"
#include "sim/timing/model.h"

struct window {
    uint64_t start, end; /* the SMs' cycles: from, and up to */
    uint64_t length;
    uint64_t lag; /* of the partitions behind the SMs, which lends the replies' longer way to the requests */
};

struct placement {
    uint32_t *room, total_room, last_sm;
    uint32_t declined_room; /* the total room when the policy last declined; 0 once it has placed a block */
    uint64_t end;           /* of the blocks that are timed */
    struct port port;
    void *policy_state;
    LIST(struct vacancy) vacancies; /* that `room` does not count yet; the latest first */
};

struct sampling {
    uint64_t next_mark;   /* in blocks placed */
    struct tally *before; /* the steady waves; NULL until they begin */
    uint64_t blocks_before, instructions_before;
};

struct chip {
    struct model model;    /* the launching thread's */
    struct model **models; /* by member of the crew */
    uint32_t threads, model_count;
    struct crew *crew; /* NULL until the launch has proved long */
    bool is_in_lock_step;
    struct window window;
    struct mailboxes mailboxes;
    struct calendar turns; /* of the paused SMs */
    struct placement placement;
    struct sampling sampling;
    uint32_t sms_in_use, busy_sms;
    uint64_t visits, recent_visits; /* to a part for one cycle: in all, and in the last window */
    uint64_t warp_instructions;
    uint64_t next_report, next_watch, ended_at_watch;
    uint32_t stuck_watches;
};

/* window.c */
void windows_configure(struct chip *chip);
/* Sets the next window in which something happens. False if nothing ever will. */
bool window_open(struct chip *chip);
void window_run(struct chip *chip);
/* The last cycle in which an SM has had work. */
uint64_t last_cycle(const struct chip *chip);
void finish_partitions(struct chip *chip);
void dismiss_helpers(struct chip *chip); /* adds their counts to the launch's */

/* placement.c */
void placement_create(struct chip *chip);
bool has_blocks_to_place(const struct chip *chip);
uint64_t next_placement(const struct chip *chip); /* NEVER if no room is in sight */
void place_blocks(struct chip *chip, uint64_t through);
void take_vacancies(struct chip *chip, struct model *from);

/* choices.c. May give SIMTLAB_NONE. */
uint32_t choose_sm(struct model *model, const struct placement *placement, uint64_t block);

/* order.c. By a region's first pc, whether it is ordered; NULL if none is. */
const bool *find_ordered_regions(struct arena *arena, const struct code *code, const struct machine *machine);

/* sampling.c */
void sampling_start(struct chip *chip);
void sampling_follow(struct chip *chip);  /* after each window */
bool sampling_give_up(struct chip *chip); /* times all blocks after all; false if it would have anyway */

/* totals.c. Completes the tallies: a copy of them for the cycles before `end`; or the launch's, after its last. */
void add_up_to(const struct model *model, uint64_t end, struct tally *tallies);
void add_up(struct model *model);

#endif
