/* trace.h: a trace file, read. Opening walks the chunks' headers; payloads are decoded on demand, checked and cached.
 * Everything that it hands out is within range for the chip and the kernel, whatever the file holds.
 * A function that meets damage returns NULL or less, and trace_damage tells of it. Used by one thread. */
#ifndef SIM_TRACE_TRACE_H
#define SIM_TRACE_TRACE_H

#include "sim/machine/machine.h"
#include "sim/result.h"
#include "sim/trace/format.h"
#include "sim/trace/recorder.h"

struct trace;
struct chunk;

typedef LIST(struct chunk *) chunk_list;

struct trace_register {
    const char *name;
    enum type type;
};

struct trace_source {
    uint32_t number;
    const char *name;
    LIST(const char *) lines;
};

/* All text is printable UTF-8. */
struct trace_instruction {
    const char *text, *label;          /* `label` is NULL unless a branch comes here */
    const struct trace_source *source; /* NULL if it is not known */
    uint32_t ptx_line, source_line;
    uint32_t access_bytes; /* per lane: a power of two, or 0 */
    bool is_atomic;
    bool is_folded; /* no machine instruction comes from it */
    LIST(struct trace_register) results;
};

struct trace_machine_instruction {
    uint32_t pc;
    uint8_t unit, bank_read_count, banks[MAX_BANK_READS];
    bool starts_stretch; /* so its issue executes the stretch's PTX */
};

struct trace_kernel {
    LIST(struct trace_instruction) ptx;
    LIST(struct trace_machine_instruction) machine;
    LIST(struct trace_source) sources;
    uint32_t units; /* a bit for each that it uses */
};

struct trace_buffer {
    const char *name;
    uint64_t address, size;
};

struct trace_launch {
    struct trace *trace;
    const struct config *config;
    const struct trace_kernel *kernel;
    uint64_t number; /* in the run, from 1 */
    const char *name;
    struct dim3 grid, block;
    uint32_t blocks_per_sm, warps_per_block, slots;
    struct range sms; /* whose warps were recorded */
    LIST(struct trace_buffer) buffers;
    uint64_t from, to; /* the cycles that can be shown so far */

    bool has_result; /* with timing; the rest is set only then */
    struct tally total;
    double ipc;
    const char *verdict, *outcome;

    /* For sim/trace alone */
    struct chunk *description, *code, *result, *overview;
    chunk_list activity, *slices; /* the latter by SM */
    bool has_read_result;
};

/* Whether the file starts as a trace does, of any version. */
bool path_is_trace(const char *path);

struct trace *trace_open(const char *path, struct diag *diag);
void trace_close(struct trace *trace);

/* Takes in what has been appended, and returns whether there was anything. */
bool trace_refresh(struct trace *trace);

/* Frees the least recently used chunks. What the functions below return is valid until then; launches always are. */
void trace_trim(struct trace *trace);

const struct diag *trace_damage(const struct trace *trace); /* NULL if none has been met */
bool trace_is_complete(const struct trace *trace);          /* its writer has ended it */
bool trace_is_cut_short(const struct trace *trace);         /* it stops within a launch or a chunk */
uint64_t trace_whole_bytes(const struct trace *trace);      /* up to the end of the last whole chunk */
const struct config *trace_config(const struct trace *trace);
uint32_t trace_launch_count(const struct trace *trace);
const struct trace_launch *trace_launch(struct trace *trace, uint32_t index);

/* The index of the launch with that number in the run; 0 stands for the first that the trace has. */
bool trace_find_launch(struct trace *trace, uint64_t number, uint32_t *index, struct diag *diag);

/* A warp's story up to one issue: from `from` it waited for `reason`, from `ready` for `hold`, and at `at` it issued.
 * A step that its slice's end cuts short is open: nothing issued. */
struct step {
    uint64_t from, ready, at;
    uint64_t block, mask;
    uint32_t instruction; /* of the machine form; NO_INDEX at a barrier */
    uint32_t blamed_pc;   /* NO_INDEX if none */
    uint32_t lanes_offset, lanes_bytes;
    uint16_t slot, bank_delay;
    uint8_t reason, hold; /* enum stall; a `hold` of STALL_issued means that other warps were picked */
    bool is_second, is_open;
};

/* One SM for some cycles. A slot's steps run, in order, from slot_starts[slot] up to the next slot's. */
struct slice {
    uint64_t from, to;
    struct step *steps;
    uint32_t *slot_starts;
    struct chunk *lanes;
};

uint32_t slice_count(const struct trace_launch *launch, uint32_t sm);
uint32_t slice_index_at(const struct trace_launch *launch, uint32_t sm, uint64_t cycle); /* the first to end after it */
const struct slice *slice_load(const struct trace_launch *launch, uint32_t sm, uint32_t index);
const struct slice *slice_at(const struct trace_launch *launch, uint32_t sm, uint64_t cycle);

/* The slot's first step that issues in that cycle or later; or the end of its steps. */
const struct step *slice_seek(const struct slice *slice, uint32_t slot, uint64_t cycle);

/* NULL if the slot is empty in that cycle, or `slice` is NULL. */
const struct step *step_at(const struct slice *slice, uint32_t slot, uint64_t cycle);

static inline const struct step *slot_end(const struct slice *slice, uint32_t slot)
{
    return slice->steps + slice->slot_starts[slot + 1];
}

/* The instruction that a step leads up to, or the barrier that it waits at; NO_INDEX if there is neither. */
static inline uint32_t step_pc(const struct trace_launch *launch, const struct step *step)
{
    return step->instruction == NO_INDEX ? step->blamed_pc : launch->kernel->machine.items[step->instruction].pc;
}

struct lanes_record {
    enum lanes_kind kind;
    uint32_t pc;
    uint32_t detail; /* which of the results; an access's enum space; with paths, 1 if the stretch has values */
    uint64_t mask, values[MAX_TRACE_LANES];
};

/* What the warp executed just before a step's issue: a cursor for lanes_next, which returns false at its end. */
struct cursor step_lanes(const struct trace_launch *launch, const struct slice *slice, const struct step *step);
bool lanes_next(const struct trace_launch *launch, struct cursor *cursor, struct lanes_record *record);

struct overview {
    uint64_t bin_cycles; /* the first bin starts at the launch's `from` */
    uint32_t count;
    struct overview_bin bins[];
};

const struct overview *overview_load(const struct trace_launch *launch);

struct activity_entry {
    uint64_t cycle; /* the first of its bin */
    uint32_t amount;
    uint16_t part;
    uint8_t series;
};

/* Calls `visit` in order for each count whose bin starts in the range, and returns true; or does nothing and returns
 * false if that would take more than `most_chunks`. */
bool activity_visit(const struct trace_launch *launch, uint64_t from, uint64_t to, uint32_t most_chunks,
                    void (*visit)(void *context, const struct activity_entry *entry), void *context);

#endif
