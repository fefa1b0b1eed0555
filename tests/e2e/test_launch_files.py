"""Launch files: buffers, data files, expectations, arguments, and what each mistake is told."""

import ast
import shutil
import struct
import unittest

from harness import DATA, Case

NOTHING = "{kernel: nothing, grid: 1, block: 1}"
RUN = ("run", "--functional", "launch.yaml")


def npy(descr, shape, data, version=1, fortran=False):
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY" + bytes([version, 0]) + struct.pack("<H" if version == 1 else "<I", len(header)) + header + data


class LaunchCase(Case):
    def setUp(self):
        super().setUp()
        shutil.copy(DATA / "front-kernels.ptx", self.folder / "k.ptx")

    def describe(self, buffer, launch=NOTHING, rest=""):
        """Writes launch.yaml with the buffer x on line 3 and the launch on line 5."""
        return self.write("launch.yaml", f"program: k.ptx\nbuffers:\n  x: {buffer}\nlaunches:\n  - {launch}\n{rest}")

    def printed(self, buffer, launch=NOTHING):
        self.describe(buffer, launch)
        lines = self.simtlab(*RUN, "--print", "x").stdout.splitlines()
        return " ".join(line.split(": ")[1] for line in lines)


class Buffers(LaunchCase):
    def test_the_kept_sample_of_format_1_runs(self):
        self.assertEqual(len(self.launches(DATA / "launch-format-1.yaml")), 5)

    def test_starting_contents(self):
        for buffer, expected in {
            "{type: f32, count: 2}": "0 0",
            "{type: half, count: 3, fill: 0.1}": "0.1 0.1 0.1",
            "{type: I64, count: 3, fill: IOTA}": "0 1 2",
            "{type: s8, count: 5, fill: iota, range: [-1, 1]}": "-1 0 1 -1 0",
            "{type: u64, values: [18446744073709551615, 0x10]}": "18446744073709551615 16",
            "{type: double, values: [-.inf, nan, 1e-300]}": "-inf nan 1e-300",
            "{type: u8, count: 5, values: [7, 8], cyclic: true}": "7 8 7 8 7",
        }.items():
            with self.subTest(buffer):
                self.assertEqual(self.printed(buffer), expected)

    def test_random_is_splitmix64(self):
        first = 0xE220A8397B1DCDAF
        self.assertEqual(self.printed("{type: u8, count: 1, fill: random, seed: 0}"), str(first >> 56))
        self.assertEqual(float(self.printed("{type: f64, count: 1, fill: random, seed: 0}")), (first >> 11) / 2**53)

    def test_random_covers_its_range_and_no_more(self):
        values = self.printed("{type: s16, count: 200, fill: random, range: [-2, 2]}").split()
        self.assertEqual(set(values), {"-2", "-1", "0", "1", "2"})
        floats = [
            float(text) for text in self.printed("{type: f32, count: 200, fill: random, range: [-8, -4]}").split()
        ]
        self.assertTrue(-8 <= min(floats) < -7.5 and -4.5 < max(floats) <= -4, floats)

    def test_data_files(self):
        for name, content, keys, expected in [
            ("a.npy", npy("<f4", (2,), struct.pack("<2f", 1.5, -2)), "", "1.5 -2"),
            ("a.npy", npy(">i2", (2, 1), struct.pack(">2h", 258, -2), version=2, fortran=True), "", "258 -2"),
            ("A.NPY", npy("<f2", (), struct.pack("<e", 0.5), version=3), "", "0.5"),
            ("a.npy", npy("|b1", (2,), b"\1\0"), "", "1 0"),
            ("a.npy", npy("<f8", (2,), struct.pack("<2d", 3, -4)), "type: s8", "3 -4"),
            ("a b.bin", struct.pack("<3H", 1, 2, 65535), "type: u16", "1 2 65535"),
        ]:
            with self.subTest(expected):
                self.write(name, content)
                self.assertEqual(self.printed(f"{{file: {name}, {keys}}}"), expected)

    def test_data_files_that_would_be_misread_are_refused(self):
        for content, keys, fragment in [
            (npy("<u1", (2, 2), bytes(4), fortran=True), "", "Fortran order"),
            (npy("<c8", (1,), bytes(8)), "", "dtype '<c8'"),
            (npy([("a", "<f4")], (1,), bytes(4)), "", "dtype"),
            (npy("<f4", (3,), bytes(8)), "", "promises 3 f32 elements"),
            (npy("<f4", (2**62, 4), b""), "", "promises"),
            (npy("<f4", (0,), b""), "", "no elements"),
            (npy("<f4", (1,), bytes(4), version=4), "", "version 4"),
            (npy("<f4", (1,), bytes(4))[:30], "", "header"),
            (b"1, 2, 3, 4, 5, 6", "type: f32", "not a .npy file"),
            (npy("<f4", (1,), struct.pack("<f", 0.5)), "type: s32", "0.5, which does not fit s32"),
            (npy("<f4", (2,), bytes(8)), "count: 4", "has 2 elements, but 'x' has 4"),
        ]:
            with self.subTest(fragment):
                self.write("a.npy", content)
                self.describe(f"{{file: a.npy, {keys}}}")
                self.assert_refused(RUN, "launch.yaml:3:13:", fragment)

    def test_save_writes_npy_with_its_shape_beside_the_launch_file(self):
        buffer = "{type: s16, count: [2, 3], fill: iota, save: x.npy}"
        self.write("in/launch.yaml", f"program: ../k.ptx\nbuffers: {{x: {buffer}}}\nlaunches: [{NOTHING}]")
        self.simtlab("run", "--functional", "in/launch.yaml")
        saved = (self.folder / "in/x.npy").read_bytes()
        data_at = 10 + struct.unpack_from("<H", saved, 8)[0]
        self.assertEqual((saved[:8], data_at % 64), (b"\x93NUMPY\1\0", 0))
        header = ast.literal_eval(saved[10:data_at].decode())
        self.assertEqual(header, {"descr": "<i2", "fortran_order": False, "shape": (2, 3)})
        self.assertEqual(saved[data_at:], struct.pack("<6h", *range(6)))

    def test_a_file_can_be_updated_in_place_through_a_link(self):
        self.write("real.bin", struct.pack("<I", 1))
        (self.folder / "x.bin").symlink_to("real.bin")
        self.describe("{type: u32, save: x.bin, file: x.bin}", "{kernel: increase, grid: 1, block: 1, args: [x, 4]}")
        self.simtlab(*RUN)
        self.assertEqual((self.folder / "real.bin").read_bytes(), struct.pack("<I", 5))

    def test_a_mismatch_names_the_first_index_both_values_and_the_count(self):
        self.describe("{type: f32, count: 4, fill: iota, expect: [0, 1.5, 2, 4], save: x.bin}")
        errors = self.simtlab(*RUN, "--quiet", status=1).stderr
        self.assertEqual(errors, "launch.yaml:3:48: error: x[1] is 1, expected 1.5; 2 of 4 elements differ\n")
        self.assertTrue((self.folder / "x.bin").exists())

    def test_tolerance_is_relative_above_one_and_absolute_below(self):
        for got, wanted, status in [
            (1009, 1000, 0),
            (1011, 1000, 1),
            (0.009, 0, 0),
            (0.011, 0, 1),
            ("nan", "nan", 0),
            ("nan", 1, 1),
            (1, "inf", 1),
        ]:
            self.describe(f"{{type: f32, values: [{got}], expect: {wanted}, tolerance: 0.01}}")
            self.simtlab(*RUN, status=status)

    def test_files_as_editors_save_them(self):
        text = self.describe(
            "{Type: F32, COUNT: 2, fill: 2.5f}", "{kernel: nothing, grid: 2 x 2, block: '4'}"
        ).read_text()
        self.write("launch.yaml", b"\xef\xbb\xbf" + text.replace("\n", "  \r\n").encode())
        self.assertEqual(self.simtlab(*RUN, "--print", "x").stdout, "x[0]: 2.5 2.5\n")


class Arguments(LaunchCase):
    def scalars(self, args):
        self.describe("{type: u8, count: 25, save: x.bin}", f"{{kernel: scalars, grid: 1, block: 1, args: [{args}]}}")

    def test_scalars_take_their_types_from_the_kernel(self):
        for args, expected in {
            "x, -1, 2, 0.1, -2, 255": (2**32 - 1, 2.0, 0.1, 2**64 - 2, 255),
            "x, 4294967295, -inf, 1e300, 0xffffffffffffffff, true": (2**32 - 1, float("-inf"), 1e300, 2**64 - 1, 1),
            "x + 0, {f32: 1}, {u32: 0x40000000}, 3, 1e3, -128": (0x3F800000, 2.0, 3.0, 1000, 128),
        }.items():
            self.scalars(args)
            self.simtlab(*RUN)
            self.assertEqual(struct.unpack("<IfdQB", (self.folder / "x.bin").read_bytes()), expected)

    def test_wrong_arguments(self):
        for args, fragment in {
            "x, 1": "takes 6 arguments, but 'args' gives 2",
            "x, 4294967296, 0, 0, 0, 0": "does not fit u32",
            "x, -2147483649, 0, 0, 0, 0": "does not fit s32",
            "x, 1.5, 0, 0, 0, 0": "whole numbers",
            "x, 0, 1e39, 0, 0, 0": "does not fit f32",
            "x, 0, 0, 0, 0, 256": "(argument 6)",
            "0, x, 0, 0, 0, 0": "check the arguments' order",
            "x, 0, 0, x, 0, 0": "cannot be passed as a float",
            "y, 0, 0, 0, 0, 0": "the buffers are x",
            "x+26, 0, 0, 0, 0, 0": "from 0 to 25",
            "x, [1], 0, 0, 0, 0": "a list stands for a structure",
        }.items():
            with self.subTest(args):
                self.scalars(args)
                self.assert_refused(RUN, "launch.yaml:5:", fragment, "scalars(.u64, .u32, .f32, .f64, .u64, .u8)")

    def test_a_structure_must_have_the_size_of_its_parameter(self):
        launch = "{{kernel: structure, grid: 1, block: 1, args: [[-3, {}, x+1]]}}"
        self.assertEqual(self.printed("{type: f64, count: 2}", launch.format("{f64: 0.5}")), "0 -1.5")
        self.describe("{type: f64, count: 2}", launch.format("0.5"))
        self.assert_refused(RUN, "16 bytes, but the parameter has 24")


class Mistakes(LaunchCase):
    def test_in_a_buffer(self):
        for buffer, fragment in {
            "{type: f32, cuont: 4}": "3:18: error: a buffer has no key 'cuont'; did you mean 'count'?",
            "{type: f33, count: 4}": "3:13: error: 'f33' is not a type",
            "{count: 4}": "needs a type",
            "{type: f32}": "needs a 'count'",
            "{type: f32, count: 0}": "whole number from 1",
            "{type: f32, count: 1e14}": "launch.yaml:3:3:",
            "{type: f32, count: [1e14, 1e14]}": "more than any GPU holds",
            "{type: u8, count: 4, fill: 256}": "does not fit u8",
            "{type: u8, count: 4, fill: zeros}": "iota, random or a number",
            "{type: u8, count: 4, fill: 1, values: [1]}": "only one of",
            "{type: u8, count: 4, fill: 1, seed: 1}": "'seed' goes with",
            "{type: u8, count: 4, fill: random, range: [3, 1]}": "the lower one first",
            "{type: u8, count: 4, tolerance: 1}": "goes with 'expect'",
            "{type: u8, count: 4, expect: [1]}": "cyclic: true",
            "{type: u8, file: missing.bin}": "missing.bin",
            "{type: u8, file: table.csv}": "raw bytes",
            "{type: u8, count: 4, save: no/such/folder.npy}": "cannot write",
            "[1, 2]": "must be a map",
        }.items():
            with self.subTest(buffer):
                self.describe(buffer)
                self.assert_refused(RUN, "launch.yaml:3:", fragment)

    def test_in_a_later_launch_stop_the_first_from_running(self):
        for launch, fragment in {
            "{kernel: nothing, grid: 1, blocks: 1}": "did you mean 'block'?",
            "{kernel: nothin, grid: 1, block: 1}": "nothing",
            "{kernel: nothing, block: 1}": "needs a 'grid'",
            "{kernel: nothing, grid: 1}": "needs a 'block'",
            "{kernel: nothing, grid: [1, 1, 1, 1], block: 1}": "at most three",
            "{kernel: nothing, grid: '1,024', block: 1}": "as a list, [1,024], or as one number",
            "{kernel: nothing, grid: [0], block: 1}": "whole number from 1",
            "{kernel: nothing, grid: 1, block: 2048}": "block.max_threads",
            "{kernel: nothing, grid: 1, block: 1, shared: 3 bananas}": "16KiB",
            "{kernel: nothing, grid: 1, block: 1, repeat: 0}": "'repeat'",
        }.items():
            with self.subTest(launch):
                self.describe("{type: u8, count: 1}", rest=f"  - {launch}")
                errors = self.assert_refused([*RUN, "--stats", "stats.json"], fragment).stderr
                self.assertTrue(errors.startswith("launch.yaml:6:"), errors)
                self.assertFalse((self.folder / "stats.json").exists())

    def test_in_the_file(self):
        launches = f"launches: [{NOTHING}]"
        for text, fragment in {
            "": "needs 'program'",
            "- 1": "must be a map",
            "program: [": "launch.yaml:",
            "program: k.ptx": "needs 'launches'",
            "format: 2\nnew_key: 1": "launch.yaml:1:9: error: this launch file has format 2",
            f"program: gone.ptx\n{launches}": "launch.yaml:1:10: error: gone.ptx",
            f"program: k.cl\n{launches}": "k.cl",
            f"program: k.ptx\nbuffer:\n{launches}": "did you mean 'buffers'?",
            f"program: k.ptx\nbuffers: {{nan: {{type: u8, count: 1}}}}\n{launches}": "cannot name a buffer",
            f"program: k.ptx\nvariables: {{tabel: {{type: u32}}}}\n{launches}": "launch.yaml:2:13:",
            f"program: k.ptx\nvariables: {{table: {{type: u32, count: 5}}}}\n{launches}": "has 16 bytes",
            f"program: k.ptx\nvariables: {{table: {{type: u32, values: [1]}}}}\n{launches}": "'table' has 4",
        }.items():
            with self.subTest(text):
                self.write("launch.yaml", text)
                self.assert_refused(RUN, fragment)


if __name__ == "__main__":
    unittest.main()
