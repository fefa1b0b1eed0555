"""Threads that wait for each other: every one gets to run, and a true deadlock is reported."""

import unittest

from kernels import FIRST_LINE, MODES, KernelCase

SPIN_LOCK = """
    take: atom.global.cas.b32 %r2, [%data], 0, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra take;
    ld.volatile.global.u32 %r2, [%data+4]; add.u32 %r2, %r2, 1; st.volatile.global.u32 [%data+4], %r2;
    membar.gl; atom.global.exch.b32 %r2, [%data], 0;
"""
# The first thread of each block counts itself in, and waits for all the others.
GRID_BARRIER = """
    setp.ne.u32 %p0, %t, 0; @%p0 bra met;
    red.global.add.u32 [%data], 1; mov.u32 %r3, %nctaid.x;
    wait: ld.volatile.global.u32 %r2, [%data]; setp.lt.u32 %p1, %r2, %r3; @%p1 bra wait;
    met: bar.sync 0; red.global.add.u32 [%data+4], 1;
"""


class ProgressTest(KernelCase):
    def notes(self):
        return " ".join(self.read_stats()["launches"][0]["notes"])

    def test_spin_lock_runs_everywhere_and_is_noted_where_it_would_hang(self):
        for config, hangs in [("fermi", True), ("gcn", True), ("h100", False)]:
            for mode in MODES:
                with self.subTest(config=config, mode=mode):
                    words = self.words_after(SPIN_LOCK, "--config", config, *mode, grid=2, block=64, words=2)
                    self.assertEqual(words, [0, 128])
                    self.assertEqual("lock step" in self.notes(), hangs)

    def test_a_lock_that_passes_slowly_among_many_blocks_is_no_deadlock(self):
        for options in [[], ["--functional", "--threads", 4]]:
            self.assertEqual(self.words_after(SPIN_LOCK, *options, grid=300, block=1, words=2), [0, 300])

    def test_each_block_waits_for_the_one_before(self):
        body = """
            setp.eq.u32 %p0, %id, 0; @%p0 bra go;
            wait: ld.acquire.gpu.u32 %r2, [%own-4]; setp.eq.u32 %p1, %r2, 0; @%p1 bra wait;
            go: add.u32 %r2, %id, 1; st.release.gpu.u32 [%own], %r2;
        """
        for options, blocks in [(["--config", "fermi"], 400), (["--functional", "--threads", 4], 20000)]:
            words = self.words_after(body, *options, grid=blocks, block=1, words=blocks)
            self.assertEqual(words, list(range(1, blocks + 1)))

    def test_barrier_across_a_grid_that_fits(self):
        for options in [[], ["--functional", "--threads", 1], ["--functional", "--threads", 4]]:
            with self.subTest(options):
                words = self.words_after(GRID_BARRIER, "--config", "fermi", *options, grid=120, block=64, words=2)
                self.assertEqual(words, [120, 120 * 64])
                self.assertEqual(self.notes(), "")

    def test_barrier_across_a_grid_that_does_not_fit_gives_results_but_no_cycles(self):
        for mode in MODES:
            with self.subTest(mode):
                options = ["--config", "fermi", "--set", "sm.count=2", *mode]
                self.assertEqual(self.words_after(GRID_BARRIER, *options, grid=50, block=64, words=2), [50, 50 * 64])
                self.assertIn("would hang", self.notes())
                launch = self.read_stats()["launches"][0]
                self.assertEqual((launch["cycles"], launch["blocks"]), (None, 50))

    def test_waiting_with_an_ordinary_load(self):
        body = """
            setp.eq.u32 %p0, %t, 31; @%p0 bra signal;
            wait: ld.global.u32 %r2, [%data]; setp.eq.u32 %p1, %r2, 0; @%p1 bra wait;
            bra out;
            signal: st.global.u32 [%data], 5;
            out:
        """
        for mode in MODES:
            self.assertEqual(self.words_after(body, *mode, words=1), [5])

    def test_a_scheduler_full_of_spinning_warps_lets_the_youngest_run(self):
        body = """
            setp.eq.u32 %p0, %t, 1023; @%p0 st.volatile.shared.u32 [flag], 9;
            wait: ld.volatile.shared.u32 %r2, [flag]; setp.eq.u32 %p1, %r2, 0; @%p1 bra wait;
            st.global.u32 [%data], %r2;
        """
        for policy in ["lrr", "gto", "two-level"]:
            options = ["--set", f"sm.scheduler={policy}", "--set", "sm.schedulers=1", "--set", "shared.latency=1"]
            options += ["--config", "fermi", "--max-instructions", 10**6]
            self.assertEqual(
                self.words_after(body, *options, block=1024, words=1, declarations=".shared .u32 flag;"), [9]
            )

    def test_a_wait_that_gives_up_is_no_deadlock(self):
        counted = "add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 3000;"
        in_memory = f"ld.u32 %r3, [%own+4]; {counted} st.u32 [%own+4], %r3; mov.u32 %r3, 0;"
        clocked = "mov.u32 %r3, %clock; setp.lt.u32 %p1, %r3, 400000; mov.u32 %r3, 0;"
        for test in [counted, in_memory, clocked]:
            body = f"""
                mov.u32 %r3, 0;
                wait: ld.volatile.global.u32 %r2, [%data]; {test} setp.eq.and.u32 %p1, %r2, 0, %p1; @%p1 bra wait;
                st.global.u32 [%data], 1;
            """
            for mode in MODES:
                self.assertEqual(self.words_after(body, *mode, block=1, words=2)[0], 1)

    def assert_deadlock(self, body, *fragments, **launch):
        for mode in MODES:
            for config in ["h100", "gcn"]:
                with self.subTest(mode=mode, config=config):
                    done = self.run_body(body, "--quiet", "--config", config, *mode, status=1, **launch)
                    for fragment in ["deadlock", *fragments]:
                        self.assertIn(fragment, done.stderr)

    def test_flag_that_nobody_sets(self):
        body = "wait: ld.volatile.global.u32 %r2, [%data+8]; setp.eq.u32 %p1, %r2, 0; @%p1 bra wait;"
        self.assert_deadlock(body, "spinning on", "8 bytes into buffer 'data'", f"k.ptx:{FIRST_LINE}", grid=3, block=64)

    def test_warps_at_different_barriers(self):
        body = "setp.lt.u32 %p0, %t, 32;\n@%p0 bar.sync 1;\n@!%p0 bar.sync 2;"
        self.assert_deadlock(body, "barrier 1 (1 of 3 warps", "barrier 2 (2 of 3 warps", block=96)

    def test_shuffle_against_a_barrier(self):
        body = "setp.lt.u32 %p0, %t, 16; @%p0 shfl.sync.idx.b32 %r2, %t, 0, 31, -1; bar.sync 0;"
        self.assert_deadlock(body, "member mask", "0000ffff", "barrier 0")


if __name__ == "__main__":
    unittest.main()
