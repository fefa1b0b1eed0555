/* The commands that show where threads are. */
#include <inttypes.h>

#include "sim/debug/session.h"

enum { MAX_LEVELS_SHOWN = 100, MAX_BLOCKS_SHOWN = 64 };

void do_backtrace(struct debugger *d, const char *arguments)
{
    uint64_t most = optional_count(d, arguments, MAX_LEVELS_SHOWN), number = 0;
    struct viewpoint view = living_view(d);
    thread_level(view.thread, d->launch->focus.top, &view.level);
    do {
        if (number < most) {
            fprintf(d->out, "#%-2" PRIu64 " %s", number, view.level.scope->function->outer ? "[inlined] " : "");
            print_level(d, &view);
        }
        number++;
    } while (level_go_out(d->launch->symbols, &view.level));
    if (number > most)
        fprintf(d->out, "(%" PRIu64 " more)\n", number - most);
}

void info_kernel(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    const struct session_launch *launch = d->launch;
    const struct program *program = launch->symbols->program;
    print_launch(d);
    fprintf(d->out, "%s in %s, with %u bytes of shared memory a block\n", program->routines.items->function->name,
            program->module->name, launch->grid->shared_bytes);
    fprintf(d->out, "At warp instruction %" PRIu64 " of the %" PRIu64 " that have run\n", history_now(&launch->history),
            launch->history.time);
}

void info_blocks(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    uint64_t count = 0;
    for (const struct block *block = shown_blocks(d); block; block = block->next) {
        uint32_t living = 0, waiting = 0;
        if (block_is_done(block) || count++ >= MAX_BLOCKS_SHOWN)
            continue;
        for (const struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            living += warp->alive != 0;
            waiting += warp->alive && !warp->current;
        }
        print_index(d->out, block->number == d->launch->focus.id.block ? "* block" : "  block", block->index);
        fprintf(d->out, ": %u of %u warps are alive, and %u of them wait\n", living, block->warp_count, waiting);
    }
    fprintf(d->out, "%" PRIu64 " of the grid's %" PRIu64 " blocks have started and not ended.\n", count,
            dim3_volume(d->launch->grid->size));
}

static void print_place(struct debugger *d, uint32_t pc)
{
    const struct instruction *instruction = d->launch->symbols->program->sites[pc].instruction;
    struct source_line line = line_of_instruction(instruction);
    fprintf(d->out, " at %s:%u", file_name(d, line.file), line.line);
    if (line.file != PTX_FILE)
        fprintf(d->out, " (ptx:%u)", instruction->line);
}

static void print_path(struct debugger *d, const struct warp *warp, const struct path *path)
{
    print_lanes(d->out, path->mask);
    if (path->state == PATH_AT_BARRIER)
        fprintf(d->out, ": waiting for barrier %u", path->barrier);
    else if (path->state == PATH_READY)
        fputs(path == warp->current ? ": active" : ": ready", d->out);
    else
        fputs(": waiting for the rest of a member mask", d->out);
    print_place(d, path->pc);
}

void info_warps(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    const struct warp *own = focus_warp(d);
    for (const struct warp *warp = own->block->warps; warp < own->block->warps + own->block->warp_count; warp++) {
        const struct path *path = warp->current ? warp->current : warp->paths;
        fprintf(d->out, "%c warp %u, ", warp == own ? '*' : ' ', warp->index);
        if (warp->alive)
            print_path(d, warp, path);
        fputs(!warp->alive ? "exited\n" : path->mask != warp->alive ? "; diverged\n" : "\n", d->out);
    }
}

void info_lanes(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    const struct warp *warp = focus_warp(d);
    lanemask own = bit(d->launch->focus.id.lane), exited = low_bits(lane_count(warp)) & ~warp->alive;
    for (lanemask left = warp->alive, group; left; left &= ~group) {
        struct thread thread = {warp, lowest_bit(left)};
        const struct path *path = thread_path(thread);
        const struct join *join = path ? path->join : thread_join(thread);
        group = path ? path->mask : join ? join->arrived : left;
        fputs(group & own ? "* " : "  ", d->out);
        if (path)
            print_path(d, warp, path);
        else
            print_lanes(d->out, group);
        if (join) {
            fputs(path ? "; will reconverge" : ": waiting to reconverge", d->out);
            print_place(d, join->pc);
        }
        fputc('\n', d->out);
    }
    if (exited) {
        fputs(exited & own ? "* " : "  ", d->out);
        print_lanes(d->out, exited);
        fputs(": exited\n", d->out);
    }
}
