/* The list of breakpoints, their conditions, and the commands that change them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/debug/session.h"

const char *breakpoint_title(const struct breakpoint *breakpoint)
{
    static const char *const titles[] = {[BREAK_AT] = "Breakpoint",        [WATCH_CHANGE] = "Watchpoint",
                                         [WATCH_READ] = "Read watchpoint", [WATCH_ACCESS] = "Access watchpoint",
                                         [CATCH_LAUNCH] = "Catchpoint",    [CATCH_END] = "Catchpoint"};
    return breakpoint->is_temporary ? "Temporary breakpoint" : titles[breakpoint->kind];
}

static void find_all_sites(void *context)
{
    struct debugger *d = context;
    for (struct breakpoint *b = d->breakpoints; b; b = b->next)
        if (b->kind == BREAK_AT)
            b->sites = find_sites(&d->launch->arena, d->launch->symbols, &b->location);
}

static void mark_sites(struct debugger *d)
{
    struct session_launch *launch = d->launch;
    d->has_watchpoints = false;
    if (launch)
        memset(launch->has_breakpoint, 0, launch->symbols->program->size);
    for (const struct breakpoint *b = d->breakpoints; launch && b; b = b->next) {
        d->has_watchpoints |= !b->is_disabled && is_watchpoint(b);
        for (uint32_t i = 0; !b->is_disabled && i < b->sites.count; i++)
            launch->has_breakpoint[b->sites.items[i].pc] = true;
    }
}

void place_breakpoints(struct debugger *d)
{
    for (struct breakpoint *b = d->breakpoints; b; b = b->next)
        b->sites.count = 0;
    if (!arena_run(&d->launch->arena, &d->error, find_all_sites, d))
        fprintf(d->out, "%s\n", d->error.message);
    mark_sites(d);
}

struct making {
    struct debugger *d;
    struct breakpoint *breakpoint;
    const char *text;
    breakpoint_reader *read;
};

static void read_breakpoint(void *context)
{
    const struct making *m = context;
    m->read(m->d, m->breakpoint, m->text);
}

/* The reader may fail through either arena. */
static void read_in_own_arena(void *context)
{
    const struct making *m = context;
    if (!arena_run(&m->breakpoint->arena, &m->d->error, read_breakpoint, context))
        arena_abandon(&m->d->scratch);
}

static void free_breakpoint(struct breakpoint *breakpoint)
{
    arena_free(&breakpoint->arena);
    free(breakpoint);
}

struct breakpoint *add_breakpoint(struct debugger *d, enum breakpoint_kind kind, const char *text,
                                  breakpoint_reader *read)
{
    struct breakpoint *breakpoint = calloc(1, sizeof *breakpoint), **link = &d->breakpoints;
    if (!breakpoint)
        refuse(&d->scratch, "the host is out of memory");
    breakpoint->kind = kind;
    if (!arena_run(&d->scratch, &d->error, read_in_own_arena, &(struct making){d, breakpoint, text, read})) {
        free_breakpoint(breakpoint);
        arena_abandon(&d->scratch);
    }
    while (*link)
        link = &(*link)->next;
    *link = breakpoint;
    breakpoint->number = ++d->breakpoints_made;
    place_breakpoints(d);
    return breakpoint;
}

void delete_breakpoint(struct debugger *d, struct breakpoint *breakpoint)
{
    struct breakpoint **link = &d->breakpoints;
    while (*link != breakpoint)
        link = &(*link)->next;
    *link = breakpoint->next;
    free_breakpoint(breakpoint);
    mark_sites(d);
}

static const char *join_conditions(struct arena *arena, const char *first, const char *second, bool needs_brackets)
{
    size_t size = strlen(first) + strlen(second) + sizeof " && ()";
    char *joined = arena_alloc(arena, size);
    snprintf(joined, size, !*first ? "%s%s" : needs_brackets ? "%s && (%s)" : "%s && %s", first, second);
    return joined;
}

/* "block 2,1" is short for "blockIdx.x == 2 && blockIdx.y == 1". */
static bool take_shorthand(struct arena *arena, const char **text, const char **condition)
{
    static const struct {
        const char *word, *names[3];
    } shorthands[] = {{"block", {"blockIdx.x", "blockIdx.y", "blockIdx.z"}},
                      {"thread", {"threadIdx.x", "threadIdx.y", "threadIdx.z"}},
                      {"warp", {"$warp"}},
                      {"lane", {"$lane"}}};
    size_t s = 0;
    while (s < COUNT_OF(shorthands) && !take_keyword(text, shorthands[s].word))
        s++;
    if (s == COUNT_OF(shorthands))
        return false;
    bool has_brackets = take_keyword(text, "(");
    for (uint32_t axis = 0; axis < 3 && shorthands[s].names[axis] && (!axis || take_keyword(text, ",")); axis++) {
        char test[48], *end = NULL;
        snprintf(test, sizeof test, "%s == %lu", shorthands[s].names[axis], strtoul(*text, &end, 10));
        if (end == *text)
            refuse(arena, "'%s' must be followed by a number", shorthands[s].word);
        *condition = join_conditions(arena, *condition, test, false);
        *text = end + strspn(end, " \t");
    }
    if (has_brackets)
        take_keyword(text, ")");
    return true;
}

static void set_condition(struct breakpoint *breakpoint, const char *text)
{
    breakpoint->condition = *text ? expression_parse_all(&breakpoint->arena, text) : NULL;
    breakpoint->condition_text = arena_text(&breakpoint->arena, text, strlen(text));
}

void parse_condition(struct breakpoint *breakpoint, const char *text)
{
    struct arena *arena = &breakpoint->arena;
    const char *condition = "";
    while (take_shorthand(arena, &text, &condition))
        continue;
    if (take_keyword(&text, "if")) {
        expression_parse_all(arena, text);
        condition = join_conditions(arena, condition, text, true);
    } else if (*text) {
        refuse(arena, "expected 'block', 'thread', 'warp', 'lane' or 'if', but found '%.40s'", text);
    }
    set_condition(breakpoint, condition);
}

struct trial {
    struct debugger *d;
    const struct expression *condition;
    struct arena arena;
    struct thread thread;
    lanemask lanes;
    level_rank rank;
};

/* Leaves the lanes from the first that meets the condition on. */
static void try_lanes(void *context)
{
    struct trial *trial = context;
    for (; trial->lanes; trial->lanes &= trial->lanes - 1) {
        trial->thread.lane = lowest_bit(trial->lanes);
        struct viewpoint view = view_from(trial->d, &trial->arena, trial->thread, trial->rank);
        if (expression_holds(&view, trial->condition))
            return;
    }
}

bool meets_condition(struct debugger *d, struct breakpoint *breakpoint, const struct warp *warp, lanemask lanes,
                     level_rank rank, struct hit *hit)
{
    struct trial trial = {d, breakpoint->condition, .thread = {warp, 0}, lanes, rank};
    bool failed = trial.condition && !arena_run(&trial.arena, &d->error, try_lanes, &trial);
    arena_free(&trial.arena);
    if (failed)
        snprintf(breakpoint->condition_error, sizeof breakpoint->condition_error, "%.250s", d->error.message);
    if (!trial.lanes)
        return false;
    /* Where any lane will do, the focus keeps its own. */
    uint32_t lane = d->launch->focus.id.lane;
    bool keeps_lane = !trial.condition && lanes & bit(lane) && same_warp(d->launch->focus.id, id_of(warp, 0));
    *hit = (struct hit){breakpoint, .id = id_of(warp, keeps_lane ? lane : lowest_bit(trial.lanes)), rank,
                        .condition_failed = failed};
    return true;
}

/* A kernel's name alone means its launch, and not each of its warps. */
static bool is_for_others(const struct debugger *d, const struct breakpoint *b, const struct break_site *site,
                          const struct warp *warp)
{
    const struct history *history = &d->launch->history;
    bool is_first = !warp->index && (!history->turn_count || history->turns->block == warp->block->number);
    return b->location.function && !b->condition && !site->function->outer && !warp->current->frame->caller &&
           !is_first;
}

bool hits_breakpoint(struct debugger *d, const struct warp *warp, lanemask lanes, struct hit *hit)
{
    for (struct breakpoint *b = d->breakpoints; b; b = b->next) {
        for (uint32_t i = 0; !b->is_disabled && i < b->sites.count; i++) {
            const struct break_site *site = &b->sites.items[i];
            level_rank rank = (uint64_t)warp->current->frame->depth << 32 | site->function->inlining;
            if (site->pc == warp->current->pc && !is_for_others(d, b, site, warp) &&
                meets_condition(d, b, warp, lanes, rank, hit))
                return true;
        }
    }
    return false;
}

static bool starts_condition(const char *text)
{
    return take_keyword(&text, "if") || take_keyword(&text, "block") || take_keyword(&text, "thread") ||
           take_keyword(&text, "warp") || take_keyword(&text, "lane");
}

static void read_location(struct debugger *d, struct breakpoint *breakpoint, const char *text)
{
    struct arena *arena = &breakpoint->arena;
    struct location_spec *spec = &breakpoint->location;
    const struct module *module = d->launch->symbols->program->module;
    if (*text && !starts_condition(text))
        *spec = parse_location(d, arena, &text);
    else
        spec->line = d->launch->symbols->program->sites[living_view(d).level.pc].instruction->line;
    bool file_is_known = !spec->function && (!spec->file || find_source_file(module, spec->file) != NO_INDEX);
    if (file_is_known && !module_has_location(arena, module, spec))
        refuse(arena, "%s has no code from line %u on", base_name(spec->file ? spec->file : module->name), spec->line);
    size_t size = strlen(spec->file ? spec->file : "") + sizeof "ptx:4294967295";
    char *line = arena_alloc(arena, size);
    snprintf(line, size, "%s:%u", spec->file ? base_name(spec->file) : "ptx", spec->line);
    breakpoint->text = spec->function ? spec->function : line;
    parse_condition(breakpoint, text);
}

static void confirm(struct debugger *d, const struct breakpoint *b)
{
    const struct program *program = d->launch->symbols->program;
    fprintf(d->out, "%s %u at ", breakpoint_title(b), b->number);
    if (!b->sites.count) {
        fprintf(d->out, "%s, pending: %s\n", b->text,
                module_has_location(&d->scratch, program->module, &b->location)
                    ? "it is not in this kernel"
                    : "nothing of that name is in this module");
        return;
    }
    struct level level = level_at(d->launch->symbols, NULL, b->sites.items->pc);
    while (level.scope->function != b->sites.items->function && level_go_out(d->launch->symbols, &level))
        continue;
    fprintf(d->out, "%s:%u", file_name(d, level.line.file), level.line.line);
    if (b->sites.count > 1)
        fprintf(d->out, " (%u places)\n", b->sites.count);
    else if (level.line.file != PTX_FILE)
        fprintf(d->out, " (ptx:%u)\n", program->sites[level.pc].instruction->line);
    else
        fputc('\n', d->out);
}

void do_break(struct debugger *d, const char *arguments)
{
    confirm(d, add_breakpoint(d, BREAK_AT, arguments, read_location));
}

void do_tbreak(struct debugger *d, const char *arguments)
{
    struct breakpoint *breakpoint = add_breakpoint(d, BREAK_AT, arguments, read_location);
    breakpoint->is_temporary = true;
    confirm(d, breakpoint);
}

void add_until_breakpoint(struct debugger *d, const char *arguments)
{
    if (!*arguments)
        refuse(&d->scratch, "say where, as in 'until 20'");
    struct breakpoint *breakpoint = add_breakpoint(d, BREAK_AT, arguments, read_location);
    breakpoint->number = 0;
    d->breakpoints_made--;
    if (breakpoint->sites.count)
        return;
    delete_breakpoint(d, breakpoint);
    refuse(&d->scratch, "that is not in this kernel");
}

static void read_catch(struct debugger *d, struct breakpoint *breakpoint, const char *text)
{
    expect_no_arguments(d, text);
    breakpoint->text = breakpoint->kind == CATCH_LAUNCH ? "the start of each launch" : "the end of each launch";
    set_condition(breakpoint, "");
}

void do_catch(struct debugger *d, const char *arguments)
{
    bool is_end = take_keyword(&arguments, "end");
    if (!is_end && !take_keyword(&arguments, "launch"))
        refuse(&d->scratch, "say 'catch launch' or 'catch end'");
    const struct breakpoint *b = add_breakpoint(d, is_end ? CATCH_END : CATCH_LAUNCH, arguments, read_catch);
    fprintf(d->out, "%s %u at %s\n", breakpoint_title(b), b->number, b->text);
}

static struct breakpoint *take_breakpoint(struct debugger *d, const char **text)
{
    char *end = NULL;
    uint64_t number = strtoul(*text, &end, 10);
    for (struct breakpoint *b = d->breakpoints; b; b = b->next) {
        if (number && b->number == number) {
            *text = end + strspn(end, " \t");
            return b;
        }
    }
    refuse(&d->scratch, "'%.*s' is not the number of a breakpoint; 'info breakpoints' lists them",
           (int)strcspn(*text, " \t"), *text);
}

static void read_condition(struct debugger *d, struct breakpoint *breakpoint, const char *text)
{
    if (breakpoint->kind >= CATCH_LAUNCH)
        refuse(&d->scratch, "a catchpoint has no thread to test; 'ignore' skips some of its hits");
    set_condition(breakpoint, text);
}

void do_condition(struct debugger *d, const char *arguments)
{
    struct breakpoint *breakpoint = take_breakpoint(d, &arguments);
    read_in_own_arena(&(struct making){d, breakpoint, arguments, read_condition});
}

void do_ignore(struct debugger *d, const char *arguments)
{
    struct breakpoint *breakpoint = take_breakpoint(d, &arguments);
    breakpoint->hits_to_ignore = breakpoint->hits + optional_count(d, arguments, 1);
}

void do_delete(struct debugger *d, const char *arguments)
{
    while (!*arguments && d->breakpoints)
        delete_breakpoint(d, d->breakpoints);
    while (*arguments)
        delete_breakpoint(d, take_breakpoint(d, &arguments));
}

static void set_disabled(struct debugger *d, const char *numbers, bool is_disabled)
{
    for (struct breakpoint *b = d->breakpoints; b && !*numbers; b = b->next)
        b->is_disabled = is_disabled;
    for (mark_sites(d); *numbers; mark_sites(d))
        take_breakpoint(d, &numbers)->is_disabled = is_disabled;
}

void do_enable(struct debugger *d, const char *arguments)
{
    set_disabled(d, arguments, false);
}

void do_disable(struct debugger *d, const char *arguments)
{
    set_disabled(d, arguments, true);
}

void info_breakpoints(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    if (!d->breakpoints)
        fputs("No breakpoints or watchpoints.\n", d->out);
    for (const struct breakpoint *b = d->breakpoints; b; b = b->next) {
        fprintf(d->out, "%s %u: %s%s%s; hit %" PRIu64 " time%s", breakpoint_title(b), b->number, b->text,
                b->condition ? " if " : "", b->condition_text, b->hits, b->hits == 1 ? "" : "s");
        if (b->hits_to_ignore > b->hits)
            fprintf(d->out, "; ignores the next %" PRIu64, b->hits_to_ignore - b->hits);
        fputs(b->is_disabled ? "; disabled\n" : b->kind == BREAK_AT && !b->sites.count ? "; pending\n" : "\n", d->out);
    }
}
