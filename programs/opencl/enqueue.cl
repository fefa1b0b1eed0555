/* Each pass leaves one sum for each work-group, and enqueues the next pass over those, with no help from the host. */
#define GROUP 64

kernel void sum_pass(global uint *from, global uint *to)
{
    uint sum = work_group_reduce_add(from[get_global_id(0)]);
    if (get_local_id(0) == 0)
        to[get_group_id(0)] = sum;
    size_t left = get_num_groups(0);
    if (get_global_id(0) == 0 && left > 1)
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(left, GROUP), ^{
          sum_pass(to, to + left);
        });
}
