# A __constant__ variable set from here, and a signal that repeats one period from a file.
program: convolution.ptx
variables:
  weights: {type: f32, values: [1, 2, 4, 8, 16, -7, 5, -3, 1]}
buffers:
  signal: {type: f32, count: 65544, file: signal.npy, cyclic: true}
  filtered: {type: f32, count: 65536, expect: filtered.npy, cyclic: true}
launches:
  - {kernel: convolve, grid: [256], block: [256], args: [65536, signal, filtered]}
