"""What the profiler's tests share: small kernels, and reading the profile back."""

import json
import re

from harness import DATA, PROGRAMS, Case

TRANSPOSE = PROGRAMS / "transpose"
HABITS = [DATA / "profile-habits.ptx", "--args", "in,out"]
HABITS += ["--buffer", "in:type=f32,count=262144", "--buffer", "out:type=f32,count=262144"]

# Each thread stores a word 128 bytes after its neighbour's, on line 2 of the source.
STRIDED = """\
.version 7.0
.target sm_50
.address_size 64
.file 1 "{source}"
.visible .entry strided(.param .u64 out)
{{
    .reg .b32 %r<2>;
    .reg .b64 %rd<4>;
    .loc 1 1 0
    ld.param.u64 %rd1, [out];
    mov.u32 %r1, %tid.x;
    .loc 1 2 0
    mad.wide.u32 %rd2, %r1, 128, %rd1;
    st.global.u32 [%rd2], %r1;
    .loc 1 3 0
    ret;
}}
"""


class ProfileCase(Case):
    def profile(self, *args, status=0):
        """Returns the terminal's profile, having checked that it fits and holds no control characters."""
        done = self.simtlab("profile", *args, status=status)
        text = done.stderr
        for line in text.splitlines() if status == 0 else []:
            self.assertLessEqual(len(line), 100, line)
        self.assertNotRegex(text, r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        return text

    def advice(self, *args):
        """The items of advice for a target with one kernel, each as one line."""
        section = self.profile(*args).split("\n\n")[1]
        return [" ".join(item.split()) for item in re.split(r"^  (?:\d\.|- ) ", section, flags=re.MULTILINE)[1:]]

    def strided(self, source="kernel.cu", name="kernel.ptx", words=32768):
        """Writes the strided kernel and returns the arguments that run it."""
        self.write(name, STRIDED.format(source=source))
        launch = ["--grid", "8", "--block", "1024", "--args", "out", "--buffer", f"out:type=u32,count={words}"]
        return [name, "--config", "fermi", *launch]

    def page_data(self, name="page.html"):
        page = (self.folder / name).read_text()
        return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', page)[1])
