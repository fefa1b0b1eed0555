programs:
  - {name: start, run: [launch.yaml]}
  - {name: mine, run: [launch.yaml, --program, mine.cu]}
configs: [fermi, kepler, gcn]
plot: [active_cycles, warp_instructions]
