"""Small kernels that each apply one instruction form to seeded edge and random inputs."""

import functools
import itertools
import random
import struct

THREADS = 8192
SLOT = 8
INTEGERS = ["u16", "s16", "u32", "s32", "u64", "s64"]
ROUNDINGS = ["rn", "rz", "rm", "rp"]
FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}


def width(kind):
    if kind == "pred":
        return 1
    return 32 if kind in ("count", "f16x2", "bf16x2") else max(int(kind.lstrip("ubsf")), 16)


def random_float(rng, kind):
    """Exponents and fractions that bring sums to cancel, and products to overflow or to the smallest normal."""
    exponent_bits, fraction_bits = FORMATS[kind]
    top, bias, ones = 2**exponent_bits - 1, 2 ** (exponent_bits - 1) - 1, 2**fraction_bits - 1
    near_one = min(max(bias + rng.randrange(-8, 66), 0), top)
    exponent = rng.choice([0, 1, 1, 2, bias - 1, bias - 1, bias, bias + 1, top - 1, top, near_one, near_one, None])
    fraction = rng.choice([0, 0, 1, ones, ones - 1, 1 << rng.randrange(fraction_bits), None, None, None])
    exponent = rng.randrange(top) if exponent is None else exponent
    fraction = rng.getrandbits(fraction_bits) if fraction is None else fraction
    return (rng.getrandbits(1) << exponent_bits | exponent) << fraction_bits | fraction


def random_value(rng, kind):
    if kind in FORMATS:
        return random_float(rng, kind)
    if kind.endswith("x2"):
        return random_float(rng, kind[:-2]) << 16 | random_float(rng, kind[:-2])
    if kind == "count":
        return rng.choice([rng.randrange(70)] * 6 + [rng.randrange(600), rng.getrandbits(32)])
    power = 1 << rng.randrange(width(kind))
    choices = [0, 1, -1, power, power - 1, -power, rng.randrange(-20, 20), rng.randrange(power), rng.getrandbits(64)]
    return rng.choice(choices) % 2 ** width(kind)


@functools.lru_cache(maxsize=None)
def column(kind, position):
    rng = random.Random(f"{kind} {position}")
    return struct.pack(f"<{THREADS}Q", *(random_value(rng, kind) for _ in range(THREADS)))


def integer_forms():
    for t in INTEGERS:
        for op in ["add", "sub", "min", "max", "mul.lo", "mul.hi", "div", "rem"]:
            yield f"{op}.{t}", t, [t, t]
        for op in ["mad.lo", "mad.hi", "sad"]:
            yield f"{op}.{t}", t, [t, t, t]
        yield f"shr.{t}", t, [t, "count"]
        if width(t) < 64:
            wide = f"{t[0]}{2 * width(t)}"
            yield f"mul.wide.{t}", wide, [t, t]
            yield f"mad.wide.{t}", wide, [t, t, wide]
        if width(t) > 16:
            yield f"bfe.{t}", t, [t, "count", "count"]
            yield f"bfind.{t}", "u32", [t]
        if t[0] == "s":
            yield from ((f"{op}.{t}", t, [t]) for op in ["abs", "neg"])
        for relation in ["eq", "ne", "lt", "le", "gt", "ge"]:
            yield f"setp.{relation}.{t}", "pred", [t, t]
    for t in ["b16", "b32", "b64"]:
        yield from ((f"{op}.{t}", t, [t, t]) for op in ["and", "or", "xor"])
        yield from ((f"{op}.{t}", t, [t]) for op in ["not", "cnot", "mov"])
        yield f"shl.{t}", t, [t, "count"]
        yield f"selp.{t}", t, [t, t, "pred"]
    for t in ["b32", "b64"]:
        yield from ((f"{op}.{t}", "u32", [t]) for op in ["popc", "clz"])
        yield f"brev.{t}", t, [t]
        yield f"bfi.{t}", t, [t, t, "count", "count"]
    for side, limit in itertools.product("lr", ["wrap", "clamp"]):
        yield f"shf.{side}.{limit}.b32", "b32", ["b32", "b32", "count"]
    yield from ((f"{op}.pred", "pred", ["pred", "pred"]) for op in ["and", "or", "xor"])
    yield from ((f"setp.lt.{op}.s32", "pred", ["s32", "s32", "pred"]) for op in ["and", "or", "xor"])
    yield "prmt.b32", "b32", ["b32", "b32", "b32"]


def float_forms():
    for t, ftz in [("f32", ""), ("f32", ".ftz"), ("f64", "")]:
        for r in ROUNDINGS:
            yield from ((f"{op}.{r}{ftz}.{t}", t, [t, t]) for op in ["add", "sub", "mul", "div"])
            yield from ((f"{op}.{r}{ftz}.{t}", t, [t]) for op in ["sqrt", "rcp"])
            yield f"fma.{r}{ftz}.{t}", t, [t, t, t]
        yield from ((f"{op}{ftz}.{t}", t, [t, t]) for op in ["min", "max"])
        yield from ((f"{op}{ftz}.{t}", t, [t]) for op in ["abs", "neg"])
        for relation in "eq ne lt le gt ge equ neu ltu leu gtu geu num nan".split():
            yield f"setp.{relation}{ftz}.{t}", "pred", [t, t]
    yield from ((f"copysign.{t}", t, [t, t]) for t in ["f32", "f64"])
    yield "fma.rn.sat.f32", "f32", ["f32"] * 3
    for t, ftz in [("f16", ""), ("f16", ".ftz"), ("f16x2", ""), ("bf16", ""), ("bf16x2", "")]:
        yield from ((f"{op}{ftz}.{t}", t, [t, t]) for op in ["add.rn", "mul.rn", "min", "max"])
        yield f"fma.rn{ftz}.{t}", t, [t, t, t]


def conversion_forms():
    for to, source in itertools.product(["u8", "s8", *INTEGERS], repeat=2):
        yield f"cvt.{to}.{source}", to, [source]
    for t, integer, r in itertools.product(["f32", "f64"], ["u16", "s32", "u32", "s64", "u64"], ROUNDINGS):
        yield f"cvt.{r}.{t}.{integer}", t, [integer]
        yield f"cvt.{r}i.{integer}.{t}", integer, [t]
    for r in ROUNDINGS:
        yield from ((f"cvt.{r}i.{t}.{t}", t, [t]) for t in ["f16", "f32", "f64"])
        yield from ((f"cvt.{r}.{to}.{source}", to, [source]) for to in ["f16", "bf16"] for source in ["f32", "f64"])
        yield from ((f"cvt.{r}{ftz}.f32.f64", "f32", ["f64"]) for ftz in ["", ".ftz"])
    for to, source in [("f64", "f32"), ("f32", "f16"), ("f64", "f16"), ("f32", "bf16")]:
        yield f"cvt.{to}.{source}", to, [source]


def approximate_forms():
    for ftz in ["", ".ftz"]:
        for op in ["rcp", "rsqrt", "sqrt", "ex2", "lg2", "sin", "cos"]:
            yield f"{op}.approx{ftz}.f32", "f32", ["f32"]
        yield from ((f"div.{kind}{ftz}.f32", "f32", ["f32", "f32"]) for kind in ["approx", "full"])
    yield from ((f"{op}.f64", "f64", ["f64"]) for op in ["rcp.approx.ftz", "rsqrt.approx.ftz", "rsqrt.approx"])
    yield from ((f"tanh.approx.{t}", t, [t]) for t in ["f32", "f16", "bf16x2"])


def declaration(kind, name):
    return f".reg .{'pred' if kind == 'pred' else f'b{width(kind)}'} {name};"


def load(kind, position):
    address = f"[%in+{position * THREADS * SLOT}]"
    if kind == "pred":
        return f"ld.global.b32 %t, {address}; setp.ne.b32 %a{position}, %t, 0;"
    return f"ld.global.b{width(kind)} %a{position}, {address};"


def store(mnemonic, kind):
    if kind == "pred":
        return "selp.b32 %t, 1, 0, %d; st.global.b32 [%out], %t;"
    # The bits of these NaNs depend on the machine instructions that the assembler chooses.
    any_nan = kind == "f64" or mnemonic in ("abs.f32", "neg.f32")
    same_nan = f"setp.nan.{kind} %p, %d, %d; selp.b{width(kind)} %d, -1, %d, %p;" if any_nan else ""
    return f"{same_nan} st.global.b{width(kind)} [%out], %d;"


def kernel(mnemonic, result, sources):
    """In every other warp a guard turns some lanes off, whose results must stay as they were."""
    operands = ", ".join(f"%a{i}" for i in range(len(sources)))
    return f""".version 8.3
        .target sm_90
        .address_size 64
        .entry k(.param .u64 in, .param .u64 out) {{
        .reg .b64 %in, %out; .reg .b32 %id, %t; .reg .pred %p;
        {declaration(result, "%d")} {" ".join(declaration(kind, f"%a{i}") for i, kind in enumerate(sources))}
        ld.param.u64 %in, [in]; ld.param.u64 %out, [out];
        mov.u32 %id, %ctaid.x; mov.u32 %t, %tid.x; mad.lo.u32 %id, %id, 256, %t;
        mad.wide.u32 %in, %id, {SLOT}, %in; mad.wide.u32 %out, %id, {SLOT}, %out;
        {" ".join(load(kind, i) for i, kind in enumerate(sources))}
        mov.{"pred" if result == "pred" else f"b{width(result)}"} %d, 1;
        and.b32 %t, %id, 37; setp.ne.u32 %p, %t, 33;
        @%p {mnemonic} %d, {operands};
        {store(mnemonic, result)}
        ret;
        }}"""


def all_forms():
    """Yields each form's name, its PTX and its input."""
    families = [integer_forms(), float_forms(), approximate_forms(), conversion_forms()]
    for mnemonic, result, sources in itertools.chain(*families):
        yield mnemonic, kernel(mnemonic, result, sources), b"".join(map(column, sources, itertools.count()))
