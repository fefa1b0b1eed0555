# 20 passes over one and a half times what L1 holds.
program: kernels.ptx
buffers:
  in: {type: f32, count: [768, 32], fill: 1}
  sums: {type: f32, count: 32, expect: 15360}
launches:
  - {kernel: walk, grid: [1], block: [32], args: [1, 20, 768, in, sums]}
