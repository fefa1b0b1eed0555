"""What the fuzzers have found stays mended, and each of their targets still accepts a sample."""

import shutil
import unittest

from harness import BUILD, DATA, SOURCE, Case
from test_binaries import KERNELS, ZSTD, entry, fatbin

FUZZ = SOURCE / "tests" / "fuzz"
# Each file in tests/fuzz/findings/TARGET/, with words of what must become of it.
FINDINGS = {
    "fatbin/half-decompressed": "error: the (fat binary is damaged|PTX is compressed)",
    "ptx/misaligned-table-row.ptx": "accepted",
    "ptx/move-without-a-source.ptx": "accepted",
}


class Replay(Case):
    def setUp(self):
        super().setUp()
        for path in [FUZZ / "every-unit.ptx", *(SOURCE / "tests" / "record").glob("curve.*")]:
            shutil.copyfile(path, self.folder / path.name)

    def replay(self, target, path):
        return self.execute(BUILD / "tests" / "fuzz" / "replay", target, path).stdout

    def test_findings(self):
        kept = [str(path.relative_to(FUZZ / "findings")) for path in FUZZ.glob("findings/*/*")]
        self.assertCountEqual(kept, FINDINGS)
        for name, outcome in FINDINGS.items():
            with self.subTest(name):
                self.assertRegex(self.replay(name.split("/")[0], FUZZ / "findings" / name), outcome)

    def test_each_target_accepts_a_sample_and_refuses_its_start(self):
        samples = {
            "ptx": KERNELS,
            "fatbin": fatbin(entry(KERNELS, flag=ZSTD)),
            "config": b"{extends: gtx480, sm.count: 2}",
            "launch": (self.folder / "curve.yaml").read_bytes(),
            "npy": (DATA / "launch-format-1.npy").read_bytes(),
            "trace": (DATA / "trace-format-1.trace").read_bytes(),
            "recording": (DATA / "recording-format-1.rec").read_bytes(),
        }
        for target, sample in samples.items():
            with self.subTest(target):
                self.assertEqual(self.replay(target, self.write("sample", sample)), "accepted\n")
                self.assertIn("error: ", self.replay(target, self.write("start", sample[: len(sample) // 10])))


if __name__ == "__main__":
    unittest.main()
