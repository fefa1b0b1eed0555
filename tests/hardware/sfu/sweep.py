"""Runs the approximate instructions over all their inputs through libcuda.so.1, and prints a digest of each range.

On a GPU it makes the recording that the simulator is compared with:

    python3 tests/hardware/sfu/sweep.py > tests/hardware/sfu/h100-ranges.txt

A line is a form, the digest of 2^18 inputs scattered over all, and those of the 256 ranges that share a top byte.
"""

import argparse
import hashlib
import sys
from ctypes import c_uint32
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))

import driver_client as client  # noqa: E402

BLOCKS, THREADS = 16, 256
RANGES, RANGE_SIZE = 256, 2**24
SCATTER, SCATTERED = 0x9E3779B1, 2**18
FUNCTIONS = ["rcp", "rsqrt", "sqrt", "ex2", "lg2", "sin", "cos"]
WORD_FORMS = [
    *(f"{function}.approx{ftz}.f32" for function in FUNCTIONS for ftz in ["", ".ftz"]),
    "tanh.approx.f32",
    *(f"div.{kind}{ftz}.f32" for kind in ["approx", "full"] for ftz in ["", ".ftz"]),
    *("rcp.approx.ftz.f64", "rsqrt.approx.ftz.f64", "rsqrt.approx.f64"),
]
# The scattered inputs hold every value of either half, so these have no ranges.
HALF_FORMS = [
    form + pair
    for form in ["ex2.approx.f16", "ex2.approx.ftz.bf16", "tanh.approx.f16", "tanh.approx.bf16"]
    for pair in ["", "x2"]
]


def application(form):
    """From %x to %y. A dividend, and the lower word of a double, are %x scrambled."""
    if form.startswith("div"):
        return f"mul.lo.u32 %t, %x, {SCATTER}; {form} %y, %t, %x;"
    if form.endswith("f64"):
        return f"""mul.lo.u32 %t, %x, {SCATTER}; mov.b64 %d, {{%t, %x}}; {form} %d, %d;
            mov.b64 {{%t, %y}}, %d; xor.b32 %y, %y, %t;"""
    if form.endswith("16"):
        return f"cvt.u16.u32 %h, %x; {form} %h, %h; cvt.u32.u16 %y, %h;"
    return f"{form} %y, %x;"


def load_kernel(form):
    """Input n is first + n * stride. A thread folds its results into a word, which any one wrong result changes."""
    ptx = f""".version 8.3
        .target sm_90
        .address_size 64
        .entry k(.param .u64 out, .param .u32 first, .param .u32 stride, .param .u32 turns) {{
        .reg .b64 %out, %d; .reg .b32 %id, %x, %y, %t, %step, %turns, %sum; .reg .b16 %h; .reg .pred %p;
        ld.param.u64 %out, [out]; ld.param.u32 %x, [first];
        ld.param.u32 %step, [stride]; ld.param.u32 %turns, [turns];
        mov.u32 %id, %ctaid.x; mov.u32 %t, %tid.x; mad.lo.u32 %id, %id, {THREADS}, %t;
        mad.lo.u32 %x, %id, %step, %x;
        mov.u32 %t, %nctaid.x; mul.lo.u32 %t, %t, {THREADS}; mul.lo.u32 %step, %step, %t;
        mov.u32 %sum, 0;
        again:
        mul.lo.u32 %sum, %sum, {SCATTER}; shf.l.wrap.b32 %sum, %sum, %sum, 15;
        {application(form)}
        xor.b32 %sum, %sum, %y;
        add.u32 %x, %x, %step; sub.u32 %turns, %turns, 1; setp.ne.u32 %p, %turns, 0;
        @%p bra again;
        mad.wide.u32 %out, %id, 4, %out; st.global.u32 [%out], %sum;
        ret;
        }}"""
    return client.function("k", client.load(ptx.encode()))


def run(kernel, first, stride, count, threads):
    """With as many threads as inputs, the words are the results themselves."""
    out = client.upload_bytes(bytes(4 * threads))
    scalars = map(c_uint32, [first, stride, count // threads])
    client.must(client.launch(kernel, out, *scalars, blocks=threads // THREADS, threads=THREADS))
    words = client.download_bytes(out, 4 * threads)
    client.must(client.cuda.cuMemFree_v2(out))
    return words


def digest(kernel, first, stride, count):
    return hashlib.sha256(run(kernel, first, stride, count, BLOCKS * THREADS)).hexdigest()[:8]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ranges", type=int, nargs="*", default=range(RANGES), help="only these ranges")
    ranges = parser.parse_args().ranges
    client.start()
    for form in WORD_FORMS + HALF_FORMS:
        kernel = load_kernel(form)
        digests = [digest(kernel, n * RANGE_SIZE, 1, RANGE_SIZE) for n in ranges if form in WORD_FORMS]
        print(form, digest(kernel, 0, SCATTER, SCATTERED), *digests, flush=True)
