"""--shuffle changes the order of blocks and warps, repeatably, and nothing else."""

import unittest

from harness import PROGRAMS
from kernels import MODES, KernelCase

# Each warp's first lane takes a ticket, and writes its warp's number at that place.
TICKETS = """
    and.b32 %r2, %t, 31; setp.ne.u32 %p0, %r2, 0; @%p0 ret;
    atom.global.add.u32 %r3, [%data], 1;
    mad.wide.u32 %rd0, %r3, 4, %data; shr.u32 %r4, %id, 5; st.global.u32 [%rd0+4], %r4;
"""

# Each block waits for the one before it.
CHAIN = """
    wait: ld.volatile.global.u32 %r2, [%data]; setp.ne.u32 %p0, %r2, %r0; @%p0 bra wait;
    add.u32 %r2, %r2, 1; st.volatile.global.u32 [%data], %r2;
"""


class Shuffle(KernelCase):
    def order(self, *options, grid, block):
        return self.words_after(TICKETS, *options, grid=grid, block=block, words=1 + grid * block // 32)[1:]

    def test_each_seed_has_an_order_of_its_own(self):
        for mode in MODES:
            for shape in ({"grid": 21, "block": 32}, {"grid": 1, "block": 21 * 32}):
                with self.subTest(mode=mode, **shape):
                    orders = [self.order(*mode, "--shuffle", seed, **shape) for seed in (0, 1, 2, 1)]
                    self.assertEqual(orders[1], orders[3])
                    self.assertEqual(len({tuple(order) for order in [*orders, range(21)]}), 4)
                    self.assertEqual({tuple(sorted(order)) for order in orders}, {tuple(range(21))})

    def test_blocks_may_wait_for_earlier_ones(self):
        for mode in MODES:
            options = [*mode, "--shuffle", "5", "--config", "fermi", "--set", "sm.count=1"]
            self.assertEqual(self.words_after(CHAIN, *options, grid=50, block=1, words=1), [50])
            self.assertEqual(self.read_stats()["launches"][0]["notes"], [])

    def test_correct_programs_keep_their_results(self):
        for mode in MODES:
            for name in ("scan", "reduce", "spin-lock"):
                self.simtlab("run", "--quiet", *mode, "--shuffle", "3", PROGRAMS / name / "launch.yaml")

    def test_a_deadlock_is_still_found(self):
        body = "wait: ld.volatile.global.u32 %r2, [%data]; setp.eq.u32 %p0, %r2, 0; @%p0 bra wait;"
        self.assertIn(
            "deadlock", self.run_body(body, "--functional", "--shuffle", "1", grid=3, block=96, status=1).stderr
        )

    def test_the_seed_is_a_number(self):
        self.assert_refused(["run", "--shuffle", "often", PROGRAMS / "saxpy" / "launch.yaml"], "--shuffle", "often")


if __name__ == "__main__":
    unittest.main()
