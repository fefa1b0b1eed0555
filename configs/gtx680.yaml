# Kepler has four schedulers that can each issue two instructions of one warp, and needs that to fill its 192 lanes.
# Shared-memory banks are 8 bytes wide. Global loads skip L1 and go to L2 in 32-byte pieces.
# Checked against, and partly fitted to, the published figures in docs/published.md: SHOC's coalesced reads and writes
# and FluidX3D; its arithmetic and latencies are not checked.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: gtx680
description: NVIDIA GeForce GTX 680 (Kepler)

compute_capability: 3.0        # [PG]
clock:
  core: 1006MHz                # [SHOC] without boost
  alu_ratio: 1                 # [SHOC]
  l2: 1006MHz                  # estimated
launch:
  overhead: 2500               # estimated
host:
  lanes: 16                    # estimated: PCI Express
  data_rate: 8000MT/s          # estimated
  efficiency: 75%              # estimated
  latency: 5000ns              # estimated
  call: 2000ns                 # estimated
  shares_memory: false         # estimated

sm:
  count: 8                     # [SHOC]
  warp_size: 32                # [OCC]
  max_warps: 64                # [OCC]
  max_blocks: 16               # [OCC]
  schedulers: 4                # [PG]
  scheduler: lrr               # [FIT] strided accesses of one warp do not stay together
  active_warps: 6              # estimated
  issue_interval: 1            # [PG]
  issue_warps: 1               # [PG]
  dual_issue: true             # [PG]
  fp64_blocks_issue: false     # estimated
  scalar_unit: false           # [PG]
  wide_multiply: false         # estimated
  independent_threads: false   # estimated
  branch_latency: 14           # estimated
  barrier_latency: 25          # estimated
  subroutine_latency: 330      # [FIT] divisions and roots on a K40m
  reconvergence_markers: 1     # estimated: one instruction marks where lanes will meet

block:
  max_threads: 1024            # [OCC]
  max_shared: 48KiB            # [PG]
  placement: round-robin       # estimated
  interval: 2                  # estimated
  latency: 100                 # estimated

registers:
  count: 65536                 # [OCC]
  max_per_thread: 63           # [OCC]
  unit: 256                    # [OCC]
  warp_unit: 4                 # [OCC]
  banks: 4                     # [ZH]
  ports: 1                     # [ZH] two sources in one bank conflict
  collectors: 6                # estimated

pipes:
  alu: 2                       # [ZH] a pair of schedulers shares 96 lanes
  int: 2                       # estimated: the few lanes that multiply, shift and convert do not stop the rest
  fp64: 1                      # estimated
  sfu: 2                       # estimated

units:
  fp32:
    pipe: alu                  # [PG]
    lanes: 192                 # [PG]
    latency: 9                 # [PPT] on a K40m
  int:
    pipe: alu                  # [PG]
    lanes: 192                 # [PG]
    latency: 9                 # [PPT]
  multiply:
    pipe: int                  # estimated
    lanes: 32                  # [PG]
    latency: 9                 # [PPT]
  shift:
    pipe: int                  # estimated
    lanes: 32                  # [PG]
    latency: 9                 # [PPT]
  convert:
    pipe: int                  # estimated
    lanes: 32                  # estimated
    latency: 12                # estimated
  fp64:
    pipe: fp64                 # estimated
    lanes: 8                   # [PG]
    latency: 10                # [PPT]
  sfu:
    pipe: sfu                  # [PG]
    lanes: 32                  # [PG]
    latency: 12                # [FIT] sine, roots, logarithms and integer division on a K40m
  ldst:
    lanes: 32                  # [PPT]
    queue: 16                  # estimated

shared:
  size: 48KiB                  # [PG] of a 64 KiB array; L1 has the rest
  unit: 256B                   # [OCC]
  reserved: 0B                 # [OCC]
  banks: 32                    # [PG]
  bank_width: 8B               # [PG]
  interleave: 4B               # [PG] the default mode; 8B is the other
  latency: 28                  # [ZH] on a K20m
  conflict_latency: 14         # [MEI] on a GTX 780
  atomic_passes: 8             # estimated: a lock loop in software

constant:
  size: 32KiB                  # [JIA] the second of two levels on a K80; the model has one
  line: 64B                    # [JIA]
  ways: 4                      # [JIA]
  latency: 30                  # [JIA]

l1:
  size: 16KiB                  # [PG]
  takes_unused_shared: false   # [PG] the program chooses the split
  line: 128B                   # [JIA]
  fill: 32B                    # [MEI] as in the read-only cache, for which L1 also stands
  ways: 4                      # estimated
  indexing: hash               # estimated
  replacement: lru             # estimated; the real policy is unpublished
  bypass: global               # [BP]
  store_evicts: true           # estimated
  latency: 30                  # estimated
  mshrs: 96                    # [FIT] strided reads
  write_slots: 128             # estimated

interconnect:
  latency: 45                  # estimated
  width: 64B                   # estimated

l2:
  size: 512KiB                 # [PG]
  slices: 8                    # estimated: two for each channel
  line: 128B                   # estimated
  fill: 32B                    # [MEI]
  ways: 16                     # estimated
  indexing: hash               # [MEI]
  replacement: lru             # estimated; the real policy is unpublished
  latency: 51                  # estimated: a hit takes 175 cycles in all
  width: 64B                   # estimated
  mshrs: 128                   # estimated
  partial_write_clocks: 1      # estimated
  atomic_clocks: 1             # estimated
  partial_ways: 4              # [FIT] strided writes

dram:
  size: 2GiB                   # estimated
  channels: 4                  # estimated
  bus_bits: 64                 # estimated
  data_rate: 6008MT/s          # [SHOC] from 192.3 GB/s
  burst: 64B                   # estimated: GDDR5 moves 8 words a burst
  interleave: 256B             # estimated
  banks: 16                    # estimated
  row: 4KiB                    # estimated
  queue: 16                    # [FIT] copies and lattice Boltzmann
  latency: 100ns               # estimated: a read takes 300 cycles in all
  activate: 12ns               # estimated
  precharge: 12ns              # estimated
  row_cycle: 40ns              # estimated
  turnaround: 6ns              # [FIT] copies and lattice Boltzmann
  refresh: 16%                 # [FIT] streaming reads; it stands for every gap between bursts
  ecc: false                   # estimated
  ecc_cost: 14%                # [BAB] a K40c copies at 220 GB/s without ECC and 194 with it
  row_interval: 3.5ns          # [FIT] strided writes
texture:
  latency: 80                  # [PPT] a hit takes 112 cycles in all on a K40m
  read_only: true              # [ZH] read-only loads go through the texture cache
