// Correct kernels that a careless checker would report. Arguments are as in planted.cu.
#include <cooperative_groups.h>
#include <stdio.h>

#define CASE(name, grid, block) extern "C" __global__ void name(int *a, int *b, int *fresh, int n)
#define T ((int)threadIdx.x)
#define ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define ALL 0xffffffffu

struct Padded {
    char tag;
    double value;
    short extra;
};

__device__ __noinline__ void fill(Padded *item, int value) {
    item->tag = 1;
    item->value = value;
    item->extra = 2;
}

CASE(copy_of_padded_structures, 1, 16) {
    __shared__ Padded items[16];
    fill(&items[T], a[T]);
    __syncthreads();
    Padded *out = (Padded *)fresh;
    out[T] = items[15 - T];
    __syncthreads();
    out[16 + T] = out[(T + 1) % 16];
    __syncthreads();
    b[T] = out[31 - T].tag + out[31 - T].extra + (int)out[31 - T].value;
}

CASE(copy_of_padding_by_words, 1, 96) {
    __shared__ Padded items[16];
    if (T < 16)
        fill(&items[T], a[T]);
    __syncthreads();
    fresh[T] = ((int *)items)[T];
}

CASE(copy_of_padding_by_bytes, 1, 1) {
    Padded item;
    fill(&item, n);
    for (int i = 0; i < n - 40; i++)
        ((char *)fresh)[i] = ((char *)&item)[i];
}

__device__ __noinline__ Padded changed(Padded item) {
    item.value += item.tag;
    return item;
}

CASE(padded_argument_and_result, 1, 8) {
    Padded item;
    fill(&item, a[T]);
    ((Padded *)fresh)[T] = changed(item);
}

CASE(vector_with_unused_lane, 1, 32) {
    __shared__ float4 points[32];
    points[T].x = points[T].y = points[T].z = a[T];
    __syncthreads();
    float4 point = points[31 - T];
    b[T] = point.x * point.y + point.z;
    ((float4 *)fresh)[T] = point;
}

struct Flags {
    unsigned low : 3, middle : 7, high : 9;
};

__device__ __noinline__ void set_middle(Flags *flags, int value) {
    flags->middle = value;
}

CASE(bit_fields, 1, 32) {
    __shared__ Flags flags[32];
    set_middle(&flags[T], a[T]);
    set_middle((Flags *)fresh + T, a[T]);
    __syncthreads();
    if (flags[31 - T].middle > 4)
        b[T] = ((Flags *)fresh)[T].middle;
}

CASE(garbage_that_is_dropped, 1, 64) {
    __shared__ int partial[32], doubled[32];
    if (T < n / 32)
        partial[T] = a[T];
    __syncthreads();
    if (T < 32)
        doubled[T] = 2 * partial[T];
    __syncthreads();
    int value = *(volatile int *)&doubled[T % 32];
    b[T] = T < n / 32 ? value : 0;
}

CASE(shuffle_reduction_of_half_a_warp, 1, 32) {
    unsigned mask = __ballot_sync(ALL, T < 16);
    if (T < 16) {
        int sum = a[T];
        for (int half = 8; half; half /= 2)
            sum += __shfl_down_sync(mask, sum, half);
        if (T == 0)
            b[0] = sum;
    }
}

CASE(tiles_that_sync_by_themselves, 1, 64) {
    __shared__ int values[64];
    auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
    values[T] = a[T];
    for (int half = 4; half; half /= 2) {
        tile.sync();
        int other = values[T ^ half];
        tile.sync();
        values[T] += other;
    }
    b[T] = values[T];
}

CASE(order_through_a_chain_of_lanes, 1, 32) {
    __shared__ int value;
    if (T == 0)
        value = n;
    if (T < 2)
        __syncwarp(0x3);
    if (T == 1 || T == 2)
        __syncwarp(0x6);
    if (T == 2)
        b[0] = value;
}

CASE(producer_and_consumer_warps, 1, 64) {
    __shared__ int values[32];
    for (int step = 0; step < n / 16; step++) {
        if (T < 32) {
            values[T] = a[32 * step + T];
            asm volatile("bar.arrive 1, 64;\n\tbar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            b[T] += values[63 - T];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
}

CASE(volatile_flag_in_shared_memory, 1, 64) {
    __shared__ volatile int flag;
    __shared__ int value;
    if (T == 0)
        flag = 0;
    __syncthreads();
    if (T == 40) {
        value = n;
        __threadfence_block();
        flag = 1;
    }
    while (!flag) {}
    b[T] = value;
}

CASE(lock_in_shared_memory, 2, 64) {
    __shared__ int lock, count;
    if (T == 0)
        lock = count = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1)) {}
    count++;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    b[ID] = count;
}

CASE(lock_held_for_the_block, 6, 64) {
    while (T == 0 && atomicCAS(b, 0, 1)) {}
    __syncthreads();
    b[1 + T] += a[ID % 256];
    __syncthreads();
    if (T == 0) {
        __threadfence();
        atomicExch(b, 0);
    }
}

CASE(barrier_across_the_grid, 4, 64) {
    fresh[ID] = a[ID];
    for (int step = 1; step <= 4; step++) {
        int value = step % 2 ? 0 : fresh[(ID + 64) % 256];
        __syncthreads();
        if (T == 0) {
            __threadfence();
            atomicAdd(b, 1);
            while (*(volatile int *)b < step * gridDim.x) {}
        }
        __syncthreads();
        if (step % 2 == 0)
            fresh[ID] = value;
    }
}

CASE(chain_of_blocks, 8, 32) {
    volatile int *turn = b;
    while (*turn != blockIdx.x) {}
    fresh[ID] = blockIdx.x ? fresh[T] + fresh[ID - 32] : a[T];
    __syncwarp();
    if (T == 0) {
        __threadfence();
        *turn = blockIdx.x + 1;
    }
}

CASE(compaction_in_place, 4, 64) {
    volatile int *done = b;
    int value = a[ID];
    __syncthreads();
    if (T == 0) {
        while (blockIdx.x && !done[blockIdx.x - 1]) {}
        done[blockIdx.x] = 1;
    }
    __syncthreads();
    if (value % 2)
        a[value / 2] = value;
}

CASE(loop_around_compare_and_swap, 4, 64) {
    unsigned long long *total = (unsigned long long *)b, old = *total, assumed;
    do {
        assumed = old;
        old = atomicCAS(total, assumed, __double_as_longlong(a[ID] + __longlong_as_double(assumed)));
    } while (assumed != old);
}

CASE(bytes_side_by_side, 4, 64) {
    ((char *)fresh)[T * 4 + blockIdx.x] = a[ID];
}

CASE(pointers_that_swap, 1, 32) {
    __shared__ int first[32], second[32];
    int *from = first, *to = second;
    from[T] = a[T];
    for (int step = 1; step < n / 2; step *= 2) {
        __syncthreads();
        to[T] = from[T] + (T >= step ? from[T - step] : 0);
        int *old = from;
        from = to;
        to = old;
    }
    int *chosen = T % 2 ? first : second;
    b[T] = chosen[T] + *(second + (&first[T] - first));
}

__device__ __noinline__ int depth_sum(const int *outer, int depth) {
    int own[2] = {depth, outer[1]};
    return depth ? depth_sum(own, depth - 1) + own[depth % 2] : outer[0];
}

CASE(recursion_with_local_arrays, 1, 32) {
    b[T] = depth_sum(a, T % 5);
}

CASE(printing_with_gaps, 1, 1) {
    printf("%d %f\n", n, 0.5 * a[1]);
}

// These make notes.

CASE(same_value_read_back, 2, 64) {
    __shared__ int size;
    size = n;
    b[0] = 1;
    fresh[ID] = *(&size + b[1]);
}

CASE(return_before_barrier, 1, 96) {
    __shared__ int values[64];
    if (T >= n)
        return;
    values[T] = a[T];
    __syncthreads();
    b[T] = values[63 - T];
}
