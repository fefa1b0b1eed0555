/* intrinsics.h: atomics, and the other intrinsics that clang's headers leave to the toolkit. */

#define SIMTLAB_COORDINATES(name)                                    \
    SIMTLAB_DEVICE __cuda_builtin_##name##_t::operator dim3() const  \
    {                                                                \
        return dim3(x, y, z);                                        \
    }                                                                \
    SIMTLAB_DEVICE __cuda_builtin_##name##_t::operator uint3() const \
    {                                                                \
        return {x, y, z};                                            \
    }
SIMTLAB_COORDINATES(threadIdx)
SIMTLAB_COORDINATES(blockIdx)
SIMTLAB_COORDINATES(blockDim)
SIMTLAB_COORDINATES(gridDim)

/* `p` is the prefix that clang gives the type, and `scope` is empty, _block or _system. */
#define SIMTLAB_ATOMIC(scope, Name, T, p)                            \
    static SIMTLAB_DEVICE T atomic##Name##scope(T *address, T value) \
    {                                                                \
        return __##p##Atomic##Name##scope(address, value);           \
    }
#define SIMTLAB_INTEGER_ATOMICS(scope, T, p)                                  \
    SIMTLAB_ATOMIC(scope, Add, T, p)                                          \
    SIMTLAB_ATOMIC(scope, Exch, T, p)                                         \
    SIMTLAB_ATOMIC(scope, Min, T, p)                                          \
    SIMTLAB_ATOMIC(scope, Max, T, p)                                          \
    SIMTLAB_ATOMIC(scope, And, T, p)                                          \
    SIMTLAB_ATOMIC(scope, Or, T, p)                                           \
    SIMTLAB_ATOMIC(scope, Xor, T, p)                                          \
    static SIMTLAB_DEVICE T atomicSub##scope(T *address, T value)             \
    {                                                                         \
        return atomicAdd##scope(address, (T)(0ULL - value));                  \
    }                                                                         \
    static SIMTLAB_DEVICE T atomicCAS##scope(T *address, T expected, T value) \
    {                                                                         \
        return __##p##AtomicCAS##scope(address, expected, value);             \
    }
#define SIMTLAB_ATOMICS(scope)                              \
    SIMTLAB_INTEGER_ATOMICS(scope, int, i)                  \
    SIMTLAB_INTEGER_ATOMICS(scope, unsigned, u)             \
    SIMTLAB_INTEGER_ATOMICS(scope, unsigned long long, ull) \
    SIMTLAB_ATOMIC(scope, Min, long long, ill)              \
    SIMTLAB_ATOMIC(scope, Max, long long, ill)              \
    SIMTLAB_ATOMIC(scope, And, long long, ll)               \
    SIMTLAB_ATOMIC(scope, Or, long long, ll)                \
    SIMTLAB_ATOMIC(scope, Xor, long long, ll)               \
    SIMTLAB_ATOMIC(scope, Inc, unsigned, u)                 \
    SIMTLAB_ATOMIC(scope, Dec, unsigned, u)                 \
    SIMTLAB_ATOMIC(scope, Add, float, f)                    \
    SIMTLAB_ATOMIC(scope, Exch, float, f)                   \
    SIMTLAB_ATOMIC(scope, Add, double, d)
SIMTLAB_ATOMICS()
SIMTLAB_ATOMICS(_block)
SIMTLAB_ATOMICS(_system)

static SIMTLAB_DEVICE unsigned short atomicCAS(unsigned short *address, unsigned short expected, unsigned short value)
{
    __asm__ volatile("atom.cas.b16 %0, [%1], %2, %0;" : "+h"(value) : "l"(address), "h"(expected) : "memory");
    return value;
}

static SIMTLAB_DEVICE void __nanosleep(unsigned nanoseconds)
{
    __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds) : "memory");
}

#define SIMTLAB_SPACE(Name, name, builtin)                                                    \
    static SIMTLAB_DEVICE __attribute__((const)) unsigned __is##Name(const void *pointer)     \
    {                                                                                         \
        return __nvvm_isspacep_##builtin(pointer);                                            \
    }                                                                                         \
    extern "C" SIMTLAB_DEVICE size_t __nv_cvta_generic_to_##name##_impl(const void *pointer); \
    static SIMTLAB_DEVICE size_t __cvta_generic_to_##name(const void *pointer)                \
    {                                                                                         \
        return __nv_cvta_generic_to_##name##_impl(pointer);                                   \
    }
SIMTLAB_SPACE(Global, global, global)
SIMTLAB_SPACE(Shared, shared, shared)
SIMTLAB_SPACE(Constant, constant, const)
SIMTLAB_SPACE(Local, local, local)

#define SIMTLAB_DOT_PRODUCT(name, T, instruction)                                             \
    static SIMTLAB_DEVICE T name(T x, T y, T sum)                                             \
    {                                                                                         \
        return SIMTLAB_PTX(T, "r", instruction " %0, %1, %2, %3;", "r"(x), "r"(y), "r"(sum)); \
    }
#define SIMTLAB_DOT_PRODUCTS(T, types)                 \
    SIMTLAB_DOT_PRODUCT(__dp4a, T, "dp4a" types)       \
    SIMTLAB_DOT_PRODUCT(__dp2a_lo, T, "dp2a.lo" types) \
    SIMTLAB_DOT_PRODUCT(__dp2a_hi, T, "dp2a.hi" types)
SIMTLAB_DOT_PRODUCTS(int, ".s32.s32")
SIMTLAB_DOT_PRODUCTS(unsigned, ".u32.u32")

/* Loads and stores with a hint for the caches, which they are free to ignore. Those that must see or reach other
 * SMs' data are volatile. */
template <class _T> struct __simtlab_bits {
    typedef _T Value;
    typedef char Bytes __attribute__((vector_size(sizeof(_T)), may_alias));
};
#define SIMTLAB_HINTED(load, store, qualifier)                                                           \
    template <class _T> SIMTLAB_DEVICE _T load(const _T *address)                                        \
    {                                                                                                    \
        typename __simtlab_bits<_T>::Bytes bytes = *(const qualifier decltype(bytes) *)address;          \
        return __builtin_bit_cast(_T, bytes);                                                            \
    }                                                                                                    \
    template <class _T> SIMTLAB_DEVICE void store(_T *address, typename __simtlab_bits<_T>::Value value) \
    {                                                                                                    \
        typedef typename __simtlab_bits<_T>::Bytes Bytes;                                                \
        *(qualifier Bytes *)address = __builtin_bit_cast(Bytes, value);                                  \
    }
SIMTLAB_HINTED(__ldca, __stwb, )
SIMTLAB_HINTED(__ldcs, __stcs, )
SIMTLAB_HINTED(__ldcg, __stcg, volatile)
SIMTLAB_HINTED(__ldcv, __stwt, volatile)
