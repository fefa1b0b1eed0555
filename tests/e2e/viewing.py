"""What the tests of traces and of the viewer share."""

import json
import math
import time

from harness import DATA, TIMEOUT_SECONDS

KERNEL = DATA / "view-kernel.yaml"
SAMPLE = DATA / "trace-format-1.trace"

# Counts for ever, so that it is still running whenever a test looks.
ENDLESS = """
    .version 7.0
    .target sm_70
    .address_size 64
    .visible .entry endless(.param .u64 out)
    {
        .reg .b64 %count, %out;
        ld.param.u64 %out, [out];
        mov.u64 %count, 0;
    AGAIN:
        add.u64 %count, %count, 1;
        st.global.u64 [%out], %count;
        bra AGAIN;
    }
    """
ENDLESS_FLAGS = ["endless.ptx", "--block", "64", "--buffer", "out:type=u64,count=1", "--args", "out"]


def away_from_desktop(folder):
    """An environment in which SDL finds no message bus, and a sanitizer ignores that library's leak."""
    no_bus = f"unix:path={folder}/no-bus"
    return {
        "DBUS_SESSION_BUS_ADDRESS": no_bus,
        "DBUS_SYSTEM_BUS_ADDRESS": no_bus,
        "LSAN_OPTIONS": f"suppressions={DATA / 'view-leaks.supp'}:print_suppressions=0",
    }


def wait_for(probe, process):
    """The first true value that `probe` gives while the process lives."""
    deadline = time.monotonic() + TIMEOUT_SECONDS / 10
    while time.monotonic() < deadline and process.poll() is None:
        if value := probe():
            return value
        time.sleep(0.01)
    raise AssertionError(f"gave up waiting; the process's status is {process.poll()}")


class Frame:
    """The text that the viewer drew, from the file that SIMTLAB_VIEW_TEXT names."""

    def __init__(self, path):
        dump = json.loads(path.read_text())
        self.events, self.size, self.texts = dump["events"], dump["size"], dump["texts"]
        self.words = " ".join(text["text"] for text in self.texts)
        self.overlay = " ".join(text["text"] for text in self.texts if text["layer"])

    def middle_of(self, words, above=math.inf):
        x, y, width, height = next(t["box"] for t in self.texts if t["text"] == words and t["box"][1] < above)
        return x + width // 2, y + height // 2

    def faults(self):
        """Text that is cut short, off the picture, or on top of other text."""
        found = []
        texts = sorted(self.texts, key=lambda text: text["box"][1])
        for i, text in enumerate(texts):
            x, y, width, height = text["box"]
            if text["cut"] or min(x, y) < 0 or x + width > self.size[0] or y + height > self.size[1]:
                found.append(f"cut off: {text}")
            for other in texts[i + 1 :]:
                left, top, other_width, _ = other["box"]
                if top >= y + height:
                    break
                if other["layer"] == text["layer"] and left < x + width and x < left + other_width:
                    found.append(f"overlap: {text} and {other}")
        return found
