#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/report/bottleneck.h"
#include "sim/report/report.h"

/* A launch with round numbers: 10 SMs of 2 schedulers, for 100,000 cycles at 1 GHz, with 100 GB/s of DRAM. */
struct sample {
    struct config config;
    struct launch_result result;
};

static struct sample make_sample(void)
{
    struct sample sample = {.result = {
                                .kernel = "_Z4copyPfS_",
                                .kernel_name = "copy",
                                .grid = {600, 1, 1},
                                .block = {16, 16, 1},
                                .timed = true,
                                .occupancy = {.blocks = 4, .warps = 32, .limit = LIMIT_REGISTERS},
                                .total.counters = {[CTR_cycles] = 100000,
                                                   [CTR_sm_active_cycles_sum] = 980000,
                                                   [CTR_resident_warp_cycles] = 980000 * 24,
                                                   [CTR_blocks] = 600,
                                                   [CTR_registers] = 30,
                                                   [CTR_warp_instructions] = 500000,
                                                   [CTR_thread_instructions] = 500000 * 24,
                                                   [CTR_machine_instructions] = 490000,
                                                   [CTR_global_load_requests] = 50000,
                                                   [CTR_global_load_sectors] = 200000,
                                                   [CTR_global_load_ideal_sectors] = 200000,
                                                   [CTR_l1_hits] = 50000,
                                                   [CTR_l1_misses] = 150000,
                                                   [CTR_dram_read_bytes] = 3 << 20,
                                                   [CTR_dram_write_bytes] = 4000000 - (3 << 20)},
                                .total.stalls = {[STALL_issued] = 490000,
                                                 [STALL_memory] = 1200000,
                                                 [STALL_dependency] = 270000,
                                                 [STALL_launch] = 40000},
                            }};
    static const char *const settings[][2] = {{"sm.count", "10"},          {"clock.core", "1GHz"},
                                              {"launch.overhead", "2000"}, {"block.interval", "2"},
                                              {"dram.channels", "5"},      {"dram.data_rate", "2500"}};
    struct diag diag;
    assert_true(config_load(&sample.config, "gtx480", &diag));
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        assert_true(config_set(&sample.config, settings[i][0], settings[i][1], &diag));
    return sample;
}

/* Checks the layout of any report, then the NULL-ended lists of what it must and must not say. */
static void assert_report(const struct sample *sample, const char *const *present, const char *const *absent)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    report_print(stream, &sample->config, &sample->result);
    fclose(stream);
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1)
        assert_in_range(strcspn(line, "\n"), 1, 100);
    assert_null(strstr(text, "nan"));
    assert_null(strstr(text, "inf"));
    for (; *present; present++)
        if (!strstr(text, *present))
            fail_msg("wanted \"%s\" in:\n%s", *present, text);
    for (; *absent; absent++)
        if (strstr(text, *absent))
            fail_msg("did not want \"%s\" in:\n%s", *absent, text);
    free(text);
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void figures_follow_from_the_counters(void **state)
{
    (void)state;
    struct sample sample = make_sample();
    assert_report(&sample,
                  WORDS("copy on gtx480: grid 600, block 16 x 16\n", "100,000 cycles, 100 us", "IPC 0.50",
                        "75% lane utilisation", "50% achieved, 67% theoretical (32 of 48 warps), limited by registers",
                        "4.0 sectors each; 100% coalescing", "L1 25%",
                        "40.0 GB/s, 40% of the 100.0 GB/s peak; 3 MiB read", " 60% ########################\n",
                        "Bottleneck"),
                  WORDS("Shared memory", "Global stores", "L2 ", "too small", "Partial", "barrier"));
}

static void lines_appear_when_they_apply(void **state)
{
    (void)state;
    struct sample sample = make_sample();
    uint64_t *count = sample.result.total.counters;
    count[CTR_shared_requests] = 100;
    count[CTR_shared_passes] = 400;
    count[CTR_shared_conflicts] = 300;
    count[CTR_blocks] = 7;
    count[CTR_fp32_operations] = 32000000;
    sample.result.grid.x = 39;
    sample.result.outcome = DIAG_INTERRUPTED;
    sample.result.note_count = 1;
    snprintf(sample.result.notes[0], NOTE_SIZE, "The real chip would hang here.");
    assert_report(&sample,
                  WORDS("300 bank conflicts (75% of passes)", "too small to fill the chip: 39 blocks, with room for 40",
                        "stopped by an interrupt after 7 of 39 blocks", "would hang here.",
                        "FP32 320 GFLOP/s, 25% of peak"),
                  WORDS("no bank conflicts"));
}

static void functional_mode_claims_no_timing(void **state)
{
    (void)state;
    struct sample sample = make_sample();
    sample.result.timed = false;
    assert_report(&sample, WORDS("functional mode", "500,000 PTX", "67% theoretical"),
                  WORDS("cycles", "IPC", "achieved", "DRAM", "#", "Bottleneck"));
    json_t *launch = report_launch_json(&sample.config, &sample.result);
    for (const char *const *key = WORDS("cycles", "dram_read_bytes", "stalls", "seconds", "ipc", "bottleneck"); *key;
         key++)
        assert_true(json_is_null(json_object_get(launch, *key)));
    assert_true(json_is_null(json_object_get(json_object_get(launch, "occupancy"), "achieved")));
    assert_int_equal(json_integer_value(json_object_get(launch, "warp_instructions")), 500000);
    json_decref(launch);
}

static void any_counters_give_a_tidy_report(void **state)
{
    (void)state;
    struct sample sample = make_sample();
    char long_name[2000] = "";
    sample.result.kernel_name = memset(long_name, 'k', sizeof long_name - 1);
    for (uint64_t round = 0, draws = 0; round < 2000; round++) {
        struct tally *total = &sample.result.total;
        for (uint32_t i = 0; i < CTR_COUNT + STALL_COUNT; i++) {
            uint64_t draw = scramble(++draws);
            uint64_t value = round && draw % 3 ? draw >> (1 + draw % 61) : 0;
            *(i < CTR_COUNT ? &total->counters[i] : &total->stalls[i - CTR_COUNT]) = value;
        }
        assert_report(&sample, WORDS("Bottleneck"), WORDS("(null)"));
        json_t *launch = report_launch_json(&sample.config, &sample.result);
        assert_non_null(launch);
        json_decref(launch);
    }
}

static void stats_hold_every_counter(void **state)
{
    (void)state;
    struct sample sample = make_sample();
    sample.result.kernel_name = "caf\xe9";
    json_t *stats =
        report_stats_json(&sample.config, json_pack("[o]", report_launch_json(&sample.config, &sample.result)));
    int format = 0, sms = 0, block_y = 0, memory = 0;
    const char *chip = NULL, *scheduler = NULL, *kernel = NULL, *name = NULL, *outcome = NULL;
    double seconds = 0, ipc = 0;
    assert_int_equal(json_unpack(stats, "{si ss s{si ss} s[{ss ss ss s[ii] sf sf s{si}}]}", "format", &format, "config",
                                 &chip, "config_values", "sm.count", &sms, "sm.scheduler", &scheduler, "launches",
                                 "kernel", &kernel, "kernel_name", &name, "outcome", &outcome, "block", &(int){0},
                                 &block_y, "seconds", &seconds, "ipc", &ipc, "stalls", "memory", &memory),
                     0);
    assert_int_equal(format, 1);
    assert_string_equal(chip, "gtx480");
    assert_int_equal(sms, 10);
    assert_string_equal(scheduler, "lrr");
    assert_string_equal(kernel, "_Z4copyPfS_");
    assert_string_equal(name, "caf?");
    assert_string_equal(outcome, "completed");
    assert_int_equal(block_y, 16);
    assert_float_equal(seconds * 1e6, 100, 1e-3);
    assert_float_equal(ipc, 0.5, 1e-6);
    assert_int_equal(memory, 1200000);
    const json_t *launch = json_array_get(json_object_get(stats, "launches"), 0);
    for (uint32_t i = 0; i < CTR_COUNT; i++) {
        assert_true(json_is_integer(json_object_get(launch, counter_info[i].name)));
        assert_int_equal(json_integer_value(json_object_get(launch, counter_info[i].name)),
                         sample.result.total.counters[i]);
    }
    json_decref(stats);
}

static void assert_bottleneck(const struct sample *sample, const char *kind, const char *words)
{
    struct bottleneck found = bottleneck_find(&sample->config, &sample->result);
    if (strcmp(found.kind, kind) != 0 || !strstr(found.sentence, words))
        fail_msg("wanted %s and \"%s\", not %s: %s", kind, words, found.kind, found.sentence);
    assert_null(strstr(found.sentence, ". "));
    assert_int_equal(found.sentence[strlen(found.sentence) - 1], '.');
}

static void the_counters_name_the_bottleneck(void **state)
{
    (void)state;
    static const struct {
        const char *kind, *words;
        uint64_t counters[CTR_COUNT]; /* those that differ from the sample's */
    } cases[] = {
        {"stall", "60% of their cycles to \"memory latency\"", {0}},
        {"launch_overhead", "80%", {[CTR_cycles] = 2500}},
        {"dram", "90%", {[CTR_dram_busy_cycles] = 88200, [CTR_alu_busy_cycles] = 70000}},
        {"fp64", "100%", {[CTR_dram_busy_cycles] = 70000, [CTR_fp64_busy_cycles] = 98000}},
        {"uncoalesced", "loads touch 8.0 times", {[CTR_dram_busy_cycles] = 90000, [CTR_global_load_sectors] = 1600000}},
        {"uncoalesced",
         "stores touch 4.0 times",
         {[CTR_global_store_sectors] = 800000, [CTR_global_store_ideal_sectors] = 200000}},
        {"bank_conflicts",
         "97%",
         {[CTR_ldst_busy_cycles] = 90000, [CTR_shared_passes] = 640000, [CTR_shared_conflicts] = 620000}},
        {"load_store", "load/store unit", {[CTR_ldst_busy_cycles] = 90000, [CTR_shared_passes] = 640000}},
        {"atomic_collisions", "L2 slice", {[CTR_l2_busy_cycles] = 90000, [CTR_atomic_collisions] = 900000}},
        {"local_memory", "80%", {[CTR_local_sectors] = 800000}},
        {"divergence",
         "50% of the lanes",
         {[CTR_alu_busy_cycles] = 90000, [CTR_thread_instructions] = 8000000, [CTR_divergent_branches] = 4800}},
        {"imbalance", "2.0 of the 10", {[CTR_sm_active_cycles_sum] = 196000}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sample sample = make_sample();
        for (uint32_t counter = 0; counter < CTR_COUNT; counter++)
            if (cases[i].counters[counter])
                sample.result.total.counters[counter] = cases[i].counters[counter];
        assert_bottleneck(&sample, cases[i].kind, cases[i].words);
    }
}

static void the_launch_shape_names_the_bottleneck(void **state)
{
    (void)state;
    struct sample sample = make_sample();
    sample.result.occupancy = (struct occupancy){.blocks = 1, .warps = 8, .limit = LIMIT_SHARED};
    assert_bottleneck(&sample, "low_occupancy", "17%, limited by shared memory");

    sample = make_sample();
    sample.result.grid.x = sample.result.total.counters[CTR_blocks] = 40000;
    assert_bottleneck(&sample, "block_rate", "fewer blocks");
    sample.result.grid.x = sample.result.total.counters[CTR_blocks] = 10;
    assert_bottleneck(&sample, "small_grid", "10 of 40 blocks");
    sample.result.grid.x = 1;
    sample.result.total.counters[CTR_sm_active_cycles_sum] = 98000;
    assert_bottleneck(&sample, "small_grid", "1 of the 10 SMs");

    sample = make_sample();
    sample.result.total.stalls[STALL_issued] = 1764000;
    assert_bottleneck(&sample, "issue", "90%");
    sample.result.block = (struct dim3){8, 1, 1};
    sample.result.total.counters[CTR_thread_instructions] = 500000 * 8;
    assert_bottleneck(&sample, "partial_warps", "75% of the lanes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_follow_from_the_counters),
        cmocka_unit_test(lines_appear_when_they_apply),
        cmocka_unit_test(functional_mode_claims_no_timing),
        cmocka_unit_test(any_counters_give_a_tidy_report),
        cmocka_unit_test(stats_hold_every_counter),
        cmocka_unit_test(the_counters_name_the_bottleneck),
        cmocka_unit_test(the_launch_shape_names_the_bottleneck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
