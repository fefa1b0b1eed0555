"""Runs the OpenCL tests of an installed piglit on simtlab and on PoCL, and compares the two.

    piglit.py SIMTLAB RESULTS [--piglit FOLDER] [--pocl FILE.icd] [--only PLATFORM] [--match TEXT]

RESULTS is a folder. What is already there is kept, except simtlab's failures, so a second run repeats only those.
"""

import argparse
import ast
import collections
import gzip
import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

TIMEOUT_SECONDS = 600
VERDICT = re.compile(r'^PIGLIT: \{"result": "(\w+)"', re.MULTILINE)


def list_tests(piglit):
    """Each test's name, and its command."""
    with gzip.open(piglit / "tests" / "cl.xml.gz") as file:
        tests = ElementTree.parse(file).getroot()
    for test in tests:
        options = {option.get("name"): ast.literal_eval(option.get("value")) for option in test.findall("option")}
        command = options.get("command") or ["cl-program-tester", piglit / options["filename"]]
        yield test.get("name"), [piglit / "bin" / command[0], *command[1:]]


def run_test(command, folder, environment, log):
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return "hang"
    output = (done.stdout + done.stderr).decode(errors="replace")
    verdicts = VERDICT.findall(output)
    verdict = verdicts[-1] if verdicts and done.returncode in (0, 1) else "crash"
    log.unlink(missing_ok=True)
    if verdict != "pass":
        log.write_text(output)
    return verdict


def run_platform(platform, tests, arguments):
    """Returns the verdicts by test, which it also keeps in a file."""
    folder = arguments.results / platform
    folder.mkdir(parents=True, exist_ok=True)
    kept = folder / "verdicts.json"
    verdicts = json.loads(kept.read_text()) if kept.exists() else {}
    libraries = os.pathsep.join(filter(None, [str(arguments.piglit / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
    environment = {**os.environ, "LD_LIBRARY_PATH": libraries, "OCL_ICD_VENDORS": arguments.pocl}
    prefix = (
        [arguments.simtlab.resolve(), "run", "--quiet", "--config", "hd7970", "--"] if platform == "simtlab" else []
    )
    for name, command in tests:
        is_settled = verdicts.get(name) == "pass" if platform == "simtlab" else name in verdicts
        if is_settled or arguments.only not in (None, platform) or arguments.match not in name:
            continue
        verdicts[name] = run_test(
            prefix + command, arguments.piglit, environment, folder / f"{name.replace('/', '_')}.txt"
        )
        kept.write_text(json.dumps(verdicts, indent=0))
    print(f"{platform}: {dict(collections.Counter(verdicts.values()))}")
    return verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("simtlab", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--piglit", type=Path, default=f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/piglit")
    parser.add_argument("--pocl", default="/etc/OpenCL/vendors/pocl.icd")
    parser.add_argument("--only", choices=["simtlab", "pocl"])
    parser.add_argument("--match", default="", help="run only the tests whose names have this")
    arguments = parser.parse_args()
    if not (arguments.piglit / "tests" / "cl.xml.gz").exists():
        parser.error(f"{arguments.piglit} has no OpenCL tests; install piglit, or name its folder with --piglit")
    tests = list(list_tests(arguments.piglit))
    ours = run_platform("simtlab", tests, arguments)
    # PoCL is the slower, so it starts with the tests that matter most.
    theirs = run_platform("pocl", sorted(tests, key=lambda test: ours.get(test[0]) == "pass"), arguments)
    for name, verdict in ours.items():
        if verdict != "pass":
            print(f"  {name}: {verdict}; PoCL: {theirs.get(name, 'not run')}")
    wanted = [name for name, verdict in theirs.items() if verdict == "pass"]
    passed = sum(ours.get(name) == "pass" for name in wanted)
    print(f"simtlab passes {passed} of the {len(wanted)} tests that PoCL passes")
    return 0 if passed >= 0.97 * len(wanted) and not {"crash", "hang"} & set(ours.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
