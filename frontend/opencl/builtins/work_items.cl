/* Who a work-item is. %ntid is the enqueued size of a work-group, even of one that an edge cuts short. */

// clang-format off
#define ENVIRONMENT_REGISTERS(X) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
// clang-format on
#define DECLARE_READ(n) uint read_envreg##n(void) __asm("llvm.nvvm.read.ptx.sreg.envreg" #n);
#define READ_CASE(n) \
    case n: return read_envreg##n();
ENVIRONMENT_REGISTERS(DECLARE_READ)

HELPER uint environment(uint number)
{
    switch (number) {
        ENVIRONMENT_REGISTERS(READ_CASE)
    }
    return 0;
}

#define ALONG(axis, special, beyond)                      \
    ((axis) == 0   ? __nvvm_read_ptx_sreg_##special##_x() \
     : (axis) == 1 ? __nvvm_read_ptx_sreg_##special##_y() \
     : (axis) == 2 ? __nvvm_read_ptx_sreg_##special##_z() \
                   : (beyond))

HELPER uint environment_along(uint axis, uint first)
{
    return axis == 0 ? environment(first) : axis == 1 ? environment(first + 1) : axis == 2 ? environment(first + 2) : 0;
}

BUILTIN size_t get_enqueued_local_size(uint axis)
{
    return (uint)ALONG(axis, ntid, 1);
}

BUILTIN size_t get_num_groups(uint axis)
{
    return (uint)ALONG(axis, nctaid, 1);
}

BUILTIN size_t get_group_id(uint axis)
{
    return (uint)ALONG(axis, ctaid, 0);
}

BUILTIN size_t get_local_id(uint axis)
{
    return (uint)ALONG(axis, tid, 0);
}

BUILTIN size_t get_local_size(uint axis)
{
    bool is_last = (uint)get_group_id(axis) + 1 == (uint)get_num_groups(axis);
    return (uint)get_enqueued_local_size(axis) - (is_last ? environment_along(axis, ENV_SHORTFALL) : 0);
}

BUILTIN size_t get_global_size(uint axis)
{
    return get_num_groups(axis) * get_enqueued_local_size(axis) - environment_along(axis, ENV_SHORTFALL);
}

BUILTIN size_t get_global_offset(uint axis)
{
    return upsample(environment_along(axis, ENV_OFFSET_HIGH), environment_along(axis, ENV_OFFSET_LOW));
}

HELPER size_t position_in_range(uint axis)
{
    return get_group_id(axis) * get_enqueued_local_size(axis) + get_local_id(axis);
}

BUILTIN size_t get_global_id(uint axis)
{
    return position_in_range(axis) + get_global_offset(axis);
}

/* A launch file gives a grid, which has as many dimensions as it uses. */
BUILTIN uint get_work_dim(void)
{
    uint given = environment(ENV_DIMENSIONS);
    return given ? given : get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1;
}

BUILTIN size_t get_global_linear_id(void)
{
    return (position_in_range(2) * get_global_size(1) + position_in_range(1)) * get_global_size(0) +
           position_in_range(0);
}

HELPER uint place_in_group(uint x, uint y, uint z)
{
    return (z * (uint)get_local_size(1) + y) * (uint)get_local_size(0) + x;
}

BUILTIN size_t get_local_linear_id(void)
{
    return place_in_group(get_local_id(0), get_local_id(1), get_local_id(2));
}

HELPER uint group_volume(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

HELPER uint enqueued_group_volume(void)
{
    return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

/* A sub-group is a warp or a wavefront: 32 or 64 work-items. */
HELPER uint sub_group_shift(void)
{
    return environment(ENV_WARP_SIZE) == 64 ? 6 : 5;
}

HELPER uint sub_groups_in(uint work_items)
{
    return (work_items + environment(ENV_WARP_SIZE) - 1) >> sub_group_shift();
}

BUILTIN uint get_max_sub_group_size(void)
{
    return min(environment(ENV_WARP_SIZE), enqueued_group_volume());
}

BUILTIN uint get_num_sub_groups(void)
{
    return sub_groups_in(group_volume());
}

BUILTIN uint get_enqueued_num_sub_groups(void)
{
    return sub_groups_in(enqueued_group_volume());
}

BUILTIN uint get_sub_group_id(void)
{
    return (uint)get_local_linear_id() >> sub_group_shift();
}

BUILTIN uint get_sub_group_local_id(void)
{
    return get_local_linear_id() & (environment(ENV_WARP_SIZE) - 1);
}

BUILTIN uint get_sub_group_size(void)
{
    return min(environment(ENV_WARP_SIZE), group_volume() - (get_sub_group_id() << sub_group_shift()));
}
