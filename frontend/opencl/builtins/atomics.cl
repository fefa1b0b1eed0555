/* The 64-bit atomics of OpenCL 1.x, and the C11 atomics of 2.0. An order is a fence on either side of a relaxed access,
 * which every chip has. */

#define RELAXED(operation, pointer, value) __atomic_##operation(pointer, value, __ATOMIC_RELAXED)

#define ATOM(space, type, name, operation)                             \
    BUILTIN type atom_##name(volatile space type *pointer, type value) \
    {                                                                  \
        return RELAXED(operation, pointer, value);                     \
    }

#define ATOMS(space, type)                                                             \
    ATOM(space, type, add, fetch_add)                                                  \
    ATOM(space, type, sub, fetch_sub)                                                  \
    ATOM(space, type, min, fetch_min)                                                  \
    ATOM(space, type, max, fetch_max)                                                  \
    ATOM(space, type, and, fetch_and)                                                  \
    ATOM(space, type, or, fetch_or)                                                    \
    ATOM(space, type, xor, fetch_xor)                                                  \
    ATOM(space, type, xchg, exchange_n)                                                \
    BUILTIN type atom_inc(volatile space type *pointer)                                \
    {                                                                                  \
        return atom_add(pointer, (type)1);                                             \
    }                                                                                  \
    BUILTIN type atom_dec(volatile space type *pointer)                                \
    {                                                                                  \
        return atom_sub(pointer, (type)1);                                             \
    }                                                                                  \
    BUILTIN type atom_cmpxchg(volatile space type *pointer, type expected, type value) \
    {                                                                                  \
        return __sync_val_compare_and_swap(pointer, expected, value);                  \
    }

ATOMS(global, long)
ATOMS(global, ulong)
ATOMS(local, long)
ATOMS(local, ulong)

HELPER void release(memory_order order, memory_scope scope)
{
    if (order != memory_order_relaxed && order != memory_order_acquire)
        fence_within(scope);
}

HELPER void acquire(memory_order order, memory_scope scope)
{
    if (order != memory_order_relaxed && order != memory_order_release)
        fence_within(scope);
}

#define SPREAD(...) __VA_ARGS__

/* Opens the definition of a function with an order and a scope, after those of the two forms that leave them out. */
#define ORDERED(result, name, parameters, arguments)                                         \
    BUILTIN result name##_explicit(SPREAD parameters, memory_order order)                    \
    {                                                                                        \
        return name##_explicit(SPREAD arguments, order, memory_scope_device);                \
    }                                                                                        \
    BUILTIN result name(SPREAD parameters)                                                   \
    {                                                                                        \
        return name##_explicit(SPREAD arguments, memory_order_seq_cst, memory_scope_device); \
    }                                                                                        \
    BUILTIN result name##_explicit(SPREAD parameters, memory_order order, memory_scope scope)

/* `bits` is the integer type that the operation works on. */
#define MODIFY(type, bits, operand, name, operation)                                       \
    ORDERED(type, name, (volatile atomic_##type * object, operand value), (object, value)) \
    {                                                                                      \
        release(order, scope);                                                             \
        bits old = RELAXED(operation, (volatile bits *)object, as_##bits(value));          \
        acquire(order, scope);                                                             \
        return as_##type(old);                                                             \
    }

#define COMPARE_EXCHANGE(type, bits, name)                                                                         \
    BUILTIN bool name##_explicit(volatile atomic_##type *object, type *expected, type value, memory_order success, \
                                 memory_order failure, memory_scope scope)                                         \
    {                                                                                                              \
        bits wanted = as_##bits(*expected);                                                                        \
        release(success, scope);                                                                                   \
        bits old = __sync_val_compare_and_swap((volatile bits *)object, wanted, as_##bits(value));                 \
        acquire(old == wanted ? success : failure, scope);                                                         \
        if (old != wanted)                                                                                         \
            *expected = as_##type(old);                                                                            \
        return old == wanted;                                                                                      \
    }                                                                                                              \
    BUILTIN bool name##_explicit(volatile atomic_##type *object, type *expected, type value, memory_order success, \
                                 memory_order failure)                                                             \
    {                                                                                                              \
        return name##_explicit(object, expected, value, success, failure, memory_scope_device);                    \
    }                                                                                                              \
    BUILTIN bool name(volatile atomic_##type *object, type *expected, type value)                                  \
    {                                                                                                              \
        return name##_explicit(object, expected, value, memory_order_seq_cst, memory_order_seq_cst);               \
    }

#define ANY_ATOMIC(type, bits)                                                                  \
    BUILTIN void atomic_init(volatile atomic_##type *object, type value)                        \
    {                                                                                           \
        *(type *)object = value;                                                                \
    }                                                                                           \
    ORDERED(type, atomic_load, (volatile atomic_##type * object), (object))                     \
    {                                                                                           \
        release(order, scope);                                                                  \
        type value = *(volatile type *)object;                                                  \
        acquire(order, scope);                                                                  \
        return value;                                                                           \
    }                                                                                           \
    ORDERED(void, atomic_store, (volatile atomic_##type * object, type value), (object, value)) \
    {                                                                                           \
        release(order, scope);                                                                  \
        *(volatile type *)object = value;                                                       \
        acquire(order, scope);                                                                  \
    }                                                                                           \
    MODIFY(type, bits, type, atomic_exchange, exchange_n)                                       \
    COMPARE_EXCHANGE(type, bits, atomic_compare_exchange_strong)                                \
    COMPARE_EXCHANGE(type, bits, atomic_compare_exchange_weak)

#define INTEGER_ATOMIC(type)                              \
    ANY_ATOMIC(type, type)                                \
    MODIFY(type, type, type, atomic_fetch_add, fetch_add) \
    MODIFY(type, type, type, atomic_fetch_sub, fetch_sub) \
    MODIFY(type, type, type, atomic_fetch_min, fetch_min) \
    MODIFY(type, type, type, atomic_fetch_max, fetch_max) \
    MODIFY(type, type, type, atomic_fetch_and, fetch_and) \
    MODIFY(type, type, type, atomic_fetch_or, fetch_or)   \
    MODIFY(type, type, type, atomic_fetch_xor, fetch_xor)

INTEGER_ATOMIC(int)
INTEGER_ATOMIC(uint)
INTEGER_ATOMIC(long)
INTEGER_ATOMIC(ulong)
ANY_ATOMIC(float, uint)
ANY_ATOMIC(double, ulong)

/* An atomic_uintptr_t moves by a ptrdiff_t. */
MODIFY(ulong, ulong, long, atomic_fetch_add, fetch_add)
MODIFY(ulong, ulong, long, atomic_fetch_sub, fetch_sub)

ORDERED(bool, atomic_flag_test_and_set, (volatile atomic_flag * flag), (flag))
{
    return atomic_exchange_explicit(flag, 1, order, scope);
}

ORDERED(void, atomic_flag_clear, (volatile atomic_flag * flag), (flag))
{
    atomic_store_explicit(flag, 0, order, scope);
}
