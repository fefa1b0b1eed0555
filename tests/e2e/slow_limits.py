"""The large limits, and how time and memory grow with each kind of job. `make check-limits` prints the figures."""

import unittest

import growing
import limits

CAPS = {"seconds": 120, "mebibytes": 6 << 10}
# A job that is four times as large takes 16 times as long if the work is quadratic.
FACTOR, MOST_GROWTH = 4, 8


def figures(outcome):
    return f"{outcome.seconds:6.2f} s {outcome.mebibytes:5.0f} MiB"


class SlowLimits(limits.LimitCase):
    def test_at_and_past_each_limit(self):
        for name, limit in limits.SLOW.items():
            with self.subTest(name):
                below, past = self.try_limit(limit, **CAPS)
                print(f"{name:28} {limit.greatest:11,} {figures(below)}   past it {figures(past)}", flush=True)

    def test_time_and_memory_grow_as_the_job_does(self):
        for name, (job, size) in growing.JOBS.items():
            with self.subTest(name):
                small, large = (self.run_job(job(n), **CAPS) for n in [size, FACTOR * size])
                print(f"{name:28} {size:11,} {figures(small)}   x {FACTOR}     {figures(large)}", flush=True)
                self.assertEqual((small.status, large.status), (0, 0), small.said + large.said)
                self.assertLess(large.seconds, MOST_GROWTH * small.seconds)
                self.assertLess(large.mebibytes, MOST_GROWTH * small.mebibytes)


if __name__ == "__main__":
    unittest.main()
