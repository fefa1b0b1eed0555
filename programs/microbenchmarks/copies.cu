// Asynchronous copies from the L2 to shared memory. A step copies, and waits until at most PENDING are under way.
#include "timed.cuh"

template <int BYTES, int PENDING> __device__ void copies(const arguments &in) {
  unsigned to = shared_address(tile) + threadIdx.x * BYTES;
  time_steps<8>(in, 0u, STEP(unsigned) {
    uint64_t from = in.words + (thread_id() + i * thread_count()) * BYTES;
    if (BYTES == 16) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from));
    else asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from));
    asm volatile("cp.async.commit_group;\n\tcp.async.wait_group %0;" ::"n"(PENDING) : "memory");
    return x;
  });
  asm volatile("cp.async.wait_all;");
}

KERNEL(copy_and_wait) { copies<16, 0>(in); }
KERNEL(copy_ahead) { copies<16, 6>(in); }
KERNEL(copy_words_and_wait) { copies<4, 0>(in); }
KERNEL(copy_words_ahead) { copies<4, 6>(in); }
