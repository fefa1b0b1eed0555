#include "constants.h"

__global__ void mandelbrot(int n, unsigned *out)
{
    int col = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
    if (col >= n || row >= n)
        return;
    float step = 3.0f / n, cr = col * step - 2.0f, ci = row * step - 1.5f, x = 0, y = 0;
    unsigned iter = 0;
    for (; iter < MAX_ITER && x * x + y * y <= 4.0f; iter++) {
        float next_x = x * x - y * y + cr;
        y = 2.0f * x * y + ci;
        x = next_x;
    }
    out[row * n + col] = iter;
}
