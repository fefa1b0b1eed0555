"""Kernels that go wrong: what the message names, in both modes."""

import unittest

from kernels import FIRST_LINE, MODES, KernelCase


class FaultTest(KernelCase):
    def assert_fault(self, body, *fragments, options=(), **launch):
        for mode in MODES:
            for config in ["h100", "gcn"]:
                with self.subTest(mode=mode, config=config):
                    done = self.run_body(body, "--quiet", "--config", config, *mode, *options, status=1, **launch)
                    for fragment in fragments:
                        self.assertIn(fragment, done.stderr)

    def test_overrun_names_thread_line_address_and_buffer(self):
        self.assert_fault(
            ".loc 1 17 3\nld.global.u32 %r2, [%own+8];",
            f"k.ptx:{FIRST_LINE + 1}:1: error: out-of-bounds global read of 4 bytes at address 0x",
            "block (2, 0, 0), thread (40, 0, 0)",
            "at mine.cu:17",
            "0 bytes past the end of buffer 'data' (680 bytes",
            declarations='.file 1 "mine.cu"',
            grid=3,
            block=64,
            words=170,
        )

    def test_underrun(self):
        self.assert_fault("st.u32 [%own-4], 1;", "global write", "thread (0, 0, 0)", "4 bytes before buffer 'data'")

    def test_vector_that_starts_inside_a_buffer(self):
        self.assert_fault("ld.global.v2.u32 {%r2, %r3}, [%data+8];", "8 bytes into buffer 'data'", words=3)

    def test_null_pointer(self):
        self.assert_fault("mov.u64 %rd0, 0; red.global.add.u32 [%rd0+8], 1;", "global atomic", "null pointer")

    def test_misaligned(self):
        self.assert_fault("ld.global.u32 %r2, [%own+2];", "misaligned global read", "not a multiple of 4")

    def test_shared_overrun(self):
        self.assert_fault(
            "mov.u32 %r2, _ZZ1kvE4tile; mad.lo.u32 %r2, %t, 4, %r2; st.shared.u32 [%r2], 1;",
            "out-of-bounds shared write",
            "thread (20, 0, 0)",
            "80 bytes from the start of 'tile' (80 bytes)",
            declarations=".shared .u32 _ZZ1kvE4tile[20];",
        )

    def test_dynamic_shared_memory_that_was_not_asked_for(self):
        declaration = ".extern .shared .u32 rest[];"
        self.assert_fault("ld.shared.u8 %r2, [rest];", "dynamic shared memory", declarations=declaration)

    def test_local_overrun(self):
        self.assert_fault(".local .u32 few[4]; ld.local.u32 %r2, [few+16];", "local read", "has 16 bytes")

    def test_write_to_a_constant(self):
        body = "cvta.const.u64 %rd0, fixed; st.u32 [%rd0], 1;"
        self.assert_fault(body, "variable 'fixed'", "cannot write", declarations=".const .u32 fixed = 1;")

    def test_trap(self):
        self.assert_fault("setp.eq.u32 %p0, %t, 37; @%p0 trap;", "trap", "thread (37, 0, 0)", block=64)

    def test_assert(self):
        self.assert_fault(
            """
            cvta.global.u64 %rd0, text; add.u64 %rd1, %rd0, 4; add.u64 %rd2, %rd0, 9;
            setp.eq.u32 %p0, %t, 3; @%p0 call __assertfail, (%rd0, %rd1, 12, %rd2, 1);
            """,
            "a.cu:12: f: Assertion `x<y` failed.",
            "thread (3, 0, 0)",
            declarations=".global .b8 text[] = {120, 60, 121, 0, 97, 46, 99, 117, 0, 102, 0};"
            ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);",
        )

    def test_double_free(self):
        self.assert_fault(
            "call (%rd0), malloc, (40); st.u32 [%rd0+36], 1; call free, (%rd0);\ncall free, (%rd0);",
            f"k.ptx:{FIRST_LINE + 1}:1: error: free of",
            declarations=".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);",
        )

    def test_endless_recursion(self):
        self.assert_fault("call f;", "stack overflow", "called from k.ptx:4", declarations=".func f { call f; ret; }")

    def test_call_to_something_that_is_no_function(self):
        self.assert_fault("shape: .callprototype _ (); call %data, shape;", "not a function")

    def test_branch_table_overrun(self):
        self.assert_fault("list: .branchtargets a, b; brx.idx %t, list; a: b:", "index 2", "thread (2, 0, 0)")

    def test_endless_loop_stops_at_the_limit(self):
        self.assert_fault(
            "again: add.u32 %r2, %r2, 1; bra again;",
            "limit of 5000 warp instructions",
            f"k.ptx:{FIRST_LINE}",
            options=["--max-instructions", 5000],
        )
        self.assertLess(self.read_stats()["launches"][0]["warp_instructions"], 11000)

    def test_the_earliest_block_is_reported_for_any_thread_count(self):
        for threads in [1, 4]:
            options = ["--functional", "--threads", threads]
            done = self.run_body("st.u32 [%own], 1;", *options, grid=9000, block=64, words=64 * 6000, status=1)
            self.assertIn("block (6000, 0, 0), thread (0, 0, 0)", done.stderr)

    def test_an_unsupported_instruction_fails_only_its_own_kernel(self):
        other = ".entry other() { .reg .b32 r; fancy.b32 r, r; }"
        self.assertEqual(self.words_after("st.u32 [%own], 7;", "--kernel", "k", words=32, declarations=other), [7] * 32)
        self.assert_refused(["run", "k.ptx", "--kernel", "other", "--block", 1], "k.ptx:4:31:", "'fancy.b32'")


if __name__ == "__main__":
    unittest.main()
