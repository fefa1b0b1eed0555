/* Fences and barriers, the generic address space, and copies by a whole work-group. */

HELPER void fence_within(memory_scope scope)
{
    if (scope == memory_scope_all_svm_devices)
        __nvvm_membar_sys();
    else if (scope == memory_scope_device)
        __nvvm_membar_gl();
    else
        __nvvm_membar_cta();
}

HELPER memory_scope scope_of_flags(cl_mem_fence_flags flags, memory_scope wanted)
{
    return flags & ~CLK_LOCAL_MEM_FENCE ? wanted : memory_scope_work_group;
}

/* Programs for OpenCL 1.2 count on these to order global memory between work-groups, as they do on real GPUs. */
#define PLAIN_FENCE(name)                                         \
    BUILTIN void name(cl_mem_fence_flags flags)                   \
    {                                                             \
        fence_within(scope_of_flags(flags, memory_scope_device)); \
    }
PLAIN_FENCE(mem_fence)
PLAIN_FENCE(read_mem_fence)
PLAIN_FENCE(write_mem_fence)

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope)
{
    if (order != memory_order_relaxed)
        fence_within(scope_of_flags(flags, scope));
}

/* A barrier orders memory among those who meet at it. */
HELPER void fence_beyond(memory_scope met, cl_mem_fence_flags flags, memory_scope scope)
{
    scope = scope_of_flags(flags, scope);
    if (scope != met && scope != memory_scope_sub_group)
        fence_within(scope);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags)
{
    barrier(flags);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    fence_beyond(memory_scope_work_group, flags, scope);
    barrier(flags);
    fence_beyond(memory_scope_work_group, flags, scope);
}

INTRINSIC global void *__to_global(void *pointer)
{
    return __nvvm_isspacep_global(pointer) ? (global void *)pointer : NULL;
}

INTRINSIC local void *__to_local(void *pointer)
{
    return __nvvm_isspacep_shared(pointer) ? (local void *)pointer : NULL;
}

INTRINSIC private void *__to_private(void *pointer)
{
    return __nvvm_isspacep_local(pointer) ? (private void *)pointer : NULL;
}

BUILTIN cl_mem_fence_flags get_fence(const void *pointer)
{
    return __nvvm_isspacep_shared(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(void *pointer)
{
    return get_fence((const void *)pointer);
}

/* Clang 19 loads any sixteen bytes as if they were aligned to 16. */
#define LOAD_SIXTEEN(type, space)                                                    \
    BUILTIN type##16 vload16(size_t offset, const space type *start)                 \
    {                                                                                \
        return (type##16)(vload8(2 * offset, start), vload8(2 * offset + 1, start)); \
    }
#define LOADS_OF_SIXTEEN(space) LOAD_SIXTEEN(char, space) LOAD_SIXTEEN(uchar, space)
LOADS_OF_SIXTEEN(generic)
LOADS_OF_SIXTEEN(constant)
LOADS_OF_SIXTEEN(global)
LOADS_OF_SIXTEEN(local)

/* The copy is made at once, and wait_group_events is a barrier. The stride applies to global memory. */
#define ASYNC_COPIES(type, target_space, source_space, target_stride, source_stride)                                \
    BUILTIN event_t async_work_group_strided_copy(target_space type *target, const source_space type *source,       \
                                                  size_t count, size_t stride, event_t event)                       \
    {                                                                                                               \
        for (size_t i = get_local_linear_id(); i < count; i += group_volume())                                      \
            target[i * target_stride] = source[i * source_stride];                                                  \
        return event;                                                                                               \
    }                                                                                                               \
    BUILTIN event_t async_work_group_copy(target_space type *target, const source_space type *source, size_t count, \
                                          event_t event)                                                            \
    {                                                                                                               \
        return async_work_group_strided_copy(target, source, count, 1, event);                                      \
    }

/* A prefetch is only a hint. */
#define COPIES(type)                                              \
    ASYNC_COPIES(type, local, global, 1, stride)                  \
    ASYNC_COPIES(type, global, local, stride, 1)                  \
    BUILTIN void prefetch(const global type *start, size_t count) \
    {                                                             \
    }

EACH_WIDTH(COPIES, char)
EACH_WIDTH(COPIES, uchar)
EACH_WIDTH(COPIES, short)
EACH_WIDTH(COPIES, ushort)
EACH_WIDTH(COPIES, int)
EACH_WIDTH(COPIES, uint)
EACH_WIDTH(COPIES, long)
EACH_WIDTH(COPIES, ulong)
EACH_WIDTH(COPIES, float)
EACH_WIDTH(COPIES, double)
