program: start.cu
buffers:
  in: {type: u32, count: 32768, fill: random, range: [0, 999], seed: 7}
  total: {type: u32, count: 1, fill: 0, expect: total.npy}
launches:
  - {kernel: rung3, grid: [128], block: [256], args: [in, total]}
