programs: [rung1.yaml, rung2.yaml, rung3.yaml, rung4.yaml, rung5.yaml]
configs: [chip.yaml]
options: [--program, mine.cu]
plot: [active_cycles, warp_instructions]
