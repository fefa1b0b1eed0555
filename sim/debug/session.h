/* session.h: what the parts of the debugger share. Private to sim/debug.
 * A command writes its answer to `out`, and fails through `scratch`, which is emptied afterwards. */
#ifndef SIM_DEBUG_SESSION_H
#define SIM_DEBUG_SESSION_H

#include "sim/debug/debugger.h"
#include "sim/debug/expression.h"
#include "sim/debug/history.h"
#include "sim/exec/pilot.h"
#include "sim/report/source.h"

/* The same thread in the past and in the present. */
struct thread_id {
    uint64_t block;
    uint32_t warp, lane;
};

struct focus {
    struct thread_id id;
    level_rank top;      /* inlined calls that are about to begin are not shown yet */
    level_rank selected; /* by `frame`, `up` and `down` */
};

/* A function, or a line of a file. */
struct location_spec {
    const char *function, *file; /* a PTX line has neither */
    uint32_t line;
};

struct break_site {
    uint32_t pc;
    const struct source_scope *function; /* the level that is meant */
};
typedef LIST(struct break_site) site_list;

enum breakpoint_kind { BREAK_AT, WATCH_CHANGE, WATCH_READ, WATCH_ACCESS, CATCH_LAUNCH, CATCH_END };

struct watch {
    const struct datatype *element; /* a number's; anything larger is watched as an array of those */
    uint64_t address, size;         /* generic; without a size, the expression is evaluated again and again */
    const struct expression *expression;
    uint64_t launch; /* the number of the one that it is bound to, if any; and within that: */
    struct thread_id owner;
    level_rank rank;
    const struct source_scope *function;
    bool is_armed; /* `before` holds what was there before the instruction in hand */
    char *before, *after;
    uint64_t sampled; /* the same, of an expression */
    bool had_value;
};

struct watch_event {
    uint64_t offset, old_bits, new_bits;
    bool had_value;
    uint32_t pc;
};

/* The instruction in hand, as it was about to run. */
struct watched_step {
    const struct instruction *instruction;
    uint32_t pc;
    lanemask lanes;
    uint64_t addresses[MAX_WARP_SIZE]; /* generic, if it accesses memory */
};

struct breakpoint {
    struct breakpoint *next;
    struct arena arena;
    uint32_t number; /* 0 for that of `until` */
    enum breakpoint_kind kind;
    bool is_disabled, is_temporary;
    const char *text, *condition_text;
    const struct expression *condition;
    char condition_error[256]; /* of the last evaluation that failed */
    uint64_t hits, hits_to_ignore;
    struct location_spec location;
    site_list sites; /* in the launch at hand */
    struct watch watch;
};

struct display {
    struct display *next;
    uint32_t number;
    char format;
    char text[];
};

/* Something that a launch should stop for. */
struct hit {
    struct breakpoint *breakpoint; /* NULL for a finding */
    const char *finding;
    struct thread_id id;
    level_rank top;
    bool condition_failed;
    struct watch_event event;
};

struct past_finding {
    uint64_t time;
    struct thread_id id;
    const char *text;
};

enum motion_kind { MOVE_NOT, MOVE_ALL, MOVE_WARP, MOVE_INSTRUCTION, MOVE_STEP, MOVE_NEXT, MOVE_FINISH };

struct motion {
    enum motion_kind kind;
    uint64_t count;
    struct warp *warp; /* the focus's, unless all move */
    bool gives_way;    /* that warp or a neighbour spins, so the scheduler chooses */
    level_rank rank;   /* of the level where it began */
    const struct source_scope *function;
    struct source_line line;
    struct value result; /* of a call that is being finished */
};

enum { MAX_SHOWN_WARPS = 64 };

enum launch_phase { LAUNCH_RUNNING, LAUNCH_AT_FINDING, LAUNCH_FAILED, LAUNCH_FINISHED };

struct session_launch {
    struct session_launch *outer; /* one that waits for the host meanwhile */
    const struct grid *grid;
    const struct symbols *symbols;
    struct worker *worker;
    struct arena arena;
    struct sources sources;
    struct history history;
    LIST(struct past_finding) findings;
    bool *has_breakpoint; /* by pc */
    struct warp *running; /* while it is in the interpreter, in the present */
    /* The state of the present */
    enum launch_phase phase;
    const struct diag *fault;
    struct thread_id culprit; /* of the fault */
    struct focus focus;
    /* A warp that was shown at an instruction does not hit a breakpoint there until it has moved. */
    struct thread_id shown_warps[MAX_SHOWN_WARPS];
    uint32_t shown_count;
};

struct debugger {
    struct debug_port port;
    struct pilot pilot;
    FILE *out;
    char *out_text;
    size_t out_size;
    struct arena scratch;
    struct diag error;
    struct breakpoint *breakpoints;
    struct display *displays;
    uint32_t breakpoints_made, displays_made;
    bool has_watchpoints, has_stopped, has_quit;
    struct session_launch *launch;
    struct motion motion;
    struct watched_step watched;
    uint64_t polls;
    /* What the user last saw, so that only changes are told */
    struct {
        uint64_t launch;
        struct thread_id id;
        lanemask active;
        const struct source_scope *function;
        level_rank rank;
    } seen;
    /* Where Enter goes on */
    char last_command[MAX_COMMAND_BYTES];
    struct source_line next_listed;
    uint32_t next_disassembled;
    struct {
        uint64_t address, count;
        char format, unit;
    } examined;
};

typedef void command_function(struct debugger *d, const char *arguments);

/* debugger.c */
/* Sends what has been written to `out`. */
void send_output(struct debugger *d, enum debug_message kind);

/* commands.c */
void run_command_line(struct debugger *d, const char *line);
void expect_no_arguments(struct debugger *d, const char *arguments);
/* An expression that gives a count, of at most `most`. Moves on to what follows it. */
uint64_t take_count(struct debugger *d, const char **text, uint64_t most);
uint64_t optional_count(struct debugger *d, const char *arguments, uint64_t otherwise);
uint64_t repeat_count(struct debugger *d, const char *arguments); /* 1 or more */
bool take_keyword(const char **text, const char *word);

/* completion.c */
struct completer {
    struct debugger *d;
    const char *line, *word; /* the word is the line's end */
    struct table offered;
};
void offer(struct completer *c, const char *name);
void offer_locations(struct completer *c);
void offer_names(struct completer *c);

/* focus.c */
struct thread_id id_of(const struct warp *warp, uint32_t lane);
/* At the time that is shown. NULL if its block has not started or has ended. */
struct warp *find_warp(struct debugger *d, struct thread_id id);
struct block *shown_blocks(const struct debugger *d);
void focus_on(struct debugger *d, struct thread_id id, level_rank top);
/* Prefers the focus's own lane, then an active one. */
void focus_on_warp(struct debugger *d, const struct warp *warp);
struct viewpoint view_from(const struct debugger *d, struct arena *arena, struct thread thread, level_rank rank);
struct viewpoint focus_view(struct debugger *d);
struct viewpoint living_view(struct debugger *d);  /* fails if the thread has exited */
const struct warp *focus_warp(struct debugger *d); /* fails if the block has ended */
uint32_t lane_count(const struct warp *warp);
command_function do_block, do_warp, do_lane, do_thread, do_frame, do_up, do_down;

/* locations.c */
struct location_spec parse_location(struct debugger *d, struct arena *arena, const char **text);
site_list find_sites(struct arena *arena, const struct symbols *symbols, const struct location_spec *spec);
/* The number of a source file whose path ends so; NO_INDEX if there is none. */
uint32_t find_source_file(const struct module *module, const char *name);
bool module_has_location(struct arena *arena, const struct module *module, const struct location_spec *spec);

/* breakpoints.c */
typedef void breakpoint_reader(struct debugger *d, struct breakpoint *breakpoint, const char *text);
struct breakpoint *add_breakpoint(struct debugger *d, enum breakpoint_kind kind, const char *text,
                                  breakpoint_reader *read);
void delete_breakpoint(struct debugger *d, struct breakpoint *breakpoint);
void parse_condition(struct breakpoint *breakpoint, const char *text);
/* For the launch at hand. */
void place_breakpoints(struct debugger *d);
/* Finds the first of the lanes for which the condition holds, or cannot be evaluated. */
bool meets_condition(struct debugger *d, struct breakpoint *breakpoint, const struct warp *warp, lanemask lanes,
                     level_rank rank, struct hit *hit);
/* Before warp->current runs. */
bool hits_breakpoint(struct debugger *d, const struct warp *warp, lanemask lanes, struct hit *hit);
const char *breakpoint_title(const struct breakpoint *breakpoint);
command_function do_break, do_tbreak, do_catch, do_condition, do_ignore, do_delete, do_enable, do_disable,
    info_breakpoints;
void add_until_breakpoint(struct debugger *d, const char *arguments);

/* watchpoints.c */
void watch_before(struct debugger *d, const struct warp *warp);
bool watch_after(struct debugger *d, const struct warp *warp, struct hit *hit);
void print_watch_hit(struct debugger *d, const struct hit *hit);
command_function do_watch, do_rwatch, do_awatch;

/* motion.c */
/* One instruction, unless there is a reason to stop before it. */
enum step advance_warp(struct debugger *d, struct warp *warp);
/* Replays until there is a reason to stop, or the present is reached. */
void advance_past(struct debugger *d);
/* Whether `step` goes into a level. */
bool is_worth_entering(const struct symbols *symbols, const struct level *level);
bool finding_at(const struct debugger *d, uint64_t time, struct hit *hit);
command_function do_run, do_continue, do_step, do_next, do_stepi, do_finish, do_until;

/* reverse.c */
command_function do_reverse_step, do_reverse_next, do_reverse_stepi, do_reverse_finish, do_reverse_continue;

/* stops.c: each ends the motion and says where the focus is */
void stop_plainly(struct debugger *d);
void stop_at_hit(struct debugger *d, const struct hit *hit);
void stop_at_launch(struct debugger *d);
void stop_at_end(struct debugger *d);
void mark_shown(struct debugger *d, struct thread_id id);
/* Whether the warp was shown where it is; forgets that. */
bool take_shown(struct debugger *d, const struct warp *warp);
void print_launch(struct debugger *d);
void print_focus(struct debugger *d);
void print_level(struct debugger *d, const struct viewpoint *view);
void print_lanes(FILE *out, lanemask lanes);
void print_index(FILE *out, const char *what, struct dim3 index);

/* listing.c */
const char *file_name(const struct debugger *d, uint32_t file);
void print_line(struct debugger *d, const struct level *level);
void print_instruction(struct debugger *d, uint32_t pc, uint32_t marked_pc);
/* The next one starts around the focus. */
void restart_listing(struct debugger *d);
command_function do_list, do_disassemble;

/* data.c */
void print_displays(struct debugger *d);
void forget_displays(struct debugger *d, uint64_t number); /* 0: all */
command_function do_print, do_lanes, do_examine, do_ptype, do_display, do_undisplay;
command_function info_args, info_locals, info_registers, info_buffers;

/* state.c */
command_function do_backtrace, info_kernel, info_blocks, info_warps, info_lanes;

static inline bool is_watchpoint(const struct breakpoint *breakpoint)
{
    return breakpoint->kind >= WATCH_CHANGE && breakpoint->kind <= WATCH_ACCESS;
}

static inline bool same_warp(struct thread_id a, struct thread_id b)
{
    return a.block == b.block && a.warp == b.warp;
}

#endif
