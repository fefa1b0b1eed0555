"""A build without SDL2 or zstd."""

import unittest

from harness import DATA, Case


class NoViewer(Case):
    def test_view_says_what_is_missing(self):
        for options in ([], ["--screenshot", "a.png"]):
            done = self.assert_refused(["view", *options, DATA / "view-kernel.yaml"], "run configure and make again")
            self.assertRegex(done.stderr, "built without (SDL2|zstd)")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
