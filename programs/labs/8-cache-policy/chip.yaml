# An L1 of 32 sets of 16 lines, in which line n goes to set n % 32.
name: large-l1
extends: fermi
sm.count: 1
l1: {size: 64KiB, line: 128B, ways: 16, indexing: linear}
