program: start.cu
buffers:
  seeds: {type: u32, count: 3840, fill: random, seed: 6}
  totals: {type: u32, count: 32, fill: 0, expect: totals.npy}
launches:
  - {kernel: histogram, grid: [30], block: [128], args: [48, seeds, totals]}
