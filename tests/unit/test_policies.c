/* The built-in policies and the cache that uses them, on sequences worked out by hand. */
#include "sim/timing/cache.h"
#include "sim/timing/policy.h"
#include "tests/unit/support.h"

enum { LRR, GTO, TWO_LEVEL };
enum { LRU, FIFO };

static const uint64_t ages[] = {40, 10, 30, 20};

static uint64_t pool_of_two(const struct simtlab_setup *setup, const char *key)
{
    (void)setup;
    assert_string_equal(key, "sm.active_warps");
    return 2;
}

/* `ready` and `waiting` have a hex digit per turn, with a bit per warp. */
static void assert_picks(uint32_t policy, const char *ready, const char *waiting, const char *expected)
{
    static const char digits[] = "0123456789abcdef";
    const struct simtlab_warp_scheduler *scheduler = &scheduler_policies[policy].warps;
    uint64_t state[4] = {0};
    char picks[16] = {0};
    if (scheduler->start)
        scheduler->start(state, &(struct simtlab_setup){.config = pool_of_two});
    for (size_t turn = 0; ready[turn]; turn++) {
        struct simtlab_warp_choice choice = {.ready = (uint64_t)(strchr(digits, ready[turn]) - digits),
                                             .resident = 0xf,
                                             .long_wait = (uint64_t)(strchr(digits, waiting[turn]) - digits),
                                             .age = ages};
        picks[turn] = digits[scheduler->pick(state, &choice)];
    }
    assert_string_equal(picks, expected);
}

static void schedulers_pick_as_their_names_say(void **state)
{
    (void)state;
    assert_picks(LRR, "ffff9ff", "0000000", "0123012");
    assert_picks(GTO, "ffdff5f", "0000000", "1133322");
    assert_picks(TWO_LEVEL, "ffffeef", "0000110", "0101212");
}

static void hashing_spreads_both_runs_and_strides(void **state)
{
    enum { PARTS = 12, HASH = 1 };
    uint64_t by_run = 0, by_stride = 0;
    (void)state;
    for (uint64_t i = 0; i < PARTS; i++)
        by_run |= bit(policy_spread(HASH, 77 * PARTS + i, PARTS));
    for (uint64_t i = 0; i < 100; i++)
        by_stride |= bit(policy_spread(HASH, i * PARTS * 64, PARTS));
    assert_int_equal(by_run, low_bits(PARTS));
    assert_int_equal(by_stride, low_bits(PARTS));
}

struct eviction {
    struct arena arena;
    uint64_t replacement, victim;
};

/* One set of two ways sees lines 1, 2, 1 and 3. */
static void overfill_a_set(void *context)
{
    struct eviction *eviction = context;
    const struct plugin roles[] = {{.cache = indexing_policies[0].cache},
                                   {.cache = replacement_policies[eviction->replacement].cache},
                                   {.cache = bypass_policies[0].cache}};
    struct cache cache =
        cache_create((struct plugin_setup){.arena = &eviction->arena}, (struct cache_shape){256, 128, 2, roles});
    struct cache_request request = {.sectors = 1};
    for (const char *line = "\1\2\1\3"; *line; line++) {
        request.number = request.access.address = (uint64_t)*line;
        eviction->victim = cache_store(&cache, &request, false).address;
    }
    request.number = request.access.address = eviction->victim;
    assert_null(cache_find(&cache, &request));
}

static void lru_and_fifo_choose_different_victims(void **state)
{
    (void)state;
    for (uint64_t policy = LRU; policy <= FIFO; policy++) {
        struct diag diag;
        struct eviction eviction = {.replacement = policy};
        assert_true(arena_run(&eviction.arena, &diag, overfill_a_set, &eviction));
        assert_int_equal(eviction.victim, policy == LRU ? 2 : 1);
        arena_free(&eviction.arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(schedulers_pick_as_their_names_say),
        cmocka_unit_test(hashing_spreads_both_runs_and_strides),
        cmocka_unit_test(lru_and_fifo_choose_different_victims),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
