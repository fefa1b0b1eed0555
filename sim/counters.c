#include "sim/counters.h"

enum { ALWAYS, TIMED };

const struct counter_info counter_info[CTR_COUNT] = {
#define COUNTER(name, unit, known, meaning) {#name, unit, known == TIMED, meaning},
#include "sim/counters.def"
#undef COUNTER
};

const struct stall_info stall_info[STALL_COUNT] = {
#define STALL(name, ...) {#name, __VA_ARGS__},
#include "sim/stalls.def"
#undef STALL
};

void tally_add(struct tally *sum, const struct tally *part)
{
    for (uint32_t i = 0; i < CTR_COUNT; i++)
        sum->counters[i] += part->counters[i];
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        sum->stalls[i] += part->stalls[i];
}
