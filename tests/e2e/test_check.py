"""The check command: what a finding says, folding, suppressions, exit statuses, and programs as targets."""

import textwrap
import unittest
from pathlib import Path

from harness import DATA, PROGRAMS, python_command
from kernels import FIRST_LINE, PROLOGUE
from planted import FOLDER, PLANTED, CheckCase


class Findings(CheckCase):
    def test_a_race_names_both_sides_and_the_memory(self):
        text, document = self.check_planted("read_after_write")
        (finding,) = document["findings"]
        write = PLANTED.line_of("read_after_write")
        self.assertRegex(text, r"^planted.cu:\d+: error: data race in shared memory, between warps \[race\]")
        self.assertEqual((finding["kernel"], finding["memory"]["name"]), ("read_after_write", "shared array 'values'"))
        sides = {place["line"]: place["thread"][0] for place in finding["places"]}
        self.assertEqual(sides[write], 63 - sides[write + 3])
        self.assertEqual(finding["memory"]["offset"], 4 * sides[write])
        self.assertTrue(text.endswith("simtlab: 1 error in 1 launch\n"))

    def test_an_overrun_gives_the_thread_the_buffer_and_the_offset(self):
        text, document = self.check_planted("global_write_past_end")
        (finding,) = document["findings"]
        self.assertEqual(finding["memory"], {"space": "global", "name": "buffer 'b'", "offset": 1024, "size": 1024})
        self.assertIn("write of 4 bytes in block (4, 0, 0), thread (0, 0, 0)", text)
        self.assertIn("0 bytes past the end of buffer 'b' (1,024 bytes)", text)

    def test_the_stack_has_real_and_inlined_calls(self):
        for kernel, files in (
            ("shared_overrun_in_callee", ["planted.cu", "planted.cu"]),
            ("global_atomic_past_end", ["/include/device_atomic_functions.hpp", "planted.cu"]),
        ):
            text, document = self.check_planted(kernel)
            stack = document["findings"][0]["places"][0]["stack"]
            self.assertEqual([frame["file"] for frame in stack], files)
            self.assertIn(f"called from planted.cu:{stack[1]['line']}\n", text)

    def test_an_undefined_value_has_its_source_and_its_use(self):
        text, document = self.check_planted("global_decides_branch")
        self.assertEqual(
            [place["action"] for place in document["findings"][0]["places"]], ["read", "the value decides a branch"]
        )
        self.assertIn("into buffer 'fresh'", text)

    def test_a_fault_names_its_thread(self):
        (finding,) = self.check_planted("failed_assertion")[1]["findings"]
        self.assertEqual((finding["kind"], finding["places"][0]["thread"]), ("fault", [31, 0, 0]))

    def test_repeats_fold_across_threads_and_launches(self):
        text, document = self.check_planted("global_atomic_past_end", repeat=3)
        self.assertEqual([finding["count"] for finding in document["findings"]], [3 * (64 - 52)])
        self.assertIn("36 times", text)

    def test_without_line_information_it_gives_the_ptx_line(self):
        self.write("k.ptx", (PROLOGUE.format(declarations="") + "st.global.u32 [%data], %id;\n}\n").encode())
        launch = ["k.ptx", "--block", "2", "--buffer", "data:type=u32,count=1", "--args", "data,0"]
        self.assertIn(f"k.ptx:{FIRST_LINE}: error: data race in global memory", self.check(*launch, status=1)[0])

    def test_an_endless_overrun_ends_in_a_fault(self):
        body = "again: add.u64 %own, %own, 4; ld.global.u32 %r2, [%own]; setp.eq.u32 %p0, %r2, 0; @%p0 bra again;\n}\n"
        self.write("k.ptx", (PROLOGUE.format(declarations="") + body).encode())
        _, document = self.check("k.ptx", "--block=1", "--buffer=data:type=u32,count=1", "--args=data,0", status=1)
        self.assertEqual([finding["kind"] for finding in document["findings"]], ["out-of-bounds", "fault"])

    def test_the_json_keeps_its_format(self):
        self.write("launch.yaml", PLANTED.launch_file("planted.ptx", ["lanes_without_syncwarp"]))
        _, document = self.check("launch.yaml", status=1)
        self.assertLessEqual(key_paths(self.read_stats(DATA / "findings-format-1.json")), key_paths(document))

    def test_a_wrong_result_and_bad_input_keep_their_statuses(self):
        squares = [PROGRAMS / "first-lesson" / "squares.ptx", "--block", "32", "--args", "out,32"]
        self.check(*squares, "--buffer", "out:type=u32,count=32,expect=7", status=1)
        self.assertEqual(self.check(*squares, "--buffer", "out:type=u32,count=32", "--quiet", status=0)[0], "")
        self.assertNotIn("no errors", self.assert_refused(["check", "missing.yaml"], "missing.yaml").stderr)
        self.assert_refused(["check", "--json", "no/folder.json", *squares], "no/folder.json")


def key_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, path)}
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in key_paths(item, f"{path}.{key}")}
    return {(path, type(value))}


class Suppressions(CheckCase):
    def suppress(self, rules, status):
        self.write("known.txt", rules.encode())
        return self.check_planted("read_after_write", "--suppressions", "known.txt", status=status)

    def test_rules_that_match(self):
        line = PLANTED.line_of("read_after_write")
        untidy = f"\ufeff# known\r\n\r\n  RACE \t planted.cu:{line}  # why\r\n"
        for rules in ("race read_after_*", "* planted.cu", f"leak *\nrace *.cu:{line + 3}", untidy):
            text, document = self.suppress(rules, 0)
            self.assertEqual((document["findings"], document["suppressed"]), ([], 1))
            self.assertIn("no errors in 1 launch; 1 suppressed", text)

    def test_rules_that_do_not(self):
        for rules in ("", "uninitialised *", "race write_*", "race planted.cu:1"):
            self.assertEqual(self.suppress(rules, 1)[1]["errors"], 1)

    def test_bad_rules(self):
        launch = ["check", PROGRAMS / "saxpy" / "launch.yaml", "--suppressions", "known.txt"]
        self.assert_refused(launch, "known.txt")
        for rules, cause in (
            (b"\nraces k", "did you mean 'race'"),
            (b"\nrace", "needs a kernel"),
            (b"\nrace \xff", "UTF-8"),
        ):
            self.write("known.txt", rules)
            self.assert_refused(launch, "known.txt:2", cause)


class Programs(CheckCase):
    def check_client(self, body, status):
        """The body has `run(name, a, b, fresh)`, and `fresh()` for memory that nothing has written."""
        start = f"""
            import sys
            sys.path.insert(0, {str(Path(__file__).parent)!r})
            from driver_client import *
            start()
            module = load(open({str(FOLDER / "planted.ptx")!r}, "rb").read())
            def fresh():
                address = c_uint64()
                must(cuda.cuMemAlloc_v2(byref(address), c_size_t(256)))
                return address
            def run(name, *buffers):
                must(launch(function(name, module), *buffers, c_int(64), threads=64))
                must(cuda.cuCtxSynchronize())
        """
        self.write("client.py", (textwrap.dedent(start) + textwrap.dedent(body)).encode())
        text, document = self.check("--stats", "stats.json", "--", *python_command("client.py"), status=status)
        self.assertEqual(len(self.read_stats()["launches"]), document["launches"])
        return text, [finding["kind"] for finding in document["findings"]]

    def test_use_after_free_and_leaks(self):
        body = """
            a, b = upload(*range(64)), fresh()
            must(cuda.cuMemFree_v2(a))
            run("global_copied", b, b, a)
        """
        text, kinds = self.check_client(body, 1)
        self.assertEqual(kinds, ["use-after-free", "leak"])
        self.assertIn("into allocation 1, the kernel's argument 3 (256 bytes)", text)
        self.assertIn("256 bytes in 1 allocation never freed", text)

    def test_a_reset_shows_what_it_frees(self):
        text, kinds = self.check_client("fresh(), fresh(), must(cuda.cuDevicePrimaryCtxReset_v2(0))", 0)
        self.assertEqual(kinds, ["leak"])
        self.assertIn("512 bytes in 2 allocations", text)

    def test_copies_and_fills_initialise_just_what_they_cover(self):
        body = """
            a, b, c = fresh(), fresh(), fresh()
            must(cuda.cuMemsetD8_v2(a, 1, c_size_t(100)))
            must(cuda.cuMemcpyHtoD_v2(c_uint64(a.value + 100), bytes(156), c_size_t({})))
            must(cuda.cuMemcpyDtoD_v2(c, a, c_size_t(256)))
            run("global_decides_branch", a, b, c)
            for buffer in (a, b, c):
                must(cuda.cuMemFree_v2(buffer))
            sys.exit(7)
        """
        self.assertEqual(self.check_client(body.format(156), 7)[1], [])
        text, kinds = self.check_client(body.format(155), 1)
        self.assertEqual(kinds, ["uninitialised"])
        self.assertIn("252 bytes into allocation 3", text)


if __name__ == "__main__":
    unittest.main()
