programs:
  - {name: start, run: [launch.yaml]}
  - {name: mine, run: [launch.yaml, --program, mine.cu]}
configs: [fermi]
vary:
  sm.max_blocks: [1, 2, 4, 8]
plot: [active_cycles]
