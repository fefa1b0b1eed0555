# Atomics in global memory, then in shared memory.
program: histogram.ptx
buffers:
  bytes: {type: u8, count: 131072, fill: random, seed: 2}
  by_global: {type: u32, count: 256, fill: 0, expect: bins.npy}
  by_shared: {type: u32, count: 256, fill: 0, expect: bins.npy}
launches:
  - {kernel: histogram_global, grid: [32], block: [256], args: [131072, bytes, by_global]}
  - {kernel: histogram_shared, grid: [32], block: [256], args: [131072, bytes, by_shared]}
