#!/usr/bin/env python3
"""Writes the examples' data files. It computes them in plain Python and never runs the simulator."""

from __future__ import annotations

import argparse
import itertools
import math
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

WORD = 2**64
DTYPES = {"f": "<f4", "I": "<u4", "B": "|u1"}


def npy(code: str, values: Sequence[float]) -> bytes:
    """A one-dimensional .npy file of elements with this struct code."""
    header = f"{{'descr': '{DTYPES[code]}', 'fortran_order': False, 'shape': ({len(values)},), }}"
    return (
        b"\x93NUMPY\x01\x00v\x00" + header.ljust(117).encode() + b"\n" + struct.pack(f"<{len(values)}{code}", *values)
    )


def iota(count: int, low: int, high: int) -> list[int]:
    return [low + i % (high - low + 1) for i in range(count)]


def random_words(count: int, seed: int) -> Iterator[int]:
    """The generator behind `fill: random`, as docs/launch-files.md defines it."""
    state = seed
    for _ in range(count):
        state = (state + 0x9E3779B97F4A7C15) % WORD
        word = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % WORD
        word = (word ^ word >> 27) * 0x94D049BB133111EB % WORD
        yield word ^ word >> 31


def random_integers(count: int, seed: int, low: int, high: int) -> list[int]:
    return [low + word * (high - low + 1) // WORD for word in random_words(count, seed)]


def random_floats(count: int, seed: int) -> list[float]:
    return [(word >> 40) / 2**24 for word in random_words(count, seed)]


def f32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def one_period(values: list[int], period: int) -> list[int]:
    """What a `cyclic: true` expectation needs to hold."""
    if values[period:] != values[:-period]:
        raise ValueError(f"the values do not repeat after {period}")
    return values[:period]


def matmul() -> list[int]:
    n = 192
    a, b = iota(n * n, -18, 18), iota(n * n, -100, 110)
    rows, columns = [a[i * n : (i + 1) * n] for i in range(n)], [b[i::n] for i in range(n)]
    return one_period([sum(x * y for x, y in zip(row, column)) for row in rows for column in columns], 37 * n)


def transpose() -> list[int]:
    n = 512
    matrix = iota(n * n, 0, 1386)
    return one_period([value for column in range(n) for value in matrix[column::n]], 1387)


def block_sums() -> list[int]:
    values = random_integers(65536, 1, 0, 999)
    return [sum(values[start : start + 256]) for start in range(0, len(values), 256)]


def histogram() -> list[int]:
    data = bytes(random_integers(131072, 2, 0, 255))
    return [data.count(value) for value in range(256)]


def escape_time(real: float, imaginary: float, limit: int) -> int:
    x = y = 0.0
    for count in range(limit):
        xx, yy, xy = f32(x * x), f32(y * y), f32(x * y)
        if f32(xx + yy) > 4:
            return count
        x, y = f32(f32(xx - yy) + real), f32(2 * xy + imaginary)
    return limit


def mandelbrot() -> list[int]:
    return [escape_time(-2.25 + column / 64, -1.25 + row / 64, 200) for row in range(160) for column in range(192)]


def nbody() -> list[float]:
    values = random_floats(4096, 3)
    bodies = [values[i : i + 4] for i in range(0, len(values), 4)]
    accelerations = []
    for own_x, own_y, own_z, _ in bodies:
        sum_x = sum_y = sum_z = 0.0
        for x, y, z, mass in bodies:
            dx, dy, dz = x - own_x, y - own_y, z - own_z
            squared = dx * dx + dy * dy + dz * dz + 0.01
            pull = 0.001 * mass / (squared * math.sqrt(squared))
            sum_x, sum_y, sum_z = sum_x + dx * pull, sum_y + dy * pull, sum_z + dz * pull
        accelerations += [sum_x, sum_y, sum_z, 0.0]
    return accelerations


def stencil() -> list[float]:
    width, height = 128, 64
    plate = [float(value) for value in iota(width * height, 0, 100)]
    for _ in range(2):
        old = plate.copy()
        for y, x in itertools.product(range(1, height - 1), range(1, width - 1)):
            i = y * width + x
            plate[i] = (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]) / 4
    return plate


def convolve(period: list[int]) -> list[int]:
    weights = [1, 2, 4, 8, 16, -7, 5, -3, 1]
    return [
        sum(weight * period[(i + len(weights) - 1 - tap) % len(period)] for tap, weight in enumerate(weights))
        for i in range(len(period))
    ]


def fibonacci(count: int) -> list[int]:
    numbers = [0, 1]
    while len(numbers) < count:
        numbers.append(numbers[-1] + numbers[-2])
    return numbers


def stir(i: int, x: int) -> int:
    for turn in range(64):
        x = [(x ^ x >> 7) + 1, (x + (x << 3)) ^ turn, (x ^ x << 5) - 3, x - (x >> 9) + turn][i % 4] % 2**32
    return x


def rolls() -> list[int]:
    totals = [0] * 32
    for state in random_integers(3840, 6, 0, 2**32 - 1):
        for _ in range(48):
            state = (state * 1664525 + 1013904223) % 2**32
            totals[state >> 27] += 1
    return totals


def shade() -> list[float]:
    table, shades = [99 * value for value in random_floats(2048, 8)], []
    for i in range(4096):
        x = i + sum(table[i % 32 :: 32])
        for _ in range(48):
            x = x * 0.999 + 0.25
        for _ in range(96):
            x = min(x * 1.01, 1e6) if i // 32 % 2 else abs(x * 0.99 - 3)
        shades.append(x)
    return shades


def lab_files() -> dict[str, bytes]:
    return {
        "labs/1-divergence/data.npy": npy("I", [stir(i, x) for i, x in enumerate(iota(4 * 251, 1000, 1250))]),
        "labs/2-coalescing/y.npy": npy("f", [2 * x + 1 for x in range(251)]),
        "labs/3-bank-conflicts/totals.npy": npy("I", rolls()),
        "labs/4-occupancy/out.npy": npy("f", [i ^ 1023 for i in range(3072)]),
        "labs/5-reduction/total.npy": npy("I", [sum(random_integers(32768, 7, 0, 999))]),
        "labs/6-three-chips/out.npy": npy("f", shade()),
    }


def data_files() -> dict[str, bytes]:
    signal = random_integers(1009, 5, -500, 500)
    return {
        "convolution/filtered.npy": npy("f", convolve(signal)),
        "convolution/signal.npy": npy("f", signal),
        "histogram/bins.npy": npy("I", histogram()),
        **lab_files(),
        "mandelbrot/iterations.npy": npy("B", mandelbrot()),
        "matmul/c.npy": npy("f", matmul()),
        "nbody/accelerations.npy": npy("f", nbody()),
        "recursion/numbers.npy": npy("I", fibonacci(16)),
        "reduce/sums.npy": npy("I", block_sums()),
        "saxpy/y.npy": npy("f", [2 * x + 1 for x in range(1000)]),
        "scan/data.npy": npy("I", list(itertools.accumulate(random_integers(8192, 4, 0, 99)))),
        "stencil/plate.npy": npy("f", stencil()),
        "transpose/out.npy": npy("f", transpose()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the examples' folders are, or are to be made")
    folder = parser.parse_args().folder
    for name, content in data_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    main()
