"""simtlab sweep --slurm, on the cluster that tests/with-slurm starts: `make check-slurm`."""

import os
import shutil
import sys
import unittest

from harness import DATA
from sweeping import LESSON, SIXTY_FOUR, SweepCase, wait_until

TWO = ["--config", "fermi,gcn", "--plot", "none"]


class Slurm(SweepCase):
    def queued_jobs(self):
        return set(self.execute("squeue", "--noheader", "--format=%F").stdout.split())

    def start_held(self, *args):
        """Returns the sweep's process, and its job, whose tasks wait to be released."""
        process = self.start("--slurm", "--sbatch=--hold", *args)
        wait_until(self.queued_jobs)
        [job] = self.queued_jobs()
        return process, job

    def test_the_results_are_the_local_ones(self):
        for name, args in ("64 points", SIXTY_FOUR), ("$study's", [DATA / "study-format-1.yaml"]):
            self.sweep(*args, out=f"local {name}")
            self.sweep("--slurm", *args, out=name)
            self.assert_same_results(f"local {name}", name)
        self.assertEqual(len(list(self.folder.glob("64 points/slurm/*.log"))), 64)

    def test_a_cancelled_job_leaves_points_to_resume(self):
        self.sweep(*SIXTY_FOUR, out="local")
        process, job = self.start_held(*SIXTY_FOUR)
        self.execute("scontrol", "release", f"{job}_[0-3,10-50]")
        wait_until(lambda: len(self.records()) >= 8)
        self.execute("scancel", job)
        self.assertEqual(process.wait(), 1)
        self.assertEqual({row["status"] for row in self.rows()}, {"ok", "missing"})
        before = self.records()
        self.sweep("--slurm", *SIXTY_FOUR)
        self.assertLessEqual(before.items(), self.records().items())
        self.assert_same_results("local", "out")

    def test_a_point_that_is_cancelled_as_it_runs_has_not_failed(self):
        self.write("app", "#!/bin/sh\n: >started\nexec sleep 600\n").chmod(0o755)
        process = self.start("--slurm", *TWO, "--", "./app")
        wait_until((self.folder / "started").exists)
        self.execute("scancel", *self.queued_jobs())
        self.assertEqual(process.wait(), 1)
        self.assertEqual([row["status"] for row in self.rows()], ["missing"] * 2)

    def test_a_killed_sweep_collects_its_job_and_submits_no_other(self):
        process, job = self.start_held(*TWO, LESSON)
        self.assertIn("another sweep is running", self.sweep(*TWO, LESSON, status=2).stderr)
        process.kill()
        process.wait()
        process = self.start("--slurm", *TWO, LESSON)
        self.execute("scontrol", "release", job)
        self.assertEqual(process.wait(), 0)
        self.assertEqual({log.name for log in self.folder.glob("out/slurm/*")}, {f"{job}_0.log", f"{job}_1.log"})

    def test_a_program_that_changes_in_the_queue_is_not_run(self):
        shutil.copytree(LESSON.parent, self.folder / "lesson")
        process, job = self.start_held(*TWO, "lesson/launch.yaml")
        self.write("lesson/launch.yaml", LESSON.read_text().replace("[32]", "[64]"))
        self.execute("scontrol", "release", job)
        self.assertEqual(process.wait(), 1)
        self.assertIn("different sweep", (self.folder / f"out/slurm/{job}_0.log").read_text())

    def test_a_refused_job_says_why(self):
        done = self.sweep("--slurm", "--sbatch=--partition=absent", *TWO, LESSON, status=2)
        self.assertIn("invalid partition", done.stderr)
        self.sweep(*TWO, LESSON)


if __name__ == "__main__":
    if not os.environ.get("SIMTLAB_TEST_SLURM"):
        sys.exit("these tests cancel jobs, so they run only on their own cluster: make check-slurm")
    unittest.main()
