// Iterations until each point of a picture escapes. A warp loops until its slowest lane is done.
struct View {
    float left, top, step;
    int limit;
};

extern "C" __global__ void mandelbrot(View view, unsigned char *iterations)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float real = view.left + column * view.step, imaginary = view.top + row * view.step;
    float x = 0, y = 0;
    int count = 0;
    for (; count < view.limit; count++) {
        // A product from __fmul_rn is never fused with a sum, so every compiler gives the same picture.
        float xx = __fmul_rn(x, x), yy = __fmul_rn(y, y), xy = __fmul_rn(x, y);
        if (xx + yy > 4)
            break;
        x = xx - yy + real;
        y = xy + xy + imaginary;
    }
    iterations[row * gridDim.x * blockDim.x + column] = count;
}
