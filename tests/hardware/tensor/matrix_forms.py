"""Small kernels that each apply one matrix instruction to seeded registers and memory."""

import itertools
import random
import re
from typing import NamedTuple

from values import REGIMES, bits_of, elements, metadata

LAYOUTS = ["row", "col"]
FP8 = list(itertools.product(["e4m3", "e5m2"], repeat=2))
INT8 = list(itertools.product(["s8", "u8"], repeat=2))
INT4 = list(itertools.product(["s4", "u4"], repeat=2))
WMMA_SHAPES = ["m16n16k16", "m8n32k16", "m32n8k16"]


class Form(NamedTuple):
    name: str
    ptx: str
    data: bytes
    output_bytes: int
    blocks: int
    threads: int


def dimensions(shape):
    return map(int, re.findall(r"\d+", shape))


def vector(name, count):
    return "{" + ", ".join(f"%{name}{i}" for i in range(count)) + "}"


def register_form(name, body, inputs, results, blocks, threads=32, width=32, image=None):
    """Each block has a part of the input to itself: an image of shared memory, if any, and then each register's lanes.

    `inputs` maps a register's name to its count and to a function that makes its bytes; `image` is (size, function).
    """
    rng, step = random.Random(name), threads * width // 8
    image_size, make_image = image or (0, lambda *_: b"")
    registers = [f"%{letter}{i}" for letter, (count, _) in inputs.items() for i in range(count)]
    data = b"".join(
        make_image(rng, image_size, block) + b"".join(make(rng, count * step, block) for count, make in inputs.values())
        for block in range(blocks)
    )
    loads = "\n".join(f"ld.global.b{width} {r}, [%in+{image_size + i * step}];" for i, r in enumerate(registers))
    stores = "\n".join(f"st.global.b{width} [%out+{i * step}], %d{i};" for i in range(results))
    copy = f"""shl.b32 %t, %lane, 2;
        COPY: cvt.u64.u32 %x, %t; add.u64 %x, %x, %image; ld.global.b32 %u, [%x];
        add.u32 %v, %t, %tile; st.shared.b32 [%v], %u;
        add.u32 %t, %t, {4 * threads}; setp.lt.u32 %p, %t, {image_size}; @%p bra COPY;
        fence.proxy.async; bar.sync 0;"""
    ptx = f""".version 8.7
        .target sm_90a
        .address_size 64
        .entry k(.param .u64 in, .param .u64 out) {{
        .shared .align 1024 .b8 tile[{max(image_size, 16)}];
        .reg .b64 %in, %out, %image, %own, %x, %y; .reg .b32 %block, %lane, %tile, %t, %u, %v; .reg .pred %p;
        .reg .b{width} %a<8>, %b<8>, %c<8>, %d<128>, %e<1>;
        ld.param.u64 %image, [in]; ld.param.u64 %own, [out];
        mov.u32 %block, %ctaid.x; mov.u32 %lane, %tid.x; mov.u32 %tile, tile;
        mad.wide.u32 %image, %block, {len(data) // blocks}, %image; mad.wide.u32 %own, %block, {results * step}, %own;
        mad.wide.u32 %in, %lane, {width // 8}, %image; mad.wide.u32 %out, %lane, {width // 8}, %own;
        {copy if image else ""}
        {loads}
        {body}
        {stores}
        ret;
        }}"""
    return Form(name, ptx, data, blocks * results * step, blocks, threads)


def filler(kind, role, factor, total):
    return lambda rng, size, block: elements(rng, kind, size, role, factor, total, block)


def noise(rng, size, _):
    return rng.randbytes(size)


def blocks_for(total, rounds):
    return rounds * (2 if total == "s32" else len(REGIMES))


def product_form(mnemonic, types, counts, rounds, selector=None):
    """`types` and `counts` are those of d, a, b and c."""
    inputs = {r: (counts[i], filler(types[i], r, types[1], types[0])) for i, r in enumerate("abc", 1)}
    operands = ", ".join(map(vector, "dabc", counts))
    name = mnemonic
    if selector is not None:
        inputs["e"] = (1, lambda rng, size, _: metadata(rng, types[1], size, "ordered" in mnemonic))
        operands += f", %e0, {selector}"
        name += f" {selector}"
    width = 64 if types[0] == "f64" else 32
    return register_form(name, f"{mnemonic} {operands};", inputs, counts[0], blocks_for(types[0], rounds), width=width)


def fragment_sizes(shape, types):
    m, n, k = dimensions(shape)
    cells = [m * n, m * k, k * n, m * n]
    return [count * bits_of(kind) // 32 // max(32, bits_of(kind)) for count, kind in zip(cells, types)]


def integer_kinds(shapes8, shapes4):
    for shapes, pairs in [(shapes8, INT8), (shapes4, INT4)]:
        for shape, (a, b), limit in itertools.product(shapes, pairs, ["", ".satfinite"]):
            yield shape, limit, ("s32", a, b, "s32"), ""


def float_kinds(shapes16, shapes32):
    for shape in shapes16:
        yield from ((shape, "", (d, a, a, d), "") for d, a in [("f32", "f16"), ("f16", "f16"), ("f32", "bf16")])
    yield from ((shape, "", ("f32", "tf32", "tf32", "f32"), "") for shape in shapes32)


def dense_kinds():
    yield from float_kinds(["m16n8k8", "m16n8k16"], ["m16n8k4", "m16n8k8"])
    for shape, d, (a, b) in itertools.product(["m16n8k16", "m16n8k32"], ["f32", "f16"], FP8):
        yield shape, "", (d, a, b, d), ""
    for shape, rounding in itertools.product(["m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16"], ["", ".rz", ".rm", ".rp"]):
        yield shape, "", ("f64",) * 4, rounding
    yield from integer_kinds(["m8n8k16", "m16n8k16", "m16n8k32"], ["m8n8k32", "m16n8k32", "m16n8k64"])
    for shape, operation in itertools.product(["m8n8k128", "m16n8k128", "m16n8k256"], ["and", "xor"]):
        yield shape, "", ("s32", "b1", "b1", "s32"), f".{operation}.popc"


def mma_forms(rounds):
    for shape, limit, types, suffix in dense_kinds():
        mnemonic = f"mma.sync.aligned.{shape}.row.col{limit}.{'.'.join(types)}{suffix}"
        yield product_form(mnemonic, types, fragment_sizes(shape, types), rounds)
    for a, b, (d, c) in itertools.product(LAYOUTS, LAYOUTS, [("f16", "f16"), ("f32", "f16"), ("f32", "f32")]):
        types = (d, "f16", "f16", c)
        counts = [bits_of(d) // 4, 2, 2, bits_of(c) // 4]
        yield product_form(f"mma.sync.aligned.m8n8k4.{a}.{b}.{'.'.join(types)}", types, counts, rounds)


def sparse_forms(rounds):
    kinds = itertools.chain(
        float_kinds(["m16n8k16", "m16n8k32"], ["m16n8k8", "m16n8k16"]),
        (("m16n8k64", "", ("f32", a, b, "f32"), "") for a, b in FP8),
        integer_kinds(["m16n8k32", "m16n8k64"], ["m16n8k64", "m16n8k128"]),
    )
    for number, (shape, limit, types, _) in enumerate(kinds):
        counts = fragment_sizes(shape, types)
        counts[1] //= 2
        selectors = (8 if bits_of(types[1]) >= 16 else 4) // counts[1]
        for i, variant in enumerate(["sp", "sp::ordered_metadata"]):
            mnemonic = f"mma.{variant}.sync.aligned.{shape}.row.col{limit}.{'.'.join(types)}"
            yield product_form(mnemonic, types, counts, rounds, (number + i) % selectors)


def wmma_sizes(shape, types):
    counts = fragment_sizes(shape, types)
    return [counts[0], 8, 8, counts[3]] if types[1] == "f16" else counts


def wmma_kinds():
    for shape in WMMA_SHAPES:
        yield from ((shape, "", (d, "f16", "f16", c), "") for d, c in itertools.product(["f16", "f32"], repeat=2))
        yield shape, "", ("f32", "bf16", "bf16", "f32"), ""
    yield "m16n16k8", "", ("f32", "tf32", "tf32", "f32"), ""
    yield from (("m8n8k4", rounding, ("f64",) * 4, "") for rounding in ["", ".rn", ".rz", ".rm", ".rp"])
    for shape, limit, types, _ in integer_kinds(WMMA_SHAPES, ["m8n8k32"]):
        if types[1] == types[2]:
            yield shape, "", types, limit
    yield from (("m8n8k128", f".{operation}.popc", ("s32", "b1", "b1", "s32"), "") for operation in ["and", "xor"])


def wmma_product_forms(rounds):
    for shape, option, types, limit in wmma_kinds():
        spelled = ".".join(types[::3] if types[1] == "f16" else types)
        start, rounding = (option, "") if types[1] == "b1" else ("", option)
        for a, b in itertools.product(LAYOUTS, LAYOUTS) if bits_of(types[1]) >= 8 else [LAYOUTS]:
            mnemonic = f"wmma.mma{start}.sync.aligned.{a}.{b}.{shape}{rounding}.{spelled}{limit}"
            yield product_form(mnemonic, types, wmma_sizes(shape, types), rounds)


def wmma_access_form(role, shape, kind, layout, count, space):
    """Shared and generic addresses get a stride from a register, and global ones the default."""
    width, size = max(bits_of(kind), 32), 8192
    stride = "" if space == ".global" else ", %t"
    setup = f"mov.u32 %t, {1280 // bits_of(kind) if kind != 'b1' else 384}; cvta.shared.u64 %y, tile;"
    address = {".global": "%own" if role == "d" else "%image", ".shared": "tile+64", "": "%y+128"}[space]
    mnemonic = f"wmma.{'store' if role == 'd' else 'load'}.{role}.sync.aligned.{layout}.{shape}{space}.{kind}"
    if role != "d":
        body = f"{setup} {mnemonic} {vector('d', count)}, [{address}]{stride};"
        return register_form(mnemonic, body, {}, count, 1, width=width, image=(size, noise))
    body = f"{setup} {mnemonic} [{address}], {vector('a', count)}{stride}; bar.sync 0;"
    results = count if space == ".global" else size // (4 * width)
    if space == ".global":
        body += "".join(f"ld.global.b{width} %d{i}, [%out+{4 * width * i}];" for i in range(results))
    else:
        body += f"mad.lo.u32 %t, %lane, {width // 8}, %tile;"
        body += "".join(f"ld.shared.b{width} %d{i}, [%t+{4 * width * i}];" for i in range(results))
    return register_form(mnemonic, body, {"a": (count, noise)}, results, 1, width=width, image=(size, noise))


def wmma_access_forms(_):
    fragments = {
        (role, shape, types[i]): wmma_sizes(shape, types)[i]
        for shape, _, types, _ in wmma_kinds()
        for i, role in enumerate("dabc")
    }
    spaces = itertools.cycle([".global", ".shared", ""])
    for (role, shape, kind), count in fragments.items():
        for layout in LAYOUTS if bits_of(kind) >= 8 else [LAYOUTS["ab".index(role)]]:
            yield wmma_access_form(role, shape, kind, layout, count, next(spaces))


def descriptor(register, start, leading, stride, swizzle=0, base=0):
    fields = leading >> 4 << 16 | stride >> 4 << 32 | base << 49 | {0: 0, 128: 1, 64: 2, 32: 3}[swizzle] << 62
    return (
        f"add.u32 %t, %tile, {start}; bfe.u32 %t, %t, 4, 14; cvt.u64.u32 {register}, %t;"
        f"or.b64 {register}, {register}, {fields:#x};"
    )


def wgmma_form(mnemonic, types, a, b, tail, blocks, sizes):
    """`a` and `b` are descriptors' fields, or None for an A in registers. `sizes` are their parts of the image."""
    total, a_kind, b_kind = types
    n = int(re.search(r"m64n(\d+)", mnemonic)[1])
    count = n * bits_of(total) // 64
    make_a, make_b = filler(a_kind, "a", a_kind, total), filler(b_kind, "b", a_kind, total)
    inputs = {"d": (count, filler(total, "c", a_kind, total))}
    if not a:
        inputs["a"] = (4, make_a)
    if ".sp" in mnemonic:
        inputs["e"] = (1, lambda rng, size, _: metadata(rng, a_kind, size, True))
    body = f"""{descriptor("%x", *a) if a else ""} {descriptor("%y", sizes[0] + b[0], *b[1:])}
        setp.ne.u32 %p, %block, 12;
        wgmma.fence.sync.aligned;
        {mnemonic} {vector("d", count)}, {"%x" if a else vector("a", 4)}, %y, {tail};
        wgmma.commit_group.sync.aligned;
        wgmma.wait_group.sync.aligned 0;"""
    image = (sum(sizes), lambda rng, _, block: make_a(rng, sizes[0], block) + make_b(rng, sizes[1], block))
    return register_form(f"{mnemonic} {a} {b} {tail}", body, inputs, count, blocks, threads=128, image=image)


def wgmma_kinds():
    yield from ((16, (d, a, a), "") for d, a in [("f32", "f16"), ("f16", "f16"), ("f32", "bf16")])
    yield 8, ("f32", "tf32", "tf32"), ""
    yield from ((32, (d, a, b), "") for d in ["f32", "f16"] for a, b in FP8)
    yield from ((32, ("s32", a, b), limit) for a, b in INT8 for limit in ["", ".satfinite"])
    yield 256, ("s32", "b1", "b1"), ".and.popc"


def wgmma_arithmetic_forms(rounds):
    for (k, types, suffix), sparse, in_registers in itertools.product(wgmma_kinds(), ["", ".sp"], [False, True]):
        if sparse and types[1] == "b1":
            continue
        tail = f"%e0, {int(in_registers and k <= 16)}, %p" if sparse else "%p"
        if types[0] != "s32":
            tail += ", -1, 1" if in_registers else ", 1, -1" if sparse else ", 1, 1"
        if k == 16:
            tail += ", 0" if in_registers else ", 0, 0"
        shape = f"m64n8k{2 * k if sparse else k}"
        mnemonic = f"wgmma.mma_async{sparse}.sync.aligned.{shape}.{'.'.join(types)}{suffix}"
        a = None if in_registers else (0, 128, 256)
        yield wgmma_form(mnemonic, types, a, (0, 128, 512), tail, blocks_for(types[0], rounds) + 2, (2048, 512))


def wgmma_layout_forms(_):
    """Starts within a swizzle pattern, as a loop over K has, and patterns that do not start on their boundary."""
    types = ("f32", "f16", "f16")
    places = [(0, 0), (32, 0), (128, 0), (384, 3), (656, 5)]
    for swizzle, transposes, (start, base) in itertools.product([0, 32, 64, 128], [0, 1], places):
        fields = (start, 2048, 1024, swizzle, base) if swizzle else (start, 1040, 144, 0, base)
        mnemonic = "wgmma.mma_async.sync.aligned.m64n72k16.f32.f16.f16"
        yield wgmma_form(mnemonic, types, fields, fields, f"1, 1, 1, {transposes}, {transposes}", 1, (12288, 12288))
        if not start:
            mnemonic = "wgmma.mma_async.sp.sync.aligned.m64n24k32.f32.f16.f16"
            tail = f"%e0, 1, 1, 1, 1, {transposes}, {transposes}"
            yield wgmma_form(mnemonic, types, fields, fields, tail, 1, (12288, 12288))
    for (k, types, suffix), swizzle in zip(wgmma_kinds(), itertools.cycle([128, 64, 32])):
        tail = "0" if types[0] == "s32" else "1, -1, -1, 1, 0" if k == 16 else "1, -1, -1"
        fields = (0, 1024, 8 * swizzle, swizzle)
        n = 256 if swizzle == 32 else 48
        mnemonic = f"wgmma.mma_async.sync.aligned.m64n{n}k{k}.{'.'.join(types)}{suffix}"
        yield wgmma_form(mnemonic, types, fields, fields, tail, 1, (8192, 8192))


def movement_forms(_):
    """Each lane names a row of its own, out of order."""
    row = "mul.lo.u32 %t, %lane, 13; and.b32 %t, %t, 31; mad.lo.u32 %t, %t, 32, %tile; cvt.u64.u32 %x, %t;"
    row += "cvta.shared.u64 %x, %x;"
    dump = "bar.sync 0; mad.lo.u32 %t, %lane, 4, %tile;" + "".join(
        f"ld.shared.b32 %d{i}, [%t+{128 * i}];" for i in range(8)
    )
    for count, turn, (space, at) in itertools.product([1, 2, 4], ["", ".trans"], [(".shared", "%t+16"), ("", "%x")]):
        suffix = f"matrix.sync.aligned.m8n8.x{count}{turn}{space}.b16"
        load, store = f"ld{suffix} {vector('d', count)}, [{at}];", f"st{suffix} [{at}], {vector('a', count)};"
        yield register_form(f"ld{suffix}", row + load, {}, count, 1, image=(1024, noise))
        yield register_form(f"st{suffix}", row + store + dump, {"a": (count, noise)}, 8, 1, image=(1024, noise))
    mnemonic = "movmatrix.sync.aligned.m8n8.trans.b16"
    yield register_form(mnemonic, f"{mnemonic} %d0, %a0;", {"a": (1, noise)}, 1, 1, threads=96)


def all_forms(rounds):
    """`rounds` says how many times each form goes through the regimes."""
    families = [movement_forms, mma_forms, sparse_forms, wmma_product_forms, wmma_access_forms]
    for family in [*families, wgmma_arithmetic_forms, wgmma_layout_forms]:
        yield from family(rounds)
