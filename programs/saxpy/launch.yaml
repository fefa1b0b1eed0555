# A streaming kernel: compare its DRAM bandwidth with the chip's peak.
program: saxpy.ptx
buffers:
  x: {type: f32, count: 500000, fill: iota, range: [0, 999]}
  y: {type: f32, count: 500000, fill: 1, expect: y.npy, cyclic: true}
launches:
  - {kernel: saxpy, grid: [1954], block: [256], args: [500000, 2.0, x, y]}
