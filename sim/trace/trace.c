/* Opening a trace, and its index, which is built from the chunks' headers and grows with the file. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/trace/reading.h"

/* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
static int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool read_signature(int descriptor, uint32_t *format)
{
    uint8_t bytes[SIGNATURE_BYTES];
    if (pread(descriptor, bytes, sizeof bytes, 0) != sizeof bytes || memcmp(bytes, TRACE_MAGIC, MAGIC_BYTES) != 0)
        return false;
    *format = take_fixed(&(struct cursor){bytes + MAGIC_BYTES, bytes + sizeof bytes, false}, 4);
    return true;
}

bool path_is_trace(const char *path)
{
    struct stat status;
    uint32_t format = 0;
    int descriptor = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open_for_reading(path) : -1;
    if (descriptor < 0)
        return false;
    bool is_trace = read_signature(descriptor, &format);
    close(descriptor);
    return is_trace;
}

static bool add_launch(struct trace *trace, struct chunk *chunk)
{
    uint32_t i = trace->kernels.count;
    while (i && trace->kernels.items[i - 1]->header.from != chunk->header.from)
        i--;
    if (!i)
        return false;
    struct trace_launch *launch = ARENA_NEW(&trace->arena, struct trace_launch, 1);
    *launch = (struct trace_launch){
        .trace = trace,
        .config = &trace->config,
        .description = chunk,
        .code = trace->kernels.items[i - 1],
        .slices = ARENA_NEW(&trace->arena, chunk_list, trace->config.sm_count),
    };
    *LIST_ADD(&trace->arena, trace->launches) = launch;
    return true;
}

static bool add_in_order(struct trace *trace, chunk_list *chunks, struct chunk *chunk)
{
    if (chunks->count && chunks->items[chunks->count - 1]->header.to > chunk->header.from)
        return false;
    *LIST_ADD(&trace->arena, *chunks) = chunk;
    return true;
}

static bool add_to_launch(struct trace *trace, struct trace_launch *launch, struct chunk *chunk)
{
    const struct chunk_header *header = &chunk->header;
    if (header->from > header->to || header->to > MAX_TRACE_CYCLE || header->sm >= trace->config.sm_count)
        return false;
    chunk->lanes = trace->last_lanes;
    trace->last_lanes = header->kind == CHUNK_LANES ? chunk : NULL;
    switch (header->kind) {
    case CHUNK_SLICE: return add_in_order(trace, &launch->slices[header->sm], chunk);
    case CHUNK_ACTIVITY: return add_in_order(trace, &launch->activity, chunk);
    case CHUNK_OVERVIEW:
        launch->overview = chunk;
        launch->from = header->from;
        launch->to = header->to;
        return true;
    case CHUNK_RESULT: launch->result = chunk; return true;
    default: return true;
    }
}

static bool add_chunk(struct trace *trace, struct chunk *chunk)
{
    if (!trace->has_chip)
        return trace->has_chip = chunk->header.kind == CHUNK_CHIP && parse_chip(trace, chunk);
    trace->is_complete = chunk->header.kind == CHUNK_END;
    switch (chunk->header.kind) {
    case CHUNK_KERNEL: *LIST_ADD(&trace->arena, trace->kernels) = chunk; return true;
    case CHUNK_LAUNCH: trace->last_lanes = NULL; return add_launch(trace, chunk);
    default:
        /* Kinds that a later version adds are skipped. */
        return chunk->header.kind >= CHUNK_END ||
               (trace->launches.count && add_to_launch(trace, trace->launches.items[trace->launches.count - 1], chunk));
    }
}

/* A chunk that the file ends within is still being written, or never will be: either way it is left for now. */
static void walk_chunks(void *context)
{
    struct trace *trace = context;
    struct stat status;
    uint8_t bytes[CHUNK_HEADER_BYTES];
    uint64_t size = fstat(trace->descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
    while (pread(trace->descriptor, bytes, sizeof bytes, (off_t)trace->next_offset) == sizeof bytes) {
        struct chunk read = {.offset = trace->next_offset};
        bool is_sound = chunk_read_header(bytes, &read.header);
        uint64_t end = read.offset + CHUNK_HEADER_BYTES + read.header.stored_bytes;
        if (is_sound && end > size)
            return;
        struct chunk *chunk = ARENA_NEW(&trace->arena, struct chunk, 1);
        *chunk = read;
        if (!is_sound || !add_chunk(trace, chunk)) {
            chunk_mark_damaged(trace, chunk);
            arena_abandon(&trace->arena);
        }
        trace->next_offset = end;
    }
}

bool trace_refresh(struct trace *trace)
{
    uint64_t offset = trace->next_offset;
    if (!trace->has_lost_its_way)
        trace->has_lost_its_way = !arena_run(&trace->arena, &trace->damage, walk_chunks, trace);
    return trace->next_offset != offset;
}

static bool read_start(struct trace *trace, const char *path, struct diag *diag)
{
    const struct location at = {.file = path};
    uint32_t format = 0;
    trace->descriptor = open_for_reading(path);
    if (trace->descriptor < 0)
        return diag_fail_at(diag, DIAG_BAD_INPUT, at, "cannot read this file: %s", strerror(errno));
    if (!(trace->path = strdup(path)))
        return diag_no_memory(diag);
    if (!read_signature(trace->descriptor, &format) || !format)
        return diag_fail_at(diag, DIAG_BAD_INPUT, at, "this is not a trace; make one with 'simtlab run --trace FILE'");
    if (format > TRACE_FORMAT)
        return diag_fail_at(diag, DIAG_BAD_INPUT, at,
                            "this trace is in format %u, and this simtlab reads up to format %d; use a newer simtlab",
                            format, TRACE_FORMAT);
    trace->next_offset = SIGNATURE_BYTES;
    trace_refresh(trace);
    if (trace->damage.kind) {
        *diag = trace->damage;
        return false;
    }
    return trace->has_chip ||
           diag_fail_at(diag, DIAG_BAD_INPUT, at, "the trace is cut off at its start; copy or record it again");
}

struct trace *trace_open(const char *path, struct diag *diag)
{
    if (!trace_is_supported(diag))
        return NULL;
    struct trace *trace = calloc(1, sizeof *trace);
    if (trace ? read_start(trace, path, diag) : diag_no_memory(diag))
        return trace;
    trace_close(trace);
    return NULL;
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    cache_shrink(trace, 0);
    if (trace->descriptor >= 0)
        close(trace->descriptor);
    codec_free(&trace->codec);
    arena_free(&trace->arena);
    free(trace->stored.bytes);
    free(trace->payload.bytes);
    free(trace->path);
    free(trace);
}

const struct diag *trace_damage(const struct trace *trace)
{
    return trace->damage.kind ? &trace->damage : NULL;
}

bool trace_is_complete(const struct trace *trace)
{
    return trace->is_complete;
}

bool trace_is_cut_short(const struct trace *trace)
{
    struct stat status;
    return (trace->launches.count && !trace->launches.items[trace->launches.count - 1]->result) ||
           (fstat(trace->descriptor, &status) == 0 && (uint64_t)status.st_size > trace->next_offset);
}

uint64_t trace_whole_bytes(const struct trace *trace)
{
    return trace->next_offset;
}

const struct config *trace_config(const struct trace *trace)
{
    return &trace->config;
}

uint32_t trace_launch_count(const struct trace *trace)
{
    return trace->launches.count;
}

const struct trace_launch *trace_launch(struct trace *trace, uint32_t index)
{
    struct trace_launch *launch = index < trace->launches.count ? trace->launches.items[index] : NULL;
    if (!launch || (!launch->kernel && !parse_launch(launch)))
        return NULL;
    /* Each process of a program counts its own launches, so only the first one's number is taken at its word. */
    const struct trace_launch *first = index ? trace_launch(trace, 0) : NULL;
    if (first)
        launch->number = first->number + index;
    if (launch->result && !launch->has_read_result) {
        launch->has_read_result = true;
        parse_result(launch);
    }
    return launch;
}

bool trace_find_launch(struct trace *trace, uint64_t number, uint32_t *index, struct diag *diag)
{
    const struct trace_launch *first = trace_launch(trace, 0);
    if (trace->damage.kind) {
        *diag = trace->damage;
        return false;
    }
    if (!first)
        return diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = trace->path},
                            "the trace ends before its first launch; record it again");
    uint64_t last = first->number + trace->launches.count - 1;
    *index = number ? (uint32_t)(number - first->number) : 0;
    return !number || (number >= first->number && number <= last) ||
           diag_fail(diag, DIAG_BAD_INPUT, "there is no launch %" PRIu64 "; the trace has %" PRIu64 " to %" PRIu64,
                     number, first->number, last);
}
