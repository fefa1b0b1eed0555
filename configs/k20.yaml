# The larger Kepler die: FP64 at a third of the FP32 rate, 255 registers a thread, and ECC.
# Checked against, and partly fitted to, the published figures in docs/published.md: BabelStream, mixbench, FluidX3D,
# tiled copies, and Zhang et al.'s microbenchmarks.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: k20
description: NVIDIA Tesla K20 (Kepler), ECC on
aliases: [kepler]
extends: gtx680

compute_capability: 3.5        # [OCC]
clock:
  core: 705MHz                 # [MIX]
  l2: 705MHz                   # estimated
launch:
  overhead: 2000               # estimated
sm:
  count: 13                    # [MIX]
registers:
  max_per_thread: 255          # [OCC]
pipes:
  fp64: 4                      # estimated: 16 lanes for each scheduler
units:
  int:
    lanes: 160                 # estimated
  shift:
    lanes: 64                  # estimated
  fp64:
    lanes: 64                  # [PPT] on a K40m
l1:
  latency: 32                  # [PPT]
interconnect:
  latency: 50                  # estimated
l2:
  size: 1280KiB                # [MIX]
  slices: 10                   # estimated: two for each channel
  latency: 52                  # [PPT] a hit takes 188 cycles in all
dram:
  size: 5GiB                   # estimated
  channels: 5                  # [MIX] a 320-bit bus
  data_rate: 5200MT/s          # [MIX] from 208 GB/s
  latency: 178ns               # [PPT] a read takes 331 cycles in all
  ecc: true                    # [MIX]

host:
  data_rate: 5000MT/s          # estimated: PCI Express 2
  efficiency: 60%              # estimated
constant:
  latency: 16                  # [PPT] on a K40m
shared:
  latency: 27                  # [ZH] has 28 on a K20m, and [PPT] 26 on a K40m
