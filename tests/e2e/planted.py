"""The kernels of tests/check: what their sources say should be found, and how to launch them."""

import json
import re
from collections import defaultdict

from harness import SOURCE, Case

FOLDER = SOURCE / "tests" / "check"


class Kernels:
    """Reads a source's CASE lines and "// ! KIND" comments."""

    def __init__(self, name):
        self.shapes, self.bugs = {}, defaultdict(set)
        for number, line in enumerate((FOLDER / name).read_text().splitlines(), 1):
            if case := re.match(r"CASE\((\w+), (\d+), (\d+)\)", line):
                kernel = case[1]
                self.shapes[kernel] = int(case[2]), int(case[3])
            if mark := re.search(r"// ! ([\w-]+)(?: in (\w+))?", line):
                self.bugs[mark[2] or kernel].add((mark[1], name, number))

    def line_of(self, kernel):
        return min(line for _, _, line in self.bugs[kernel])

    def launch_file(self, ptx, kernels, repeat=1):
        """Each kernel gets buffers of its own. JSON is YAML too."""
        buffers, launches = {}, []
        for kernel in kernels:
            prefix = f"{kernel}_" if len(kernels) > 1 else ""
            own = {"a": {"fill": "iota"}, "b": {"fill": 0}, "fresh": {}}
            buffers.update({prefix + name: {"type": "s32", "count": 256, **fill} for name, fill in own.items()})
            grid, block = self.shapes[kernel]
            args = [prefix + name for name in own] + [64]
            launch = {"kernel": kernel, "grid": grid, "block": block, "shared": 256, "args": args, "repeat": repeat}
            launches.append(launch)
        return json.dumps({"program": str(FOLDER / ptx), "buffers": buffers, "launches": launches}, indent=1)


PLANTED = Kernels("planted.cu")


class CheckCase(Case):
    def check(self, *args, status):
        """Returns stderr, and the document that --json wrote."""
        done = self.simtlab("check", "--json", "found.json", *args, status=status)
        return done.stderr, self.read_stats("found.json")

    def check_planted(self, kernel, *options, status=1, repeat=1):
        self.write("launch.yaml", PLANTED.launch_file("planted.ptx", [kernel], repeat))
        return self.check("launch.yaml", *options, status=status)
