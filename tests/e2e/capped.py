"""Runs simtlab under caps on its memory and its CPU time, and says what it used."""

import os
import sys
from typing import NamedTuple

from harness import SIMTLAB, Case

MIB = 1 << 20
# AddressSanitizer reserves terabytes of addresses.
CAN_CAP_MEMORY = "SIMTLAB_TEST_PRELOAD" not in os.environ
# A child's peak memory counts that of the process that it was forked from, so this small one stands in between.
LAUNCHER = """
import posix, resource, sys
seconds, size = map(int, sys.argv[1:3])
child = posix.fork()
if not child:
    for which, cap in (resource.RLIMIT_CORE, 0), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, size):
        if cap >= 0:
            resource.setrlimit(which, (cap, cap))
    posix.dup2(posix.open("/dev/null", posix.O_WRONLY), 1)
    posix.execv(sys.argv[3], sys.argv[3:])
_, status, usage = posix.wait4(child, 0)
print(posix.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Outcome(NamedTuple):
    status: int
    said: str
    seconds: float
    mebibytes: float


class CappedCase(Case):
    def capped(self, *args, seconds=20, mebibytes=512):
        size = mebibytes * MIB if CAN_CAP_MEMORY else -1
        done = self.execute(sys.executable, "-S", "-c", LAUNCHER, seconds, size, SIMTLAB, *args)
        status, used, kibibytes = done.stdout.split()
        return Outcome(int(status), done.stderr, float(used), int(kibibytes) / 1024)
