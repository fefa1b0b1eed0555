# Eight GCN compute units on a CPU's die, with two channels of DDR3. The CPU's share of that memory is not modelled.
# Checked against, and partly fitted to, the published figures in docs/published.md: BabelStream, clpeak's reads and
# CLRX's FP64 timing; the logs give no memory speed.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: kaveri
description: AMD A10-7850K (GCN, Kaveri), DDR3-2133
extends: hd7970

clock:
  core: 720MHz                 # [CLP]
  l2: 720MHz                   # estimated
sm:
  count: 8                     # [CLP]
units:
  fp64:
    lanes: 4                   # [CLRX]
    latency: 64                # [CLRX]
shared:
  unit: 512B                   # [CLRX]
l2:
  size: 512KiB                 # estimated
  slices: 4                    # [LNX]
dram:
  size: 2GiB                   # estimated
  channels: 2                  # estimated
  bus_bits: 64                 # estimated
  data_rate: 2133MT/s          # [BAB] from 34.1 GB/s
  burst: 64B                   # estimated: DDR3 moves 8 words a burst
  banks: 16                    # estimated: two ranks of 8
  row: 8KiB                    # estimated
  latency: 200ns               # estimated
  activate: 13ns               # estimated
  precharge: 13ns              # estimated
  row_cycle: 46ns              # estimated
  refresh: 7%                  # [FIT] streaming reads
  turnaround: 20ns             # [FIT] copies

host:
  shares_memory: true          # estimated
