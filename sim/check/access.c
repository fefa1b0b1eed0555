/* A load, store or atomic: the bounds of each lane's address, and then the other checks on the lanes that pass. */
#include "sim/exec/access.h"
#include "isa/matrix.h"
#include "sim/check/state.h"
#include "sim/report/words.h"

/* A loop that runs off the end of a buffer may never stop by itself. */
enum { MAX_ACCESSES_SKIPPED = 1 << 20 };

const char *access_noun(enum op_kind kind)
{
    return kind == KIND_ATOMIC ? "atomic" : kind == KIND_STORE ? "write" : "read";
}

/* A compiler may widen a load past the end of an array, where it knows that to be harmless. */
static uint32_t bytes_needed(const struct visit *visit, const struct touch *touch)
{
    return touch->cargo ? touch->bytes : highest_bit(visit->traits->used_bytes) + 1;
}

static void report_address(const struct visit *visit, const struct touch *touch, enum finding_kind kind, uint32_t lanes)
{
    struct checked_launch *launch = visit->launch;
    struct draft *draft = finding_begin(launch, kind, touch->site->id, 0, count_bits(lanes));
    if (!draft)
        return;
    uint32_t lane = lowest_bit(lanes);
    uint64_t address = touch->addresses[lane];
    const char *noun = access_noun(touch->kind);
    struct region region = touch->pointers.lanes & bit(lane) ? region_of_array(launch, touch->pointers)
                                                             : region_around(visit, touch->space, address);
    if (kind == FINDING_USE_AFTER_FREE)
        diag_append(&draft->message, "%s of memory that has been freed", noun);
    else
        diag_append(&draft->message, "%s %s %s", finding_names[kind], space_names[touch->space], noun);
    finding_add_place(launch, draft, actor_of(visit, touch->site, lane), "%s of %s", noun,
                      counted(touch->bytes, "byte").text);
    finding_add_address(launch, draft, region, address);
    if (kind == FINDING_MISALIGNED)
        diag_append(&draft->detail, ", and not a multiple of %u", touch->bytes);
    finding_submit(launch, draft, visit->warp, lane);
}

/* Takes lanes out of the touch. Returns those that are to be left out of the access too, and not left to fault. */
static uint32_t reject(const struct visit *visit, struct touch *touch, enum finding_kind kind, uint32_t lanes,
                       bool would_fault)
{
    struct checked_launch *launch = visit->launch;
    if (!lanes)
        return 0;
    bool skips = launch->checker->options.skips_bad_accesses && launch->accesses_skipped++ < MAX_ACCESSES_SKIPPED;
    if (skips || !would_fault)
        report_address(visit, touch, kind, lanes);
    touch->lanes &= ~lanes;
    return skips ? lanes : 0;
}

static uint32_t lanes_outside(const struct touch *touch, uint32_t lanes, uint64_t start, uint64_t size, uint32_t bytes)
{
    uint32_t outside = 0;
    if (size < bytes)
        return lanes;
    if (touch->lowest >= start && touch->highest - start <= size - bytes)
        return 0;
    FOR_EACH_BIT (lane, lanes)
        outside |= (uint32_t)(touch->addresses[lane] - start > size - bytes) << lane;
    return outside;
}

static uint32_t check_extent(const struct visit *visit, struct touch *touch, uint64_t size)
{
    uint32_t outside = lanes_outside(touch, touch->lanes, touch->base, size, touch->bytes), misaligned = 0;
    FOR_EACH_BIT (lane, touch->cargo || !(touch->set_bits & (touch->bytes - 1)) ? 0 : touch->lanes & ~outside)
        misaligned |= (uint32_t)((touch->addresses[lane] & (touch->bytes - 1)) != 0) << lane;
    uint32_t skipped = reject(visit, touch, FINDING_OUT_OF_BOUNDS, outside, true);
    return skipped | reject(visit, touch, FINDING_MISALIGNED, misaligned, true);
}

static uint32_t check_array(const struct visit *visit, struct touch *touch)
{
    const struct declared_array *array = &visit->launch->arrays.items[touch->pointers.array];
    uint32_t outside =
        lanes_outside(touch, touch->lanes & touch->pointers.lanes, touch->pointers.frame_base + array->start,
                      array->size, bytes_needed(visit, touch));
    return reject(visit, touch, FINDING_OUT_OF_BOUNDS, outside, false);
}

static uint32_t check_pieces(const struct visit *visit, struct touch *touch)
{
    uint32_t outside = 0, freed = 0;
    FOR_EACH_BIT (lane, touch->lanes) {
        const struct piece *piece = piece_at(touch->buffer, touch->addresses[lane]);
        outside |=
            lanes_outside(touch, 1U << lane, touch->base + piece->start, piece->size, bytes_needed(visit, touch));
        freed |= (uint32_t)piece->is_freed << lane;
    }
    uint32_t skipped = reject(visit, touch, FINDING_OUT_OF_BOUNDS, outside, false);
    return skipped | reject(visit, touch, FINDING_USE_AFTER_FREE, freed & ~outside, false);
}

static void check_contents(const struct visit *visit, const struct touch *touch)
{
    if (touch->lanes && (touch->space == SPACE_GLOBAL || touch->space == SPACE_SHARED)) {
        check_races(visit, touch);
        if (touch->is_strong)
            order_flags(visit, touch);
    }
    if (touch->space == SPACE_SHARED)
        check_copies(visit, touch);
    track_definedness(visit, touch);
}

static uint32_t check_windowed(const struct visit *visit, struct touch *touch)
{
    const struct grid *grid = visit->launch->grid;
    /* A bulk copy has two addresses in shared memory, and a warpgroup's product has none. */
    bool is_named = kind_of(visit->op->instruction) <= KIND_ATOMIC || visit->op->instruction->op == OP_cp_async;
    struct pointers pointers = is_named ? pointers_of_address(visit) : (struct pointers){0};
    if (visit->launch->arrays.items[pointers.array].space == touch->space)
        touch->pointers = pointers;
    touch->host = visit->block->block->shared;
    if (touch->space == SPACE_LOCAL)
        frame_reserve(visit->launch, visit->warp, visit->frame);
    uint32_t skipped = check_extent(visit, touch,
                                    touch->space == SPACE_SHARED  ? grid->shared_bytes
                                    : touch->space == SPACE_LOCAL ? visit->frame->local_top
                                                                  : grid->param_bytes);
    skipped |= check_array(visit, touch);
    check_contents(visit, touch);
    return skipped;
}

static uint32_t check_unallocated(const struct visit *visit, struct touch *touch)
{
    bool is_freed = freed_buffer_at(visit->launch->checker, touch->addresses[lowest_bit(touch->lanes)]);
    return reject(visit, touch, is_freed ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS, touch->lanes, true);
}

static uint32_t check_allocated(const struct visit *visit, struct touch touch, const struct allocation *allocation)
{
    touch.buffer = buffer_of(visit->launch, allocation);
    touch.base = allocation->address;
    touch.host = allocation->host;
    uint32_t skipped = check_extent(visit, &touch, allocation->size);
    if (touch.buffer->pieces)
        skipped |= check_pieces(visit, &touch);
    check_contents(visit, &touch);
    return skipped;
}

static uint32_t check_by_allocation(const struct visit *visit, struct touch *touch)
{
    uint32_t skipped = 0, unallocated = 0;
    for (uint32_t left = touch->lanes; left; left &= ~touch->lanes) {
        const struct allocation *allocation = find_allocation(visit->block->block, touch->addresses[lowest_bit(left)]);
        touch->lanes =
            allocation ? left & ~lanes_outside(touch, left, allocation->address, allocation->size, 1) : left & -left;
        if (allocation)
            skipped |= check_allocated(visit, *touch, allocation);
        else
            unallocated |= touch->lanes;
    }
    touch->lanes = unallocated;
    return unallocated ? skipped | check_unallocated(visit, touch) : skipped;
}

/* What they would have loaded counts as a defined zero, so that one bug makes one finding. */
static void give_zeros(const struct visit *visit, uint32_t lanes)
{
    struct lanes values = values_of(visit);
    clear_results(visit, lanes);
    for (uint32_t i = 0; i < visit->op->instruction->result_count; i++)
        FOR_EACH_BIT (lane, lanes)
            write_lane(&values, op_places(visit->op)[i], lane, 0);
}

static void survey_addresses(struct touch *touch)
{
    uint64_t lowest = UINT64_MAX, highest = 0, set_bits = 0;
    FOR_EACH_BIT (lane, touch->lanes) {
        lowest = min_u64(lowest, touch->addresses[lane]);
        highest = max_u64(highest, touch->addresses[lane]);
        set_bits |= touch->addresses[lane];
    }
    touch->lowest = lowest;
    touch->highest = highest;
    touch->set_bits = set_bits;
}

static void note_last_access(const struct visit *visit, const struct call_site *site, uint32_t lanes)
{
    struct checked_warp *warp = visit->warp;
    if (!lanes)
        return;
    FOR_EACH_BIT (lane, warp->latest_lanes & ~lanes)
        warp->last_accesses[lane] = warp->latest_access;
    warp->latest_lanes = lanes;
    warp->latest_access = site->id;
    if (visit->traits->observes)
        visit->warp->polling = actor_of(visit, site, lowest_bit(visit->lanes));
}

static uint32_t check_spaces(const struct visit *visit, const struct call_site *site, const struct access *access)
{
    struct checked_warp *warp = visit->warp;
    uint32_t skipped = 0;
    note_last_access(visit, site, half_of(access->in_space[SPACE_GLOBAL] | access->in_space[SPACE_SHARED], warp->half));
    /* A bulk copy signals with the last of its accesses. */
    if (visit->traits->releases && !access->next)
        order_fence(visit);
    for (enum space space = SPACE_GLOBAL; space < SPACE_COUNT; space++) {
        if (!half_of(access->in_space[space], warp->half))
            continue;
        struct touch touch = {
            .space = space,
            .kind = access->kind,
            .lanes = half_of(access->in_space[space], warp->half),
            .bytes = access->bytes,
            .is_strong = visit->traits->strong || access->kind == KIND_ATOMIC,
            .site = site,
            .addresses = access->addresses + warp->half * LANES,
            .cargo = is_opaque(visit->op->instruction) ? &warp->cargo : NULL,
        };
        survey_addresses(&touch);
        skipped |= window_of(space) ? check_windowed(visit, &touch) : check_by_allocation(visit, &touch);
    }
    return skipped;
}

static void forbid_doubtful_address(const struct visit *visit)
{
    const struct instruction *instruction = visit->op->instruction;
    uint32_t parts =
        uses_image(instruction) ? min_u64(source_count(instruction), IMAGE_POSITION + 1) : has_address(instruction);
    for (uint32_t i = 0; i < parts; i++)
        forbid_doubts(visit, operand_marks(visit, instruction->result_count + i), UINT64_MAX, "is part of an address");
}

/* What the instruction stores, as far as that is followed. */
static void load_cargo(const struct visit *visit)
{
    const struct instruction *instruction = visit->op->instruction;
    struct marks *cargo = &visit->warp->cargo;
    const struct marks *value = instruction->matrix && kind_of(instruction) == KIND_STORE
                                    ? operand_marks(visit, instruction->matrix->parts[MATRIX_D].first)
                                    : NULL;
    cargo->doubtful = 0;
    FOR_EACH_BIT (lane, value && value->doubtful == ALL_LANES ? ALL_LANES : 0)
        marks_set_doubt(visit->launch, cargo, lane, value->doubts[lane]);
}

static void unload_cargo(const struct visit *visit)
{
    const struct instruction *instruction = visit->op->instruction;
    const struct marks *cargo = &visit->warp->cargo;
    bool is_followed = is_fetch(instruction) || instruction->op == OP_suld ||
                       (instruction->matrix && kind_of(instruction) == KIND_LOAD && cargo->doubtful == ALL_LANES);
    clear_results(visit, visit->lanes);
    for (uint32_t i = 0; is_followed && i < instruction->result_count; i++)
        FOR_EACH_BIT (lane, op_places(visit->op)[i].class == SLOT_PREDICATE ? 0 : cargo->doubtful)
            marks_set_doubt(visit->launch, operand_marks(visit, i), lane, cargo->doubts[lane]);
}

/* The lanes of a matrix instruction act as one, whichever of them makes each access. */
static uint32_t check_opaque(const struct visit *visit, const struct call_site *site, const struct access *access)
{
    const struct instruction *instruction = visit->op->instruction;
    uint32_t skipped = 0;
    load_cargo(visit);
    if (instruction->matrix)
        order_lanes(visit->launch, visit->block, visit->warp, visit->lanes);
    for (; access && !is_image_query(instruction); access = access->next)
        skipped |= access->is_served_elsewhere ? 0 : check_spaces(visit, site, access);
    if (instruction->matrix)
        order_lanes(visit->launch, visit->block, visit->warp, visit->lanes);
    unload_cargo(visit);
    return skipped;
}

uint32_t check_access(const struct visit *visit)
{
    const struct checked_warp *warp = visit->warp;
    const struct call_site *site = site_of(visit);
    struct access access;
    forbid_doubtful_address(visit);
    observe_access(warp->warp, visit->op, (lanemask)visit->lanes << warp->half * LANES, &access);
    uint32_t skipped = (is_opaque(visit->op->instruction) ? check_opaque : check_spaces)(visit, site, &access);
    if (skipped)
        give_zeros(visit, skipped);
    return visit->lanes & ~skipped;
}
