"""Host threads change no cycle, counter, result or message. Each launch is long enough to get them."""

import unittest

from harness import PROGRAMS
from kernels import KernelCase

THREADS = [1, 2, 3, 7]
SHARED = ".shared .align 4 .b8 tile[1024];"
WORDS = 1 << 16

# Loads that miss, stores that are written back, and a length that differs from block to block.
WORK = """
mul.lo.u32 %r2, %id, 2654435761; shr.u32 %r2, %r2, 17; mad.wide.u32 %rd0, %r2, 4, %data;
ld.global.u32 %r3, [%rd0+131072]; rem.u32 %r4, %r0, 7;
work: mad.lo.u32 %r3, %r3, 3, %r4; setp.gt.s32 %p0, %r4, 0; sub.u32 %r4, %r4, 1; @%p0 bra work;
"""

TICKETS = "atom.global.add.u32 %r5, [%data], 1; st.global.u32 [%own+8], %r5;"
FLOAT_SUM = "cvt.rn.f32.u32 %f0, %id; sqrt.rn.f32 %f0, %f0; red.global.add.f32 [%data+4], %f0;"

# Each block's first thread folds its number into a word, in an order that only the lock decides.
LOCKED = """
setp.ne.u32 %p1, %t, 0; @%p1 bra done;
spin: atom.acquire.gpu.global.cas.b32 %r5, [%data], 0, 1; setp.ne.u32 %p2, %r5, 0; @%p2 bra spin;
ld.global.u32 %r6, [%data+4]; mad.lo.u32 %r6, %r6, 31, %r0; st.global.u32 [%data+4], %r6;
ld.global.u32 %r7, [%data+8]; add.u32 %r7, %r7, 1; st.global.u32 [%data+8], %r7;
st.release.gpu.global.u32 [%data], 0;
done:
"""

EXCHANGE = """
shl.b32 %r5, %t, 2; st.shared.u32 [%r5], %id; bar.sync 0; xor.b32 %r5, %r5, 132; ld.shared.u32 %r6, [%r5];
ld.shared.u32 %r7, [tile]; st.global.u32 [%own], %r6;
"""

CALLS = """\
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values); \
.extern .func (.param .b64 address) malloc(.param .b64 bytes); \
.global .align 1 .b8 text[7] = {37, 117, 32, 37, 120, 10, 0};"""

PRINT_AND_ALLOCATE = """
.local .align 8 .b8 values[8];
setp.ne.u32 %p1, %t, 0; @%p1 bra done;
{ .param .b64 bytes; .param .b64 address; st.param.b64 [bytes], 16; call (address), malloc, (bytes);
  ld.param.b64 %rd1, [address]; }
cvt.u32.u64 %r5, %rd1; st.local.v2.u32 [values], {%r0, %r5}; cvta.global.u64 %rd2, text; cvta.local.u64 %rd3, values;
{ .param .b64 a; .param .b64 b; .param .b32 count; st.param.b64 [a], %rd2; st.param.b64 [b], %rd3;
  call (count), vprintf, (a, b); }
done:
"""


class ThreadsTest(KernelCase):
    def outcome(self, body, config, *options, grid=256, **launch):
        options = ["--config", config, "--print", "data", *options]
        done = self.run_body(WORK + body, *options, grid=grid, block=64, words=WORDS, **launch)
        return done.stdout, done.stderr, self.read_stats()["launches"]

    def assert_threads_agree(self, body, config, *options, **launch):
        first, *others = (self.outcome(body, config, *options, "--threads", n, **launch) for n in THREADS)
        for threads, other in zip(THREADS[1:], others, strict=True):
            self.assertTrue(other == first, f"{threads} threads differ from one: {other[1:]} against {first[1:]}")
        return first

    def words_of(self, outcome):
        return [int(word) for line in outcome[0].splitlines() if ":" in line for word in line.split(":")[1].split()]

    def test_atomics_take_effect_in_one_order(self):
        for config in ["fermi", "h100"]:
            with self.subTest(config):
                words = self.words_of(self.assert_threads_agree(TICKETS + FLOAT_SUM, config))
                self.assertEqual(sorted(words[2 : 2 + 256 * 64]), list(range(256 * 64)))

    def test_updates_that_commute(self):
        body = "and.b32 %r5, %id, 15; mad.wide.u32 %rd1, %r5, 4, %data; red.global.add.u32 [%rd1], 1;"
        self.assertEqual(self.words_of(self.assert_threads_agree(body, "kepler"))[:17], [256 * 64 // 16] * 16 + [0])

    def test_spin_lock_is_won_in_one_order(self):
        words = self.words_of(self.assert_threads_agree(LOCKED, "kepler", grid=200))
        self.assertEqual((words[0], words[2]), (0, 200))

    def test_barriers_in_many_waves(self):
        for config in ["gcn", "h100"]:
            with self.subTest(config):
                few = ["--set", "sm.count=6", "--set", "sm.max_blocks=4"]
                outcome = self.assert_threads_agree(EXCHANGE, config, *few, grid=512, declarations=SHARED)
                self.assertEqual(self.words_of(outcome)[: 512 * 64], [i ^ 33 for i in range(512 * 64)])

    def test_printf_and_malloc_come_in_one_order(self):
        stdout = self.assert_threads_agree(PRINT_AND_ALLOCATE, "fermi", declarations=CALLS)[0]
        lines = [line.split() for line in stdout.splitlines() if ":" not in line]
        self.assertEqual(sorted(int(block) for block, _ in lines), list(range(256)))
        self.assertEqual(len({address for _, address in lines}), 256)

    def test_first_fault_is_reported(self):
        body = "setp.ge.u32 %p1, %r0, 400; @%p1 ld.global.u32 %r5, [%own+1048576];"
        self.assertIn("past the end", self.assert_threads_agree(body, "fermi", grid=512, status=1)[1])

    def test_instruction_limit(self):
        outcome = self.assert_threads_agree("", "fermi", "--max-instructions", 20000, grid=512, status=1)
        self.assertEqual(outcome[2][0]["outcome"], "instruction_limit")

    def test_watching_cycle_by_cycle_changes_nothing(self):
        if "without zstd" in self.run_body("", "--trace", "t", status=None).stderr:
            self.skipTest("traces need zstd")
        for config, body in [("fermi", TICKETS + FLOAT_SUM), ("h100", TICKETS), ("gcn", LOCKED)]:
            with self.subTest(config):
                watched = self.outcome(body, config, "--trace", "t", grid=150)
                self.assertEqual(self.outcome(body, config, grid=150)[::2], watched[::2])

    def test_functional_mode(self):
        for threads in THREADS[1:]:
            for example in ["histogram", "spin-lock", "matmul", "scan"]:
                self.simtlab("run", "--functional", "--threads", threads, PROGRAMS / example / "launch.yaml")
            words = self.words_of(self.outcome(LOCKED, "h100", "--functional", "--threads", threads, grid=4000))
            self.assertEqual((words[0], words[2]), (0, 4000))


if __name__ == "__main__":
    unittest.main()
