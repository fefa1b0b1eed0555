/* Forward progress: telling a loop that waits for another thread from one that works.
 * A loop that watches memory and comes round with every register unchanged is waiting. So, in the end, is any loop
 * that goes on watching, or that is very long; it may count its turns, or watch with an ordinary load. */
#include <string.h>

#include "sim/exec/control.h"

enum {
    TURNS_PER_CHECK = 4,
    PATIENCE_TURNS = 256,
    CHECKS_BEFORE_RELEASE = 2, /* so that other warps get a turn before this one gives up its convergence */
    MAX_LOCAL_COMPARED = 4096,
};

static uint64_t mix_bytes(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        hash = (hash << 23 | hash >> 41) * 0x9e3779b97f4a7c15U + word;
    }
    return hash;
}

static uint64_t fingerprint(const struct warp *warp, const struct path *path)
{
    const struct frame *frame = path->frame;
    uint64_t hash = scramble(path->mask) + path->pc;
    if (frame->local_top > MAX_LOCAL_COMPARED)
        return path->fingerprint + 1;
    for (uint32_t half = 0; half < warp->half_count; half++) {
        hash = mix_bytes(hash, frame->registers[half], warp->block->grid->code->layouts[frame->routine].register_bytes);
        hash = mix_bytes(hash, warp->halves[half].local, (size_t)frame->local_top * LANES);
    }
    return mix_bytes(hash, warp->scalars, warp->scalar_bytes);
}

/* Sends the current path to the back of the line. Returns whether another was ready. */
static bool switch_path(struct warp *warp)
{
    struct path spinning = *warp->current;
    bool others_ready = false;
    for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        others_ready |= path != warp->current && path->mask && path->state == PATH_READY;
    memmove(warp->paths + 1, warp->paths, (size_t)(warp->current - warp->paths) * sizeof spinning);
    warp->paths[0] = spinning;
    warp->current = warp->paths;
    return others_ready;
}

static void give_way(struct warp *warp, bool releasing)
{
    bool switched = switch_path(warp);
    switched |= releasing && path_release_join(warp, warp->current);
    if (!switched)
        return;
    warp->block->runner->forced_switches++;
    warp->awaiting_lanes = warp->current->mask;
    warp->awaited_address = warp->polled_address;
}

bool check_progress(struct warp *warp)
{
    struct path *path = warp->current;
    if (!warp->polled) {
        warp->block->progressed = true;
        give_way(warp, true);
        return true;
    }
    warp->polled = false;
    warp->block->runner->saw_polling = true;
    if (++path->polls % TURNS_PER_CHECK)
        return false;
    uint64_t now = fingerprint(warp, path);
    bool unchanged = now == path->fingerprint, impatient = path->polls % PATIENCE_TURNS == 0;
    path->fingerprint = now;
    path->idle_checks = unchanged ? min_u64(path->idle_checks + 1, CHECKS_BEFORE_RELEASE) : 0;
    if (unchanged && !warp->wrote) {
        warp->futile_checks++;
    } else {
        warp->futile_checks = 0;
        warp->block->progressed = true;
    }
    warp->block->runner->saw_work |= warp->wrote;
    warp->wrote = false;
    if (!unchanged && !impatient)
        return false;
    give_way(warp, impatient || path->idle_checks == CHECKS_BEFORE_RELEASE);
    return true;
}

static void start_watch(struct block *block)
{
    block->progressed = false;
    for (uint32_t w = 0; w < block->warp_count; w++)
        block->warps[w].futile_checks = 0;
}

static bool is_stuck(const struct block *block)
{
    for (const struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
        if (warp->current && warp->futile_checks <= CHECKS_BEFORE_RELEASE * warp->path_count)
            return false;
    return !block->progressed;
}

uint32_t watch_for_stalemate(struct block *blocks, uint32_t stuck_before)
{
    bool progressed = false, stuck = true;
    for (struct block *block = blocks; block; block = block->next) {
        progressed |= block->progressed;
        stuck &= is_stuck(block);
    }
    for (struct block *block = blocks; block && (progressed || stuck); block = block->next)
        start_watch(block);
    return progressed ? 0 : stuck_before + stuck;
}

bool block_is_deadlocked(const struct block *block)
{
    for (uint32_t w = 0; w < block->warp_count; w++)
        if (block->warps[w].current)
            return false;
    return !block_is_done(block);
}
