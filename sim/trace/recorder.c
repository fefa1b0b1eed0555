/* One launch after another: the model's hooks, the limits, and the checkpoints at which everything so far is written.
 */
#include "sim/report/report.h"
#include "sim/trace/recording.h"

enum {
    FIRST_CHECKPOINT = 1 << 16,   /* events; early, so that a live view has something to show */
    LONGEST_CHECKPOINT = 1 << 20, /* events between two */
    REMEMBERED_KERNELS = 64,
};

struct recorder {
    struct sink sink;
    struct trace_limits limits;
    uint64_t launches;
    uint64_t kernels[REMEMBERED_KERNELS]; /* fingerprints of some that the file already has */
    struct recording recording;
    char path[];
};

struct recorder *recorder_create(const char *path, const struct trace_limits *limits, struct diag *diag)
{
    size_t path_size = strlen(path) + 1;
    struct recorder *recorder = calloc(1, sizeof *recorder + path_size);
    if (!recorder) {
        diag_no_memory(diag);
        return NULL;
    }
    recorder->sink.path = memcpy(recorder->path, path, path_size);
    recorder->limits = *limits;
    return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
    if (recorder)
        sink_free(&recorder->sink);
    free(recorder);
}

bool recorder_has_failed(const struct recorder *recorder)
{
    return recorder->sink.error.kind != DIAG_NONE;
}

static void create_parts(void *context)
{
    activity_create(context);
    steps_create(context);
}

static void on_start(void *context, const struct grid *grid, const struct machine *machine,
                     const struct occupancy *occupancy)
{
    struct recorder *recorder = context;
    struct recording *recording = &recorder->recording;
    recording->machine = machine;
    recording->slots = occupancy->warps;
    if (!sink_open(&recorder->sink) || !arena_run(&recording->arena, &recorder->sink.error, create_parts, recording)) {
        recording->sms = NULL;
        return;
    }
    recording->is_over = false;
    uint64_t fingerprint = kernel_fingerprint(machine), *known = &recorder->kernels[fingerprint % REMEMBERED_KERNELS];
    if (*known != fingerprint)
        sink_add_json(&recorder->sink, (struct chunk_header){.kind = CHUNK_KERNEL, .from = fingerprint},
                      describe_kernel(machine));
    *known = fingerprint;
    sink_add_json(&recorder->sink, (struct chunk_header){.kind = CHUNK_LAUNCH, .from = fingerprint},
                  describe_launch(recording, grid, occupancy, recorder->launches));
    sink_flush(&recorder->sink);
}

static void stop(struct recording *recording, uint64_t to)
{
    if (recording->in_range)
        steps_end_slices(recording, to);
    recording->in_range = false;
    recording->is_over = true;
}

/* Called before the first event of a cycle, when the cycles before it are complete. */
static void enter_cycle(struct recording *recording, uint64_t now)
{
    recording->now = now;
    if (recording->is_over || now < recording->cycles.first)
        return;
    if (!recording->in_range)
        steps_begin_slices(recording, recording->cycles.first);
    recording->in_range = true;
    if (now > recording->cycles.last) {
        stop(recording, recording->cycles.last + 1);
        activity_write(recording, recording->cycles.last + 1);
        return;
    }
    activity_advance(recording, now);
    if (recording->work < recording->next_checkpoint)
        return;
    steps_end_slices(recording, now);
    steps_begin_slices(recording, now);
    activity_write(recording, now);
    recording->next_checkpoint = recording->work + min_u64(2 * recording->work, LONGEST_CHECKPOINT);
}

/* NULL if the event lies outside the range of cycles. */
static inline struct recording *recording_at(void *context, uint64_t now)
{
    struct recording *recording = &((struct recorder *)context)->recording;
    if (now != recording->now)
        enter_cycle(recording, now);
    recording->work += recording->in_range;
    return recording->in_range ? recording : NULL;
}

static void on_issue(void *context, const struct issue_event *event)
{
    struct recording *recording = recording_at(context, event->now);
    if (!recording)
        return;
    activity_count(&recording->activity, SERIES_machine_instructions, event->sm, 1);
    steps_issue(recording, event);
}

static void on_count(void *context, uint64_t now, enum counter counter, uint32_t part, uint64_t amount)
{
    struct recording *recording = recording_at(context, now);
#define AS_CASE(name, parts) \
    case CTR_##name: activity_count(&recording->activity, SERIES_##name, part, amount); break;
    switch (recording ? counter : CTR_COUNT) {
        TRACE_SERIES(AS_CASE)
    default: break;
    }
#undef AS_CASE
}

static void on_charge(void *context, uint32_t sm, uint32_t scheduler, uint64_t from, uint64_t cycles, enum stall reason,
                      uint32_t pc)
{
    (void)pc;
    struct recording *recording = &((struct recorder *)context)->recording;
    if (!recording->sms)
        return;
    activity_charge(recording, from, from + cycles, reason);
    if (reason != STALL_issued && recording->sms[sm].holds)
        holds_charge(&recording->sms[sm].holds[scheduler], from, cycles, reason);
}

static void on_placement(void *context, uint64_t now, const struct block *block)
{
    struct recording *recording = &((struct recorder *)context)->recording;
    recording_at(context, now);
    if (!recording->is_over)
        steps_place_block(recording, block);
}

static void on_retirement(void *context, uint64_t now, const struct warp *warp)
{
    (void)now;
    struct recording *recording = &((struct recorder *)context)->recording;
    struct recorded_warp *recorded = recording->sms ? recorded_warp_of(recording, warp) : NULL;
    if (recorded)
        recorded->warp = NULL;
}

static void on_end(void *context, uint64_t now)
{
    struct recording *recording = &((struct recorder *)context)->recording;
    recording_at(context, now);
    stop(recording, now + 1);
}

static void write_result(struct recording *recording, const struct launch_result *result)
{
    uint64_t end = result->timed ? result->total.counters[CTR_cycles] - recording->config->launch_overhead : 0;
    end = min_u64(max_u64(end, recording->now + 1), recording->cycles.last + 1);
    if (end > recording->cycles.first)
        activity_write(recording, end);
    sink_add_json(recording->sink, (struct chunk_header){.kind = CHUNK_RESULT},
                  report_launch_json(recording->config, result));
}

static struct recording prepare(struct recorder *recorder, const struct config *config)
{
    const struct trace_limits *limits = &recorder->limits;
    return (struct recording){
        .sink = &recorder->sink,
        .config = config,
        .sm_range = {min_u64(limits->sms.first, config->sm_count - 1), min_u64(limits->sms.last, config->sm_count - 1)},
        .cycles = {min_u64(limits->cycles.first, MAX_TRACE_CYCLE), min_u64(limits->cycles.last, MAX_TRACE_CYCLE)},
        .all_lanes = low_bits(config->warp_size),
        .is_over = true,
        .now = UINT64_MAX,
        .next_checkpoint = FIRST_CHECKPOINT,
        .value_allowance = limits->value_bytes,
    };
}

static void release(struct recording *recording)
{
    if (recording->machine)
        sink_close(recording->sink);
    steps_free(recording);
    free(recording->staged.bytes);
    free(recording->activity.bytes.bytes);
    arena_free(&recording->arena);
}

bool recorder_launch(struct recorder *recorder, struct device *device, const struct launch *launch,
                     struct launch_result *result, struct diag *diag)
{
    if (!range_has(recorder->limits.launches, ++recorder->launches) || device_options(device)->functional)
        return device_launch(device, launch, result, diag);
    struct recording *recording = &recorder->recording;
    *recording = prepare(recorder, device_config(device));
    const struct observer observer = lanes_observer(recording);
    const struct timing_watcher watcher = {.context = recorder,
                                           .started = on_start,
                                           .ended = on_end,
                                           .issued = on_issue,
                                           .charged = on_charge,
                                           .block_placed = on_placement,
                                           .warp_retired = on_retirement,
                                           .counted = on_count};
    struct device_options *options = device_options(device), before = *options;
    options->observers[OBSERVER_TRACE] = &observer;
    options->watcher = &watcher;
    bool finished = device_launch(device, launch, result, diag);
    *options = before;
    if (recording->sms && (finished || diag_stopped_kernel(diag->kind)))
        write_result(recording, result);
    release(recording);
    if (recorder_has_failed(recorder))
        *diag = recorder->sink.error;
    return finished && !recorder_has_failed(recorder);
}
