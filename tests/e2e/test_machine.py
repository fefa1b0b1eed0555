"""The passes of the machine form. Counts are worked out from the PTX, or are what NVIDIA's assembler makes of it."""

import unittest

from kernels import KernelCase

TILE = ".shared .align 16 .b8 tile[4096];"


def summing_loop(pragma=""):
    """Adds n words that lie a line apart."""
    return f"""
        mov.u32 %r2, 0; mov.u32 %r3, 0; mov.u64 %rd0, %own;
        again: {pragma}
        ld.global.u32 %r4, [%rd0]; add.u32 %r2, %r2, %r4; add.u64 %rd0, %rd0, 128;
        add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r3, %n; @%p0 bra again;
        st.global.u32 [%own], %r2;
    """


def hoard(count):
    """Keeps so many loaded words until a barrier, then adds them up."""
    loads = "".join(f"ld.global.u32 %v{i}, [%own+{4 * i}];" for i in range(count))
    sums = "".join(f"mad.lo.u32 %v0, %v0, 3, %v{i};" for i in range(1, count))
    return f".reg .u32 %v<{count}>; {loads} bar.sync 0; {sums} st.global.u32 [%own], %v0;"


class MachineFormTest(KernelCase):
    def test_an_unrolled_loop_waits_once_for_four_loads(self):
        unrolled, rolled = (self.measure(summing_loop(pragma), n=32) for pragma in ("", '.pragma "nounroll";'))
        self.assertEqual(unrolled["warp_instructions"], rolled["warp_instructions"])
        self.assertLess(unrolled["machine_instructions"], rolled["machine_instructions"] * 0.7)
        self.assertLess(unrolled["active_cycles"], rolled["active_cycles"] / 2)

    def test_an_unrolled_loop_replays_every_turn_that_is_left_over(self):
        for turns in range(1, 9):
            launch = self.measure(summing_loop(), "--cold-caches", n=turns)
            self.assertEqual(launch["l1_hits"] + launch["l1_misses"], 4 * turns)

    def test_shared_loads_merge_as_far_as_they_are_aligned(self):
        def requests(stride, between=""):
            first, *rest = (f"ld.shared.u32 %r{4 + i}, [%r2+{4 * i}];" for i in range(4))
            body = f"mov.u32 %r3, tile; mad.lo.u32 %r2, %t, {stride}, %r3; {first} {between} {''.join(rest)}"
            return self.measure(body, declarations=TILE)

        self.assertEqual([requests(stride)["shared_requests"] for stride in (16, 8, 4)], [1, 2, 4])
        self.assertEqual(requests(16)["shared_conflicts"], 0)
        self.assertEqual(requests(16, "st.shared.u32 [%r3], %t;")["shared_requests"], 4)

    def test_values_beyond_the_register_limit_go_to_local_memory(self):
        fermi, kepler = (self.measure(hoard(80), "--config", config) for config in ("fermi", "kepler"))
        self.assertEqual((fermi["registers"], kepler["local_requests"]), (63, 0))
        self.assertGreater(kepler["registers"], 80)
        # Each value that does not fit is stored once and loaded once.
        self.assertIn(fermi["local_requests"], range(2 * (80 - 63), 2 * (80 - 63 + 12)))
        self.assertEqual(fermi["local_sectors"], 4 * fermi["local_requests"])
        self.assertIn("spills", self.run_body(hoard(80), "--config", "fermi").stderr)

    def test_a_large_block_spills_to_fit(self):
        small, large = (self.measure(hoard(80), block=block, words=2048) for block in (32, 1024))
        self.assertEqual((small["local_requests"], large["registers"]), (0, 65536 // 1024))
        self.assertGreater(large["local_requests"], 0)

    def test_the_assemblers_register_count_is_taken(self):
        self.write("k.ptx", b'.version 8.0\n.target sm_90\n.entry k() { ret; }\n.pragma "registers" k 48;\n')
        self.assertIn(" 48 registers", self.simtlab("disasm", "k.ptx").stdout)

    def test_only_a_branch_that_may_part_lanes_has_markers(self):
        def markers(value):
            work = "".join(f"fma.rn.f32 %f0, %f0, %f0, {i}.5;" for i in range(12))
            body = f"setp.lt.u32 %p0, {value}, 0; @%p0 bra past; {work} past: st.global.f32 [%own], %f0;"
            two, none = (self.measure(body, "--set", f"sm.reconvergence_markers={n}") for n in (2, 0))
            return two["machine_instructions"] - none["machine_instructions"]

        self.assertEqual((markers("%t"), markers("%n")), (2, 0))

    def test_one_lane_adds_for_the_warp_if_the_address_is_the_same_in_all(self):
        known = self.measure("red.global.add.u32 [%data], 1;")
        hidden = self.measure("mul.lo.u32 %r2, %t, %n; mad.wide.u32 %rd0, %r2, 4, %data; red.global.add.u32 [%rd0], 1;")
        self.assertEqual((known["atomic_collisions"], hidden["atomic_collisions"]), (0, 31))


if __name__ == "__main__":
    unittest.main()
