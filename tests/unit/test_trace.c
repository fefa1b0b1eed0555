/* The trace format: what is recorded comes back, and no damage gets further than an error. */
#include "tests/unit/trace_files.h"

enum { BLOCK_THREADS = 64, BYTES_PER_THREAD = 32, VALUE_PC = 1, SHUFFLE_PC = 12, STORE_PC = 19 };

static const struct trace_limits no_limits = {{0, UINT64_MAX}, {0, UINT64_MAX}, {0, UINT64_MAX}, UINT64_MAX};

struct recorded {
    struct scratch file;
    struct tally total;
    uint64_t buffer;
    struct trace *trace;
    const struct trace_launch *launch;
};

static struct recorded record(const char *chip, uint32_t blocks, struct trace_limits limits)
{
    struct recorded made = {.file = scratch_create()};
    struct config config;
    struct diag diag;
    assert_true(config_load(&config, chip, &diag) && config_set(&config, "sm.count", "2", &diag));
    struct device *device = device_create(&config, &diag);
    struct byte_buffer ptx = read_data("view-kernel.ptx");
    struct loaded_module *module =
        device_load(device, data_path("view-kernel.ptx").text, (const char *)ptx.bytes, ptx.size, &diag);
    assert_true(device_alloc(device, "out", blocks * BLOCK_THREADS * BYTES_PER_THREAD, &made.buffer, &diag));
    const struct launch launch = {
        module_kernel(module, NULL, false, &diag), {blocks, 1, 1}, {BLOCK_THREADS, 1, 1}, .params = &made.buffer};
    struct launch_result result;
    struct recorder *recorder = recorder_create(made.file.path, &limits, &diag);
    assert_true(trace_begin(made.file.path, &config, &diag));
    assert_true(recorder_launch(recorder, device, &launch, &result, &diag));
    assert_true(trace_end(made.file.path, &diag));
    made.total = result.total;
    recorder_destroy(recorder);
    device_destroy(device);
    free(ptx.bytes);
    made.trace = trace_open(made.file.path, &diag);
    assert_non_null(made.trace);
    made.launch = trace_launch(made.trace, 0);
    assert_non_null(made.launch);
    return made;
}

static void release(struct recorded *made)
{
    assert_null(trace_damage(made->trace));
    trace_close(made->trace);
    close(made->file.descriptor);
}

/* Everything that a launch holds, added up. */
struct sums {
    uint64_t issues, seconds, bank_delays, warp_cycles, records[LANES_KINDS], first_issue, last_issue;
    uint64_t activity[SERIES_COUNT];
    struct overview_bin overview;
};

typedef void record_check(const struct trace_launch *launch, const struct step *step,
                          const struct lanes_record *record);

static void add_entry(void *context, const struct activity_entry *entry)
{
    ((struct sums *)context)->activity[entry->series] += entry->amount;
}

static void add_slice(struct sums *sums, const struct trace_launch *launch, const struct slice *slice,
                      record_check *check)
{
    for (const struct step *step = slice->steps; step < slot_end(slice, launch->slots - 1); step++) {
        assert_true(slice->from <= step->from && step->from <= step->ready && step->ready <= step->at &&
                    step->at <= slice->to);
        sums->warp_cycles += step->at - step->from + (!step->is_open && !step->is_second);
        if (step->is_open)
            continue;
        sums->issues++;
        sums->seconds += step->is_second;
        sums->bank_delays += step->bank_delay;
        sums->first_issue = min_u64(sums->first_issue, step->at);
        sums->last_issue = max_u64(sums->last_issue, step->at);
        struct lanes_record record;
        for (struct cursor cursor = step_lanes(launch, slice, step); lanes_next(launch, &cursor, &record);) {
            sums->records[record.kind]++;
            if (check)
                check(launch, step, &record);
        }
    }
}

static struct sums add_up(const struct trace_launch *launch, record_check *check)
{
    struct sums sums = {.first_issue = UINT64_MAX};
    for (uint32_t sm = 0; sm < launch->config->sm_count; sm++)
        for (uint32_t i = 0; i < slice_count(launch, sm); i++)
            if (slice_load(launch, sm, i))
                add_slice(&sums, launch, slice_load(launch, sm, i), check);
    activity_visit(launch, 0, launch->to, UINT32_MAX, add_entry, &sums);
    const struct overview *overview = overview_load(launch);
    for (uint32_t bin = 0; overview && bin < overview->count; bin++) {
        for (uint32_t i = 0; i < SERIES_COUNT; i++)
            sums.overview.series[i] += overview->bins[bin].series[i];
        for (uint32_t i = 0; i < STALL_COUNT; i++)
            sums.overview.stalls[i] += overview->bins[bin].stalls[i];
    }
    return sums;
}

static void assert_agrees(const struct sums *sums, const struct tally *total)
{
    assert_int_equal(sums->issues, total->counters[CTR_machine_instructions]);
    assert_int_equal(sums->seconds, total->counters[CTR_dual_issues]);
    assert_int_equal(sums->bank_delays, total->counters[CTR_register_conflicts]);
    assert_int_equal(sums->warp_cycles, total->counters[CTR_resident_warp_cycles]);
    assert_int_equal(sums->records[LANES_ACCESS],
                     total->counters[CTR_shared_requests] + total->counters[CTR_global_store_requests]);
#define AS_ASSERTION(counter, parts)                                                    \
    assert_int_equal(sums->activity[SERIES_##counter], total->counters[CTR_##counter]); \
    assert_int_equal(sums->overview.series[SERIES_##counter], total->counters[CTR_##counter]);
    TRACE_SERIES(AS_ASSERTION)
#undef AS_ASSERTION
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        if (i != STALL_launch)
            assert_int_equal(sums->overview.stalls[i], total->stalls[i]);
}

static void check_lanes(const struct trace_launch *launch, const struct step *step, const struct lanes_record *record)
{
    FOR_EACH_BIT (lane, record->mask) {
        uint64_t thread = step->slot % launch->warps_per_block * launch->config->warp_size + lane;
        if (record->kind == LANES_PATHS)
            assert_true(thread % 4 != 0 && record->values[lane] / PARKED_KINDS == SHUFFLE_PC);
        else if (record->pc == VALUE_PC)
            assert_int_equal(record->values[lane], 3 * thread + 7);
        else if (record->pc == SHUFFLE_PC)
            assert_int_equal(record->values[lane], thread ^ 1);
        else if (record->pc == STORE_PC)
            assert_int_equal(record->values[lane], launch->buffers.items[0].address +
                                                       (step->block * BLOCK_THREADS + thread) * BYTES_PER_THREAD);
    }
}

static void a_trace_adds_up_to_the_counters_and_holds_the_values(void **state)
{
    (void)state;
    static const char *const chips[] = {"fermi", "kepler", "gcn", "h100"};
    for (uint32_t i = 0; i < COUNT_OF(chips); i++) {
        struct recorded made = record(chips[i], 2000, no_limits);
        struct sums sums = add_up(made.launch, check_lanes);
        assert_true(slice_count(made.launch, 1) > 3 && trace_is_complete(made.trace));
        assert_agrees(&sums, &made.total);
        assert_memory_equal(&made.launch->total, &made.total, sizeof made.total);
        /* Each warp runs every instruction, and all but five have a result. */
        assert_int_equal(sums.records[LANES_VALUE],
                         2000 * made.launch->warps_per_block * (made.launch->kernel->ptx.count - 5));
        release(&made);
    }
}

static void limits_keep_the_same_states_as_a_whole_trace(void **state)
{
    (void)state;
    struct trace_limits limits = no_limits;
    limits.sms = (struct range){1, 1};
    limits.cycles = (struct range){1001, 3000};
    struct recorded whole = record("fermi", 300, no_limits), part = record("fermi", 300, limits);
    assert_memory_equal(&whole.total, &part.total, sizeof whole.total);
    assert_true(part.launch->from == 1001 && part.launch->to == 3001 && !slice_count(part.launch, 0));
    struct sums sums = add_up(part.launch, check_lanes);
    assert_true(sums.issues && sums.first_issue >= 1001 && sums.last_issue <= 3000);
    for (uint64_t cycle = 1001; cycle <= 3000; cycle++) {
        for (uint32_t slot = 0; slot < part.launch->slots; slot++) {
            const struct step *a = step_at(slice_at(whole.launch, 1, cycle), slot, cycle);
            const struct step *b = step_at(slice_at(part.launch, 1, cycle), slot, cycle);
            assert_int_equal(a == NULL, b == NULL);
            if (a && b)
                assert_true(a->block == b->block && (a->at == cycle) == (b->at == cycle));
        }
    }
    release(&whole);
    release(&part);
}

static void past_the_allowance_addresses_stay_and_values_thin_out(void **state)
{
    (void)state;
    struct trace_limits limits = no_limits;
    limits.value_bytes = 1000;
    struct recorded whole = record("fermi", 300, no_limits), thin = record("fermi", 300, limits);
    struct sums all = add_up(whole.launch, NULL), some = add_up(thin.launch, check_lanes);
    assert_agrees(&some, &thin.total);
    assert_in_range(some.records[LANES_VALUE], 1, all.records[LANES_VALUE] / 8);
    release(&whole);
    release(&thin);
}

static size_t lanes_round_trip(uint64_t all, uint64_t mask, const uint64_t *values)
{
    uint8_t bytes[MAX_LANES_BYTES];
    uint64_t read[MAX_TRACE_LANES] = {0};
    struct cursor cursor = {bytes, put_lanes(bytes, all, mask, values), false};
    assert_int_equal(take_lanes(&cursor, all, read), mask);
    assert_true(!cursor.is_bad && cursor.at == cursor.end);
    FOR_EACH_BIT (lane, mask)
        assert_int_equal(read[lane], values[lane]);
    return (size_t)(cursor.end - bytes);
}

static void lanes_come_back_and_strides_are_short(void **state)
{
    (void)state;
    uint64_t values[MAX_TRACE_LANES];
    for (uint64_t seed = 0; seed < 5000; seed++) {
        uint64_t all = low_bits(seed & 1 ? 32 : 64), run = 1 + seed % 9;
        for (uint32_t lane = 0; lane < MAX_TRACE_LANES; lane++)
            values[lane] = scramble(seed * 64 + lane / run) >> seed % 64;
        lanes_round_trip(all, seed % 3 ? all : scramble(seed) & all & low_bits(seed % 65), values);
    }
    for (uint32_t lane = 0; lane < MAX_TRACE_LANES; lane++)
        values[lane] = 0x200000000000 - 4 * lane;
    assert_in_range(lanes_round_trip(UINT64_MAX, UINT64_MAX, values), 1, 12);
}

static void the_kept_sample_still_reads(void **state)
{
    (void)state;
    struct diag diag;
    struct trace *trace = trace_open(data_path(SAMPLE_TRACE).text, &diag);
    assert_non_null(trace);
    assert_int_equal(trace_launch_count(trace), 2);
    const struct trace_launch *launch = trace_launch(trace, 0);
    const struct trace_instruction *store = &launch->kernel->ptx.items[STORE_PC];
    assert_string_equal(trace_config(trace)->name, "gtx480");
    assert_string_equal(store->text, "st.global.u32 [%address], %value");
    assert_string_equal(store->source->name, "view-kernel.cu");
    assert_non_null(strstr(store->source->lines.items[store->source_line - 1], "out[8 *"));
    assert_string_equal(launch->kernel->ptx.items[SHUFFLE_PC].label, "JOIN");
    struct sums sums = add_up(launch, check_lanes);
    assert_true(sums.issues > 100);
    assert_agrees(&sums, &launch->total);
    trace_close(trace);
}

struct outcome {
    bool is_refused, is_complete;
    uint64_t issues;
};

static struct outcome read_everything(const char *path)
{
    struct diag diag;
    struct trace *trace = trace_open(path, &diag);
    if (!trace) {
        assert_non_null(strstr(diag.message, "trace"));
        return (struct outcome){.is_refused = true};
    }
    struct outcome outcome = {.is_complete = trace_is_complete(trace)};
    for (uint32_t i = 0; i < trace_launch_count(trace); i++)
        if (trace_launch(trace, i))
            outcome.issues += add_up(trace_launch(trace, i), NULL).issues;
    outcome.is_refused = trace_damage(trace);
    trace_close(trace);
    return outcome;
}

static void every_truncation_reads_up_to_the_cut(void **state)
{
    (void)state;
    struct byte_buffer file = read_data(SAMPLE_TRACE);
    struct scratch scratch = scratch_create();
    struct outcome before = {.is_refused = true};
    for (size_t size = 0; size <= file.size; size++) {
        scratch_fill(&scratch, file.bytes, size);
        struct outcome now = read_everything(scratch.path);
        assert_true(now.is_refused <= before.is_refused && now.issues >= before.issues);
        assert_int_equal(now.is_complete, size == file.size);
        before = now;
    }
    assert_true(before.issues > 100 && !before.is_refused);
    close(scratch.descriptor);
    free(file.bytes);
}

static void a_growing_file_is_followed(void **state)
{
    (void)state;
    struct byte_buffer file = read_data(SAMPLE_TRACE);
    struct scratch scratch = scratch_create();
    struct diag diag;
    size_t size = file.size / 2;
    scratch_fill(&scratch, file.bytes, size);
    struct trace *trace = trace_open(scratch.path, &diag);
    assert_non_null(trace);
    for (; size < file.size; size++) {
        assert_int_equal(pwrite(scratch.descriptor, file.bytes + size, 1, (off_t)size), 1);
        trace_refresh(trace);
        if (trace_launch(trace, 0))
            add_up(trace_launch(trace, 0), check_lanes);
    }
    struct sums sums = add_up(trace_launch(trace, 0), NULL);
    assert_agrees(&sums, &trace_launch(trace, 0)->total);
    assert_true(trace_is_complete(trace) && !trace_refresh(trace) && !trace_damage(trace));
    trace_close(trace);
    close(scratch.descriptor);
    free(file.bytes);
}

static void a_changed_byte_is_refused_or_changes_nothing(void **state)
{
    (void)state;
    struct byte_buffer file = read_data(SAMPLE_TRACE);
    struct scratch scratch = scratch_create();
    uint64_t issues = read_everything(data_path(SAMPLE_TRACE).text).issues, refusals = 0;
    for (uint64_t seed = 1; seed <= 1000; seed++) {
        uint8_t *byte = &file.bytes[scramble(seed) % file.size], change = (uint8_t)(1 + seed % 255);
        *byte ^= change;
        scratch_fill(&scratch, file.bytes, file.size);
        *byte ^= change;
        struct outcome outcome = read_everything(scratch.path);
        assert_true(outcome.is_refused || outcome.issues == issues);
        refusals += outcome.is_refused;
    }
    assert_true(refusals > 950);
    close(scratch.descriptor);
    free(file.bytes);
}

static void damage_behind_good_checksums_stays_in_range(void **state)
{
    (void)state;
    struct byte_buffer file = read_data(SAMPLE_TRACE);
    struct scratch scratch = scratch_create();
    uint64_t refusals = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        scratch_fill_spoilt(&scratch, &file, seed);
        refusals += read_everything(scratch.path).is_refused;
    }
    assert_in_range(refusals, 100, 1400);
    close(scratch.descriptor);
    free(file.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_adds_up_to_the_counters_and_holds_the_values),
        cmocka_unit_test(limits_keep_the_same_states_as_a_whole_trace),
        cmocka_unit_test(past_the_allowance_addresses_stay_and_values_thin_out),
        cmocka_unit_test(lanes_come_back_and_strides_are_short),
        cmocka_unit_test(the_kept_sample_still_reads),
        cmocka_unit_test(every_truncation_reads_up_to_the_cut),
        cmocka_unit_test(a_growing_file_is_followed),
        cmocka_unit_test(a_changed_byte_is_refused_or_changes_nothing),
        cmocka_unit_test(damage_behind_good_checksums_stays_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
