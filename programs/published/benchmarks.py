"""How each published figure was launched, at a size that can be simulated.

A benchmark takes the chip, a size and the words of the figure's name, and returns its variants.
The work that they do grows with the size, unless the original launch is small enough.
"""

from collections.abc import Callable
from dataclasses import dataclass

import chains

MIB = 1 << 20
BYTES_OF = {"f32": 4, "f64": 8, "s32": 4}
GB_PER_SECOND = "GB/s"
GOPS = "Gop/s"
MILLION_CELLS = "Mcell/s"
PER_CLOCK = "per clock"
CYCLES = "cycles"


@dataclass(frozen=True)
class Chip:
    sms: int
    threads_per_sm: int
    mhz: int
    resident_blocks: Callable[[str, str], int]  # of 256 threads on one SM, given a program and a kernel

    def wave(self) -> int:
        """The blocks of 256 that fill its warp slots."""
        return self.sms * (self.threads_per_sm // 256)


@dataclass(frozen=True)
class Launch:
    program: str  # a .cu file's stem, or PTX text
    kernel: str
    grid: int | list[int]
    block: int | list[int]
    buffers: dict[str, int]  # bytes; their addresses are the first arguments
    work: float
    arguments: tuple[int, ...] = ()
    unit: str = GB_PER_SECOND
    on_one_sm: bool = False  # it uses nothing that SMs share, so one stands for all and `work` is the chip's
    is_whole: bool = False  # time all of it: it is the original launch, or too long for its ends to matter
    links: int = 0  # cells that chains.py's `link` must write first


def babelstream(chip: Chip, size: int, kind: str, block: str) -> list[Launch]:
    arrays, array_bytes = "abc"[: 3 if kind == "triad" else 2], 3 * MIB * size
    buffers = dict.fromkeys(arrays, array_bytes)
    grid = array_bytes // 8 // int(block)
    return [Launch("streaming", f"stream_{kind}", grid, int(block), buffers, len(arrays) * array_bytes)]


def clpeak_read(chip: Chip, size: int, width: str) -> list[Launch]:
    """The first groups of a launch on 256 MiB, enough to fill the chip."""
    groups, vector_bytes, buffer_bytes = chip.wave() * size, 4 * int(width), 256 * MIB
    work = groups * 256 * 16 * vector_bytes
    buffers = {"sums": groups * 256 * 4, "vectors": max(buffer_bytes, work)}
    apart = [(16 * 256, 256), (256, buffers["vectors"] // vector_bytes // 16)]
    kernel, is_long = f"add_vectors_{width}", vector_bytes > 16
    return [Launch("streaming", kernel, groups, 256, buffers, work, steps, is_whole=is_long) for steps in apart]


def clpeak_mad(chip: Chip, size: int, kind: str, width: str) -> list[Launch]:
    groups = 24 * size
    buffers, work = {"results": groups * 256 * 8}, chip.sms * groups * 256 * 2048 * 2
    return [Launch("onchip", f"multiply_add_{kind}_{width}", groups, 256, buffers, work, (1,), GOPS, on_one_sm=True)]


def mixbench(chip: Chip, size: int, kind: str, squarings: str) -> list[Launch]:
    """Whole waves, since a launch that ends with part of one leaves SMs idle."""
    kernel = f"mix_{kind}_{squarings}"
    blocks = chip.sms * chip.resident_blocks("streaming", kernel) * size
    work = blocks * 256 * 32 * BYTES_OF[kind]
    return [Launch("streaming", kernel, blocks, 256, {"elements": work}, work, (1,))]


@dataclass(frozen=True)
class ShocVersion:
    threads: int
    words_apart: int  # where strided threads start
    shared_words: int
    blocks: tuple[int, ...]
    trips_per_line: int  # of a strided thread, on the chips that ran it

    def walk(self, size: int, pattern: str, direction: str) -> list[Launch]:
        words, buffers = 16 * MIB, {"sums": self.threads * 4}
        trips = size * {"coalesced": 2, "strided": self.trips_per_line, "shared": 8}[pattern]
        arguments: tuple[int, ...] = (trips,)
        if pattern == "shared":
            kernel = f"shared_{direction}_{self.shared_words}"
        else:
            step, apart = (self.threads, 1) if pattern == "coalesced" else (1, self.words_apart)
            kernel, arguments, buffers["words"] = f"global_{direction}_{step}", (words, apart, trips), 4 * words
        work, is_long = self.threads * trips * 16 * 4, pattern == "strided"
        return [
            Launch("walks", kernel, self.threads // block, block, buffers, work, arguments, is_whole=is_long)
            for block in self.blocks
        ]


def shoc_cuda(chip: Chip, size: int, pattern: str, direction: str) -> list[Launch]:
    return ShocVersion(32768, 512, 2048, (32, 64, 128, 256, 512), 2).walk(size, pattern, direction)


def shoc_opencl(chip: Chip, size: int, pattern: str, direction: str) -> list[Launch]:
    """AMD's driver allows groups of 256 and 32 KiB of local memory, of which the test takes half."""
    return ShocVersion(5 * 256 * chip.sms, 1024, 4096, (32, 64, 128, 256), 1).walk(size, pattern, direction)


def shoc_reduction(chip: Chip, size: int) -> list[Launch]:
    work = 4 * MIB * size
    return [Launch("walks", "reduce", 64, 256, {"sums": 64 * 4, "words": work}, work, (work // 4,))]


def tile_copy(chip: Chip, size: int, kind: str) -> list[Launch]:
    buffers = {"to": 4 * MIB, "from": 4 * MIB}
    return [Launch("streaming", f"tile_copy_{kind}", [32, 32], [32, 8], buffers, 8 * MIB, is_whole=True)]


def shared_swaps(chip: Chip, size: int, bits: str) -> list[Launch]:
    blocks, trips = 24, 16 * size
    buffers, work = {"results": blocks * 256 * 8}, chip.sms * blocks * 256 * trips * 20 * int(bits) // 8
    return [Launch("onchip", f"swap_slots_{bits}", blocks, 256, buffers, work, (trips,), on_one_sm=True)]


def repeated_reads(chip: Chip, size: int, kib: str) -> list[Launch]:
    blocks, words, trips = chip.wave(), int(kib) * 256, 2 * size
    kernel = f"reread_{words // (blocks * 256)}"
    return [Launch("onchip", kernel, blocks, 256, {"words": 4 * words}, blocks * 256 * trips * 64 * 4, (trips,))]


def constant_reads(chip: Chip, size: int) -> list[Launch]:
    blocks = 12 * size
    work = chip.sms * blocks * 256 * 1024 * 4
    return [Launch("onchip", "read_constants", blocks, 256, {"results": 4 * blocks}, work, on_one_sm=True)]


def independent_fma(chip: Chip, size: int) -> list[Launch]:
    blocks, trips = 8, 4 * size
    buffers, work = {"results": blocks * 256 * 4}, blocks * 256 * trips * 512
    return [Launch("onchip", "independent_fma", blocks, 256, buffers, work, (trips,), PER_CLOCK, on_one_sm=True)]


def shared_loads(chip: Chip, size: int) -> list[Launch]:
    """The figure is for one SM."""
    blocks, trips = 8, 32 * size
    buffers, work = {"results": blocks * 256 * 4}, blocks * 256 * trips * 16 * 8
    return [Launch("onchip", "load_shared", blocks, 256, buffers, work, (trips,), on_one_sm=True)]


def wide_reads(chip: Chip, size: int, path: str) -> list[Launch]:
    trips = 24 * size
    work = 26 * 512 * trips * 16
    return [Launch("streaming", f"read_wide_{path}", 26, 512, {"sums": 26 * 512 * 4, "vectors": work}, work, (trips,))]


def lattice_boltzmann(chip: Chip, size: int) -> list[Launch]:
    """The first planes of a 256 x 256 x 256 lattice, in groups of 64."""
    lattice, cells = 256**3, 256**2 * size
    buffers = {"populations": 19 * 4 * lattice, "is_solid": lattice}
    return [Launch("streaming", "lattice_step", cells // 64, 64, buffers, cells, (1,), MILLION_CELLS)]


def latency(chip: Chip, size: int, kind: str) -> list[Launch]:
    steps = 48 * size
    program, buffers = chains.HEAD + chains.chain(kind, steps), {"cells": steps * chains.LINK_BYTES}
    links = steps if kind == "dram" else 0
    return [Launch(program, f"chain_{steps}", 1, 1, buffers, steps, unit=CYCLES, links=links)]


def launches(figure: str, chip: Chip, size: int) -> list[Launch]:
    name, *words = figure.split()
    benchmark: Callable[..., list[Launch]] = globals()[name]
    return benchmark(chip, size, *words)
