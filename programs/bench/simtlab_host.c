/* Runs one benchmark on libsimtlab, timed from launch to completion after a one-block warm-up. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "programs/bench/bench.h"
#include "sim/simtlab.h"

struct host {
    simtlab_gpu *gpu;
    simtlab_module *module;
    simtlab_address buffers[MAX_BUFFERS];
};

static void must(const struct host *host, simtlab_status status)
{
    if (status != SIMTLAB_OK)
        bench_fail("%s", simtlab_error(host->gpu));
}

static struct host open_host(const char *config, const char *mode, const char *threads)
{
    char *end = NULL;
    uint64_t thread_count = strtoull(threads, &end, 10);
    simtlab_engine engine = !strcmp(mode, "jit")           ? SIMTLAB_ENGINE_JIT
                            : !strcmp(mode, "interpreter") ? SIMTLAB_ENGINE_INTERPRETER
                                                           : SIMTLAB_ENGINE_AUTO;
    bool functional = engine != SIMTLAB_ENGINE_AUTO || strcmp(mode, "functional") == 0;
    if (*end || (!functional && strcmp(mode, "timing") != 0))
        bench_fail("MODE is functional, interpreter, jit or timing, and THREADS is a number");
    struct host host = {.gpu = simtlab_create()};
    if (!host.gpu)
        bench_fail("out of memory");
    must(&host, simtlab_configure(host.gpu, config));
    must(&host, simtlab_set_option(host.gpu, SIMTLAB_FUNCTIONAL, functional));
    must(&host, simtlab_set_option(host.gpu, SIMTLAB_THREADS, thread_count));
    must(&host, simtlab_set_option(host.gpu, SIMTLAB_ENGINE, engine));
    return host;
}

static void upload(struct host *host, const struct problem *problem, const char *folder)
{
    char *ptx = problem_read_kernel(problem, folder, "ptx");
    must(host, simtlab_load(host->gpu, problem->name, ptx, strlen(ptx), &host->module));
    free(ptx);
    for (uint32_t i = 0; i < problem->buffer_count; i++) {
        size_t bytes = problem->buffers[i].count * WORD_BYTES;
        must(host, simtlab_alloc(host->gpu, NULL, bytes, &host->buffers[i]));
        must(host, simtlab_write(host->gpu, host->buffers[i], problem->buffers[i].words, bytes));
    }
}

static double launch(const struct host *host, const struct problem *problem, int32_t size, uint32_t blocks)
{
    bool square = problem->dimensions == 2;
    const simtlab_dim3 grid = {blocks, square ? blocks : 1, 1};
    const simtlab_dim3 block = {problem->block_side, square ? problem->block_side : 1, 1};
    const void *args[1 + MAX_BUFFERS] = {&size, &host->buffers[0], &host->buffers[1], &host->buffers[2]};
    double start = seconds_now();
    must(host, simtlab_launch(host->gpu, host->module, problem->name, grid, block, 0, args, 1 + problem->buffer_count));
    return seconds_now() - start;
}

static void print_counter(const struct host *host, const char *name)
{
    uint64_t value = 0;
    simtlab_status status = simtlab_counter(host->gpu, name, &value);
    if (status == SIMTLAB_NOT_MODELLED)
        return;
    must(host, status);
    printf("%s=%" PRIu64 " ", name, value);
}

int main(int argc, char **argv)
{
    if (argc != 7)
        bench_fail("usage: %s FOLDER NAME SIZE CONFIG MODE THREADS", argv[0]);
    struct host host = open_host(argv[4], argv[5], argv[6]);
    struct problem problem = problem_create(argv[2], argv[3]);
    upload(&host, &problem, argv[1]);
    launch(&host, &problem, 0, 1);
    double seconds = launch(&host, &problem, problem.size, problem.blocks);
    uint32_t last = problem.buffer_count - 1;
    const struct host_buffer *output = &problem.buffers[last];
    must(&host, simtlab_read(host.gpu, output->words, host.buffers[last], output->count * WORD_BYTES));
    print_counter(&host, "cycles");
    print_counter(&host, "warp_instructions");
    simtlab_destroy(host.gpu);
    return problem_finish(&problem, seconds);
}
