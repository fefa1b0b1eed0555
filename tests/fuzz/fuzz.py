"""Runs each fuzzer for so many seconds of CPU time, and prints what it got through. `make fuzz` calls this.

Usage: fuzz.py FUZZER FOLDER SECONDS [TARGET...]

FOLDER/TARGET keeps the corpus from one run to the next, the log, and any input that broke the target.
"""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import seeds

# The seeds, the most bytes in an input, and the sources that the dictionary comes from and that coverage is given for.
TARGETS = {
    "ptx": (seeds.ptx, seeds.MAX_PTX_BYTES, ["isa/parse/*.c", "isa/*.[ch]", "isa/ops.def", "sim/exec/decode.c"]),
    "fatbin": (seeds.fatbins, 4096, ["frontend/cuda/driver/image.c"]),
    "config": (seeds.configs, 6000, ["sim/config/[dlv]*.c", "sim/config/fields.*"]),
    "launch": (seeds.launches, 3000, ["frontend/launch/[abceprj]*.c", "sim/config/document.c"]),
    "npy": (seeds.arrays, 1024, ["frontend/launch/npy.c"]),
    "trace": (
        seeds.traces,
        20000,
        [f"sim/trace/{name}.c" for name in ["trace", "cache", "parse", "slice", "activity"]],
    ),
    "recording": (seeds.recordings, 4096, [f"frontend/record/{name}.c" for name in ["recording", "replay"]]),
}
SANITIZER_OPTIONS = "allocator_may_return_null=1:quarantine_size_mb=32:malloc_context_size=8"


def cpu_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run_for(process, seconds):
    """Returns the CPU time that it had. libFuzzer's own limit is by the clock, which a busy machine would shorten."""
    used = 0
    while used < seconds and process.poll() is None:
        used = cpu_seconds(process)
        time.sleep(0.2)
    process.send_signal(signal.SIGUSR1)
    process.wait()
    return used


def edges(log, sources):
    """Those that were reached in the sources, and all that they have."""
    rows = re.findall(r"COVERED_FUNC: hits: \d+ edges: (\d+)/(\d+) \S+ (\S+):\d+", log)
    names = tuple(str(path.relative_to(seeds.SOURCE)) for path in sources)
    own = [(int(reached), int(total)) for reached, total, path in rows if path.endswith(names)]
    return sum(reached for reached, _ in own), sum(total for _, total in own)


def fuzz(fuzzer, folder, name, seconds):
    make_seeds, max_bytes, patterns = TARGETS[name]
    sources = [path for pattern in patterns for path in seeds.SOURCE.glob(pattern)]
    corpus, files, log = folder / "corpus", folder / "files", folder / "log"
    corpus.mkdir(parents=True, exist_ok=True)
    files.mkdir(exist_ok=True)
    seeds.furnish(files)
    for number, seed in enumerate(make_seeds(files)):
        (corpus / f"seed-{number}").write_bytes(seed)
    (folder / "words").write_text(seeds.dictionary(sources))
    options = [f"-dict={folder}/words", f"-max_len={max_bytes}", f"-artifact_prefix={folder}/", "-len_control=0"]
    options += ["-timeout=60", "-close_fd_mask=3", "-print_final_stats=1", "-print_coverage=1"]
    environment = {**os.environ, "SIMTLAB_FUZZ_TARGET": name, "ASAN_OPTIONS": SANITIZER_OPTIONS}
    with log.open("w") as stream:
        process = subprocess.Popen([fuzzer, *options, corpus], cwd=files, env=environment, stderr=stream)
        used = run_for(process, seconds)
    text = log.read_text(errors="replace")
    runs = int("".join(re.findall(r"number_of_executed_units: (\d+)", text)[:1]) or 0)
    reached, total = edges(text, sources)
    verdict = f"FAILED: see {log}" if process.returncode else "no finding"
    print(f"{name:10} {used:5.0f} s of CPU {runs:11,} inputs {reached:6,} of {total:6,} edges  {verdict}", flush=True)
    return process.returncode == 0


if __name__ == "__main__":
    fuzzer, folder, seconds, *names = sys.argv[1:]
    if not set(names) <= TARGETS.keys():
        sys.exit(f"the targets are: {' '.join(TARGETS)}")
    passed = [
        fuzz(Path(fuzzer).resolve(), Path(folder, name).resolve(), name, float(seconds)) for name in names or TARGETS
    ]
    sys.exit(not all(passed))
