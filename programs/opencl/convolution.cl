/* The sampler supplies the pixels beyond the edges, so the kernel tests no coordinate. */
constant sampler_t edges = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void convolve(read_only image2d_t input, write_only image2d_t output, constant float *weights, int radius)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            sum += *weights++ * read_imagef(input, edges, at + (int2)(x, y));
    write_imagef(output, at, sum);
}
