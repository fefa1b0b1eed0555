/* What libFuzzer calls. SIMTLAB_FUZZ_TARGET names the target. */
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/mutators.h"
#include "tests/fuzz/targets.h"

static const struct target *target;
static mutator *mutate = mutate_text;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("SIMTLAB_FUZZ_TARGET");
    REQUIRE(name && (target = target_named(name)));
    if (target->function == try_fatbin)
        mutate = mutate_fatbin;
    else if (target->function == try_trace)
        mutate = mutate_trace;
    else if (target->function == try_recording)
        mutate = mutate_recording;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct diag diag;
    target_try(target, bytes, size, &diag);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    struct mutant mutant = {bytes, size, room, seed};
    mutate(&mutant);
    return mutant.size;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t room, unsigned seed)
{
    if (mutate != mutate_text || first_size > room)
        return 0;
    struct mutant mutant = {memcpy(out, first, first_size), first_size, room, seed};
    borrow_text(&mutant, second, second_size);
    return mutant.size;
}
