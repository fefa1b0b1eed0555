# The kernel has a mangled name in the PTX; its C++ name will do here. Its printf goes to stdout.
program: recursion.ptx
buffers:
  numbers: {type: u32, count: 16, expect: numbers.npy}
launches:
  - {kernel: tabulate, grid: [1], block: [16], args: [numbers]}
