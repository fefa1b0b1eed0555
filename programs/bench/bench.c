#include "programs/bench/bench.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "programs/bench/constants.h"

enum { MAX_LENGTH = 1 << 30, MAX_SIDE = 1 << 15, MAX_BODIES = 1 << 20 };

void bench_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(EXIT_ERROR);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static uint32_t hash(size_t i, uint32_t seed)
{
    uint32_t h = ((uint32_t)i + 1) * 2654435761U + seed * 40503U;
    h = (h ^ h >> 15) * 2246822519U;
    return h ^ h >> 13;
}

/* In (0, 1]. */
static float input_float(size_t i, uint32_t seed)
{
    return (float)(hash(i, seed) % 4096 + 1) / 4096;
}

static void *add_zeros(struct problem *problem, size_t count)
{
    void *words = calloc(count, WORD_BYTES);
    if (!words)
        bench_fail("out of memory");
    problem->buffers[problem->buffer_count++] = (struct host_buffer){words, count};
    return words;
}

static void add_floats(struct problem *problem, size_t count, uint32_t seed)
{
    float *words = add_zeros(problem, count);
    for (size_t i = 0; i < count; i++)
        words[i] = input_float(i, seed);
}

static void add_integers(struct problem *problem, size_t count)
{
    uint32_t *words = add_zeros(problem, count);
    for (size_t i = 0; i < count; i++)
        words[i] = hash(i, 0) % 65536 + 1;
}

/* Odd, so that samples do not line up with power-of-two rows or blocks. */
static size_t sample_step(size_t count, size_t samples)
{
    return count / samples | 1;
}

/* False for NaN. */
static bool within(double got, double want, double tolerance)
{
    return fabs(got - want) <= tolerance;
}

static void fill_saxpy(struct problem *problem, size_t n)
{
    add_floats(problem, n, 1);
    add_floats(problem, n, 2);
}

/* The inputs have few enough digits for the result to be exact. */
static bool check_saxpy(const struct problem *problem)
{
    const float *x = problem->buffers[0].words, *y = problem->buffers[1].words;
    for (size_t i = 0; i < (size_t)problem->size; i++)
        if (y[i] != SAXPY_A * x[i] + input_float(i, 2))
            return false;
    return true;
}

static void fill_sgemm(struct problem *problem, size_t n)
{
    add_floats(problem, n * n, 1);
    add_floats(problem, n * n, 2);
    add_zeros(problem, n * n);
}

static bool check_sgemm(const struct problem *problem)
{
    const float *a = problem->buffers[0].words, *b = problem->buffers[1].words, *c = problem->buffers[2].words;
    size_t n = (size_t)problem->size;
    for (size_t i = 0; i < n * n; i += sample_step(n * n, 1024)) {
        double want = 0;
        for (size_t k = 0; k < n; k++)
            want += (double)a[i / n * n + k] * b[k * n + i % n];
        if (!within(c[i], want, 1e-4 * want))
            return false;
    }
    return true;
}

static void fill_reduce(struct problem *problem, size_t n)
{
    add_integers(problem, n);
    add_zeros(problem, problem->blocks);
}

static bool check_reduce(const struct problem *problem)
{
    const uint32_t *in = problem->buffers[0].words, *sums = problem->buffers[1].words;
    size_t n = (size_t)problem->size;
    for (size_t start = 0; start < n; start += BLOCK) {
        uint32_t want = 0;
        for (size_t i = start; i < start + BLOCK && i < n; i++)
            want += in[i];
        if (sums[start / BLOCK] != want)
            return false;
    }
    return true;
}

static void fill_mandelbrot(struct problem *problem, size_t n)
{
    add_zeros(problem, n * n);
}

static uint32_t escape_time(float real, float imaginary)
{
    float x = 0, y = 0;
    uint32_t count = 0;
    for (; count < MAX_ITER && x * x + y * y <= 4.0F; count++) {
        float next_x = x * x - y * y + real;
        y = 2.0F * x * y + imaginary;
        x = next_x;
    }
    return count;
}

/* Fused and unfused multiply-add disagree near the set's edge, so 1% of samples may differ. */
static bool check_mandelbrot(const struct problem *problem)
{
    const uint32_t *out = problem->buffers[0].words;
    size_t n = (size_t)problem->size, samples = 0, wrong = 0;
    float step = 3.0F / (float)n;
    for (size_t i = 0; i < n * n; i += sample_step(n * n, 16384), samples++) {
        size_t row = i / n, column = i % n;
        wrong += out[i] != escape_time((float)column * step - 2.0F, (float)row * step - 1.5F);
    }
    return wrong * 100 <= samples;
}

/* Four floats per body: x, y, z, mass in; ax, ay, az, 0 out. */
static void fill_nbody(struct problem *problem, size_t n)
{
    add_floats(problem, 4 * n, 1);
    add_zeros(problem, 4 * n);
}

static bool check_body(const float *bodies, size_t n, size_t i, const float *acceleration)
{
    double want[3] = {0, 0, 0}, magnitude = 0;
    for (size_t j = 0; j < n; j++) {
        double distance[3], squared = SOFTENING, mass = bodies[4 * j + 3];
        for (size_t k = 0; k < 3; k++) {
            distance[k] = bodies[4 * j + k] - bodies[4 * i + k];
            squared += distance[k] * distance[k];
        }
        for (size_t k = 0; k < 3; k++)
            want[k] += distance[k] * mass / (squared * sqrt(squared));
        magnitude += mass / squared;
    }
    for (size_t k = 0; k < 3; k++)
        if (!within(acceleration[k], want[k], 1e-4 * magnitude))
            return false;
    return true;
}

static bool check_nbody(const struct problem *problem)
{
    const float *bodies = problem->buffers[0].words, *accelerations = problem->buffers[1].words;
    size_t n = (size_t)problem->size;
    for (size_t i = 0; i < n; i += sample_step(n, 128))
        if (!check_body(bodies, n, i, &accelerations[4 * i]))
            return false;
    return true;
}

static void fill_histogram(struct problem *problem, size_t n)
{
    add_integers(problem, n);
    add_zeros(problem, BINS);
}

static bool check_histogram(const struct problem *problem)
{
    const uint32_t *in = problem->buffers[0].words;
    uint32_t want[BINS] = {0};
    for (size_t i = 0; i < (size_t)problem->size; i++)
        want[in[i] % BINS]++;
    return memcmp(problem->buffers[1].words, want, sizeof want) == 0;
}

static const struct benchmark {
    const char *name;
    uint32_t dimensions, items_per_block; /* along each dimension */
    int32_t max_size;
    void (*fill)(struct problem *problem, size_t n);
    bool (*check)(const struct problem *problem);
} benchmarks[] = {
    {"saxpy", 1, BLOCK, MAX_LENGTH, fill_saxpy, check_saxpy},
    {"sgemm", 2, TILE, MAX_SIDE, fill_sgemm, check_sgemm},
    {"reduce", 1, BLOCK, MAX_LENGTH, fill_reduce, check_reduce},
    {"mandelbrot", 2, TILE, MAX_SIDE, fill_mandelbrot, check_mandelbrot},
    {"nbody", 1, BLOCK, MAX_BODIES, fill_nbody, check_nbody},
    {"histogram", 1, (BLOCK * ITEMS_PER_THREAD), MAX_LENGTH, fill_histogram, check_histogram},
};

static const struct benchmark *find_benchmark(const char *name)
{
    for (size_t i = 0; i < sizeof benchmarks / sizeof *benchmarks; i++)
        if (strcmp(name, benchmarks[i].name) == 0)
            return &benchmarks[i];
    bench_fail("the benchmarks are saxpy, sgemm, reduce, mandelbrot, nbody and histogram, not '%s'", name);
}

struct problem problem_create(const char *name, const char *size)
{
    const struct benchmark *benchmark = find_benchmark(name);
    int32_t multiple = benchmark->dimensions == 2 ? TILE : 1;
    char *end = NULL;
    int64_t n = strtoll(size, &end, 10);
    if (*end || n < 1 || n > benchmark->max_size || n % multiple)
        bench_fail("the size must be %d to %d in steps of %d", multiple, benchmark->max_size, multiple);
    struct problem problem = {.name = name,
                              .size = (int32_t)n,
                              .dimensions = benchmark->dimensions,
                              .blocks = ((uint32_t)n + benchmark->items_per_block - 1) / benchmark->items_per_block,
                              .block_side = benchmark->dimensions == 2 ? TILE : BLOCK,
                              .check = benchmark->check};
    benchmark->fill(&problem, (size_t)n);
    return problem;
}

/* FNV-1a, a word at a time. */
static uint64_t checksum(const struct host_buffer *buffer)
{
    const uint32_t *words = buffer->words;
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < buffer->count; i++)
        sum = (sum ^ words[i]) * UINT64_C(0x100000001b3);
    return sum;
}

int problem_finish(struct problem *problem, double seconds)
{
    bool right = problem->check(problem);
    printf("name=%s size=%d kernel_seconds=%.6f checksum=%016" PRIx64 " result=%s\n", problem->name, problem->size,
           seconds, checksum(&problem->buffers[problem->buffer_count - 1]), right ? "ok" : "MISMATCH");
    for (uint32_t i = 0; i < problem->buffer_count; i++)
        free(problem->buffers[i].words);
    return right ? EXIT_SUCCESS : EXIT_MISMATCH;
}

char *problem_read_kernel(const struct problem *problem, const char *folder, const char *extension)
{
    char path[PATH_MAX], *text = NULL;
    size_t capacity = 0;
    snprintf(path, sizeof path, "%s/%s.%s", folder, problem->name, extension);
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        bench_fail("cannot read %s", path);
    fclose(file);
    return text;
}
