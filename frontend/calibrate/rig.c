#include "frontend/calibrate/rig.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"
#include "programs/microbenchmarks/arguments.h"

#define DRIVER_NAME "libcuda.so.1"
#define WITHOUT_GPU "\nRun this on a machine with an NVIDIA GPU and its driver, or give --from the measurements of one."

enum {
    LEAST_BYTES = 64 << 20,
    NOISE_BYTES = 1 << 20,
    FLOAT_ONE = 0x3f800000,
    FRACTION_BITS = 23,
    L2S_OF_WORDS = 5,
    NEWEST_TARGET = 90, /* that the PTX needs */
    LOG_SIZE = 1024,
};

static uint64_t capability_of(const struct measurements *device)
{
    return device->major * 10 + device->minor;
}

static bool start_driver(struct rig *rig, const char *driver, int32_t ordinal)
{
    int32_t count = 0;
    rig->gpu.library = dlopen(driver ? driver : DRIVER_NAME, RTLD_NOW);
    if (!rig->gpu.library)
        return driver ? diag_fail(rig->diag, DIAG_BAD_INPUT, "cannot load the --driver: %s", dlerror())
                      : diag_fail(rig->diag, DIAG_NOT_FOUND, "there is no GPU to measure: %s" WITHOUT_GPU, dlerror());
    if (!dlsym(rig->gpu.library, "cuInit"))
        return diag_fail(rig->diag, DIAG_BAD_INPUT, "'%s' is not a CUDA driver", driver ? driver : DRIVER_NAME);
    if (!RIG_CALL(rig, "start", cuInit, , 0) || !RIG_CALL(rig, "start", cuDeviceGetCount, , &count)) {
        diag_append(rig->diag, WITHOUT_GPU);
        return false;
    }
    if (ordinal >= count)
        return diag_fail(rig->diag, DIAG_BAD_INPUT, "there is no GPU %d: this machine has %d, counted from 0", ordinal,
                         count);
    return RIG_CALL(rig, "start", cuDeviceGet, , &rig->ordinal, ordinal) &&
           RIG_CALL(rig, "start", cuDevicePrimaryCtxRetain, , &rig->context, rig->ordinal) &&
           RIG_CALL(rig, "start", cuCtxSetCurrent, , rig->context);
}

static bool ask(struct rig *rig, CUdevice_attribute attribute, uint64_t *property)
{
    int32_t value = 0;
    bool answered = RIG_CALL(rig, "describe itself, which needs the driver of CUDA 11 or later", cuDeviceGetAttribute, ,
                             &value, attribute, rig->ordinal);
    *property = (uint32_t)value;
    return answered;
}

static bool describe(struct rig *rig, struct measurements *device)
{
    int32_t version = 0;
    size_t bytes = 0;
    bool described =
#define PROPERTY(name, attribute) ask(rig, CU_DEVICE_ATTRIBUTE_##attribute, &device->name) &&
#include "frontend/calibrate/properties.def"
#undef PROPERTY
        RIG_CALL(rig, "give its name", cuDeviceGetName, , device->device, sizeof device->device, rig->ordinal) &&
        RIG_CALL(rig, "give its driver's version", cuDriverGetVersion, , &version) &&
        RIG_CALL(rig, "give its memory's size", cuDeviceTotalMem, _v2, &bytes, rig->ordinal);
    device->cuda_version = (uint32_t)version;
    device->memory_bytes = bytes;
    return described;
}

static bool fill_with_noise(struct rig *rig, uint64_t bytes)
{
    uint32_t *noise = malloc(NOISE_BYTES);
    if (!noise)
        return diag_no_memory(rig->diag);
    for (uint32_t i = 0; i < NOISE_BYTES / sizeof *noise; i++)
        noise[i] = FLOAT_ONE | (uint32_t)(scramble(i) & low_bits(FRACTION_BITS));
    bool filled = RIG_CALL(rig, "fill memory", cuMemcpyHtoD, _v2, rig->words, noise, NOISE_BYTES);
    free(noise);
    for (uint64_t done = NOISE_BYTES; filled && done < bytes; done *= 2)
        filled =
            RIG_CALL(rig, "fill memory", cuMemcpyDtoD, _v2, rig->words + done, rig->words, min_u64(done, bytes - done));
    return filled;
}

static bool allocate(struct rig *rig)
{
    uint64_t bytes = bit(highest_bit(2 * max_u64(L2S_OF_WORDS * rig->device->l2_bytes, LEAST_BYTES) - 1));
    rig->word_count = bytes / sizeof(uint32_t);
    rig->evicting_words = rig->device->l2_bytes * 3 / 2 / sizeof(uint32_t);
    uint64_t words = rig->word_count + rig->evicting_words;
    return RIG_CALL(rig, "allocate memory", cuMemAlloc, _v2, &rig->words, words * sizeof(uint32_t)) &&
           fill_with_noise(rig, words * sizeof(uint32_t)) &&
           RIG_CALL(rig, "allocate memory", cuMemAlloc, _v2, &rig->timings, sizeof(struct timings)) &&
           RIG_CALL(rig, "make an event", cuEventCreate, , &rig->events[0], 0) &&
           RIG_CALL(rig, "make an event", cuEventCreate, , &rig->events[1], 0);
}

bool rig_open(struct rig *rig, const char *driver, int32_t ordinal, struct measurements *device, struct diag *diag)
{
    rig->diag = diag;
    rig->device = device;
    return start_driver(rig, driver, ordinal) && describe(rig, device) && allocate(rig);
}

/* The context takes everything that was made in it along. */
void rig_close(struct rig *rig)
{
    if (rig->context)
        GPU_CALL(&rig->gpu, cuDevicePrimaryCtxRelease, _v2)(rig->ordinal);
}

/* The module asks for no more than the group and the device have, so that an old driver can load it. */
static bool load(struct rig *rig, const struct benchmark *group, CUmodule *module)
{
    static const uint32_t targets[] = {NEWEST_TARGET, 80, 70, 60, 50, 35};
    uint32_t target = 0;
    while (target + 1 < COUNT_OF(targets) &&
           targets[target] > min_u64(capability_of(rig->device), max_u64(group->least_capability, 80)))
        target++;
    char *text = NULL, log[LOG_SIZE] = "";
    if (asprintf(&text, ".version %s\n.target sm_%u\n.address_size 64\n%s", target ? "7.0" : "8.0", targets[target],
                 group_ptx(group)) < 0)
        return diag_no_memory(rig->diag);
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)LOG_SIZE}; // NOLINT(performance-no-int-to-ptr): the API's way with numbers
    bool loaded = RIG_CALL(rig, "load the PTX", cuModuleLoadDataEx, , module, text, COUNT_OF(options), options, values);
    if (!loaded && *log)
        diag_append(rig->diag, "\n%s", log);
    free(text);
    return loaded;
}

bool rig_find_kernel(struct rig *rig, const char *group, const char *name, CUfunction *kernel)
{
    const struct benchmark *row = benchmarks;
    CUmodule *module = rig->modules;
    for (; !row->group || strcmp(row->group, group) != 0; row++)
        module += row->group != NULL;
    return (*module || load(rig, row, module)) &&
           RIG_CALL(rig, "find a kernel", cuModuleGetFunction, , kernel, *module, name);
}

bool rig_can_run(const struct rig *rig, const struct benchmark *benchmark)
{
    const struct measurements *device = rig->device;
    return benchmark_group(benchmark)->least_capability <= capability_of(device) &&
           benchmark->threads <= device->threads_per_block &&
           (uint64_t)benchmark->blocks_per_sm * benchmark->threads <= device->threads_per_sm &&
           benchmark->blocks_per_sm * device->sms <= MAX_TIMED_BLOCKS &&
           (!benchmark->fills_sm || 2 * device->shared_per_block > device->shared_per_sm);
}
