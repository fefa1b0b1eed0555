"""The inputs that each fuzzer starts from, all made from the project's own samples."""

import itertools
import random
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path += [str(SOURCE / "tests" / folder) for folder in ["e2e", "hardware", "hardware/tensor"]]

import forms  # noqa: E402
import matrix_forms  # noqa: E402
import random_programs  # noqa: E402
import statements  # noqa: E402
from harness import SIMTLAB  # noqa: E402
from test_binaries import LZ4, ZSTD, entry, fatbin  # noqa: E402

MAX_PTX_BYTES = 9000
IMAGE_STATEMENTS = [
    "tex.2d.v4.f32.f32 {%r0, %r1, %r2, %r3}, [%in, {%r0, %r1}], {%r2, %r3};",
    "tex.level.a2d.v4.u32.f32 {%r0, %r1, %r2, %r3}|%p, [%in, {%e, %r0, %r1, %r1}], %r2;",
    "tex.grad.cube.v2.f16x2.f32 {%r0, %r1}, [%in, {%r0, %r1, %r2, %r2}], {%e, %e, %e, %e}, {%e, %e, %e, %e};",
    "tld4.g.2d.v4.f32.f32 {%r0, %r1, %r2, %r3}, [%in, {%r0, %r1}]; txq.width.b32 %e, [%in];",
    "suld.b.3d.v2.b16.clamp {%h0, %h1}, [%in, {%r0, %r1, %r2, %r2}]; suq.height.b32 %e, [%in];",
    "sust.p.1d.v4.b32.zero [%in, {%e}], {%r0, %r1, %r2, %r3}; sured.b.add.2d.u32.trap [%in, {%r0, %r1}], %e;",
]


def samples(pattern):
    paths = (path for folder in ["configs", "docs", "programs", "tests"] for path in (SOURCE / folder).rglob(pattern))
    return sorted(path for path in paths if "findings" not in path.parts)


def furnish(folder):
    """Copies in the files that launch files and the targets name."""
    for path in samples("*.ptx") + samples("*.npy") + samples("curve.yaml"):
        shutil.copyfile(path, folder / path.name)


def single_kernels(text):
    """A module for each kernel, with the functions that it names, since a short input gets many more runs."""
    text = re.sub(r"[ \t]+", " ", re.sub(r"//.*", "", text))
    text = re.sub(r"(\.section[^{]*\{[^}]{0,200}\n)[^}]*", r"\1", re.sub(r"\s*\n\s*(?![{}])", "\n ", text))
    body = r"\.(entry|func)\s*(?:\([^)]*\))?\s*([\w$]+)[^{;]*\{.*?\n\}(?=\s*(\Z|\.(?!reg|param|loc|pragma)))"
    functions = list(re.finditer(r"(?:\.visible |\.weak )?" + body, text, re.S))
    for kernel in (function for function in functions if function[1] == "entry"):
        module = text
        for other in functions:
            if other is not kernel and (other[1] == "entry" or other[2] not in kernel[0]):
                module = module.replace(other[0], "")
        yield module


def one_of_each_opcode(named_texts):
    shuffled = list(named_texts)
    random.Random(1).shuffle(shuffled)
    return {tuple(re.findall(r"[a-z]\w*", name)[:2]): text for name, text in shuffled}.values()


def ptx(_):
    kernels = (kernel for path in samples("*.ptx") for kernel in single_kernels(path.read_text()))
    generated = itertools.chain(
        one_of_each_opcode(form[:2] for form in forms.all_forms()),
        one_of_each_opcode(statement[:2] for statement in statements.all_statements()),
        one_of_each_opcode(
            (re.sub(r"\.(sync|aligned)", "", form.name), form.ptx) for form in matrix_forms.all_forms(1)
        ),
        map(statements.kernel, IMAGE_STATEMENTS),
        (random_programs.program(seed, False)[0] for seed in range(20)),
    )
    texts = itertools.chain(kernels, (re.sub(r"\n +", "\n", text) for text in generated))
    return [text.encode() for text in texts if len(text) <= MAX_PTX_BYTES]


def fatbins(_):
    text = samples("curve.ptx")[0].read_bytes()[:300]
    entries = [entry(text, level, flag=flag) for level, flag in [(75, 0), (80, LZ4), (90, ZSTD)]]
    code = entry(b"\x7fELF", kind=2)
    return [text, fatbin(code), fatbin(code, *entries), *map(fatbin, entries)]


def yaml_texts():
    return [re.sub(rb" *#.*", b"", path.read_bytes()).replace(b"/dev/null", b"out.npy") for path in samples("*.yaml")]


def configs(_):
    """Also one for each key, which sets it alone."""
    whole = [text for text in yaml_texts() if b"launches:" not in text]
    listing = subprocess.run([SIMTLAB, "config", "show", "gtx480"], capture_output=True, check=True).stdout
    settings = re.findall(rb"^[\w.]+: .*\n", listing, re.M)
    return whole + [
        b"extends: %s\nsm.count: 2\n%s" % pair for pair in zip(itertools.cycle([b"gtx480", b"kaveri"]), settings)
    ]


def launches(_):
    return [text for text in yaml_texts() if b"launches:" in text]


def arrays(_):
    """The samples' headers, each with another shape, type or version, and with little data."""
    kept = samples("launch-format-1.npy")[0].read_bytes()
    yield kept
    header = kept[10 : kept.index(b"\n") + 1].decode()
    for version, kind, shape in itertools.product([1, 2], ["<f2", ">f8", "|b1", "<i4", ">u2"], ["()", "(2, 3)"]):
        text = re.sub(r"\(.*\)", shape, re.sub(r"[<|]\w\d", kind, header)).encode()
        length = struct.pack("<H" if version == 1 else "<I", len(text))
        yield kept[:6] + bytes([version, 0]) + length + text + bytes(range(int(kind[2]) * (6 if shape[2:] else 1)))


def traces(folder):
    yield samples("*.trace")[0].read_bytes()
    shape = ["--grid", "3", "--buffer", "data:type=u32,count=4096", "--args", "data"]
    for chip, target in itertools.product(["gtx480", "kaveri"], [["curve.yaml"], ["every-unit.ptx", *shape]]):
        options = ["--quiet", "--config", chip, "--set", "sm.count=2", "--trace", "seed.trace"]
        subprocess.run([SIMTLAB, "run", *options, *target], cwd=folder, check=True)
        yield (folder / "seed.trace").read_bytes()


def recordings(_):
    return [path.read_bytes() for path in samples("*.rec")]


def dictionary(paths):
    """The short strings in these sources, and the words of their tables, in libFuzzer's format."""
    text = "".join(path.read_text() for path in paths)
    words = re.findall(r'"([\w%.:<>|\' ]{2,30})"', text) + [
        "." + word for word in re.findall(r"X\([A-Z]+, (\w+)\)", text)
    ]
    return "".join(f'"{word}"\n' for word in sorted(set(words)))
