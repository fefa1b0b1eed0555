"""Programs under `simtlab run --`, and the driver library as they see it."""

import signal
import textwrap
import unittest
from pathlib import Path

from harness import Case, python_command

PRELUDE = f"""\
import os, sys, threading
from ctypes import *
sys.path.insert(0, {str(Path(__file__).resolve().parent)!r})
from driver_client import *
"""


class Programs(Case):
    def test_arguments_stdout_and_status_pass_through(self):
        script = "import sys; print(sys.argv[1:]); sys.exit(7)"
        done = self.simtlab("run", "--quiet", "--", *python_command("-c", script, "a b", "$HOME", "--help"), status=7)
        self.assertEqual(done.stdout, "['a b', '$HOME', '--help']\n")
        self.assertIn("nothing was simulated", done.stderr)

    def test_the_search_path_keeps_what_it_had(self):
        done = self.simtlab("run", "--", "printenv", "LD_LIBRARY_PATH", env={"LD_LIBRARY_PATH": "/opt/mine"})
        *ours, theirs = done.stdout.strip().split(":")
        self.assertTrue(any((Path(folder) / "libcuda.so.1").exists() for folder in ours))
        self.assertEqual(theirs, "/opt/mine")

    def test_a_signal_to_simtlab_reaches_the_program(self):
        script = "import os, signal; os.kill(os.getppid(), signal.SIGTERM); signal.pause()"
        self.simtlab("run", "--", *python_command("-c", script), status=128 + signal.SIGTERM)


class Driver(Case):
    def run_client(self, body, *options):
        script = self.write("client.py", PRELUDE + textwrap.dedent(body))
        return self.simtlab("run", "--quiet", "--stats", "stats.json", *options, "--", *python_command(script))

    def test_a_launch_uses_the_options_even_after_chdir(self):
        self.write("mine.yaml", "extends: fermi\n")
        body = """
            os.chdir("/")
            start()
            data = upload(1, 2, 3)
            must(launch(function("increase"), data, c_uint32(10), threads=2))
            print(download(data, 3))
        """
        done = self.run_client(body, "--config", "mine.yaml", "--set", "launch.overhead=900000")
        self.assertEqual((done.stdout, done.stderr), ("[11, 12, 3]\n", ""))
        (launch,) = self.read_stats()["launches"]
        self.assertGreater(launch["cycles"], 900000)

    def test_stats_hold_the_launches_of_forked_children_in_order(self):
        body = """
            for first in (1, 101, 201):
                if os.fork() == 0:
                    os.closerange(3, 100)
                    start()
                    kernel = function("nothing")
                    for blocks in range(first, first + 100):
                        must(launch(kernel, blocks=blocks))
                    os._exit(0)
                os.wait()
        """
        self.run_client(body, "--functional")
        self.assertEqual([launch["blocks"] for launch in self.read_stats()["launches"]], list(range(1, 301)))

    def test_threads_share_the_context_once_they_set_it(self):
        body = """
            start()
            kernel, data, before = function("increase"), upload(0), []
            def work():
                before.append(cuda.cuCtxSynchronize())
                start()
                for _ in range(50):
                    must(launch(kernel, data, c_uint32(1)))
                    must(cuda.cuMemFree_v2(upload(1)))
            threads = [threading.Thread(target=work) for _ in range(4)]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
            show(*set(before))
            print(download(data, 1))
        """
        self.assertEqual(self.run_client(body, "--functional").stdout, "INVALID_CONTEXT\n[200]\n")

    def test_wrong_calls_get_their_codes_and_do_not_stick(self):
        body = """
            out = c_void_p()
            show(cuda.cuDeviceGet(byref(out), 0), cuda.cuInit(1), cuda.cuInit(0), cuda.cuCtxSynchronize())
            show(cuda.cuDeviceGet(byref(out), 1), cuda.cuDeviceGet(None, 0), cuda.cuCtxSetCurrent(c_void_p(8)))
            start()
            data, module = upload(1), load()
            show(cuda.cuMemAlloc_v2(byref(out), c_size_t(0)), cuda.cuMemAlloc_v2(byref(out), c_size_t(2**60)))
            show(cuda.cuMemcpyDtoH_v2(byref(out), data, c_size_t(8)), cuda.cuMemFree_v2(data), cuda.cuMemFree_v2(data))
            kernel = function("nothing", module)
            show(cuda.cuModuleGetFunction(byref(out), module, b"absent"), launch(function("increase")))
            show(launch(kernel, threads=2048), launch(kernel, blocks=0), launch(kernel))
            show(cuda.cuModuleUnload(module), cuda.cuModuleUnload(module), launch(kernel), cuda.cuCtxSynchronize())
            show(cuda.cuModuleLoadData(byref(out), b"\\x7fELF"), cuda.cuGetErrorString(12345, byref(out)))
        """
        expected = """\
            NOT_INITIALIZED INVALID_VALUE SUCCESS INVALID_CONTEXT
            INVALID_DEVICE INVALID_VALUE INVALID_CONTEXT
            INVALID_VALUE OUT_OF_MEMORY
            INVALID_VALUE SUCCESS INVALID_VALUE
            NOT_FOUND INVALID_VALUE
            INVALID_VALUE INVALID_VALUE SUCCESS
            SUCCESS INVALID_HANDLE INVALID_HANDLE SUCCESS
            NO_BINARY_FOR_GPU INVALID_VALUE
        """
        self.assertEqual(self.run_client(body).stdout, textwrap.dedent(expected))

    def test_a_fault_is_printed_and_sticks(self):
        for call, code in {
            'launch(function("increase"), upload(0), c_uint32(1), threads=2)': 700,
            'launch(function("increase"), c_uint64(upload(0, 0).value + 1), c_uint32(1))': 716,
            'launch(function("give_up"))': 719,
            'launch(function("count_to"), c_uint64(0))': 702,
        }.items():
            with self.subTest(call):
                later = "cuda.cuCtxSynchronize(), cuda.cuMemAlloc_v2(byref(c_uint64()), c_size_t(4))"
                done = self.run_client(f"start()\nprint({call}, {later})", "--max-instructions", "1000")
                self.assertEqual(done.stdout, f"0 {code} {code}\n")
                self.assertIn("error:", done.stderr)
                self.assertEqual(len(self.read_stats()["launches"]), 1)

    def test_broken_ptx_is_printed_and_logged(self):
        body = """
            start()
            log = create_string_buffer(20)
            values = (c_void_p * 3)(addressof(log), len(log), 0)
            show(cuda.cuModuleLoadDataEx(byref(c_void_p()), b"nonsense", 3, (c_int * 3)(5, 6, 7), values))
            print(log.value.decode(), values[1])
        """
        done = self.run_client(body)
        self.assertEqual(done.stdout, "INVALID_PTX\nmodule-1.ptx:1:1: e 19\n")
        self.assertIn("module-1.ptx:1:1: error:", done.stderr)

    def test_an_unsupported_instruction_fails_only_its_kernel(self):
        body = """
            start()
            module = load(KERNELS + b".entry odd() { tcgen05.fence::before_thread_sync; ret; }")
            show(cuda.cuModuleGetFunction(byref(c_void_p()), module, b"odd"), launch(function("nothing", module)))
        """
        done = self.run_client(body)
        self.assertEqual(done.stdout, "NOT_SUPPORTED SUCCESS\n")
        self.assertIn("tcgen05", done.stderr)

    def test_streams_overlap_on_the_simulated_clock(self):
        body = """
            start()
            def create(call, flags):
                handle = c_void_p()
                must(call(byref(handle), flags))
                return handle
            def microseconds(*steps):
                first, last, time = create(cuda.cuEventCreate, 0), create(cuda.cuEventCreate, 0), c_float()
                must(cuda.cuEventRecord(first, None))
                for step, stream in steps:
                    must(step(stream))
                must(cuda.cuEventRecord(last, None) or cuda.cuEventSynchronize(last))
                must(cuda.cuEventElapsedTime(byref(time), first, last))
                return round(1000 * time.value)
            a, b, kernel = create(cuda.cuStreamCreate, 0), create(cuda.cuStreamCreate, 0), function("nothing")
            data, size = upload_bytes(bytes(3000000)), c_size_t(3000000)
            copy = lambda stream: cuda.cuMemcpyHtoDAsync_v2(data, bytes(size.value), size, stream)
            small = lambda stream: cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, None, None)
            wide = lambda stream: cuda.cuLaunchKernel(kernel, 15, 1, 1, 1, 1, 1, 0, stream, None, None)
            for pair in (small, a), (small, b), (wide, b), (copy, a), (copy, b):
                print(microseconds((small, a), pair))
        """
        # A launch takes 1000 us at 700 MHz. 3 MB over 16 lanes of 5 GT/s at 60% take 500 us.
        costs = ("--set", "launch.overhead=700000", "--set", "host.call=0", "--set", "host.latency=0")
        done = self.run_client(body, "--config", "fermi", *costs)
        self.assertEqual(done.stdout.split(), ["2000", "1000", "2000", "1500", "1000"])

    def test_a_kernel_that_waits_in_vain_is_a_deadlock(self):
        body = """
            start()
            module = load(KERNELS + b'''.entry wait(.param .u64 p) { .reg .u64 a; .reg .u32 v; .reg .pred z;
                ld.param.u64 a, [p]; again: ld.volatile.u32 v, [a]; setp.eq.u32 z, v, 0; @z bra again; }''')
            show(launch(function("wait", module), upload(0)), cuda.cuCtxSynchronize())
            must(cuda.cuDevicePrimaryCtxReset_v2(0))
            print(download(upload(5), 1))
        """
        for mode in ("--functional", "--config=fermi"):
            done = self.run_client(body, mode)
            self.assertEqual(done.stdout, "SUCCESS LAUNCH_TIMEOUT\n[5]\n")
            self.assertIn("deadlock", done.stderr)

    def test_a_call_is_found_as_its_release_had_it(self):
        body = """
            def finds(name, release, flags, symbol):
                found = c_void_p()
                must(cuda.cuGetProcAddress_v2(name.encode(), byref(found), release, c_uint64(flags), None))
                assert found.value == cast(getattr(cuda, symbol), c_void_p).value, symbol
            finds("cuMemAlloc", 3020, 0, "cuMemAlloc_v2")
            finds("cuCtxCreate", 3020, 0, "cuCtxCreate_v2")
            finds("cuCtxCreate", 13000, 0, "cuCtxCreate_v4")
            finds("cuMemcpyHtoD", 12000, 2, "cuMemcpyHtoD_v2_ptds")
            finds("cuLaunchKernel", 12000, 2, "cuLaunchKernel_ptsz")
            show(cuda.cuGetProcAddress_v2(b"printf", byref(c_void_p()), 13000, c_uint64(0), None))
        """
        self.assertEqual(self.run_client(body).stdout, "NOT_FOUND\n")

    def test_parameters_may_come_packed(self):
        body = """
            start()
            data = upload(1)
            packed, size = (c_uint64 * 2)(data.value, 6), c_size_t(12)
            extra = (c_void_p * 5)(1, addressof(packed), 2, addressof(size), 0)
            must(cuda.cuLaunchKernel(function("increase"), 1, 1, 1, 1, 1, 1, 0, None, None, extra))
            print(download(data, 1))
        """
        self.assertEqual(self.run_client(body).stdout, "[7]\n")


if __name__ == "__main__":
    unittest.main()
