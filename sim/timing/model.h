/* model.h: the parts of the timing model and how they call each other. Private to sim/timing.
 * Everything is allocated from a model's arena, and freed when the launch ends. */
#ifndef SIM_TIMING_MODEL_H
#define SIM_TIMING_MODEL_H

#include "sim/exec/observer.h"
#include "sim/timing/calendar.h"
#include "sim/timing/policy.h"
#include "sim/timing/timing.h"

/* Rates need not be whole instructions or bytes per cycle, so shared hardware counts time in fractions of one. */
enum { TICKS_PER_CYCLE = 3 * 1024 };

/* Hardware that serves one thing at a time, in order. */
struct port {
    uint64_t free_at, busy; /* ticks */
};

static inline uint64_t port_free_cycle(const struct port *port)
{
    return port->free_at / TICKS_PER_CYCLE;
}

/* Returns the cycle in which the service starts. */
static inline uint64_t port_occupy(struct port *port, uint64_t now, uint64_t ticks)
{
    uint64_t start = max_u64(port->free_at, now * TICKS_PER_CYCLE);
    port->free_at = start + ticks;
    port->busy += ticks;
    return start / TICKS_PER_CYCLE;
}

/* Until when something waits, why, and which instruction is to blame. */
struct wait {
    uint64_t until;
    uint32_t pc;
    enum stall reason;
};

/* An SM; or a partition, which is an L2 slice with its DRAM channel, or all of them if they do not pair up.
 * Each keeps its own time, touches no other's state, and meets the others only through packets. */
struct part {
    uint32_t number;        /* the partitions come first */
    uint32_t requests_held; /* by a partition: sent to it and not yet answered */
    uint64_t last_order;
    struct event *spare_packets;
    struct waiter *spare_waiters;
    struct operation *spare_operations;
    struct calendar calendar;
};

/* Lists of packets by sending thread and receiving part: those of this window, and those of the last. */
struct mailboxes {
    struct event **posted, **delivered;
    uint32_t senders, stride;
    uint64_t first_request, first_reply; /* cycles, among the delivered */
};

/* The memory system */

enum route { ROUTE_UNDECIDED, ROUTE_L1, ROUTE_L2 };

struct line_request {
    uint64_t address; /* physical, of a line */
    sector_mask sectors;
    bool is_local;
    enum route route : 8; /* of a global load; kept, so that the bypass policy is asked once */
    uint16_t rounds;      /* of an atomic, summed over its sectors; of a store, the sectors that it does not fill */
    uint16_t bytes;       /* of a store */
};

struct copy {
    struct copy *next;    /* in flight on its SM */
    uint64_t warp, block; /* numbers */
    int64_t group;
    uint32_t mbarrier; /* that it will tell; or NO_INDEX */
    bool is_bulk;
};

struct awaited_copies {
    bool is_set;
    uint32_t pc, mbarrier; /* NO_INDEX for groups */
    int64_t groups;        /* those before this one */
    bool is_bulk;
};

/* One warp's memory instruction, from its execution until its last reply. */
struct operation {
    struct operation *next;
    struct timed_warp *warp;
    uint64_t warp_number; /* the slot may have a new warp by the time that replies come */
    const struct machine_instruction *instruction;
    enum op_kind kind;
    bool skips_l1, is_read_only, is_copy, is_float;
    uint32_t shared_passes, shared_conflicts, l1_passes, address_ticks;
    uint32_t texture_ticks, texture_delay; /* in the texture unit, and after the data has come */
    uint32_t requests_sent, awaited;
    uint64_t done_at;
    /* The rest is not cleared for a new operation. */
    LIST(struct line_request) requests;
    struct line_request first_requests[4]; /* where `requests` starts out */
    struct copy copy;
};

/* An access from its execution until its issue. A warp may hold dozens, so a shared one is kept as its passes alone. */
struct recorded_access {
    struct operation *operation;
    uint32_t shared_passes, shared_conflicts;
};

struct waiter {
    struct waiter *next;
    void *who; /* at an SM an operation, at the L2 a packet */
};

/* A merge is a read from DRAM for which nothing waits: it completes the sectors of a write-back. */
enum packet_kind { PACKET_READ, PACKET_WRITE, PACKET_ATOMIC, PACKET_MERGE };
enum fill_target { FILL_NOTHING, FILL_L1, FILL_CONSTANT };

/* A request for part of one line: from an SM to the L2, or from the L2 to DRAM. */
struct packet {
    struct event event;
    uint64_t address;
    sector_mask sectors;
    enum packet_kind kind : 8;
    enum fill_target fills : 8;
    bool returns_data, lacks_copy, is_float;
    uint16_t rounds, bytes;
    uint32_t source;  /* SM, or slice */
    uint32_t slice;   /* that an SM has sent it to */
    uint32_t sm, pc;  /* that caused it */
    uint32_t awaited; /* DRAM reads */
    struct waiter *waiters;
    struct packet *next_miss;
};

/* Its data, and for a write that does not fill its sectors, the header that says which bytes count. */
static inline uint64_t packet_bytes(const struct config *config, const struct packet *packet)
{
    bool is_partial = packet->kind == PACKET_WRITE && packet->rounds;
    return (uint64_t)count_bits(packet->sectors) * SECTOR_BYTES + (is_partial ? config->link_header : 0);
}

/* The reads that a cache has in flight (its MSHRs), so that later misses can wait for the same data. */
struct misses {
    struct packet **buckets;
    uint32_t shift, count; /* that leaves a bucket's number of a hash; of packets */
};

/* A slice's latest read of a line, whose data can serve others that were already waiting. */
enum { RECENT_READS = 16 };

struct recent_read {
    uint64_t address, at;
    sector_mask sectors;
    uint16_t room;
};

struct slice {
    struct event event;
    bool is_posted;
    struct event_queue arrived;
    struct port port;
    struct misses misses;
    struct cache *cache;
    struct channel *congested;  /* has too many of our write-backs waiting */
    uint64_t last_float_atomic; /* the address of its first sector */
    struct recent_read recent[RECENT_READS];
};

struct dram_bank {
    uint64_t open_row;              /* plus one; 0 if none is open */
    uint64_t opened_at, used_until; /* picoseconds */
};

struct dram_request {
    uint64_t row, queued_at;
    uint32_t bank;
    struct packet *packet;
};

/* Oldest first, side by side: a channel looks through dozens for each that it serves. */
struct dram_queue {
    LIST(struct dram_request) requests;
    uint32_t first;
};

struct channel {
    struct event event;
    bool is_posted, writing;
    struct dram_queue queues[2]; /* reads, writes */
    uint32_t waiting[2], batch, times_skipped;
    uint64_t bus_free_at, opened_at, busy; /* picoseconds */
    uint64_t recently_busy;                /* out of the last LOAD_WINDOW, roughly */
    struct dram_bank *banks;
};

/* The SM */

/* What an instruction needs in order to issue. These follow enum pipe. */
enum { PIPE_SCALAR = ARITHMETIC_PIPES, PIPE_LDST, PIPE_CONSTANT, PIPE_CONTROL, PIPE_KINDS };
enum { MAX_SCHEDULER_WARPS = 64 };

struct pipe_state {
    struct port port;
    uint32_t last_pc;
};

struct timed_warp {
    struct warp *warp;
    struct sm *sm;
    struct scheduler *scheduler;
    struct timed_block *block;
    uint32_t index; /* in its scheduler */
    uint64_t number, placed_at, issued;
    const struct machine_instruction *next, *end; /* of the region; `next` is NULL at a barrier */
    bool entered;                                 /* the region's PTX has been executed */
    lanemask region_lanes;                        /* that entered it */
    struct wait earliest;                         /* whatever its operands */
    struct wait wait;                             /* of the next instruction */
    struct wait *scoreboard;                      /* by entry: the latest write */
    struct recorded_access *accesses;             /* all zero once issued */
    uint32_t first_access;                        /* of the turn of an unrolled loop that is being executed */
    uint32_t operations_in_flight;
    uint32_t swap_rounds;   /* of the shared atomic that it is issuing */
    uint64_t fence_began;   /* if its next instruction is one: when it could have issued but for the stores */
    int64_t copy_groups[2]; /* committed: plain, bulk */
    struct awaited_copies awaited;
    struct simtlab_warp shown; /* to a policy that asks */
};

struct timed_block {
    struct event arrival; /* of its warps at their schedulers, block.latency after its placement */
    struct sm *sm;
    struct block *block;
    uint64_t position, placed_at; /* in the order of placement */
    uint32_t live_warps;
    bool has_woken;              /* a barrier has released warps that have yet to be fetched */
    bool is_taken, is_unstarted; /* as placement sees it; `block` is not yet this one */
};

struct vacancy {
    uint64_t from;
    uint32_t sm;
    struct timed_block *block;
};

struct scheduler {
    uint32_t index;
    uint64_t wake;
    uint64_t resident, ready, due, long_wait, ordered, wants[PIPE_KINDS]; /* a bit per warp */
    uint64_t next_ready; /* of the due warps, which wait for a known cycle, none is ready before then */
    uint64_t ready_at[MAX_SCHEDULER_WARPS], age[MAX_SCHEDULER_WARPS];
    struct timed_warp *warps[MAX_SCHEDULER_WARPS];
    uint8_t wanted[MAX_SCHEDULER_WARPS]; /* by warp: the pipe of its next instruction */
    struct pipe_state *pipes[PIPE_KINDS];
    uint64_t bank_free_at[MAX_REGISTER_BANKS]; /* in reads: cycles times ports */
    uint64_t collector_free_at[MAX_COLLECTORS];
    uint32_t next_collector;
    uint64_t collectors_idle_at;
    uint64_t charged_until;
    struct wait blocker; /* what stopped its ready warps at the last turn; `until` is 0 if nothing did */
    void *policy_state;
    uint32_t declined_turns; /* in a row */
};

struct ldst_unit {
    struct operation *first, *last;
    uint32_t length;
    uint64_t wake;
    struct port port, textures, to_l2, from_l2;
    struct cache l1, constants;
    struct misses l1_misses, constant_misses;
    uint32_t packets_in_flight, reads_in_flight, writes_in_flight;
};

struct sm {
    struct event turn;   /* while it is paused */
    struct model *model; /* that is running it */
    uint64_t wake, last_cycle, next_age;
    bool is_busy; /* with blocks or with their accesses */
    uint32_t index;
    struct scheduler *schedulers;
    uint32_t last_to_share; /* the scheduler that last won hardware for which others may be waiting */
    struct wait fp64_issue; /* where it keeps the other schedulers from issuing */
    struct pipe_state pipes[PIPE_KINDS][MAX_SCHEDULERS];
    struct ldst_unit ldst;
    struct port barriers, warp_starts;
    uint64_t parameters_at;
    struct timed_warp *warps;
    struct timed_block *blocks;
    struct copy *copies;
    uint32_t block_count;
    uint64_t active_cycles, counted_until;
    struct part part;
};

struct unit_timing {
    uint8_t pipe;
    bool is_shared; /* between schedulers */
    uint32_t ticks, latency;
};

/* One host thread's view of the chip. */
struct model {
    /* The same for every thread, and constant while they run. */
    const struct timed_launch *launch;
    const struct config *config;
    const struct machine *machine;
    const struct timing_watcher *watcher;
    uint32_t no_pc; /* the last tally */
    struct unit_timing units[UNIT_COUNT];
    const bool *is_ordered; /* by region; NULL if no SM need ever pause */
    struct sm **sms;        /* made when they get their first block */
    struct slice *slices;
    struct channel *channels;
    uint32_t partitions;
    bool prefetches;     /* the chip is too large for the host's caches */
    struct part **parts; /* made when they are first needed */
    uint64_t *wakes;     /* by part: its next cycle, but for its mail */

    /* The thread's own, from the arena on. */
    struct arena arena;
    struct part *part; /* that it is running */
    uint64_t now;      /* of that part */
    struct tally *tallies;
    struct runner runner;
    struct event **outbox; /* NULL unless threads share the window */

    /* What it has to tell at the end of a window. */
    uint64_t visits, first_request, first_reply;
    int32_t newly_busy_sms;
    LIST(struct vacancy) vacancies;
    struct event_queue paused; /* SMs */
    uint64_t fault_order;      /* NEVER without a fault */
    struct diag fault;
};

static inline struct model *model_of(const struct instruction_event *event)
{
    return ((const struct timed_warp *)event->warp->owner)->sm->model;
}

static inline uint32_t count_lanes(lanemask mask)
{
    return mask == ALL_LANES ? LANES : count_bits(mask);
}

/* The events of a cycle come by the cycle that posted them, then by part, then as that part posted them. */
enum { ORDER_PART_BITS = 12, ORDER_SERIAL_BITS = 12 };

static inline uint64_t order_of(uint64_t cycle, uint32_t part)
{
    return (cycle << ORDER_PART_BITS | part) << ORDER_SERIAL_BITS;
}

static inline uint64_t next_order(struct model *model)
{
    return model->part->last_order = max_u64(model->part->last_order + 1, order_of(model->now, model->part->number));
}

/* To the part that is running. */
static inline void post(struct model *model, struct event *event, uint64_t at, event_handler *happen)
{
    *event = (struct event){NULL, at, next_order(model), happen};
    calendar_add(&model->part->calendar, event);
}

static inline void count(struct model *model, uint32_t pc, enum counter counter, uint64_t amount)
{
    model->tallies[pc].counters[counter] += amount;
}

static inline void count_traffic(struct model *model, uint32_t pc, enum counter counter, uint32_t part, uint64_t amount)
{
    count(model, pc, counter, amount);
    if (model->watcher && amount)
        model->watcher->counted(model->watcher->context, model->now, counter, part, amount);
}

static inline void wake_sm(struct sm *sm, uint64_t at)
{
    sm->wake = min_u64(sm->wake, at);
}

/* part.c. A request arrives at least interconnect.latency from now, and a reply at least l2.latency later still. */
void part_create(const struct model *model, struct part *part, uint32_t number);
void send_to_l2(struct model *model, struct packet *request, uint64_t at);
void send_to_sm(struct model *model, struct packet *reply, uint64_t at);
void collect_mail(struct model *model, const struct mailboxes *mailboxes, uint32_t part);

/* arrival.c */
struct sm *sm_create(struct model *model, uint32_t index);
struct timed_block *sm_place_block(struct model *model, struct sm *sm, uint64_t position);
void sm_start_block(struct model *model, struct timed_block *block); /* any time before its arrival, or else then */

/* sm.c: each warp works through its regions. */
/* Through the cycles before `until`. It pauses at one that may issue an ordered instruction, unless it has the turn. */
void sm_run(struct model *model, struct sm *sm, uint64_t until, bool has_turn);
_Noreturn void stop_at_fault(struct model *model); /* the runner's */
void warp_fetch(struct model *model, struct timed_warp *warp);
void warp_enter_region(struct model *model, struct timed_warp *warp);
void warp_advance(struct model *model, struct timed_warp *warp); /* past the instruction that has just issued */
void warp_complete_operation(struct model *model, const struct operation *operation);

/* scheduler.c: the scoreboard's verdicts, the choice of a warp, the pipes and the register banks. */
void units_configure(struct model *model);
void scheduler_create(struct model *model, struct sm *sm, uint32_t index);
uint64_t pipe_busy_cycles(const struct model *model, enum pipe pipe); /* the mean over the chip */
void scheduler_set_wait(struct model *model, struct timed_warp *warp, struct wait wait);
void scheduler_take_turn(struct model *model, struct sm *sm, struct scheduler *scheduler);
/* Accounts for its cycles up to `until` when no issue has yet shown what they were spent on. */
void scheduler_settle(struct model *model, const struct sm *sm, struct scheduler *scheduler, uint64_t until);

/* choices.c: asks the warp scheduler, and checks its answer, which may be SIMTLAB_NONE. */
uint32_t choose_warp(struct model *model, const struct sm *sm, struct scheduler *scheduler, uint64_t eligible);

/* footprint.c and counting.c: observers. The first turns addresses into operations for the machine form to replay. */
extern const struct observer footprint_observer, counting_observer;
struct operation *spill_operation(struct model *model, const struct timed_warp *warp); /* for its next instruction */
/* While the launch runs, instructions are counted only at the pc where a warp enters a stretch. */
void count_from_stretches(const struct program *program, struct tally *tallies);

/* banks.c: the passes of a shared access. */
void add_shared_passes(struct model *model, struct operation *operation, const struct instruction_event *event,
                       const struct access *access);

/* copies.c: asynchronous copies, and an observer of the instructions that wait for them. */
void copy_begin(struct timed_warp *warp, struct operation *operation, const struct instruction_event *event);
void copy_end(struct sm *sm, const struct copy *copy);
bool copies_hold(struct timed_warp *warp); /* for a warp that awaits some */
extern const struct observer copies_observer;

/* ldst.c: the load/store unit, L1 and the constant cache, and the SM's end of the interconnect. */
struct operation *operation_create(struct model *model);
void operation_destroy(struct model *model, struct operation *operation);
void ldst_create(struct model *model, struct sm *sm);
void ldst_accept(struct model *model, struct sm *sm, struct operation *operation);
void ldst_run_cycle(struct model *model, struct sm *sm);
void ldst_receive(struct model *model, struct event *reply);
void ldst_prefetch(const struct model *model, const struct sm *sm, const struct event *event);

/* packet.c */
struct packet *packet_create(struct model *model, enum packet_kind kind, uint64_t address, sector_mask sectors,
                             uint32_t source, uint32_t pc);
void packet_destroy(struct model *model, struct packet *packet);
void packet_add_waiter(struct model *model, struct packet *packet, void *who);
void *packet_take_waiter(struct model *model, struct packet *packet); /* NULL when none is left */
struct misses misses_create(struct arena *arena, uint64_t expected);
void misses_add(struct misses *misses, struct packet *packet);
void misses_remove(struct misses *misses, const struct packet *packet);
void misses_prefetch(const struct misses *misses, uint64_t address);
sector_mask misses_cover(const struct misses *misses, uint64_t address);
/* Makes `who` wait for every read in flight that brings one of the sectors, and returns how many that is. */
uint32_t misses_join(struct model *model, struct misses *misses, uint64_t address, sector_mask sectors, void *who);

/* For the line at `address`, on behalf of the packet's SM and instruction. */
struct cache_request packet_cache_request(struct model *model, const struct packet *packet, uint64_t address,
                                          uint64_t number, sector_mask sectors);

/* l2.c */
bool l2_prepare_contents(const struct timed_launch *launch);
void l2_create(struct model *model);
void l2_receive(struct model *model, struct event *request);
void l2_fill(struct model *model, struct event *read);
void l2_prefetch(const struct model *model, const struct event *event);

/* dram.c */
void dram_create(struct model *model);
struct channel *dram_submit(struct model *model, struct packet *packet);
bool dram_is_congested(const struct model *model, const struct channel *channel);
uint64_t dram_busy_cycles(const struct model *model);

/* The number of a piece of memory among those of its slice or channel, which get `dram.interleave` bytes in turn. */
static inline uint64_t address_within_part(const struct config *config, uint64_t address, uint64_t parts)
{
    uint32_t shift = lowest_bit(config->dram_interleave);
    return (address >> shift) / parts << shift | (address & (config->dram_interleave - 1));
}

static inline uint32_t part_of_address(const struct config *config, uint64_t address, uint64_t parts)
{
    return policy_spread(config->l2_indexing, address >> lowest_bit(config->dram_interleave), parts);
}

#endif
