"""Seeded matrix elements. Each warp gets one of several regimes, which aim at one part of the arithmetic each."""

import array
import functools
import random

FORMATS = {"e4m3": (4, 3), "e5m2": (5, 2), "f16": (5, 10), "bf16": (8, 7), "tf32": (8, 23), "f32": (8, 23)}
FORMATS["f64"] = (11, 52)
REGIMES = ["plain", "spread", "cancelling", "wild", "tiny", "huge", "sparse", "special", "lopsided", "zeros", "faint"]
POOL = 400


def bits_of(kind):
    return 1 + sum(FORMATS[kind]) if kind in FORMATS else int(kind[1:])


def bias_of(kind):
    return 2 ** (FORMATS[kind][0] - 1) - 1


def exponent_window(regime, role, factor, total):
    """The centre and reach of the exponents of a, b or c, when `factor` is multiplied and summed into `total`."""
    limit = min(2 * bias_of(factor), bias_of(total))
    if regime == "lopsided":
        return {"a": -bias_of(factor), "b": bias_of(factor) - 4, "c": -8}[role], 3
    product = {"tiny": -limit - 4, "faint": -limit - FORMATS[total][1] + 4, "huge": limit - 4}.get(regime, 0)
    reach = {"plain": 2, "cancelling": 0, "spread": 7, "wild": bias_of(factor), "sparse": 14}.get(regime, 3)
    return (product, 2 * reach) if role == "c" else (product // 2, reach)


def random_float(rng, kind, regime, centre, reach):
    exponent_bits, fraction_bits = FORMATS[kind]
    top, ones = 2**exponent_bits - 1, 2**fraction_bits - 1
    exponent = bias_of(kind) + centre + rng.randint(-reach, reach)
    fraction = rng.getrandbits(fraction_bits)
    if regime == "cancelling":
        exponent -= rng.choice([0, 0, rng.randrange(26)])
        fraction = rng.choice([0, 0, 0, 1, ones])
    if exponent < 1:
        exponent, fraction = 0, (ones + 1 + fraction) >> min(1 - exponent, fraction_bits)
    exponent = min(exponent, top - 1)
    if rng.random() < {"sparse": 0.6, "zeros": 0.93, "tiny": 0.3, "faint": 0.3, "special": 0.1}.get(regime, 0):
        exponent = fraction = 0
    if regime == "special" and rng.random() < 0.03:
        exponent, fraction = top, rng.choice([0, 0, 0, 0, 0, 1, ones, fraction])
    return (rng.getrandbits(1) << exponent_bits | exponent) << fraction_bits | fraction


def random_sum(rng):
    """Many are close enough to a limit to overflow on the way."""
    near = rng.randrange(1 << rng.randrange(19))
    return rng.choice([rng.getrandbits(32), near, 2**31 - 1 - near, 2**31 + near])


@functools.lru_cache(maxsize=None)
def pool(kind, regime, role, window, seed):
    rng = random.Random(f"{kind} {regime} {role} {seed}")
    if kind not in FORMATS:
        return [random_sum(rng) for _ in range(POOL)]
    values = [random_float(rng, kind, regime, *window) for _ in range(POOL)]
    if regime == "zeros":  # so that some sums have only negative zeros in them
        sign = 1 << bits_of(kind) - 1
        return [value & ~sign if role == "b" else value | sign for value in values]
    return values


def elements(rng, kind, size, role, factor, total, number):
    """`size` bytes of elements for the warp or block with this number."""
    if kind not in FORMATS and role != "c":
        return rng.randbytes(size)
    seed, index = divmod(number, len(REGIMES))
    window = exponent_window(REGIMES[index], role, factor, total) if kind in FORMATS else None
    values = rng.choices(pool(kind, REGIMES[index], role, window, seed), k=8 * size // bits_of(kind))
    return array.array({8: "B", 16: "H", 32: "I", 64: "Q"}[bits_of(kind)], values).tobytes()


def metadata(rng, kind, size, is_ordered):
    """Each four bits say which two of four places a sparse row fills."""
    pairs = [low | high << 2 for low in range(4) for high in range(4) if low < high or (low > high and not is_ordered)]
    nibbles = [0b0100, 0b1110] if kind == "tf32" else pairs
    return bytes(rng.choices([low | high << 4 for low in nibbles for high in nibbles], k=size))
