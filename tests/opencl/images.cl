/* The kernels of images.c. */

kernel void sample_volume(read_only image3d_t image, global float4 *points, sampler_t sampler)
{
    points[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)]);
}

/* Writes four texels of a row, and reads them back. */
#define ROUND_TRIP(suffix, colour)                                                                 \
    kernel void round_trip_##suffix(read_write image2d_t image, global colour *colours)            \
    {                                                                                              \
        int2 at = (int2)(get_global_id(0), 1);                                                     \
        write_image##suffix(image, at, colours[at.x]);                                             \
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item); \
        colours[at.x] = read_image##suffix(image, at);                                             \
    }
ROUND_TRIP(f, float4)
ROUND_TRIP(i, int4)
ROUND_TRIP(ui, uint4)

kernel void read_kinds(read_only image1d_buffer_t line, read_only image1d_array_t lines,
                       read_only image2d_array_t planes, read_only image2d_t srgb, global int *out)
{
    const sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    out[0] = read_imagei(line, 17).x;
    out[1] = read_imagei(lines, border, (float2)(2.5f, 2.6f)).x;
    out[2] = read_imagei(planes, border, (int4)(3, 1, 99, 0)).x;
    out[3] = read_imagei(planes, border, (int4)(4, 1, 0, 0)).x + 100 * read_imagei(planes, border, (int4)(-1)).w;
    out[4] = get_image_array_size(lines) * 100 + get_image_dim(planes).y * 10 + get_image_width(planes);
    out[5] = 1e6f * read_imagef(srgb, (int2)0).x;
}
