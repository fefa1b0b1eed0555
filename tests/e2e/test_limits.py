"""At a limit a job runs, and past it there is a clear refusal, both under caps on memory and time.

The caps only end what has run away. slow_limits.py has the large limits, and measures growth.
"""

import os
import unittest

import growing
import limits


class Limits(limits.LimitCase):
    def test_at_and_past_each_limit(self):
        for name, limit in limits.QUICK.items():
            with self.subTest(name):
                self.try_limit(limit)

    def test_huge_files_are_refused_unread(self):
        files, args = limits.data_buffer("type: u8, file: huge.bin")
        for name, size, command in [("huge.bin", 16 << 30, args), ("huge.ptx", 256 << 20, ["disasm", "huge.ptx"])]:
            os.truncate(self.write(name, ""), size + 1)
            self.assertIn(f"limit of {size} bytes", self.run_job((files, command), mebibytes=200).said)

    def test_an_endless_file_is_refused(self):
        self.assertIn("larger than the limit", self.capped("config", "show", "/dev/zero").said)

    def test_too_many_points_are_refused_before_they_are_made(self):
        values = ",".join(map(str, range(100, 200)))
        keys = ["l1.latency", "l2.latency", "shared.latency", "constant.latency", "launch.overhead"]
        sweep = ["sweep", "--out", "out", *(f"--vary={key}={values}" for key in keys)]
        self.assertIn("more than 10000 points", self.run_job(growing.ptx(command=sweep)).said)

    def test_gaps_between_initial_values_cost_nothing(self):
        variables = growing.each(100, ".global .u8 v<i>[2][1 << 30] = {{1}, {2}};\n")
        said = self.run_job(growing.ptx(before=variables)).said
        self.assertIn("'v0' needs 2147483648 bytes", said)

    def test_a_kernel_does_not_pay_for_the_others(self):
        self.assertEqual(self.run_job(growing.kernels(8000), mebibytes=400).status, 0)


if __name__ == "__main__":
    unittest.main()
