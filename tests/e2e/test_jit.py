"""The JIT against the interpreter, and against the H100's recordings. `make check-jit` tries far more of each."""

import os
import re
import unittest

from harness import BUILD, PROGRAMS, SOURCE, python_command
from kernels import FIRST_LINE, KernelCase
from test_hardware import FUSED_OTHERWISE, RecordedCase, recording

AT_LENGTH = bool(os.environ.get("SIMTLAB_TEST_AT_LENGTH"))
FORCED = ["--functional", "--engine", "jit"]


class RecordingsTest(RecordedCase):
    def test_instruction_forms_on_vectors_and_on_scalars(self):
        for threads, step in [(256, 11), (1, 13)]:
            step = 1 if AT_LENGTH else step
            with self.subTest(threads=threads):
                self.assertEqual(
                    self.run_suite("forms", *FORCED, arguments=[step, threads]), recording("forms")[::step]
                )

    def test_random_programs(self):
        count = 300 if AT_LENGTH else 10
        expected = FUSED_OTHERWISE.intersection(range(count))
        self.assertEqual(self.differing_seeds("random", "random", 0, count, *FORCED), expected)

    @unittest.skipUnless(AT_LENGTH, "make check-jit runs it")
    def test_whole_programs_and_statements(self):
        for suite, config in [
            ("programs", "h100"),
            ("programs", "gcn"),
            ("statements", "h100"),
            ("random-debug", "h100"),
        ]:
            with self.subTest(suite=suite, config=config):
                self.assert_matches_recording(suite, *FORCED, "--config", config)


class EnginesTest(KernelCase):
    def test_random_kernels_give_the_same_memory_counts_and_faults(self):
        count = 2000 if AT_LENGTH else 25
        program = python_command(SOURCE / "tests/jit/compare.py", BUILD / ".libs/libsimtlab.so", 0, count)
        finished, faulted = map(int, re.findall(r"\d+", self.execute(*program).stdout))
        self.assertEqual(finished + faulted, count)
        self.assertGreater(finished, 0.8 * count)

    def test_a_fault_names_the_same_thread_and_line(self):
        body = "ld.global.u32 %r2, [%own];\nst.global.u32 [%own+8], %r2;"
        errors = [
            self.run_body(
                body, "--functional", "--quiet", "--engine", engine, grid=4, block=64, words=200, status=1
            ).stderr
            for engine in ["interpreter", "jit"]
        ]
        self.assertEqual(errors[0], errors[1])
        self.assertIn(f"k.ptx:{FIRST_LINE}", errors[1])

    def test_an_index_that_wraps_round_within_a_warp(self):
        body = """
            add.u32 %r2, %t, 0x7ffffff0; cvt.s64.s32 %rd0, %r2; bar.sync 0;
            shr.s64 %rd0, %rd0, 40; cvt.u32.u64 %r2, %rd0; st.global.u32 [%own], %r2;"""
        self.assertEqual(self.words_after(body, *FORCED, block=64, words=64), [0] * 16 + [2**32 - 1] * 48)

    def test_a_choice_of_bits_under_a_choice_of_lanes(self):
        body = """
            mul.lo.u32 %r2, %t, %t; not.b32 %r2, %r2; mov.b32 %f0, %r2; bar.sync 0;
            ld.global.f32 %f1, [%own]; setp.lt.u32 %p0, %t, 20; copysign.f32 %f2, %f0, %f1; selp.f32 %f3, %f2, %f1, %p0;
            st.global.f32 [%own], %f3;"""
        self.assertEqual(self.words_after(body, *FORCED, words=32, fill=7), [2**31 + 7] * 20 + [7] * 12)

    def test_lanes_that_wait_for_each_other_go_on(self):
        body = """
            LOCK: atom.global.cas.b32 %r2, [%data], 0, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra LOCK;
            ld.volatile.global.u32 %r3, [%data+4]; add.u32 %r3, %r3, %t; st.volatile.global.u32 [%data+4], %r3;
            atom.global.exch.b32 %r2, [%data], 0;"""
        self.assertEqual(self.words_after(body, *FORCED, grid=2, block=64, words=2), [0, 2 * sum(range(64))])

    def test_a_deadlock_and_an_endless_loop_are_still_stopped(self):
        body = "WAIT: ld.volatile.global.u32 %r2, [%data]; setp.eq.u32 %p0, %r2, 0; @%p0 bra WAIT;"
        self.assertIn("deadlock", self.run_body(body, *FORCED, status=1).stderr)
        done = self.run_body("AGAIN: add.u32 %r2, %r2, 1; bra AGAIN;", *FORCED, "--max-instructions", 10**6, status=1)
        self.assertIn("--max-instructions", done.stderr)

    def test_a_loop_that_watches_memory_but_counts_is_no_deadlock(self):
        body = """
            mov.u32 %r3, 0;
            WAIT: ld.volatile.global.u32 %r2, [%data]; add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r2, 1;
            setp.lt.and.u32 %p0, %r3, 100000, %p0; @%p0 bra WAIT;
            st.global.u32 [%data+4], %r3;"""
        self.assertEqual(self.words_after(body, *FORCED, words=2), [0, 100000])

    def test_a_hot_kernel_changes_engine_as_it_runs(self):
        body = """
            mov.u32 %r2, 0; mov.u32 %r3, %id;
            TURN: mad.lo.u32 %r3, %r3, 5, 1; add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, %n; @%p0 bra TURN;
            st.global.u32 [%own], %r3;"""
        turns = 300000
        power = pow(5, turns, 2**34)
        expected = [(power * thread + (power - 1) // 4) % 2**32 for thread in range(1024)]
        self.assertEqual(self.words_after(body, "--functional", "--threads", 2, grid=16, block=64, n=turns), expected)

    def test_a_program_may_end_while_its_kernel_is_being_compiled(self):
        program = """
            import sys, time
            import driver_client as client
            client.start()
            kernel = client.function("k", client.load(open("k.ptx", "rb").read()))
            client.must(client.launch(kernel, client.upload_bytes(bytes(4)), client.ctypes.c_uint32(0), threads=32))
            time.sleep(float(sys.argv[1]))"""
        self.measure("ld.global.u32 %r2, [%data];" + "div.u32 %r2, %r2, %t;" * 100 + "st.global.u32 [%data], %r2;")
        path = {"PYTHONPATH": str(SOURCE / "tests/e2e")}
        for seconds in [0.01, 0.04, 0.08]:
            self.simtlab("run", *FORCED, "--", *python_command(self.write("end.py", program), seconds), env=path)

    def test_engines_are_checked(self):
        launch = PROGRAMS / "saxpy/launch.yaml"
        self.assert_refused(["run", "--engine", "fast", launch], "auto, interpreter or jit")
        self.assert_refused(["run", *FORCED, "--backend", "portable", launch], "AVX2")

    def test_host_code_is_listed_beside_its_ptx(self):
        done = self.simtlab("disasm", "--host", PROGRAMS / "bench/saxpy.ptx", status=None)
        if "cannot list host code" in done.stderr:
            self.skipTest(done.stderr.strip())
        self.assertRegex(done.stdout, r"fma\.rn\.f32 .*\|(.*\n +\|)*.* vfmadd\d+ps [yz]mm")


if __name__ == "__main__":
    unittest.main()
