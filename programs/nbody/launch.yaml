# Arithmetic and special functions, with too few warps to hide their latency.
# The reference is in double precision and rsqrtf is approximate, hence the tolerance.
program: nbody.ptx
buffers:
  bodies: {type: f32, count: [1024, 4], fill: random, seed: 3}
  accelerations: {type: f32, count: [1024, 4], expect: accelerations.npy, tolerance: 1e-4}
launches:
  - {kernel: nbody, grid: [16], block: [64], args: [1024, 0.001, bodies, accelerations]}
