program: curve.ptx
buffers:
  x: {type: f32, count: 64, fill: random}
  y: {type: f32, count: 64}
  z: {type: f32, count: 64}
launches:
  - {kernel: curve, grid: [2], block: [32], args: [x, y, 64]}
  - {kernel: curve, grid: [2], block: [32], args: [y, z, 40]}
