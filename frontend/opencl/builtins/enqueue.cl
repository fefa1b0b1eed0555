/* Enqueuing from the device, partly under the names that clang calls. A command is only written down here: the driver
 * runs it once the kernel that enqueued it has ended, which every flag of enqueue_kernel allows. */

typedef global struct device_event *event_pointer;
typedef global struct device_queue_header *queue_pointer;

#define NO_EVENT ULONG_MAX

HELPER global struct device_services *services(void)
{
    return (global struct device_services *)upsample(environment(ENV_QUEUES_HIGH), environment(ENV_QUEUES_LOW));
}

BUILTIN queue_t get_default_queue(void)
{
    return __builtin_astype(services()->default_queue, queue_t);
}

static ulong create_event(int status, uint references)
{
    uint start = atomic_inc(&services()->next_event);
    for (uint i = 0; i < MAX_DEVICE_EVENTS; i++) {
        event_pointer event = &services()->events[(start + i) % MAX_DEVICE_EVENTS];
        if (atomic_cmpxchg(&event->references, 0, references) == 0) {
            atomic_xchg(&event->status, status);
            atom_xchg(&event->profile, 0UL);
            return (ulong)event;
        }
    }
    return NO_EVENT;
}

HELPER bool is_event(ulong address)
{
    return address - (ulong)services()->events < sizeof services()->events &&
           *(volatile global uint *)&((event_pointer)address)->references;
}

#define EVENT(event) ((event_pointer)ADDRESS_OF(event))

BUILTIN clk_event_t create_user_event(void)
{
    return __builtin_astype(create_event(CL_SUBMITTED, 1), clk_event_t);
}

BUILTIN bool is_valid_event(clk_event_t event)
{
    return is_event(ADDRESS_OF(event));
}

BUILTIN void retain_event(clk_event_t event)
{
    if (is_valid_event(event))
        atomic_inc(&EVENT(event)->references);
}

BUILTIN void release_event(clk_event_t event)
{
    if (is_valid_event(event))
        atomic_dec(&EVENT(event)->references);
}

BUILTIN void set_user_event_status(clk_event_t event, int status)
{
    if (is_valid_event(event))
        atomic_xchg(&EVENT(event)->status, status);
}

BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *times)
{
    if (is_valid_event(event))
        atom_xchg(&EVENT(event)->profile, (ulong)times);
}

HELPER ndrange_t make_range(uint dimensions, const size_t *offset, const size_t *global_size, const size_t *local_size)
{
    ndrange_t range = {dimensions};
    for (uint axis = 0; axis < dimensions; axis++) {
        range.globalWorkOffset[axis] = offset ? offset[axis] : 0;
        range.globalWorkSize[axis] = global_size[axis];
        range.localWorkSize[axis] = local_size ? local_size[axis] : 0;
    }
    return range;
}

#define RANGES(dimensions, sizes, ADDRESS)                                                       \
    BUILTIN ndrange_t ndrange_##dimensions##D(sizes global_size)                                 \
    {                                                                                            \
        return make_range(dimensions, NULL, ADDRESS global_size, NULL);                          \
    }                                                                                            \
    BUILTIN ndrange_t ndrange_##dimensions##D(sizes global_size, sizes local_size)               \
    {                                                                                            \
        return make_range(dimensions, NULL, ADDRESS global_size, ADDRESS local_size);            \
    }                                                                                            \
    BUILTIN ndrange_t ndrange_##dimensions##D(sizes offset, sizes global_size, sizes local_size) \
    {                                                                                            \
        return make_range(dimensions, ADDRESS offset, ADDRESS global_size, ADDRESS local_size);  \
    }
RANGES(1, size_t, &)
RANGES(2, const size_t *, )
RANGES(3, const size_t *, )

/* 0 if the driver is to choose. */
HELPER ulong work_group_volume(const ndrange_t *range)
{
    ulong volume = 1;
    for (uint axis = 0; axis < range->workDimension; axis++)
        volume *= min(range->localWorkSize[axis], (ulong)USHRT_MAX);
    return volume;
}

static int check_command(queue_pointer queue, const ndrange_t *range, uint wait_count, const ulong *waits,
                         uint local_count, const size_t *local_sizes)
{
    if (!queue)
        return CLK_INVALID_QUEUE;
    if (range->workDimension - 1 >= MAX_WORK_DIM || work_group_volume(range) > services()->max_work_group_size)
        return CLK_INVALID_NDRANGE;
    if (!wait_count != !waits)
        return CLK_INVALID_EVENT_WAIT_LIST;
    for (uint i = 0; i < wait_count; i++)
        if (!is_event(waits[i]))
            return CLK_INVALID_EVENT_WAIT_LIST;
    ulong local_bytes = 0;
    for (uint i = 0; i < local_count; i++) {
        if (!local_sizes[i])
            return CLK_INVALID_ARG_SIZE;
        local_bytes = add_sat(local_bytes, local_sizes[i]);
    }
    return local_bytes > services()->max_local_bytes ? CLK_OUT_OF_RESOURCES : CLK_SUCCESS;
}

/* Commands that fit lie together at the start: once one claim is refused, so is every later one. */
HELPER global struct device_command *claim_command(queue_pointer queue, ulong size)
{
    ulong start = atom_add(&queue->claimed, size);
    if (start + size > queue->capacity)
        return NULL;
    atom_add(&queue->used, size);
    return (global struct device_command *)((global uchar *)(queue + 1) + start);
}

/* A block starts with its size, and is aligned for the pointer that follows that. */
__attribute__((noinline)) int __enqueue_kernel_events_varargs(void *queue, int flags, const ndrange_t *range,
                                                              uint wait_count, const ulong *waits, ulong *event,
                                                              void *entry, const void *block, uint local_count,
                                                              const size_t *local_sizes)
{
    queue_pointer header = (queue_pointer)(ulong)queue;
    int error = check_command(header, range, wait_count, waits, local_count, local_sizes);
    if (error)
        return error;
    ulong own_event = event ? create_event(CL_QUEUED, 2) : 0;
    if (own_event == NO_EVENT)
        return CLK_EVENT_ALLOCATION_FAILURE;
    uint block_bytes = block ? *(const uint *)block : 0;
    uint size = sizeof(struct device_command) + 8 * (wait_count + local_count + (block_bytes + 7) / 8);
    global struct device_command *command = claim_command(header, size);
    if (!command) {
        if (event)
            atomic_xchg(&((event_pointer)own_event)->references, 0);
        return CLK_DEVICE_QUEUE_FULL;
    }
    *command = (struct device_command){size, range->workDimension, wait_count, local_count, (ulong)entry, own_event};
    for (uint axis = 0; axis < range->workDimension; axis++) {
        command->offset[axis] = range->globalWorkOffset[axis];
        command->global_size[axis] = range->globalWorkSize[axis];
        command->local_size[axis] = range->localWorkSize[axis];
    }
    global ulong *rest = (global ulong *)(command + 1);
    for (uint i = 0; i < wait_count; i++)
        atomic_inc(&((event_pointer)(*rest++ = waits[i]))->references);
    for (uint i = 0; i < local_count; i++)
        *rest++ = local_sizes[i];
    copy_packet(rest, block, block_bytes, block_bytes);
    if (event)
        *event = own_event;
    return CLK_SUCCESS;
}

INTRINSIC int __enqueue_kernel_basic_events(void *queue, int flags, const ndrange_t *range, uint wait_count,
                                            const ulong *waits, ulong *event, void *entry, const void *block)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, wait_count, waits, event, entry, block, 0, NULL);
}

INTRINSIC int __enqueue_kernel_varargs(void *queue, int flags, const ndrange_t *range, void *entry, const void *block,
                                       uint local_count, const size_t *local_sizes)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, NULL, NULL, entry, block, local_count, local_sizes);
}

INTRINSIC int __enqueue_kernel_basic(void *queue, int flags, const ndrange_t *range, void *entry, const void *block)
{
    return __enqueue_kernel_varargs(queue, flags, range, entry, block, 0, NULL);
}

BUILTIN int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t *waits, clk_event_t *event)
{
    ndrange_t nothing = {1};
    return __enqueue_kernel_basic_events((void *)ADDRESS_OF(queue), 0, &nothing, wait_count, (const ulong *)waits,
                                         (ulong *)event, NULL, NULL);
}

INTRINSIC uint __get_kernel_work_group_size_impl(void *entry, void *block)
{
    return services()->max_work_group_size;
}

INTRINSIC uint __get_kernel_preferred_work_group_size_multiple_impl(void *entry, void *block)
{
    return environment(ENV_WARP_SIZE);
}

INTRINSIC uint __get_kernel_sub_group_count_for_ndrange_impl(const ndrange_t *range, void *entry, void *block)
{
    return sub_groups_in(work_group_volume(range));
}

INTRINSIC uint __get_kernel_max_sub_group_size_for_ndrange_impl(const ndrange_t *range, void *entry, void *block)
{
    return min((ulong)environment(ENV_WARP_SIZE), work_group_volume(range));
}
