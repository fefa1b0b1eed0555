programs: [rows.yaml, stream.yaml]
configs: [chip.yaml]
vary:
  sm.scheduler: [lrr, gto, two-level, mine.so]
plot: [speedup, l1_misses]
