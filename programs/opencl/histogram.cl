/* Each work-group counts in local memory, and adds its counts to the global ones once. */
#define BINS 256

kernel void histogram(global const uchar *bytes, uint count, global uint *bins)
{
    local uint own_bins[BINS];
    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        own_bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_inc(&own_bins[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        atomic_add(&bins[bin], own_bins[bin]);
}
