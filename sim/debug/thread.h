/* thread.h: one thread as a debugger sees it: where it is, its calls, its registers and its memory.
 * Also executes instructions, since that must leave marks: which lanes have written each register of a call, and which
 * home of a variable each lane came to last. The ranges in the DWARF follow the text, not the path that a lane took,
 * so by themselves they would name the register of a branch that it skipped. */
#ifndef SIM_DEBUG_THREAD_H
#define SIM_DEBUG_THREAD_H

#include "sim/debug/symbols.h"
#include "sim/exec/warp.h"

struct thread {
    const struct warp *warp;
    uint32_t lane;
};

/* One line of a backtrace: a call, real or inlined. */
struct level {
    const struct frame *frame;
    uint32_t pc;
    const struct source_scope *scope;
    struct source_line line;
};

/* Larger for inner levels, and the same for as long as a call lasts. */
typedef uint64_t level_rank;
#define INNERMOST_RANK UINT64_MAX

static inline level_rank rank_of(const struct level *level)
{
    return (uint64_t)level->frame->depth << 32 | level->scope->function->inlining;
}

static inline level_rank innermost_rank_in(const struct frame *frame)
{
    return (uint64_t)frame->depth << 32 | UINT32_MAX;
}

static inline const struct symbols *symbols_in(const struct warp *warp)
{
    return warp->block->grid->code->program->stepping->symbols;
}

/* The lanes of warp->current whose guard is true. */
lanemask enabled_in(const struct warp *warp);
/* One instruction of warp->current. */
enum step execute_one(struct warp *warp);
/* Frees the marks of a block that is being given up. */
void forget_marks(struct block *block);

/* The path that it is in; NULL if it waits at a join or has exited. */
const struct path *thread_path(struct thread thread);
const struct join *thread_join(struct thread thread);
/* Its innermost level of at most that rank. False if it has exited. */
bool thread_level(struct thread thread, level_rank most, struct level *level);
/* The innermost level there. Without a frame, only its inlined calls can be followed. */
struct level level_at(const struct symbols *symbols, const struct frame *frame, uint32_t pc);
/* Moves to the caller's level. False at the kernel's. */
bool level_go_out(const struct symbols *symbols, struct level *level);

/* False if the thread has not written it in this call. */
bool thread_register(struct thread thread, const struct frame *frame, uint32_t index, uint64_t *bits);
/* The home of a variable that moves; NULL if it has had none yet. */
const struct home *thread_home(struct thread thread, const struct level *level, const struct source_variable *variable);

/* From a generic address. False unless all of it is there. Without a warp, shared and local memory are not. */
bool thread_read(const struct grid *grid, struct thread thread, uint64_t address, void *bytes, uint64_t size);

#endif
