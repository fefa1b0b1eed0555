/* The built-in policies and the cache that uses them, on sequences worked out by hand. */
#include "sim/timing/cache.h"
#include "tests/unit/support.h"

enum { LRR, GTO, TWO_LEVEL };
enum { LRU, FIFO };

static const uint64_t ages[] = {40, 10, 30, 20};

/* `ready` and `waiting` have a hex digit per turn, with a bit per warp. */
static void assert_picks(uint32_t policy, const char *ready, const char *waiting, const char *expected)
{
    static const char digits[] = "0123456789abcdef";
    uint64_t state[4] = {0};
    char picks[16] = {0};
    for (size_t turn = 0; ready[turn]; turn++) {
        struct warp_choice choice = {(uint64_t)(strchr(digits, ready[turn]) - digits), 0xf,
                                     (uint64_t)(strchr(digits, waiting[turn]) - digits), ages, 2};
        picks[turn] = digits[scheduler_policies[policy].pick(state, &choice)];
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
    enum { PARTS = 12 };
    const struct indexing_policy *hash = &indexing_policies[1];
    uint64_t by_run = 0, by_stride = 0;
    (void)state;
    for (uint64_t i = 0; i < PARTS; i++)
        by_run |= bit(hash->index(77 * PARTS + i, PARTS));
    for (uint64_t i = 0; i < 100; i++)
        by_stride |= bit(hash->index(i * PARTS * 64, PARTS));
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
    struct cache cache = cache_create(&eviction->arena, (struct cache_shape){256, 128, 2, 0, eviction->replacement});
    struct cache_line evicted;
    for (const char *line = "\1\2\1\3"; *line; line++)
        cache_claim(&cache, (uint64_t)*line, (uint64_t)*line, &evicted)->valid = 1;
    eviction->victim = evicted.address;
    assert_null(cache_find(&cache, evicted.address, evicted.address));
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
