// As planted.cu, but for -G: then each local array keeps a place of its own, and nothing is inlined.
#define CASE(name, grid, block) extern "C" __global__ void name(int *a, int *b, int *fresh, int n)
#define T ((int)threadIdx.x)

CASE(local_overrun_into_next, 1, 32) {
    int first[4], second[4];
    for (int i = 0; i < 4; i++)
        second[i] = i;
    for (int i = 0; i < 4 + BUG; i++)
        first[i] = a[i];  // ! out-of-bounds
    b[T] = first[T % 4] + second[T % 4];
}

__device__ int sum_of(const int *values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];  // ! out-of-bounds in local_overrun_in_callee
    return sum;
}

CASE(local_overrun_in_callee, 1, 32) {
    int first[2] = {T, n}, second[2] = {n, T};
    b[T] = sum_of(first, 2 + BUG) + sum_of(second, 2);
}

__device__ int pick(int index, bool sets) {
    int values[2];
    if (sets)
        values[index] = index;
    return values[index];  // ! uninitialised in local_left_by_earlier_call
}

CASE(local_left_by_earlier_call, 1, 32) {
    b[T] = pick(T % 2, true);
    b[T] += pick(T % 2, !BUG);
}

CASE(race_inside_a_library_call, 1, 64) {
    atomicAdd(b, 1);  // ! race
    if (!BUG)
        __syncthreads();
    fresh[T] = b[0];  // ! race
}
