program: start.cu
buffers:
  table: {type: f32, count: [64, 32], fill: random, range: [0, 99], seed: 8}
  out: {type: f32, count: 4096, expect: out.npy, tolerance: 1e-3}
launches:
  - {kernel: shade, grid: [16], block: [256], args: [table, out]}
