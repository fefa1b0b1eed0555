#include "sim/trace/perfetto.h"

#include <jansson.h>

#include "sim/file.h"
#include "sim/timing/cache.h"

enum { CHIP_PROCESS = 1, FIRST_SM_PROCESS = 1000 };

/* Events are written one by one, since a launch may have more than would fit in memory as one document. */
struct exporter {
    const struct trace_launch *launch;
    uint64_t from, to;
    FILE *stream;
    bool has_events, out_of_memory;
};

static void emit(struct exporter *exporter, json_t *event)
{
    char *text = event ? json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(6)) : NULL;
    if (text)
        fprintf(exporter->stream, "%s\n%s", exporter->has_events ? "," : "", text);
    exporter->out_of_memory |= !text;
    exporter->has_events = true;
    free(text);
    json_decref(event);
}

static void emit_name(struct exporter *exporter, const char *kind, uint32_t process, uint32_t thread, json_t *name)
{
    emit(exporter, json_pack("{ss ss si si s{so}}", "ph", "M", "name", kind, "pid", process, "tid", thread, "args",
                             "name", name));
}

/* Thread 0 is the idle thread to Perfetto, and threads' numbers must differ between processes. */
static uint32_t thread_of(const struct exporter *exporter, uint32_t sm, uint32_t slot)
{
    return FIRST_SM_PROCESS + exporter->launch->config->sm_count + sm * exporter->launch->slots + slot;
}

static void emit_span(struct exporter *exporter, uint32_t sm, const struct step *step, struct range span,
                      const char *category, const char *name)
{
    uint64_t from = max_u64(span.first, exporter->from), to = min_u64(span.last, exporter->to);
    uint32_t pc = step_pc(exporter->launch, step);
    if (from >= to)
        return;
    const struct trace_instruction *instruction = pc == NO_INDEX ? NULL : &exporter->launch->kernel->ptx.items[pc];
    emit(exporter, json_pack("{ss ss ss si si sI sI s{sI si sI sI}}", "ph", "X", "cat", category, "name", name, "pid",
                             FIRST_SM_PROCESS + sm, "tid", thread_of(exporter, sm, step->slot), "ts", (json_int_t)from,
                             "dur", (json_int_t)(to - from), "args", "block", (json_int_t)step->block, "lanes",
                             count_bits(step->mask), "ptx_line", (json_int_t)(instruction ? instruction->ptx_line : 0),
                             "source_line", (json_int_t)(instruction ? instruction->source_line : 0)));
}

static void emit_step(struct exporter *exporter, uint32_t sm, const struct step *step)
{
    emit_span(exporter, sm, step, (struct range){step->from, step->ready}, "stall",
              step->reason == STALL_idle ? "starting" : stall_info[step->reason].label);
    emit_span(exporter, sm, step, (struct range){step->ready, step->at}, "stall",
              step->hold == STALL_issued ? "ready" : stall_info[step->hold].label);
    if (!step->is_open)
        emit_span(exporter, sm, step, (struct range){step->at, step->at + 1}, "issue",
                  exporter->launch->kernel->ptx.items[step_pc(exporter->launch, step)].text);
}

static void emit_sm(struct exporter *exporter, uint32_t sm)
{
    const struct trace_launch *launch = exporter->launch;
    if (!slice_count(launch, sm))
        return;
    emit_name(exporter, "process_name", FIRST_SM_PROCESS + sm, 0, json_sprintf("SM %u", sm));
    for (uint32_t slot = 0; slot < launch->slots; slot++)
        emit_name(exporter, "thread_name", FIRST_SM_PROCESS + sm, thread_of(exporter, sm, slot),
                  json_sprintf("warp %u", slot));
    for (uint32_t i = slice_index_at(launch, sm, exporter->from); !ferror(exporter->stream); i++) {
        const struct slice *slice = slice_load(launch, sm, i);
        if (!slice || slice->from >= exporter->to)
            return;
        for (const struct step *step = slice->steps; step < slot_end(slice, launch->slots - 1); step++)
            emit_step(exporter, sm, step);
        trace_trim(launch->trace);
    }
}

static void emit_counter(struct exporter *exporter, uint64_t cycle, const char *name, double value)
{
    emit(exporter, json_pack("{ss ss si sI s{sf}}", "ph", "C", "name", name, "pid", CHIP_PROCESS, "ts",
                             (json_int_t)cycle, "args", "value", value));
}

static void emit_chip(struct exporter *exporter)
{
    const struct trace_launch *launch = exporter->launch;
    const struct overview *overview = overview_load(launch);
    emit_name(exporter, "process_name", CHIP_PROCESS, 0, json_sprintf("%s", launch->name));
    for (uint32_t i = 0; overview && i < overview->count; i++) {
        uint64_t from = launch->from + i * overview->bin_cycles, to = min_u64(from + overview->bin_cycles, launch->to);
        if (to <= exporter->from || from >= exporter->to)
            continue;
        const uint64_t *series = overview->bins[i].series;
        double cycles = (double)(to - from), to_gigabytes = (double)launch->config->core_mhz / 1e3 / cycles;
        uint64_t sectors =
            series[SERIES_l2_read_hits] + series[SERIES_l2_read_misses] + series[SERIES_l2_write_sectors];
        from = max_u64(from, exporter->from);
        emit_counter(exporter, from, "IPC per SM",
                     (double)series[SERIES_machine_instructions] / cycles / (double)launch->config->sm_count);
        emit_counter(exporter, from, "L2 GB/s", (double)sectors * SECTOR_BYTES * to_gigabytes);
        emit_counter(exporter, from, "DRAM GB/s",
                     (double)(series[SERIES_dram_read_bytes] + series[SERIES_dram_write_bytes]) * to_gigabytes);
    }
}

bool perfetto_export(const struct trace_launch *launch, struct range sms, struct range cycles, const char *path,
                     struct diag *diag)
{
    struct output_file file;
    if (!output_open(&file, path, diag))
        return false;
    struct exporter exporter = {.launch = launch,
                                .from = cycles.first,
                                .to = cycles.last < launch->to ? cycles.last + 1 : launch->to,
                                .stream = file.stream};
    fputs("{\"traceEvents\":[", file.stream);
    emit_chip(&exporter);
    for (uint64_t sm = sms.first; sm <= min_u64(sms.last, launch->sms.last); sm++)
        emit_sm(&exporter, (uint32_t)sm);
    fputs("\n]}\n", file.stream);
    const struct diag *damage = trace_damage(launch->trace);
    if (!damage && !exporter.out_of_memory)
        return output_commit(&file, diag);
    output_discard(&file);
    if (!damage)
        return diag_no_memory(diag);
    *diag = *damage;
    return false;
}
