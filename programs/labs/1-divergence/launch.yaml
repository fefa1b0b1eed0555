program: start.cu
buffers:
  data: {type: u32, count: 7680, fill: iota, range: [1000, 1250], expect: data.npy, cyclic: true}
launches:
  - {kernel: stir, grid: [30], block: [256], args: [64, data]}
