/* Traces: everything that the reader hands out is visited, and must be in range as trace.h promises. */
#include "sim/trace/perfetto.h"
#include "tests/fuzz/targets.h"

enum { EXPORTED_CYCLES = 20 };

static void visit_step(const struct trace_launch *launch, const struct slice *slice, const struct step *step)
{
    uint32_t pc = step_pc(launch, step);
    REQUIRE(pc == NO_INDEX ? step->is_open : pc < launch->kernel->ptx.count);
    REQUIRE(slice->from <= step->from && step->from <= step->ready && step->ready <= step->at && step->at <= slice->to);
    REQUIRE(step->slot < launch->slots && step->reason < STALL_COUNT && step->hold < STALL_COUNT);
    REQUIRE(step_at(slice, step->slot, step->at));
    struct lanes_record record;
    for (struct cursor lanes = step_lanes(launch, slice, step); lanes_next(launch, &lanes, &record);)
        REQUIRE(record.pc < launch->kernel->ptx.count && !(record.mask & ~low_bits(launch->config->warp_size)));
}

static void visit_activity(void *context, const struct activity_entry *entry)
{
    const struct trace_launch *launch = context;
    REQUIRE(entry->series < SERIES_COUNT && entry->part < series_parts(launch->config, entry->series));
}

static void visit_launch(const struct trace_launch *launch)
{
    for (uint32_t sm = 0; sm < launch->config->sm_count; sm++) {
        for (uint32_t i = 0; i < slice_count(launch, sm); i++) {
            const struct slice *slice = slice_load(launch, sm, i);
            for (uint32_t s = 0; slice && s < slice->slot_starts[launch->slots]; s++)
                visit_step(launch, slice, &slice->steps[s]);
            trace_trim(launch->trace);
        }
    }
    activity_visit(launch, launch->from, launch->to, UINT32_MAX, visit_activity, (void *)launch);
    struct diag ignored;
    perfetto_export(launch, (struct range){0, 0}, (struct range){launch->from, launch->from + EXPORTED_CYCLES},
                    "/dev/null", &ignored);
}

bool try_trace(const uint8_t *bytes, size_t size, struct diag *diag)
{
    struct trace *trace = trace_open(as_file("input.trace", bytes, size), diag);
    if (!trace)
        return false;
    for (uint32_t i = 0; i < trace_launch_count(trace); i++)
        if (trace_launch(trace, i))
            visit_launch(trace_launch(trace, i));
    uint32_t index = 0;
    bool accepted = trace_find_launch(trace, 0, &index, diag);
    trace_close(trace);
    return accepted;
}
