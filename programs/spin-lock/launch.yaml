# 128 threads add 1 to 128 under a lock. Read the report's note on fermi, and its absence on h100.
program: spin-lock.ptx
variables:
  lock: {type: s32, expect: 0}
buffers:
  total: {type: u32, count: 1, fill: 0, expect: 8256} # 128 * 129 / 2
launches:
  - {kernel: add_under_lock, grid: [2], block: [64], args: [total]}
