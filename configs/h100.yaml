# A Hopper SM is four quarters, each with a scheduler and its own FP32, integer, FP64 and special-function pipes.
# L1 and shared memory are one 256 KiB array, so L1 gets whatever shared memory a launch leaves.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
format: 1
name: h100
description: NVIDIA H100 SXM 80 GB (Hopper)
aliases: [default]

compute_capability: 9.0        # [H100]
clock:
  core: 1980MHz                # [H100]
  alu_ratio: 1                 # estimated
  l2: 1700MHz                  # [H100]
launch:
  overhead: 3815               # [H100] an empty launch takes 4085 cycles, 270 of them on an SM
host:
  lanes: 16                    # estimated: PCI Express
  data_rate: 32000MT/s         # estimated
  efficiency: 82%              # [MICRO] 52 GB/s from pinned memory
  latency: 2100ns              # [MICRO] 1700 from the device, 2500 to it
  call: 3600ns                 # [MICRO] empty launches, one after another; it depends on the host
  shares_memory: false         # estimated

sm:
  count: 132                   # [H100]
  warp_size: 32                # [H100]
  max_warps: 64                # [H100]
  max_blocks: 32               # [H100]
  schedulers: 4                # estimated
  scheduler: gto               # estimated
  active_warps: 6              # estimated
  issue_interval: 1            # estimated
  issue_warps: 1               # estimated
  dual_issue: false            # estimated
  fp64_blocks_issue: false     # estimated
  scalar_unit: false           # estimated: the uniform datapath takes an issue slot like any instruction
  wide_multiply: true          # estimated
  three_inputs: true           # [MICRO]
  uniform_datapath: true       # [H100] as in its machine code
  quick_conversions: true      # [MICRO]
  reconvergence_markers: 2     # [H100] as in its machine code
  independent_threads: true    # estimated
  branch_latency: 12           # [MICRO] a loop of one instruction takes 29 cycles a turn
  untaken_latency: 10          # [MICRO] with the markers of reconvergence that go with a branch
  guard_latency: 9             # [MICRO] 13 in all, as between a comparison and a vote
  barrier_interval: 2          # [MICRO] 15, 29 and 77 cycles for 1, 8 and 32 warps
  barrier_latency: 12          # [MICRO]

block:
  max_threads: 1024            # [H100]
  max_shared: 227KiB           # [H100] for a kernel that opts in
  placement: round-robin       # estimated
  interval: 1                  # [H100] 16896 empty blocks add 1.2 cycles each
  latency: 300                 # [MICRO] small blocks follow each other on an SM every 344 cycles
  parameter_latency: 600       # [MICRO] the first of them takes 650

registers:
  count: 65536                 # [H100]
  max_per_thread: 255          # estimated
  min_per_thread: 16           # [H100]
  unit: 256                    # estimated
  warp_unit: 4                 # estimated
  banks: 2                     # estimated
  ports: 2                     # estimated
  collectors: 4                # estimated

pipes:
  alu: 4                       # estimated
  int: 4                       # estimated
  fp64: 4                      # estimated
  sfu: 4                       # estimated
  tensor: 4                    # estimated

units:
  fp32:
    pipe: alu                  # estimated
    lanes: 128                 # [MT4G]
    latency: 4                 # estimated
  int:
    pipe: int                  # estimated
    lanes: 64                  # estimated
    latency: 4                 # estimated
  multiply:
    pipe: alu                  # estimated
    lanes: 64                  # estimated
    latency: 4                 # estimated
  shift:
    pipe: int                  # estimated
    lanes: 64                  # estimated
    latency: 4                 # estimated
  convert:
    pipe: sfu                  # estimated
    lanes: 16                  # estimated
    latency: 14                # estimated
  fp64:
    pipe: fp64                 # estimated
    lanes: 64                  # [H100] half the FP32 rate
    latency: 8                 # estimated
  sfu:
    pipe: sfu                  # estimated
    lanes: 16                  # estimated
    latency: 18                # estimated
  tensor:
    pipe: tensor               # estimated
    lanes: 2048                # estimated, from the advertised dense FP16 rate
    latency: 24                # [H100] a chain of mma.m16n8k16
  ldst:
    lanes: 20                  # [MICRO] a coalesced hit takes 1.6 cycles
    queue: 32                  # estimated

shared:
  size: 228KiB                 # [H100]
  unit: 128B                   # estimated
  reserved: 1KiB               # [H100]
  banks: 32                    # [LUO] 128 bytes a cycle on an H800
  bank_width: 4B               # estimated
  interleave: 4B               # estimated
  pairs: true                  # [MICRO]
  latency: 24                  # [MICRO] 28.6 with the addition that makes the address
  conflict_latency: 2          # [MICRO]
  atomic_passes: 1             # [MICRO]

constant:
  size: 64KiB                  # [MT4G] the second of two levels; the model has one
  line: 64B                    # [MT4G]
  ways: 4                      # estimated
  latency: 21                  # [MT4G]

l1:
  size: 28KiB                  # estimated: what shared memory leaves of 256 KiB
  takes_unused_shared: true    # estimated
  line: 128B                   # [MT4G]
  fill: 32B                    # [MT4G]
  ways: 4                      # estimated
  indexing: hash               # estimated
  replacement: lru             # estimated
  bypass: none                 # [MT4G]
  store_evicts: false          # estimated
  lookups: 4                   # [MICRO] 32 lines in different banks take 8.5 cycles
  keeps_local: false           # [MICRO] local stores cost what global ones do
  latency: 35                  # [MICRO] 39.6 with the address
  mshrs: 384                   # estimated: 70 whole lines an SM cover DRAM's bandwidth x latency
  write_slots: 512             # [MICRO] one SM keeps up an atomic a cycle

interconnect:
  latency: 60                  # estimated
  width: 64B                   # [MICRO]
  sending: 50%                 # [MICRO]
  header: 32B                  # [MICRO] a scattered load takes a cycle a lane, and a store two
  spread: 120                  # [MICRO] the slowest of 32 hits takes 372 cycles

l2:
  size: 50MiB                  # [H100]
  slices: 80                   # estimated: one for each channel
  line: 128B                   # [MT4G]
  fill: 32B                    # [MT4G]
  ways: 16                     # estimated
  indexing: hash               # estimated
  replacement: lru             # estimated
  latency: 74                  # [MICRO] a hit takes 293 cycles on average, with the address
  far_latency: 240             # [MICRO] an atomic takes 400 on average, and the slowest of 32 misses 970
  width: 36B                   # [MICRO] 2500 bytes a core cycle over the chip
  mshrs: 256                   # estimated
  partial_write_clocks: 1      # [MICRO] scattered 4-byte stores reach 31 sectors a core cycle
  write_cost: 45%              # [MICRO] a compromise between stores and atomics
  atomic_clocks: 1             # [MICRO]

dram:
  size: 81079MiB               # [H100] what a program can use
  channels: 80                 # estimated: 16 in each of 5 HBM3 stacks
  bus_bits: 64                 # [H100] a 5120-bit bus
  data_rate: 5238MT/s          # [H100] both edges of a 2619 MHz clock
  burst: 64B                   # estimated
  interleave: 512B             # estimated
  banks: 64                    # estimated
  row: 2KiB                    # estimated
  queue: 64                    # estimated
  latency: 118ns               # [MICRO] a read takes 695 cycles on average, with the address
  activate: 14ns               # estimated
  precharge: 14ns              # estimated
  row_cycle: 45ns              # estimated
  row_interval: 2.6ns          # [MICRO] scattered reads reach 17 a core cycle
  turnaround: 10ns             # estimated
  refresh: 6%                  # estimated
  ecc: true                    # [H100]
  ecc_cost: 0%                 # estimated: HBM3 has separate wires for check bits
