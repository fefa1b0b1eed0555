"""The page of simtlab profile --html, as Chromium has it once its scripts have run."""

import html
import json
import re
import shutil
import unittest

from profiled import TRANSPOSE, ProfileCase

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# Appended to a page, it acts as a reader would and leaves what it saw where --dump-dom shows it.
READER = """
<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const seen = {};
%s
document.body.append(Object.assign(document.createElement("output"), { textContent: JSON.stringify(seen) }));
</script>
"""

MARKUP = [
    "</script><script>window.ran = 1</script>",
    '<!-- <script> <img src=x onerror="window.ran = 2"> &amp; @data@ \\u003c',
    "<b>bold</b> --> ]]> ${window.ran = 3}",
]


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class Page(ProfileCase):
    def read_page(self, steps):
        page = self.write("read.html", ((self.folder / "page.html").read_text() + READER % steps).encode())
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--enable-logging=stderr"]
        flags += [f"--user-data-dir={self.folder / 'browser'}", "--window-size=1280,720", "--dump-dom"]
        done = self.execute(CHROMIUM, *flags, page.as_uri())
        self.assertNotIn(":CONSOLE", done.stderr)
        return json.loads(html.unescape(re.search(r"<output>(.*)</output>", done.stdout)[1]))

    def test_it_shows_each_kernel_and_agrees_with_the_stats(self):
        self.profile("--config", "fermi", "--html", "page.html", "--stats", "stats.json", TRANSPOSE / "launch.yaml")
        tiled = self.read_stats()["launches"][1]
        seen = self.read_page("""
            seen.kernels = texts("nav .kernel");
            seen.first = texts("#advice h3")[0];
            all("nav button")[1].click();
            seen.advice = texts("#advice h3")[0];
            seen.summary = texts("#summary")[0];
            seen.closed = texts("tr.instruction");
            all(".where")[0].click();
            seen.line = texts("tr.chosen td");
            seen.opened = texts("tr.instruction .text");
            all("#expand")[0].click();
            seen.instructions = all("tr.instruction").length;
            seen.markers = [all("#roofline .marker").length, all("#occupancy .marker").length];
            seen.occupancy = texts("#occupancy .strong");
            seen.memory = texts("#memory text");
            seen.drawn = all("main")[0].innerHTML;
            seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
            seen.fetched = performance.getEntriesByType("resource").length;
        """)
        self.assertEqual(seen["kernels"], ["transpose_naive", "transpose_tiled", "transpose_padded"])
        self.assertIn("line 9: uncoalesced store", seen["first"])
        self.assertIn("line 22: 32-way bank conflict", seen["advice"])
        self.assertIn(f"{tiled['cycles']:,} cycles", seen["summary"])
        self.assertEqual(seen["closed"], [])
        self.assertEqual(seen["line"][0], "22")
        self.assertIn(f"{tiled['shared_conflicts']:,}", seen["line"])
        self.assertEqual(sum(text.startswith("ld.shared") for text in seen["opened"]), 4)
        self.assertEqual(seen["instructions"], tiled["warp_instructions"] / (16 * 16 * 8))
        self.assertEqual(seen["markers"], [1, 3])
        self.assertEqual(seen["occupancy"], [f"this launch: {own}" for own in (tiled["registers"], 256, "4 KiB")])
        self.assertIn(f"{tiled['shared_conflicts'] / tiled['shared_passes']:.0%} conflicts", seen["memory"])
        self.assertNotRegex(seen["drawn"], "NaN|undefined|Infinity")
        self.assertEqual((seen["overflow"], seen["fetched"]), (0, 0))

    def test_markup_stays_text_and_runs_nothing(self):
        name, description = "<img src=x onerror=window.ran=4><!--.cu", "</script><script>window.ran = 5</script><!--"
        self.write(name, "\n".join(MARKUP))
        self.write("chip.yaml", f"extends: fermi\ndescription: {json.dumps(description)}\n")
        self.profile(*self.strided(name), "--config", "chip.yaml", "--html", "page.html")
        seen = self.read_page("""
            all(".tag").forEach((tag) => tag.remove());
            seen.source = texts("tr.line .text");
            seen.file = texts("th.text");
            seen.chip = texts("#chip")[0];
            seen.quoted = texts("#advice code")[0];
            seen.elements = [all("script").length, all("img, td b").length];
            seen.ran = window.ran ?? null;
        """)
        self.assertEqual((seen["source"], seen["file"], seen["quoted"]), (MARKUP, [name], MARKUP[1]))
        self.assertIn(description, seen["chip"])
        self.assertEqual((seen["elements"], seen["ran"]), ([3, 0], None))

    def test_a_run_without_launches_says_so(self):
        self.simtlab("profile", "--html", "page.html", "--", "true")
        self.assertIn("nothing to profile", self.read_page("seen.text = document.body.innerText;")["text"])


if __name__ == "__main__":
    unittest.main()
