/* The kernels of cuBLAS. None uses atomics, so every sum has one order; and none uses shuffles or tensor cores, so
 * that they suit every chip. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "arguments.h"

#define DEVICE static __device__ __forceinline__
#define KERNEL(name, Arguments, ...)                                                       \
    extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) cublas_##name(Arguments p) \
    {                                                                                      \
        __VA_ARGS__(p);                                                                    \
    }

template <class T> DEVICE T read(scalar value)
{
    struct Items {
        T item[sizeof value.bits / sizeof(T)];
    };
    return value.pointer ? __ldg((const T *)value.pointer) : __builtin_bit_cast(Items, value.bits).item[0];
}

template <class T> DEVICE T &at(vector x, int64_t i)
{
    return ((T *)x.start)[i * x.step];
}

/* As stored, whether or not it is transposed. */
template <class T> DEVICE T &at(matrix a, int64_t row, int64_t column)
{
    return ((T *)a.start)[row + column * a.leading];
}

DEVICE int tiles(int size, int tile)
{
    return ((unsigned)size + tile - 1) / tile;
}

#define FOR_EACH_ELEMENT(i, n) \
    for (int64_t i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < (n); i += gridDim.x * BLOCK_THREADS)

template <class T> DEVICE void axpy(map_arguments p)
{
    T alpha = read<T>(p.alpha);
    if (alpha != 0)
        FOR_EACH_ELEMENT(i, p.n)
        {
            at<T>(p.y, i) += alpha * at<T>(p.x, i);
        }
}

template <class T> DEVICE void copy(map_arguments p)
{
    FOR_EACH_ELEMENT(i, p.n)
    {
        at<T>(p.y, i) = at<T>(p.x, i);
    }
}

template <class T> DEVICE void swap(map_arguments p)
{
    FOR_EACH_ELEMENT(i, p.n)
    {
        T x = at<T>(p.x, i), y = at<T>(p.y, i);
        at<T>(p.x, i) = y;
        at<T>(p.y, i) = x;
    }
}

template <class T> DEVICE void scal(map_arguments p)
{
    T alpha = read<T>(p.alpha);
    FOR_EACH_ELEMENT(i, p.n)
    {
        at<T>(p.x, i) *= alpha;
    }
}

template <class T> DEVICE void rot(map_arguments p)
{
    T cosine = read<T>(p.alpha), sine = read<T>(p.beta);
    FOR_EACH_ELEMENT(i, p.n)
    {
        T x = at<T>(p.x, i), y = at<T>(p.y, i);
        at<T>(p.x, i) = cosine * x + sine * y;
        at<T>(p.y, i) = cosine * y - sine * x;
    }
}

/* A reduction's state is all zeros for no elements. It can be made of() one, add() another, and give its result(). */
template <class T> struct Dot {
    T sum;
    DEVICE Dot of(reduce_arguments p, int64_t i)
    {
        return {at<T>(p.x, i) * at<T>(p.y, i)};
    }
    __device__ void add(Dot other)
    {
        sum += other.sum;
    }
    __device__ T result() const
    {
        return sum;
    }
};

template <class T> struct AbsoluteSum : Dot<T> {
    DEVICE AbsoluteSum of(reduce_arguments p, int64_t i)
    {
        return {{fabs(at<T>(p.x, i))}};
    }
};

/* Squares are summed in three ranges, each scaled so that it neither overflows nor vanishes (Blue's method). */
template <class T> struct Norm {
    static constexpr bool single = sizeof(T) == sizeof(float);
    static constexpr T SMALL = single ? 0x1p-63 : 0x1p-511, SCALE_UP = single ? 0x1p86 : 0x1p563;
    static constexpr T LARGE = single ? 0x1p47 : 0x1p486, SCALE_DOWN = single ? 0x1p-81 : 0x1p-538;
    T small, medium, large;

    DEVICE Norm of(reduce_arguments p, int64_t i)
    {
        T size = fabs(at<T>(p.x, i));
        bool is_small = size<SMALL, is_large = size> LARGE;
        T scaled = size * (is_small ? SCALE_UP : is_large ? SCALE_DOWN : 1), square = scaled * scaled;
        return {is_small ? square : 0, is_small || is_large ? 0 : square, is_large ? square : 0};
    }
    __device__ void add(Norm other)
    {
        small += other.small;
        medium += other.medium;
        large += other.large;
    }
    __device__ T result() const
    {
        if (large != 0)
            return sqrt(large + medium * SCALE_DOWN * SCALE_DOWN) / SCALE_DOWN;
        return medium != 0 ? sqrt(medium + small / SCALE_UP / SCALE_UP) : sqrt(small) / SCALE_UP;
    }
};

/* The first of the largest magnitudes, or with SIGN -1 of the smallest. A NaN loses to every number. */
template <class T, int SIGN> struct Extreme {
    T rank;
    int place; /* from 1 */

    DEVICE Extreme of(reduce_arguments p, int64_t i)
    {
        T x = at<T>(p.x, i);
        return {x == x ? SIGN * fabs(x) : -(T)INFINITY, (int)i + 1};
    }
    __device__ void add(Extreme other)
    {
        if (other.place && (!place || other.rank > rank || (other.rank == rank && other.place < place)))
            *this = other;
    }
    __device__ int result() const
    {
        return place;
    }
};

template <class State> DEVICE void reduce(reduce_arguments p)
{
    static_assert(sizeof(State) <= PARTIAL_BYTES && MAX_PARTIALS <= BLOCK_THREADS);
    __shared__ State states[BLOCK_THREADS];
    State *partials = (State *)p.partials, state = {};
    if (!p.partial_count)
        FOR_EACH_ELEMENT(i, p.n)
        {
            state.add(State::of(p, i));
        }
    else if (threadIdx.x < p.partial_count)
        state = partials[threadIdx.x];
#pragma nounroll
    for (unsigned half = BLOCK_THREADS / 2; half; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half)
            states[threadIdx.x] = state;
        __syncthreads();
        if (threadIdx.x < half)
            state.add(states[threadIdx.x + half]);
    }
    if (threadIdx.x == 0 && gridDim.x == 1)
        *(decltype(state.result()) *)p.result = state.result();
    else if (threadIdx.x == 0)
        partials[blockIdx.x] = state;
}

/* With beta 0 the old value is not read, so it may be anything. */
template <class Out, class T> DEVICE void update(Out &out, T product, T beta)
{
    out = Out(beta == 0 ? product : product + beta * T(out));
}

/* Lanes always run down a column. So PARTS threads share an element of y: a warp if A is transposed, and otherwise
 * one thread of each warp. */
template <class T, bool TRANSPOSED> DEVICE void gemv(matrix_vector_arguments p)
{
    constexpr int PARTS = TRANSPOSED ? TILE_LANES : TILE_ROWS, OUTPUTS = BLOCK_THREADS / PARTS;
    __shared__ T sums[OUTPUTS][PARTS + 1];
    int lane = threadIdx.x % TILE_LANES, warp = threadIdx.x / TILE_LANES;
    int part = TRANSPOSED ? lane : warp, own = TRANSPOSED ? warp : lane;
    int64_t output = (int64_t)blockIdx.x * OUTPUTS + own, terms = TRANSPOSED ? p.m : p.n;
    bool is_inside = output < (TRANSPOSED ? p.n : p.m);
    T alpha = read<T>(p.alpha), sum = 0;
    if (is_inside && alpha != 0)
        for (int64_t i = part; i < terms; i += PARTS)
            sum += (TRANSPOSED ? at<T>(p.a, i, output) : at<T>(p.a, output, i)) * at<T>(p.x, i);
    sums[own][part] = sum;
    __syncthreads();
    if (!is_inside || part != 0)
        return;
    for (int i = 1; i < PARTS; i++)
        sum += sums[own][i];
    update(at<T>(p.y, output), alpha * sum, read<T>(p.beta));
}

/* Blocks are numbered down each column of tiles in turn. */
struct Corner {
    int64_t row, column;
    __device__ Corner(int rows, int side)
        : row(blockIdx.x % tiles(rows, side) * side), column(blockIdx.x / tiles(rows, side) * side)
    {
    }
};

#define FOR_EACH_TILE_COLUMN(j) for (int j = threadIdx.x / TILE_LANES; j < TILE_LANES; j += TILE_ROWS)

template <class T> DEVICE void ger(matrix_vector_arguments p)
{
    const Corner corner(p.m, TILE_LANES);
    int64_t row = corner.row + threadIdx.x % TILE_LANES;
    T alpha = read<T>(p.alpha);
    if (row >= p.m || alpha == 0)
        return;
    T scaled = alpha * at<T>(p.x, row);
    FOR_EACH_TILE_COLUMN(j)
    {
        if (corner.column + j < p.n)
            at<T>(p.a, row, corner.column + j) += scaled * at<T>(p.y, corner.column + j);
    }
}

/* Adds factor times op(A) to the tile, which is indexed by column and row. Reads go down A's stored columns. */
template <class T>
DEVICE void add_tile(T (&tile)[TILE_LANES][TILE_LANES + 1], bool is_first, matrix_arguments p, matrix a, T factor)
{
    const Corner corner(p.m, TILE_LANES);
    int lane = threadIdx.x % TILE_LANES;
    FOR_EACH_TILE_COLUMN(j)
    {
        int down = a.is_transposed ? j : lane, across = a.is_transposed ? lane : j;
        int64_t row = corner.row + down, column = corner.column + across;
        T term = 0;
        if (factor != 0 && row < p.m && column < p.n)
            term = factor * (a.is_transposed ? at<T>(a, column, row) : at<T>(a, row, column));
        tile[across][down] = is_first ? term : tile[across][down] + term;
    }
    __syncthreads();
}

template <class T> DEVICE void geam(matrix_arguments p)
{
    __shared__ T tile[TILE_LANES][TILE_LANES + 1];
    add_tile(tile, true, p, p.a, read<T>(p.alpha));
    add_tile(tile, false, p, p.b, read<T>(p.beta));
    const Corner corner(p.m, TILE_LANES);
    int lane = threadIdx.x % TILE_LANES;
    FOR_EACH_TILE_COLUMN(j)
    {
        if (corner.row + lane < p.m && corner.column + j < p.n)
            at<T>(p.c, corner.row + lane, corner.column + j) = tile[j][lane];
    }
}

/* gemm walks along k in slabs of DEPTH. Each thread keeps a square of C with sides of SPAN in registers. */
enum { DEPTH = 8, SPAN = 4, SPANS = GEMM_TILE / SPAN, LOADS = GEMM_TILE * DEPTH / BLOCK_THREADS };

template <class T> struct alignas(16) Span {
    T item[SPAN];
};

/* Indexed by k, then by C's row or column. The spare span spreads a column of stores over the banks. */
template <class T> using Slab = Span<T>[DEPTH][SPANS + 1];

/* One thread's share in copying slabs of A or B, arranged so that neighbouring threads read neighbouring elements. */
template <class In, class T> struct SlabReader {
    const In *next;
    int64_t load_step, slab_step;
    int side, depth, side_step, depth_step, sides_left;
    T loaded[LOADS];

    __device__ SlabReader(matrix a, bool runs_along_k, int64_t first_side, int sides)
        : side(runs_along_k ? threadIdx.x / DEPTH : threadIdx.x % GEMM_TILE),
          depth(runs_along_k ? threadIdx.x % DEPTH : threadIdx.x / GEMM_TILE),
          side_step(runs_along_k ? BLOCK_THREADS / DEPTH : 0), depth_step(runs_along_k ? 0 : BLOCK_THREADS / GEMM_TILE),
          sides_left(sides - first_side)
    {
        next = runs_along_k ? &at<In>(a, depth, first_side + side) : &at<In>(a, first_side + side, depth);
        load_step = (side_step + depth_step) * a.leading;
        slab_step = runs_along_k ? DEPTH : DEPTH * a.leading;
    }
    __device__ void load(int depth_left)
    {
        for (int i = 0; i < LOADS; i++)
            loaded[i] = side + i * side_step < sides_left && depth + i * depth_step < depth_left
                            ? T(next[i * load_step])
                            : T(0);
        next += slab_step;
    }
    __device__ void store(Slab<T> &slab) const
    {
        for (int i = 0; i < LOADS; i++)
            ((T *)slab[depth + i * depth_step])[side + i * side_step] = loaded[i];
    }
};

template <class Element> DEVICE matrix of_batch(matrix_arguments p, matrix a)
{
    int64_t index = p.first_in_batch + blockIdx.y;
    a.start = p.has_pointer_arrays ? ((Element **)a.start)[index] : (Element *)a.start + index * a.batch_stride;
    __builtin_assume(__isGlobal(a.start));
    return a;
}

template <class In, class T> DEVICE void multiply(T (&sums)[SPAN][SPAN], matrix_arguments p, Corner corner)
{
    __shared__ Slab<T> a_slab, b_slab;
    SlabReader<In, T> a(of_batch<In>(p, p.a), p.a.is_transposed, corner.row, p.m);
    SlabReader<In, T> b(of_batch<In>(p, p.b), !p.b.is_transposed, corner.column, p.n);
    for (int left = p.k; left > 0; left -= DEPTH) {
        a.load(left);
        b.load(left);
        a.store(a_slab);
        b.store(b_slab);
        __syncthreads();
#pragma unroll 2
        for (int depth = 0; depth < DEPTH; depth++) {
            Span<T> column = a_slab[depth][threadIdx.x % SPANS], row = b_slab[depth][threadIdx.x / SPANS];
            for (int j = 0; j < SPAN; j++)
                for (int i = 0; i < SPAN; i++)
                    sums[j][i] += column.item[i] * row.item[j];
        }
        __syncthreads();
    }
}

template <class In, class Out, class T> DEVICE void gemm(matrix_arguments p)
{
    bool is_half = __is_same(Out, half) && p.has_half_scalars;
    T alpha = is_half ? T((float)read<half>(p.alpha)) : read<T>(p.alpha);
    T beta = is_half ? T((float)read<half>(p.beta)) : read<T>(p.beta);
    const Corner corner(p.m, GEMM_TILE);
    T sums[SPAN][SPAN] = {};
    if (alpha != 0 && p.k)
        multiply<In>(sums, p, corner);
    const matrix c = of_batch<Out>(p, p.c);
    int row = corner.row + threadIdx.x % SPANS * SPAN, column = corner.column + threadIdx.x / SPANS * SPAN;
    Out *first = &at<Out>(c, row, column);
#pragma unroll
    for (int j = 0; j < SPAN; j++)
#pragma unroll
        for (int i = 0; i < SPAN; i++)
            if (i < p.m - row && j < p.n - column)
                update(first[i + j * c.leading], alpha * sums[j][i], beta);
}

#define KERNELS(p, T)                                            \
    KERNEL(p##axpy, map_arguments, axpy<T>)                      \
    KERNEL(p##copy, map_arguments, copy<T>)                      \
    KERNEL(p##swap, map_arguments, swap<T>)                      \
    KERNEL(p##scal, map_arguments, scal<T>)                      \
    KERNEL(p##rot, map_arguments, rot<T>)                        \
    KERNEL(p##dot, reduce_arguments, reduce<Dot<T>>)             \
    KERNEL(p##asum, reduce_arguments, reduce<AbsoluteSum<T>>)    \
    KERNEL(p##nrm2, reduce_arguments, reduce<Norm<T>>)           \
    KERNEL(i##p##amax, reduce_arguments, reduce<Extreme<T, 1>>)  \
    KERNEL(i##p##amin, reduce_arguments, reduce<Extreme<T, -1>>) \
    KERNEL(p##gemv_n, matrix_vector_arguments, gemv<T, false>)   \
    KERNEL(p##gemv_t, matrix_vector_arguments, gemv<T, true>)    \
    KERNEL(p##ger, matrix_vector_arguments, ger<T>)              \
    KERNEL(p##geam, matrix_arguments, geam<T>)                   \
    KERNEL(p##gemm, matrix_arguments, gemm<T, T, T>)

KERNELS(s, float)
KERNELS(d, double)
KERNEL(hgemm, matrix_arguments, gemm<half, half, float>)
KERNEL(gemm_f16_f32, matrix_arguments, gemm<half, float, float>)
KERNEL(gemm_bf16, matrix_arguments, gemm<nv_bfloat16, nv_bfloat16, float>)
KERNEL(gemm_bf16_f32, matrix_arguments, gemm<nv_bfloat16, float, float>)
KERNEL(gemm_s8_f32, matrix_arguments, gemm<int8_t, float, float>)
KERNEL(gemm_s8_s32, matrix_arguments, gemm<int8_t, int32_t, int32_t>)
