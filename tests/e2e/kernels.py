"""Runs a few lines of PTX as a kernel, for tests of the interpreter and the timing model."""

import textwrap

from harness import Case

FAMILIES = ["fermi", "kepler", "gcn", "h100"]
MODES = [["--functional"], []]

# The body finds its thread's number in %id, the buffer in %data and the address of its own word in %own.
PROLOGUE = """\
.version 8.0
.target sm_75
.address_size 64
{declarations}
.entry k(.param .u64 data, .param .u32 n) {{
.reg .u32 %id, %t, %n, %r<16>; .reg .u64 %data, %own, %rd<8>; .reg .f32 %f<16>; .reg .f64 %d<8>; .reg .pred %p<4>;
ld.param.u64 %data, [data]; ld.param.u32 %n, [n]; mov.u32 %t, %tid.x;
mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mad.lo.u32 %id, %r0, %r1, %t; mad.wide.u32 %own, %id, 4, %data;
"""
FIRST_LINE = PROLOGUE.count("\n") + 1


class KernelCase(Case):
    def run_body(self, body, *options, grid=1, block=32, words=1024, fill=0, n=0, declarations="", status=0):
        """The body starts on FIRST_LINE of k.ptx. `declarations` is one line."""
        text = PROLOGUE.format(declarations=declarations) + textwrap.dedent(body).lstrip("\n") + "\nret;\n}\n"
        self.write("k.ptx", text.encode())
        launch = ["--grid", grid, "--block", block, "--args", f"data,{n}"]
        buffer = ["--buffer", f"data:type=u32,count={words},fill={fill}"]
        return self.simtlab("run", "k.ptx", "--stats", "stats.json", *launch, *buffer, *options, status=status)

    def measure(self, body, *options, **launch):
        self.run_body(body, "--quiet", *options, **launch)
        return self.read_stats()["launches"][-1]

    def words_after(self, body, *options, **launch):
        lines = self.run_body(body, "--print", "data", *options, **launch).stdout.splitlines()
        return [int(word) for line in lines for word in line.split(":")[1].split()]

    def config_values(self, config):
        self.measure("", "--config", config)
        return self.read_stats()["config_values"]
