# Fermi runs its lanes at a "hot" clock, twice that of its two schedulers. Published latencies are in hot clocks, so
# they are halved here. Global loads pass through L1, which fetches whole 128-byte lines.
# Checked against, and partly fitted to, the published figures in docs/published.md: clpeak's arithmetic, mixbench,
# gpumembench, SHOC's global memory tests and FluidX3D.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: gtx480
description: NVIDIA GeForce GTX 480 (Fermi)
aliases: [fermi]

compute_capability: 2.0        # [PG]
clock:
  core: 700MHz                 # [SHOC]
  alu_ratio: 2                 # [SHOC] a 1401 MHz hot clock
  l2: 700MHz                   # estimated
launch:
  overhead: 2000               # estimated
host:
  lanes: 16                    # estimated: PCI Express
  data_rate: 5000MT/s          # estimated
  efficiency: 60%              # estimated
  latency: 5000ns              # estimated
  call: 2000ns                 # estimated
  shares_memory: false         # estimated

sm:
  count: 15                    # [SHOC]
  warp_size: 32                # [OCC]
  max_warps: 48                # [OCC]
  max_blocks: 8                # [OCC]
  schedulers: 2                # [PG] one for odd warps, one for even
  scheduler: lrr               # [FIT] strided accesses of one warp do not stay together
  active_warps: 6              # estimated
  issue_interval: 1            # [ASF]
  issue_warps: 1               # [PG]
  dual_issue: false            # [PG]
  fp64_blocks_issue: true      # [PG]
  scalar_unit: false           # [PG]
  wide_multiply: false         # estimated
  independent_threads: false   # estimated
  branch_latency: 14           # estimated
  barrier_latency: 20          # estimated
  reconvergence_markers: 1     # estimated: one instruction marks where lanes will meet

block:
  max_threads: 1024            # [OCC]
  max_shared: 48KiB            # [PG]
  placement: round-robin       # estimated
  interval: 2                  # estimated
  latency: 100                 # estimated

registers:
  count: 32768                 # [OCC]
  max_per_thread: 63           # [OCC]
  unit: 64                     # [OCC]
  warp_unit: 2                 # [OCC]
  banks: 8                     # [GS] 16 per SM
  ports: 2                     # estimated: one read per hot clock
  collectors: 4                # estimated

pipes:
  alu: 2                       # [PG] 16 lanes for each scheduler
  fp64: 1                      # estimated
  sfu: 1                       # estimated

units:
  fp32:
    pipe: alu                  # [PG]
    lanes: 32                  # [PG]
    latency: 9                 # estimated: 18 hot clocks
  int:
    pipe: alu                  # [PG]
    lanes: 32                  # [PG]
    latency: 9                 # estimated
  multiply:
    pipe: alu                  # estimated
    lanes: 16                  # [PG]
    latency: 9                 # estimated
  shift:
    pipe: alu                  # estimated
    lanes: 16                  # [PG]
    latency: 9                 # estimated
  convert:
    pipe: alu                  # estimated
    lanes: 16                  # estimated
    latency: 9                 # estimated
  fp64:
    pipe: fp64                 # estimated
    lanes: 4                   # [CLP] an eighth of the FP32 rate
    latency: 12                # estimated
  sfu:
    pipe: sfu                  # [PG]
    lanes: 4                   # [PG]
    latency: 20                # estimated
  ldst:
    lanes: 16                  # estimated
    queue: 8                   # estimated

shared:
  size: 48KiB                  # [PG] of a 64 KiB array; L1 has the rest
  unit: 128B                   # [OCC]
  reserved: 0B                 # [OCC]
  banks: 32                    # [PG]
  bank_width: 4B               # [PG]
  interleave: 4B               # [PG]
  latency: 25                  # [MEI] 50 hot clocks on a GTX 560 Ti
  conflict_latency: 19         # [MEI] 37 hot clocks a pass
  atomic_passes: 8             # estimated: a lock loop in software

constant:
  size: 8KiB                   # [PG]
  line: 64B                    # estimated
  ways: 4                      # estimated
  latency: 23                  # estimated

l1:
  size: 16KiB                  # [PG]
  takes_unused_shared: false   # [PG] the program chooses the split
  line: 128B                   # [PG]
  fill: 128B                   # [PG]
  ways: 4                      # [MEI]
  indexing: hash               # estimated
  replacement: lru             # estimated; the real policy is unpublished
  bypass: none                 # [PG]
  store_evicts: true           # estimated
  latency: 23                  # estimated: 45 hot clocks
  mshrs: 64                    # estimated: 37 lines an SM cover DRAM's bandwidth x latency
  write_slots: 64              # estimated

interconnect:
  latency: 40                  # estimated
  width: 32B                   # estimated

l2:
  size: 768KiB                 # [PG]
  slices: 12                   # [GS]
  line: 128B                   # [GS]
  fill: 32B                    # [MEI]
  ways: 8                      # [GS]
  indexing: hash               # [MEI]
  replacement: lru             # estimated; the real policy is unpublished
  latency: 48                  # estimated: a hit takes 310 hot clocks in all
  width: 32B                   # [GMB] 348 bytes a cycle measured over the chip
  mshrs: 128                   # estimated
  partial_write_clocks: 3      # estimated
  atomic_clocks: 9             # estimated
  partial_ways: 2              # [FIT] strided writes

dram:
  size: 1536MiB                # estimated
  channels: 6                  # [GS]
  bus_bits: 64                 # [GS]
  data_rate: 3696MT/s          # [SHOC] from 177.4 GB/s
  burst: 64B                   # estimated: GDDR5 moves 8 words a burst
  interleave: 256B             # estimated
  banks: 16                    # estimated
  row: 4KiB                    # estimated
  queue: 16                    # [FIT] lattice Boltzmann
  latency: 155ns               # estimated: a read takes about 560 hot clocks in all
  activate: 12ns               # estimated
  precharge: 12ns              # estimated
  row_cycle: 40ns              # estimated
  turnaround: 7ns              # [FIT] lattice Boltzmann
  refresh: 11%                 # [FIT] streaming reads
  ecc: false                   # estimated
  ecc_cost: 25%                # [BP] a fifth of the bandwidth
  row_interval: 4.3ns          # [FIT] strided writes
