program: kernels.ptx
buffers:
  in: {type: f32, count: 98304, fill: 1}
  sums: {type: f32, count: 3072, expect: 32}
launches:
  - {kernel: stream, grid: [12], block: [256], args: [in, sums]}
