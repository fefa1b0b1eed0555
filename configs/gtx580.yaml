# The whole Fermi die, at a higher clock than the GTX 480.
# Checked against, and partly fitted to, the published figures in docs/published.md: SHOC's coalesced reads and writes
# alone.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: gtx580
description: NVIDIA GeForce GTX 580 (Fermi)
extends: gtx480

clock:
  core: 772MHz                 # [SHOC]
  l2: 772MHz                   # estimated
sm:
  count: 16                    # [SHOC]
dram:
  data_rate: 4008MT/s          # [SHOC] from 192.4 GB/s
  latency: 140ns               # estimated: as many cycles as on the GTX 480
