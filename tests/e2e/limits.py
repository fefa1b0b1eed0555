"""The limits of docs/limits.md. Each has a function that makes a job of size n, the greatest n that is accepted, and
words of the refusal that the next size must get."""

import struct
from collections import namedtuple

from capped import MIB, CappedCase
from growing import DATA, HEADER, LAUNCH, RUN, each, launch_file, module, nested_loops, ptx

Limit = namedtuple("Limit", "job greatest refusal past", defaults=[None])
ONE_LAUNCH = f"launches: [{LAUNCH}]\n"
FUNCTIONAL = [*RUN, "--functional"]


def padded(text, size):
    return text + "\n" * (size - len(text))


def config(text):
    return {"c.yaml": "extends: gtx480\n" + text}, ["config", "show", "c.yaml"]


def config_chain(n):
    files = {f"c{i}.yaml": f"extends: c{i + 1}.yaml" for i in range(n - 1)}
    return {**files, f"c{n - 1}.yaml": "sm.count: 2"}, ["config", "show", "c0.yaml"]


def data_buffer(description, command=RUN):
    return launch_file(f"buffers: {{data: {{{description}}}}}\n{ONE_LAUNCH}", command=command)


def buffers(n):
    return launch_file(f"buffers: {{{each(n - 1, 'b<i>: {type: u8, count: 1}, ')}{DATA}}}\n{ONE_LAUNCH}")


def array_file(rank, header_bytes):
    header = padded(f"{{'descr': '<u4', 'fortran_order': False, 'shape': ({'1,' * rank})}}", header_bytes)
    files, args = data_buffer("file: a.npy")
    return {**files, "a.npy": b"\x93NUMPY\1\0" + struct.pack("<H", header_bytes) + header.encode() + bytes(4)}, args


def shape(grid, block):
    return launch_file(
        f"buffers: {{{DATA}}}\nlaunches: [{{grid: {grid}, block: {block}, args: data}}]", command=FUNCTIONAL
    )


def parameters(n):
    return {"k.ptx": HEADER + f".entry k(.param .b8 a[{n}]) {{ ret; }}"}, ["disasm", "k.ptx"]


def recursion(n):
    function = """.func f(.reg .b32 n) { .reg .pred p; sub.u32 n, n, 1; setp.ne.u32 p, n, 0; @p call f, (n); }\n"""
    return ptx(f"call f, ({n});", function, FUNCTIONAL)


def with_file(name, text, *command):
    files, args = ptx(command=command)
    return {**files, name: text}, args


def debugged(command):
    return with_file("script", command, "debug", "-x", "script")


def instructions(n):
    return ptx("not.b32 %a, %a;\n" * (n - module().count(";") + 4), command=FUNCTIONAL)


QUICK = {
    "nested braces": Limit(lambda n: ptx("{" * (n - 1) + "}" * (n - 1)), 256, "braces nest more than 256"),
    "a nested expression": Limit(
        lambda n: ptx(f"mov.u32 %a, {'(' * (n - 1)}1{')' * (n - 1)};"), 256, "nests more than 256"
    ),
    "a range of registers": Limit(lambda n: ptx(f".reg .b32 x<{n}>;"), 10**9, "at most 1000000000"),
    "a variable's dimensions": Limit(lambda n: ptx(f".local .u8 x{'[1]' * n};"), 16, "at most 16 dimensions"),
    "a variable's alignment": Limit(lambda n: ptx(f".local .align {1 << n} .u8 x;"), 16, "at most 65536"),
    "a variable's size": Limit(lambda n: ptx(before=f".extern .global .u8 x[{n}];"), 1 << 40, "to 1 TiB"),
    "constant variables": Limit(lambda n: ptx(before=each(n, ".const .u8 v<i>;")), 22_528, "fewer or smaller .const"),
    "a kernel's parameters": Limit(parameters, 32_764, "at most 32764 bytes"),
    "local memory": Limit(lambda n: ptx(before=f".func f {{ .local .u8 x[{n}]; }}"), 512 << 10, "512 KiB of local"),
    "nested calls": Limit(recursion, 10_000, "10000"),
    "threads in a block": Limit(lambda n: shape(1, n), 1024, "1024"),
    "a block's depth": Limit(lambda n: shape(1, [1, 1, n]), 64, "z is 1 to 64"),
    "a grid's height": Limit(lambda n: shape([1, n], 1), 65_535, "1 to 65535"),
    "a YAML file": Limit(lambda n: ({"c.yaml": padded("sm.count: 2", n)}, config("")[1]), MIB, "limit of 1048576"),
    "nested YAML": Limit(lambda n: config(f"aliases: {'[' * n}{']' * n}"), 32, "nested more than 32"),
    "anchors": Limit(lambda n: config(f"aliases: [{each(n, '&a<i> x, ')}]"), 256, "at most 256 anchors"),
    "aliases that double": Limit(
        lambda n: config(f"aliases: [&a0 x, {each(n, '&a<j> [*a<i>, *a<i>], ')}]"), 18, "expand this file past 2 MiB"
    ),
    "a chain of configs": Limit(config_chain, 16, "at most 16 configs"),
    "buffers": Limit(buffers, 1024, "at most 1024 keys"),
    "device memory": Limit(
        lambda n: data_buffer(f"type: u8, count: {n}", [*RUN, "--set", "dram.size=64MiB"]), 64 * MIB, "dram.size"
    ),
    "a buffer's dimensions": Limit(lambda n: data_buffer(f"type: u32, count: {[1] * n}"), 8, "up to 8 sizes"),
    "an array's dimensions": Limit(lambda n: array_file(n, 118), 8, "more than 8 dimensions"),
    "an array's header": Limit(lambda n: array_file(1, n), 16_384, "header"),
    "suppressions": Limit(
        lambda n: with_file("s", padded("", n), "check", "--suppressions", "s"), MIB, "limit of 1048576"
    ),
    "a debugger command": Limit(lambda n: debugged("print" + " " * (n - 6) + "1"), 4095, "shorter than 4096"),
    "host threads": Limit(lambda n: ptx(command=["run", "--functional", "--threads", n]), 1024, "0 to 1024"),
    "chips compared": Limit(lambda n: ptx(command=["run", "--config", ",".join(["gtx480"] * n)]), 16, "at most 16"),
}

SLOW = {
    "a PTX file": Limit(
        lambda n: launch_file(f"buffers: {{{DATA}}}\n{ONE_LAUNCH}", padded(module(), n)),
        256 * MIB,
        "limit of 268435456",
    ),
    "instructions": Limit(instructions, 2_000_000, "at most 2000000 instructions"),
    "nested loops": Limit(nested_loops, 10_000, "too tangled", past=100_000),
    "global variables": Limit(
        lambda n: ptx(before=each(n - 1, ".global .u8 v<i>;")), 1_572_864, "fewer or smaller buffers"
    ),
    "a debugger script": Limit(lambda n: debugged(padded("", n)), 16 * MIB, "limit of 16777216"),
    "a debugger's expression": Limit(lambda n: debugged(f"print {'(' * (n - 1)}1{')' * (n - 1)}"), 100, "may nest 100"),
    "cache lines": Limit(
        lambda n: ptx(
            command=[
                *RUN,
                "--set",
                f"l2.size={n}MiB",
                "--set",
                "l2.line=32",
                "--set",
                "l1.line=32",
                "--set",
                "l1.fill=32",
                "--set",
                "constant.line=32",
            ]
        ),
        511,
        "16777216 lines",
    ),
    "registers on the chip": Limit(
        lambda n: ptx(command=[*RUN, "--set", "registers.count=1024K", "--set", f"sm.count={n}"]), 506, "2GiB in all"
    ),
    "a picture's side": Limit(
        lambda n: ptx(command=["view", "--config", "gtx480", "--size", f"{n}x{n}", "--screenshot", "k.png"]),
        8192,
        "8192",
    ),
}


class LimitCase(CappedCase):
    def run_job(self, job, **caps):
        files, args = job
        for name, content in files.items():
            self.write(name, content if isinstance(content, bytes) else content.encode())
        outcome = self.capped(*args, **caps)
        if "not in this build" in outcome.said or "built without" in outcome.said:
            self.skipTest(outcome.said)
        return outcome

    def try_limit(self, limit, **caps):
        below = self.run_job(limit.job(limit.greatest), **caps)
        self.assertEqual(below.status, 0, below.said)
        past = self.run_job(limit.job(limit.past or limit.greatest + 1), **caps)
        self.assertIn(past.status, [1, 2], past.said)
        self.assertIn(limit.refusal, past.said)
        return below, past
