/* Vector clocks against plain arrays, under random operations. */
#include "isa/bits.h"
#include "sim/check/clock.h"
#include "tests/unit/support.h"

enum { CLOCKS = 6, KEYS = 40, STEPS = 20000 };

struct trial {
    struct arena arena;
    struct clock_pool pool;
    struct clock *clocks[CLOCKS];
    uint32_t times[CLOCKS][KEYS];
};

/* Some are neighbours and some are far apart. */
static uint64_t key_at(uint32_t index)
{
    return index % 2 ? scramble(index) >> 1 : index;
}

static void take_step(struct trial *trial, uint32_t step)
{
    uint64_t random = scramble(step + 1);
    uint32_t to = random % CLOCKS, from = (random >> 8) % CLOCKS, key = (random >> 16) % KEYS;
    uint32_t action = (random >> 24) % 16, time = step / 2 + (random >> 32) % 100;
    if (action == 0) {
        clock_set(&trial->pool, &trial->clocks[to], NULL);
        memset(trial->times[to], 0, sizeof trial->times[to]);
    } else if (action == 1) {
        clock_set(&trial->pool, &trial->clocks[to], trial->clocks[from]);
        memmove(trial->times[to], trial->times[from], sizeof trial->times[to]);
    } else if (action < 6) {
        clock_join(&trial->pool, &trial->clocks[to], trial->clocks[from]);
        for (key = 0; key < KEYS; key++)
            trial->times[to][key] = max_u64(trial->times[to][key], trial->times[from][key]);
    } else {
        clock_advance(&trial->pool, &trial->clocks[to], key_at(key), time);
        trial->times[to][key] = max_u64(trial->times[to][key], time);
    }
}

static void run_trial(void *context)
{
    struct trial *trial = context;
    for (uint32_t step = 0; step < STEPS; step++) {
        take_step(trial, step);
        for (uint32_t key = 0; key < KEYS; key++)
            assert_int_equal(clock_time(trial->clocks[step % CLOCKS], key_at(key)), trial->times[step % CLOCKS][key]);
    }
}

static void clocks_agree_with_arrays(void **state)
{
    struct trial trial = {.pool = {.arena = &trial.arena}};
    struct diag diag;
    (void)state;
    assert_true(arena_run(&trial.arena, &diag, run_trial, &trial));
    arena_free(&trial.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(clocks_agree_with_arrays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
