/* arguments.h: what the library hands to its kernels, one struct for each. Read as C and as CUDA.
 * Pointers are the device's. Arguments have been checked, and no size is 0 unless a comment allows it. */
#ifndef FRONTEND_CUBLAS_ARGUMENTS_H
#define FRONTEND_CUBLAS_ARGUMENTS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    BLOCK_THREADS = 256,
    MAX_PARTIALS = 256, /* of a reduction, whose last block takes one for each thread */
    PARTIAL_BYTES = 24, /* at most */
    TILE_LANES = 32,    /* gemv, ger and geam have blocks of TILE_LANES by TILE_ROWS threads */
    TILE_ROWS = BLOCK_THREADS / TILE_LANES,
    GEMM_TILE = 64, /* the side of a block's square of C */
};

/* In device memory, or else in the low bytes of `bits`. */
struct scalar {
    const void *pointer;
    uint64_t bits;
};

/* `start` is element 0, which with a negative step lies last in memory. */
struct vector {
    void *start;
    int64_t step;
};

/* Column-major as stored. In a batch, `start` is either the first matrix or an array of pointers. */
struct matrix {
    void *start;
    int64_t leading, batch_stride;
    bool is_transposed;
};

struct map_arguments {
    int64_t n;
    struct vector x, y;
    struct scalar alpha, beta;
};

/* The first launch leaves a partial for each block, and a second one, with `partial_count` set, combines them. A
 * launch of one block writes the result. `n` may be 0. */
struct reduce_arguments {
    int64_t n;
    struct vector x, y;
    void *partials, *result;
    uint32_t partial_count;
};

/* For gemv, and for ger, which has no beta. The matrix is m by n as stored. */
struct matrix_vector_arguments {
    int32_t m, n;
    struct matrix a;
    struct vector x, y;
    struct scalar alpha, beta;
};

/* For gemm, where k may be 0, and for geam, which has no k and no batch. */
struct matrix_arguments {
    int32_t m, n, k;
    struct matrix a, b, c;
    struct scalar alpha, beta;
    int64_t first_in_batch; /* the others are the layers of the grid */
    bool has_pointer_arrays, has_half_scalars;
};

#endif
