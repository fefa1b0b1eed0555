"""Runs simtlab under caps on its memory, its CPU time and the size of its files, and says what it used."""

import os
import resource
import subprocess
from typing import NamedTuple

from harness import SIMTLAB, Case

MIB = 1 << 20
# AddressSanitizer reserves terabytes of addresses.
CAN_CAP_MEMORY = "SIMTLAB_TEST_PRELOAD" not in os.environ


class Outcome(NamedTuple):
    status: int
    said: str
    seconds: float
    mebibytes: float


class CappedCase(Case):
    def capped(self, *args, seconds=20, mebibytes=512):
        def set_caps():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
            if CAN_CAP_MEMORY:
                resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB, mebibytes * MIB))

        argv = [str(word) for word in (SIMTLAB, *args)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(argv, cwd=self.folder, preexec_fn=set_caps, **streams) as process:
            said = process.stderr.read().decode(errors="replace")
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        self.assertNotRegex(said, r"Sanitizer|runtime error:")
        return Outcome(process.returncode, said, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
