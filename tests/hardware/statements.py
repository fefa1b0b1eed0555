"""Small kernels for instructions that need more than a mnemonic: selectors, vectors, hints, the stack.

A statement finds its inputs in %a0 to %a3, their low words in %r0 to %r3 and their low halves in %h0 to %h3. It leaves
its results in %d, %e and %h, or in the 16 bytes at %memory, which start as %a2 and %a3.
"""

import itertools
import random

import forms

THREADS = 512
OUTPUT_BYTES = 32 * THREADS
WORDS = ["u32"] * 4
RELATIONS = ["eq", "ne", "lt", "le", "gt", "ge"]
PARTS = [".b0", ".b1", ".b2", ".b3", ".h0", ".h1"]
SIGNS = [("", "", ""), ("-", "", ""), ("", "-", ""), ("-", "-", ""), ("", "", "-"), ("-", "-", "-")]


def video_types(rng, operation):
    types = [rng.choice([".u32", ".s32"]) for _ in range(3)]
    if operation.startswith("vset"):
        return f"{types[0]}{types[1]}.{rng.choice(RELATIONS)}"
    return "".join(types[:2]) + (".u32" if operation in ("vshl", "vshr") else types[2])


def scalar_video(rng, operation):
    a, b = (f"%r{i}{rng.choice(PARTS + [''] * 5)}" for i in range(2))
    mnemonic = operation + video_types(rng, operation)
    saturation = rng.choice(["", "" if operation == "vset" else ".sat"])
    if operation == "vmad":
        plus_one, x, y, z = rng.choice([(".po", "", "", ""), *(("", *signs) for signs in SIGNS)])
        return f"{mnemonic}{plus_one}{saturation}{rng.choice(['', '.shr7', '.shr15'])} %e, {x}{a}, {y}{b}, {z}%r2;"
    mnemonic += saturation + (rng.choice([".clamp", ".wrap"]) if operation in ("vshl", "vshr") else "")
    second, part = rng.choice([".add", ".min", ".max"]), rng.choice(PARTS)
    return mnemonic + rng.choice([f" %e, {a}, {b};", f"{second} %e, {a}, {b}, %r2;", f" %e{part}, {a}, {b}, %r2;"])


def simd_video(rng, operation, ways):
    letter = ".h" if ways == 2 else ".b"
    mask = "".join(map(str, sorted(rng.sample(range(ways), rng.randint(1, ways)), reverse=True)))
    selectors = [mask, *("".join(str(rng.randrange(2 * ways)) for _ in range(ways)) for _ in range(2))]
    d, a, b = (rng.choice(["", letter + digits]) for digits in selectors)
    second = rng.choice(["", ".add", "" if operation == "vset" else ".sat"])
    return f"{operation}{ways}{video_types(rng, operation)}{second} %e{d}, %r0{a}, %r1{b}, %r2;"


def video_statements(seed=0, each=12):
    rng = random.Random(seed)
    yield "vabsdiff4.u32.u32.u32.add %e, %r0, %r1, %r2;", WORDS
    for operation in "vadd vsub vabsdiff vmin vmax vshl vshr vmad vset".split() * 2 * each:
        yield scalar_video(rng, operation), ["u32", "count" if "sh" in operation else "u32", "u32", "u32"]
    for operation, ways in itertools.product("vadd vsub vavrg vabsdiff vmin vmax vset".split() * each, [2, 4]):
        yield simd_video(rng, operation, ways), WORDS


def arithmetic_statements():
    for operation, table in itertools.product(["and", "or"], [0x80, 0x1A]):
        lookup = f"lop3.{operation}.b32 %e|%p, %r0, %r1, %r2, {table}, %q;"
        yield f"setp.lt.s32 %q, %r3, 0; {lookup} selp.b16 %h, 1, 0, %p;", WORDS
    for rounding, relu in itertools.product(["rz", "rm", "rp"], ["", ".relu"]):
        yield f"fma.{rounding}{relu}.bf16 %h, %h0, %h1, %h2;", ["f16"] * 4
        yield f"fma.{rounding}{relu}.bf16x2 %e, %r0, %r1, %r2;", ["bf16x2"] * 4
    # One of the operands becomes the out-of-bounds NaN or a neighbour of it, of either sign.
    for kind, relu, i in itertools.product(["f16", "bf16"], ["", ".relu"], range(3)):
        marked = f"and.b32 %r3, %r3, 0x80018001; xor.b32 %r{i}, %r3, 0x7ff77ff7;"
        yield f"{marked} fma.rn.oob{relu}.{kind}x2 %e, %r0, %r1, %r2;", [f"{kind}x2"] * 4
    for scale, flush in itertools.product(["3e000000", "3f000000", "40000000", "41000000"], ["", ".ftz"]):
        yield f"mul{flush}.f32 %r0, %r0, %r1; mul{flush}.f32 %e, %r0, 0f{scale};", ["f32"] * 4
    for flush, operation in itertools.product(["", ".ftz"], ["div.approx", "div.full", "rcp.approx"]):
        quotient = f"{operation}{flush}.f32 %r0, %r0{', %r1' if 'div' in operation else ''};"
        yield f"{quotient} sub{flush}.f32 %e, %r2, %r0;", ["f32"] * 4
        yield f"{quotient} mul{flush}.f32 %e, %r0, 0f3e800000;", ["f32"] * 4
    divisors = ["40e00000", "3f08bc90", "bf6ac994", "40675d85", "7f000000", "00000100"]
    for how, divisor in itertools.product(["approx", "full", "full.ftz"], divisors):
        yield f"div.{how}.f32 %e, %r0, 0f{divisor};", ["f32"] * 4
    yield from ((f"mul.f32 %e, %r0, 0f{one};", ["f32"] * 4) for one in ["3f800000", "bf800000"])


def wide_statements():
    pair, halves = "mov.b128 %x, {%a0, %a1};", "mov.b128 {%a0, %a1}, %y; sub.u64 %d, %a0, %a1;"
    expected = "setp.lt.s32 %p, %r0, 9; selp.b64 %d, %a3, %a0, %p; mov.b128 %y, {%a2, %d};"
    for statement in [
        f"{pair} mov.b128 %y, %x; {halves}",
        f"mov.b128 %y, {{%r0, %r1, %r2, %r3}}; {halves}",
        f"{pair} mov.b128 {{%r0, %r1, %e, %r3}}, %x;",
        f"{pair} ld.global.b128 %y, [%memory]; st.global.b128 [%memory], %x; {halves}",
        f"{pair} ld.relaxed.gpu.b128 %y, [%memory]; st.release.gpu.b128 [%memory], %x; {halves}",
        f"{pair} atom.global.exch.b128 %y, [%memory], %x; {halves}",
        f"{pair} {expected} atom.cas.b128 %y, [%memory], %y, %x; {halves}",
    ]:
        yield statement, ["u64"] * 4


def vector_atomic_statements():
    shapes = [("f32", n, "add") for n in (2, 4)]
    shapes += itertools.product(["f16", "bf16"], [2, 4, 8], ["add.noftz", "min.noftz", "max.noftz"])
    shapes += itertools.product(["f16x2", "bf16x2"], [2, 4], ["add.noftz", "min.noftz", "max.noftz"])
    fill = "st.global.v4.b32 [%memory], {%r2, %r3, %r1, %r0};"
    for kind, count, operation in shapes:
        letter, result = ("h", "%h") if forms.width(kind) == 16 else ("r", "%e")
        sources = ", ".join(f"%{letter}{i % 4}" for i in range(count))
        results = ", ".join([*(f"%old{letter}{i}" for i in range(count - 1)), result])
        kinds = [kind + "x2" if letter == "h" else kind] * 4
        yield f"{fill} atom.global.{operation}.v{count}.{kind} {{{results}}}, [%memory], {{{sources}}};", kinds
        if count == 4:
            yield f"{fill} red.global.{operation}.v{count}.{kind} [%memory], {{{sources}}};", kinds


def hint_statements():
    hint = "L2::cache_hint"
    for policy in [
        "createpolicy.fractional.L2::evict_last.b64 %a0;",
        "createpolicy.fractional.L2::evict_first.L2::evict_unchanged.b64 %a0, 0.25;",
        "createpolicy.range.global.L2::evict_last.L2::evict_first.b64 %a0, [%out], 1024, 4096;",
    ]:
        yield f"{policy} ld.global.{hint}.b64 %d, [%memory], %a0; st.global.{hint}.b32 [%memory], %r1, %a0;", WORDS
        yield f"{policy} atom.global.add.{hint}.u32 %e, [%memory], 3, %a0; red.or.{hint}.b32 [%memory], 9, %a0;", WORDS
    yield "and.b64 %a0, %memory, -128; applypriority.global.L2::evict_normal [%a0], 128;", WORDS
    yield "pmevent 3; pmevent.mask 5; griddepcontrol.launch_dependents; griddepcontrol.wait; mov.b32 %e, %r0;", WORDS


def stack_statements():
    """Each thread takes an amount of its own, writes both ends of it, and reads them back after taking more.
    The loop would overflow the stack if it did not give back what it takes."""
    take = (
        "and.b64 %a0, %a0, 0xf8; add.u64 %a0, %a0, 16; alloca.u64 %a1, %a0, 64; add.u64 %a0, %a0, %a1; "
        "st.local.b32 [%a1], %r0; st.local.b32 [%a0+-4], %r1;"
    )
    more = "alloca.u64 %a2, 256; st.local.b32 [%a2], %r2; st.local.b32 [%a2+252], %r3;"
    read = "ld.volatile.b32 %e, [%a1]; ld.volatile.b32 %r2, [%a0+-4]; and.b64 %a1, %a1, 63; mov.b64 %d, {%r2, %r2};"
    read = f"cvta.local.u64 %a0, %a0; cvta.local.u64 %a1, %a1; {read} add.u64 %d, %d, %a1;"
    yield f"{take} {more} {read}", WORDS
    again = "mov.u32 %e, 2100; AGAIN: stacksave.u64 %a3; " + more + " stackrestore.u64 %a3;"
    yield f"{take} {again} sub.u32 %e, %e, 1; setp.ne.u32 %p, %e, 0; @%p bra AGAIN; {read}", WORDS


def special_statements():
    for name in ["begin", "end", "cap", "0", "1"]:
        yield f"mov.u32 %e, %reserved_smem_offset_{name};", WORDS
    use = ".shared .b8 some[200]; st.volatile.shared.b8 [some], 1;"
    for declaration, name in itertools.product(["", use], ["total", "aggr"]):
        yield f"{declaration} mov.u32 %e, %{name}_smem_size;".strip(), WORDS
    yield "mov.u64 %d, %current_graph_exec;", WORDS
    yield "mov.u32 %e, %pm3; mov.u64 %d, %pm7_64;", WORDS


def kernel(statement):
    loads = " ".join(
        f"ld.global.b64 %a{i}, [%in+{i * THREADS * forms.SLOT}]; cvt.u32.u64 %r{i}, %a{i}; cvt.u16.u64 %h{i}, %a{i};"
        for i in range(4)
    )
    return f""".version 8.3
        .target sm_90
        .address_size 64
        .entry k(.param .u64 in, .param .u64 out) {{
        .reg .b128 %x, %y; .reg .b64 %in, %out, %memory, %a<4>, %d; .reg .b32 %id, %r<4>, %oldr<4>, %e;
        .reg .b16 %h<4>, %oldh<8>, %h; .reg .pred %p, %q;
        ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u32 %id, %tid.x;
        mad.wide.u32 %in, %id, {forms.SLOT}, %in; mad.wide.u32 %memory, %id, 32, %out;
        {loads}
        st.global.v2.b64 [%memory], {{%a2, %a3}}; mov.b64 %d, 0; mov.b32 %e, 0; mov.b16 %h, 0;
        {statement}
        st.global.b64 [%memory+16], %d; st.global.b32 [%memory+24], %e; st.global.b16 [%memory+28], %h;
        ret;
        }}"""


def inputs(kinds):
    return b"".join(forms.column(kind, i)[: THREADS * forms.SLOT] for i, kind in enumerate(kinds))


def all_statements():
    """Yields each statement, its PTX and its input."""
    families = [video_statements, arithmetic_statements, wide_statements, vector_atomic_statements]
    for family in [*families, hint_statements, special_statements, stack_statements]:
        for statement, kinds in family():
            yield statement, kernel(statement), inputs(kinds)
