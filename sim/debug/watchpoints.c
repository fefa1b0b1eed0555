/* Watchpoints. Each compares before and after one instruction, and so needs no state that going back would spoil. */
#include <inttypes.h>
#include <string.h>

#include "isa/image.h"
#include "sim/debug/session.h"
#include "sim/exec/access.h"

enum { MAX_WATCHED_BYTES = 1 << 16 };

/* One of the built-in types, since a watchpoint may outlive the module that has the source's. */
static const struct datatype *element_of(const struct datatype *type)
{
    while (type->kind == DATA_ARRAY)
        type = type->target;
    return is_scalar(type) ? number_datatype(type->scalar) : number_datatype(type->size % 4 ? TYPE_u8 : TYPE_u32);
}

static void watch_memory(struct debugger *d, struct breakpoint *breakpoint, const struct viewpoint *view,
                         struct value value)
{
    struct watch *watch = &breakpoint->watch;
    if (!value.type->size || value.type->size > MAX_WATCHED_BYTES)
        refuse(&d->scratch, "a watchpoint covers from 1 to %d bytes; watch a part, as in a[8]@16", MAX_WATCHED_BYTES);
    watch->address = value.address;
    watch->size = value.type->size;
    watch->before = arena_alloc(&breakpoint->arena, watch->size);
    watch->after = arena_alloc(&breakpoint->arena, watch->size);
    if (!thread_read(view->grid, view->thread, watch->address, watch->before, watch->size))
        refuse(&d->scratch, "that is not all in the device's memory");
    if (!window_of(space_of_generic(watch->address)))
        watch->launch = 0;
}

static void read_watch(struct debugger *d, struct breakpoint *breakpoint, const char *text)
{
    const char *rest = text;
    const struct expression *expression = expression_parse(&breakpoint->arena, &rest);
    struct viewpoint view = focus_view(d);
    struct value value = expression_evaluate(&view, expression);
    size_t length = (size_t)(rest - text);
    while (text[length - 1] == ' ')
        length--;
    breakpoint->text = arena_text(&breakpoint->arena, text, length);
    breakpoint->watch =
        (struct watch){element_of(value.type), .expression = expression, view.grid->number, d->launch->focus.id};
    if (view.level.frame) {
        breakpoint->watch.rank = rank_of(&view.level);
        breakpoint->watch.function = view.level.scope->function;
    }
    if (value.in_memory)
        watch_memory(d, breakpoint, &view, value);
    else if (breakpoint->kind != WATCH_CHANGE || !is_scalar(value.type) || !view.level.frame)
        refuse(&d->scratch, "that is not in memory; only 'watch' works without, on a number in a living thread");
    parse_condition(breakpoint, rest);
}

static void add_watchpoint(struct debugger *d, enum breakpoint_kind kind, const char *arguments)
{
    const struct breakpoint *b = add_breakpoint(d, kind, arguments, read_watch);
    enum space space = b->watch.size ? space_of_generic(b->watch.address) : SPACE_LOCAL;
    fprintf(d->out, "%s %u: %s%s\n", breakpoint_title(b), b->number, b->text,
            space == SPACE_LOCAL    ? ", of this thread"
            : space == SPACE_SHARED ? ", of this block"
                                    : "");
}

void do_watch(struct debugger *d, const char *arguments)
{
    add_watchpoint(d, WATCH_CHANGE, arguments);
}

void do_rwatch(struct debugger *d, const char *arguments)
{
    add_watchpoint(d, WATCH_READ, arguments);
}

void do_awatch(struct debugger *d, const char *arguments)
{
    add_watchpoint(d, WATCH_ACCESS, arguments);
}

/* The lanes of the warp that can see what is watched. */
static lanemask lanes_in_reach(const struct watch *watch, const struct warp *warp)
{
    enum space space = watch->size ? space_of_generic(watch->address) : SPACE_LOCAL;
    if (watch->launch && watch->launch != warp->block->grid->number)
        return 0;
    if (space == SPACE_LOCAL)
        return same_warp(watch->owner, id_of(warp, 0)) ? bit(watch->owner.lane) : 0;
    return space != SPACE_SHARED || watch->owner.block == warp->block->number ? UINT64_MAX : 0;
}

/* Copies, matrices and textures have addresses of their own kinds; only the changes that they make are seen. */
static bool is_plain_access(const struct instruction *instruction)
{
    return accesses_memory(instruction) && kind_of(instruction) <= KIND_ATOMIC && !instruction->piece_bytes &&
           !uses_image(instruction);
}

/* Those that access any of the bytes. If the instruction has no plain address, any lane might. */
static lanemask lanes_touching(const struct watched_step *step, lanemask lanes, uint64_t address, uint64_t size)
{
    lanemask touching = 0;
    if (!is_plain_access(step->instruction))
        return kind_of(step->instruction) > KIND_MOVE && kind_of(step->instruction) != KIND_BRANCH ? lanes & step->lanes
                                                                                                   : 0;
    FOR_EACH_BIT (lane, lanes & step->lanes)
        if (step->addresses[lane] < address + size && address < step->addresses[lane] + access_bytes(step->instruction))
            touching |= bit(lane);
    return touching;
}

struct sampling {
    struct viewpoint view;
    const struct expression *expression;
    uint64_t *bits;
};

static void evaluate_sample(void *context)
{
    const struct sampling *s = context;
    struct value value = expression_evaluate(&s->view, s->expression);
    if (!value_load(&s->view, value, s->bits))
        arena_abandon(s->view.arena);
}

/* False while the expression has no value, or its call is not running. */
static bool sample(struct debugger *d, const struct watch *watch, const struct warp *warp, uint64_t *bits)
{
    struct arena arena = {0};
    struct sampling s = {view_from(d, &arena, (struct thread){warp, watch->owner.lane}, watch->rank), watch->expression,
                         bits};
    bool has_value = s.view.level.frame && rank_of(&s.view.level) == watch->rank &&
                     s.view.level.scope->function == watch->function &&
                     arena_run(&arena, &d->error, evaluate_sample, &s);
    arena_free(&arena);
    return has_value;
}

static bool read_watched(const struct watch *watch, const struct warp *warp, char *bytes)
{
    return thread_read(warp->block->grid, (struct thread){warp, watch->owner.lane}, watch->address, bytes, watch->size);
}

void watch_before(struct debugger *d, const struct warp *warp)
{
    struct watched_step *step = &d->watched;
    const struct op *op = &warp->block->grid->code->ops[warp->current->pc];
    step->instruction = op->instruction;
    step->pc = warp->current->pc;
    step->lanes = enabled_in(warp);
    FOR_EACH_BIT (lane, is_plain_access(op->instruction) ? step->lanes : 0) {
        struct lanes lanes = lanes_in(warp, warp->current->frame, lane / LANES);
        struct address at = lane_address(&lanes, op, lane % LANES);
        step->addresses[lane] = window_of(at.space) + at.offset;
    }
    for (struct breakpoint *b = d->breakpoints; b; b = b->next) {
        struct watch *watch = &b->watch;
        lanemask lanes = is_watchpoint(b) && !b->is_disabled ? lanes_in_reach(watch, warp) : 0;
        if (watch->size)
            watch->is_armed =
                lanes_touching(step, lanes, watch->address, watch->size) && read_watched(watch, warp, watch->before);
        else if ((watch->is_armed = lanes & warp->current->mask))
            watch->had_value = sample(d, watch, warp, &watch->sampled);
    }
}

static uint64_t element_at(const struct watch *watch, const char *bytes, uint64_t offset)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes + offset, min_u64(watch->element->size, watch->size - offset));
    return bits;
}

/* Returns the lanes that did it, or 0. */
static lanemask find_memory_event(const struct debugger *d, const struct breakpoint *b, const struct warp *warp,
                                  struct watch_event *event)
{
    const struct watch *watch = &b->watch;
    const struct watched_step *step = &d->watched;
    uint64_t size = watch->element->size, offset = 0;
    lanemask lanes = lanes_touching(step, lanes_in_reach(watch, warp), watch->address, watch->size);
    if (!read_watched(watch, warp, watch->after))
        return 0;
    while (offset < watch->size && watch->before[offset] == watch->after[offset])
        offset++;
    bool has_changed = offset < watch->size, accesses = is_plain_access(step->instruction);
    if (b->kind == WATCH_READ ? !accesses || kind_of(step->instruction) == KIND_STORE
                              : !has_changed && (b->kind == WATCH_CHANGE || !accesses))
        return 0;
    if (!has_changed)
        offset = max_u64(step->addresses[lowest_bit(lanes)], watch->address) - watch->address;
    offset -= offset % size;
    *event = (struct watch_event){offset, element_at(watch, watch->before, offset),
                                  element_at(watch, watch->after, offset), true, step->pc};
    return b->condition ? lanes : lanes_touching(step, lanes, watch->address + offset, size);
}

static lanemask find_value_event(struct debugger *d, const struct watch *watch, const struct warp *warp,
                                 struct watch_event *event)
{
    *event = (struct watch_event){.old_bits = watch->sampled, .had_value = watch->had_value, .pc = d->watched.pc};
    bool has_changed =
        sample(d, watch, warp, &event->new_bits) && (!watch->had_value || event->new_bits != event->old_bits);
    return has_changed ? bit(watch->owner.lane) : 0;
}

bool watch_after(struct debugger *d, const struct warp *warp, struct hit *hit)
{
    for (struct breakpoint *b = d->breakpoints; b; b = b->next) {
        struct watch_event event;
        if (!b->watch.is_armed)
            continue;
        lanemask lanes =
            b->watch.size ? find_memory_event(d, b, warp, &event) : find_value_event(d, &b->watch, warp, &event);
        if (lanes && meets_condition(d, b, warp, lanes, b->watch.size ? INNERMOST_RANK : b->watch.rank, hit)) {
            hit->event = event;
            return true;
        }
    }
    return false;
}

static void print_bits(struct debugger *d, const char *title, const struct watch *watch, uint64_t bits)
{
    struct viewpoint view = focus_view(d);
    fputs(title, d->out);
    value_print(d->out, &view, value_of(watch->element, bits), 0);
    fputc('\n', d->out);
}

void print_watch_hit(struct debugger *d, const struct hit *hit)
{
    const struct breakpoint *b = hit->breakpoint;
    const struct watch_event *event = &hit->event;
    struct source_line line = line_of_instruction(d->launch->symbols->program->sites[event->pc].instruction);
    bool has_changed = event->old_bits != event->new_bits || !event->had_value;
    fprintf(d->out, "%s %u: %s", breakpoint_title(b), b->number, b->text);
    if (b->watch.size > b->watch.element->size)
        fprintf(d->out, ", element %" PRIu64, event->offset / b->watch.element->size);
    fprintf(d->out, ", %s at %s:%u\n", has_changed ? "changed" : "accessed", file_name(d, line.file), line.line);
    if (has_changed && event->had_value)
        print_bits(d, "Old value = ", &b->watch, event->old_bits);
    print_bits(d, has_changed ? "New value = " : "Value = ", &b->watch, event->new_bits);
}
