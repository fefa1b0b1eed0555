/* The checker as an observer: it keeps a shadow of each launch and block, and hands each event to the part for it.
 * Once the host has run out of memory it does nothing more. */
#include <stdlib.h>
#include <string.h>

#include "sim/check/state.h"

/* An event, with whichever of these it has. */
struct job {
    struct checked_launch *launch;
    const struct block *block;
    struct visit visit;
    uint32_t enabled; /* of the visit's lanes, which are the active ones */
    uint32_t number;  /* of a barrier */
    const struct frame *callee;
    uint64_t address, bytes;
    const struct diag *failure;
};

static void run_job(struct job *job, void (*work)(void *job))
{
    struct checked_launch *launch = job->launch;
    if (launch && !launch->checker->failure.kind)
        arena_run(&launch->arena, &launch->checker->failure, work, job);
}

static struct checked_block *shadow_of(struct checked_launch *launch, const struct block *block)
{
    if (!launch->latest_block || launch->latest_block->block != block)
        launch->latest_block = map_get(&launch->blocks, (uintptr_t)block);
    return launch->latest_block;
}

/* Blocks */

static struct checked_block *new_block(struct checked_launch *launch)
{
    struct checked_block *block =
        arena_alloc(&launch->arena, sizeof *block + launch->warp_count * sizeof *block->warps);
    block->shared.words = divide_up(launch->grid->shared_bytes, WORD_BYTES);
    block->shared.undefined = ARENA_NEW(&launch->arena, uint32_t, block->shared.words);
    block->history.bytes = launch->grid->shared_bytes;
    block->next = launch->all_blocks;
    return launch->all_blocks = block;
}

static void start_warp(struct checked_launch *launch, struct checked_warp *warp, const struct block *block,
                       uint32_t index)
{
    uint32_t halves = block->warps->half_count;
    warp->warp = &block->warps[index / halves];
    warp->index = index;
    warp->half = index % halves;
    warp->started = living_lanes(warp);
    warp->exited = warp->arrival_count = warp->polling.site = 0;
    warp->latest_access = 0;
    warp->latest_lanes = ALL_LANES;
    memset(warp->stored, 0, sizeof warp->stored);
    frame_prepare(launch, warp, warp->warp->kernel_frame, ALL_LANES);
}

static void start_block(void *context)
{
    const struct job *job = context;
    struct checked_launch *launch = job->launch;
    struct checked_block *block = launch->spare_blocks ? launch->spare_blocks : new_block(launch);
    launch->spare_blocks = block->next_spare;
    *map_place(&launch->arena, &launch->blocks, (uintptr_t)job->block) = block;
    block->block = job->block;
    block->next_spare = NULL;
    block->id = (uint32_t)(job->block->number & low_bits(BLOCK_ID_BITS));
    scratch_forget(&block->shared, 0, block->shared.words);
    /* The system's own part needs no initialising. */
    memset(block->shared.undefined, 0, launch->program->reserved_shared_bytes);
    history_forget(&block->history, 0, block->history.bytes);
    order_start_block(launch, block);
    copies_start_block(launch, block);
    for (uint32_t index = 0; index < launch->warp_count; index++)
        start_warp(launch, &block->warps[index], job->block, index);
}

static void end_block(void *context)
{
    const struct job *job = context;
    struct checked_block *block = shadow_of(job->launch, job->block);
    block->block = NULL;
    block->next_spare = job->launch->spare_blocks;
    job->launch->spare_blocks = block;
}

static void release_barrier(void *context)
{
    const struct job *job = context;
    barrier_release(job->launch, shadow_of(job->launch, job->block), job->number);
}

static void on_block_started(void *context, const struct block *block)
{
    run_job(&(struct job){((struct checker *)context)->launch, .block = block}, start_block);
}

static void on_block_ended(void *context, const struct block *block)
{
    run_job(&(struct job){((struct checker *)context)->launch, .block = block}, end_block);
}

static void on_barrier_released(void *context, const struct block *block, uint32_t barrier)
{
    run_job(&(struct job){((struct checker *)context)->launch, block, .number = barrier}, release_barrier);
}

/* Warps */

/* False if none of the lanes is in that half, or if checking has stopped. */
static inline bool begin_visit(const struct checker *checker, const struct warp *warp, const struct frame *frame,
                               uint32_t pc, lanemask lanes, uint32_t half, struct visit *visit)
{
    struct checked_launch *launch = checker->launch;
    if (checker->failure.kind || !half_of(lanes, half))
        return false;
    struct checked_block *block = shadow_of(launch, warp->block);
    struct checked_warp *shadow = &block->warps[warp->index * warp->half_count + half];
    *visit = (struct visit){launch,
                            block,
                            shadow,
                            frame,
                            &launch->grid->code->ops[pc],
                            &launch->traits[pc],
                            shadow->frames.items[frame->depth].registers,
                            half_of(lanes, half)};
    return true;
}

static const struct marks *guard_marks(const struct visit *visit)
{
    struct place guard = {visit->op->guard_offset, BANK_FRAME, SLOT_PREDICATE, false};
    return visit->op->guarded ? &visit->registers[mark_index(guard)] : NULL;
}

/* Most instructions compute on defined values, and need no more than this. */
static inline bool follow_if_plain(const struct visit *visit)
{
    const struct instruction *instruction = visit->op->instruction;
    const struct place *places = op_places(visit->op);
    bool reads_argument = visit->op->space == SPACE_PARAM && source_of(instruction, 0)->kind == OPERAND_VARIABLE;
    if (kind_of(instruction) > KIND_MOVE && !reads_argument)
        return false;
    uint32_t doubtful = visit->op->guarded ? guard_marks(visit)->doubtful : 0, pointing = 0;
    for (uint32_t i = instruction->result_count; i < instruction->operand_count; i++) {
        if (places[i].bank != BANK_FRAME)
            continue;
        const struct marks *marks = &visit->registers[mark_index(places[i])];
        doubtful |= marks->doubtful;
        pointing |= marks->pointers.lanes;
    }
    if (doubtful & visit->lanes)
        return false;
    bool points = !reads_argument && (pointing & visit->lanes || visit->traits->array);
    if (points)
        follow_pointers(visit);
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        struct marks *marks = &visit->registers[mark_index(places[i])];
        marks->doubtful &= ~visit->lanes;
        marks->pointers.lanes &= points ? ALL_LANES : ~visit->lanes;
    }
    return true;
}

static void check_data_instruction(void *context)
{
    struct visit *visit = &((struct job *)context)->visit;
    const struct instruction *instruction = visit->op->instruction;
    forbid_doubts(visit, guard_marks(visit), 1, "decides whether an instruction runs");
    if (is_copy_group(instruction) || instruction->op == OP_mbarrier_copies)
        count_copy_groups(visit);
    if (accesses_memory(instruction)) {
        visit->lanes = check_access(visit);
    } else if (kind_of(instruction) == KIND_MATRIX) {
        follow_matrix_doubts(visit);
    } else if (kind_of(instruction) == KIND_FENCE) {
        order_fence(visit);
    } else if (kind_of(instruction) <= KIND_MOVE) {
        follow_pointers(visit);
        follow_doubts(visit);
    } else {
        clear_results(visit, visit->lanes);
    }
}

static lanemask admit(void *context, const struct instruction_event *event)
{
    lanemask admitted = event->enabled;
    for (uint32_t half = 0; half < event->warp->half_count; half++) {
        struct visit visit;
        if (!begin_visit(context, event->warp, event->frame, event->pc, event->enabled, half, &visit) ||
            follow_if_plain(&visit))
            continue;
        struct job job = {visit.launch, .visit = visit};
        run_job(&job, check_data_instruction);
        admitted &= ~((lanemask)(visit.lanes & ~job.visit.lanes) << half * LANES);
    }
    return admitted;
}

static void check_leave(const struct visit *visit)
{
    if (visit->op->instruction->op == OP_ret && visit->frame->caller)
        frame_exchange(visit->launch, visit->warp, visit->frame, visit->lanes, true);
    else
        visit->warp->exited |= visit->lanes;
}

static void check_control_instruction(void *context)
{
    struct job *job = context;
    struct visit *visit = &job->visit;
    forbid_doubts(visit, guard_marks(visit), 1, "decides a branch");
    if (!(visit->lanes = job->enabled))
        return;
    switch (kind_of(visit->op->instruction)) {
    case KIND_COLLECTIVE: collective_arrive(visit); break;
    case KIND_CALL: check_call(visit); break;
    case KIND_LEAVE: check_leave(visit); break;
    default:
        if (visit->op->instruction->op == OP_brx)
            forbid_doubts(visit, operand_marks(visit, 0), UINT32_MAX, "decides a branch");
    }
}

static bool watches(void *context, const struct instruction *instruction)
{
    (void)context;
    bool needs_only_guard = instruction->op == OP_bra || kind_of(instruction) == KIND_BARRIER;
    return kind_of(instruction) >= KIND_COLLECTIVE && (!needs_only_guard || is_guarded(instruction));
}

/* Runs the work for each half that has some of the lanes. */
static void visit_halves(const struct checker *checker, const struct instruction_event *event, struct job *job,
                         void (*work)(void *job))
{
    job->launch = checker->launch;
    for (uint32_t half = 0; half < event->warp->half_count; half++) {
        job->enabled = half_of(event->enabled, half);
        if (begin_visit(checker, event->warp, event->frame, event->pc, event->active, half, &job->visit))
            run_job(job, work);
    }
}

static void on_instruction(void *context, const struct instruction_event *event)
{
    visit_halves(context, event, &(struct job){0}, check_control_instruction);
}

static void visit_current(const struct checker *checker, const struct warp *warp, lanemask lanes, struct job *job,
                          void (*work)(void *job))
{
    const struct instruction_event event = {warp, warp->current->frame, .pc = warp->current->pc, .active = lanes};
    visit_halves(checker, &event, job, work);
}

static void reach_barrier(void *context)
{
    const struct job *job = context;
    barrier_arrive(&job->visit, job->number);
}

static void on_barrier_reached(void *context, const struct warp *warp, lanemask lanes, uint32_t barrier)
{
    visit_current(context, warp, lanes, &(struct job){.number = barrier}, reach_barrier);
}

static void meet(void *context)
{
    const struct visit *visit = &((const struct job *)context)->visit;
    collective_meet(visit->launch, visit->block, visit->warp, visit->lanes);
}

static void on_lanes_met(void *context, const struct warp *warp, lanemask lanes)
{
    visit_halves(context, &(struct instruction_event){warp, warp->kernel_frame, .active = lanes}, &(struct job){0},
                 meet);
}

static void enter_frame(void *context)
{
    const struct job *job = context;
    const struct visit *call = &job->visit;
    const struct call_site *site = site_of(call);
    frame_prepare(call->launch, call->warp, job->callee, call->lanes);
    FOR_EACH_BIT (lane, call->lanes)
        call->warp->frames.items[job->callee->depth].callers[lane] = site;
    frame_exchange(call->launch, call->warp, job->callee, call->lanes, false);
}

static void on_frame_entered(void *context, const struct warp *warp, const struct frame *frame)
{
    const struct instruction_event call = {warp, frame->caller, .pc = frame->call_pc, .active = frame->lanes};
    visit_halves(context, &call, &(struct job){.callee = frame}, enter_frame);
}

static void change_heap(void *context)
{
    const struct job *job = context;
    heap_piece_changed(&job->visit, job->address, job->bytes);
}

static void on_heap_changed(void *context, const struct warp *warp, uint32_t lane, uint64_t address, uint64_t bytes)
{
    visit_current(context, warp, bit(lane), &(struct job){.address = address, .bytes = bytes}, change_heap);
}

static void define_result(void *context)
{
    const struct job *job = context;
    define_bytes(&job->visit, job->address, job->bytes);
}

static void on_call_wrote(void *context, const struct warp *warp, uint32_t lane, uint64_t address, uint64_t bytes)
{
    visit_current(context, warp, bit(lane), &(struct job){.address = address, .bytes = bytes}, define_result);
}

static void note_culprit(void *context)
{
    const struct visit *visit = &((const struct job *)context)->visit;
    visit->launch->culprit = actor_of(visit, site_of(visit), lowest_bit(visit->lanes));
}

static void on_faulted(void *context, const struct warp *warp, uint32_t lane, uint32_t pc)
{
    const struct instruction_event event = {warp, warp->current->frame, .pc = pc, .active = bit(lane)};
    visit_halves(context, &event, &(struct job){0}, note_culprit);
}

/* Launches */

static void start_launch(void *context)
{
    struct checked_launch *launch = ((const struct job *)context)->launch;
    *LIST_ADD(&launch->arena, launch->sites) = NULL;
    study_program(launch);
}

static void on_launch_started(void *context, const struct grid *grid)
{
    struct checker *checker = context;
    struct checked_launch *launch = checker->failure.kind ? NULL : malloc(sizeof *launch);
    if (!launch) {
        diag_no_memory(&checker->failure);
        return;
    }
    uint32_t warp_size = grid->config->warp_size;
    *launch = (struct checked_launch){checker,
                                      checker->launch,
                                      grid,
                                      grid->code->program,
                                      .warp_count = round_up(dim3_volume(grid->block_size), warp_size) / LANES,
                                      .clocks = {.arena = &launch->arena}};
    checker->launch = launch;
    run_job(&(struct job){.launch = launch}, start_launch);
}

static void stop_launch(void *context)
{
    const struct job *job = context;
    report_stop(job->launch, job->failure);
}

static void on_launch_ended(void *context, const struct grid *grid, const struct diag *failure)
{
    struct checker *checker = context;
    struct checked_launch *launch = checker->launch;
    if (!launch || launch->grid != grid)
        return;
    if (failure)
        run_job(&(struct job){launch, .failure = failure}, stop_launch);
    findings_add_up(launch);
    checker->launch = launch->outer;
    arena_free(&launch->arena);
    free(launch);
}

struct checker *checker_create(struct device *device, const struct check_options *options, struct diag *diag)
{
    struct checker *checker = malloc(sizeof *checker);
    if (!checker) {
        diag_no_memory(diag);
        return NULL;
    }
    *checker = (struct checker){
        .device = device,
        .options = *options,
        .observer = {checker, watches, on_instruction, admit, on_launch_started, on_launch_ended, on_block_started,
                     on_block_ended, on_barrier_reached, on_barrier_released, on_lanes_met, on_frame_entered,
                     on_heap_changed, on_faulted, on_call_wrote},
        .listener = buffers_listener(checker),
        .findings = json_object(),
        .labels = json_object(),
    };
    device_listen(device, &checker->listener);
    device_options(device)->observers[OBSERVER_CHECK] = &checker->observer;
    if (checker->findings && checker->labels)
        return checker;
    checker_destroy(checker);
    diag_no_memory(diag);
    return NULL;
}

void checker_destroy(struct checker *checker)
{
    if (!checker)
        return;
    device_listen(checker->device, NULL);
    device_options(checker->device)->observers[OBSERVER_CHECK] = NULL;
    buffers_release(checker);
    arena_free(&checker->arena);
    json_decref(checker->findings);
    json_decref(checker->labels);
    free(checker);
}
