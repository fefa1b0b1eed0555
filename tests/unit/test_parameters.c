/* A config sets timing and limits, never meaning. Under random valid configs, and with every key halved and doubled,
 * a launch is refused with the key that stops it or gives the usual results, and its stalls add up to its cycles.
 * Every key must also matter to some kernel. SIMTLAB_CONFIGS sets how many random configs are tried. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "frontend/queue.h"
#include "sim/config/export.h"
#include "sim/config/value.h"
#include "sim/device/device.h"
#include "sim/file.h"
#include "sim/texture/image.h"
#include "tests/unit/support.h"

enum { USUAL_RANDOM_CONFIGS = 200, MAX_FILE_BYTES = 1 << 20, BUFFER_BYTES = 64 << 10, MAX_CHANGES = 8 };

/* These take a few thousand instructions and a few reports of progress. One that takes this many has hung. */
enum { MAX_INSTRUCTIONS = 1 << 20, MAX_REPORTS = 1 << 12 };

static const struct probe {
    const char *kernel;
    uint32_t blocks, threads, shared_bytes;
    uint64_t spare_bytes; /* of device memory, allocated and not used */
} probes[] = {
    {"arithmetic", 2, .threads = 256},
    {"shared_memory", 6, .threads = 128},
    {"scatter", 4, .threads = 128},
    {"stream", 8, .threads = 256},
    {"tiny", 40, .threads = 64, .shared_bytes = 6500},
    {"rereads", 4, .threads = 256},
    {"textures", 2, .threads = 128},
    {"constants", 2, .threads = 64},
    {"atomics", 3, .threads = 96},
    {"local_arrays", 2, .threads = 160},
    {"matrices", 2, .threads = 256},
    {"many_registers", 6, .threads = 96},
    {"spin_lock", 2, .threads = 3},
    {"tiny", 5, .threads = 1024, .shared_bytes = 30 << 10, .spare_bytes = 1 << 20},
};

static const char *const families[] = {"h100", "fermi", "kepler", "gcn"};

/* So that small kernels fill the chip. */
static const char *const miniature[][2] = {
    {"sm.count", "2"},     {"sm.max_warps", "24"},   {"registers.count", "16K"}, {"constant.size", "2KiB"},
    {"l1.size", "4KiB"},   {"l1.mshrs", "32"},       {"l1.write_slots", "16"},   {"l2.size", "32KiB"},
    {"l2.slices", "4"},    {"l2.mshrs", "16"},       {"dram.channels", "2"},     {"dram.banks", "4"},
    {"dram.size", "2MiB"}, {"shared.size", "32KiB"}, {"dram.queue", "8"},        {"l2.partial_ways", "2"},
};

struct suite {
    char *ptx[COUNT_OF(probes)];
    uint32_t input[BUFFER_BYTES / 4];
    uint32_t expected[COUNT_OF(probes)][BUFFER_BYTES / 4]; /* from functional mode, which has no timing to go wrong */
    struct config chips[COUNT_OF(families)], queue_config;
    struct queue *queue;
    uint64_t host_time;
    struct diag refusal; /* the latest */
};

/* What a key can change. */
struct effect {
    uint64_t is_refused, cycles, notes;
};

static void fail_on(const struct config *config, const struct probe *probe, const char *what)
{
    config_print(stderr, config);
    fail_msg("%s, %u blocks of %u, under the config above: %s", probe->kernel, probe->blocks, probe->threads, what);
}

static bool count_report(void *reports, const struct launch_progress *progress)
{
    (void)progress;
    return ++*(uint32_t *)reports < MAX_REPORTS;
}

/* The output, the input, and a texture of the input's words. */
static bool make_arguments(const struct suite *suite, struct device *device, uint64_t arguments[3], struct diag *diag)
{
    if (!device_alloc(device, "out", BUFFER_BYTES, &arguments[0], diag) ||
        !device_alloc(device, "in", BUFFER_BYTES, &arguments[1], diag) ||
        !device_alloc(device, "texture", sizeof(struct image), &arguments[2], diag))
        return false;
    struct image texture = {.tag = TEXTURE_TAG,
                            .shape = SHAPE_BUFFER,
                            .type = TYPE_u32,
                            .channels = 1,
                            .address = arguments[1],
                            .layout = {BUFFER_BYTES, {BUFFER_BYTES / 4, 1, 1}, .slices = 1, .texel_bytes = 4},
                            .layers = 1,
                            .levels = 1,
                            .axes = 1};
    return device_write(device, arguments[1], suite->input, BUFFER_BYTES, diag) &&
           device_write(device, arguments[2], &texture, sizeof texture, diag);
}

/* `output` is valid until the device is destroyed. */
static bool launch_probe(const struct suite *suite, struct device *device, const struct probe *probe,
                         struct launch_result *result, const void **output, struct diag *diag)
{
    uint64_t arguments[3], spare;
    const char *ptx = suite->ptx[probe - probes];
    struct loaded_module *module = device_load(device, "kernels.ptx", ptx, strlen(ptx), diag);
    struct launch launch = {module ? module_kernel(module, probe->kernel, true, diag) : NULL,
                            {probe->blocks, 1, 1},
                            {probe->threads, 1, 1},
                            probe->shared_bytes,
                            .params = arguments};
    return launch.kernel && make_arguments(suite, device, arguments, diag) &&
           (!probe->spare_bytes || device_alloc(device, "spare", probe->spare_bytes, &spare, diag)) &&
           device_launch(device, &launch, result, diag) &&
           (*output = device_map(device, arguments[0], BUFFER_BYTES, diag));
}

static bool names_a_key(const char *message)
{
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        if (strstr(message, field->key))
            return true;
    return false;
}

static bool stalls_add_up(const struct config *config, const struct launch_result *result)
{
    uint64_t stalls = 0;
    for (enum stall reason = 0; reason < STALL_COUNT; reason++)
        stalls += result->total.stalls[reason];
    return result->timed && stalls == result->total.counters[CTR_cycles] * config->sm_count * config->schedulers;
}

static struct effect run_checked(struct suite *suite, const struct config *config, const struct probe *probe)
{
    struct diag diag;
    struct launch_result result;
    const void *output = NULL;
    uint32_t reports = 0;
    struct device *device = device_create(config, &diag);
    assert_non_null(device);
    *device_options(device) = (struct device_options){
        .threads = 1, .max_instructions = MAX_INSTRUCTIONS, .progress = count_report, .progress_context = &reports};
    struct effect effect = {.is_refused = !launch_probe(suite, device, probe, &result, &output, &diag)};
    if (effect.is_refused) {
        if ((diag.kind != DIAG_BAD_LAUNCH && diag.kind != DIAG_NO_MEMORY) || !names_a_key(diag.message))
            fail_on(config, probe, diag.message);
        suite->refusal = diag;
    } else {
        if (memcmp(output, suite->expected[probe - probes], BUFFER_BYTES) != 0)
            fail_on(config, probe, "the results differ");
        if (!stalls_add_up(config, &result))
            fail_on(config, probe, "the stalls do not add up to the cycles");
        effect = (struct effect){false, result.total.counters[CTR_cycles], result.note_count};
    }
    device_destroy(device);
    return effect;
}

static struct task_cost upload(void *config)
{
    return transfer_cost(config, TRANSFER_UPLOAD, BUFFER_BYTES);
}

/* Some keys act on the way to a kernel: this is how long the host waits for its input to arrive. */
static uint64_t upload_time(struct suite *suite, const struct config *config)
{
    suite->queue_config = *config;
    uint64_t start = suite->host_time;
    struct task *task = queue_submit(suite->queue, &(struct task_request){upload, .context = &suite->queue_config});
    queue_wait(suite->queue, task);
    suite->host_time = task_times(task).ended;
    task_release(task);
    return suite->host_time - start;
}

/* Half and double, or for a choice every other one. Nothing doubles to one. */
static uint32_t list_changes(const struct config_field *field, uint64_t value, uint64_t changes[MAX_CHANGES])
{
    uint32_t count = 0;
    if (field_is_choice(field)) {
        for (uint64_t choice = 0; count < MAX_CHANGES && value_in_range(field, choice); choice++)
            if (choice != value)
                changes[count++] = choice;
        return count;
    }
    changes[count++] = value ? 2 * value : 1;
    if (value)
        changes[count++] = value / 2;
    return count;
}

/* An invalid config must be refused with a key's name, and leaves this one as it was. */
static bool try_value(struct config *config, const struct config_field *field, uint64_t value)
{
    struct diag diag;
    struct config changed = *config;
    *field_member(&changed, field) = value;
    if (!config_validate(&changed, &diag)) {
        assert_true(names_a_key(diag.message));
        return false;
    }
    *config = changed;
    return true;
}

/* Every order of magnitude is as likely, and so are powers of two and the ends of the range. */
static uint64_t random_value(const struct config_field *field, uint64_t *seed)
{
    if (field_is_choice(field))
        return next_random(seed) % MAX_CHANGES;
    uint64_t power = field->greatest;
    while (power & (power - 1))
        power &= power - 1;
    power >>= next_random(seed) % (lowest_bit(power) + 1);
    switch (next_random(seed) % 8) {
    case 0: return field->least;
    case 1: return field->greatest;
    case 2:
    case 3:
    case 4: return power;
    default: return power + next_random(seed) % power;
    }
}

/* Gives the keys that a refusal names their usual values. False if none could change. */
static bool take_advice(struct config *config, const struct config *usual, const char *refusal)
{
    bool changed = false;
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        if (strstr(refusal, field->key) && field_value(config, field) != field_value(usual, field))
            changed |= try_value(config, field, field_value(usual, field));
    return changed;
}

/* Half of them are too small for their launch at first. Nearly all take it once the cause that they name is undone. */
static void random_configs_keep_results(void **state)
{
    struct suite *suite = *state;
    const char *asked = getenv("SIMTLAB_CONFIGS");
    uint64_t count = asked ? strtoull(asked, NULL, 10) : USUAL_RANDOM_CONFIGS, refusals = 0, finished = 0;
    for (uint64_t number = 0; number < count; number++) {
        uint64_t seed = number;
        const struct config *usual = &suite->chips[next_random(&seed) % COUNT_OF(families)];
        struct config config = *usual;
        for (uint64_t changes = next_random(&seed) % (2 * CONFIG_FIELD_COUNT); changes--;) {
            const struct config_field *field = &config_fields[next_random(&seed) % CONFIG_FIELD_COUNT];
            try_value(&config, field, random_value(field, &seed));
        }
        bool is_refused;
        do {
            is_refused = run_checked(suite, &config, &probes[number % COUNT_OF(probes)]).is_refused;
            refusals += is_refused;
        } while (is_refused && take_advice(&config, usual, suite->refusal.message));
        finished += !is_refused;
    }
    assert_in_range(finished, count * 3 / 4, count);
    assert_true(refusals > count / 10);
}

static void halved_and_doubled_keys_keep_results(void **state)
{
    struct suite *suite = *state;
    uint64_t seed = 0, changes[MAX_CHANGES];
    for (const struct config *chip = suite->chips; chip < suite->chips + COUNT_OF(families); chip++) {
        for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++) {
            for (uint32_t i = list_changes(field, field_value(chip, field), changes); i-- > 0;) {
                struct config config = *chip;
                if (try_value(&config, field, changes[i]))
                    run_checked(suite, &config, &probes[next_random(&seed) % COUNT_OF(probes)]);
            }
        }
    }
}

/* A small chip and what the probes do on it. */
struct baseline {
    struct config config;
    struct effect effects[COUNT_OF(probes)];
};

/* After one of each family come those with random choices, since some keys matter only under one. */
static void make_baseline(struct suite *suite, uint64_t number, struct baseline *baseline)
{
    struct diag diag;
    struct config *config = &baseline->config;
    *config = suite->chips[number % COUNT_OF(families)];
    for (size_t i = 0; i < COUNT_OF(miniature); i++)
        assert_true(config_set(config, miniature[i][0], miniature[i][1], &diag));
    assert_true(config_validate(config, &diag));
    uint64_t seed = number;
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        while (number >= COUNT_OF(families) && field_is_choice(field) &&
               !try_value(config, field, random_value(field, &seed)))
            continue;
    for (size_t p = 0; p < COUNT_OF(probes); p++)
        baseline->effects[p] = run_checked(suite, config, &probes[p]);
}

static bool matters_on(struct suite *suite, const struct baseline *baseline, const struct config_field *field)
{
    uint64_t changes[MAX_CHANGES];
    uint32_t count = list_changes(field, field_value(&baseline->config, field), changes);
    for (size_t p = 0; p < COUNT_OF(probes); p++) {
        for (uint32_t i = 0; i < count; i++) {
            struct config config = baseline->config;
            if (!try_value(&config, field, changes[i]))
                continue;
            struct effect effect = run_checked(suite, &config, &probes[p]);
            if (memcmp(&effect, &baseline->effects[p], sizeof effect) != 0 ||
                (p == 0 && upload_time(suite, &config) != upload_time(suite, &baseline->config)))
                return true;
        }
    }
    return false;
}

/* These describe no hardware, and the tests of plug-ins use them. */
static bool is_for_plugins(const struct config_field *field)
{
    return strncmp(field->key, "plugin.", strlen("plugin.")) == 0;
}

static void every_key_affects_some_kernel(void **state)
{
    enum { MAX_BASELINES = 24 };
    bool matters[CONFIG_FIELD_COUNT] = {false};
    size_t left = 0;
    for (size_t f = 0; f < CONFIG_FIELD_COUNT; f++)
        left += !(matters[f] = is_for_plugins(&config_fields[f]));
    for (uint64_t number = 0; left && number < MAX_BASELINES; number++) {
        struct baseline baseline;
        make_baseline(*state, number, &baseline);
        for (size_t f = 0; f < CONFIG_FIELD_COUNT; f++)
            if (!matters[f])
                left -= matters[f] = matters_on(*state, &baseline, &config_fields[f]);
    }
    for (size_t f = 0; f < CONFIG_FIELD_COUNT; f++)
        if (!matters[f])
            print_error(
                "%s changes nothing: use it in the model, or give tests/parameters/kernels.cu a kernel for it\n",
                config_fields[f].key);
    assert_int_equal(left, 0);
}

/* The file's declarations and one kernel. Parsing all of it for each launch would be most of the test's time. */
static char *extract_kernel(const char *ptx, const char *kernel)
{
    char opening[64], *extract = NULL;
    snprintf(opening, sizeof opening, ".entry %s(", kernel);
    const char *start = strstr(ptx, opening);
    assert_non_null(start);
    assert_true(asprintf(&extract, "%.*s%.*s\n}\n", (int)(strstr(ptx, ".visible .entry") - ptx), ptx,
                         (int)(strstr(start, "\n}\n") - start), start) > 0);
    return extract;
}

static int prepare(void **state)
{
    struct diag diag;
    static struct suite lasting; /* as a queue does */
    struct suite *suite = *state = &lasting;
    const char *source = getenv("SIMTLAB_SOURCE");
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/parameters/kernels.ptx", source ? source : ".");
    size_t size;
    char *ptx = file_read(path, MAX_FILE_BYTES, &size, &diag);
    assert_non_null(ptx);
    for (size_t p = 0; p < COUNT_OF(probes); p++)
        suite->ptx[p] = extract_kernel(ptx, probes[p].kernel);
    free(ptx);
    for (size_t i = 0; i < COUNT_OF(suite->input); i++)
        suite->input[i] = (uint32_t)scramble(i + 1);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        assert_true(config_load(&suite->chips[i], families[i], &diag));
    suite->queue_config = suite->chips[0];
    suite->queue = queue_create(&suite->queue_config, &diag);
    assert_non_null(suite->queue);
    for (size_t p = 0; p < COUNT_OF(probes); p++) {
        struct launch_result result;
        const void *output = NULL;
        struct device *device = device_create(&suite->chips[0], &diag);
        *device_options(device) = (struct device_options){.functional = true, .threads = 1};
        if (launch_probe(suite, device, &probes[p], &result, &output, &diag))
            memcpy(suite->expected[p], output, BUFFER_BYTES);
        else
            fail_msg("%s", diag.message);
        device_destroy(device);
    }
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_configs_keep_results),
        cmocka_unit_test(halved_and_doubled_keys_keep_results),
        cmocka_unit_test(every_key_affects_some_kernel),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
