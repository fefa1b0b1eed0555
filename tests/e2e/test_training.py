"""programs/training, whose README says how its H100 files were made."""

import re
import unittest

from compiling import CompilingCase
from harness import PROGRAMS

TRAINING = PROGRAMS / "training"


class Training(CompilingCase):
    def test_it_learns_as_on_an_h100_and_the_profile_shows_where_the_time_goes(self):
        self.simtlab("cc", "--clang", TRAINING / "train.cu", "-o", "train")

        printed = self.simtlab("run", "--quiet", "--functional", "--", "./train").stdout
        losses = [float(loss) for loss in re.findall(r"loss (\S+)", printed)]
        self.assertLess(losses[-1], losses[0] / 20)
        self.assertEqual(printed, (TRAINING / "h100.txt").read_text())

        said = self.simtlab("validate", "--against", TRAINING / "h100.rec", "--", "./train", 2).stderr
        self.assertIn("Recorded on NVIDIA H100", said)
        self.assertIn("25 launches: 25 identical", said)

        profile = self.simtlab("profile", "--", "./train", 2).stderr
        shares = {name: float(share) for share, name in re.findall(r"^ *([\d.]+)% +[\d,]+ +\d+  (\w+)$", profile, re.M)}
        self.assertEqual((len(shares), max(shares, key=shares.get)), (8, "cublas_sgemm"))
        self.assertAlmostEqual(sum(shares.values()), 100, delta=0.5)
        self.assertRegex(profile, r"\d% .* sum \+= matrix\[picture")


if __name__ == "__main__":
    unittest.main()
