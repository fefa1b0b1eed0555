"""simtlab cc, .cu targets and the cache. C stands in for CUDA wherever it can, as it compiles much sooner."""

import os
import subprocess
import time
import unittest

from compiling import CompilingCase
from harness import PROGRAMS, SIMTLAB

CC = ("cc", "--clang")


class Programs(CompilingCase):
    def test_textbook_cuda(self):
        self.assertIn("device 3 1.50 text\n", self.assert_passes("textbook.cu", "--clang").stdout)

    def test_files_share_device_code_and_managed_variables(self):
        self.write("twice.cu", "__constant__ int factor = 2; __device__ int scale(int x) { return factor * x; }")
        self.write(
            "my app.cu",
            """
            #include <iostream>
            __device__ int scale(int);
            __managed__ int numbers[N] = {1, 2, 3};
            __global__ void apply(int *last) {
                numbers[threadIdx.x] = scale(numbers[threadIdx.x]) + (last == numbers + 2);
            }
            int main(int, char **argv) {
                numbers[1] = atoi(argv[1]);
                apply<<<1, N>>>(&numbers[2]);
                cudaDeviceSynchronize();
                std::cout << numbers[0] << ' ' << numbers[1] << ' ' << numbers[2] << ' ' << argv[2];
                return 7;
            }
            """,
        )
        flags = ("--clang", "--cflags", "-rdc=true twice.cu", "--cflags=-DN=3")
        done = self.simtlab("run", "my app.cu", *flags, "--", "10", "--help", status=7)
        self.assertEqual(done.stdout, "3 21 7 --help")
        self.assertIn("apply", done.stderr)
        self.assertEqual(self.simtlab("run", *flags, "--", "my app.cu", "0", "x", status=7).stdout, "3 1 7 x")

    def test_kernels_alone(self):
        source = PROGRAMS / "saxpy/saxpy.cu"
        launch = ("--block", "4", "--buffer", "x:type=f32,count=4,fill=iota", "--args", "4,2.0,x,x", "--print", "x")
        self.assertEqual(self.simtlab("run", "--clang", source, *launch).stdout, "x[0]: 0 3 6 9\n")
        self.assertIn("fma.rn.f32", self.simtlab("disasm", "--clang", source).stdout)
        self.write(
            "launch.yaml",
            f"""
            program: {source}
            buffers: {{x: {{type: f32, count: 2}}}}
            launches: [{{grid: [1], block: [4], args: [4, 2.0, x, x]}}]
            """,
        )
        self.assertIn("saxpy.cu:6 (", self.simtlab("run", "--clang", "launch.yaml", status=1).stderr)

    def test_steps_of_a_makefile(self):
        self.write("main.cpp", '#include <stdio.h>\nextern "C" int part(void);\nint main() { printf("%d", part()); }')
        self.write("part.c", '#include "part.h"\nint part(void) { return BASE + MORE; }')
        self.write("in clude/part.h", "#define BASE 40")
        flags = ("-O3", "-std=c++14", "-gencode", "arch=compute_35,code=sm_35", "-Xcompiler", "-Wall,-fPIC", "-m64")
        self.simtlab(*CC, *flags, "-c", "-I", "in clude", "-DMORE=2", "-MMD", "main.cpp", "part.c")
        self.assertRegex((self.folder / "part.d").read_text(), r"(?s)^part\.o: part\.c.*in\\ clude/part\.h")
        self.simtlab(*CC, "-dlink", "main.o", "-o", "link.o")
        self.execute("ar", "rc", "libpart.a", "part.o")
        self.simtlab(*CC, *flags, "main.o", "link.o", "-L.", "-lpart", "-lcudart", "-lm", "-o", "app")
        self.assertEqual(self.execute("./app").stdout, "42")

    def test_mistakes(self):
        self.write("bad.c", "int main(void) { return missing; }")
        self.write("part.c", "int part;")
        self.write("notes.txt", "")
        for args, fragment in [
            ([], "name a file"),
            (["gone.cu"], "gone.cu: error: cannot read this file"),
            (["bad.c"], "bad.c:1:25: error:"),
            (["part.c"], "has no main()"),
            (["notes.txt"], "must end in .cu"),
            (["."], "not a plain file"),
            (["part.c", "-o"], "-o needs a value"),
            (["part.c", "-o", "./part.c"], "this is an input too"),
            (["part.c", "-c", "-o", "no/folder.o"], "cannot write"),
            (["part.c", "bad.c", "-c", "-o", "x.o"], "-o takes one source"),
            (["part.c", "-ptx"], "only CUDA source"),
            (["part.c", "-arch=hopper"], "must look like sm_80"),
            (["part.c", "-x", "fortran"], "-x must be"),
            (["part.c", "-cubin"], "-cubin is not a flag that works without nvcc"),
        ]:
            with self.subTest(args):
                self.assert_refused([*CC, *args], fragment)
        self.assert_refused(["run", "gone.cu", "1024"], "arguments, go after --")


class Cache(CompilingCase):
    def setUp(self):
        super().setUp()
        self.write("main.c", '#include "value.h"\n#warning mind\nint main(void) { return VALUE; }')
        self.write("far/value.h", "#define VALUE 1")

    def compiles(self, *flags, env=None):
        """Whether the compiler ran. Its warnings must show either way."""
        said = self.simtlab(*CC, "-v", "-c", "-Ifar", "main.c", *flags, env=env).stderr
        self.assertIn("warning: mind", said)
        return " -MD " in said

    def entries(self):
        return sorted(self.folder.glob("my cache/simtlab/*/*"))

    def test_follows_flags_and_headers(self):
        self.assertEqual([self.compiles(), self.compiles(), self.compiles("-DX")], [True, False, True])
        self.write("far/value.h", "#define VALUE 2")
        self.assertEqual([self.compiles(), self.compiles()], [True, False])
        self.write("far/value.h", "#define VALUE 1")
        self.assertFalse(self.compiles())
        self.write("value.h", "#define VALUE 3")
        self.simtlab(*CC, "-Ifar", "main.c")
        self.execute("./a.out", status=3)

    def test_concurrent_runs(self):
        environment = {**os.environ, **self.environment()}
        commands = [[SIMTLAB, *CC, "-w", "-c", "-Ifar", "main.c", "-o", f"{i}.o"] for i in range(4)]
        runs = [subprocess.Popen(command, cwd=self.folder, env=environment) for command in commands]
        self.assertEqual([run.wait() for run in runs], [0] * 4)
        self.assertEqual(len({(self.folder / f"{i}.o").read_bytes() for i in range(4)}), 1)
        self.assertEqual(len(self.entries()), 2)

    def test_damage_and_age(self):
        self.compiles()
        next(self.folder.glob("my cache/**/main.o")).unlink()
        self.assertEqual([self.compiles(), self.compiles()], [True, False])
        old = self.entries()
        for path in old:
            os.utime(path, (time.time() - 31 * 86400,) * 2)
        self.compiles("-DX")
        self.assertFalse(set(old) & set(self.entries()))

    def test_without_a_home(self):
        homeless = {"XDG_CACHE_HOME": "", "HOME": str(self.folder / "main.c"), "TMPDIR": str(self.folder)}
        self.assertEqual([self.compiles(env=homeless), self.compiles(env=homeless)], [True, False])


class Nvcc(CompilingCase):
    """Against a script that notes its arguments, copies the source to the output and then does as $THEN says."""

    def setUp(self):
        super().setUp()
        script = """
            #!/bin/sh
            echo "$*" >>calls
            for word; do
                case $last in -o) cp k.cu "$word" ;; -MF) echo 'k.o : k.cu' >"$word" ;; esac
                last=$word
            done
            eval "$THEN"
            """
        self.write("bin/nvcc", script).chmod(0o755)
        self.write("k.cu", "first")

    def cc(self, *args, then="", status=0):
        self.simtlab("cc", *args, status=status, env={"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "THEN": then})
        return (self.folder / "calls").read_text().splitlines()

    def test_keeps_ptx_and_the_shared_runtime(self):
        calls = self.cc("k.cu", "-gencode=arch=compute_86,code=sm_86", "-cudart", "static", "--use_fast_math", "-lcuda")
        self.assertEqual(len(calls), 2)
        for call in calls:
            self.assertTrue(call.startswith("-cudart=shared -arch=sm_86 -lineinfo -use_fast_math -o"), call)
        self.assertIn("libcuda.so.1", calls[1])

    def test_unknown_flags_are_handed_over(self):
        self.assertIn(" -cubin -odir out k.cu", self.cc("-cubin", "-odir", "out", "k.cu", then="exit 9", status=9)[0])

    def test_a_killed_run_leaves_nothing_to_use(self):
        self.cc("-c", "k.cu", then="kill -KILL $PPID", status=-9)
        self.assertEqual([len(self.cc("-c", "k.cu")) for _ in range(2)], [2, 2])

    def test_a_source_saved_meanwhile_is_compiled_again(self):
        self.cc("-c", "k.cu", then="sleep 0.05; printf second >k.cu")
        self.cc("-c", "k.cu")
        self.assertEqual((self.folder / "k.o").read_text(), "second")


if __name__ == "__main__":
    unittest.main()
