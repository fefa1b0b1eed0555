# Three transposes of a 512 x 512 matrix. Add --cold-caches, or the later ones find their input in the L2.
# The input repeats after 1387 values. That divides 512 * 512 - 1, so the output repeats after 1387 too.
program: transpose.ptx
buffers:
  in: {type: f32, count: [512, 512], fill: iota, range: [0, 1386]}
  naive: {type: f32, count: [512, 512], expect: out.npy, cyclic: true}
  tiled: {type: f32, count: [512, 512], expect: out.npy, cyclic: true}
  padded: {type: f32, count: [512, 512], expect: out.npy, cyclic: true}
launches:
  - {kernel: transpose_naive, grid: [16, 16], block: [32, 8], args: [512, in, naive]}
  - {kernel: transpose_tiled, grid: [16, 16], block: [32, 8], args: [512, in, tiled]}
  - {kernel: transpose_padded, grid: [16, 16], block: [32, 8], args: [512, in, padded]}
