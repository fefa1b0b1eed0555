"""Seeded random kernels of float and integer arithmetic, with guards, branches, loops, calls and memory.

program(seed) gives the PTX of a kernel k(in, out) and its input. It runs as one block of THREADS threads, writes
OUTPUT_BYTES, and depends neither on the order of threads nor on the bits of a NaN. To read one:

    python3 tests/hardware/random_programs.py SEED
"""

import random
import struct
import sys

import forms

THREADS = 64
SLOT = 8
FLOATS, INTEGERS, LOGS = 6, 4, 6
OUTPUT_BYTES = (FLOATS + INTEGERS + LOGS) * THREADS * SLOT
KINDS = ["f32"] * 6 + ["f64"] * 2 + ["f16", "f16x2", "bf16", "bf16x2"]
CONSTANTS = [0.0, 1.0, -1.0, 2.0, 0.5, 0.25, -4.0, 3.0, 0.1, -1.7, 0.3333, 2.7183]
INTEGER_OPERATIONS = "add.s32 sub.s32 mul.lo.s32 mul.hi.u32 min.s32 max.u32 and.b32 or.b32 xor.b32".split()


def encode(kind, value):
    if kind.endswith("x2"):
        return encode(kind[:-2], value) * 0x10001
    if kind == "bf16":
        return encode("f32", value) >> 16
    return int.from_bytes(struct.pack({"f16": "<e", "f32": "<f", "f64": "<d"}[kind], value), "little")


class Writer:
    """Variables live from start to end. Temporaries live until the end of the branch or loop that made them."""

    def __init__(self, rng):
        self.rng = rng
        self.kind = rng.choice(KINDS)
        self.bits = f"b{forms.width(self.kind)}"
        self.is_half = self.kind not in ("f32", "f64")
        self.flush_share = rng.choice([0, 0, 0.5, 1]) if self.kind in ("f32", "f16", "f16x2") else 0
        self.lines, self.temporaries = [], []
        self.names = 0
        self.converged = True

    def emit(self, *lines):
        self.lines += lines

    def chance(self, share):
        return self.rng.random() < share

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def flush(self):
        return ".ftz" if self.chance(self.flush_share) else ""

    def predicate(self):
        return f"%p{self.rng.randrange(3)}"

    def guard(self, share):
        return f"@{self.rng.choice(['', '!'])}{self.predicate()} " if self.chance(share) else ""

    def integer(self):
        return f"%r{self.rng.randrange(INTEGERS)}"

    def constant(self):
        bits = encode(self.kind, self.rng.choice(CONSTANTS))
        if self.is_half or self.chance(0.3):
            name = self.name("%t")
            self.emit(f"mov.{self.bits} {name}, {bits:#x};")
            return name
        return f"0f{bits:08x}" if self.kind == "f32" else f"0d{bits:016x}"

    def value(self):
        """Most temporaries are read once, as in compiled code."""
        if self.temporaries and self.chance(0.6):
            index = self.rng.randrange(-min(len(self.temporaries), 3), 0)
            return self.temporaries.pop(index) if self.chance(0.7) else self.temporaries[index]
        return f"%f{self.rng.randrange(FLOATS)}"

    def operand(self):
        return self.constant() if self.chance(0.15) else self.value()

    def assign(self, mnemonic, *sources, temporary_share=0.5):
        guard = self.guard(0.08)
        if not guard and self.chance(temporary_share):
            self.temporaries.append(self.name("%t"))
            result = self.temporaries[-1]
        else:
            result = self.rng.choice([f"%f{i}" for i in range(FLOATS)] + self.temporaries[-1:])
        self.emit(f"{guard}{mnemonic} {result}, {', '.join(sources)};")

    def arithmetic(self, operation, temporary_share):
        rounding = self.rng.choice(["rn"] if self.is_half else ["rn", "rn", "rz", "rm", "rp"])
        saturates = self.kind in ("f32", "f16", "f16x2") and self.chance(0.04)
        suffixes = (f".{rounding}" if self.chance(0.08) else "") + self.flush() + (".sat" if saturates else "")
        sources = self.rng.sample([self.value(), self.operand()], 2)
        self.assign(f"{operation}{suffixes}.{self.kind}", *sources, temporary_share=temporary_share)

    def product(self):
        self.arithmetic("mul", 0.8)

    def sum(self):
        self.arithmetic(self.rng.choice(["add", "sub"]), 0.3)

    def copy(self):
        negation, magnitude = (f"{operation}{self.flush()}.{self.kind}" for operation in ["neg", "abs"])
        self.assign(self.rng.choice([f"mov.{self.bits}", negation, negation, magnitude]), self.value())

    def other_float(self):
        choices = [
            (f"{operation}{self.flush()}", count) for operation, count in [("fma.rn", 3), ("min", 2), ("max", 2)]
        ]
        if not self.is_half:
            choices += [("div.rn", 2), ("sqrt.rn", 1)]
        if self.kind == "f32":
            choices += [(f"div.{how}{self.flush()}", 2) for how in ["approx", "full"]]
            choices += [(f"{self.rng.choice(['rcp', 'rcp', 'rsqrt', 'ex2', 'sin'])}.approx{self.flush()}", 1)]
        operation, count = self.rng.choice(choices)
        self.assign(f"{operation}.{self.kind}", self.value(), *(self.operand() for _ in range(count - 1)))

    def selection(self):
        self.assign(f"selp.{self.bits}", self.value(), self.value(), self.predicate())

    def comparison(self):
        if self.kind.endswith("x2") or self.chance(0.5):
            relation = self.rng.choice(["lt.s32", "ge.u32"])
            self.emit(f"setp.{relation} {self.predicate()}, {self.integer()}, {self.integer()};")
        else:
            relation = self.rng.choice(["lt", "ge", "gtu"])
            self.emit(f"setp.{relation}.{self.kind} {self.predicate()}, {self.value()}, {self.value()};")

    def integer_arithmetic(self):
        d, a, b, c = (self.integer() for _ in range(4))
        either = self.rng.choice([b, b, str(self.rng.randrange(-9, 300))])
        sign, divide, shift = (self.rng.choice(words) for words in ["us", ["div", "rem"], ["shl.b", "shr.u", "shr.s"]])
        choices = [f"{self.guard(0.2)}{self.rng.choice(INTEGER_OPERATIONS)} {d}, {a}, {either};"] * 5 + [
            f"{self.rng.choice(['popc', 'clz', 'brev', 'not'])}.b32 {d}, {a};",
            f"{self.rng.choice(['mad.lo.s32', 'shf.l.wrap.b32', 'sad.u32'])} {d}, {a}, {b}, {c};",
            f"and.b32 %n, {b}, 63; {shift}32 {d}, {a}, %n;",
            f"and.b32 %n, {b}, 1023; add.u32 %n, %n, 1; {divide}.{sign}32 {d}, {a}, %n;",
            f"mad.wide.{sign}32 %w, {a}, {b}, %w; {shift}64 %w, %w, {self.rng.randrange(20)}; cvt.u32.u64 {d}, %w;",
        ]
        self.emit(self.rng.choice(choices))

    def conversion(self):
        if self.kind.endswith("x2"):
            self.integer_arithmetic()
        elif self.chance(0.5):
            self.emit(f"cvt.{self.rng.choice(['rni', 'rzi'])}.s32.{self.kind} {self.integer()}, {self.value()};")
        else:
            self.emit(f"shr.s32 %n, {self.integer()}, 28;")
            self.assign(f"cvt.rn.{self.kind}.s32", "%n")

    def store(self, register, column, guard=""):
        """Every NaN is stored as all ones; a pair is taken half by half."""
        element, address = self.kind.removesuffix("x2"), f"[%out+{column * THREADS * SLOT}]"
        pair = element != self.kind
        self.emit(f"mov.b32 {{%h0, %h1}}, {register};" if pair else f"mov.{self.bits} %x, {register};")
        for part in ["%h0", "%h1"] if pair else ["%x"]:
            self.emit(f"setp.nan.{element} %q, {part}, {part}; selp.b{forms.width(element)} {part}, -1, {part}, %q;")
        self.emit(f"{guard}st.global.{'v2.b16' if pair else self.bits} {address}, {'{%h0, %h1}' if pair else '%x'};")

    def memory(self):
        if self.chance(0.4):
            self.store(self.value(), FLOATS + INTEGERS + self.rng.randrange(LOGS), self.guard(0.3))
        elif self.chance(0.3):
            self.emit(f"{self.guard(0.3)}st.shared.{self.bits} [%own], {self.value()};")
        else:
            column = self.rng.randrange(FLOATS) * THREADS * SLOT
            space, address = self.rng.choice([("shared", "[%own]"), ("global", f"[%in+{column}]")])
            self.assign(f"ld.{space}.{self.bits}", address)

    def rare(self):
        call = f"st.param.b32 [x], {self.integer()}; call (y), scramble, (x); ld.param.b32 {self.integer()}, [y];"
        choices = ["membar.cta;", f"{{ .param .b32 x, y; {call} }}"]
        if self.converged:
            choices += ["bar.sync 0;", f"shfl.sync.bfly.b32 {self.integer()}, {self.integer()}, 5, 31, -1;"]
        self.emit(self.rng.choice(choices))

    def inner(self, depth):
        outer = list(self.temporaries), self.converged
        self.converged = False
        self.statements(self.rng.randrange(1, 9), depth + 1)
        self.temporaries, self.converged = outer

    def branch(self, depth):
        otherwise, end = self.name("ELSE"), self.name("END")
        self.emit(f"{self.guard(1)}bra {otherwise};")
        self.inner(depth)
        if self.chance(0.5):
            self.emit(f"bra {end};", f"{otherwise}:")
            self.inner(depth)
            otherwise = end
        self.emit(f"{otherwise}:")

    def loop(self, depth):
        top, turns = self.name("LOOP"), f"%turns{depth}"
        self.emit(f"and.b32 {turns}, {self.integer()}, 7;", f"{top}:")
        if self.chance(0.5):
            self.emit('.pragma "nounroll";')
        self.inner(depth)
        self.emit(f"sub.s32 {turns}, {turns}, 1; setp.ge.s32 %q, {turns}, 0; @%q bra {top};")

    def statements(self, count, depth):
        weights = {self.product: 28, self.sum: 34, self.copy: 7, self.other_float: 6, self.selection: 1}
        weights |= {self.comparison: 2, self.integer_arithmetic: 12, self.conversion: 2, self.memory: 5, self.rare: 1}
        for _ in range(count):
            if depth < 2 and self.chance(0.05):
                self.rng.choice([self.branch, self.branch, self.loop])(depth)
            else:
                self.rng.choices(list(weights), list(weights.values()))[0]()

    def body(self):
        column = THREADS * SLOT
        self.emit(*(f"ld.global.{self.bits} %f{i}, [%in+{i * column}];" for i in range(FLOATS)))
        self.emit(*(f"ld.global.b32 %r{i}, [%in+{(FLOATS + i) * column}];" for i in range(INTEGERS)))
        self.emit(*(f"setp.lt.s32 %p{i}, %r{i}, %r{i + 1};" for i in range(3)))
        self.emit(f"st.shared.{self.bits} [%own], %f0; cvt.u64.u32 %w, %r0;")
        self.statements(self.rng.randrange(10, 60), 0)
        for i in range(FLOATS):
            self.store(f"%f{i}", i)
        self.emit(*(f"st.global.b32 [%out+{(FLOATS + i) * column}], %r{i};" for i in range(INTEGERS)))
        return "\n    ".join(self.lines)

    def float_input(self, kind, thread):
        """The last eight threads get edge values."""
        if kind.endswith("x2"):
            return self.float_input(kind[:-2], thread) << 16 | self.float_input(kind[:-2], thread)
        return encode(kind, self.rng.uniform(-2, 2)) if thread < THREADS - 8 else forms.random_float(self.rng, kind)


def program(seed, debug=False):
    """With `debug` the assembler does not optimise, and so rounds every instruction as written."""
    writer = Writer(random.Random(seed))
    body = writer.body()
    words = [writer.float_input(writer.kind, thread) for _ in range(FLOATS) for thread in range(THREADS)]
    words += [writer.rng.getrandbits(32) for _ in range(INTEGERS * THREADS)]
    ptx = f""".version 8.3
.target sm_90{", debug" if debug else ""}
.address_size 64
.func (.param .b32 y) scramble(.param .b32 x) {{
    .reg .b32 v; ld.param.b32 v, [x]; brev.b32 v, v; st.param.b32 [y], v;
}}
.entry k(.param .u64 in, .param .u64 out) {{
    .reg .{writer.bits} %f<{FLOATS}>, %t<{writer.names + 1}>, %x;
    .reg .b64 %in, %out, %w; .reg .b32 %r<{INTEGERS}>, %turns<2>, %own, %n; .reg .b16 %h<2>; .reg .pred %p<3>, %q;
    .shared .align 8 .b8 slots[{THREADS * SLOT}];
    ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u32 %own, slots; mov.u32 %n, %tid.x;
    mad.wide.u32 %in, %n, {SLOT}, %in; mad.wide.u32 %out, %n, {SLOT}, %out; mad.lo.u32 %own, %n, {SLOT}, %own;
    {body}
    ret;
}}
{".section .debug_info { .b8 0 }" if debug else ""}"""
    return ptx, struct.pack(f"<{len(words)}Q", *words)


if __name__ == "__main__":
    print(program(int(sys.argv[1]))[0])
