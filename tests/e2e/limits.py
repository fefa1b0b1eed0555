"""The limits of docs/limits.md. Each has a function that makes a job of size n, the greatest n that is accepted, and
words of the refusal that the next size must get."""

import ctypes
import struct
from collections import namedtuple

from capped import MIB, CappedCase
from growing import DATA, HEADER, LAUNCH, RUN, each, launch_file, module, nested_loops, program, ptx
from harness import DATA as SAMPLES
from harness import SOURCE
from test_binaries import ZSTD, compress, entry, fatbin

Limit = namedtuple("Limit", "job greatest refusal past", defaults=[None])
ONE_LAUNCH = f"launches: [{LAUNCH}]\n"
SHORT_LINES = [f"{key}=32" for key in ["l2.line", "l1.line", "l1.fill", "constant.line", "dram.burst"]]
FUNCTIONAL = [*RUN, "--functional"]


def padded(text, size):
    return text + "\n" * (size - len(text))


def config(text):
    return {"c.yaml": "extends: gtx480\n" + text}, ["config", "show", "c.yaml"]


def config_chain(n):
    files = {f"c{i}.yaml": f"extends: c{i + 1}.yaml" for i in range(n - 1)}
    return {**files, f"c{n - 1}.yaml": "sm.count: 2"}, ["config", "show", "c0.yaml"]


def changed_chip(*settings):
    return ptx(command=[*RUN, *(f"--set={setting}" for setting in settings)])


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


def suppressions(n):
    files, args = ptx(command=["check", "--suppressions", "known"])
    return {**files, "known": padded("", n)}, args


def debugged(command, data_bytes=4):
    files, args = data_buffer(f"type: u8, count: {data_bytes}", ["debug", "-x", "script"])
    return {**files, "script": command}, args


def instructions(n):
    return ptx("not.b32 %a, %a;\n" * (n - module().count(";") + 4), command=FUNCTIONAL)


def compressed_module(n):
    files, args = program("sys.exit(bool(cuda.cuModuleLoad(byref(c_void_p()), b'module')))")
    return {**files, "module": fatbin(entry(padded(module(), n).encode(), flag=ZSTD))}, args


def padded_frame(data, n):
    """Pads the text in the first zstd frame to n bytes. Returns that frame, and what follows it."""
    zstd, room = ctypes.CDLL("libzstd.so.1"), ctypes.create_string_buffer(MIB)
    size = zstd.ZSTD_findFrameCompressedSize(data, len(data))
    zstd.ZSTD_decompress(room, len(room), data, size)
    return compress(ZSTD, room.value.ljust(n)), data[size:]


def trace_chunk(n):
    trace = (SAMPLES / "trace-format-1.trace").read_bytes()
    frame, rest = padded_frame(trace[56:], n)
    header, check = trace[16:40] + struct.pack("<II", len(frame), n), 0xCBF29CE484222325
    for byte in header:
        check = (check ^ byte) * 0x100000001B3 % (1 << 64)
    return {"t": trace[:16] + header + struct.pack("<Q", check) + frame + rest}, ["view", "t", "--perfetto", "t.json"]


def recorded_launch(n):
    line, frames = (SAMPLES / "recording-format-1.rec").read_bytes().split(b"\n", 1)
    validate = ["validate", "--against", "r", SOURCE / "tests" / "record" / "curve.yaml"]
    return {"r": b"".join([line, b"\n", *padded_frame(frames, n)])}, validate


def heap(n):
    return program(f"sys.exit(cuda.cuCtxSetLimit(2, c_size_t({n})) and 'refused')", [*RUN, "--set=dram.size=32GiB"])


def opencl_object(call):
    opening = """cl, platform, device = ctypes.CDLL("libOpenCL.so.1"), c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_uint64(4), 1, byref(device), None)
cl.clCreateContext.restype = c_void_p
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
error, rgba = c_int(), (c_uint32 * 2)(0x10B5, 0x10D2)
"""
    return program(f"{opening}cl.{call}, None, byref(error))\nsys.exit(error.value and f'error {{error.value}}')")


def opencl_image(kind, *size):
    return opencl_object(f"clCreateImage(context, c_uint64(), rgba, (c_size_t * 9)({kind}, *{size})")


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
    "suppressions": Limit(suppressions, MIB, "limit of 1048576"),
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
    "compressed PTX": Limit(compressed_module, 256 * MIB - 1, "at most 256 MiB"),
    "a trace's chunk": Limit(trace_chunk, 128 * MIB, "damaged"),
    "a recorded launch": Limit(recorded_launch, 64 * MIB, "damaged"),
    "the heap": Limit(heap, 16 << 30, "refused"),
    "an OpenCL buffer": Limit(
        lambda n: opencl_object(f"clCreateBuffer(context, c_uint64(), c_size_t({n})"), 384 * MIB, "error -61"
    ),
    "an OpenCL image": Limit(lambda n: opencl_image(0x10F1, n, 1), 16_384, "error -40"),
    "an OpenCL volume": Limit(lambda n: opencl_image(0x10F2, 1, 1, n), 2048, "error -40"),
    "an OpenCL packet": Limit(lambda n: opencl_object(f"clCreatePipe(context, c_uint64(), {n}, 1"), 1024, "error -69"),
    "a watchpoint": Limit(lambda n: debugged(f"watch *(char *)0x200000000000@{n}", n), 64 << 10, "to 65536 bytes"),
    "examined values": Limit(lambda n: debugged(f"x/{n}xb 0x200000000000", n), 64 << 10, "at most 65536 values"),
    "instructions": Limit(instructions, 2_000_000, "at most 2000000 instructions"),
    "nested loops": Limit(nested_loops, 10_000, "too tangled", past=100_000),
    "global variables": Limit(
        lambda n: ptx(before=each(n - 1, ".global .u8 v<i>;")), 1_572_864, "fewer or smaller buffers"
    ),
    "a debugger script": Limit(lambda n: debugged(padded("", n)), 16 * MIB, "limit of 16777216"),
    "a debugger's expression": Limit(lambda n: debugged(f"print {'(' * (n - 1)}1{')' * (n - 1)}"), 100, "may nest 100"),
    "cache lines": Limit(lambda n: changed_chip(f"l2.size={n}MiB", *SHORT_LINES), 511, "16777216 lines"),
    "registers on the chip": Limit(
        lambda n: changed_chip("registers.count=1024K", f"sm.count={n}"), 506, "2GiB in all"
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
