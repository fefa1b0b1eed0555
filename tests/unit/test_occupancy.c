#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/config/occupancy.h"

static struct config load(const char *name)
{
    struct config config;
    struct diag diag;
    assert_true(config_load(&config, name, &diag));
    return config;
}

static void blocks_follow_the_makers_rules(void **state)
{
    (void)state;
    static const struct {
        const char *chip;
        struct block_needs needs;
        uint32_t blocks, warps;
        enum occupancy_limit limit;
    } cases[] = {
        {"gtx480", {256, 20, 0}, 6, 48, LIMIT_WARPS},
        {"gtx480", {256, 21, 0}, 5, 40, LIMIT_REGISTERS}, /* 704 a warp: 46 warps */
        {"gtx480", {160, 40, 0}, 4, 20, LIMIT_REGISTERS}, /* 25 warps, rounded down to 24 */
        {"gtx480", {33, 16, 0}, 8, 16, LIMIT_BLOCKS},
        {"gtx480", {1024, 16, 0}, 1, 32, LIMIT_WARPS},
        {"gtx480", {128, 16, 16384}, 3, 12, LIMIT_SHARED},
        {"gtx480", {128, 16, 16385}, 2, 8, LIMIT_SHARED},
        {"k20", {256, 32, 0}, 8, 64, LIMIT_WARPS},
        {"k20", {256, 33, 0}, 6, 48, LIMIT_REGISTERS}, /* 1280 a warp: 51 warps, rounded down to 48 */
        {"k20", {256, 255, 0}, 1, 8, LIMIT_REGISTERS},
        {"k20", {64, 16, 3073}, 14, 28, LIMIT_SHARED}, /* 3328 bytes a block */
        {"hd7970", {256, 24, 0}, 10, 40, LIMIT_WARPS},
        {"hd7970", {256, 25, 0}, 9, 36, LIMIT_REGISTERS}, /* 28 of a SIMD's 256 */
        {"hd7970", {256, 85, 0}, 2, 8, LIMIT_REGISTERS},
        {"hd7970", {256, 16, 32768}, 2, 8, LIMIT_SHARED},
        {"h100", {32, 16, 0}, 32, 32, LIMIT_BLOCKS},
        {"h100", {128, 32, 49152}, 4, 16, LIMIT_SHARED},
        {"h100", {128, 32, 116736}, 1, 4, LIMIT_SHARED}, /* half the SM's, but 1 KiB is reserved */
        {"h100", {1024, 64, 232448}, 1, 32, LIMIT_REGISTERS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct config config = load(cases[i].chip);
        struct occupancy occupancy;
        struct diag diag;
        assert_true(occupancy_compute(&config, cases[i].needs, &occupancy, &diag));
        assert_int_equal(occupancy.blocks, cases[i].blocks);
        assert_int_equal(occupancy.warps, cases[i].warps);
        assert_int_equal(occupancy.limit, cases[i].limit);
    }
}

static void an_unused_resource_sets_no_limit(void **state)
{
    (void)state;
    struct config config = load("fermi");
    struct occupancy occupancy;
    struct diag diag;
    assert_true(occupancy_compute(&config, (struct block_needs){.threads = 64}, &occupancy, &diag));
    assert_int_equal(occupancy.allowed[LIMIT_REGISTERS], UINT32_MAX);
    assert_int_equal(occupancy.allowed[LIMIT_SHARED], UINT32_MAX);
    assert_int_equal(occupancy.allowed[LIMIT_WARPS], 24);
}

static void a_block_that_does_not_fit_names_the_key(void **state)
{
    (void)state;
    static const struct {
        const char *key, *value;
        struct block_needs needs;
        const char *named;
    } cases[] = {
        {"sm.count", "1", {0, 8, 0}, "at least one thread"},
        {"sm.count", "1", {1025, 8, 0}, "block.max_threads"},
        {"sm.count", "1", {32, 64, 0}, "registers.max_per_thread"},
        {"sm.count", "1", {1024, 33, 0}, "registers.count"},
        {"sm.count", "1", {32, 8, 49153}, "block.max_shared"},
        {"sm.count", "1", {32, 8, UINT64_MAX}, "block.max_shared"},
        {"shared.size", "16KiB", {32, 8, 16385}, "16384 (shared.size)"},
        {"sm.max_warps", "16", {1024, 8, 0}, "sm.max_warps"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct config config = load("fermi");
        struct occupancy occupancy;
        struct diag diag;
        assert_true(config_set(&config, cases[i].key, cases[i].value, &diag));
        assert_false(occupancy_compute(&config, cases[i].needs, &occupancy, &diag));
        assert_int_equal(diag.kind, DIAG_BAD_LAUNCH);
        assert_non_null(strstr(diag.message, cases[i].named));
    }
}

static bool registers_allow(const struct config *config, uint32_t threads, uint32_t registers, uint32_t blocks)
{
    struct occupancy occupancy;
    struct diag diag;
    return occupancy_compute(config, (struct block_needs){threads, registers, 0}, &occupancy, &diag) &&
           occupancy.allowed[LIMIT_REGISTERS] >= blocks;
}

static void the_register_budget_is_the_most_that_fits(void **state)
{
    (void)state;
    for (const char *const *chip = (const char *[]){"fermi", "kepler", "gcn", "h100", NULL}; *chip; chip++) {
        struct config config = load(*chip);
        for (uint32_t threads = 1; threads <= 1024; threads += 31) {
            for (uint32_t blocks = 1; blocks <= 40; blocks++) {
                uint32_t budget = occupancy_register_budget(&config, threads, blocks);
                assert_true(registers_allow(&config, threads, budget, blocks));
                assert_false(registers_allow(&config, threads, budget + 1, blocks));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_follow_the_makers_rules),
        cmocka_unit_test(an_unused_resource_sets_no_limit),
        cmocka_unit_test(a_block_that_does_not_fit_names_the_key),
        cmocka_unit_test(the_register_budget_is_the_most_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
