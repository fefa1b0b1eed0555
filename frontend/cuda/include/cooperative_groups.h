/* cooperative_groups.h: the grid, the block, tiles of up to a warp and coalesced groups, with reduce and the scans. */
#ifndef SIMTLAB_COOPERATIVE_GROUPS_H
#define SIMTLAB_COOPERATIVE_GROUPS_H
#pragma GCC system_header

#include "cuda_runtime.h"

namespace cooperative_groups
{

/* Any group. Its kind is a constant wherever the group was made, so the optimiser drops the other cases. */
class thread_group
{
  public:
    enum __kind { __grid, __block, __lanes };
    __kind __is;
    unsigned __mask; /* of the lanes */

    SIMTLAB_DEVICE thread_group(__kind kind, unsigned mask = 0) : __is(kind), __mask(mask)
    {
    }

    SIMTLAB_DEVICE unsigned long long num_threads() const
    {
        return __is == __lanes ? __popc(__mask) : __is == __block ? __block_size() : __blocks() * __block_size();
    }
    SIMTLAB_DEVICE unsigned long long size() const
    {
        return num_threads();
    }
    SIMTLAB_DEVICE unsigned long long thread_rank() const
    {
        if (__is == __lanes)
            return __popc(__mask & __nvvm_read_ptx_sreg_lanemask_lt());
        return __is == __block ? __rank_in_block() : __block_rank() * __block_size() + __rank_in_block();
    }
    SIMTLAB_DEVICE void sync() const
    {
        __is == __lanes ? __syncwarp(__mask) : __is == __block ? __syncthreads() : __sync_grid();
    }

    static SIMTLAB_DEVICE unsigned __block_size()
    {
        return blockDim.x * blockDim.y * blockDim.z;
    }
    static SIMTLAB_DEVICE unsigned __rank_in_block()
    {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static SIMTLAB_DEVICE unsigned long long __blocks()
    {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    static SIMTLAB_DEVICE unsigned long long __block_rank()
    {
        return (unsigned long long)(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }

    /* A cooperative launch passes two words, of which the second is for the barrier; any other launch passes null. */
    static SIMTLAB_DEVICE unsigned *__workspace()
    {
        unsigned high, low;
        __asm__("mov.u32 %0, %%envreg1;\n\tmov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
        return (unsigned *)((uint64_t)high << 32 | low);
    }

    /* The blocks' additions come to 2^31, so the last to arrive flips the top bit and leaves the rest at 0. */
    static SIMTLAB_DEVICE void __sync_grid()
    {
        const unsigned top = 1U << 31;
        if (!__workspace())
            __trap();
        __syncthreads();
        if (__rank_in_block() == 0) {
            unsigned *barrier = __workspace() + 1;
            __threadfence();
            unsigned before = atomicAdd(barrier, __block_rank() == 0 ? top - (unsigned)(__blocks() - 1) : 1U);
            while (((*(volatile unsigned *)barrier ^ before) & top) == 0) {
            }
            __threadfence();
        }
        __syncthreads();
    }
};

struct grid_group : thread_group {
    SIMTLAB_DEVICE grid_group() : thread_group(__grid)
    {
    }
    SIMTLAB_DEVICE bool is_valid() const
    {
        return __workspace() != nullptr;
    }
    static SIMTLAB_DEVICE unsigned long long num_blocks()
    {
        return __blocks();
    }
    static SIMTLAB_DEVICE unsigned long long block_rank()
    {
        return __block_rank();
    }
    static SIMTLAB_DEVICE dim3 block_index()
    {
        return blockIdx;
    }
    static SIMTLAB_DEVICE dim3 dim_blocks()
    {
        return gridDim;
    }
    static SIMTLAB_DEVICE dim3 group_dim()
    {
        return gridDim;
    }
};

struct thread_block : thread_group {
    SIMTLAB_DEVICE thread_block() : thread_group(__block)
    {
    }
    static SIMTLAB_DEVICE void sync()
    {
        __syncthreads();
    }
    static SIMTLAB_DEVICE unsigned num_threads()
    {
        return __block_size();
    }
    static SIMTLAB_DEVICE unsigned size()
    {
        return __block_size();
    }
    static SIMTLAB_DEVICE unsigned thread_rank()
    {
        return __rank_in_block();
    }
    static SIMTLAB_DEVICE dim3 group_index()
    {
        return blockIdx;
    }
    static SIMTLAB_DEVICE dim3 thread_index()
    {
        return threadIdx;
    }
    static SIMTLAB_DEVICE dim3 dim_threads()
    {
        return blockDim;
    }
    static SIMTLAB_DEVICE dim3 group_dim()
    {
        return blockDim;
    }
};

/* What tiles and coalesced groups share. `_Self` gives ranks, and converts between them and lanes. */
template <class _Self> struct __lane_group : thread_group {
    unsigned __meta_rank, __meta_size;

    SIMTLAB_DEVICE __lane_group(unsigned mask, unsigned meta_rank, unsigned meta_size)
        : thread_group(__lanes, mask), __meta_rank(meta_rank), __meta_size(meta_size)
    {
    }
    SIMTLAB_DEVICE const _Self &__self() const
    {
        return *static_cast<const _Self *>(this);
    }

    SIMTLAB_DEVICE void sync() const
    {
        __syncwarp(__mask);
    }
    SIMTLAB_DEVICE unsigned meta_group_rank() const
    {
        return __meta_rank;
    }
    SIMTLAB_DEVICE unsigned meta_group_size() const
    {
        return __meta_size;
    }
    SIMTLAB_DEVICE int any(int condition) const
    {
        return __any_sync(__mask, condition);
    }
    SIMTLAB_DEVICE int all(int condition) const
    {
        return __all_sync(__mask, condition);
    }
    SIMTLAB_DEVICE unsigned ballot(int condition) const
    {
        return __self().__ranks_of(__ballot_sync(__mask, condition));
    }
    template <class _T> SIMTLAB_DEVICE unsigned match_any(_T value) const
    {
        return __self().__ranks_of(__match_any_sync(__mask, value));
    }
    template <class _T> SIMTLAB_DEVICE unsigned match_all(_T value, int &all_equal) const
    {
        return __self().__ranks_of(__match_all_sync(__mask, value, &all_equal));
    }

    template <class _T> SIMTLAB_DEVICE _T shfl(_T value, unsigned rank) const
    {
        unsigned words[(sizeof(_T) + 3) / 4] = {}, lane = __self().__lane_of(rank);
        __builtin_memcpy(words, &value, sizeof value);
        for (unsigned &word : words)
            word = __shfl_sync(__mask, word, lane);
        __builtin_memcpy(&value, words, sizeof value);
        return value;
    }
    template <class _T> SIMTLAB_DEVICE _T shfl_up(_T value, unsigned delta) const
    {
        unsigned rank = __self().thread_rank();
        return shfl(value, delta <= rank ? rank - delta : rank);
    }
    template <class _T> SIMTLAB_DEVICE _T shfl_down(_T value, unsigned delta) const
    {
        unsigned rank = __self().thread_rank();
        return shfl(value, rank + delta < __self().size() ? rank + delta : rank);
    }
};

struct coalesced_group : __lane_group<coalesced_group> {
    SIMTLAB_DEVICE explicit coalesced_group(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
        : __lane_group(mask, meta_rank, meta_size)
    {
    }
    SIMTLAB_DEVICE unsigned num_threads() const
    {
        return __popc(__mask);
    }
    SIMTLAB_DEVICE unsigned size() const
    {
        return __popc(__mask);
    }
    SIMTLAB_DEVICE unsigned thread_rank() const
    {
        return __popc(__mask & __nvvm_read_ptx_sreg_lanemask_lt());
    }
    SIMTLAB_DEVICE unsigned __lane_of(unsigned rank) const
    {
        return __fns(__mask, 0, rank + 1);
    }
    SIMTLAB_DEVICE unsigned __ranks_of(unsigned lanes) const
    {
        unsigned ranks = 0;
        for (unsigned rank = 0, left = __mask; left; rank++, left &= left - 1)
            ranks |= (unsigned)((lanes & left & -left) != 0) << rank;
        return ranks;
    }
};

template <unsigned _Size, class _Parent = void> struct thread_block_tile;

template <unsigned _Size> struct thread_block_tile<_Size> : __lane_group<thread_block_tile<_Size>> {
    static_assert(_Size && _Size <= 32 && (_Size & (_Size - 1)) == 0,
                  "without nvcc a tile has 1, 2, 4, 8, 16 or 32 threads");

    SIMTLAB_DEVICE thread_block_tile(unsigned rank_in_parent, unsigned parent_size)
        : __lane_group<thread_block_tile>(~0U >> (32 - _Size) << __first(), rank_in_parent / _Size,
                                          (parent_size + _Size - 1) / _Size)
    {
    }
    static SIMTLAB_DEVICE constexpr unsigned num_threads()
    {
        return _Size;
    }
    static SIMTLAB_DEVICE constexpr unsigned size()
    {
        return _Size;
    }
    static SIMTLAB_DEVICE unsigned thread_rank()
    {
        return thread_group::__rank_in_block() % _Size;
    }
    template <class _T> SIMTLAB_DEVICE _T shfl_xor(_T value, unsigned flipped) const
    {
        return this->shfl(value, thread_rank() ^ flipped);
    }
    static SIMTLAB_DEVICE unsigned __first()
    {
        return thread_group::__rank_in_block() % 32 / _Size * _Size;
    }
    static SIMTLAB_DEVICE unsigned __lane_of(unsigned rank)
    {
        return __first() + rank % _Size;
    }
    SIMTLAB_DEVICE unsigned __ranks_of(unsigned lanes) const
    {
        return (lanes & this->__mask) >> __first();
    }
};

template <unsigned _Size, class _Parent> struct thread_block_tile : thread_block_tile<_Size> {
    using thread_block_tile<_Size>::thread_block_tile;
};

SIMTLAB_DEVICE grid_group this_grid()
{
    return grid_group();
}

SIMTLAB_DEVICE thread_block this_thread_block()
{
    return thread_block();
}

SIMTLAB_DEVICE thread_block_tile<1> this_thread()
{
    return thread_block_tile<1>(0, 1);
}

SIMTLAB_DEVICE coalesced_group coalesced_threads()
{
    return coalesced_group(__activemask());
}

template <unsigned _Size, class _Parent>
SIMTLAB_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent)
{
    return thread_block_tile<_Size, _Parent>(parent.thread_rank(), parent.size());
}

SIMTLAB_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size)
{
    unsigned tile = parent.thread_rank() / size, tiles = (parent.size() + size - 1) / size;
    if (parent.__is == thread_group::__lanes)
        return coalesced_group(__match_any_sync(parent.__mask, tile), tile, tiles);
    unsigned members = min(size, (unsigned)parent.size() - tile * size);
    return coalesced_group(~0U >> (32 - members) << tile * size % 32, tile, tiles);
}

template <class _Group, class _Label>
SIMTLAB_DEVICE coalesced_group labeled_partition(const __lane_group<_Group> &parent, _Label label)
{
    return coalesced_group(__match_any_sync(parent.__mask, label));
}

template <class _Group>
SIMTLAB_DEVICE coalesced_group binary_partition(const __lane_group<_Group> &parent, bool condition)
{
    unsigned ayes = __ballot_sync(parent.__mask, condition);
    return coalesced_group(condition ? ayes : parent.__mask & ~ayes, condition, 2);
}

template <class _Group> SIMTLAB_DEVICE void sync(const _Group &group)
{
    group.sync();
}

#define SIMTLAB_COMBINER(name, ...)                    \
    template <class _T> struct name {                  \
        SIMTLAB_DEVICE _T operator()(_T a, _T b) const \
        {                                              \
            return __VA_ARGS__;                        \
        }                                              \
    };
SIMTLAB_COMBINER(plus, a + b)
SIMTLAB_COMBINER(less, b < a ? b : a)
SIMTLAB_COMBINER(greater, a < b ? b : a)
SIMTLAB_COMBINER(bit_and, a &b)
SIMTLAB_COMBINER(bit_or, a | b)
SIMTLAB_COMBINER(bit_xor, a ^ b)

template <class _Group, class _T, class _Combine = plus<_T>>
SIMTLAB_DEVICE _T inclusive_scan(const _Group &group, _T value, _Combine combine = {})
{
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        _T earlier = group.shfl_up(value, delta);
        if (group.thread_rank() >= delta)
            value = combine(earlier, value);
    }
    return value;
}

template <class _Group, class _T, class _Combine = plus<_T>>
SIMTLAB_DEVICE _T exclusive_scan(const _Group &group, _T value, _Combine combine = {})
{
    _T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? earlier : _T();
}

template <class _Group, class _T, class _Combine>
SIMTLAB_DEVICE _T reduce(const _Group &group, _T value, _Combine combine)
{
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

} // namespace cooperative_groups

#endif
