"""Seeded random kernels that try what the JIT reasons about: values made from thread numbers, integers that wrap round,
addresses of every pattern, and lanes that part and meet. They race, and some fault or deadlock. To read one:

    python3 tests/jit/random_kernels.py SEED
"""

import random
import sys

BUFFER_BYTES = 1 << 18
SHARED_BYTES, LOCAL_BYTES, VARIABLES, COUNTERS = 16384, 256, 4, 2
BLOCKS = [(32, 1, 1), (96, 1, 1), (128, 1, 1), (50, 1, 1), (16, 5, 1), (8, 4, 3), (32, 3, 1), (12, 7, 1), (24, 3, 1)]
SPECIALS = ["%tid.x"] * 4 + ["%tid.y", "%tid.z", "%ctaid.x", "%ntid.x", "%laneid"]
EDGES = [0x7FFFFFF0, 0xFFFFFFF0, 0x7FFFFFFF, 0xFFFFFFFF, 0x80000000, 0xFFFF]
ACCESSES = [("u32", 1)] * 6 + [("u32", 2), ("u32", 4), ("u64", 1), ("u64", 2), ("u8", 1), ("s16", 1), ("s8", 4)]
SPACES = ["global"] * 3 + ["shared"] * 3 + ["local", "const"]
ROOM = {"global": BUFFER_BYTES // 2, "shared": SHARED_BYTES, "local": LOCAL_BYTES, "const": 1024}


class Writer:
    """Each value comes with a rough bound on its size; None if it has none or may be negative."""

    def __init__(self, rng):
        self.rng, self.lines, self.names = rng, [], 0
        self.values, self.exits, self.converged = [], [], True

    def emit(self, *lines):
        self.lines += lines

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def chance(self, share):
        return self.rng.random() < share

    def compute(self, mnemonic, *sources, prefix="%t"):
        result = self.name(prefix)
        self.emit(f"{mnemonic} {', '.join(map(str, [result, *sources]))};")
        return result

    def variable(self):
        return f"%v{self.rng.randrange(VARIABLES)}"

    def value(self):
        if self.chance(0.15):
            return self.variable(), None
        if self.chance(0.25) or not self.values:
            return self.compute("mov.u32", self.rng.choice(SPECIALS)), 128
        return self.rng.choice(self.values[-8:])

    def predicate(self):
        other = self.rng.choice([self.value()[0], self.rng.randrange(40), self.rng.randrange(3)])
        relation = self.rng.choice(["lt.s32", "lt.u32", "ge.s32", "ne.s32", "eq.s32"])
        return self.compute(f"setp.{relation}", self.value()[0], other, prefix="%p")

    def guard(self, share):
        return f"@{self.rng.choice(['', '!'])}{self.predicate()} " if self.chance(share) else ""

    def narrow(self):
        (a, bound), (b, other) = self.value(), self.value()
        small, shift = self.rng.randrange(1, 20), self.rng.randrange(6)
        mask = self.rng.choice([7, 15, 31, 32, 63, 96, 255, 0xFFFFFFE0, 0xFFFFFFFE])
        mnemonic, second, result = self.rng.choice(
            [("add.s32", b, bound and other and bound + other)] * 3
            + [("add.s32", small, bound and bound + small), ("add.s32", self.rng.choice(EDGES), None)]
            + [("sub.s32", self.rng.choice([b, small]), None), ("mul.lo.s32", b, bound and other and bound * other)]
            + [("mul.lo.s32", small, bound and bound * small), ("shl.b32", shift, bound and bound << shift)]
            + [("shr.u32", shift, bound), ("shr.s32", shift, bound), ("and.b32", mask, bound)]
            + [(f"{self.rng.choice(['or', 'xor'])}.b32", self.rng.choice([1, 3, 32, 256]), bound and bound + 256)]
            + [("min.u32", b, bound), ("rem.u32", small, small), ("div.s32", b, None), ("neg.s32", None, None)]
            + [("not.b32", None, None)]
        )
        self.values.append((self.compute(mnemonic, a, *([] if second is None else [second])), result))

    def wide(self):
        sign, a = self.rng.choice("su"), self.value()[0]
        if self.chance(0.5):
            a = self.compute("add.s32", a, self.rng.choice(EDGES))
        if self.chance(0.5):
            whole = self.compute(f"mul.wide.{sign}32", a, self.rng.choice([1, 4, 12, -8]), prefix="%d")
        else:
            whole = self.compute(f"cvt.{sign}64.{sign}32", a, prefix="%d")
        for _ in range(self.rng.randrange(3)):
            step = self.rng.choice([("shl.b64", 32), ("shr.s64", 30), ("and.b64", 0xFFFFFFFF), ("add.s64", -5)])
            whole = self.compute(step[0], whole, step[1], prefix="%d")
        low, high = self.name("%t"), self.name("%t")
        self.emit(f"mov.b64 {{{low}, {high}}}, {whole};")
        self.values.append((self.compute("xor.b32", low, high), None))
        self.emit(f"mad.lo.s32 %sum, %sum, 31, {high};")

    def selection(self):
        (a, bound), (b, other) = self.value(), self.value()
        self.values.append((self.compute("selp.b32", a, b, self.predicate()), bound and other and max(bound, other)))

    def assignment(self):
        variable = self.variable()
        action = self.rng.choice([f"add.s32 {variable}, {variable}, 32", f"mov.b32 {variable}, {self.value()[0]}"])
        self.emit(f"{self.guard(0.2)}{action};")

    def count(self):
        """Counters keep their stride, so only the paths that lanes take decide whether they are scalars."""
        counter = f"%c{self.rng.randrange(COUNTERS)}"
        self.emit(self.rng.choice([f"add.s32 {counter}, {counter}, 3;", f"mad.lo.s32 %sum, %sum, 31, {counter};"]))

    def record(self):
        self.emit(f"mad.lo.s32 %sum, %sum, 31, {self.value()[0]};")

    def address(self, space, size):
        """Returns the instruction's space and its base register."""
        index, bound = self.value()
        if (not bound or (bound + 4) * size > ROOM[space]) and self.chance(0.995):
            index = self.compute("and.b32", index, min(ROOM[space] // size // 2 - 1, 1023))
        if space != "global" and self.chance(0.75):
            return f".{space}", self.compute("mad.lo.s32", index, size, self.compute("mov.u32", f"{space}_data"))
        base = "%buffer" if space == "global" else self.compute(f"cvta.{space}.u64", f"{space}_data", prefix="%d")
        named = ".global" if space == "global" and self.chance(0.8) else ""
        return named, self.compute(f"mad.wide.{self.rng.choice('su')}32", index, size, base, prefix="%d")

    def access(self):
        space, (kind, count) = self.rng.choice(SPACES), self.rng.choice(ACCESSES)
        size, is_wide = int(kind[1:]) // 8 * count, kind == "u64"
        named, base = self.address(space, size)
        for _ in range(self.rng.choice([1, 1, 3])):
            place = f"[{base}+{size * self.rng.randrange(3) + self.chance(0.002)}]"
            form, guard = f"{named}{f'.v{count}' if count > 1 else ''}.{kind}", self.guard(0.15)
            data = [self.value()[0] for _ in range(count)]
            if is_wide:
                data = [self.compute("mul.wide.u32", word, 0x10203, prefix="%d") for word in data]
            if space != "const" and self.chance(0.4):
                self.emit(f"{guard}st{form} {place}, {{{', '.join(data)}}};")
                continue
            data = [
                self.compute("mov.b64" if is_wide else "mov.b32", word, prefix=word[:2] if is_wide else "%t")
                for word in data
            ]
            self.emit(f"{guard}ld{form} {{{', '.join(data)}}}, {place};")
            self.values += [(self.compute("cvt.u32.u64", word) if is_wide else word, None) for word in data]
            self.emit(f"mad.lo.s32 %sum, %sum, 31, {self.values[-1][0]};")

    def rare(self):
        a = self.value()[0]
        kind = self.rng.choice(["atomic", "call", "shuffle", "exit", "barrier", "barrier", "break", "clock"])
        if kind == "atomic":
            named, base = self.address(self.rng.choice(["global", "shared"]), 4)
            self.values.append((self.compute(f"atom{named}.add.u32", f"[{base}]", a), None))
        elif kind == "call":
            self.emit(f"{self.guard(0.3)}call ({self.variable()}), twist, ({a});")
        elif kind == "shuffle":
            members = "-1" if self.converged or self.chance(0.1) else self.compute("activemask.b32")
            self.values.append((self.compute("shfl.sync.bfly.b32", a, 3, 31, members), None))
        elif kind == "exit":
            self.emit(f"{self.guard(1)}{self.rng.choice(['ret', 'bra LEAVE', 'bra END'])};")
        elif kind == "barrier" and (self.converged or self.chance(0.3)):
            self.emit("barrier.sync 0;")
        elif kind == "break" and self.exits:
            self.emit(f"{self.guard(1)}bra {self.rng.choice(self.exits)};")
        elif kind == "clock":
            self.values.append((self.compute("mov.u32", "%clock"), None))

    def inner(self, depth):
        outer = list(self.values), self.converged
        self.converged = False
        self.count()
        if self.chance(0.1):
            self.emit("barrier.sync 0;")
            self.count()
        self.statements(self.rng.randrange(1, 6), depth + 1)
        self.values, self.converged = outer

    def renew_counters(self):
        if self.chance(0.8):
            self.emit(*(f"mov.u32 %c{i}, {self.rng.randrange(9)};" for i in range(COUNTERS)))

    def branch(self, depth):
        otherwise, end = self.name("ELSE"), self.name("END")
        if self.chance(0.1):
            table, index = self.name("TABLE"), self.compute("and.b32", self.value()[0], 1)
            self.emit(f"{table}: .branchtargets {otherwise}, {end}; {self.guard(0.7)}brx.idx {index}, {table};")
        else:
            self.emit(f"{self.guard(1)}bra {otherwise};")
        self.inner(depth)
        self.emit(f"bra {end};" if self.chance(0.5) else "", f"{otherwise}:")
        if self.chance(0.5):
            self.inner(depth)
        self.emit(f"{end}:")
        self.renew_counters()

    def loop(self, depth):
        top, out, counter = self.name("LOOP"), self.name("OUT"), self.compute("mov.u32", 0)
        turns = self.compute("and.b32", self.value()[0], 3)
        self.values.append((counter, 4))
        self.exits.append(out)
        self.emit(f"{top}:")
        self.inner(depth)
        self.emit(f"add.s32 {counter}, {counter}, 1;")
        self.emit(f"@{self.compute('setp.le.s32', counter, turns, prefix='%p')} bra {top};", f"{out}:")
        self.exits.pop()
        self.renew_counters()

    def statements(self, count, depth):
        weights = {self.narrow: 10, self.wide: 2, self.selection: 1, self.assignment: 3, self.record: 5}
        weights |= {self.access: 4, self.rare: 2, self.count: 1}
        for _ in range(count):
            if depth < 3 and self.chance(0.12):
                self.rng.choice([self.branch, self.branch, self.loop])(depth)
            else:
                self.rng.choices(list(weights), list(weights.values()))[0]()


def kernel(seed):
    """The PTX of k(buffer), and the size of its blocks."""
    writer = Writer(random.Random(seed))
    writer.emit(*(f"mov.u32 %v{i}, {writer.rng.choice([*SPECIALS, 0, 0])};" for i in range(VARIABLES)))
    writer.statements(writer.rng.randrange(10, 35), 0)
    writer.emit("END:", *(f"mad.lo.s32 %sum, %sum, 31, {writer.variable()};" for _ in range(2)))
    body, names = "\n    ".join(writer.lines), writer.names + 1
    ptx = f""".version 8.3
.target sm_90
.address_size 64
.const .align 16 .b8 const_data[1024] = {{{", ".join(str(7 * i % 251) for i in range(1024))}}};
.func (.reg .b32 y) twist(.reg .b32 x) {{
    .reg .pred p; mov.b32 y, 3; setp.lt.u32 p, x, 9; @p ret; mad.lo.s32 y, x, 5, y;
}}
.entry k(.param .u64 buffer) {{
    .reg .b32 %t<{names}>, %v<{VARIABLES}>, %c<{COUNTERS}>, %sum, %a, %b;
    .reg .b64 %d<{names}>, %buffer; .reg .pred %p<{names}>;
    .shared .align 16 .b8 shared_data[{SHARED_BYTES}]; .local .align 16 .b8 local_data[{LOCAL_BYTES}];
    ld.param.u64 %buffer, [buffer];
    {body}
    mov.u32 %a, %tid.z; mov.u32 %b, %tid.y; mad.lo.u32 %a, %a, 8, %b; mov.u32 %b, %ctaid.x; mad.lo.u32 %a, %b, 32, %a;
    mov.u32 %b, %tid.x; mad.lo.u32 %a, %a, 128, %b; mad.wide.u32 %buffer, %a, 4, %buffer;
    st.global.u32 [%buffer+{BUFFER_BYTES // 2}], %sum;
LEAVE:
    ret;
}}
"""
    return ptx, writer.rng.choice(BLOCKS)


if __name__ == "__main__":
    print(*kernel(int(sys.argv[1])), sep="// block ")
