program: start.cu
buffers:
  in: {type: f32, count: 122880, fill: iota, range: [0, 3071]}
  out: {type: f32, count: 122880, expect: out.npy, cyclic: true}
launches:
  - {kernel: reverse, grid: [120], block: [128], args: [1024, in, out]}
