# 6 phases, each of 6 passes over its own lines, which just fill L1.
program: kernels.ptx
buffers:
  in: {type: f32, count: [6, 512, 32], fill: 1}
  sums: {type: f32, count: 32, expect: 18432}
launches:
  - {kernel: walk, grid: [1], block: [32], args: [6, 6, 512, in, sums]}
