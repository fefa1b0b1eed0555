#include "frontend/cli/tracing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/launch/reader.h"
#include "sim/trace/trace.h"

enum { NUMBER_SIZE = 64, KEPT_VALUE_BYTES = 384 << 10, VIEWED_VALUE_BYTES = 128 << 20 };

const struct option_group trace_options = {
    "The trace, for 'simtlab view'",
    (const struct option_spec[]){
        {"--trace", "FILE", "record every warp's cycles"},
        {"--trace-launches", "A-B", "only these launches, counted from 1"},
        {"--trace-sms", "A-B", "only the warps of these SMs"},
        {"--trace-cycles", "A-B", "only these cycles of each launch"},
        {0},
    },
};

static bool read_end(const char *text, size_t length, const char *name, uint64_t least, uint64_t *end,
                     struct diag *diag)
{
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "%.*s", (int)length, text);
    return read_count(&(struct node){.kind = NODE_SCALAR, .text = number}, name, least, MAX_TRACE_CYCLE, end, diag);
}

bool option_range(const struct command_line *line, const char *name, uint64_t least, struct range *range,
                  struct diag *diag)
{
    const char *text = option_value(line, name);
    if (!text)
        return true;
    const char *dash = strchr(text, '-');
    bool is_read = read_end(text, strcspn(text, "-"), name, least, &range->first, diag);
    range->last = dash ? UINT64_MAX : range->first;
    if (is_read && dash && dash[1])
        is_read = read_end(dash + 1, strlen(dash + 1), name, range->first, &range->last, diag);
    return is_read ||
           diag_fail(diag, DIAG_BAD_INPUT,
                     "%s must be a number from %" PRIu64 " or a rising range, such as 2, 2-5 or 2-; not '%s'", name,
                     least, text);
}

static bool read_limits(const struct command_line *line, struct run_settings *settings, struct diag *diag)
{
    struct trace_limits *limits = &settings->trace_limits;
    /* Whoever narrows a trace down to some SMs or cycles wants to see all that happened there. */
    bool is_narrowed = option_value(line, "--trace-sms") || option_value(line, "--trace-cycles");
    uint64_t value_bytes = option_value(line, "--trace") ? KEPT_VALUE_BYTES : VIEWED_VALUE_BYTES;
    *limits = (struct trace_limits){WHOLE_RANGE, WHOLE_RANGE, WHOLE_RANGE, is_narrowed ? UINT64_MAX : value_bytes};
    if (settings->functional)
        return diag_fail(diag, DIAG_BAD_INPUT, "a trace records cycles, and --functional has none; leave it out");
    if (settings->sample_waves)
        return diag_fail(diag, DIAG_BAD_INPUT,
                         "a trace shows every block, and --sample skips most; use --trace-cycles");
    if (!trace_is_supported(diag) || !option_range(line, "--trace-launches", 1, &limits->launches, diag) ||
        !option_range(line, "--trace-sms", 0, &limits->sms, diag) ||
        !option_range(line, "--trace-cycles", 0, &limits->cycles, diag))
        return false;
    return limits->sms.first < settings->config.sm_count ||
           diag_fail(diag, DIAG_BAD_INPUT, "--trace-sms names no SM of %s, which has 0 to %" PRIu64,
                     settings->config.name, settings->config.sm_count - 1);
}

bool tracing_begin_at(const struct command_line *line, const char *path, struct run_settings *settings,
                      struct diag *diag)
{
    snprintf(settings->trace_path, sizeof settings->trace_path, "%s", path);
    return read_limits(line, settings, diag) && trace_begin(path, &settings->config, diag);
}

static bool fail_to_write(const char *name, struct diag *diag)
{
    return diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = name}, "cannot write the trace: %s",
                        strerror(errno));
}

/* The path is absolute, since a program may change its folder. A viewer that still has an older file keeps it. */
static bool create_partial(const char *name, char path[PATH_MAX], struct diag *diag)
{
    struct stat status;
    if (stat(name, &status) == 0 && !S_ISREG(status.st_mode))
        return diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = name},
                            "a trace must be a regular file; name another");
    char partial[PATH_MAX];
    errno = ENAMETOOLONG;
    if (snprintf(partial, sizeof partial, "%s" PARTIAL_SUFFIX, name) >= (int)sizeof partial)
        return fail_to_write(name, diag);
    unlink(partial);
    int descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (descriptor >= 0 && close(descriptor) == 0 && realpath(partial, path)) || fail_to_write(name, diag);
}

bool tracing_begin(const struct command_line *line, struct run_settings *settings, struct diag *diag)
{
    const char *name = option_value(line, "--trace"), *limit = option_from_group(line, &trace_options);
    if (*settings->trace_path || !limit)
        return true;
    if (!name)
        return diag_fail(diag, DIAG_BAD_INPUT, "%s goes with --trace FILE", limit);
    char path[PATH_MAX];
    if (!read_limits(line, settings, diag) || !create_partial(name, path, diag))
        return false;
    if (tracing_begin_at(line, path, settings, diag))
        return true;
    unlink(path);
    return false;
}

bool tracing_finish(const struct run_settings *settings, const char *name, struct diag *diag)
{
    const char *path = settings->trace_path;
    struct trace *trace = trace_open(path, diag);
    if (!trace)
        return false;
    bool is_empty = !trace_launch_count(trace), is_cut = trace_is_cut_short(trace);
    off_t whole_bytes = (off_t)trace_whole_bytes(trace);
    trace_close(trace);
    if (is_empty && name) {
        unlink(path);
        fprintf(stderr, "simtlab: warning: no launch was traced, so %s was not written\n", name);
        return true;
    }
    if (is_cut && name && access(name, F_OK) == 0) {
        fprintf(stderr, "simtlab: warning: the trace was cut short, so %s was kept; this one is %s" PARTIAL_SUFFIX "\n",
                name, name);
        return true;
    }
    /* A program that was killed may have left part of a chunk. */
    if (truncate(path, whole_bytes) != 0)
        return fail_to_write(path, diag);
    return trace_end(path, diag) && (!name || rename(path, name) == 0 || fail_to_write(name, diag));
}
