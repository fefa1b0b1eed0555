program: sum.ptx # nvcc -ptx -G sum.cu
buffers:
  numbers: {type: s32, count: 96, fill: 1}
  result: {type: s32, count: 1}
launches:
  - {kernel: sum, grid: [1], block: [96], args: [numbers, result]}
