# The padded transpose of launch.yaml, alone.
program: transpose.ptx
buffers:
  in: {type: f32, count: [512, 512], fill: iota, range: [0, 1386]}
  out: {type: f32, count: [512, 512], expect: out.npy, cyclic: true}
launches:
  - {kernel: transpose_padded, grid: [16, 16], block: [32, 8], args: [512, in, out]}
