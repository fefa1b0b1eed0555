/* The kernels of language.c. */

kernel void who(global uint *out)
{
    out += 8 * get_global_linear_id();
    out[0] = get_global_id(0) | get_global_id(1) << 8 | get_global_id(2) << 16;
    out[1] = get_local_size(0) | get_local_size(1) << 8 | get_local_size(2) << 16;
    out[2] = get_group_id(0) | get_group_id(1) << 8 | get_group_id(2) << 16;
    out[3] = get_global_size(0) | get_global_size(1) << 8 | get_global_size(2) << 16 | get_work_dim() << 24;
    out[4] = get_local_linear_id();
    out[5] = work_group_reduce_add(1);
    out[6] = get_enqueued_local_size(0) | get_num_groups(1) << 8 | get_global_offset(2) << 16;
    out[7] = work_group_broadcast(out[0], get_local_size(0) - 1, 0, get_local_size(2) - 1);
}

#define COLLECT(group)                                                                            \
    kernel void group##_functions(global const long *in, global long *out)                        \
    {                                                                                             \
        long x = in[get_global_id(0)];                                                            \
        out += 9 * get_global_id(0);                                                              \
        out[0] = group##_reduce_add(x);                                                           \
        out[1] = group##_scan_inclusive_add(x);                                                   \
        out[2] = group##_scan_exclusive_max((int)(x >> 32));                                      \
        out[3] = group##_reduce_min((float)(x >> 40));                                            \
        out[4] = group##_scan_exclusive_add((double)(x >> 32));                                   \
        out[5] = group##_broadcast(x, (uint)group##_reduce_add(1) - 1);                           \
        out[6] = group##_any(x % 61 == 0) != 0;                                                   \
        out[7] = group##_all(x % 61 != 0) != 0;                                                   \
        out[8] = get_sub_group_id() << 16 | get_sub_group_local_id() << 8 | get_sub_group_size(); \
    }
COLLECT(work_group)
COLLECT(sub_group)

__attribute__((noinline)) static int bump(int *anywhere)
{
    *anywhere += 10;
    return (to_global(anywhere) != NULL) + 2 * (to_local(anywhere) != NULL) + 4 * (to_private(anywhere) != NULL);
}

kernel void generic_pointers(global int *out)
{
    local int first, shared;
    int own = 3;
    first = 0, shared = 2, out[0] = 1;
    out[3] = bump(out), out[4] = bump(&shared) + bump(&first), out[5] = bump(&own);
    out[1] = shared, out[2] = own;
}

global int calls = 40;
global int *global where = &calls;

kernel void count_calls(global int *out)
{
    static global int squares;
    squares += *where * calls;
    out[0] = ++calls, out[1] = squares;
}

struct totals {
    atomic_long sum;
    atomic_int least;
    atomic_uint bits;
    atomic_float halves;
    atomic_flag lock;
    int guarded, ticket_sum;
};

kernel void c11_atomics(global struct totals *totals)
{
    local atomic_int tickets;
    int id = get_global_id(0);
    if (get_local_id(0) == 0)
        atomic_init(&tickets, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    int ticket = atomic_fetch_add_explicit(&tickets, 1, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_sub(&totals->sum, (long)id << 32);
    atomic_fetch_min_explicit(&totals->least, 7 - id, memory_order_acq_rel);
    atomic_fetch_xor(&totals->bits, id * 2654435761U);
    float seen = atomic_load(&totals->halves);
    while (!atomic_compare_exchange_weak(&totals->halves, &seen, seen + 0.5f))
        continue;
    while (atomic_flag_test_and_set_explicit(&totals->lock, memory_order_acquire))
        continue;
    totals->guarded++;
    totals->ticket_sum += ticket;
    atomic_flag_clear_explicit(&totals->lock, memory_order_release);
}

kernel void answer_host(global atomic_int *turn, global int *ball, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_svm_devices) != 2 * round + 1)
            continue;
        *ball *= 3;
        atomic_fetch_add_explicit(turn, 1, memory_order_release, memory_scope_all_svm_devices);
    }
}

kernel void follow(global int *global *pointers)
{
    *pointers[get_global_id(0)] += get_global_id(0);
}

kernel void send(write_only pipe short3 packets, global int *refused)
{
    reserve_id_t room = work_group_reserve_write_pipe(packets, get_local_size(0));
    short3 packet = (short3)(get_group_id(0), get_local_id(0), get_pipe_max_packets(packets));
    if (is_valid_reserve_id(room)) {
        write_pipe(packets, room, get_local_id(0), &packet);
        work_group_commit_write_pipe(packets, room);
    } else {
        atomic_inc(refused);
    }
}

kernel void receive(read_only pipe short3 packets, global short3 *out)
{
    uint count = get_pipe_num_packets(packets);
    reserve_id_t all = reserve_read_pipe(packets, count);
    for (uint i = 0; i < count; i++)
        read_pipe(packets, all, i, out + i);
    commit_read_pipe(packets, all);
    out[count].x = read_pipe(packets, out + count + 1) < 0 ? -7 : 0;
}

static void append(global int *log, int digit)
{
    *log = 10 * *log + digit;
}

/* Enqueued in an order that only the events put right. */
kernel void order_children(global int *log, global ulong *times)
{
    queue_t queue = get_default_queue();
    const kernel_enqueue_flags_t flags = CLK_ENQUEUE_FLAGS_NO_WAIT;
    clk_event_t gate = create_user_event(), third, marker;
    enqueue_kernel(queue, flags, ndrange_1D(1), 1, &gate, &third, ^{
      append(log, 3);
      enqueue_kernel(get_default_queue(), flags, ndrange_1D(1), ^{
        append(log, 4);
      });
    });
    capture_event_profiling_info(third, CLK_PROFILING_COMMAND_EXEC_TIME, times);
    enqueue_marker(queue, 1, &third, &marker);
    enqueue_kernel(queue, flags, ndrange_1D(1), 1, &marker, NULL, ^{
      append(log, 5);
    });
    enqueue_kernel(queue, flags, ndrange_1D(1), ^{
      append(log, 2);
      set_user_event_status(gate, CL_COMPLETE);
      release_event(gate);
    });
    release_event(third);
    release_event(marker);
    append(log, 1);
}

kernel void reverse_in_child(global int *data, queue_t queue)
{
    const size_t offset[] = {8, 0}, size[] = {24, 1}, group[] = {8, 1};
    void (^reverse)(local void *) = ^(local void *room) {
      local int *own = room;
      own[get_local_id(0)] = data[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = own[7 - get_local_id(0)];
    };
    data[0] = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_2D(offset, size, group), reverse, 32U);
    data[1] = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1 << 20, 1 << 20), reverse, 32U);
    for (int tries = 0; tries < 100 && !data[2]; tries++)
        data[2] = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(0), reverse, 32U);
}

kernel void wait_for_ever(void)
{
    clk_event_t never = create_user_event();
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &never, NULL,
                   ^{
                   });
}

kernel void native_functions(global float *x)
{
    float8 v = (float8)(native_sin(*x), native_tan(*x), native_exp(*x), native_exp10(*x), native_log(*x),
                        native_log10(*x), native_powr((float3)*x, (float3)3).z, native_divide(2, *x));
    vstore8(v, 0, x);
}

kernel void copy_together(global int3 *data, local int3 *room)
{
    event_t copied = async_work_group_strided_copy(room, data, 50, 2, 0);
    wait_group_events(1, &copied);
    copied = async_work_group_copy(data + 100, room, 50, 0);
    wait_group_events(1, &copied);
}
