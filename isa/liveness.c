#include "isa/liveness.h"

#include <stdlib.h>

#include "isa/bits.h"

struct block_use {
    uint32_t block, time;
    enum use_kind kind;
};

/* One register is followed at a time, backwards from its reads, so the work is the size of the answer.
 * The marks hold the register's number plus one, and need no clearing. */
struct walk {
    const struct code_uses *code;
    uint32_t mark;
    uint32_t *live_in, *live_out, *overwritten, *has_uses;
    uint32_t *visited, visited_count;
    int32_t *weight_changes; /* by time */
    struct lifetime *lifetime;
};

static void cover(struct walk *walk, uint32_t from, uint32_t to)
{
    walk->lifetime->start = min_u64(walk->lifetime->start, from);
    walk->lifetime->end = max_u64(walk->lifetime->end, to);
    int32_t weight = walk->code->weights ? walk->code->weights[walk->mark - 1] : 0;
    walk->weight_changes[from] += weight;
    walk->weight_changes[to + 1] -= weight;
}

static void mark_live_in(struct walk *walk, uint32_t block)
{
    if (walk->live_in[block] != walk->mark)
        walk->visited[walk->visited_count++] = block;
    walk->live_in[block] = walk->mark;
}

static void propagate(struct walk *walk, const struct block_use *uses, uint32_t count)
{
    walk->visited_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        walk->has_uses[uses[i].block] = walk->mark;
        walk->lifetime->is_read |= uses[i].kind == USE_READ;
        if (uses[i].kind == USE_WRITE)
            walk->overwritten[uses[i].block] = walk->mark;
        else if (uses[i].kind == USE_READ && walk->overwritten[uses[i].block] != walk->mark)
            mark_live_in(walk, uses[i].block);
    }
    for (uint32_t i = 0; i < walk->visited_count; i++) {
        const index_list *predecessors = &walk->code->flow->blocks[walk->visited[i]].predecessors;
        for (uint32_t j = 0; j < predecessors->count; j++) {
            uint32_t before = predecessors->items[j];
            walk->live_out[before] = walk->mark;
            if (walk->overwritten[before] != walk->mark)
                mark_live_in(walk, before);
        }
    }
    walk->lifetime->live_at_entry = walk->live_in[0] == walk->mark;
}

/* `uses` are those of one block. */
static void cover_block(struct walk *walk, uint32_t block, const struct block_use *uses, uint32_t count)
{
    uint32_t first = 2 * walk->code->block_start[block], end = 2 * walk->code->block_start[block + 1];
    if (first == end)
        return;
    uint32_t live_until = walk->live_out[block] == walk->mark ? end - 1 : NO_INDEX;
    for (uint32_t i = count; i-- > 0;) {
        if (uses[i].kind == USE_READ) {
            if (live_until == NO_INDEX)
                live_until = uses[i].time;
        } else if (live_until == NO_INDEX) {
            cover(walk, uses[i].time, uses[i].time);
        } else if (uses[i].kind == USE_WRITE) {
            cover(walk, uses[i].time, live_until);
            live_until = NO_INDEX;
        }
    }
    if (live_until != NO_INDEX)
        cover(walk, first, live_until);
}

static void follow_register(struct walk *walk, const struct block_use *uses, uint32_t count)
{
    *walk->lifetime = (struct lifetime){.start = UINT32_MAX};
    propagate(walk, uses, count);
    for (uint32_t i = 0; i < walk->visited_count; i++)
        if (walk->has_uses[walk->visited[i]] != walk->mark)
            cover_block(walk, walk->visited[i], NULL, 0);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && uses[end].block == uses[first].block)
            end++;
        cover_block(walk, uses[first].block, uses + first, end - first);
    }
    if (walk->lifetime->live_at_entry)
        walk->lifetime->start = 0;
}

/* Sorts the uses by register. Those of register r then end at ends[r]. */
static struct block_use *group_by_register(struct arena *arena, const struct code_uses *code, uint32_t *ends)
{
    struct block_use *grouped = ARENA_NEW(arena, struct block_use, code->uses.count);
    for (uint32_t i = 0; i < code->uses.count; i++)
        ends[code->uses.items[i].reg + 1]++;
    for (uint32_t r = 1; r < code->register_count; r++)
        ends[r] += ends[r - 1];
    for (uint32_t i = 0, block = 0; i < code->uses.count; i++) {
        struct register_use use = code->uses.items[i];
        while (use.instruction >= code->block_start[block + 1])
            block++;
        grouped[ends[use.reg]++] = (struct block_use){block, 2 * use.instruction + (use.kind != USE_READ), use.kind};
    }
    return grouped;
}

struct liveness liveness_analyse(struct arena *arena, const struct code_uses *code)
{
    uint32_t blocks = code->flow->block_count, times = 2 * code->block_start[blocks];
    uint32_t *ends = ARENA_NEW(arena, uint32_t, code->register_count + 1);
    const struct block_use *grouped = group_by_register(arena, code, ends);
    struct walk walk = {
        .code = code,
        .live_in = ARENA_NEW(arena, uint32_t, blocks),
        .live_out = ARENA_NEW(arena, uint32_t, blocks),
        .overwritten = ARENA_NEW(arena, uint32_t, blocks),
        .has_uses = ARENA_NEW(arena, uint32_t, blocks),
        .visited = ARENA_NEW(arena, uint32_t, blocks),
        .weight_changes = ARENA_NEW(arena, int32_t, times + 1),
    };
    struct liveness liveness = {ARENA_NEW(arena, struct lifetime, code->register_count), walk.weight_changes, 0};
    uint64_t steps = 0;
    for (uint32_t r = 0, first = 0; r < code->register_count; first = ends[r++]) {
        walk.mark = r + 1;
        walk.lifetime = &liveness.registers[r];
        follow_register(&walk, grouped + first, ends[r] - first);
        flow_limit_work(arena, code->flow, steps += walk.visited_count);
    }
    for (uint32_t time = 0; time < times; time++) {
        walk.weight_changes[time + 1] += walk.weight_changes[time];
        liveness.peak_weight = max_u64(liveness.peak_weight, (uint32_t)liveness.weight[time]);
    }
    return liveness;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint32_t *sorted_registers(struct arena *arena, uint64_t *keys, uint32_t count)
{
    uint32_t *registers = ARENA_NEW(arena, uint32_t, count);
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < count; i++)
        registers[i] = (uint32_t)keys[i];
    return registers;
}

struct lifetime_order lifetime_order(struct arena *arena, const struct lifetime *lifetimes, uint32_t register_count)
{
    uint64_t *starts = ARENA_NEW(arena, uint64_t, register_count), *ends = ARENA_NEW(arena, uint64_t, register_count);
    uint32_t count = 0;
    for (uint32_t r = 0; r < register_count; r++) {
        if (lifetimes[r].start > lifetimes[r].end)
            continue;
        starts[count] = (uint64_t)lifetimes[r].start << 32 | r;
        ends[count++] = (uint64_t)lifetimes[r].end << 32 | r;
    }
    return (struct lifetime_order){sorted_registers(arena, starts, count), sorted_registers(arena, ends, count), count};
}
