"""Textures and surfaces against the H100 recordings in tests/texture, and what happens when they are misused."""

import shutil
import unittest

from harness import BUILD, SOURCE, Case, python_command

FOLDER = SOURCE / "tests" / "texture"


def recording(name):
    return (FOLDER / f"h100-{name}.txt").read_text().splitlines()


class TextureTest(Case):
    def run_script(self, options, script, *args):
        done = self.simtlab("run", "--quiet", *options, "--", *python_command(FOLDER / script, *args), status=None)
        if "this host cannot run" in done.stderr:
            self.skipTest(done.stderr.strip())
        self.assertTrue(done.stdout, done.stderr)
        return done

    def assert_cases_match(self, count, *options):
        with self.subTest(options):
            lines = self.run_script(options, "record.py", "cases", count).stdout.splitlines()
            self.assertEqual(lines, recording("cases")[:count])

    def test_random_instructions_on_each_back_end(self):
        for backend in ["portable", "avx2", "avx512"]:
            self.assert_cases_match(800, "--functional", "--backend", backend)

    def test_random_instructions_when_timed(self):
        for config in ["fermi", "gcn", "h100"]:
            self.assert_cases_match(100, "--config", config)

    def test_gradients_choose_nearly_the_same_level(self):
        lines = self.run_script(["--functional"], "record.py", "levels", 96).stdout.splitlines()
        for ours, real in zip(lines, recording("levels"), strict=True):
            errors = [abs(int(a) - int(b)) for a, b in zip(ours.split()[1:], real.split()[1:], strict=True)]
            self.assertLessEqual(max(errors), 2, real.split()[0])

    def test_calls_answer_as_the_real_libraries_do(self):
        done = self.simtlab("run", "--quiet", "--", BUILD / "tests" / "texture" / "calls")
        self.assertEqual(done.stdout.splitlines(), recording("calls"))

    @unittest.skipUnless(shutil.which("clang-19"), "needs clang")
    def test_device_functions_without_the_toolkit(self):
        self.simtlab("cc", "--clang", FOLDER / "functions.cu")
        done = self.simtlab("run", "--quiet", "--", "./a.out")
        self.assertEqual(done.stdout, "20 checked, 0 wrong: no error\n")

    def test_a_fetch_counts_as_a_load_of_its_texels(self):
        # The kernel also loads 16 bytes of each lane's 64 four times, and its 32 floats lie in 4 sectors.
        (launch,) = self.launches("--quiet", "--", *python_command(FOLDER / "misuse.py", "none"))
        self.assertEqual(launch["global_load_sectors"], 4 * 32 + 4)

    def test_mistakes_are_faults_that_say_why(self):
        for mistake, verdict, cause in [
            ("null", "ILLEGAL_ADDRESS", "0x0 is no texture object"),
            ("pointer", "ILLEGAL_ADDRESS", "is no texture object"),
            ("texture-as-surface", "ILLEGAL_ADDRESS", "is no surface object"),
            ("destroyed-object", "ILLEGAL_ADDRESS", "has been destroyed"),
            ("destroyed-array", "ILLEGAL_ADDRESS", "out-of-bounds global read of 4 bytes"),
            ("longer-than-buffer", "ILLEGAL_ADDRESS", "past the end"),
            ("store-outside", "ILLEGAL_ADDRESS", "at byte 256 of row 0, slice 0"),
            ("store-misaligned", "MISALIGNED_ADDRESS", "x counts bytes"),
        ]:
            with self.subTest(mistake):
                done = self.run_script(["--config", "gcn"], "misuse.py", mistake)
                self.assertEqual(done.stdout.strip(), f"CUDA_ERROR_{verdict}")
                self.assertIn(cause, done.stderr)

    def test_a_damaged_descriptor_reaches_nothing_else(self):
        done = self.run_script(["--config", "kaveri"], "misuse.py", "scribble")
        self.assertEqual(done.stdout.split(), ["CUDA_ERROR_ILLEGAL_ADDRESS", "CUDA_SUCCESS"])

    def test_malformed_instructions_are_refused(self):
        for instruction, cause in [
            ("tex.2d.v4.f32.f32 {r0, r1, r2, r3}, [t, {r0}]", "needs a vector of 2 elements"),
            ("tex.2d.v4.f32.f32 {r0, r1}, [t, {r0, r1}]", "moves 4 values"),
            ("tex.cube.v4.f32.f32 {r0, r1, r2, r3}, [t, {r0, r1, r2, r3}], {r0}", "takes no offsets"),
            ("tex.1d.v4.f32.f32 {r0, r1, r2, r3}, [t, {r0}], r1", "depth is not supported"),
            ("tex.1d.v4.f32.f32 {r0, r1, r2, r3}, [t, t, {r0}]", "register 't' is .b64"),
            ("suld.b.2d.v4.b64.trap {t, t, t, t}, [t, {r0, r1}]", "at most 16 bytes"),
        ]:
            with self.subTest(instruction):
                head = ".version 8.1\n.target sm_75\n.address_size 64\n.entry k() { .reg .b32 r<4>; .reg .b64 t;"
                self.assert_refused(["disasm", self.write("k.ptx", f"{head}\n{instruction}; }}")], "k.ptx:5", cause)


if __name__ == "__main__":
    unittest.main()
