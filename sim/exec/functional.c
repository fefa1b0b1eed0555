/* Functional mode. Each host thread takes blocks in order and runs one to its end, unless it waits for another: then
 * the thread starts more, up to what the chip would hold. If that is not enough, one thread takes over all that is
 * left, since only with the whole grid in view can it tell a deadlock. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "sim/exec/pilot.h"
#include "sim/exec/run.h"

enum {
    WARP_TURN = 1 << 14,        /* instructions before a warp lets its neighbours run */
    BLOCK_TURN = 1 << 20,       /* and a block its own */
    COLLECT_INTERVAL = 1 << 16, /* between two looks at the shared counts; a shorter launch needs no second thread */
    LONG_WAIT = 1 << 26,        /* before blocks that show no sign of waiting get company all the same */
    BATCH_INSTRUCTIONS = 1 << 14,
    MAX_BATCH = 64,
    IDLE_ROUNDS_TOGETHER = 32,
    IDLE_ROUNDS_ALONE = 4,
    STUCK_ROUNDS_TOGETHER = 64,
    STUCK_ROUNDS_ALONE = 3,
    SHUFFLED_TURNS = 10,          /* their lengths are powers of two, up to this one */
    MAX_OVERFLOW_WARPS = 1 << 15, /* held beyond the chip's capacity before we call it a deadlock */
    WAIT_NS = 20000000,
};

struct team {
    struct run *run;
    uint64_t block_count, rounds_with_work;
    uint64_t places_taken; /* on the chip: the sum of the workers' */
    bool stop, go_alone;
    struct worker *helpers;
    uint32_t helper_count;
    bool helpers_tried;
};

struct worker {
    struct team *team;
    pthread_t thread;
    bool leads, alone, failed;
    struct block *blocks, **last_link; /* oldest first */
    struct block *spare;
    uint64_t block_count, blocks_done, failed_block;
    uint64_t places; /* on the chip, as the team last heard */
    uint64_t passes; /* over the warps of a block */
    uint64_t idle_rounds, work_seen, instructions_since_start;
    struct runner runner;
};

#define LOAD(shared) __atomic_load_n(&(shared), __ATOMIC_RELAXED)
#define STORE(shared, value) __atomic_store_n(&(shared), value, __ATOMIC_RELAXED)
#define ADD(shared, value) __atomic_fetch_add(&(shared), value, __ATOMIC_RELAXED)

static bool fail(struct worker *worker, uint64_t block)
{
    worker->failed = true;
    worker->failed_block = block;
    STORE(worker->team->stop, true);
    return false;
}

static void adopt(struct worker *worker, struct block *block)
{
    block->runner = &worker->runner;
    block->next = NULL;
    *worker->last_link = block;
    worker->last_link = &block->next;
    worker->block_count++;
}

static void take_places(struct worker *worker, uint64_t places)
{
    if (places != worker->places)
        ADD(worker->team->places_taken, places - worker->places);
    worker->places = places;
}

/* A worker keeps one place between its blocks, so that the usual change of block costs the team nothing. */
static void recount_places(struct worker *worker)
{
    take_places(worker, max_u64(worker->block_count, 1));
}

static bool start_block_at(struct worker *worker, uint64_t position)
{
    struct run *run = worker->team->run;
    if (position >= worker->team->block_count)
        return false;
    uint64_t number = run_block_at(run, position);
    struct block *block = worker->spare ? worker->spare : block_create(run->grid);
    worker->spare = NULL;
    if (!block) {
        diag_no_memory(&worker->runner.fault);
        return fail(worker, number);
    }
    block_start(block, &worker->runner, number, number % run->grid->config->sm_count, NULL);
    adopt(worker, block);
    worker->instructions_since_start = 0;
    return true;
}

static bool start_block(struct worker *worker)
{
    return start_block_at(worker, ADD(worker->team->run->next_block, 1));
}

/* Short turns mix the warps more finely, but a warp needs a long one to show that it only spins. */
static uint64_t shuffled_turn(const struct worker *worker, uint32_t index, uint64_t longest)
{
    if (worker->runner.saw_polling)
        return longest;
    return min_u64(bit(run_permute(worker->team->run, ~(worker->passes * LANES + index), 0, SHUFFLED_TURNS)), longest);
}

/* Until the block ends, has had its turn, or only spins. */
static bool run_block(struct worker *worker, struct block *block)
{
    struct runner *runner = &worker->runner;
    const struct run *run = worker->team->run;
    const struct pilot *pilot = run->options->pilot;
    warp_runner *accelerated = run->accelerator ? __atomic_load_n(&run->accelerator->run_warp, __ATOMIC_ACQUIRE) : NULL;
    bool shuffles = run->options->shuffles;
    uint64_t limit = run->options->max_instructions;
    uint64_t turn = limit ? min_u64(limit, BLOCK_TURN) : BLOCK_TURN, end = runner->warp_instructions + turn;
    for (bool working = true; working && !block_is_done(block) && runner->warp_instructions <= end; worker->passes++) {
        working = false;
        for (uint32_t i = 0; i < block->warp_count; i++) {
            struct warp *warp = &block->warps[shuffles ? run_permute(run, worker->passes, i, block->warp_count) : i];
            if (!warp->current || runner->warp_instructions > end)
                continue;
            uint64_t budget = shuffles ? shuffled_turn(worker, i, min_u64(turn, WARP_TURN)) : min_u64(turn, WARP_TURN);
            enum step step = pilot         ? pilot->run_warp(pilot->context, worker, warp, budget)
                             : accelerated ? accelerated(run->accelerator->context, warp, budget)
                                           : warp_run(warp, budget);
            if (step == STEP_FAULT)
                return fail(worker, block->number);
            working |= step == STEP_RAN;
        }
    }
    if (!block_is_deadlocked(block))
        return true;
    report_deadlock(block, false, &runner->fault);
    return fail(worker, block->number);
}

/* Gives each block a turn, and returns how many ended. */
static uint64_t run_round(struct worker *worker)
{
    uint64_t ended = 0;
    struct block **link = &worker->blocks;
    for (struct block *block; (block = *link);) {
        if (worker->failed || !run_block(worker, block) || !block_is_done(block)) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        if (worker->spare)
            block_destroy(worker->spare);
        worker->spare = block;
        ended++;
    }
    worker->last_link = link;
    worker->block_count -= ended;
    worker->blocks_done += ended;
    recount_places(worker);
    return ended;
}

/* Threads that take short blocks one by one spend their time on the count of them, and on each other's cache lines.
 * No block of a batch is left unstarted behind one that waits, or behind another thread's fault. */
static uint64_t run_batch(struct worker *worker, uint64_t size)
{
    uint64_t first = ADD(worker->team->run->next_block, size), ended = 0;
    for (uint64_t i = 0; i < size && !worker->failed; i++) {
        bool waits = worker->blocks;
        if (start_block_at(worker, first + i) && !waits)
            ended += run_round(worker);
    }
    recount_places(worker);
    return ended;
}

/* From how long the last blocks were. Blocks that watch memory may be waiting for their neighbours. */
static uint64_t next_batch_size(const struct worker *worker, uint64_t blocks, uint64_t instructions)
{
    const struct team *team = worker->team;
    uint64_t helpers = LOAD(team->helper_count);
    if (!helpers || worker->alone || worker->runner.saw_polling)
        return 1;
    uint64_t share = (team->block_count - min_u64(LOAD(team->run->next_block), team->block_count)) / (4 * helpers);
    uint64_t most = min_u64(min_u64(2 * blocks, MAX_BATCH), share);
    return max_u64(1, min_u64(most, blocks * BATCH_INSTRUCTIONS / (instructions + 1)));
}

static void *work(void *context);

/* With fewer threads than asked for, the launch is only slower. */
static void start_helpers(struct team *team)
{
    uint64_t wanted =
        min_u64(run_thread_count(team->run) - 1, team->block_count - min_u64(team->run->next_block, team->block_count));
    team->helpers_tried = true;
    team->helpers = wanted ? calloc(wanted, sizeof *team->helpers) : NULL;
    for (; team->helpers && team->helper_count < wanted; ADD(team->helper_count, 1)) {
        struct worker *helper = &team->helpers[team->helper_count];
        helper->team = team;
        helper->last_link = &helper->blocks;
        if (pthread_create(&helper->thread, NULL, work, helper))
            break;
    }
}

static void collect(struct worker *worker)
{
    worker->instructions_since_start += worker->runner.warp_instructions;
    run_collect(worker->team->run, &worker->runner);
    ADD(worker->team->run->blocks_done, worker->blocks_done);
    worker->blocks_done = 0;
}

static bool report_progress(struct worker *worker)
{
    const struct run *run = worker->team->run;
    if (run->accelerator)
        run->accelerator->review(run->accelerator, LOAD(run->blocks_done), LOAD(run->warp_instructions));
    return run_report_progress(run, LOAD(run->blocks_done), LOAD(run->warp_instructions), &worker->runner.fault) ||
           fail(worker, UINT64_MAX);
}

static bool may_go_on(struct worker *worker)
{
    struct team *team = worker->team;
    struct run *run = team->run;
    if (worker->failed)
        return false;
    if (!run_check_limit(run, LOAD(run->warp_instructions) + worker->runner.warp_instructions, worker->blocks,
                         &worker->runner.fault))
        return fail(worker, UINT64_MAX);
    if (worker->runner.warp_instructions >= COLLECT_INTERVAL) {
        collect(worker);
        if (worker->leads && !team->helpers_tried)
            start_helpers(team);
        if (worker->leads && !report_progress(worker))
            return false;
    }
    return !LOAD(team->stop) && (worker->alone || !LOAD(team->go_alone));
}

/* After a round in which no block ended: whether those in hand may be waiting for one that has not started.
 * Starting more while any thread is getting somewhere would only add to the spinning. */
static bool needs_company(struct worker *worker)
{
    struct team *team = worker->team;
    struct runner *runner = &worker->runner;
    if (runner->saw_work)
        ADD(team->rounds_with_work, 1);
    uint64_t work = LOAD(team->rounds_with_work) + min_u64(LOAD(team->run->next_block), team->block_count);
    worker->idle_rounds = runner->saw_polling && work == worker->work_seen ? worker->idle_rounds + 1 : 0;
    worker->work_seen = work;
    runner->saw_work = runner->saw_polling = false;
    return worker->idle_rounds >=
               (worker->alone || !LOAD(team->helper_count) ? IDLE_ROUNDS_ALONE : IDLE_ROUNDS_TOGETHER) ||
           worker->instructions_since_start >= LONG_WAIT;
}

/* More at a time the more there are, or a barrier across the grid would take quadratic time. */
static bool start_more_blocks(struct worker *worker, uint64_t capacity)
{
    struct team *team = worker->team;
    uint64_t wanted = worker->block_count / 2 + 1, started = 0;
    while (started < wanted && LOAD(team->places_taken) < capacity && start_block(worker)) {
        recount_places(worker);
        started++;
    }
    return started;
}

struct block *worker_blocks(const struct worker *worker)
{
    return worker->blocks;
}

bool worker_add_block(struct worker *worker)
{
    return start_more_blocks(worker, worker->team->places_taken + 1);
}

static void break_stalemate(struct worker *worker)
{
    struct run *run = worker->team->run;
    if (!worker->alone) {
        STORE(worker->team->go_alone, true);
    } else if (run_awaits_host(run, worker->blocks)) {
        report_progress(worker);
    } else if (start_more_blocks(worker, run->capacity + MAX_OVERFLOW_WARPS / worker->blocks->warp_count)) {
        run->exceeded_capacity = true;
    } else if (!worker->failed) {
        report_deadlock(worker->blocks, true, &worker->runner.fault);
        if (run->next_block < worker->team->block_count)
            diag_append(&worker->runner.fault, "\n  the grid's other blocks cannot start until these end");
        fail(worker, UINT64_MAX);
    }
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct team *team = worker->team;
    uint32_t stuck_rounds = 0, patience = worker->alone ? STUCK_ROUNDS_ALONE : STUCK_ROUNDS_TOGETHER;
    recount_places(worker);
    for (uint64_t batch_size = 1; may_go_on(worker);) {
        uint64_t before = worker->runner.warp_instructions;
        uint64_t ended = worker->blocks ? run_round(worker) : run_batch(worker, batch_size);
        if (!ended && !worker->blocks)
            break;
        batch_size = next_batch_size(worker, ended, worker->runner.warp_instructions - before);
        bool waiting =
            !ended && !worker->failed && needs_company(worker) && !start_more_blocks(worker, team->run->capacity);
        stuck_rounds = waiting ? watch_for_stalemate(worker->blocks, stuck_rounds) : 0;
        if (stuck_rounds >= patience) {
            stuck_rounds = 0;
            break_stalemate(worker);
        }
        if (!ended && worker->idle_rounds && !worker->alone)
            sched_yield();
    }
    take_places(worker, worker->block_count);
    collect(worker);
    return NULL;
}

static void wait_for(struct worker *leader, struct worker *helper)
{
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += (deadline.tv_nsec + WAIT_NS) / 1000000000;
        deadline.tv_nsec = (deadline.tv_nsec + WAIT_NS) % 1000000000;
        if (!pthread_timedjoin_np(helper->thread, NULL, &deadline))
            return;
        if (!leader->failed)
            report_progress(leader);
    }
}

static void adopt_all(struct worker *worker, struct block *blocks)
{
    for (struct block *next; blocks; blocks = next) {
        next = blocks->next;
        adopt(worker, blocks);
    }
}

/* Of several faults the one in the earliest block is kept, as one thread would have found it. */
static void take_over(struct worker *leader, struct worker *helper)
{
    take_places(helper, 0);
    adopt_all(leader, helper->blocks);
    take_places(leader, leader->block_count);
    if (helper->spare)
        block_destroy(helper->spare);
    if (helper->failed && (!leader->failed || helper->failed_block < leader->failed_block)) {
        leader->runner.fault = helper->runner.fault;
        fail(leader, helper->failed_block);
    }
}

bool run_functionally(struct run *run, struct block *started)
{
    struct team team = {.run = run, .block_count = dim3_volume(run->grid->size), .go_alone = started != NULL};
    struct worker leader = {.team = &team, .leads = true, .last_link = &leader.blocks};
    adopt_all(&leader, started);
    if (!started)
        work(&leader);
    for (uint32_t i = 0; team.helpers && i < team.helper_count; i++) {
        wait_for(&leader, &team.helpers[i]);
        take_over(&leader, &team.helpers[i]);
    }
    free(team.helpers);
    if (team.go_alone && !leader.failed) {
        leader.alone = team.helpers_tried = true;
        work(&leader);
    }
    const struct pilot *pilot = run->options->pilot;
    if (pilot)
        pilot->launch_ended(pilot->context, &leader, leader.failed ? &leader.runner.fault : NULL);
    for (struct block *next; leader.blocks; leader.blocks = next) {
        next = leader.blocks->next;
        block_destroy(leader.blocks);
    }
    if (leader.spare)
        block_destroy(leader.spare);
    if (leader.failed)
        *run->diag = leader.runner.fault;
    return !leader.failed;
}
