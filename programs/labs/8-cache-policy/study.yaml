programs: [loop.yaml, phases.yaml]
configs: [chip.yaml]
vary:
  l1.replacement: [lru, fifo, random, mine.so]
plot: [l1_misses, speedup]
