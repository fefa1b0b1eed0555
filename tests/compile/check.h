/* check.h: how these programs report. Each builds with nvcc too, and should pass on a real GPU. */
#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime.h>

static int checks, failures;

#define EXPECT(condition, ...)                                    \
    do {                                                          \
        checks++;                                                 \
        if (!(condition) && failures++ < 40) {                    \
            printf("line %d: %s is false", __LINE__, #condition); \
            printf("; " __VA_ARGS__);                             \
            printf("\n");                                         \
        }                                                         \
    } while (0)

static inline void finish_kernels(void)
{
    cudaError_t launched = cudaGetLastError(), ran = cudaDeviceSynchronize();
    if (launched || ran) {
        printf("%s\n", cudaGetErrorString(launched ? launched : ran));
        exit(1);
    }
}

/* Zeroed, and visible on both sides. */
static inline void *managed(size_t bytes)
{
    void *memory = NULL;
    cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal);
    cudaMemset(memory, 0, bytes);
    finish_kernels();
    return memory;
}

/* Seeded, in [0, 1). */
static inline double uniform(void)
{
    static unsigned long long state = 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(state >> 11) * 0x1p-53;
}

static inline int verdict(void)
{
    printf("%d checks, %d failed\n", checks, failures);
    return failures != 0;
}
