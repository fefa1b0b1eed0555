# Divergence: compare the lane utilisation of 32-lane warps and 64-lane wavefronts.
program: mandelbrot.ptx
buffers:
  iterations: {type: u8, count: [160, 192], expect: iterations.npy}
launches:
  - kernel: mandelbrot
    grid: [12, 10]
    block: [16, 16]
    args: [[-2.25, -1.25, 0.015625, 200], iterations] # the list is the structure View
