program: start.cu
buffers:
  x: {type: f32, count: 122880, fill: iota, range: [0, 250]}
  y: {type: f32, count: 122880, fill: 1, expect: y.npy, cyclic: true}
launches:
  - {kernel: scale_and_add, grid: [30], block: [256], args: [122880, 2.0, x, y]}
