"""Derives the special function unit's tables from the results that libcuda.so.1 gives. It needs numpy.

    python3 tests/hardware/sfu/derive.py > isa/arith/sfu_tables.c

The model is isa/arith/sfu.h's: within a row, a result is c0 + c1 * x + c2 * square(x), cut to a float. Least squares
comes close to the integers c1 and c2, and then every result bounds c0 from both sides. With any other c1, c2 or
squarer the bounds contradict each other, and the program stops.
"""

import itertools
import sys

import numpy as np
import sweep

X_BITS, BIAS_BITS, SQUARER_CUT = 17, 12, 19
BINADE = 2**23
TURNS_PER_RADIAN = float(np.float32(1 / (2 * np.pi)))
# For each binade from 2^-8 up: log2 of its rows, which show as breaks in the error, and the bits after the point.
TANH_BINADES = [(0, 40), (0, 40), (0, 39), (1, 38), (1, 37), (2, 37), (2, 37), (2, 36), (3, 37), (4, 39), (3, 39)]


def squares():
    """The partial products of x * x, without those in the columns below the cut."""
    x = np.arange(2**X_BITS)
    pairs = itertools.combinations_with_replacement(range(X_BITS), 2)
    columns = ((i, j, i + j + (i != j) - SQUARER_CUT) for i, j in pairs)
    return sum((x >> i & x >> j & 1) << column for i, j, column in columns if column >= 0)


SQUARES = squares()


def measure(function, exponent):
    """The results for every input from 2^exponent up to twice that."""
    kernel = sweep.load_kernel(f"{function}.approx{'' if function == 'tanh' else '.ftz'}.f32")
    words = sweep.run(kernel, (127 + exponent) * BINADE, 1, BINADE, BINADE)
    return np.frombuffer(words, np.float32).astype(float)


def ulp(values):
    return np.ldexp(1.0, np.frexp(values)[1] - 24)


def fit_row(x, results, finest=1):
    """Returns the least and the greatest c0, then c1 and c2. Powers of two are exact at x = 0, by a way round."""
    x, results = x[x > 0], results[x > 0]
    width, square = np.maximum(ulp(results), finest), SQUARES[x]
    terms = np.stack([np.ones_like(x), x, square], axis=1)
    _, near1, near2 = np.linalg.lstsq(terms / width[:, None], results / width + 0.5, rcond=None)[0]
    for step1, step2 in itertools.product([0, -1, 1], [0, -1, 1, -2, 2]):
        c1, c2 = round(near1) + step1, round(near2) + step2
        rest = results - c1 * x - c2 * square
        least, greatest = int(rest.max()), int((rest + width).min()) - 1
        if least <= greatest:
            return least, greatest, c1, c2
    sys.exit("no coefficients give these results")


def fit_binade(function, exponent, row_bits, point, finest=1):
    """The top of the fraction picks the row, and the next 17 bits are x. Results are multiples of `finest`."""
    results = measure(function, exponent).reshape(2**row_bits, -1) * 2.0**point
    results = results[:, :: max(results.shape[1] >> X_BITS, 1)]
    return [fit_row(np.arange(len(row)) * (2**X_BITS // len(row)), row, finest) for row in results]


def fit_sine():
    """Angles become turns by a multiplication that rounds towards zero; a quarter turn has 23 bits."""
    angles, results = [], []
    for exponent in range(-12, 1):
        turns = np.ldexp(1 + np.arange(BINADE) / BINADE, exponent) * TURNS_PER_RADIAN
        fixed, first = np.unique(((turns - turns % ulp(turns)) * 4 * BINADE).astype(int), return_index=True)
        angles.append(fixed)
        results.append(measure("sin", exponent)[first] * 2.0**38)
    angles, results = np.concatenate(angles), np.concatenate(results)
    rows = (angles >> X_BITS == row for row in range(64))
    return [fit_row(angles[row] % 2**X_BITS, results[row]) for row in rows]


def common_bias(rows):
    """The lowest bits of c0, which are the same in all of a function's rows."""
    for bias in range(2**BIAS_BITS):
        if all((bias - least) % 2**BIAS_BITS <= greatest - least for least, greatest, _, _ in rows):
            return bias
    sys.exit("the rows have no bias in common")


def print_table(name, rows):
    bias = common_bias(rows)
    cells = [f"SFU_ROW({(greatest - bias) >> BIAS_BITS:#010x}, {abs(c1):5}, {c2:6})," for _, greatest, c1, c2 in rows]
    print(f"    [SFU_{name}] = {{{bias:#x}, {{")
    for start in range(0, len(cells), 3):
        print("       ", *cells[start : start + 3])
    print("    }},")


def main():
    sweep.client.start()
    print("/* Measured on an H100 and written by tests/hardware/sfu/derive.py. Do not edit. */")
    print('#include "isa/arith/sfu.h"\n\n// clang-format off')
    print("const struct sfu_binade sfu_tanh_binades[SFU_TANH_BINADES] = {")
    first_rows = itertools.accumulate((2**row_bits for row_bits, _ in TANH_BINADES), initial=0)
    for first_row, (row_bits, point) in zip(first_rows, TANH_BINADES):
        print(f"    {{{first_row}, {row_bits}, {point}}},")
    print("};\n\nconst struct sfu_table sfu_tables[SFU_TABLES] = {")
    print_table("RCP", fit_binade("rcp", 0, 7, 40))
    print_table("RSQRT", fit_binade("rsqrt", 1, 6, 40) + fit_binade("rsqrt", 0, 6, 40))
    print_table("SQRT", fit_binade("sqrt", 1, 6, 39) + fit_binade("sqrt", 0, 6, 40))
    print_table("EX2", fit_binade("ex2", 0, 6, 37))
    print_table("LG2", fit_binade("lg2", 0, 6, 38, finest=4))
    print_table("SIN", fit_sine())
    print_table("TANH", [row for n, shape in enumerate(TANH_BINADES) for row in fit_binade("tanh", n - 8, *shape)])
    print("};")
    print("// clang-format on")


if __name__ == "__main__":
    main()
