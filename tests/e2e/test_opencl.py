"""OpenCL programs, those of tests/opencl among them, under simtlab's commands; and .cl files as targets."""

import json
import os
import tempfile
import unittest

from harness import BUILD, SOURCE, Case

EXAMPLES = BUILD / "programs" / "opencl"
CHECKS = BUILD / "tests" / "opencl"

REVERSE = """
    #include "scale.h"
    kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(global int *x, local char *flag, local int *room)
    {
        *flag = 1;
        room[get_local_id(0)] = x[get_global_id(0)];
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = SCALE * *flag * room[3 - get_local_id(0)];
    }
"""


def setUpModule():
    cache = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(cache.cleanup)
    # Like most OpenCL programs, these leave their objects for the end of the process to release.
    os.environ.update(XDG_CACHE_HOME=cache.name, SIMTLAB_SOURCE=str(SOURCE), ASAN_OPTIONS="detect_leaks=0")


@unittest.skipUnless((CHECKS / "runtime").exists(), "needs CMocka")
class Checks(Case):
    def check(self, name, *options):
        return self.simtlab("run", "--quiet", *options, "--", CHECKS / name).stderr

    def test_runtime(self):
        said = self.check("runtime", "--config", "gcn")
        self.assertRegex(said, r"out-of-bounds global write.*\n.*kernel append.*\n.*runtime.cl:5")
        self.assertIn("clEnqueueNativeKernel is not supported", said)
        self.check("runtime", "--config", "kaveri", "--functional")

    def test_only_check_minds_a_read_of_the_padding(self):
        self.assertEqual(self.check("padding"), "")
        done = self.simtlab("check", "--", CHECKS / "padding", status=1)
        self.assertRegex(done.stderr, r"out-of-bounds(.|\n)*runtime.cl:\d+")

    def test_images(self):
        self.check("images", "--config", "gcn")

    def test_language(self):
        said = self.check("language", "--config", "gcn")
        self.assertIn("wait_for_ever enqueued waits for an event", said)
        self.check("language", "--config", "kaveri", "--functional")
        self.check("language", "--config", "fermi")


class Examples(Case):
    def test_each_checks_itself(self):
        for name in "convolution", "histogram", "linked_list", "pipes":
            with self.subTest(name):
                self.assertIn("as expected", self.simtlab("run", "--config", "kaveri", "--", EXAMPLES / name).stdout)

    def test_children_are_reported_and_timed(self):
        done = self.simtlab("run", "--config", "gcn", "--stats", "stats.json", "--", EXAMPLES / "enqueue")
        launches = self.read_stats()["launches"]
        self.assertEqual([launch["grid"][0] for launch in launches], [1563, 25, 1])
        microseconds = sum(launch["cycles"] for launch in launches) / 925
        self.assertAlmostEqual(float(done.stdout.split()[-2]), microseconds, delta=0.1)

    def test_profile_shows_the_source(self):
        done = self.simtlab("profile", "--config", "gcn", "--", EXAMPLES / "histogram")
        self.assertIn("atomic_inc(&own_bins[bytes[i]]);", done.stdout + done.stderr)

    def test_check_finds_no_fault_in_correct_programs(self):
        for name in "convolution", "enqueue", "pipes":
            self.simtlab("check", "--config", "gcn", "--", EXAMPLES / name)

    def test_a_trace_has_groups_that_an_edge_cuts(self):
        done = self.simtlab("run", "--config", "gcn", "--trace", "a.trace", "--", EXAMPLES / "convolution", status=None)
        if "zstd" in done.stderr:
            self.skipTest("needs libzstd")
        self.simtlab("view", "--perfetto", "t.json", "a.trace")
        self.assertTrue(json.loads((self.folder / "t.json").read_text())["traceEvents"])

    def test_the_driver_works_without_the_command(self):
        library = BUILD / "frontend/opencl/.libs/libsimtlab-opencl.so"
        self.write("vendors/simtlab.icd", f"{library}\n")
        done = self.execute(EXAMPLES / "pipes", env={"OCL_ICD_VENDORS": str(self.folder / "vendors")})
        self.assertIn("consume on h100", done.stderr)


class Sources(Case):
    def test_launch_file_with_local_memory_and_a_header_that_changes(self):
        self.write("k.cl", "\ufeff" + REVERSE.replace("\n", "\r\n"))
        for scale in 1, 3:
            self.write("scale.h", f"#define SCALE {scale}\n")
            expected = [scale * (i ^ 3) for i in range(8)]
            text = f"""
                program: k.cl
                buffers: {{x: {{type: s32, count: 8, fill: iota, expect: {expected}}}}}
                launches: [{{grid: 2, args: [x, {{local: 1}}, {{local: 16}}]}}]
            """
            self.assertIn(
                "on all 2 chips", self.simtlab("run", "--config", "fermi,gcn", self.write("k.yaml", text)).stderr
            )

    def test_printf_of_vectors(self):
        source = r"""
            kernel void k(int n)
            {
                printf("%v3hhd|%5.1f|%.2v2hlf|%c|%#v2lx|%v2hu|%s|%d\n", (char3)(1, -2, n), 2.5f, (float2)(0.25f, n),
                       'x', (ulong2)(255, 1UL << 40), (ushort2)(65535), WORD, get_work_dim());
            }
        """
        flags = ["--grid", "1", "--block", "1", "--args", "3", "--cflags", "'-DWORD=\"end\"'"]
        done = self.simtlab("run", "--quiet", self.write("k.cl", source), *flags)
        self.assertEqual(done.stdout, "1,-2,3|  2.5|0.25,3.00|x|0xff,0x10000000000|65535,65535|end|1\n")

    def test_subnormals_are_flushed_on_request(self):
        self.write("k.cl", "kernel void k(global float *x) { *x *= 2; }")
        flags = ["--block", "1", "--buffer", "x:type=u32,values=[3]", "--args", "x", "--print", "x"]
        for options, expected in ("-Werror", "x[0]: 6\n"), ("-Werror -cl-denorms-are-zero", "x[0]: 0\n"):
            self.assertEqual(self.simtlab("run", "k.cl", *flags, "--cflags", options).stdout, expected)

    def test_errors(self):
        for source, fragment in {
            "kernel void k(void) { oops; }": "k.cl:1:23: error: use of undeclared identifier 'oops'",
            "__attribute__((overloadable)) int sub_group_shuffle(int, uint);"
            "kernel void k(global int *x) { *x = sub_group_shuffle(*x, 0); }": "'sub_group_shuffle' is used, but",
        }.items():
            self.assert_refused(["disasm", self.write("k.cl", source)], fragment)
        self.assert_refused(["disasm", "k.cl", "--cflags", "-O9"], "'-O9' is not an option")
        self.assert_refused(["disasm", "gone.cl"], "gone.cl")


if __name__ == "__main__":
    unittest.main()
