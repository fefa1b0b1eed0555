/* history.h: what a launch has done, and the way back. Time counts warp instructions.
 * The past is a second copy of the launch, replayed from its first memory in the recorded order of warps. The launch
 * itself is never rolled back, so neither the host nor the checker sees anything twice, and the past cannot change. */
#ifndef SIM_DEBUG_HISTORY_H
#define SIM_DEBUG_HISTORY_H

#include "sim/debug/thread.h"
#include "sim/device/brood.h"

/* Instructions in a row of one warp. */
struct turn {
    uint64_t block;
    uint32_t count;
    uint16_t sm, warp;
};

struct memory_copy {
    struct memory memory;
    struct allocation *allocations;
    struct heap *heap, *launch_buffers;
    char *bytes;
    size_t size;
};

struct past {
    struct grid grid;
    struct memory_copy copy;
    struct brood brood; /* whose children never run */
    struct runner runner;
    struct block *blocks;
    uint64_t time;
    size_t turn;
    uint32_t into_turn;
    struct warp *due; /* of the turn; NULL until it is looked up */
};

struct history {
    const struct grid *grid;
    uint64_t time;        /* of the present */
    const char *why_lost; /* NULL while there is a way back */
    struct memory_copy first;
    struct turn *turns;
    size_t turn_count, turn_capacity;
    struct past *past; /* NULL in the present */
};

/* Before the first instruction. */
void history_begin(struct history *history, const struct grid *grid);
void history_release(struct history *history);
/* After each instruction in the present. */
void history_record(struct history *history, const struct warp *warp);

/* To time 0. Those that fail leave the history in the present. */
bool history_rewind(struct history *history, struct diag *diag);
/* The warp that runs next in the past, which must not have caught up. */
struct warp *history_due(struct history *history, struct diag *diag);
/* Runs one instruction of that warp. */
bool history_replay(struct history *history, struct diag *diag);
bool history_seek(struct history *history, uint64_t time, struct diag *diag);
void history_return(struct history *history);

/* A block in the past, which is started if it has not been. NULL if it has ended, or never starts. */
struct block *history_block(struct history *history, uint64_t number, const struct block *present);

static inline uint64_t history_now(const struct history *history)
{
    return history->past ? history->past->time : history->time;
}

#endif
