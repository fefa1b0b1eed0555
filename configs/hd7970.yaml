# A GCN compute unit (here, an SM) has four 16-lane SIMDs. Each takes a turn every fourth cycle and spends four cycles
# on a 64-lane wavefront. Work that is the same in all lanes goes to a scalar unit. Shared memory is the LDS.
# Checked against, and partly fitted to, the published figures in docs/published.md: clpeak, SHOC's global memory tests
# and CLRX's instruction timings; the LDS and load latencies are not checked.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: hd7970
description: AMD Radeon HD 7970 (GCN, Tahiti)
aliases: [gcn]

compute_capability: 3.0        # estimated: it has votes and lane exchanges
clock:
  core: 925MHz                 # [AMD]
  alu_ratio: 1                 # [AMD]
  l2: 925MHz                   # [AMD]
launch:
  overhead: 3000               # estimated
host:
  lanes: 16                    # estimated: PCI Express
  data_rate: 8000MT/s          # estimated
  efficiency: 75%              # estimated
  latency: 5000ns              # estimated
  call: 2000ns                 # estimated
  shares_memory: false         # estimated

sm:
  count: 32                    # [AMD]
  warp_size: 64                # [AMD]
  max_warps: 40                # [AMD] 10 for each SIMD
  max_blocks: 16               # [AMD] for groups of more than one wavefront
  schedulers: 4                # [AMD] one for each SIMD
  scheduler: lrr               # [FIT] strided accesses of one warp do not stay together
  active_warps: 4              # estimated
  issue_interval: 4            # [AMD]
  issue_warps: 5               # [CLRX]
  dual_issue: false            # estimated
  fp64_blocks_issue: false     # estimated
  scalar_unit: true            # [AMD]
  wide_multiply: false         # estimated
  independent_threads: false   # estimated
  branch_latency: 20           # [CLRX] where [AMD] has 16
  barrier_latency: 16          # estimated
  integer_mad: false           # [CLP] a multiply-add takes as long as a multiply and an add
  reconvergence_markers: 2     # estimated: the lane mask is saved and restored

block:
  max_threads: 1024            # estimated: the hardware's limit; AMD's OpenCL stops at 256
  max_shared: 32KiB            # [AMD]
  placement: round-robin       # estimated
  interval: 2                  # estimated
  latency: 100                 # estimated

registers:
  count: 65536                 # [AMD] 256 for each lane of each SIMD
  max_per_thread: 256          # [AMD]
  unit: 256                    # [CLRX] 4 registers x 64 lanes
  warp_unit: 4                 # [AMD] each SIMD has its own registers
  banks: 4                     # estimated
  ports: 3                     # [AMD] three operands a cycle
  collectors: 8                # estimated

pipes:
  alu: 4                       # [AMD] the SIMDs

units:
  fp32:
    pipe: alu                  # [AMD]
    lanes: 64                  # [AMD]
    latency: 4                 # [CLRX]
  int:
    pipe: alu                  # [AMD]
    lanes: 64                  # [AMD]
    latency: 4                 # [CLRX]
  multiply:
    pipe: alu                  # [AMD]
    lanes: 16                  # [AMD]
    latency: 16                # [CLRX]
  shift:
    pipe: alu                  # [AMD]
    lanes: 64                  # [AMD]
    latency: 4                 # [CLRX]
  convert:
    pipe: alu                  # estimated
    lanes: 64                  # estimated
    latency: 4                 # estimated
  fp64:
    pipe: alu                  # estimated
    lanes: 16                  # [CLRX]
    latency: 16                # [CLRX]
  sfu:
    pipe: alu                  # estimated
    lanes: 16                  # [CLRX]
    latency: 16                # [CLRX]
  scalar:
    latency: 4                 # [CLRX]
  ldst:
    lanes: 16                  # [COAL] at best
    queue: 16                  # estimated

shared:
  size: 64KiB                  # [AMD]
  unit: 256B                   # [CLRX]
  reserved: 0B                 # estimated
  banks: 32                    # [AMD]
  bank_width: 4B               # [AMD]
  interleave: 4B               # [AMD]
  latency: 60                  # estimated
  conflict_latency: 2          # estimated
  atomic_passes: 2             # estimated

constant: # the scalar cache
  size: 16KiB                  # [AMD] shared by four compute units, which mostly read the same data
  line: 64B                    # estimated
  ways: 4                      # estimated
  latency: 40                  # estimated

l1:
  size: 16KiB                  # [AMD]
  takes_unused_shared: false   # [AMD]
  line: 64B                    # [M2S]
  fill: 64B                    # [M2S]
  ways: 4                      # [M2S]
  indexing: linear             # [FIT] strided reads
  replacement: lru             # estimated
  bypass: none                 # [AMD]
  store_evicts: false          # estimated
  latency: 114                 # estimated
  mshrs: 128                   # estimated: 49 lines a compute unit cover DRAM's bandwidth x latency
  write_slots: 128             # estimated

interconnect:
  latency: 20                  # estimated
  width: 64B                   # estimated

l2:
  size: 768KiB                 # [AMD]
  slices: 12                   # [AMD]
  line: 64B                    # [AMD]
  fill: 64B                    # estimated
  ways: 16                     # [M2S]
  indexing: hash               # estimated
  replacement: lru             # estimated
  latency: 32                  # estimated: a hit takes 190 cycles in all
  width: 64B                   # [AMD]
  mshrs: 256                   # estimated
  partial_write_clocks: 2      # estimated
  atomic_clocks: 1             # estimated
  partial_ways: 4              # [FIT] strided writes

dram:
  size: 3GiB                   # estimated
  channels: 12                 # [AMD]
  bus_bits: 32                 # [AMD]
  data_rate: 5500MT/s          # [AMD] from 264 GB/s
  burst: 32B                   # estimated: GDDR5 moves 8 words a burst
  interleave: 256B             # [AMD]
  banks: 16                    # estimated
  row: 2KiB                    # estimated
  queue: 8                     # [FIT] streaming writes and lattice Boltzmann
  latency: 148ns               # estimated: a read takes 350 cycles in all; [AMD] gives 300 to 600
  activate: 12ns               # estimated
  precharge: 12ns              # estimated
  row_cycle: 40ns              # estimated
  turnaround: 4ns              # [FIT] copies
  refresh: 4%                  # [FIT] streaming reads
  ecc: false                   # estimated
  ecc_cost: 14%                # estimated
  row_interval: 7ns            # [FIT] strided writes
