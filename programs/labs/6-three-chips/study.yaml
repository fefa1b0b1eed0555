programs:
  - {name: start, run: [launch.yaml]}
  - {name: mine, run: [launch.yaml, --program, mine.cu]}
configs: [fermi, kepler, gcn]
set: {sm.count: 2}
plot: [active_cycles]
