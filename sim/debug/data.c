/* The commands that show values. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/debug/session.h"

enum { MAX_EXAMINED = 1 << 16, MAX_COLUMNS = 16, MAX_CELL = 512 };

static char take_format(struct debugger *d, const char **text)
{
    if (!take_keyword(text, "/"))
        return 0;
    char format = **text;
    if (!format || !strchr(VALUE_FORMATS, format) || !take_keyword(text, (char[]){format, '\0'}))
        refuse(&d->scratch, "a format is one of /x, /d, /u, /t, /f and /c");
    return format;
}

static void print_named(struct debugger *d, const struct viewpoint *view, const char *name, struct value value,
                        char format)
{
    fprintf(d->out, "%s = ", name);
    value_print(d->out, view, value, format);
    fputc('\n', d->out);
}

/* Fails, with the reason, for memory that is not there. */
static struct value evaluate_text(const struct viewpoint *view, const char *text)
{
    struct value value = expression_evaluate(view, expression_parse_all(view->arena, text));
    if (value.in_memory && !value.missing)
        value_bits(view, value_part(value, is_scalar(value.type) ? value.type : &char_datatype, 0));
    return value;
}

void do_print(struct debugger *d, const char *arguments)
{
    char format = take_format(d, &arguments);
    struct viewpoint view = focus_view(d);
    print_named(d, &view, arguments, evaluate_text(&view, arguments), format);
}

void do_ptype(struct debugger *d, const char *arguments)
{
    struct viewpoint view = focus_view(d);
    const struct datatype *type = expression_evaluate(&view, expression_parse_all(&d->scratch, arguments)).type,
                          *record = type;
    fputs("type = ", d->out);
    datatype_print(d->out, type);
    fputc('\n', d->out);
    record = record->target ? record->target : record;
    for (uint32_t i = 0; record->kind == DATA_RECORD && i < record->members.count; i++) {
        const struct member *member = &record->members.items[i];
        fprintf(d->out, "  +%-4" PRIu64 " %s: ", member->offset, member->name ? member->name : "(base)");
        datatype_print(d->out, member->type);
        fputc('\n', d->out);
    }
}

/* One value in one lane, as text. */
struct cell {
    struct viewpoint view;
    const struct expression *expression;
    char format;
    FILE *stream;
    char text[MAX_CELL];
};

static void fill_cell(void *context)
{
    struct cell *cell = context;
    value_print(cell->stream, &cell->view, expression_evaluate(&cell->view, cell->expression), cell->format);
}

/* Otherwise its variables and registers are others, even if their names are the same. */
static bool is_in_same_call(const struct viewpoint *view, const struct viewpoint *focus)
{
    const struct frame *frame = view->level.frame;
    return frame && frame->depth == focus->level.frame->depth &&
           view->level.scope->function == focus->level.scope->function;
}

static const char *lane_text(struct debugger *d, const struct viewpoint *focus, uint32_t lane,
                             const struct expression *expression, char format)
{
    struct cell cell = {view_from(d, &d->scratch, (struct thread){focus->thread.warp, lane}, rank_of(&focus->level)),
                        expression, .format = format};
    if (!is_in_same_call(&cell.view, focus))
        return "<elsewhere>";
    cell.stream = fmemopen(cell.text, sizeof cell.text - 1, "w");
    bool has_value = cell.stream && arena_run(&d->scratch, &d->error, fill_cell, &cell);
    if (cell.stream)
        fclose(cell.stream);
    return has_value ? arena_text(&d->scratch, cell.text, strlen(cell.text)) : "<no value>";
}

struct column {
    const char *title, *cells[MAX_WARP_SIZE];
    int width;
};

static void fill_column(struct debugger *d, const struct viewpoint *view, const char **text, char format,
                        struct column *column)
{
    const char *start = *text;
    const struct expression *expression = expression_parse(&d->scratch, text);
    expression_evaluate(view, expression);
    column->title = arena_text(&d->scratch, start, (size_t)(*text - start));
    column->width = (int)strlen(column->title);
    FOR_EACH_BIT (lane, view->thread.warp->alive) {
        column->cells[lane] = lane_text(d, view, lane, expression, format);
        column->width = (int)max_u64(column->width, strlen(column->cells[lane]));
    }
}

void do_lanes(struct debugger *d, const char *arguments)
{
    char format = take_format(d, &arguments);
    struct viewpoint view = living_view(d);
    const struct warp *warp = view.thread.warp;
    struct column columns[MAX_COLUMNS];
    uint32_t count = 0;
    do
        fill_column(d, &view, &arguments, format, &columns[count++]);
    while (count < MAX_COLUMNS && take_keyword(&arguments, ","));
    expect_no_arguments(d, arguments);
    fputs("  lane", d->out);
    for (uint32_t c = 0; c < count; c++)
        fprintf(d->out, "  %*s", columns[c].width, columns[c].title);
    FOR_EACH_BIT (lane, warp->alive) {
        fprintf(d->out, "\n%c %4u", lane == view.thread.lane ? '*' : ' ', (uint32_t)lane);
        for (uint32_t c = 0; c < count; c++)
            fprintf(d->out, "  %*s", columns[c].width, columns[c].cells[lane]);
        fputs(warp->current && warp->current->mask & bit(lane) ? "" : "  (inactive)", d->out);
    }
    fputc('\n', d->out);
}

/* In the order of the lanes, with runs of one value counted. */
static void print_register(struct debugger *d, const struct viewpoint *view, const char *name, char format)
{
    const struct expression named = {EXPRESSION_NAME, .name = name};
    const struct warp *warp = view->thread.warp;
    const char *texts[MAX_WARP_SIZE];
    uint32_t count = highest_bit(warp->alive) + 1;
    for (uint32_t lane = 0; lane < count; lane++)
        texts[lane] = warp->alive & bit(lane) ? lane_text(d, view, lane, &named, format) : "<exited>";
    fprintf(d->out, "%-7s", name);
    for (uint32_t lane = 0, run = 0; lane < count; lane += run) {
        for (run = 1; lane + run < count && !strcmp(texts[lane], texts[lane + run]);)
            run++;
        fprintf(d->out, "%s %s", lane ? "," : "", texts[lane]);
        if (run > 1)
            fprintf(d->out, " (x%u)", run);
    }
    fputc('\n', d->out);
}

static bool is_set_in_any_lane(struct debugger *d, const struct viewpoint *view, uint32_t index)
{
    FOR_EACH_BIT (lane, view->thread.warp->alive) {
        struct viewpoint own =
            view_from(d, &d->scratch, (struct thread){view->thread.warp, lane}, rank_of(&view->level));
        if (is_in_same_call(&own, view) && !value_of_register(&own, index).missing)
            return true;
    }
    return false;
}

void info_registers(struct debugger *d, const char *arguments)
{
    char format = take_format(d, &arguments);
    struct viewpoint view = living_view(d);
    /* Inlined calls have no registers of their own. */
    thread_level(view.thread, (uint64_t)view.level.frame->depth << 32, &view.level);
    uint32_t routine = view.level.frame->routine, shown = 0;
    const struct function *function = d->launch->symbols->program->routines.items[routine].function;
    for (uint32_t r = 0; !*arguments && r < function->registers.count; r++) {
        const char *name = function->registers.items[r].name;
        if (symbols_register(d->launch->symbols, routine, name) == r && is_set_in_any_lane(d, &view, r)) {
            print_register(d, &view, name, format);
            shown++;
        }
    }
    if (!*arguments && !shown)
        fputs("No register has been set yet.\n", d->out);
    for (; *arguments; arguments += strspn(arguments, " ,\t")) {
        const char *name = arena_text(&d->scratch, arguments, strcspn(arguments, " ,\t"));
        value_of_name(&view, name);
        print_register(d, &view, name, format);
        arguments += strlen(name);
    }
}

static void print_variables(struct debugger *d, const struct viewpoint *view, bool parameters)
{
    uint32_t shown = 0;
    for (const struct source_scope *scope = view->level.scope; scope; scope = scope->name ? NULL : scope->outer) {
        for (uint32_t i = 0; i < scope->variables.count; i++) {
            const struct source_variable *variable = scope->variables.items[i];
            if (variable->is_parameter != parameters)
                continue;
            print_named(d, view, variable->name, value_of_variable(view, variable), 0);
            shown++;
        }
    }
    if (!shown)
        fputs(d->launch->symbols->routines[view->level.frame->routine].has_variables
                  ? "None.\n"
                  : "None are known; compile with -G.\n",
              d->out);
}

void info_locals(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    struct viewpoint view = living_view(d);
    print_variables(d, &view, false);
}

void info_args(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    struct viewpoint view = living_view(d);
    const struct program *program = d->launch->symbols->program;
    const struct function *function = program->routines.items[view.level.frame->routine].function;
    if (d->launch->symbols->routines[view.level.frame->routine].has_variables || view.level.scope->function->outer ||
        !function->params.count) {
        print_variables(d, &view, true);
        return;
    }
    for (const struct operand *param = function->params.items; param < function->params.items + function->params.count;
         param++) {
        if (param->kind == OPERAND_REGISTER)
            print_named(d, &view, function->registers.items[param->index].name, value_of_register(&view, param->index),
                        0);
        else
            print_named(d, &view, program->module->variables.items[param->index]->name,
                        value_of_ptx_variable(&view, param->index), 0);
    }
}

void info_buffers(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    const struct memory *memory = focus_view(d).grid->memory;
    for (size_t i = 0; i < memory->count; i++) {
        const struct allocation *a = memory->allocations[i];
        fprintf(d->out, "%#14" PRIx64 " %12" PRIu64 " bytes  %-6s %s\n", a->address, a->size,
                a->is_constant ? "const" : "global", a->name ? a->name : "");
    }
    if (!memory->count)
        fputs("Nothing is allocated.\n", d->out);
}

static void take_examine_format(struct debugger *d, const char **text)
{
    char *end = NULL;
    uint64_t count = strtoull(*text, &end, 10);
    if (count > MAX_EXAMINED)
        refuse(&d->scratch, "x shows at most %d values at a time", MAX_EXAMINED);
    d->examined.count = max_u64(count, 1);
    for (*text = end; **text && **text != ' '; ++*text) {
        if (strchr("bhwg", **text))
            d->examined.unit = **text;
        else if (strchr(VALUE_FORMATS "s", **text))
            d->examined.format = **text;
        else
            refuse(&d->scratch, "after x/ come a count, one of x, d, u, t, f, c and s, and one of b, h, w and g");
    }
    *text += strspn(*text, " ");
}

static uint64_t address_to_examine(const struct viewpoint *view, const char *text)
{
    struct value value = expression_evaluate(view, expression_parse_all(view->arena, text));
    return !is_scalar(value.type) && value.in_memory ? value.address
                                                     : window_of(value.type->space) + value_bits(view, value);
}

void do_examine(struct debugger *d, const char *arguments)
{
    struct viewpoint view = focus_view(d);
    if (take_keyword(&arguments, "/"))
        take_examine_format(d, &arguments);
    else if (*arguments)
        d->examined.count = 1;
    if (*arguments)
        d->examined.address = address_to_examine(&view, arguments);
    if (!*arguments && !d->examined.address)
        refuse(&d->scratch, "say where, as in 'x/4f out' or 'x/8d @shared 0'");
    char format = d->examined.format ? d->examined.format : 'x', unit = strchr("cs", format) ? 'b' : d->examined.unit;
    const struct datatype *type = integer_datatype(unit == 'b' ? 1 : unit == 'h' ? 2 : unit == 'g' ? 8 : 4, false);
    uint64_t per_line = format == 's' ? 1 : type->size == 8 ? 2 : type->size == 4 ? 4 : 8;
    for (uint64_t i = 0; i < d->examined.count; i++) {
        struct value value = value_at(type, d->examined.address);
        value_bits(&view, value);
        if (i % per_line == 0) {
            print_address(d->out, &view, value.address);
            fputc(':', d->out);
        }
        fputs("  ", d->out);
        if (format != 's')
            value_print(d->out, &view, value, format);
        d->examined.address += format == 's' ? print_string_at(d->out, &view, value.address) : type->size;
        if ((i + 1) % per_line == 0 || i + 1 == d->examined.count)
            fputc('\n', d->out);
    }
}

struct showing {
    struct debugger *d;
    const struct display *display;
};

static void show_display(void *context)
{
    const struct showing *s = context;
    struct viewpoint view = focus_view(s->d);
    struct value value = evaluate_text(&view, s->display->text);
    fprintf(s->d->out, "%u: ", s->display->number);
    print_named(s->d, &view, s->display->text, value, s->display->format);
}

/* One that means nothing here is left out. */
void print_displays(struct debugger *d)
{
    for (const struct display *display = d->displays; display; display = display->next)
        arena_run(&d->scratch, &d->error, show_display, &(struct showing){d, display});
}

void do_display(struct debugger *d, const char *arguments)
{
    if (!*arguments) {
        print_displays(d);
        return;
    }
    char format = take_format(d, &arguments);
    struct viewpoint view = focus_view(d);
    evaluate_text(&view, arguments);
    struct display *display = malloc(sizeof *display + strlen(arguments) + 1), **link = &d->displays;
    if (!display)
        refuse(&d->scratch, "the host is out of memory");
    *display = (struct display){NULL, ++d->displays_made, format};
    stpcpy(display->text, arguments);
    while (*link)
        link = &(*link)->next;
    *link = display;
    show_display(&(struct showing){d, display});
}

void forget_displays(struct debugger *d, uint64_t number)
{
    for (struct display **link = &d->displays, *display; (display = *link);) {
        if (number && display->number != number) {
            link = &display->next;
            continue;
        }
        *link = display->next;
        free(display);
    }
}

void do_undisplay(struct debugger *d, const char *arguments)
{
    forget_displays(d, optional_count(d, arguments, 0));
}
