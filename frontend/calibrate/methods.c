/* Times one benchmark. Every result is the difference between a long run and a brief one, after a run that warms the
 * caches, so that what a run pays only once drops out. */
#include <stdlib.h>

#include "frontend/calibrate/rig.h"
#include "isa/bits.h"
#include "programs/microbenchmarks/arguments.h"

enum {
    LONG_RUN = 3,                /* brief ones */
    HEAD_START_CYCLES = 1 << 20, /* in which the host queues the work that is to be timed */
    PREPARED_WORDS = 1 << 19,
    PREPARING_THREADS = 256,
    TEXEL_BYTES_AT_MOST = 16,
};

struct trial {
    struct rig *rig;
    const struct benchmark *benchmark;
    CUfunction kernel;
    struct arguments arguments;
    uint32_t shared_bytes;
    CUarray array;
    void *host;
};

static bool launch(struct rig *rig, CUfunction kernel, uint32_t blocks, uint32_t threads, uint32_t shared_bytes,
                   struct arguments arguments)
{
    return RIG_CALL(rig, "start a kernel", cuLaunchKernel, , kernel, blocks, 1, 1, threads, 1, 1, shared_bytes, NULL,
                    (void *[]){&arguments}, NULL);
}

static bool visit_words(struct trial *trial, const char *name, uint64_t first, uint64_t count)
{
    struct rig *rig = trial->rig;
    struct arguments arguments = {.words = rig->words, .timings = rig->timings, .a = count, .b = first};
    CUfunction kernel;
    return rig_find_kernel(rig, "memory", name, &kernel) &&
           launch(rig, kernel, 4 * rig->device->sms, min_u64(PREPARING_THREADS, rig->device->threads_per_block), 0,
                  arguments);
}

static bool prepare_caches(struct trial *trial)
{
    enum start start = trial->benchmark->start;
    return start < EVICTED ||
           (visit_words(trial, "prepare_by_loads", trial->rig->word_count, trial->rig->evicting_words) &&
            (start == EVICTED ||
             visit_words(trial, start == STORED ? "prepare_by_stores" : "prepare_by_atomics", 0, PREPARED_WORDS)));
}

static uint32_t block_count(const struct trial *trial)
{
    return max_u64(trial->benchmark->blocks_per_sm * trial->rig->device->sms, 1);
}

static bool launch_benchmark(struct trial *trial, uint32_t blocks)
{
    return launch(trial->rig, trial->kernel, blocks, trial->benchmark->threads, trial->shared_bytes, trial->arguments);
}

/* The slowest block's cycles, over the steps of a turn. */
static bool run_steps(struct trial *trial, uint32_t turns, double *cycles)
{
    struct timings timings;
    uint32_t blocks = block_count(trial), most = 0;
    trial->arguments.turns = (int32_t)turns;
    if (!launch_benchmark(trial, blocks) ||
        !RIG_CALL(trial->rig, "finish a kernel", cuMemcpyDtoH, _v2, &timings, trial->rig->timings,
                  offsetof(struct timings, cycles) + blocks * sizeof *timings.cycles))
        return false;
    trial->arguments.first_turn += trial->arguments.advance * (int32_t)turns;
    for (uint32_t block = 0; block < blocks; block++)
        most = max_u64(most, timings.cycles[block]);
    *cycles = (double)most / (double)max_u64(timings.steps_per_turn, 1);
    return true;
}

static bool queue_one(struct trial *trial)
{
    struct rig *rig = trial->rig;
    size_t bytes = trial->benchmark->a;
    switch (trial->benchmark->method) {
    case UPLOADS: return RIG_CALL(rig, "copy", cuMemcpyHtoDAsync, _v2, rig->words, trial->host, bytes, NULL);
    case DOWNLOADS: return RIG_CALL(rig, "copy", cuMemcpyDtoHAsync, _v2, trial->host, rig->words, bytes, NULL);
    default: return launch_benchmark(trial, 1);
    }
}

static bool queue_work(struct trial *trial, uint32_t turns)
{
    bool queued = true;
    if (trial->benchmark->method == LONGER_KERNEL) {
        trial->arguments.turns = (int32_t)turns;
        return launch_benchmark(trial, 1);
    }
    if (trial->benchmark->method == MORE_BLOCKS) {
        queued = launch_benchmark(trial, turns * block_count(trial));
        trial->arguments.first_turn += (int32_t)(turns * block_count(trial));
        return queued;
    }
    for (uint32_t turn = 0; queued && turn < turns; turn++)
        queued = queue_one(trial);
    return queued;
}

static bool give_head_start(struct trial *trial)
{
    CUfunction spin;
    return trial->benchmark->method == MORE_CALLS ||
           (rig_find_kernel(trial->rig, "launch", "spin", &spin) &&
            launch(trial->rig, spin, 1, 1, 0, (struct arguments){.turns = HEAD_START_CYCLES}));
}

static bool run_between_events(struct trial *trial, uint32_t turns, double *nanoseconds)
{
    struct rig *rig = trial->rig;
    float milliseconds = 0;
    bool ran = give_head_start(trial) && RIG_CALL(rig, "record an event", cuEventRecord, , rig->events[0], NULL) &&
               queue_work(trial, turns) && RIG_CALL(rig, "record an event", cuEventRecord, , rig->events[1], NULL) &&
               RIG_CALL(rig, "finish its work", cuEventSynchronize, , rig->events[1]) &&
               RIG_CALL(rig, "time its work", cuEventElapsedTime, , &milliseconds, rig->events[0], rig->events[1]);
    *nanoseconds = milliseconds * 1e6;
    return ran;
}

static bool measure_once(struct trial *trial, double *result)
{
    const struct benchmark *benchmark = trial->benchmark;
    bool (*run)(struct trial *, uint32_t, double *) = benchmark->method == MORE_STEPS ? run_steps : run_between_events;
    uint32_t brief = benchmark->method == ONE_LAUNCH ? 0 : benchmark->turns;
    uint32_t longer = brief ? LONG_RUN * brief : benchmark->turns;
    double ignored, brief_time, longer_time;
    trial->arguments.first_turn = 0;
    if (!prepare_caches(trial) || !run(trial, benchmark->start == REPEATING ? 1 : brief, &ignored) ||
        !run(trial, brief, &brief_time) || !run(trial, longer, &longer_time))
        return false;
    *result = (longer_time - brief_time) / (longer - brief);
    return true;
}

static bool make_texture(struct trial *trial)
{
    struct rig *rig = trial->rig;
    enum texel texel = trial->benchmark->texel;
    CUDA_ARRAY_DESCRIPTOR shape = {TEXTURE_SIDE, TEXTURE_SIDE,
                                   texel == TEXEL_BYTES ? CU_AD_FORMAT_UNSIGNED_INT8 : CU_AD_FORMAT_FLOAT,
                                   texel == TEXEL_FLOAT ? 1 : 4};
    if (!RIG_CALL(rig, "make an array", cuArrayCreate, _v2, &trial->array, &shape))
        return false;
    size_t row_bytes = TEXTURE_SIDE * (texel == TEXEL_FLOATS ? TEXEL_BYTES_AT_MOST : sizeof(float));
    CUDA_MEMCPY2D texels = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                            .srcDevice = rig->words,
                            .srcPitch = row_bytes,
                            .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                            .dstArray = trial->array,
                            .WidthInBytes = row_bytes,
                            .Height = TEXTURE_SIDE};
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY, .res.array.hArray = trial->array};
    CUDA_TEXTURE_DESC sampler = {.addressMode = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP},
                                 .filterMode =
                                     trial->benchmark->filters ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT};
    CUtexObject texture = 0;
    bool made = RIG_CALL(rig, "fill an array", cuMemcpy2D, _v2, &texels) &&
                RIG_CALL(rig, "make a texture", cuTexObjectCreate, , &texture, &resource, &sampler, NULL);
    trial->arguments.texture = texture;
    return made;
}

/* It gets what the device's words hold, so an upload changes nothing. */
static bool make_host_buffer(struct trial *trial)
{
    struct rig *rig = trial->rig;
    size_t bytes = trial->benchmark->a;
    return (trial->benchmark->is_pageable ? (trial->host = malloc(bytes)) || diag_no_memory(rig->diag)
                                          : RIG_CALL(rig, "pin memory", cuMemAllocHost, _v2, &trial->host, bytes)) &&
           RIG_CALL(rig, "copy", cuMemcpyDtoH, _v2, trial->host, rig->words, bytes);
}

static bool set_up(struct trial *trial)
{
    struct rig *rig = trial->rig;
    const struct benchmark *benchmark = trial->benchmark;
    uint64_t cached_words = bit(highest_bit(max_u64(rig->device->l2_bytes / 3 / sizeof(uint32_t), 1)));
    trial->arguments = (struct arguments){
        .words = rig->words,
        .timings = rig->timings,
        .word_mask = (benchmark->start == REPEATING ? cached_words : rig->word_count) - 1,
        .advance = benchmark->start != REPEATING,
        .a = benchmark->a,
        .b = benchmark->b,
        .c = benchmark->c,
    };
    trial->shared_bytes = benchmark->fills_sm                    ? rig->device->shared_per_block
                          : benchmark_group(benchmark)->has_tile ? TILE_WORDS * sizeof(uint32_t)
                                                                 : 0;
    return rig_find_kernel(rig, benchmark_group(benchmark)->group, benchmark->kernel, &trial->kernel) &&
           RIG_CALL(rig, "give a kernel its shared memory", cuFuncSetAttribute, , trial->kernel,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int32_t)trial->shared_bytes) &&
           (!benchmark->texel || make_texture(trial)) && (benchmark->method < UPLOADS || make_host_buffer(trial));
}

static void tear_down(const struct trial *trial)
{
    const struct gpu *gpu = &trial->rig->gpu;
    if (trial->arguments.texture)
        GPU_CALL(gpu, cuTexObjectDestroy, )(trial->arguments.texture);
    if (trial->array)
        GPU_CALL(gpu, cuArrayDestroy, )(trial->array);
    if (trial->benchmark->is_pageable)
        free(trial->host);
    else if (trial->host)
        GPU_CALL(gpu, cuMemFreeHost, )(trial->host);
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool rig_measure(struct rig *rig, const struct benchmark *benchmark, uint32_t repeats, double *result)
{
    struct trial trial = {.rig = rig, .benchmark = benchmark};
    double results[MAX_REPEATS] = {0};
    bool measured = set_up(&trial);
    for (uint32_t i = 0; measured && i < repeats; i++)
        measured = measure_once(&trial, &results[i]);
    tear_down(&trial);
    if (!measured)
        diag_append(rig->diag, "\nThat was in the benchmark '%s'.", benchmark->name);
    qsort(results, repeats, sizeof *results, by_size);
    *result = results[repeats / 2];
    return measured;
}
