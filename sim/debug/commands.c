/* The table of commands, and what is derived from it: finding one by a prefix, help, completion and repeating. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "sim/config/nearest.h"
#include "sim/debug/session.h"

/* What Enter does after a command. */
enum repeat { ONCE, AGAIN, GOES_ON /* again, without its arguments */ };
enum completion { OF_NOTHING, OF_LOCATIONS, OF_NAMES, OF_COMMANDS };

static command_function do_help, do_complete, do_quit;

static const struct command {
    const char *name, *alias, *arguments;
    command_function *run;
    enum repeat repeat;
    enum completion completion;
    const char *help;
} commands[] = {
    // clang-format off
    {"break", "b", "[LOCATION] [CONDITION]", do_break, ONCE, OF_LOCATIONS, "stop there; by default, here"},
    {"tbreak", "tb", "[LOCATION] [CONDITION]", do_tbreak, ONCE, OF_LOCATIONS, "the same, once"},
    {"watch", "wa", "EXPRESSION [CONDITION]", do_watch, ONCE, OF_NAMES, "stop when it changes"},
    {"rwatch", NULL, "EXPRESSION [CONDITION]", do_rwatch, ONCE, OF_NAMES, "stop when that memory is read"},
    {"awatch", NULL, "EXPRESSION [CONDITION]", do_awatch, ONCE, OF_NAMES, "stop when it is read or written"},
    {"catch", NULL, "launch|end", do_catch, ONCE, OF_NOTHING, "stop as each launch starts, or ends"},
    {"condition", NULL, "NUMBER [EXPRESSION]", do_condition, ONCE, OF_NAMES, "replace a breakpoint's condition"},
    {"ignore", NULL, "NUMBER COUNT", do_ignore, ONCE, OF_NOTHING, "pass its next hits"},
    {"delete", "d", "[NUMBER...]", do_delete, ONCE, OF_NOTHING, "remove breakpoints; by default, all"},
    {"disable", "dis", "[NUMBER...]", do_disable, ONCE, OF_NOTHING, "switch them off"},
    {"enable", NULL, "[NUMBER...]", do_enable, ONCE, OF_NOTHING, "switch them on"},

    {"continue", "c", "[warp]", do_continue, AGAIN, OF_NOTHING, "run everything, or just this warp"},
    {"run", "r", "", do_run, ONCE, OF_NOTHING, "run from the start of this launch"},
    {"step", "s", "[COUNT]", do_step, AGAIN, OF_NOTHING, "to this thread's next line, into calls"},
    {"next", "n", "[COUNT]", do_next, AGAIN, OF_NOTHING, "the same, over calls"},
    {"stepi", "si", "[COUNT]", do_stepi, AGAIN, OF_NOTHING, "one PTX instruction of this warp"},
    {"finish", "fin", "", do_finish, AGAIN, OF_NOTHING, "until the selected frame returns"},
    {"until", "u", "LOCATION [CONDITION]", do_until, AGAIN, OF_LOCATIONS, "until this warp is there"},
    {"reverse-continue", "rc", "", do_reverse_continue, AGAIN, OF_NOTHING, "back to a breakpoint, watchpoint or finding"},
    {"reverse-step", "rs", "[COUNT]", do_reverse_step, AGAIN, OF_NOTHING, "back a line, into calls"},
    {"reverse-next", "rn", "[COUNT]", do_reverse_next, AGAIN, OF_NOTHING, "the same, over calls"},
    {"reverse-stepi", "rsi", "[COUNT]", do_reverse_stepi, AGAIN, OF_NOTHING, "back one PTX instruction of this warp"},
    {"reverse-finish", NULL, "", do_reverse_finish, AGAIN, OF_NOTHING, "back to where the selected frame was called"},

    {"block", NULL, "[X[,Y[,Z]]]", do_block, ONCE, OF_NOTHING, "switch to a block"},
    {"warp", NULL, "[NUMBER]", do_warp, ONCE, OF_NOTHING, "switch to a warp of this block"},
    {"lane", NULL, "[NUMBER]", do_lane, ONCE, OF_NOTHING, "switch to a lane of this warp"},
    {"thread", "t", "[X[,Y[,Z]]]", do_thread, ONCE, OF_NOTHING, "switch to a thread of this block"},
    {"backtrace", "bt", "[COUNT]", do_backtrace, ONCE, OF_NOTHING, "this thread's calls, inlined ones too"},
    {"frame", "f", "[NUMBER]", do_frame, ONCE, OF_NOTHING, "select one of them"},
    {"up", NULL, "[COUNT]", do_up, AGAIN, OF_NOTHING, "select its caller"},
    {"down", NULL, "[COUNT]", do_down, AGAIN, OF_NOTHING, "select what it called"},

    {"print", "p", "[/FORMAT] EXPRESSION", do_print, AGAIN, OF_NAMES, "a value in this thread"},
    {"lanes", NULL, "[/FORMAT] EXPRESSION,...", do_lanes, AGAIN, OF_NAMES, "a table of values in every lane"},
    {"x", NULL, "[/COUNT FORMAT UNIT] ADDRESS", do_examine, GOES_ON, OF_NAMES, "memory, as in x/8fw a, or x/4x @shared 0"},
    {"ptype", "whatis", "EXPRESSION", do_ptype, ONCE, OF_NAMES, "its type"},
    {"display", NULL, "[/FORMAT] [EXPRESSION]", do_display, ONCE, OF_NAMES, "print it at every stop"},
    {"undisplay", NULL, "[NUMBER]", do_undisplay, ONCE, OF_NOTHING, "stop that; by default, for all"},
    {"list", "l", "[LOCATION[,LAST]]", do_list, GOES_ON, OF_LOCATIONS, "the source"},
    {"disassemble", NULL, "[LOCATION]", do_disassemble, GOES_ON, OF_LOCATIONS, "the PTX"},

    {"info args", NULL, "", info_args, ONCE, OF_NOTHING, "the selected frame's parameters"},
    {"info locals", "info lo", "", info_locals, ONCE, OF_NOTHING, "its variables"},
    {"info registers", NULL, "[/FORMAT] [NAME...]", info_registers, ONCE, OF_NAMES, "its registers, across lanes"},
    {"info lanes", NULL, "", info_lanes, ONCE, OF_NOTHING, "how this warp has diverged"},
    {"info warps", NULL, "", info_warps, ONCE, OF_NOTHING, "where this block's warps are"},
    {"info blocks", NULL, "", info_blocks, ONCE, OF_NOTHING, "the blocks that are running"},
    {"info kernel", NULL, "", info_kernel, ONCE, OF_NOTHING, "the launch, and how far it is"},
    {"info buffers", NULL, "", info_buffers, ONCE, OF_NOTHING, "global and constant memory"},
    {"info breakpoints", "info b", "", info_breakpoints, ONCE, OF_NOTHING, "breakpoints and watchpoints"},

    {"help", "h", "[COMMAND]", do_help, ONCE, OF_COMMANDS, "this list, or a line of it"},
    {"complete", NULL, "TEXT", do_complete, ONCE, OF_COMMANDS, "what Tab would offer"},
    {"quit", "q", "", do_quit, ONCE, OF_NOTHING, "end the target and leave"},
    // clang-format on
};

static const char help_notes[] =
    "\nLOCATION    LINE, FILE:LINE, ptx:LINE, or a function's or kernel's name\n"
    "CONDITION   any of: block X[,Y[,Z]]  thread X[,Y[,Z]]  warp N  lane N  if EXPRESSION\n"
    "EXPRESSION  C, such as a[i].x; threadIdx.x, $lane, $warp, %r1, a[0]@8 for 8 elements\n"
    "FORMAT      x hex, d signed, u unsigned, t binary, f float, c character; for x also s string\n"
    "UNIT        b, h, w or g: 1, 2, 4 or 8 bytes\n"
    "A command may be shortened. Enter repeats a step, Tab completes, and Ctrl-C stops a kernel.\n";

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

static const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

bool take_keyword(const char **text, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0 || (is_word_part(*word) && is_word_part((*text)[length])))
        return false;
    *text = skip_blanks(*text + length);
    return true;
}

void expect_no_arguments(struct debugger *d, const char *arguments)
{
    if (*arguments)
        refuse(&d->scratch, "did not expect '%.40s'; 'help' shows what each command takes", arguments);
}

uint64_t take_count(struct debugger *d, const char **text, uint64_t most)
{
    struct viewpoint view = focus_view(d);
    struct value value = expression_evaluate(&view, expression_parse(&d->scratch, text));
    uint64_t count = value_bits(&view, value);
    if (count > most || type_is_float(value.type->scalar))
        refuse(&d->scratch, "this must be a whole number from 0 to %" PRIu64, most);
    return count;
}

uint64_t optional_count(struct debugger *d, const char *arguments, uint64_t otherwise)
{
    uint64_t count = *arguments ? take_count(d, &arguments, INT64_MAX) : otherwise;
    expect_no_arguments(d, arguments);
    return count;
}

uint64_t repeat_count(struct debugger *d, const char *arguments)
{
    uint64_t count = optional_count(d, arguments, 1);
    if (!count)
        refuse(&d->scratch, "the count must be 1 or more");
    return count;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || (length && text[length] == '-'))
        length++;
    return length;
}

/* How well the line's first words begin those of the name. */
enum match { MATCHES_NOT, MATCHES_GROUP /* "info" alone */, MATCHES_PREFIX, MATCHES_WHOLE };

static enum match match_name(const char *name, const char **line)
{
    const char *at = *line;
    bool is_whole = false;
    for (; name && *name; name = skip_blanks(name + word_length(name))) {
        size_t length = word_length(at);
        if (!length)
            return at == *line ? MATCHES_NOT : MATCHES_GROUP;
        if (length > word_length(name) || strncasecmp(at, name, length) != 0)
            return MATCHES_NOT;
        is_whole = length == word_length(name);
        at = skip_blanks(at + length);
    }
    if (at == *line)
        return MATCHES_NOT;
    *line = at;
    return is_whole ? MATCHES_WHOLE : MATCHES_PREFIX;
}

static enum match match_command(const struct command *command, const char **line)
{
    const char *after_alias = *line;
    if (match_name(command->alias, &after_alias) != MATCHES_WHOLE)
        return match_name(command->name, line);
    *line = after_alias;
    return MATCHES_WHOLE;
}

static enum match best_match(const char *line, uint32_t *count)
{
    enum match best = MATCHES_NOT;
    *count = 0;
    for (const struct command *c = commands; c < commands + COUNT_OF(commands); c++) {
        enum match match = match_command(c, &(const char *){line});
        *count = match > best ? 1 : *count + (match == best);
        best = match > best ? match : best;
    }
    return best;
}

/* NULL unless the line names exactly one. */
static const struct command *find_command(const char **line)
{
    uint32_t count = 0;
    enum match best = best_match(*line, &count);
    for (const struct command *c = commands; best >= MATCHES_PREFIX && count == 1; c++)
        if (match_command(c, &(const char *){*line}) == best && match_command(c, line))
            return c;
    return NULL;
}

static _Noreturn void fail_to_find(struct debugger *d, const char *line)
{
    const char *names[COUNT_OF(commands)];
    uint32_t count = 0;
    enum match best = best_match(line, &count);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        names[i] = commands[i].name;
    if (best == MATCHES_NOT)
        refuse(&d->scratch, "'%.40s' is not a command; did you mean '%s'? Try 'help'", line,
               nearest_word(tolower(*line) == 'i' ? line : arena_text(&d->scratch, line, word_length(line)), names,
                            COUNT_OF(names)));
    diag_fail(&d->error, DIAG_BAD_INPUT, "'%.40s' could be", line);
    for (const struct command *c = commands; c < commands + COUNT_OF(commands); c++)
        if (match_command(c, &(const char *){line}) == best)
            diag_append(&d->error, " %s%s", c->name, --count > 1 ? "," : count ? " or" : "");
    arena_abandon(&d->scratch);
}

static void do_help(struct debugger *d, const char *arguments)
{
    uint32_t count = 0;
    enum match best = best_match(arguments, &count);
    if (*arguments && best == MATCHES_NOT)
        fail_to_find(d, arguments);
    for (const struct command *c = commands; c < commands + COUNT_OF(commands); c++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s %s", c->name, c->arguments);
        if (match_command(c, &(const char *){arguments}) == best)
            fprintf(d->out, "%-36s %-8s %s\n", usage, c->alias ? c->alias : "", c->help);
    }
    fputs(help_notes, d->out);
}

static void do_quit(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    d->port.exchange(d->port.context, DEBUG_QUIT, "");
    d->has_quit = true;
}

/* Prints whole lines, as gdb does. */
static void do_complete(struct debugger *d, const char *arguments)
{
    const char *rest = arguments;
    const struct command *command = find_command(&rest);
    struct completer completer = {d, arguments, .word = arguments};
    if (command && (*rest || isspace((unsigned char)rest[-1]))) {
        completer.word = rest;
        if (command->completion == OF_LOCATIONS)
            offer_locations(&completer);
        if (command->completion == OF_NAMES)
            offer_names(&completer);
        if (command->completion != OF_COMMANDS)
            return;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        offer(&completer, commands[i].name);
}

struct invocation {
    struct debugger *d;
    char line[MAX_COMMAND_BYTES];
};

static void invoke(void *context)
{
    struct invocation *call = context;
    struct debugger *d = call->d;
    const char *arguments = call->line;
    const struct command *command = find_command(&arguments);
    if (!command)
        fail_to_find(d, call->line);
    if (command->run != do_complete) {
        for (char *end = strchr(call->line, '\0'); end > arguments && isspace((unsigned char)end[-1]);)
            *--end = '\0';
        stpcpy(d->last_command, command->repeat == AGAIN     ? call->line
                                : command->repeat == GOES_ON ? command->name
                                                             : "");
    }
    command->run(d, arguments);
}

void run_command_line(struct debugger *d, const char *line)
{
    struct invocation call = {.d = d};
    line = skip_blanks(line);
    snprintf(call.line, sizeof call.line, "%s", *line ? line : d->last_command);
    if (*call.line && *call.line != '#' && !arena_run(&d->scratch, &d->error, invoke, &call)) {
        long written = ftell(d->out);
        if (written > 0 && fflush(d->out) == 0 && d->out_text[written - 1] != '\n')
            fputc('\n', d->out);
        send_output(d, DEBUG_OUTPUT);
        fprintf(d->out, "%s\n", d->error.message);
        send_output(d, DEBUG_ERROR);
    }
    arena_free(&d->scratch);
}
