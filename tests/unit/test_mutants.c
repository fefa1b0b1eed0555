/* Real PTX with seeded damage: whatever loads must run or fault, and never crash or hang, in either mode.
 * SIMTLAB_MUTANTS sets how many are tried. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/device/device.h"
#include "sim/file.h"
#include "tests/unit/support.h"

enum { USUAL_MUTANTS = 600, MAX_FILE_BYTES = 1 << 20, BUFFER_BYTES = 4096, MAX_LINE = 200 };

struct outcome {
    uint32_t rejected, faulted, finished;
};

static size_t line_start(const char *text, size_t at)
{
    while (at && text[at - 1] != '\n')
        at--;
    return at;
}

/* Most changes keep the syntax, so that the interpreter and the timing model get their share. */
static size_t damage(char *text, size_t size, uint64_t *seed)
{
    size_t at = next_random(seed) % size, other = line_start(text, (at + next_random(seed) % 600) % size);
    size_t line = line_start(text, at), length = min_u64(strcspn(text + other, "\n") + 1, MAX_LINE);
    char copy[MAX_LINE];
    switch (next_random(seed) % 8) {
    case 0: text[at] = (char)next_random(seed); return size;
    case 1: memset(text + line, ' ', strcspn(text + line, "\n")); return size;
    case 2:
    case 3:
        memcpy(copy, text + other, length);
        memmove(text + line + length, text + line, size - line + 1);
        memcpy(text + line, copy, length);
        return size + length;
    default:
        at += strcspn(text + at, ";\n");
        while (at && (text[at] < '0' || text[at] > '9'))
            at--;
        text[at] = (char)('0' + next_random(seed) % 10);
        return size;
    }
}

static void run_kernels(struct device *device, struct loaded_module *module, struct outcome *outcome)
{
    struct diag diag;
    uint64_t params[64] = {0};
    assert_true(device_alloc(device, "in", BUFFER_BYTES, &params[0], &diag));
    assert_true(device_alloc(device, "out", BUFFER_BYTES, &params[1], &diag));
    uint32_t *input = device_map(device, params[0], BUFFER_BYTES, &diag);
    for (uint32_t i = 0; i < BUFFER_BYTES / 4; i++)
        input[i] = (uint32_t)scramble(i);
    for (size_t k = 0; k < module_kernel_count(module); k++) {
        struct launch launch = {module_kernel(module, module_kernel_symbol(module, k), true, &diag),
                                {3, 1, 1},
                                {96, 1, 1},
                                .params = params};
        struct launch_result result;
        if (!launch.kernel || kernel_info(launch.kernel)->param_bytes > sizeof params)
            continue;
        bool finished = device_launch(device, &launch, &result, &diag);
        assert_true(finished || strstr(diag.message, "error: "));
        outcome->finished += finished;
        outcome->faulted += !finished;
    }
}

static void try_mutant(const struct config *config, const char *original, size_t size, uint64_t seed, FILE *sink,
                       struct outcome *outcome)
{
    enum { MAX_CHANGES = 6 };
    struct diag diag;
    char *text = test_calloc(1, size + MAX_CHANGES * MAX_LINE + 1);
    memcpy(text, original, size);
    for (uint64_t changes = next_random(&seed) % MAX_CHANGES + 1; changes--;)
        size = damage(text, size, &seed);
    struct device *device = device_create(config, &diag);
    *device_options(device) =
        (struct device_options){.functional = next_random(&seed) % 2, .max_instructions = 6000, .output = sink};
    struct loaded_module *module = device_load(device, "m.ptx", text, size, &diag);
    if (module) {
        run_kernels(device, module, outcome);
    } else {
        assert_memory_equal(diag.message, "m.ptx:", strlen("m.ptx:"));
        outcome->rejected++;
    }
    device_destroy(device);
    test_free(text);
}

static void damaged_ptx_never_crashes(void **state)
{
    static const char *const files[] = {"programs.ptx", "programs-debug.ptx", "written.ptx"}, *const chips[] = {
                                                                                                  "kepler", "gcn"};
    const char *asked = getenv("SIMTLAB_MUTANTS"), *source = getenv("SIMTLAB_SOURCE");
    uint64_t count = asked ? strtoull(asked, NULL, 10) : USUAL_MUTANTS;
    struct outcome outcome = {0};
    FILE *sink = fopen("/dev/null", "w");
    (void)state;
    for (size_t i = 0; i < COUNT_OF(files) * COUNT_OF(chips); i++) {
        struct diag diag;
        struct config config;
        char path[4096];
        size_t size;
        snprintf(path, sizeof path, "%s/tests/hardware/%s", source ? source : ".", files[i % COUNT_OF(files)]);
        char *text = file_read(path, MAX_FILE_BYTES, &size, &diag);
        assert_non_null(text);
        assert_true(config_load(&config, chips[i / COUNT_OF(files)], &diag));
        for (uint64_t seed = i; seed < count; seed += COUNT_OF(files) * COUNT_OF(chips))
            try_mutant(&config, text, size, seed, sink, &outcome);
        free(text);
    }
    fclose(sink);
    assert_true(outcome.rejected > count / 10 && outcome.faulted > count / 10 && outcome.finished > count / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_ptx_never_crashes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
