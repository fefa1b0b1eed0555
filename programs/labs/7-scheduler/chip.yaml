name: one-sm
extends: fermi
sm.count: 1
l1: {size: 16KiB, ways: 8}
