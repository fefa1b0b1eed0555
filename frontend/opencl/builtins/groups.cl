/* Work-group and sub-group functions. Shuffles work within a PTX warp of 32 lanes; warps meet in shared memory, where
 * each has one slot. A sub-group of 64 is two such warps. */

enum { LANES = 32 };
enum group { WORK_GROUP, SUB_GROUP };
enum collective { REDUCE, INCLUSIVE, EXCLUSIVE };

/* OpenCL C has no __local variables outside kernels. This one counts only against the kernels that use it. */
__asm(".shared .align 8 .b64 __group_slots[32];");

HELPER local ulong *slot_of(uint warp)
{
    local ulong *slots;
    __asm("mov.u64 %0, __group_slots;" : "=l"(slots));
    return slots + warp;
}

HELPER uint own_warp(void)
{
    return (uint)get_local_linear_id() / LANES;
}

HELPER uint own_lane(void)
{
    return __nvvm_read_ptx_sreg_laneid();
}

HELPER uint last_lane(void)
{
    return min(group_volume() - own_warp() * LANES, (uint)LANES) - 1;
}

HELPER uint living_lanes(void)
{
    return UINT_MAX >> (LANES - 1 - last_lane());
}

HELPER bool is_one_warp(enum group group)
{
    return group == SUB_GROUP && environment(ENV_WARP_SIZE) == LANES;
}

HELPER uint first_warp(enum group group)
{
    return group == SUB_GROUP ? own_warp() & ~1U : 0;
}

HELPER uint warp_count(enum group group)
{
    return ((group == SUB_GROUP ? get_sub_group_size() : group_volume()) + LANES - 1) / LANES;
}

/* Barrier 0 is the work-group's. The first and last of 16 wavefronts share one, which each passes in one step. */
HELPER void meet(enum group group)
{
    if (group == WORK_GROUP)
        barrier(CLK_LOCAL_MEM_FENCE);
    else if (is_one_warp(group))
        __nvvm_bar_warp_sync(living_lanes());
    else
        __asm volatile("bar.sync %0, %1;"
                       :
                       : "r"(1 + get_sub_group_id() % 15), "r"(LANES * warp_count(group))
                       : "memory");
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags)
{
    meet(SUB_GROUP);
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    fence_beyond(memory_scope_sub_group, flags, scope);
    meet(SUB_GROUP);
    fence_beyond(memory_scope_sub_group, flags, scope);
}

BUILTIN static uint from_lane(uint value, uint lane)
{
    return __nvvm_shfl_sync_idx_i32(living_lanes(), value, lane, LANES - 1);
}

BUILTIN static ulong from_lane(ulong value, uint lane)
{
    return upsample(from_lane((uint)(value >> 32), lane), from_lane((uint)value, lane));
}

#define FROM_LANE(type, bits, value, lane) as_##type(from_lane(as_##bits(value), lane))

#define BROADCASTS(type, bits)                                                        \
    BUILTIN static type broadcast(enum group group, type value, uint source)          \
    {                                                                                 \
        if (is_one_warp(group))                                                       \
            return FROM_LANE(type, bits, value, source);                              \
        local type *slot = (local type *)slot_of(first_warp(group) + source / LANES); \
        if (get_local_linear_id() == first_warp(group) * LANES + source)              \
            *slot = value;                                                            \
        meet(group);                                                                  \
        value = *slot;                                                                \
        meet(group);                                                                  \
        return value;                                                                 \
    }                                                                                 \
    BUILTIN type sub_group_broadcast(type value, uint source)                         \
    {                                                                                 \
        return broadcast(SUB_GROUP, value, source);                                   \
    }                                                                                 \
    BUILTIN type work_group_broadcast(type value, size_t x)                           \
    {                                                                                 \
        return broadcast(WORK_GROUP, value, x);                                       \
    }                                                                                 \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y)                 \
    {                                                                                 \
        return broadcast(WORK_GROUP, value, place_in_group(x, y, 0));                 \
    }                                                                                 \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y, size_t z)       \
    {                                                                                 \
        return broadcast(WORK_GROUP, value, place_in_group(x, y, z));                 \
    }

#define ENTRY(type, function, operation, group, kind)   \
    BUILTIN type function##_##operation(type value)     \
    {                                                   \
        return collect_##operation(group, kind, value); \
    }

/* Scans each warp, then adds the totals of the warps before it or, to reduce, of them all. */
#define COLLECTIVES(type, bits, operation, COMBINE, identity)                                   \
    BUILTIN static type collect_##operation(enum group group, enum collective kind, type value) \
    {                                                                                           \
        uint lane = own_lane();                                                                 \
        for (uint distance = 1; distance < LANES; distance *= 2) {                              \
            type before = FROM_LANE(type, bits, value, lane >= distance ? lane - distance : 0); \
            value = lane >= distance ? COMBINE(before, value) : value;                          \
        }                                                                                       \
        type own = kind == REDUCE ? identity : value;                                           \
        if (kind == EXCLUSIVE) {                                                                \
            own = FROM_LANE(type, bits, value, lane ? lane - 1 : 0);                            \
            own = lane ? own : identity;                                                        \
        }                                                                                       \
        if (is_one_warp(group))                                                                 \
            return kind == REDUCE ? FROM_LANE(type, bits, value, last_lane()) : own;            \
        if (lane == last_lane())                                                                \
            *(local type *)slot_of(own_warp()) = value;                                         \
        meet(group);                                                                            \
        uint end = kind == REDUCE ? first_warp(group) + warp_count(group) : own_warp();         \
        for (uint warp = first_warp(group); warp < end; warp++)                                 \
            own = COMBINE(own, *(local type *)slot_of(warp));                                   \
        meet(group);                                                                            \
        return own;                                                                             \
    }                                                                                           \
    ENTRY(type, work_group_reduce, operation, WORK_GROUP, REDUCE)                               \
    ENTRY(type, work_group_scan_inclusive, operation, WORK_GROUP, INCLUSIVE)                    \
    ENTRY(type, work_group_scan_exclusive, operation, WORK_GROUP, EXCLUSIVE)                    \
    ENTRY(type, sub_group_reduce, operation, SUB_GROUP, REDUCE)                                 \
    ENTRY(type, sub_group_scan_inclusive, operation, SUB_GROUP, INCLUSIVE)                      \
    ENTRY(type, sub_group_scan_exclusive, operation, SUB_GROUP, EXCLUSIVE)

#define SUM(a, b) ((a) + (b))
#define GROUP_FUNCTIONS(type, bits, least, greatest) \
    BROADCASTS(type, bits)                           \
    COLLECTIVES(type, bits, add, SUM, 0)             \
    COLLECTIVES(type, bits, min, min, greatest)      \
    COLLECTIVES(type, bits, max, max, least)

GROUP_FUNCTIONS(int, uint, INT_MIN, INT_MAX)
GROUP_FUNCTIONS(uint, uint, 0, UINT_MAX)
GROUP_FUNCTIONS(long, ulong, LONG_MIN, LONG_MAX)
GROUP_FUNCTIONS(ulong, ulong, 0, ULONG_MAX)
GROUP_FUNCTIONS(float, uint, -INFINITY, INFINITY)
GROUP_FUNCTIONS(double, ulong, -INFINITY, INFINITY)

BUILTIN int work_group_all(int predicate)
{
    return __nvvm_bar0_and(predicate);
}

BUILTIN int work_group_any(int predicate)
{
    return __nvvm_bar0_or(predicate);
}

BUILTIN int sub_group_any(int predicate)
{
    int in_warp = __nvvm_vote_any_sync(living_lanes(), predicate);
    return is_one_warp(SUB_GROUP) ? in_warp : sub_group_reduce_max(in_warp);
}

BUILTIN int sub_group_all(int predicate)
{
    return !sub_group_any(!predicate);
}
