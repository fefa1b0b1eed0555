# Every key of format 1. Later versions must run this file as it is.
format: 1
program: front-kernels.ptx
buffers:
  listed: {type: u32, values: [1, 2, 3, 4], expect: [1, 2, 33, 34]}
  counted: {type: int, count: [2, 3], fill: iota, range: [-1, 1], expect: [-1, 0, 1], cyclic: true}
  drawn: {type: u64, count: 2, fill: random, seed: 0, expect: [0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4]}
  product: {type: f64, count: 1, fill: nan, expect: -0.3, tolerance: 1e-12}
  loaded: {file: launch-format-1.npy, expect: launch-format-1.npy, save: /dev/null}
variables:
  table: {type: u32, values: [0, 0, 0, 7]}
  counter: {type: u32, expect: 12}
launches:
  - {kernel: increase, grid: [1, 1, 1], block: [2], shared: 1KiB, args: [listed+2, 10], repeat: 3}
  - {kernel: structure, grid: 1, block: 1, args: [[-3, {f64: 0.1}, product]]}
  - {kernel: use_variables, grid: 1, block: 1}
