# A tiled product of two 192 x 192 matrices. The values are whole numbers, so the result is exact.
# The rows of a repeat after 37, and so do those of c: c.npy holds the first 37.
program: matmul.ptx
buffers:
  a: {type: f32, count: [192, 192], fill: iota, range: [-18, 18]}
  b: {type: f32, count: [192, 192], fill: iota, range: [-100, 110]}
  c: {type: f32, count: [192, 192], expect: c.npy, cyclic: true}
launches:
  - {kernel: matmul, grid: [12, 12], block: [16, 16], args: [192, a, b, c]}
