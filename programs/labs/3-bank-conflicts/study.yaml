programs:
  - {name: start, run: [launch.yaml]}
  - {name: mine, run: [launch.yaml, --program, mine.cu]}
configs: [fermi]
vary:
  shared.banks: [4, 8, 16, 32]
plot: [active_cycles, shared_passes]
