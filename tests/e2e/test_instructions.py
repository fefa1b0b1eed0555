"""What recordings cannot show of the rarer instructions: refusals, faults, and other threads or calls beside them."""

import re
import unittest

from harness import SOURCE
from kernels import FIRST_LINE, MODES, KernelCase


class InstructionTest(KernelCase):
    def test_wrong_forms_are_refused_with_the_cause(self):
        for statement, cause in [
            ("vadd.u32.u32.u32 %r2, %r3.b4, %r4;", "'.b4' is no selector for this operand; write one like .b0 or .h1"),
            ("vadd2.u32.u32.u32 %r2, %r3.b3210, %r4, %r5;", "write one like .h10"),
            ("vadd4.u32.u32.u32 %r2.b4, %r3, %r4, %r5;", "write one like .b3210"),
            ("vadd4.u32.u32.u32 %r2, %r3, %r4;", "expected ','"),
            ("vadd4.u32.u32 %r2, %r3, %r4, %r5;", "its type is missing"),
            ("mov.b128 %rd0, %rd1;", "a .b128 register"),
            ("atom.add.b128 {%rd0, %rd1}, [%data], {%rd0, %rd1};", ".b128 needs .cas or .exch"),
            ("red.min.f32 [%data], %f0;", "only half-precision vectors"),
            ("red.add.v8.f32 [%data], %f0;", "at most 16 bytes"),
            ("fma.rn.oob.f32 %f0, %f0, %f0, %f0;", ".oob needs a half-precision type"),
        ]:
            with self.subTest(statement):
                errors = self.run_body(statement, status=2).stderr
                self.assertIn(f"k.ptx:{FIRST_LINE}:", errors)
                self.assertIn(cause, errors)

    def test_the_stack_has_limits(self):
        self.assertIn("stack overflow: alloca", self.run_body("alloca.u64 %rd0, 600000;", status=1).stderr)
        beyond = "alloca.u64 %rd0, 64; st.local.u32 [%rd0+64], 1;"
        self.assertIn("out-of-bounds local write", self.run_body(beyond, status=1).stderr)

    def test_a_call_leaves_what_alloca_gave_alone(self):
        callee = ".func spoil() { .reg .u32 p; alloca.u32 p, 8; st.local.u32 [p], 0; ret; }"
        body = """
            mad.lo.u32 %r2, %t, 16, 4; alloca.u32 %r3, %r2; add.u32 %r3, %r3, %r2; st.local.u32 [%r3+-4], %id;
            call spoil;
            ld.local.u32 %r4, [%r3+-4]; st.global.u32 [%own], %r4;"""
        for config in ["h100", "gcn"]:
            for mode in MODES:
                words = self.words_after(body, "--config", config, *mode, grid=16, block=64, declarations=callee)
                self.assertEqual(words, list(range(1024)))

    def test_wide_atomics_are_whole_among_host_threads(self):
        count = """
            .reg .b128 %old, %new, %found;
            ld.relaxed.gpu.b128 %old, [%data];
            AGAIN: mov.b128 {%rd0, %rd1}, %old; setp.ne.u64 %p0, %rd0, %rd1; @%p0 trap;
            add.u64 %rd2, %rd0, 1; mov.b128 %new, {%rd2, %rd2};
            atom.cas.b128 %found, [%data], %old, %new; mov.b128 %old, %found; mov.b128 {%rd2, %rd3}, %found;
            setp.ne.u64 %p0, %rd2, %rd0; @%p0 bra AGAIN;"""
        words = self.words_after(count, "--functional", "--threads", 4, grid=4000, block=2, words=4)
        self.assertEqual(words, [8000, 0, 8000, 0])

    def test_hints_change_nothing(self):
        body = """
            setmaxnreg.dec.sync.aligned.u32 64; createpolicy.cvt.L2.b64 %rd0, %rd1; discard.global.L2 [%data+128], 128;
            st.global.L2::cache_hint.u32 [%own], %id, %rd0;"""
        self.assertEqual(self.words_after(body, words=64)[:32], list(range(32)))

    def test_a_breakpoint_without_a_debugger_is_a_trap(self):
        self.assertIn("trap", self.run_body("brkpt;", status=1).stderr)


class TableTest(KernelCase):
    """docs/instructions.md against isa/ops.def."""

    def setUp(self):
        super().setUp()
        self.spellings = set(re.findall(r'^OP\(\w+, "([^"]+)"', (SOURCE / "isa" / "ops.def").read_text(), re.MULTILINE))
        table = (SOURCE / "docs" / "instructions.md").read_text().split("## The table")[1].split("##")[0]
        rows = re.findall(r"^\| (`.*?) \| (.*?) \|", table, re.MULTILINE)
        self.statuses = {name: status for names, status in rows for name in re.findall(r"`(.*?)`", names)}

    def spelling_of(self, name):
        words = name.replace("brkpt", "trap").split(".")
        words[0] = "bar" if words[0] == "barrier" else words[0]
        starts = (".".join(words[:count]) for count in range(len(words), 0, -1))
        return next((start for start in starts if start in self.spellings), None)

    def test_supported_instructions_are_those_of_the_opcode_table(self):
        self.assertLessEqual(set(self.statuses.values()), {"Exact", "Within an error", "Runs", "Unsupported"})
        supported = [name for name, status in self.statuses.items() if status != "Unsupported"]
        self.assertEqual([name for name in supported if not self.spelling_of(name)], [])
        self.assertEqual(self.spellings - set(map(self.spelling_of, supported)), set(), "missing from the page")

    def test_unsupported_instructions_are_refused(self):
        for name in (name for name, status in self.statuses.items() if status == "Unsupported"):
            with self.subTest(name):
                self.assertNotIn(name, self.spellings)
                self.assertIn(f"cannot run '{name}'", self.run_body(f"{name};", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
