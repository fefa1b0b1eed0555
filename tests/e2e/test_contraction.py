"""Contraction as a user meets it. Which pairs are fused is tested against the H100 in test_hardware.py."""

import struct
import unittest

from kernels import FAMILIES, FIRST_LINE, MODES, KernelCase

# With x = 1 + 2^-12, x * x is 1 + 2^-11 + 2^-24, and rounding it drops the last term.
X = 0x3F800800
LOAD = "ld.global.f32 %f0, [%own]; ld.global.f32 %f1, [%own];\n"
SUM = "\nsub.f32 %f3, %f2, 0f3f801000; st.global.f32 [%own], %f3;"
PAIR = f"{LOAD}mul.f32 %f2, %f0, %f1;{SUM}"


class ContractionTest(KernelCase):
    def result(self, body, *options):
        word = self.words_after(body, "--quiet", *options, fill=X, words=32)[0]
        return struct.unpack("<f", struct.pack("<I", word))[0]

    def test_every_chip_and_mode_fuses_unless_told_not_to(self):
        for config in FAMILIES:
            for mode in MODES:
                with self.subTest(config=config, mode=mode):
                    self.assertEqual(self.result(PAIR, "--config", config, *mode), 2**-24)
                    self.assertEqual(self.result(PAIR, "--config", config, *mode, "--no-contraction"), 0)

    def test_only_the_machine_form_loses_an_instruction(self):
        for body in [PAIR, f"{LOAD}mul.f32 %f0, %f0, %f1; mov.f32 %f2, %f0;{SUM}"]:
            fused, apart = self.measure(body), self.measure(body, "--no-contraction")
            self.assertEqual(fused["machine_instructions"], apart["machine_instructions"] - 1)
            for counter in ["warp_instructions", "thread_instructions", "fp32_operations"]:
                self.assertEqual(fused[counter], apart[counter])

    def test_the_listing_keeps_both_lines(self):
        self.measure(PAIR)
        listing = self.simtlab("disasm", "k.ptx").stdout
        self.assertRegex(listing, rf"{FIRST_LINE + 1} +mul.f32 %f2, %f0, %f1")
        self.assertRegex(listing, rf"{FIRST_LINE + 2} +fp32 ")
        self.assertNotRegex(listing, rf"{FIRST_LINE + 1} +fp32 ")

    def test_a_factor_may_be_overwritten_before_the_sum(self):
        overwrite = "ld.global.f32 %f0, [%own]; add.rn.f32 %f0, %f0, %f0; st.global.f32 [%own], %f0;"
        self.assertEqual(self.result(f"{LOAD}mul.f32 %f2, %f0, %f1; {overwrite}{SUM}"), 2**-24)
        away = f"mul.f32 %f2, %f0, 0f{X:x}; setp.eq.u32 %p0, %n, 1; @%p0 bra ON; {overwrite} ON:"
        self.assertEqual(self.result(f"{LOAD}{away}{SUM}", "--trace", "run.trace"), 2**-24)

    def test_a_copy_from_an_earlier_turn_keeps_its_value(self):
        loop = f"""
            mov.u32 %r2, 0;
            AGAIN: mul.f32 %f4, %f0, 0f{X:x}; setp.ne.u32 %p0, %r2, %n; @%p0 bra LATER;
            mov.f32 %f2, %f4;
            LATER: add.rn.f32 %f0, %f0, %f0; add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, 3; @%p0 bra AGAIN;"""
        self.assertEqual(self.result(LOAD + loop + SUM), 0)


if __name__ == "__main__":
    unittest.main()
