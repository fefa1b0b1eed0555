"""Runs seeded random texture and surface instructions through libcuda.so.1, and prints a digest of each one's results.

On a GPU it makes the recordings that the tests compare the simulator with:

    python3 tests/texture/record.py cases 800 > tests/texture/h100-cases.txt
    python3 tests/texture/record.py levels 96 > tests/texture/h100-levels.txt

`raw` in place of `cases` prints each case's description and every result.
"""

import hashlib
import random
import struct
import sys

import images
from images import POSITIONS, Image, client, cuda, must

LANES = 64
RESULTS = "{r0, r1, r2, r3}"
AXES = {"1d": 1, "a1d": 1, "2d": 2, "a2d": 2, "3d": 3, "cube": 3, "acube": 3}
ODD_FLOATS = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    1e-40,
    -1e-40,
    1.2e-38,
    -1e-9,
    3e9,
    -8388609.0,
    3e38,
    *map(float, ["inf", "-inf", "nan"]),
]
ODD_HALVES = [0, 0x8000, 1, 0x83FF, 0x400, 0x7C00, 0xFC00, 0x7E00, 0xFD01, 0x7BFF, 0x3C00]


def vector(name, geometry):
    return "{" + ", ".join(f"{name}{min(i, 2)}" for i in range([1, 2, 4][AXES[geometry] - 1])) + "}"


def random_image(rng, kind, may_have_levels):
    side, height, layers = rng.choice([1, 2, 5, 8, 13]), rng.choice([1, 3, 4, 9]), rng.choice([1, 2, 3])
    width = rng.choice([side, side, 37, 300])
    size = {"1d": (width, 1, 1), "2d": (width, height, 1), "3d": (side, height, layers * 2), "a1d": (width, 1, layers)}
    size |= {"a2d": (side, height, layers), "cube": (side, side, 6), "acube": (side, side, 6 * layers)}
    size |= {"linear": size["1d"], "pitched": size["2d"]}
    levels = min(rng.choice([2, 3, 9]), size[kind][0].bit_length()) if may_have_levels and kind in AXES else 1
    return Image(kind, size[kind], rng.choice([*images.FORMATS, "f32", "f32", "u8"]), rng.choice([1, 2, 4]), levels)


def filler(rng, image):
    """Floats are random bits, or of similar size, or those among zeros, infinities and the like."""
    style = rng.choice(["bits", "similar", "odd"]) if image.format[0] == "f" else "bits"
    if style == "bits" and not (image.format[0] == "f" and image.kind == "3d" and image.levels > 1):
        return lambda level, count: rng.randbytes(count)
    letter = "f" if image.format == "f32" else "e"
    pool = [struct.pack(letter, rng.uniform(-4, 4)) for _ in range(61)]
    if style == "odd":
        pool += (
            [struct.pack("f", x) for x in ODD_FLOATS] if letter == "f" else [struct.pack("H", x) for x in ODD_HALVES]
        )
    return lambda level, count: b"".join(rng.choices(pool, k=count // len(pool[0])))


def coordinate(rng, size, normalized):
    """Anywhere, or at the edge of a texel or of a step of the filter's weight, to within a rounding."""
    style = rng.random()
    if style < 0.04:
        return rng.choice(ODD_FLOATS)
    at = size * (rng.random() if rng.random() < 0.7 else rng.uniform(-2.5, 3.5))
    if style < 0.5:
        steps = 2 if style < 0.25 else 512
        at = round(at * steps) / steps * (1 + rng.choice([0, 0, 1.2e-7, -1.2e-7]))
    return at / size if normalized else at


def position(rng, image, normalized, integer):
    layer = rng.choice([0, 1, 2, 3, 70000]) if image.kind[0] == "a" else 0
    if integer:
        return struct.pack("4i", *(rng.randint(-1, side) for side in image.size), layer)
    if "cube" in image.kind:
        return struct.pack("3fi", *(rng.choice([rng.uniform(-1, 1)] * 9 + [0, 1, -1]) for _ in range(3)), layer)
    return struct.pack("3fi", *(coordinate(rng, side, normalized) for side in image.size), layer)


def random_sampler(rng, image, interpolates):
    normalized = image.levels > 1 or rng.random() < 0.5
    flags = images.NORMALIZED * normalized | rng.choice([0, 0, 0, images.AS_INTEGER, images.SRGB])
    if "cube" in image.kind and interpolates and rng.random() < 0.5:
        flags |= images.SEAMLESS
    return {
        "modes": [rng.randrange(4) for _ in range(3)],
        "filters": (interpolates, image.levels > 1 and rng.random() < 0.7),
        "flags": flags | images.EXACT_TRILINEAR,
        "detail": rng.choice([(0, 0, 99), (rng.uniform(-1, 1), rng.random(), rng.uniform(1, 4))]),
        "border": struct.pack("4f", *(rng.uniform(-1.2, 1.2) for _ in range(4))),
    }


def fetch_instruction(rng, geometry, form, integer):
    operands = f"[t, {POSITIONS[geometry]}]" + ", l" * (form == "level")
    if "cube" not in geometry and rng.random() < 0.2:
        operands += ", " + vector("e", geometry)
    if form == "gather":
        return f"tld4.{rng.choice('rgba')}.{geometry}.v4.f32.f32 {RESULTS}, {operands}"
    if form == "halves":
        return f"tex.{geometry}.v2.f16x2.f32 {{r0, r1}}, {operands}"
    types = "u32.s32" if integer else "f32.f32"
    return f"tex{'.level' * (form == 'level')}.{geometry}.v4.{types} {RESULTS}, {operands}"


def fetch_case(rng):
    kind = rng.choice([*AXES, "2d", "2d", "2d", "pitched", "linear"])
    geometry = {"linear": "1d", "pitched": "2d"}.get(kind, kind)
    forms = ["base"] * 4 + ["level"] * 2 + ["halves"] + ["gather"] * (AXES[geometry] == 2 or "cube" in kind)
    form = "base" if kind == "linear" else rng.choice(forms)
    integer = kind == "linear" or (form == "base" and "cube" not in kind and rng.random() < 0.1)
    image = random_image(rng, kind, may_have_levels=form == "level")
    sampler = random_sampler(rng, image, interpolates=form != "gather" and rng.random() < 0.7)
    instruction = fetch_instruction(rng, geometry, form, integer)
    lanes = [
        position(rng, image, sampler["flags"] & images.NORMALIZED, integer)
        + struct.pack("12xf16x3i", rng.uniform(-0.5, image.levels), *rng.choices(range(-8, 8), k=3))
        for _ in range(LANES)
    ]
    handle = images.texture(image.create(filler(rng, image)), **sampler)
    results = images.run(instruction, handle, lanes)
    must(cuda.cuTexObjectDestroy(handle))
    image.destroy()
    return f"{instruction} {image} {sampler}", results


def surface_instruction(rng, image, operation):
    """Returns it with the bytes that it moves, and those that one step in x stands for."""
    mode, target = rng.choice(["clamp", "zero"]), f"[t, {POSITIONS[image.kind]}]"
    if operation == "sured":
        form = rng.choice(["b.add.G.u32", "b.min.G.s32", "b.max.G.u32", "b.and.G.b32", "b.or.G.b32", "p.max.G.b32"])
        return f"sured.{form.replace('G', image.kind)}.{mode} {target}, y0", 4, 4 if form[0] == "p" else 1
    if operation == "format":
        return f"sust.p.{image.kind}.v4.b32.{mode} {target}, {{y0, y1, y2, y3}}", image.texel_bytes, image.texel_bytes
    shapes = [
        ("b8", "{h0}", 1),
        ("v2.b16", "{h0, h1}", 4),
        ("b32", "{r0}", 4),
        ("b64", "{w0}", 8),
        ("v4.b32", RESULTS, 16),
    ]
    shape, values, size = rng.choice([shape for shape in shapes if shape[2] <= image.extent()[0]])
    if operation == "sust":
        prepare = "mov.b32 {h0, h1}, y0; mov.b64 w0, {y0, y1}"
        return f"{prepare}; sust.b.{image.kind}.{shape}.{mode} {target}, {values.replace('r', 'y')}", size, 1
    finish = {"b8": "; cvt.u32.u16 r0, h0", "v2.b16": "; mov.b32 r0, {h0, h1}", "b64": "; mov.b64 {r0, r1}, w0"}
    return f"suld.b.{image.kind}.{shape}.{mode} {values}, {target}{finish.get(shape, '')}", size, 1


def surface_case(rng):
    operation = rng.choice(["suld", "suld", "sust", "sust", "format", "sured"])
    image = random_image(
        rng, rng.choice(["1d", "2d", "3d"] + ["a1d", "a2d"] * (operation[:4] in ("suld", "sust"))), False
    )
    if operation == "sured":
        image.format, image.channels = rng.choice(["u32", "s32"]), 1
    instruction, size, step = surface_instruction(rng, image, operation)
    row, height, depth = image.extent()
    lanes, stored = [], {}
    for _ in range(LANES):
        x, y, z = rng.randint(-1, row // size), rng.randint(-1, height), rng.randint(-(image.kind == "3d"), depth)
        # Lanes that may reach the same place store the same values, as their order is not defined.
        place = tuple(min(max(at, 0), end - 1) for at, end in ((x, row // size), (y, height), (z, depth)))
        values = struct.pack("4i", *(rng.getrandbits(32) - 2**31 >> rng.choice([0, 0, 15, 23]) for _ in range(4)))
        values = values if operation == "sured" else stored.setdefault(place, values)
        lanes.append(struct.pack("4i16x", x * size // step, y, z, z) + values)
    handle = images.surface(image.create(filler(rng, image), for_surface=True))
    results = images.run(instruction, handle, lanes) + image.read()
    must(cuda.cuSurfObjectDestroy(handle))
    image.destroy()
    return f"{instruction} {image}", results


def query_case(rng):
    kind = rng.choice([*AXES, "linear", "pitched"])
    query = rng.choice(["txq", "txq.level", "suq"] if kind in AXES else ["txq"])
    image = random_image(rng, kind, may_have_levels=query != "suq")
    resource = image.create(filler(rng, image), for_surface=query == "suq")
    handle = images.surface(resource) if query == "suq" else images.texture(resource, flags=images.NORMALIZED)
    level = ", l" * (query == "txq.level")
    instruction = "; ".join(
        f"{query}.{side}.b32 r{i}, [t]{level}" for i, side in enumerate(["width", "height", "depth"])
    )
    return f"{instruction} {image}", images.run(instruction, handle, [struct.pack("28xi", i) for i in range(5)])


def run_case(seed):
    rng = random.Random(seed)
    return rng.choices([fetch_case, surface_case, query_case], [20, 4, 1])[0](rng)


def chosen_levels(geometry, count):
    """The level of detail that tex.grad chooses, in 256ths: each level's texels hold its number."""
    rng = random.Random(geometry)
    size = {"1d": (100, 1, 1), "2d": (100, 37, 1), "3d": (32, 20, 9), "cube": (64, 64, 6)}[geometry]
    resource = Image(geometry, size, levels=6).create(lambda level, count: struct.pack("f", level) * (count // 4))
    handle = images.texture(resource, filters=(1, 1), flags=images.NORMALIZED | images.EXACT_TRILINEAR)
    gradients = f"{vector('x', geometry)}, {vector('y', geometry)}"
    instruction = f"tex.grad.{geometry}.v4.f32.f32 {RESULTS}, [t, {POSITIONS[geometry]}], {gradients}"
    lanes = [struct.pack("3f4x3f4x3f", 0.3, 0.4, 1, *(rng.uniform(-0.2, 0.2) for _ in range(6))) for _ in range(count)]
    return [round(256 * level) for level in memoryview(images.run(instruction, handle, lanes)).cast("f")[::4]]


if __name__ == "__main__":
    what, count = sys.argv[1], int(sys.argv[2])
    client.start()
    if what == "levels":
        for geometry in ["1d", "2d", "3d", "cube"]:
            print(geometry, *chosen_levels(geometry, count))
    else:
        for seed in range(count):
            description, results = run_case(seed)
            print(seed, f"{results.hex()} {description}" if what == "raw" else hashlib.sha256(results).hexdigest()[:12])
