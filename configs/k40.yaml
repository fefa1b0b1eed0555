# The whole of the larger Kepler die.
# Checked against, and partly fitted to, the published figures in docs/published.md: BabelStream, clpeak's reads, SHOC's
# memory tests and reduction, and Arafa et al.'s latencies.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: k40
description: NVIDIA Tesla K40 (Kepler), ECC on
extends: k20

clock:
  core: 745MHz                 # [SHOC] without boost
  l2: 745MHz                   # estimated
sm:
  count: 15                    # [SHOC]
l2:
  size: 1536KiB                # [PPT]
  slices: 12                   # estimated: two for each channel
dram:
  size: 12GiB                  # estimated
  channels: 6                  # estimated
  data_rate: 6000MT/s          # [SHOC] from 288 GB/s
  latency: 167ns               # [PPT] a read takes 331 cycles in all

host:
  data_rate: 8000MT/s          # estimated: PCI Express 3
  efficiency: 75%              # estimated
