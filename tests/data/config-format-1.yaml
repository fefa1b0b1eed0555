# A config as format 1 allows it to be written. Every later version must load it, to the same values: do not edit it.
format: 1
name: sample
description: >
  A small chip that uses
  every kind of value
extends: fermi

compute_capability: 3.5
clock: {core: 1.4GHz, l2: 900 MHz}
sm:
  count: 3
  scheduler: Two-Level
  dual_issue: yes
registers.count: 64K
units:
  shift.pipe: int
  fp64: {lanes: 8, latency: 20 cycles}
shared.size: 32 KiB
L1:
  Size: 24KB
  <<: &policies {indexing: linear, replacement: fifo}
l2:
  size: 1.5MiB
  <<: *policies
dram:
  channels: 4
  bus_bits: 32
  data_rate: 5GT/s
  activate: 13.75ns
  refresh: 4%
