// Kernels with one bug each, which BUG=0 corrects. A comment that starts with "!" names the finding that belongs to
// its line; a race has two. Kernels are launched with the grid and block that CASE gives, and these arguments:
//   a: 256 ints, 0 to 255     b: 256 zeros     fresh: 256 ints that nothing has written     n: 64
// `make check-ptx` makes the PTX.
#include <assert.h>
#include <stdio.h>

#define CASE(name, grid, block) extern "C" __global__ void name(int *a, int *b, int *fresh, int n)
#define T ((int)threadIdx.x)
#define ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define ALL 0xffffffffu

__constant__ int weights[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__device__ int totals[16];

// Bounds and alignment

CASE(global_read_past_end, 4, 64) {
    if (BUG || ID < 255)
        b[ID] = a[ID + 1];  // ! out-of-bounds
}

CASE(global_write_past_end, 5, 64) {
    if (ID < 256 + BUG)
        b[ID] = n;  // ! out-of-bounds
}

CASE(global_read_before_start, 1, 64) {
    if (BUG || T > 0)
        b[T] = a[T - 1];  // ! out-of-bounds
}

CASE(global_atomic_past_end, 1, 64) {
    atomicAdd(&b[BUG ? a[T] * 5 : a[T] * 4], 1);  // ! out-of-bounds
}

CASE(null_pointer, 1, 32) {
    int *p = (int *)((size_t)a * (BUG ? b[T] : 1));
    fresh[T] = p[T];  // ! out-of-bounds
}

CASE(variable_overrun, 1, 32) {
    if (T < 16 + BUG)
        totals[T] = n;  // ! out-of-bounds
}

CASE(constant_overrun, 1, 32) {
    b[T] = weights[T % (8 + BUG)];  // ! out-of-bounds
}

CASE(shared_overrun_into_next, 1, 64) {
    __shared__ int first[64], second[64];
    first[T] = second[T] = a[T];
    __syncthreads();
    b[T] = first[BUG ? T + 1 : (T + 1) % 64] + second[63 - T];  // ! out-of-bounds
}

CASE(shared_underrun_into_previous, 1, 64) {
    __shared__ int first[64], second[64];
    first[T] = a[T];
    second[T - BUG] = a[T];  // ! out-of-bounds
    __syncthreads();
    b[T] = first[63 - T] + second[T / 2];
}

CASE(shared_tile_too_narrow, 1, 64) {
    __shared__ int tile[8][8];
    tile[T / 8 + BUG][T % 8] = a[T];  // ! out-of-bounds
    __syncthreads();
    b[T] = tile[1 + T % 7][T / 8];
}

__device__ __noinline__ int element(const int *array, int index) {
    return array[index];  // ! out-of-bounds in shared_overrun_in_callee
}

CASE(shared_overrun_in_callee, 1, 32) {
    __shared__ int first[32], second[32];
    first[T] = second[T] = a[T];
    __syncthreads();
    b[T] = element(second, T) + element(first, T + BUG);
}

CASE(dynamic_shared_too_small, 1, 65) {
    extern __shared__ int dynamic[];  // 256 bytes
    if (BUG || T < 64)
        dynamic[T] = a[T];  // ! out-of-bounds
    __syncthreads();
    b[T] = dynamic[T / 2];
}

CASE(local_overrun, 1, 32) {
    int values[8];
    for (int i = 0; i < 8; i++)
        values[i] = a[i + T];
    b[T] = values[n / 8 - 1 + BUG];  // ! out-of-bounds
}

CASE(misaligned_global, 1, 32) {
    b[T] = *(int *)((char *)a + 4 * T + (BUG ? n / 32 : 0));  // ! misaligned
}

CASE(misaligned_vector, 1, 32) {
    ((int4 *)b)[T] = ((int4 *)(a + (BUG ? n / 64 : n)))[T];  // ! misaligned
}

CASE(misaligned_shared, 1, 32) {
    __shared__ __align__(8) int words[72];
    *(long long *)&words[2 * T + (BUG ? n / 64 : 0)] = a[T];  // ! misaligned
    __syncthreads();
    if (!BUG || !n)
        b[T] = words[T];
}

// The device's heap

CASE(malloc_overrun, 1, 2) {
    volatile int *p = (int *)malloc(16);
    p[n / 16 - 1 + BUG] = 1;  // ! out-of-bounds
    free((void *)p);
}

CASE(malloc_use_after_free, 1, 2) {
    volatile int *p = (int *)malloc(16);
    p[0] = n;
    if (BUG)
        free((void *)p);
    b[T] = p[0];  // ! use-after-free
    if (!BUG)
        free((void *)p);
}

CASE(malloc_uninitialised, 1, 2) {
    volatile int *p = (int *)malloc(16);
    p[0] = n;
    b[T] = p[BUG] + 1;  // ! uninitialised
    free((void *)p);
}

CASE(malloc_double_free, 1, 1) {
    void *volatile p = malloc(16);
    free(p);
    if (BUG)
        free(p);  // ! fault
}

// Uninitialised memory

CASE(global_never_written, 1, 64) {
    if (!BUG)
        fresh[T] = 0;
    fresh[T] += a[T];  // ! uninitialised
}

CASE(global_copied, 1, 64) {
    b[T] = (BUG ? fresh : a)[T];  // ! uninitialised
}

CASE(global_decides_branch, 1, 64) {
    if ((BUG ? fresh : a)[T] > 3)  // ! uninitialised
        b[T] = 1;
}

CASE(global_used_as_index, 1, 64) {
    int index = (BUG ? fresh : a)[T];  // ! uninitialised
    b[T] = a[index];
}

CASE(counter_never_cleared, 2, 64) {
    atomicAdd(BUG ? fresh : b, 1);  // ! uninitialised
}

CASE(shared_histogram_never_cleared, 1, 64) {
    __shared__ int bins[16];
    if (T < 16 - BUG)
        bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[a[T] % 16], 1);  // ! uninitialised
    __syncthreads();
    b[T] = bins[T % 16];
}

CASE(shared_last_element_unset, 1, 64) {
    __shared__ int values[64];
    if (T < n - BUG)
        values[T] = a[T];
    __syncthreads();
    b[T] = values[63 - T];  // ! uninitialised
}

CASE(shared_halo_unset, 1, 64) {
    __shared__ float row[66];
    row[T + 1] = a[T];
    if (T < 2 - BUG)
        row[T * 65] = 0;
    __syncthreads();
    float right = row[T + 2];  // ! uninitialised
    b[T] = row[T] + right;
}

CASE(shared_tail_reduced, 1, 64) {
    __shared__ int sums[64];
    if (!BUG || T < n - 4)
        sums[T] = a[T];
    __syncthreads();
    for (int half = 32; half; half /= 2) {
        if (T < half)
            sums[T] += sums[T + half];  // ! uninitialised
        __syncthreads();
    }
    if (T == 0)
        b[0] = sums[0];
}

CASE(local_partly_set, 1, 32) {
    int values[16];
    for (int i = 0; i < n / 4 - BUG; i++)
        values[i] = a[i];
    b[T] = 2 * values[a[T] % 16];  // ! uninitialised
}

__device__ __noinline__ int twice(int value) {
    return 2 * value;
}

CASE(undefined_through_call, 1, 32) {
    int value = (BUG ? fresh : a)[T];  // ! uninitialised
    b[T] = twice(value);
}

CASE(undefined_through_shuffle, 1, 32) {
    int value = (BUG && T == 7 ? fresh : a)[T];  // ! uninitialised
    value = __shfl_sync(ALL, value, 7);
    if (T == 0)
        b[0] = value;
}

CASE(undefined_printed, 1, 1) {
    int value = (BUG ? fresh : a)[5];  // ! uninitialised
    printf("%d\n", value);
}

// Races in shared memory

CASE(read_after_write, 1, 64) {
    __shared__ int values[64];
    values[T] = 0;
    __syncthreads();
    values[T] = a[T];  // ! race
    if (!BUG)
        __syncthreads();
    b[T] = values[63 - T];  // ! race
}

CASE(write_after_read, 1, 64) {
    __shared__ int tile[64];
    int sum = 0;
    for (int step = 0; step < n / 16; step++) {
        tile[T] = a[64 * step + T];  // ! race
        __syncthreads();
        sum += tile[(T + 32) % 64];  // ! race
        if (!BUG)
            __syncthreads();
    }
    b[T] = sum;
}

CASE(write_after_write, 1, 64) {
    __shared__ int winner;
    if (BUG || T == 0)
        winner = T;  // ! race
    __syncthreads();
    b[T] = winner;
}

CASE(shared_increment, 1, 64) {
    __shared__ int count;
    if (T == 0)
        count = 0;
    __syncthreads();
    if (BUG)
        count += 1;  // ! race
    else
        atomicAdd(&count, 1);
    __syncthreads();
    b[T] = count;
}

CASE(atomic_against_plain_read, 1, 64) {
    __shared__ int count;
    if (T == 0)
        count = 0;
    __syncthreads();
    atomicAdd(&count, 1);  // ! race
    if (!BUG)
        __syncthreads();
    if (T == 63)
        b[0] = count;  // ! race
}

CASE(lanes_without_syncwarp, 1, 32) {
    __shared__ int values[32];
    values[T] = a[T];  // ! race
    if (!BUG)
        __syncwarp();
    b[T] = values[T ^ 1];  // ! race
}

CASE(syncwarp_of_half, 1, 32) {
    __shared__ int values[32];
    values[T] = a[T];  // ! race
    __syncwarp(T < 16 ? 0xffffu : 0xffff0000u);
    b[T] = values[T ^ (BUG ? 16 : 8)];  // ! race
}

CASE(syncwarp_between_warps, 1, 64) {
    __shared__ int values[64];
    values[T] = 0;
    __syncthreads();
    values[T] = a[T];  // ! race
    __syncwarp();
    b[T] = values[T ^ (BUG ? 32 : 16)];  // ! race
}

CASE(volatile_lock_step, 1, 32) {
    __shared__ volatile int sums[64];
    sums[T] = a[T];
    sums[T + 32] = 0;
    __syncthreads();
    for (int half = 16; half; half /= 2) {
        int sum = sums[T] + sums[T + half];  // ! race
        if (!BUG)
            __syncwarp();
        sums[T] = sum;  // ! race
        if (!BUG)
            __syncwarp();
    }
    b[T] = sums[T];
}

CASE(bytes_of_one_word, 1, 64) {
    __shared__ unsigned char bytes[64];
    bytes[T] = 0;
    __syncthreads();
    bytes[T] = a[T];  // ! race
    b[T] = bytes[T ^ (BUG ? n / 64 : n / 128)];  // ! race
}

CASE(named_barrier_leaves_one_out, 1, 96) {
    __shared__ int values[96];
    values[T] = 0;
    __syncthreads();
    values[T] = a[T];  // ! race
    if (T < 64) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        b[T] = values[BUG ? T + 32 : T ^ 32];  // ! race
    }
}

// Races in global memory

CASE(blocks_add_to_one_total, 4, 32) {
    if (T == 0 && BUG)
        b[0] += a[ID];  // ! race
    else if (T == 0)
        atomicAdd(&b[0], a[ID]);
}

CASE(blocks_write_one_place, 2, 32) {
    b[BUG ? T : ID] = ID;  // ! race
}

CASE(stencil_in_place, 4, 64) {
    int next = b[min(ID + 1, 255)];  // ! race
    __syncthreads();
    (BUG ? b : fresh)[ID] = next;  // ! race
}

CASE(warps_share_global, 1, 64) {
    b[T] = a[T];  // ! race
    if (!BUG)
        __syncthreads();
    fresh[T] = b[63 - T];  // ! race
}

CASE(flag_without_fence, 2, 1) {
    volatile int *flag = b;
    if (blockIdx.x == 0) {
        b[1] = n;  // ! race
        if (!BUG)
            __threadfence();
        *flag = 1;
    } else {
        while (!*flag) {}
        __threadfence();
        fresh[0] = b[1];  // ! race
    }
}

CASE(fence_of_block_only, 2, 1) {
    if (blockIdx.x == 1) {
        b[1] = n;  // ! race
        BUG ? __threadfence_block() : __threadfence();
        atomicExch(b, 1);
    } else {
        while (!atomicAdd(b, 0)) {}
        __threadfence();
        fresh[0] = b[1];  // ! race
    }
}

CASE(write_after_the_fence, 2, 1) {
    if (blockIdx.x == 0) {
        __threadfence();
        b[1] = n;  // ! race
        if (!BUG)
            __threadfence();
        atomicExch(b, 1);
    } else {
        while (!atomicAdd(b, 0)) {}
        __threadfence();
        fresh[0] = b[1];  // ! race
    }
}

CASE(relaxed_load_of_flag, 2, 1) {
    if (blockIdx.x == 0) {
        b[1] = n;  // ! race
        asm volatile("st.release.gpu.u32 [%0], 1;" ::"l"(b) : "memory");
    } else {
        for (int flag = 0; !flag;)
            if (BUG)
                asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(flag) : "l"(b) : "memory");
            else
                asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(flag) : "l"(b) : "memory");
        fresh[0] = b[1];  // ! race
    }
}

CASE(last_block_without_fence, 8, 32) {
    __shared__ bool is_last;
    if (T == 0) {
        b[1 + blockIdx.x] = a[ID];  // ! race
        if (!BUG)
            __threadfence();
        is_last = atomicInc((unsigned *)b, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && T < gridDim.x)
        fresh[T] = b[1 + T];  // ! race
    if (is_last && T == 0)
        b[0] = 0;
}

CASE(lock_without_fence, 4, 32) {
    while (atomicCAS(b, 0, 1)) {}
    __threadfence();
    b[1] += 1;  // ! race
    if (!BUG)
        __threadfence();
    atomicExch(b, 0);
}

CASE(different_locks, 2, 1) {
    int *lock = b + (BUG ? blockIdx.x : 0);
    while (atomicCAS(lock, 0, 1)) {}
    __threadfence();
    b[2] += 1;  // ! race
    __threadfence();
    atomicExch(lock, 0);
}

CASE(only_one_thread_waits, 2, 32) {
    volatile int *flag = b;
    if (blockIdx.x == 0) {
        b[1 + T] = n;  // ! race
        __threadfence();
        __syncthreads();
        if (T == 0)
            *flag = 1;
    } else {
        while (T == 0 && !*flag) {}
        if (!BUG)
            __syncthreads();
        fresh[T] = b[1 + T];  // ! race
    }
}

CASE(atomic_of_block_scope, 2, 32) {
    BUG ? atomicAdd_block(b, 1) : atomicAdd(b, 1);  // ! race
}

// Barriers and masks

CASE(barrier_in_branch, 1, 64) {
    if (T < 32 || !BUG)
        __syncthreads();  // ! divergent-barrier
    b[T] = a[T];
}

CASE(barrier_in_branch_of_lanes, 1, 32) {
    if (T % 2 || !BUG)
        __syncthreads();  // ! divergent-barrier
    b[T] = a[T];
}

CASE(barrier_on_both_sides, 1, 64) {
    if (T < (BUG ? 32 : n)) {
        b[T] = 1;
        __syncthreads();  // ! divergent-barrier
        fresh[T] = a[T];
    } else {
        atomicAdd(b + 64, 1);
        __syncthreads();  // ! divergent-barrier
        atomicAdd(b + 65, 1);
    }
}

CASE(barrier_in_uneven_loop, 1, 64) {
    int sum = 0;
    for (int i = BUG ? T : 0; i < n + 8; i += 64) {
        sum += a[i];
        __syncthreads();  // ! divergent-barrier
    }
    b[T] = sum;
}

CASE(shuffle_in_branch, 1, 32) {
    int value = a[T];
    if (T < 16)
        value += __shfl_xor_sync(BUG ? ALL : 0xffffu, value, 1);  // ! sync-mask
    b[T] = value;
}

CASE(lane_not_in_own_mask, 1, 32) {
    b[T] = __ballot_sync(BUG ? 0xffffu : ALL, a[T] & 1);  // ! sync-mask
}

CASE(shuffle_from_outside_mask, 1, 32) {
    if (T < 16)
        b[T] = __shfl_down_sync(0xffffu, a[T], 8, BUG ? 32 : 16);  // ! sync-mask
}

CASE(shuffle_from_exited_lane, 1, 32) {
    if (BUG && T >= n - 44)
        return;
    int sum = T < n - 44 ? a[T] : 0;
    for (int half = 16; half; half /= 2)
        sum += __shfl_down_sync(ALL, sum, half);  // ! sync-mask
    if (T == 0)
        b[0] = sum;
}

CASE(masks_disagree, 1, 32) {
    b[T] = __any_sync(BUG && T >= 16 ? 0xffff0000u : ALL, a[T]);  // ! sync-mask
}

CASE(syncwarp_against_barrier, 1, 32) {
    if (T < 16)
        __syncwarp(BUG ? ALL : 0xffffu);  // ! deadlock
    __syncthreads();
    b[T] = 1;
}

CASE(flag_never_set, 2, 32) {
    if (ID == 32)
        atomicExch(b + BUG, 1);
    while (!*(volatile int *)b) {}  // ! deadlock
}

CASE(barrier_count_too_high, 1, 64) {
    asm volatile("bar.sync 1, %0;" ::"n"(BUG ? 96 : 64));  // ! deadlock
}

CASE(failed_assertion, 1, 32) {
    assert(a[T] < 32 - BUG);  // ! fault
}
