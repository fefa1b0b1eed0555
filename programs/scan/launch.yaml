# Launches that build on each other, with dynamic shared memory and a pointer into a buffer.
program: scan.ptx
buffers:
  data: {type: u32, count: 8192, fill: random, seed: 4, range: [0, 99], expect: data.npy}
  totals: {type: u32, count: 32}
launches:
  - {kernel: scan_blocks, grid: [32], block: [256], shared: 1KiB, args: [data, totals]}
  - {kernel: scan_blocks, grid: [1], block: [32], shared: 128, args: [totals, 0]}
  - {kernel: add_offsets, grid: [31], block: [256], args: [data+256, totals]} # the first block is complete
