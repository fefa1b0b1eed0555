// Bulk copies from the L2 to shared memory, by one thread that waits for each on an mbarrier. Each has `a` bytes.
#include "timed.cuh"

KERNEL(bulk_copy) {
  __shared__ uint64_t arrivals;
  unsigned barrier = shared_address(&arrivals);
  asm volatile("mbarrier.init.shared.b64 [%0], 1;\n\tfence.proxy.async;" ::"r"(barrier) : "memory");
  time_steps<4>(in, 0u, STEP(unsigned) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(in.a) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                     shared_address(tile)),
                 "l"(in.words + i * in.a), "r"(in.a), "r"(barrier)
                 : "memory");
    for (unsigned arrived = 0; !arrived;)
      asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
                   : "=r"(arrived)
                   : "r"(barrier), "r"(x)
                   : "memory");
    return x ^ 1;
  });
}
