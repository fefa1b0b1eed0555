# Second-generation GCN: more compute units, a 512-bit bus, and FP64 at an eighth of the FP32 rate.
# Checked against, and partly fitted to, the published figures in docs/published.md: BabelStream, clpeak's arithmetic,
# FluidX3D, CLRX's FP64 timing, and SHOC's memory tests on a FirePro W9100.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: r9-290x
description: AMD Radeon R9 290X (GCN, Hawaii)
extends: hd7970

clock:
  core: 1000MHz                # [290X] at most
  l2: 1000MHz                  # estimated
sm:
  count: 44                    # [CLP]
units:
  multiply:
    lanes: 32                  # [CLP] the measured integer rate needs this; [CLRX] lists 16
    latency: 8                 # estimated
  fp64:
    lanes: 8                   # [CLRX]
    latency: 32                # [CLRX]
shared:
  unit: 512B                   # [CLRX]
l2:
  size: 1MiB                   # estimated
  slices: 16                   # [LNX]
dram:
  size: 4GiB                   # estimated
  channels: 16                 # [290X] a 512-bit bus
  data_rate: 5000MT/s          # [290X]
