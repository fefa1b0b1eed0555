// y = a*x + y. At each turn of the loop, neighbouring threads take neighbouring elements.
extern "C" __global__ void scale_and_add(int n, float a, const float *x, float *y)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    for (int i = thread; i < n; i += threads)
        y[i] = a * x[i] + y[i];
}
