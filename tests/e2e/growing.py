"""Jobs of any size n, each long in one way. A job is its files, by name, and the words after `simtlab`."""

from harness import SOURCE, python_command

HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"
REGISTERS = ".reg .b64 %data; .reg .b32 %a, %b, %r<1000000000>; .reg .f32 %f<1000000000>; .reg .pred %p;\n"
PROLOGUE = REGISTERS + "ld.param.u64 %data, [data]; mov.u32 %a, %tid.x; setp.eq.u32 %p, %a, 99;\n"
RUN = ["run", "--quiet", "--threads", "1", "--config", "gtx480"]
LAUNCH = "{kernel: k, grid: 1, block: 1, args: [data]}"
DATA = "data: {type: u32, count: 64, fill: 0}"


def each(n, template):
    """The template for each i below n; j is i + 1."""
    return "".join(template.replace("<i>", str(i)).replace("<j>", str(i + 1)) for i in range(n))


def module(body="", before="", params=""):
    kernel = f".entry k(.param .u64 data{params}) {{\n{PROLOGUE}{body}\nst.global.u32 [%data], %a;\nret;\n}}\n"
    return HEADER + before + kernel


def ptx(body="", before="", command=RUN):
    return launch_file(f"buffers: {{{DATA}}}\nlaunches: [{LAUNCH}]\n", module(body, before), command)


def launch_file(text, program=None, command=RUN):
    return {"k.ptx": program or module(), "k.yaml": "program: k.ptx\n" + text}, [*command, "k.yaml"]


def straight_code(n, command=RUN):
    return ptx("mad.lo.u32 %a, %a, %a, 1;\n" * n, command=command)


def source_lines(n, command=RUN):
    return ptx(each(n, ".loc 1 <j> 1\nmad.lo.u32 %a, %a, %a, 1;\n"), '.file 1 "k.cu"\n', command)


def branches(n, command=RUN):
    return ptx(each(n, "@%p bra L<i>; ld.global.u32 %b, [%data]; add.u32 %a, %a, %b; L<i>:\n"), command=command)


def nested_loops(n):
    ends = "".join(f"add.u32 %a, %a, 2; @%p bra L{i};\n" for i in reversed(range(n)))
    return ptx(each(n, "L<i>: add.u32 %a, %a, 1;\n") + ends)


def kernels(n):
    """Each is launched."""
    text = HEADER + each(n, ".entry k<i>(.param .u32 a) { .local .u32 b; ret; }\n")
    return launch_file("launches:\n" + each(n, "- {kernel: k<i>, grid: 1, block: 1, args: 0}\n"), text)


def launches(n, command=RUN):
    return launch_file(f"buffers: {{{DATA}}}\nlaunches: [&one {LAUNCH}{', *one' * (n - 1)}]\n", command=command)


def program(statements, command=RUN):
    """A CUDA program in Python, with the names of driver_client."""
    opening = (
        f"import sys\nsys.path.insert(0, {str(SOURCE / 'tests' / 'e2e')!r})\nfrom driver_client import *\nstart()\n"
    )
    return {"program.py": opening + statements}, [*command, "--", *python_command("program.py")]


def allocations(n, command=RUN):
    return program(f"for address in [upload(1) for _ in range({n})]: must(cuda.cuMemFree_v2(address))", command)


def parameters(n):
    text = module(each(n, "ld.param.u32 %b, [p<i>]; xor.b32 %a, %a, %b;\n") * 8, params=each(n, ", .param .u32 p<i>"))
    return {"k.ptx": text}, ["disasm", "k.ptx"]


PROFILE, CHECK = ["profile", "--config", "gtx480", "--html", "k.html"], ["check", "--quiet"]
TRACE, STATS = [*RUN, "--trace", "k.trace"], [*RUN, "--stats", "k.json"]

# With a size at which the job takes a few tenths of a second.
JOBS = {
    "instructions": (straight_code, 50_000),
    "instructions, checked": (lambda n: straight_code(n, CHECK), 50_000),
    "instructions, traced": (lambda n: source_lines(n, TRACE), 20_000),
    "source lines, profiled": (lambda n: source_lines(n, PROFILE), 10_000),
    "registers": (lambda n: ptx(each(n, "mad.lo.u32 %r<j>, %r<i>, %a, 1;\n") + f"mov.u32 %a, %r{n};"), 40_000),
    "live registers": (
        lambda n: ptx(each(n, "ld.volatile.global.u32 %r<i>, [%data];\n") + each(n, "xor.b32 %a, %a, %r<i>;\n")),
        20_000,
    ),
    "fused products": (
        lambda n: ptx(each(n, "mul.f32 %f0, %f<j>, %f<j>; add.f32 %f1, %f0, %f1;\n") + "mov.b32 %a, %f1;"),
        20_000,
    ),
    "copies": (lambda n: ptx("mov.b32 %r0, %a;" + each(n, "mov.b32 %r<j>, %r<i>;\n") + f"mov.u32 %a, %r{n};"), 40_000),
    "loads and stores": (lambda n: ptx("ld.global.u32 %b, [%data]; st.global.u32 [%data+4], %b;\n" * n), 20_000),
    "labels": (lambda n: ptx(each(n, "L<i>: add.u32 %a, %a, 1;\n")), 50_000),
    "jumps": (lambda n: ptx(each(n, "bra L<i>; L<i>:\n")), 40_000),
    "branches": (branches, 10_000),
    "branches, checked": (lambda n: branches(n, CHECK), 10_000),
    "branches, profiled": (lambda n: branches(n, PROFILE), 5_000),
    "branches, listed": (lambda n: ({"k.ptx": branches(n)[0]["k.ptx"]}, ["disasm", "k.ptx"]), 10_000),
    "branches to one label": (lambda n: ptx("@%p bra END; add.u32 %a, %a, 1;\n" * n + "END:"), 10_000),
    "loops": (lambda n: ptx(each(n, "L<i>: add.u32 %a, %a, 1; @%p bra L<i>;\n")), 10_000),
    "a branch table": (
        lambda n: ptx(
            f"T: .branchtargets {each(n, 'L<i>, ')} END; brx.idx %a, T;"
            + each(n, "L<i>: add.u32 %a, %a, 1; bra END;\n")
            + "END:"
        ),
        10_000,
    ),
    "scopes": (lambda n: ptx("{ .reg .b32 t; add.u32 t, %a, 1; xor.b32 %a, %a, t; }\n" * n), 20_000),
    "functions": (
        lambda n: ptx(each(n, "call f<i>;\n"), each(n, ".func f<i> { .reg .b32 a; mov.b32 a, 1; ret; }\n")),
        5_000,
    ),
    "kernels": (kernels, 4_000),
    "linked files": (lambda n: ptx(before=each(n, ".visible .func f<i> { ret; }\n" + HEADER)), 50_000),
    "source files": (
        lambda n: ptx(each(n, ".loc <j> 1 1\nadd.u32 %a, %a, 1;\n"), each(n, '.file <j> "f<i>.cu"\n'), TRACE),
        5_000,
    ),
    "global variables": (
        lambda n: ptx(each(n, "st.global.u32 [v<i>], %a;\n"), each(n, ".global .u32 v<i>;\n")),
        20_000,
    ),
    "local variables": (lambda n: ptx(each(n, ".local .u32 v<i>; st.local.u32 [v<i>], %a;\n")), 20_000),
    "local variables, checked": (
        lambda n: ptx(each(n, ".local .u32 v<i>; st.local.u32 [v<i>], %a;\n"), command=CHECK),
        20_000,
    ),
    "shared variables, checked": (
        lambda n: ptx(each(n, ".shared .u8 v<i>; st.shared.u8 [v<i>], %a;\n"), command=CHECK),
        10_000,
    ),
    "initial values": (lambda n: ptx(before=".global .u32 table[] = {" + "1, " * n + "1};\n"), 1_000_000),
    "unsupported instructions": (lambda n: ptx(before=".func f {\n" + each(n, "made.up<i> a;\n") + "}\n"), 100_000),
    "launches": (launches, 10_000),
    "launches, with statistics": (lambda n: launches(n, STATS), 2_000),
    "launches, traced": (lambda n: launches(n, TRACE), 500),
    "launches, checked": (lambda n: launches(n, CHECK), 5_000),
    "parameters": (parameters, 2_000),
    "a program's buffers": (allocations, 40_000),
    "a program's buffers, checked": (lambda n: allocations(n, CHECK), 40_000),
    "a program's launches": (lambda n: program(f"k = function('nothing')\nfor _ in range({n}): launch(k)"), 10_000),
    "a program's modules": (lambda n: program(f"for m in [load() for _ in range({n})]: cuda.cuModuleUnload(m)"), 2_500),
    "listed values": (
        lambda n: launch_file(f"buffers: {{data: {{type: u32, values: [{'1,' * n}1]}}}}\nlaunches: [{LAUNCH}]"),
        100_000,
    ),
}
