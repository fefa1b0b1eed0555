# Fermi for servers: FP64 at half the FP32 rate, and ECC, whose check bits share the bus with the data.
# Checked against, and partly fitted to, the published figures in docs/published.md: SHOC's global and shared memory
# tests, with ECC off; FP64 and ECC's cost are not checked.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: c2050
description: NVIDIA Tesla C2050 (Fermi), ECC on
extends: gtx480

clock:
  core: 575MHz                 # [SHOC]
  l2: 575MHz                   # estimated
sm:
  count: 14                    # [SHOC]
units:
  fp64:
    lanes: 16                  # [PG]
dram:
  size: 3GiB                   # estimated
  data_rate: 3000MT/s          # [SHOC] from 144 GB/s
  latency: 190ns               # estimated: as many cycles as on the GTX 480
  ecc: true                    # estimated: as the board ships
