programs:
  - {name: start, run: [launch.yaml]}
  - {name: mine, run: [launch.yaml, --program, mine.cu]}
configs: [fermi]
vary:
  l1.size: [8KiB, 16KiB, 32KiB, 64KiB, 128KiB]
plot: [active_cycles, l1_misses]
