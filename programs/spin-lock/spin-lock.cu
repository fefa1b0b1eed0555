// Every thread takes one lock in turn. The lanes of a warp must be able to wait for each other: on a chip
// that cannot do that, the winner never gets to release the lock, and the report says so.
__device__ int lock;

extern "C" __global__ void add_under_lock(volatile unsigned *total)
{
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence();
    *total = *total + blockIdx.x * blockDim.x + threadIdx.x + 1;
    __threadfence();
    atomicExch(&lock, 0);
}
