"""Prints docs/cuda-calls.md from the built libraries: python3 scripts/list_calls.py BUILD/frontend/cuda/.libs"""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

INTRODUCTION = """\
# CUDA calls

These calls are supported, with their `_v2` and per-thread forms. Every other call of CUDA 12.9 and 13.0 returns "not
supported" and names itself once on stderr. `make cuda-calls` writes this page from the libraries.
"""

# The first that matches a name is its area.
AREAS = {
    "Graphs": "Graph|Capture|Capturing",
    "Textures and arrays": "Tex|Surf|Array|Channel|toA|Ato",
    "Copies and fills": "Memcpy|Memset",
    "Memory": "Mem(?!Config|PerBlock)|Malloc|Free|Host(?!Func)|Pointer|Symbol(Address|Size)",
    "Streams and events": "Stream|Event",
    "Code and launches": "Module|Library|Link|Func|Kernel|Launch|Occupancy",
    "Devices, contexts and errors": "",
}


def supported_calls(library: Path) -> list[str]:
    """A stand-in for an unsupported call is a weak symbol."""
    listing = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True)
    return sorted(set(re.findall(r" T (cu[A-Za-z0-9]+)", listing.stdout)))


def describe(title: str, library: Path) -> str:
    calls: dict[str, list[str]] = {area: [] for area in AREAS}
    for name in supported_calls(library):
        calls[next(area for area, pattern in AREAS.items() if re.search(pattern, name))].append(f"`{name}`")
    parts = (textwrap.fill(f"**{area}:** {', '.join(names)}", 120) for area, names in reversed(calls.items()))
    return f"## {title}\n\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print(INTRODUCTION)
    print(describe("The runtime", folder / "libcudart.so.13"))
    print(describe("The driver", folder / "libcuda.so.1"), end="")
