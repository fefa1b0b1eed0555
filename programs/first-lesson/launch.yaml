# One warp, in which 8 of the 32 threads store. Add --print out to see the buffer.
program: squares.ptx
buffers:
  out: {type: u32, count: 8, expect: [0, 1, 4, 9, 16, 25, 36, 49]}
launches:
  - {kernel: squares, grid: [1], block: [32], args: [out, 8]}
