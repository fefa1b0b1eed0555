program: view-kernel.ptx
buffers:
  out: {type: u32, count: 2048}
launches:
  - {kernel: sample, grid: [4], block: [64], args: [out]}
  - {kernel: sample, grid: [2], block: [64], args: [out]}
