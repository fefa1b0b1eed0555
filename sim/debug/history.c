#include "sim/debug/history.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, COPY_ALIGNMENT = 64, MAX_TURNS = 1 << 23 };
#define MAX_COPIED_BYTES ((uint64_t)4 << 30)

static void free_copy(struct memory_copy *copy)
{
    if (copy->bytes)
        munmap(copy->bytes, copy->size);
    for (size_t i = 0; copy->allocations && i < copy->memory.count; i++)
        free(copy->allocations[i].name);
    free(copy->memory.allocations);
    free(copy->allocations);
    free(copy->heap);
    free(copy->launch_buffers);
    *copy = (struct memory_copy){0};
}

/* Pages of zeros are left untouched, so they take no room. */
static void copy_sparsely(char *to, const char *from, uint64_t size)
{
    static const char zeros[PAGE_BYTES];
    for (uint64_t at = 0; at < size; at += PAGE_BYTES) {
        size_t part = min_u64(size - at, PAGE_BYTES);
        if (memcmp(from + at, zeros, part) != 0)
            memcpy(to + at, from + at, part);
    }
}

static bool copy_heap(struct heap **copy, const struct heap *heap)
{
    size_t size = heap ? sizeof *heap + heap->bytes / HEAP_UNIT * sizeof *heap->lengths : 0;
    if (heap && (*copy = calloc(1, size)))
        copy_sparsely((char *)*copy, (const char *)heap, size);
    return !heap || *copy;
}

static bool copy_allocations(struct memory_copy *copy, const struct memory *memory)
{
    copy->size = PAGE_BYTES;
    for (size_t i = 0; i < memory->count; i++)
        copy->size += round_up(memory->allocations[i]->size, COPY_ALIGNMENT);
    char *bytes = mmap(NULL, copy->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    copy->bytes = bytes == MAP_FAILED ? NULL : bytes;
    copy->memory.allocations = calloc(memory->count + 1, sizeof *memory->allocations);
    copy->allocations = calloc(memory->count + 1, sizeof *copy->allocations);
    if (!copy->bytes || !copy->memory.allocations || !copy->allocations)
        return false;
    for (size_t i = 0; i < memory->count; copy->memory.count = ++i) {
        const struct allocation *original = memory->allocations[i];
        struct allocation *allocation = copy->memory.allocations[i] = &copy->allocations[i];
        *allocation = *original;
        allocation->name = original->name ? strdup(original->name) : NULL;
        allocation->host = bytes;
        copy_sparsely(bytes, original->host, original->size);
        bytes += round_up(original->size, COPY_ALIGNMENT);
    }
    return true;
}

static bool copy_memory(struct memory_copy *copy, const struct memory *memory, const struct heap *heap,
                        const struct heap *launch_buffers)
{
    if (copy_allocations(copy, memory) && copy_heap(&copy->heap, heap) &&
        copy_heap(&copy->launch_buffers, launch_buffers))
        return true;
    free_copy(copy);
    return false;
}

void history_begin(struct history *history, const struct grid *grid)
{
    *history = (struct history){.grid = grid};
    if (grid->memory->used > MAX_COPIED_BYTES)
        history->why_lost = "more than 4 GiB of device memory is allocated";
    else if (!copy_memory(&history->first, grid->memory, grid->heap, grid->brood->buffers))
        history->why_lost = "the host had no room for a copy of device memory";
}

static void lose(struct history *history, const char *why)
{
    history_return(history);
    free_copy(&history->first);
    free(history->turns);
    *history = (struct history){history->grid, history->time, .why_lost = why};
}

void history_release(struct history *history)
{
    lose(history, "the launch has ended");
}

static bool make_room(struct history *history)
{
    size_t capacity = 2 * history->turn_capacity + PAGE_BYTES;
    struct turn *larger = history->turn_count < MAX_TURNS ? realloc(history->turns, capacity * sizeof *larger) : NULL;
    if (!larger)
        return false;
    history->turns = larger;
    history->turn_capacity = min_u64(capacity, MAX_TURNS);
    return true;
}

void history_record(struct history *history, const struct warp *warp)
{
    struct turn *last = history->turn_count ? &history->turns[history->turn_count - 1] : NULL;
    history->time++;
    if (history->why_lost)
        return;
    if (last && last->block == warp->block->number && last->warp == warp->index && last->count < UINT32_MAX)
        last->count++;
    else if ((history->turns && history->turn_count < history->turn_capacity) || make_room(history))
        history->turns[history->turn_count++] = (struct turn){warp->block->number, 1, warp->block->sm, warp->index};
    else
        lose(history, "the launch has changed warps more than 8 million times");
}

static void destroy_first(struct block **link)
{
    struct block *block = *link;
    *link = block->next;
    forget_marks(block);
    block_destroy(block);
}

void history_return(struct history *history)
{
    struct past *past = history->past;
    if (!past)
        return;
    while (past->blocks)
        destroy_first(&past->blocks);
    if (past->grid.output)
        fclose(past->grid.output);
    descendants_release(&(struct descendants){.waiting = past->brood.children});
    free_copy(&past->copy);
    free(past);
    history->past = NULL;
}

static bool give_up(struct history *history, struct diag *diag)
{
    history_return(history);
    diag_no_memory(diag);
    return false;
}

static bool fail_as_lost(const struct history *history, struct diag *diag)
{
    diag_fail(diag, DIAG_BAD_INPUT, "there is no way back: %s", history->why_lost);
    return false;
}

bool history_rewind(struct history *history, struct diag *diag)
{
    if (history->why_lost)
        return fail_as_lost(history, diag);
    history_return(history);
    struct past *past = history->past = calloc(1, sizeof *past);
    if (!past)
        return give_up(history, diag);
    past->grid = *history->grid;
    past->grid.observer_count = 0;
    past->grid.gate = NULL;
    past->grid.watchers = NULL;
    /* A stream without functions discards what printf has printed already. */
    past->grid.output = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    if (!past->grid.output ||
        !copy_memory(&past->copy, &history->first.memory, history->first.heap, history->first.launch_buffers))
        return give_up(history, diag);
    past->grid.memory = &past->copy.memory;
    past->grid.heap = past->copy.heap;
    past->brood = (struct brood){.lock = PTHREAD_MUTEX_INITIALIZER, .buffers = past->copy.launch_buffers};
    past->grid.brood = &past->brood;
    return true;
}

/* Blocks that have ended are dropped on the way. */
static struct block *find_block(struct past *past, uint64_t number)
{
    struct block **link = &past->blocks;
    while (*link && (block_is_done(*link) || (*link)->number != number)) {
        if (block_is_done(*link))
            destroy_first(link);
        else
            link = &(*link)->next;
    }
    return *link;
}

static struct block *start_block(struct past *past, uint64_t number, uint32_t sm)
{
    struct block *block = block_create(&past->grid);
    if (!block)
        return NULL;
    block_start(block, &past->runner, number, sm, NULL);
    block->next = past->blocks;
    return past->blocks = block;
}

struct block *history_block(struct history *history, uint64_t number, const struct block *present)
{
    struct past *past = history->past;
    for (struct block *block = past->blocks; block; block = block->next)
        if (block->number == number)
            return block_is_done(block) ? NULL : block;
    for (size_t i = past->turn; i < history->turn_count; i++)
        if (history->turns[i].block == number)
            return start_block(past, number, history->turns[i].sm);
    return present ? start_block(past, number, present->sm) : NULL;
}

static bool fail_to_repeat(struct history *history, struct diag *diag)
{
    lose(history, "the launch did not repeat itself, as when the host changes its memory meanwhile");
    return fail_as_lost(history, diag);
}

struct warp *history_due(struct history *history, struct diag *diag)
{
    struct past *past = history->past;
    const struct turn *turn = &history->turns[past->turn];
    if (!past->due) {
        struct block *block = find_block(past, turn->block);
        if (!block && !(block = start_block(past, turn->block, turn->sm))) {
            give_up(history, diag);
            return NULL;
        }
        past->due = &block->warps[turn->warp];
    }
    if (past->due->current)
        return past->due;
    fail_to_repeat(history, diag);
    return NULL;
}

bool history_replay(struct history *history, struct diag *diag)
{
    struct past *past = history->past;
    if (execute_one(past->due) == STEP_FAULT)
        return fail_to_repeat(history, diag);
    past->time++;
    if (++past->into_turn == history->turns[past->turn].count) {
        past->turn++;
        past->into_turn = 0;
        past->due = NULL;
    }
    return true;
}

bool history_seek(struct history *history, uint64_t time, struct diag *diag)
{
    if (time == history->time) {
        history_return(history);
        return true;
    }
    if (!history_rewind(history, diag))
        return false;
    while (history->past && history->past->time < time)
        if (!history_due(history, diag) || !history_replay(history, diag))
            return false;
    return true;
}
