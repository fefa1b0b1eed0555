# Three reductions of the same data: compare their lane utilisation and their barrier stalls.
program: reduce.ptx
buffers:
  in: {type: u32, count: 65536, fill: random, seed: 1, range: [0, 999]}
  interleaved: {type: u32, count: 256, expect: sums.npy}
  sequential: {type: u32, count: 256, expect: sums.npy}
  shuffle: {type: u32, count: 256, fill: 0, expect: sums.npy}
launches:
  - {kernel: reduce_interleaved, grid: [256], block: [256], args: [in, interleaved]}
  - {kernel: reduce_sequential, grid: [256], block: [256], args: [in, sequential]}
  - {kernel: reduce_shuffle, grid: [256], block: [256], args: [in, shuffle]}
