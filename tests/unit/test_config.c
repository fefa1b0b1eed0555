#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/config/value.h"

static struct config load(const char *name)
{
    struct config config;
    struct diag diag;
    if (!config_load(&config, name, &diag))
        fail_msg("%s", diag.message);
    return config;
}

static void assert_mentions(const struct diag *diag, const char *expected)
{
    if (!strstr(diag->message, expected))
        fail_msg("wanted \"%s\" in: %s", expected, diag->message);
}

static void assert_within(double value, double expected, double share)
{
    if (fabs(value - expected) > share * expected)
        fail_msg("%g is not within %g%% of %g", value, 100 * share, expected);
}

/* The makers' published peaks, in GFLOP/s and GB/s. */
static void chips_reach_their_published_peaks(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint64_t sms, l2_kib;
        double fp32, fp64, bandwidth;
    } chips[] = {
        {"gtx480", 15, 768, 1345, 168, 177.4}, {"gtx580", 16, 768, 1581, 198, 192.4},
        {"c2050", 14, 768, 1030, 515, 144},    {"gtx680", 8, 512, 3090, 129, 192.3},
        {"k20", 13, 1280, 3520, 1170, 208},    {"k40", 15, 1536, 4290, 1430, 288},
        {"hd7970", 32, 768, 3789, 947, 264},   {"r9-290x", 44, 1024, 5632, 704, 320},
        {"kaveri", 8, 512, 737, 46, 34.1},     {"h100", 132, 51200, 66900, 33500, 3352},
    };
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        struct config config = load(chips[i].name);
        assert_string_equal(config.name, chips[i].name);
        assert_int_equal(config.sm_count, chips[i].sms);
        assert_int_equal(config.l2_size, chips[i].l2_kib * 1024);
        assert_within(config_peak_flops(&config, UNIT_FP32) / 1e9, chips[i].fp32, 0.005);
        assert_within(config_peak_flops(&config, UNIT_FP64) / 1e9, chips[i].fp64, 0.005);
        assert_within(config_peak_dram_bytes(&config) / 1e9, chips[i].bandwidth, 0.005);

        double bytes_in_flight = chips[i].bandwidth * 1e3 * config_dram_read_cycles(&config) / config.core_mhz;
        assert_true(config.sm_count * config.l1_mshrs * config.l1_line >= bytes_in_flight);
        assert_true(config.sm_count * config.l1_write_slots * config.l1_line >= bytes_in_flight);
        assert_true(config.l2_slices * config.l2_mshrs * config.l2_line >= bytes_in_flight);
    }
}

static void latencies_add_up_to_the_measured_ones(void **state)
{
    (void)state;
    struct config k40 = load("k40"), h100 = load("h100");
    assert_within(config_l2_hit_cycles(&k40), 188, 0.1);
    assert_within(config_dram_read_cycles(&k40), 331, 0.1);
    /* "L2 latency" in programs/microbenchmarks/h100.json */
    assert_within(config_l2_hit_cycles(&h100), 289, 0.1);
    assert_in_range(config_dram_read_cycles(&h100), 479, 834);
}

static void aliases_name_chips(void **state)
{
    (void)state;
    assert_string_equal(load("fermi").name, "gtx480");
    assert_string_equal(load("Kepler").name, "k20");
    assert_string_equal(load("GCN").name, "hd7970");
    assert_string_equal(load(NULL).name, "h100");
}

static void values_take_units(void **state)
{
    (void)state;
    static const struct {
        const char *key, *text;
        uint64_t value;
    } cases[] = {
        {"l1.size", "48KiB", 49152},
        {"L1.Size", " 48 kb ", 49152},
        {"l1.size", "4096", 4096},
        {"l2.size", "1.5MB", 1572864},
        {"dram.size", "1TiB", 1ULL << 40},
        {"clock.core", "1.4GHz", 1400},
        {"clock.core", "7e8 Hz", 700},
        {"clock.core", "925", 925},
        {"dram.data_rate", "5.5Gbps", 5500},
        {"dram.data_rate", "3696MT/s", 3696},
        {"dram.latency", "0.2us", 200000},
        {"dram.activate", "13.75", 13750},
        {"dram.refresh", "5 %", 5},
        {"registers.count", "65_536", 65536},
        {"registers.count", "32K", 32768},
        {"l1.latency", "30 cycles", 30},
        {"compute_capability", "9", 90},
        {"compute_capability", "3.5", 35},
        {"dram.ecc", "ON", 1},
        {"sm.dual_issue", "no", 0},
        {"units.sfu.pipe", "FP64", PIPE_FP64},
        {"sm.count", "+8.0", 8},
    };
    struct config config = load("kepler");
    struct diag diag;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (!config_set(&config, cases[i].key, cases[i].text, &diag))
            fail_msg("%s", diag.message);
        assert_int_equal(field_value(&config, field_find(cases[i].key)), cases[i].value);
    }
}

static void bad_settings_say_what_to_write_and_change_nothing(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"sm.count", "0", "1 to 1024"},
        {"sm.count", "-1", "a whole number"},
        {"sm.count", "2.5", "in steps of 1"},
        {"sm.count", "", "a whole number"},
        {"sm.count", "18446744073709551617", "1 to 1024"},
        {"sm.count", "1e99", "1 to 1024"},
        {"sm.count", "1e99999999999999999999", "a whole number"},
        {"registers.count", "65,536", "a whole number"},
        {"l1.size", "16MHz", "a size in"},
        {"dram.size", "99999999999999999999TiB", "1MiB to 1TiB"},
        {"clock.core", "1.4", "MHz or GHz"},
        {"dram.refresh", "0.05", "in steps of 1%"},
        {"dram.ecc", "maybe", "false, true"},
        {"sm.scheduler", "fifo", "lrr, gto, two-level"},
        {"sm.cuont", "4", "did you mean 'sm.count'"},
        {"scheduler", "lrr", "did you mean 'sm.scheduler'"},
        {"l2", "1MiB", "group of keys, such as 'l2.size'"},
    };
    const struct config before = load("fermi");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct config config = before;
        struct diag diag;
        assert_false(config_set(&config, cases[i][0], cases[i][1], &diag));
        assert_mentions(&diag, cases[i][2]);
        assert_memory_equal(&config, &before, sizeof config);
    }
}

static void spelt_values_read_back(void **state)
{
    (void)state;
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++) {
        const uint64_t values[] = {field->least, field->least + value_in_range(field, field->least + 1),
                                   (field->least + field->greatest) / 2, field->greatest};
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            uint64_t read = UINT64_MAX;
            struct diag diag;
            assert_true(
                value_parse(field, value_spell(field->kind, values[i]).text, &read, (struct location){0}, &diag));
            assert_int_equal(read, values[i]);
        }
    }
}

/* `settings` is key, value, key, value, ..., up to a NULL. */
static bool validate_with(const char *const *settings, struct diag *diag)
{
    struct config config = load("gtx480");
    for (; *settings; settings += 2)
        assert_true(config_set(&config, settings[0], settings[1], diag));
    return config_validate(&config, diag);
}

static void contradictions_name_their_keys(void **state)
{
    (void)state;
    static const struct {
        const char *settings[7], *also_named;
    } cases[] = {
        {{"sm.warp_size", "48"}, "32 or 64"},
        {{"sm.max_warps", "129"}, "sm.schedulers is 2"},
        {{"shared.banks", "24"}, "power of two"},
        {{"shared.bank_width", "12"}, "power of two"},
        {{"l1.line", "96"}, "power of two"},
        {{"dram.row", "3KiB"}, "power of two"},
        {{"shared.interleave", "8"}, "shared.bank_width is 4B"},
        {{"shared.reserved", "64KiB"}, "shared.size is 48KiB"},
        {{"l1.fill", "256"}, "l1.line is 128B"},
        {{"l2.fill", "256"}, "l2.line is 128B"},
        {{"l1.line", "256"}, "l2.line is 128B"},
        {{"constant.line", "256"}, "l2.line is 128B"},
        {{"dram.burst", "256"}, "l2.line is 128B"},
        {{"dram.interleave", "64"}, "l2.line is 128B"},
        {{"dram.interleave", "64KiB"}, "dram.row"},
        {{"constant.size", "64"}, "constant.ways"},
        {{"l1.size", "256"}, "l1.ways"},
        {{"l2.size", "8KiB"}, "l2.slices"},
        {{"l1.size", "4MiB", "sm.count", "1024"}, "lines in all"},
        {{"shared.size", "4MiB", "sm.count", "512", "l1.takes_unused_shared", "true"}, "lines in all"},
        {{"registers.count", "4096K", "sm.count", "256"}, "2GiB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct diag diag;
        assert_false(validate_with(cases[i].settings, &diag));
        assert_mentions(&diag, cases[i].settings[0]);
        assert_mentions(&diag, cases[i].also_named);
    }
}

static void odd_but_meaningful_chips_pass(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"sm.count", "7"},     {"l2.slices", "7"},     {"dram.channels", "5"}, {"l1.size", "5000"},
        {"l1.ways", "3"},      {"pipes.alu", "16"},    {"shared.size", "0"},   {"shared.size", "16KiB"},
        {"sm.max_warps", "1"}, {"sm.schedulers", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct diag diag;
        if (!validate_with(cases[i], &diag))
            fail_msg("%s", diag.message);
    }
}

static void members_changed_directly_are_checked_too(void **state)
{
    (void)state;
    struct diag diag;
    struct config config = load("fermi");
    config.scheduler = 1000;
    assert_false(config_validate(&config, &diag));
    assert_mentions(&diag, "sm.scheduler is 1000");
    config = load("fermi");
    config.l1_line = 0;
    assert_false(config_validate(&config, &diag));
    assert_mentions(&diag, "l1.line is 0B");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chips_reach_their_published_peaks),
        cmocka_unit_test(latencies_add_up_to_the_measured_ones),
        cmocka_unit_test(aliases_name_chips),
        cmocka_unit_test(values_take_units),
        cmocka_unit_test(bad_settings_say_what_to_write_and_change_nothing),
        cmocka_unit_test(spelt_values_read_back),
        cmocka_unit_test(contradictions_name_their_keys),
        cmocka_unit_test(odd_but_meaningful_chips_pass),
        cmocka_unit_test(members_changed_directly_are_checked_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
