// y = a*x + y, shared out as on a CPU: each thread takes a run of neighbouring elements.
extern "C" __global__ void scale_and_add(int n, float a, const float *x, float *y)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    int run = n / threads;
    for (int i = thread * run; i < (thread + 1) * run; i++)
        y[i] = a * x[i] + y[i];
}
