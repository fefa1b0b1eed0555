/* state.h: what the checker remembers, and what its parts offer each other. Private to sim/check.
 * It sees a wavefront as two warps of 32 lanes. Whatever allocates runs inside arena_run, on the launch's arena. */
#ifndef SIM_CHECK_STATE_H
#define SIM_CHECK_STATE_H

#include "isa/image.h"
#include "sim/check/check.h"
#include "sim/check/clock.h"
#include "sim/check/history.h"
#include "sim/check/map.h"
#include "sim/check/text.h"
#include "sim/exec/observer.h"

enum { MAX_ACCESS_BYTES = 32, STORE_BUCKETS = 64 };

/* The code */

/* A shared or local variable, or a kernel's parameter. Ids count from 1. */
struct declared_array {
    const char *name; /* NULL if the compiler has dropped it */
    enum space space;
    uint32_t start, size; /* a local one starts this far into its frame */
};

/* What an instruction and its surroundings show of its purpose. */
struct traits {
    uint32_t array;       /* the one that it names, if any */
    uint32_t used_bytes;  /* of an access, a bit each: all but the elements that are loaded and never read */
    uint32_t copied_span; /* of a load in a group, as in a copy of a structure: its distance from the first */
    bool strong;          /* meant to meet other threads' accesses */
    bool narrow;          /* its scope is the block */
    bool observes;        /* a strong read whose value is used */
    bool awaits_fence;    /* it acquires only at the next fence */
    bool releases;
    bool exchanges_data; /* a volatile load that does not look like a wait for a flag */
};

/* An instruction together with the calls that led to it. Ids count from 1. */
struct call_site {
    uint32_t id, pc;
    const struct call_site *caller;
};

/* Who did something. */
struct actor {
    uint32_t site, block, thread;
};

/* Values */

/* Where an undefined value came from: a read of memory that nothing had written, or a shuffle. */
struct origin {
    uint64_t address; /* within `array`, if that is known; for a shuffle, the lane that was read */
    uint32_t site, array;
    uint16_t thread;
    enum space space : 8; /* generic for a shuffle */
    bool is_padding;      /* as far as can be told */
    bool is_computed;     /* it has been through more than moves */
};

struct doubt {
    uint64_t bits; /* that are undefined */
    struct origin origin;
};

/* Some lanes' value is an address in a declared array. */
struct pointers {
    uint32_t lanes, array;
    uint32_t frame_base;
};

struct marks {
    struct pointers pointers;
    uint32_t doubtful;    /* lanes */
    struct doubt *doubts; /* by lane; NULL until there is one */
};

/* The words of a block's shared memory, or of a warp's local memory. */
struct scratch {
    uint32_t *undefined;    /* bits */
    struct origin *origins; /* NULL until an undefined value is stored; site 0 where nothing has been */
    size_t words;
};

/* Memory */

/* The one that malloc put at, or just before, some address of the heap. */
struct piece {
    uint64_t start, size; /* size 0: there has been none */
    bool is_freed, is_noted;
    const char *made_at;
};

struct buffer {
    uint64_t address, size;
    const char *title;
    uint8_t *written;     /* a bit per byte; NULL if all are */
    struct piece *pieces; /* of the heap, by unit */
    uint64_t units_used;  /* no piece has reached further */
    bool has_name, is_freed, may_leak;
};

/* Threads */

struct checked_frame {
    struct marks *registers;
    const struct call_site *callers[LANES];
};

/* Lanes that wait at a collective. */
struct arrival {
    const struct op *op;
    const struct frame *frame;
    const struct call_site *site;
    uint32_t lanes;
};

/* What a warp's lanes know to have happened before now; see order.c. */
struct knowledge {
    uint32_t settled;         /* all of the warp's accesses up to this time */
    uint32_t (*pairs)[LANES]; /* [a][b]: to lane a, those of lane b up to this time */
    bool has_pairs;
    uint32_t acquirers;
    struct clock *known, *acquired; /* to all lanes; and, with more, to the acquirers */
    struct clock *observed;         /* to be acquired at the next fence */
    struct clock *fenced;           /* what a strong write passes on to the block */
    struct clock *published;        /* and to the whole device */
};

/* Counts of a thread's groups of asynchronous copies. */
struct copy_groups {
    uint32_t committed, landed;
};

struct checked_warp {
    const struct warp *warp;
    uint32_t index, half;
    uint32_t started, exited; /* lanes */
    struct knowledge knowledge;
    LIST(struct checked_frame) frames;    /* by depth */
    struct scratch local;                 /* word w of lane l is at 32 * w + l */
    struct pointers *local_pointers;      /* by w */
    uint32_t latest_access, latest_lanes; /* in global or shared memory: the site, and who made it */
    uint32_t last_accesses[LANES];        /* of the other lanes */
    uint32_t stored[STORE_BUCKETS];       /* lanes that have stored, by site modulo the count */
    struct marks cargo;                   /* see struct touch */
    struct copy_groups copy_groups[LANES];
    struct arrival arrivals[LANES];
    uint32_t arrival_count;
    struct actor at_barrier, polling; /* the latest of each */
};

struct checked_barrier {
    uint32_t waiting; /* a bit per warp */
    struct clock *arrived, *published;
    struct actor first; /* to wait */
    bool is_counted;
};

struct checked_block {
    const struct block *block; /* NULL while it is spare */
    uint32_t id;
    uint32_t now, settled; /* as in struct knowledge, for the whole block */
    bool has_polled;       /* global memory, by a load */
    bool is_now_used;      /* by some access */
    struct clock *known;
    struct map flags; /* what has been released to this block alone, by generic address */
    struct checked_barrier barriers[BARRIER_COUNT];
    struct scratch shared;
    struct history history;
    uint32_t written_at;                 /* the time of the last write to shared memory */
    LIST(struct deferred_read) deferred; /* those since the last whole barrier; see races.c */
    struct flight *flights;              /* by word of shared memory; NULL until there is an asynchronous copy */
    struct checked_block *next, *next_spare;
    struct checked_warp warps[];
};

struct checked_launch {
    struct checker *checker;
    struct checked_launch *outer;
    const struct grid *grid;
    const struct program *program;
    struct arena arena;
    struct traits *traits; /* by pc */
    uint32_t *mark_counts; /* by routine */
    uint32_t most_marks, warp_count;
    LIST(struct declared_array) arrays;
    LIST(const struct call_site *) sites;
    struct map site_by_call;
    struct map blocks; /* by the interpreter's block */
    struct checked_block *all_blocks, *spare_blocks, *latest_block;
    struct map histories;    /* by buffer */
    struct map flags;        /* what has been released to the device, by address */
    struct clock *signalled; /* by block: how far it had settled at its last strong store */
    struct clock_pool clocks;
    struct map repeats, verdicts, labels; /* by sites */
    uint64_t accesses_skipped;
    struct actor culprit; /* of a fault */
};

struct checker {
    struct device *device;
    struct check_options options;
    struct observer observer;
    struct memory_listener listener;
    struct checked_launch *launch; /* the innermost */
    struct arena arena;
    LIST(struct buffer *) buffers; /* oldest first, the freed ones too */
    struct map buffer_at;
    uint64_t allocation_count;
    json_t *findings; /* by what makes one a repeat of another */
    json_t *labels;   /* texts that outlast their module */
    struct diag failure;
};

/* Some lanes of one warp at one instruction. */
struct visit {
    struct checked_launch *launch;
    struct checked_block *block;
    struct checked_warp *warp;
    const struct frame *frame;
    const struct op *op;
    const struct traits *traits;
    struct marks *registers;
    uint32_t lanes;
};

/* Those of an access's lanes that stay within one buffer, or within shared or local memory. */
struct touch {
    enum space space;
    enum op_kind kind; /* a load, store or atomic */
    uint32_t lanes, bytes;
    bool is_strong;
    const struct call_site *site;
    const uint64_t *addresses;          /* by lane */
    uint64_t lowest, highest, set_bits; /* over those, or over more */
    struct buffer *buffer;              /* NULL unless the space is global */
    uint64_t base;                      /* the address of `host` */
    const char *host;
    struct pointers pointers; /* of the address */
    struct marks *cargo;      /* NULL unless the access is opaque; then its loads leave their doubts there */
};

/* Whether its values are anything but a register for each element, as with textures, matrices and copies. */
static inline bool is_opaque(const struct instruction *instruction)
{
    return uses_image(instruction) || instruction->matrix || kind_of(instruction) == KIND_COPY ||
           is_mbarrier_access(instruction);
}

static inline uint32_t pc_of(const struct visit *visit)
{
    return (uint32_t)(visit->op - visit->launch->grid->code->ops);
}

static inline uint32_t thread_of(const struct checked_warp *warp, uint32_t lane)
{
    return warp->index * LANES + lane;
}

static inline uint32_t living_lanes(const struct checked_warp *warp)
{
    return half_of(warp->warp->alive, warp->half);
}

/* A site; 0 if the lane has not touched global or shared memory. */
static inline uint32_t last_access_of(const struct checked_warp *warp, uint32_t lane)
{
    return warp->latest_lanes & bit(lane) ? warp->latest_access : warp->last_accesses[lane];
}

static inline struct lanes values_of(const struct visit *visit)
{
    return lanes_in(visit->warp->warp, visit->frame, visit->warp->half);
}

static inline uint32_t mark_index(struct place place)
{
    return place.class == SLOT_PREDICATE ? place.offset / sizeof(uint32_t) * 2 + 1
                                         : place.offset / (LANES * sizeof(uint32_t)) * 2;
}

/* NULL unless the operand is a register. */
static inline struct marks *marks_at(struct marks *registers, struct place place)
{
    return place.bank == BANK_FRAME ? &registers[mark_index(place)] : NULL;
}

static inline struct marks *operand_marks(const struct visit *visit, uint32_t operand)
{
    return marks_at(visit->registers, op_places(visit->op)[operand]);
}

/* traits.c */
void study_program(struct checked_launch *launch);

/* sites.c */
const struct call_site *site_of(const struct visit *visit);
const struct instruction *site_instruction(const struct checked_launch *launch, uint32_t site);
/* Whether the two differ in their source lines or, without those, at all. */
bool sites_differ(const struct checked_launch *launch, const struct call_site *a, const struct call_site *b);
/* Whether code at `later` runs after `earlier`, and never before it. */
bool site_is_past(struct checked_launch *launch, const struct call_site *later, const struct call_site *earlier);

/* findings.c */
struct draft {
    enum finding_kind kind;
    struct diag message, detail; /* only their texts */
    const char *advice;
    json_t *places, *memory;
};

/* Some memory, as a finding names it. */
struct region {
    enum space space;
    const char *title;
    uint64_t start, size;
};

/* Counts an occurrence. If it is the launch's first at those sites, returns a draft that the caller must submit. */
struct draft *finding_begin(struct checked_launch *launch, enum finding_kind kind, uint32_t site, uint32_t other_site,
                            uint64_t count);
void finding_add_place(struct checked_launch *launch, struct draft *draft, struct actor actor, const char *format, ...)
    PRINTF_LIKE(4, 5);
void finding_add_address(struct checked_launch *launch, struct draft *draft, struct region region, uint64_t address);
/* `warp` is the one that is running, or NULL. */
void finding_submit(struct checked_launch *launch, struct draft *draft, const struct checked_warp *warp, uint32_t lane);
void findings_add_up(struct checked_launch *launch);
/* One that belongs to no launch. False if there is no memory. */
bool finding_note(struct checker *checker, enum finding_kind kind, const char *message, const char *detail);
/* "file.cu:12", valid as long as the checker. */
const char *site_label(struct checked_launch *launch, const struct call_site *site);

static inline struct actor actor_of(const struct visit *visit, const struct call_site *site, uint32_t lane)
{
    return (struct actor){site->id, visit->block->id, thread_of(visit->warp, lane)};
}

/* buffers.c */
struct memory_listener buffers_listener(struct checker *checker);
void buffers_release(struct checker *checker);
/* Of an allocation that is in use. */
struct buffer *buffer_of(struct checked_launch *launch, const struct allocation *allocation);
/* A bit for each of up to 32 bytes. */
uint32_t buffer_written(const struct buffer *buffer, uint64_t offset, uint32_t bytes);
void buffer_set_written(struct buffer *buffer, uint64_t offset, uint32_t bytes, uint32_t written);
void buffer_fill_written(struct buffer *buffer, uint64_t offset, uint64_t bytes, bool written);

/* pieces.c */
void heap_piece_changed(const struct visit *visit, uint64_t address, uint64_t bytes);
const struct piece *piece_at(const struct buffer *heap, uint64_t address);

/* regions.c */
struct region region_of_array(struct checked_launch *launch, struct pointers pointers);
struct region region_around(const struct visit *visit, enum space space, uint64_t address);
/* Of those that were freed lately; or NULL. */
const struct buffer *freed_buffer_at(const struct checker *checker, uint64_t address);

/* pointers.c */
void follow_pointers(const struct visit *visit);
struct pointers pointers_of_address(const struct visit *visit);
/* Replaces what is known of these lanes. */
void pointers_assign(struct pointers *to, struct pointers from, uint32_t lanes);

/* access.c. Returns the lanes that may go ahead. */
uint32_t check_access(const struct visit *visit);
const char *access_noun(enum op_kind kind);

/* doubts.c */
void follow_doubts(const struct visit *visit);
/* Lanes exchange the elements of a matrix, so only one that is undefined throughout is followed. */
void follow_matrix_doubts(const struct visit *visit);
void marks_set_doubt(struct checked_launch *launch, struct marks *marks, uint32_t lane, struct doubt doubt);
void clear_results(const struct visit *visit, uint32_t lanes);
/* Reports the doubts that an operand has in the visit's lanes. `use` says what depends on them. */
void forbid_doubts(const struct visit *visit, const struct marks *marks, uint64_t bits, const char *use);
void report_doubt(const struct visit *visit, uint32_t lane, struct origin origin, const char *use);

/* undefined.c */
void scratch_forget(struct scratch *scratch, size_t first, size_t words);
void scratch_put(struct checked_launch *launch, struct scratch *scratch, size_t word, uint32_t within,
                 struct doubt doubt);
struct doubt scratch_get(const struct scratch *scratch, size_t word);
void track_definedness(const struct visit *visit, const struct touch *touch);
/* Up to 8 aligned bytes at a generic address, for one lane. */
void define_bytes(const struct visit *visit, uint64_t address, uint32_t bytes);

/* frames.c */
void frame_prepare(struct checked_launch *launch, struct checked_warp *warp, const struct frame *frame, uint32_t lanes);
/* An alloca may have made the frame larger. */
void frame_reserve(struct checked_launch *launch, struct checked_warp *warp, const struct frame *frame);
/* Passes marks with the arguments of a call, or back with its results. */
void frame_exchange(struct checked_launch *launch, struct checked_warp *warp, const struct frame *callee,
                    uint32_t lanes, bool returning);
void check_call(const struct visit *visit);

/* races.c */
void check_races(const struct visit *visit, const struct touch *touch);
struct history *history_of(struct checked_launch *launch, const struct buffer *buffer);

/* copies.c */
void copies_start_block(const struct checked_launch *launch, struct checked_block *block);
/* At any instruction that may commit or await some. */
void count_copy_groups(const struct visit *visit);
void check_copies(const struct visit *visit, const struct touch *touch);

/* order.c */
void order_start_block(struct checked_launch *launch, struct checked_block *block);
bool is_ordered_by_flags(const struct visit *visit, uint32_t lane, uint32_t block, uint32_t thread, uint32_t time);
bool is_read_over(const struct visit *visit, struct record read);
void order_lanes(struct checked_launch *launch, struct checked_block *block, struct checked_warp *warp, uint32_t lanes);
void order_arrive(struct checked_launch *launch, struct checked_block *block, const struct checked_warp *warp,
                  struct checked_barrier *barrier);
void order_barrier(struct checked_launch *launch, struct checked_block *block, struct checked_barrier *barrier);
void order_fence(const struct visit *visit);
void order_flags(const struct visit *visit, const struct touch *touch);

/* barriers.c */
void barrier_arrive(const struct visit *visit, uint32_t id);
void barrier_release(struct checked_launch *launch, struct checked_block *block, uint32_t id);
/* The lanes among `exited` whose last access shows that they went on past the site. */
uint32_t lanes_gone_past(struct checked_launch *launch, const struct checked_warp *warp, uint32_t exited,
                         const struct call_site *site);

/* collectives.c */
void collective_arrive(const struct visit *visit);
void collective_meet(struct checked_launch *launch, struct checked_block *block, struct checked_warp *warp,
                     uint32_t lanes);

/* stops.c */
void report_stop(struct checked_launch *launch, const struct diag *failure);

#endif
