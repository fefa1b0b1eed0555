/* An observer that sorts a kernel's global accesses by how the address changes from lane to lane.
 *
 *     simtlab plugin patterns.c
 *     simtlab run --set plugin.observers=patterns.so ../transpose/naive.yaml */
#include <simtlab_plugin.h>

enum pattern { UNIFORM, CONTIGUOUS, STRIDED, SCATTERED };

static bool watches(void *state, const struct simtlab_instruction *instruction)
{
    return instruction->kind == SIMTLAB_LOAD || instruction->kind == SIMTLAB_STORE ||
           instruction->kind == SIMTLAB_ATOMIC;
}

static enum pattern pattern_of(const struct simtlab_event *event)
{
    uint64_t previous = 0, stride = 0;
    uint32_t seen = 0;
    SIMTLAB_FOR_EACH (lane, event->global) {
        uint64_t step = event->addresses[lane] - previous;
        if (seen > 1 && step != stride)
            return SCATTERED;
        stride = seen++ ? step : 0;
        previous = event->addresses[lane];
    }
    return stride == 0 ? UNIFORM : stride == event->bytes ? CONTIGUOUS : STRIDED;
}

static void executed(void *state, const struct simtlab_event *event, uint64_t *counters)
{
    if (event->global)
        counters[pattern_of(event)]++;
}

SIMTLAB_OBSERVER(.counters = {"uniform", "contiguous", "strided", "scattered"}, .watches = watches,
                 .executed = executed);
