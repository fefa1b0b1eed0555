# Two steps, there and back. The second finds its input in the L2, unless --cold-caches is given.
program: stencil.ptx
buffers:
  plate: {type: f32, count: [64, 128], fill: iota, range: [0, 100], expect: plate.npy}
  spare: {type: f32, count: [64, 128]}
launches:
  - {kernel: relax, grid: [4, 8], block: [32, 8], args: [128, 64, plate, spare]}
  - {kernel: relax, grid: [4, 8], block: [32, 8], args: [128, 64, spare, plate]}
