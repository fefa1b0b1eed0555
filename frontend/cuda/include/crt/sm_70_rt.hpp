/* sm_70_rt.hpp: the match functions for each type, which clang's __clang_cuda_intrinsics.h includes by this name. */

#define SIMTLAB_MATCH(T, Bits, width)                                                       \
    static SIMTLAB_DEVICE unsigned __match_any_sync(unsigned mask, T value)                 \
    {                                                                                       \
        return __match##width##_any_sync(mask, __builtin_bit_cast(Bits, value));            \
    }                                                                                       \
    static SIMTLAB_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *all_equal) \
    {                                                                                       \
        return __match##width##_all_sync(mask, __builtin_bit_cast(Bits, value), all_equal); \
    }
SIMTLAB_MATCH(int, uint32_t, 32)
SIMTLAB_MATCH(unsigned, uint32_t, 32)
SIMTLAB_MATCH(float, uint32_t, 32)
SIMTLAB_MATCH(long, uint64_t, 64)
SIMTLAB_MATCH(unsigned long, uint64_t, 64)
SIMTLAB_MATCH(long long, uint64_t, 64)
SIMTLAB_MATCH(unsigned long long, uint64_t, 64)
SIMTLAB_MATCH(double, uint64_t, 64)
