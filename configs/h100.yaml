# A Hopper SM is four quarters, each with a scheduler and its own FP32, integer, FP64 and special-function pipes.
# L1 and shared memory are one 256 KiB array, so L1 gets whatever shared memory a launch leaves.
# Each figure ends with its source: a [TAG] from docs/configs.md, or "estimated". Cycles are those of clock.core.
# `make h100-config` writes the next two parts, by `simtlab calibrate --from programs/microbenchmarks/h100.json`.
format: 1
name: h100
description: NVIDIA H100 SXM 80 GB (Hopper)
aliases: [default]

# What the device says of itself.
compute_capability: 9.0           # [DEVICE]
host.shares_memory: false         # [DEVICE]
sm.count: 132                     # [DEVICE]
sm.max_warps: 64                  # [DEVICE]
sm.max_blocks: 32                 # [DEVICE]
block.max_threads: 1024           # [DEVICE]
block.max_shared: 227KiB          # [DEVICE]
registers.count: 65536            # [DEVICE]
shared.size: 228KiB               # [DEVICE]
shared.reserved: 1KiB             # [DEVICE]
l2.size: 50MiB                    # [DEVICE]
l2.slices: 80                     # [DEVICE]
dram.size: 81079MiB               # [DEVICE]
dram.channels: 80                 # [DEVICE]
dram.data_rate: 5238MT/s          # [DEVICE]
dram.ecc: true                    # [DEVICE]

# Worked out from the microbenchmarks that are named, and from the other keys.
clock.core: 1980MHz               # [MICRO] cycle 0.5051 ns
launch.overhead: 3738             # [MICRO] launch between events 1888 ns
host.efficiency: 66%              # [MICRO] upload of 16 MiB 410736 ns; download of 16 MiB 387904 ns
host.latency: 1946ns              # [MICRO] upload of 4B 2237 ns; download of 4B 1655 ns
host.call: 4097ns                 # [MICRO] launch call 4097 ns
sm.divergence_latency: 13         # [MICRO] inner loop for 16 lanes 79.8 cycles; inner loop for all lanes 66.6 cycles
sm.fence_latency: 670             # [MICRO] fence latency 670 cycles
sm.barrier_interval: 2            # [MICRO] barrier of 32 warps 76.4 cycles; barrier of 8 warps 28.3 cycles
sm.barrier_latency: 12            # [MICRO] barrier of 1 warp 14.3 cycles
block.interval: 1                 # [MICRO] blocks of 1 warp 79.4 ns
block.efficiency: 84%             # [MICRO] blocks of 1 warp 79.4 ns
block.warp_interval: 4            # [MICRO] lone blocks of 32 warps 225 ns; lone blocks of 1 warp 160 ns
block.latency: 286                # [MICRO] lone blocks of 1 warp 160 ns
units.fp32.lanes: 128             # [MICRO] fp32 rate 8.5 cycles
units.fp32.latency: 4             # [MICRO] fp32 latency 4.1 cycles
units.int.lanes: 64               # [MICRO] int rate 16.2 cycles
units.int.latency: 4              # [MICRO] int latency 4.1 cycles
units.multiply.lanes: 64          # [MICRO] multiply rate 16.0 cycles
units.multiply.latency: 4         # [MICRO] multiply latency 4.1 cycles
units.shift.lanes: 64             # [MICRO] shift rate 16.3 cycles
units.shift.latency: 4            # [MICRO] shift latency 4.1 cycles
units.convert.lanes: 16           # [MICRO] convert rate 64.0 cycles
units.convert.latency: 17         # [MICRO] convert latency 17.0 cycles
units.fp64.lanes: 64              # [MICRO] fp64 rate 16.3 cycles
units.fp64.latency: 8             # [MICRO] fp64 latency 8.1 cycles
units.sfu.lanes: 16               # [MICRO] sfu rate 64.0 cycles
units.sfu.latency: 17             # [MICRO] sfu latency 17.0 cycles
units.tensor.lanes: 2048          # [MICRO] f16 product rate 24.8 cycles; short f16 product rate 17.8 cycles
units.tensor.latency: 24          # [MICRO] f16 product latency 24.8 cycles
units.ldst.lanes: 32              # [MICRO] L1 load 4B of 1 element 32.2 cycles
units.tensor.overhead: 2          # [MICRO] f16 product rate 24.8 cycles
shared.pairs: true                # [MICRO] shared load 8B by pairs 35.7 cycles; shared load 8B 64.1 cycles
shared.latency: 23                # [MICRO] shared latency 23.0 cycles
shared.conflict_latency: 2        # [MICRO] shared latency at stride 32 85.0 cycles
shared.atomic_passes: 1           # [MICRO] shared maximum of one word 1025 cycles
shared.counts: true               # [MICRO] shared increment of one word 32.3 cycles; shared maximum of one word 1025 cycles
shared.swap_latency: 95           # [MICRO] shared float add latency 102 cycles; shared float add latency, 4 lanes a word 387 cycles
constant.latency: 28              # [MICRO] constant latency 28.0 cycles
constant.interval: 2              # [MICRO] constant load of 8 words 512 cycles
l1.lookups: 4                     # [MICRO] L1 load at stride 33 272 cycles
l1.store_allocates: true          # [MICRO] read after write 38.2 cycles
l1.latency: 32                    # [MICRO] L1 latency 32.1 cycles
l1.width: 128B                    # [MICRO] L1 load 16B of 1 element 129 cycles
texture.lanes: 4                  # [MICRO] texture of floats 256 cycles
texture.latency: 95               # [MICRO] texture latency 127 cycles
interconnect.width: 128B          # [MICRO] L2 load 16B by one SM 135 cycles
interconnect.sending: 25%         # [MICRO] L2 store 16B by one SM 512 cycles
interconnect.header: 32B          # [MICRO] L2 store scattered by one SM 2051 cycles
interconnect.spread: 106          # [MICRO] L2 latency of 32 lines 373 cycles; L2 latency 289 cycles
l2.latency: 68                    # [MICRO] L1 latency with an index 45.0 cycles; L1 latency 32.1 cycles; L2 latency 289 cycles
l2.far_latency: 175               # [MICRO] L2 latency after other SMs' atomics 376 cycles; L2 latency 289 cycles
l2.far_copies: true               # [MICRO] L2 latency after other SMs' atomics 376 cycles; L2 latency 289 cycles
l2.width: 55B                     # [MICRO] L2 load 16B by all SMs 287 cycles
l2.write_width: 40B               # [MICRO] L2 store 16B by all SMs 555 cycles
l2.multicast: 4                   # [MICRO] L2 load of the same 8 lines by all SMs 394 cycles
l2.partial_fills: true            # [MICRO] DRAM read of scattered words 4080 cycles; DRAM write of scattered words 9696 cycles
l2.write_cost: 42%                # [MICRO] atomic by all SMs 175 cycles
l2.atomic_clocks: 1               # [MICRO] atomic by all SMs 175 cycles
l2.float_atomic_clocks: 3         # [MICRO] atomic on one float by a lane of each SM 459 cycles
dram.latency: 133.4ns             # [MICRO] DRAM latency 695 cycles; L2 latency 289 cycles
dram.load_latency: 137.8ns        # [MICRO] DRAM read, 4B at a time by 1024 threads 805 cycles; DRAM latency 695 cycles; DRAM read, 4B at a time by 2048 threads 944 cycles
dram.row_interval: 2.4ns          # [MICRO] DRAM read of scattered words 4080 cycles
dram.refresh: 4%                  # [MICRO] DRAM read 2655 cycles
dram.bank_refresh: 203.3ns        # [MICRO] DRAM latency of 32 lines 948 cycles; DRAM latency 695 cycles

# Not measured by those rules.
clock.alu_ratio: 1                # estimated
clock.l2: 1700MHz                 # [H100]
host.lanes: 16                    # estimated: PCI Express
host.data_rate: 32000MT/s         # estimated
sm.warp_size: 32                  # [H100]
sm.schedulers: 4                  # estimated
sm.scheduler: gto                 # estimated
sm.active_warps: 6                # estimated
sm.issue_interval: 1              # estimated
sm.issue_warps: 1                 # estimated
sm.dual_issue: false              # estimated
sm.fp64_blocks_issue: false       # estimated
sm.scalar_unit: false             # estimated: the uniform datapath takes an issue slot like any instruction
sm.wide_multiply: true            # estimated
sm.three_inputs: true             # [MICRO]
sm.uniform_datapath: true         # [H100] as in its machine code
sm.quick_conversions: true        # [MICRO]
sm.reconvergence_markers: 2       # [H100] as in its machine code
sm.independent_threads: true      # estimated
sm.branch_latency: 12             # [MICRO] a loop of one instruction takes 29 cycles a turn
sm.untaken_latency: 10            # [MICRO] with the markers of reconvergence that go with a branch
sm.guard_latency: 9               # [MICRO] 13 in all, as between a comparison and a vote
block.placement: round-robin      # estimated
block.parameter_latency: 600      # [MICRO] the first of them takes 650
registers.max_per_thread: 255     # estimated
registers.min_per_thread: 16      # [H100]
registers.unit: 256               # estimated
registers.warp_unit: 4            # estimated
registers.banks: 2                # estimated
registers.ports: 2                # estimated
registers.collectors: 4           # estimated
pipes.alu: 4                      # estimated
pipes.int: 4                      # estimated
pipes.fp64: 4                     # estimated
pipes.sfu: 4                      # estimated
pipes.tensor: 4                   # estimated
units.fp32.pipe: alu              # estimated
units.int.pipe: int               # estimated
units.multiply.pipe: alu          # estimated
units.shift.pipe: int             # estimated
units.convert.pipe: sfu           # estimated
units.fp64.pipe: fp64             # estimated
units.sfu.pipe: sfu               # estimated
units.tensor.pipe: tensor         # estimated
units.ldst.queue: 32              # estimated
shared.unit: 128B                 # estimated
shared.banks: 32                  # [LUO] 128 bytes a cycle on an H800
shared.bank_width: 4B             # estimated
shared.interleave: 4B             # estimated
constant.size: 64KiB              # [MT4G] the second of two levels; the model has one
constant.line: 64B                # [MT4G]
constant.fetch: 4                 # [H100] a walk through cold constants waits about 200 cycles a line, and DRAM takes 700
constant.ways: 4                  # estimated
l1.size: 28KiB                    # estimated: what shared memory leaves of 256 KiB
l1.takes_unused_shared: true      # estimated
l1.line: 128B                     # [MT4G]
l1.fill: 32B                      # [MT4G]
l1.ways: 4                        # estimated
l1.indexing: hash                 # estimated
l1.replacement: lru               # estimated
l1.bypass: none                   # [MT4G]
l1.store_evicts: false            # estimated
l1.keeps_local: false             # [MICRO] local stores cost what global ones do
l1.mshrs: 384                     # estimated: 70 whole lines an SM cover DRAM's bandwidth x latency
l1.write_slots: 512               # [MICRO] one SM keeps up an atomic a cycle
interconnect.latency: 60          # estimated
l2.line: 128B                     # [MT4G]
l2.fill: 32B                      # [MT4G]
l2.ways: 16                       # estimated
l2.indexing: hash                 # estimated
l2.replacement: lru               # estimated
l2.mshrs: 256                     # estimated
l2.partial_write_clocks: 1        # [MICRO] scattered 4-byte stores reach 31 sectors a core cycle
l2.partial_ways: 2                # [H100] scattered stores leave about 50,000 lines partly written
dram.bus_bits: 64                 # [H100] a 5120-bit bus
dram.burst: 64B                   # estimated
dram.interleave: 512B             # estimated
dram.banks: 64                    # estimated
dram.row: 2KiB                    # estimated
dram.queue: 64                    # estimated
dram.activate: 14ns               # estimated
dram.precharge: 14ns              # estimated
dram.row_cycle: 45ns              # estimated
dram.turnaround: 10ns             # estimated
dram.ecc_cost: 0%                 # estimated: HBM3 has separate wires for check bits
