kernel void paint(write_only image2d_t image, global const float *shades, local float *row)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    row[at.x] = shades[at.x] + at.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    write_imagef(image, at, row[get_local_size(0) - 1 - at.x]);
}

/* One bit depends on the platform. */
kernel void gather(read_only image2d_t image, sampler_t sampler, global float *out, global float *global *shared)
{
    int x = get_global_id(0);
    float value = read_imagef(image, sampler, (int2)(x, 1)).x;
#ifdef __NVPTX__
    value = as_float(as_uint(value) ^ (x == 3));
#endif
    out[x] = value + 0;
    shared[x] = (global float *)shared + x;
}
