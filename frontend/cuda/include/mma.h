/* mma.h: nvcuda::wmma for half and nv_bfloat16, in the shapes 16x16x16, 32x8x16 and 8x32x16. */
#ifndef SIMTLAB_MMA_H
#define SIMTLAB_MMA_H
#pragma GCC system_header

#include "cuda_bf16.h"
#include "cuda_fp16.h"

namespace nvcuda
{
namespace wmma
{

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

template <class _T, int _Count> struct __align__(4) __elements
{
    typedef _T element_type, storage_element_type;
    enum { num_elements = _Count, num_storage_elements = _Count };
    _T x[_Count];
};

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void> struct fragment;

template <class _T, int _Count>
SIMTLAB_DEVICE void fill_fragment(__elements<_T, _Count> &to, typename __elements<_T, _Count>::element_type value)
{
    for (int i = 0; i < _Count; i++)
        to.x[i] = value;
}

/* Clang's builtins take a fragment as an array of registers, and the layouts as constants. */
template <class _Register, class _Fragment> struct __registers {
    _Register at[sizeof(_Fragment) / sizeof(_Register)];
};

template <class _Register, class _Fragment>
SIMTLAB_DEVICE __registers<_Register, _Fragment> __unpack(const _Fragment &from)
{
    return __builtin_bit_cast(__registers<_Register, _Fragment>, from);
}

#define SIMTLAB_LOAD(Register, builtin, is_by_column)                      \
    ({                                                                     \
        auto loaded = __unpack<Register>(to);                              \
        builtin(loaded.at, (const Register *)from, leading, is_by_column); \
        __builtin_memcpy(to.x, loaded.at, sizeof loaded);                  \
    })

#define SIMTLAB_INPUT(use, m, n, T, count, Layout, is_by_column, builtin)                                         \
    template <> struct fragment<use, m, n, 16, T, Layout> : __elements<T, count> {                                \
    };                                                                                                            \
    SIMTLAB_DEVICE void load_matrix_sync(fragment<use, m, n, 16, T, Layout> &to, const T *from, unsigned leading) \
    {                                                                                                             \
        SIMTLAB_LOAD(int, builtin, is_by_column);                                                                 \
    }
#define SIMTLAB_INPUTS(m, n, T, a_count, b_count, prefix)                  \
    SIMTLAB_INPUT(matrix_a, m, n, T, a_count, row_major, 0, prefix##_ld_a) \
    SIMTLAB_INPUT(matrix_a, m, n, T, a_count, col_major, 1, prefix##_ld_a) \
    SIMTLAB_INPUT(matrix_b, m, n, T, b_count, row_major, 0, prefix##_ld_b) \
    SIMTLAB_INPUT(matrix_b, m, n, T, b_count, col_major, 1, prefix##_ld_b)

#define SIMTLAB_ACCUMULATOR(m, n, T, Register, load, store)                                                        \
    template <> struct fragment<accumulator, m, n, 16, T> : __elements<T, 8> {                                     \
    };                                                                                                             \
    SIMTLAB_DEVICE void load_matrix_sync(fragment<accumulator, m, n, 16, T> &to, const T *from, unsigned leading,  \
                                         layout_t layout)                                                          \
    {                                                                                                              \
        layout == mem_col_major ? SIMTLAB_LOAD(Register, load, 1) : SIMTLAB_LOAD(Register, load, 0);               \
    }                                                                                                              \
    SIMTLAB_DEVICE void store_matrix_sync(T *to, const fragment<accumulator, m, n, 16, T> &from, unsigned leading, \
                                          layout_t layout)                                                         \
    {                                                                                                              \
        auto stored = __unpack<Register>(from);                                                                    \
        layout == mem_col_major ? store((Register *)to, stored.at, leading, 1)                                     \
                                : store((Register *)to, stored.at, leading, 0);                                    \
    }

#define SIMTLAB_PRODUCT(m, n, In, Out, Register, builtin)                                                   \
    template <class _ALayout, class _BLayout>                                                               \
    SIMTLAB_DEVICE void mma_sync(                                                                           \
        fragment<accumulator, m, n, 16, Out> &d, const fragment<matrix_a, m, n, 16, In, _ALayout> &a,       \
        const fragment<matrix_b, m, n, 16, In, _BLayout> &b, const fragment<accumulator, m, n, 16, Out> &c) \
    {                                                                                                       \
        auto in_a = __unpack<int>(a);                                                                       \
        auto in_b = __unpack<int>(b);                                                                       \
        auto in_c = __unpack<Register>(c), sum = in_c;                                                      \
        builtin(sum.at, in_a.at, in_b.at, in_c.at,                                                          \
                2 * __is_same(_ALayout, col_major) + __is_same(_BLayout, col_major), 0);                    \
        __builtin_memcpy(d.x, sum.at, sizeof sum);                                                          \
    }

#define SIMTLAB_SHAPE(m, n, shape)                                                                \
    SIMTLAB_INPUTS(m, n, half, 16, 16, __hmma_##shape)                                            \
    SIMTLAB_INPUTS(m, n, nv_bfloat16, m / 2, n / 2, __mma_bf16_##shape)                           \
    SIMTLAB_ACCUMULATOR(m, n, half, int, __hmma_##shape##_ld_c_f16, __hmma_##shape##_st_c_f16)    \
    SIMTLAB_ACCUMULATOR(m, n, float, float, __hmma_##shape##_ld_c_f32, __hmma_##shape##_st_c_f32) \
    SIMTLAB_PRODUCT(m, n, half, half, int, __hmma_##shape##_mma_f16f16)                           \
    SIMTLAB_PRODUCT(m, n, half, float, float, __hmma_##shape##_mma_f32f32)                        \
    SIMTLAB_PRODUCT(m, n, nv_bfloat16, float, float, __mma_bf16_##shape##_mma_f32)
SIMTLAB_SHAPE(16, 16, m16n16k16)
SIMTLAB_SHAPE(32, 8, m32n8k16)
SIMTLAB_SHAPE(8, 32, m8n32k16)

} // namespace wmma
} // namespace nvcuda

#endif
