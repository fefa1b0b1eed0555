"""PTX for the latency figures: one thread, in which each step needs the result of the one before."""

# Steps on the 32-bit %x or the 64-bit %p. %y and %q are operands that the assembler cannot know.
# Where a figure is given for several instructions, they take turns.
STEPS = {
    "shared": ["ld.shared.b32 %x, [%x];"],
    "l1": ["ld.local.b64 %p, [%p];"],
    "l2": ["ld.global.b64 %p, [%p];"],
    "dram": ["ld.global.b64 %p, [%p];"],
    "constant": ["ld.const.b64 %p, [%p];"],
    "texture": ["ld.global.nc.b64 %p, [%p];"],
    "arithmetic": [
        "add.s32 %x, %x, %y;",
        "mul.f32 %x, %x, %y;",
        "xor.b32 %x, %x, %y;",
        "mul.lo.s32 %x, %x, %y;",
        "fma.rn.f32 %x, %x, %y, %y;",
        "shl.b32 %x, %x, %y;",
        "mad.lo.s32 %x, %x, %y, %y;",
        "add.rn.f32 %x, %x, %y;",
    ],
    "fp64": ["add.rn.f64 %p, %p, %q;", "mul.rn.f64 %p, %p, %q;", "fma.rn.f64 %p, %p, %q, %q;"],
    "sine": ["sin.approx.f32 %x, %x;"],
    "rsqrt_log2": ["rsqrt.approx.f32 %x, %x;", "lg2.approx.f32 %x, %x;"],
    "exp2": ["ex2.approx.f32 %x, %x;"],
    "signed_divide": ["div.s32 %x, %y, %x;"],
    "unsigned_divide": ["div.u32 %x, %y, %x;"],
    "fp32_divide": ["div.rn.f32 %x, %y, %x;"],
    "fp64_divide": ["div.rn.f64 %p, %q, %p;"],
    "square_root": ["sqrt.rn.f32 %x, %x;"],
    "reciprocal": ["rcp.rn.f32 %x, %x;"],
    "simple": ["add.rn.f32 %x, %x, %y;", "xor.b32 %x, %x, %y;"],
    "quarter_rate": ["mul.lo.s32 %x, %x, %y;", "rsqrt.approx.ftz.f32 %x, %x;"],
    "fp64_fma": ["fma.rn.f64 %p, %p, %q, %q;"],
    "branch": ["{ @%always bra over; trap; over: }"],
}

# A chase goes round a cell that holds its own address, but for DRAM's, which follows what `link` has written.
OWN_ADDRESS = "ld.param.b64 %p, [cells]; st.global.b64 [%p], %p; membar.gl;"
STARTS = {
    "shared": "mov.b32 %x, shared_cell; st.shared.b32 [%x], %x; membar.cta;",
    "l1": "mov.b64 %p, local_cell; st.local.b64 [%p], %p; membar.cta; ld.global.b64 %q, [%q]; add.s64 %p, %p, %q;",
    "l2": OWN_ADDRESS,
    "dram": "ld.param.b64 %p, [cells];",
    "constant": "mov.b64 %p, constant_cell;",
    "texture": OWN_ADDRESS,
}
LINK_BYTES = 33 * 1024 + 128  # a new line each time, and mostly a new DRAM row

HEAD = f"""\
.version 8.0
.target sm_75
.address_size 64
.const .u64 constant_cell = constant_cell;

.entry link(.param .u64 cells) {{
    .reg .b32 %n;
    .reg .b64 %p, %next;
    ld.param.b64 %p, [cells];
    mov.b32 %n, %ctaid.x;
    mad.wide.u32 %p, %n, {LINK_BYTES}, %p;
    add.s64 %next, %p, {LINK_BYTES};
    st.global.b64 [%p], %next;
}}
"""


def chain(kind: str, steps: int) -> str:
    """A kernel named after its length. It has no loop, so two lengths differ by their steps alone."""
    body = "\n    ".join(STEPS[kind][step % len(STEPS[kind])] for step in range(steps))
    return f"""
.entry chain_{steps}(.param .u64 cells) {{
    .reg .b32 %x, %y;
    .reg .b64 %p, %q, %results;
    .reg .pred %always;
    .shared .b32 shared_cell;
    .local .b64 local_cell;
    ld.param.b64 %results, [cells];
    mov.b32 %y, %tid.x;
    add.s32 %y, %y, 0x3fc00000;
    mov.b32 %x, %y;
    mov.b64 %p, {{%y, %y}};
    mad.wide.u32 %q, %y, 0, %results;
    setp.ne.b64 %always, %results, 0;
    {STARTS.get(kind, "")}
    {body}
    st.global.b32 [%results+8], %x;
    st.global.b64 [%results+16], %p;
}}
"""
