/* recording.h: the recorder's parts and how they call each other. Private to sim/trace.
 * The model's hooks cannot fail, so the first error is kept in the sink and comes out when the launch ends. */
#ifndef SIM_TRACE_RECORDING_H
#define SIM_TRACE_RECORDING_H

#include <jansson.h>

#include "sim/exec/observer.h"
#include "sim/timing/watcher.h"
#include "sim/trace/format.h"
#include "sim/trace/recorder.h"

/* sink.c: the file. It is locked while it is open, which keeps one launch's chunks together. */
struct sink {
    const char *path;
    int descriptor;
    struct codec codec;
    struct byte_buffer waiting;
    struct diag error; /* DIAG_NONE while all is well */
};

bool sink_open(struct sink *sink);
void sink_add(struct sink *sink, struct chunk_header header, struct byte_buffer *payload); /* and empties it */
void sink_add_json(struct sink *sink, struct chunk_header header, json_t *value);          /* takes the reference */
void sink_flush(struct sink *sink);
void sink_close(struct sink *sink);
void sink_free(struct sink *sink);

enum { MAX_NARROW_STRETCHES = 8 };

/* A later stretch of the running region that fewer lanes have executed than its first. */
struct narrow_stretch {
    uint32_t first_pc, end_pc;
    lanemask mask;
};

struct recorded_warp {
    const struct warp *warp; /* NULL in an empty slot */
    uint64_t waits_from;
    lanemask mask, written_mask;
    struct narrow_stretch narrow[MAX_NARROW_STRETCHES];
    uint32_t narrow_count, last_instruction;
    int64_t queue_balance;       /* its scheduler's, at its last issue */
    struct byte_buffer unissued; /* lanes of stretches that had no machine instruction */
};

/* What has held up a scheduler's ready warps. */
struct holds {
    uint64_t until[STALL_COUNT];
    int64_t queue_balance; /* cycles behind global accesses, less those behind shared ones */
};

struct recorded_sm {
    bool is_open; /* a slice has begun */
    uint64_t from, last_cycle;
    uint32_t step_count;
    struct byte_buffer steps, lanes;
    struct recorded_warp *warps;
    struct holds *holds; /* by scheduler */
};

struct activity {
    uint32_t first_cell[SERIES_COUNT + 1];
    uint64_t *cells;   /* of the current bin: each series' parts in turn */
    uint32_t *touched; /* the cells that are not 0 */
    uint32_t touched_count;
    uint64_t from, bin, written_bin;
    struct byte_buffer bytes;
    struct overview_bin *overview;
    uint32_t overview_shift; /* its bins are 2 to this power cycles wide */
};

/* One launch. */
struct recording {
    struct arena arena;
    struct sink *sink;
    const struct config *config;
    const struct machine *machine;
    struct range sm_range, cycles;
    uint32_t slots;
    lanemask all_lanes;
    bool in_range, is_over;
    uint64_t now, work, next_checkpoint;
    struct recorded_sm *sms;
    struct activity activity;

    /* What the running warp has executed since its last issue. */
    struct recorded_warp *staged_for;
    struct byte_buffer staged;
    struct instruction_event collective; /* whose results are still to come; its `warp` is NULL if there is none */
    uint64_t value_allowance, value_bytes;
    bool keeps_lanes, keeps_values; /* of the stretch that is running */
};

static inline struct recorded_warp *recorded_warp_of(const struct recording *recording, const struct warp *warp)
{
    struct recorded_warp *warps = recording->sms[warp->block->sm].warps;
    return warps ? &warps[warp->slot] : NULL;
}

/* describe.c. Each returns NULL if the host is out of memory. */
json_t *describe_chip(const struct config *config);
json_t *describe_kernel(const struct machine *machine);
json_t *describe_launch(const struct recording *recording, const struct grid *grid, const struct occupancy *occupancy,
                        uint64_t number);
uint64_t kernel_fingerprint(const struct machine *machine);

/* record_steps.c: each SM's slices. */
void steps_create(struct recording *recording);
void steps_free(struct recording *recording);
void steps_place_block(struct recording *recording, const struct block *block);
void steps_issue(struct recording *recording, const struct issue_event *event);
void steps_begin_slices(struct recording *recording, uint64_t from);
void steps_end_slices(struct recording *recording, uint64_t to);

static inline void holds_charge(struct holds *holds, uint64_t from, uint64_t cycles, enum stall reason)
{
    holds->until[reason] = from + cycles;
    holds->queue_balance += (int64_t)cycles * ((reason == STALL_memory_queue) - (reason == STALL_shared_queue));
}

/* record_lanes.c: values, addresses and divergence. */
struct observer lanes_observer(struct recording *recording);
/* Moves what the warp has executed since its last issue to `lanes`, or drops it if that is NULL. */
void lanes_collect(struct recording *recording, struct recorded_warp *warp, struct byte_buffer *lanes);

/* record_activity.c: counts over time. */
void activity_create(struct recording *recording);
void activity_advance(struct recording *recording, uint64_t now);
void activity_charge(struct recording *recording, uint64_t from, uint64_t to, enum stall reason);
void activity_write(struct recording *recording, uint64_t to); /* with the overview */

static inline void activity_count(struct activity *activity, enum series series, uint32_t part, uint64_t amount)
{
    uint32_t cell = activity->first_cell[series] + part;
    if (!activity->cells[cell])
        activity->touched[activity->touched_count++] = cell;
    activity->cells[cell] += amount;
}

#endif
