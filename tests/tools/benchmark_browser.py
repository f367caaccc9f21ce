"""The parts of the benchmark that run in a real JupyterLab, with the peer below our widget."""

import os
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from lab import IMPORTS, chromium, find_chromium, jupyterlab

PEER = [".peer-button", ".peer img"]
# From a click, or a key, to the first frame painted after the picture has changed.
TO_PAINT = """async ([control, picture, key]) => {
    const look = (p = document.querySelector(picture)) => p && (p.src || p.innerHTML);
    const [before, target] = [look(), document.querySelector(control)];
    const changed = new Promise((resolve, reject) => {
        setTimeout(() => reject(`${picture} did not change`), 60000);
        const watch = new MutationObserver(() => {
            if (look() && look() !== before) { watch.disconnect(); resolve(); }
        });
        const all = {subtree: true, childList: true, characterData: true, attributes: true};
        watch.observe(document.body, all);
    });
    const start = performance.now();
    if (key) target.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    else target.click();
    await changed;
    await document.querySelector(picture).decode?.();
    await new Promise(painted => requestAnimationFrame(() => setTimeout(painted)));
    return (performance.now() - start) / 1000;
}"""
# While the mouse is down, the hand moves at every frame. Counts the frames that show a new error.
DRAG = """async ([x, y, across, down]) => {
    const mix = () => document.querySelector("[data-mix]"), start = performance.now();
    let [frames, error, time] = [0, mix().dataset.error, 0];
    while ((time = performance.now() - start) < 2000) {
        const share = 1 - Math.abs(time / 1000 - 1);
        const place = {clientX: x + share * across, clientY: y + share * down, bubbles: true};
        mix().dispatchEvent(new PointerEvent("pointermove", place));
        await new Promise(requestAnimationFrame);
        frames += error !== (error = mix().dataset.error);
    }
    return frames / time * 1000;
}"""


def beside(what, ours, peer):
    ours, peer = 1000 * median(ours), 1000 * median(peer)
    ratios = {"ours ÷ peer": ours / peer, "times sooner": peer / ours}
    return what, {"ours (ms)": ours, "peer (ms)": peer} | ratios


@contextmanager
def notebook():
    if not find_chromium():
        raise SystemExit("This part needs chromium on PATH. On Debian: apt install chromium")
    with TemporaryDirectory() as folder, chromium() as browser, jupyterlab(folder, browser) as lab:
        lab.page.set_viewport_size({"width": 1366, "height": 1800})  # both widgets are on screen
        lab.page.set_default_timeout(60_000)
        yield lab


def show(lab, ours, peer, between=""):
    setup = f"{IMPORTS}\nsys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    setup += f"{os.environ['BENCHMARK_SETUP']}; import peer_widgets"
    widget = lab.run(setup, f"ours = {ours}\n{between}\nours", f"peer_widgets.{peer}")
    lab.page.locator(PEER[1]).wait_for()
    lab.wait_for_kernel()
    return widget


def to_paint(lab, *selectors):
    time.sleep(0.2)
    return lab.page.evaluate(TO_PAINT, selectors)


def stepping():
    with notebook() as lab:
        for what, arguments in [("six people", ""), ("Ames", "*stacks.example('groups')")]:
            # While the last step's predictions still move, a new frame waits for the display.
            for when, pause in [("at rest", 1), ("in quick succession", 0)]:
                show(lab, f"sl.walkthrough({arguments})", "walkthrough(ours.story, 9)")
                times = []
                for _ in range(8):
                    time.sleep(pause)
                    ours = to_paint(lab, ".sl-main", ".sl-sentence", "ArrowRight")
                    times.append((ours, to_paint(lab, *PEER)))
                yield beside(f"A step, {when}: {what}", *zip(*times))


def dragging():
    def rate(handle, across, down):
        box, mouse = handle.bounding_box(), lab.page.mouse
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        mouse.move(x, y)
        mouse.down()
        found = lab.page.evaluate(DRAG, [x, y, across, down])
        mouse.up()
        return found

    large = "peer_widgets.large_stack()"
    with notebook() as lab:
        for what, given, handle, by, refits in [
            ("A weight: 30 rows", "", ".sl-dot", (300, 0), False),
            ("A weight: 200,000 rows", large, ".sl-dot", (200, 0), False),
            ("A point: 30 rows", "", '[data-row="5"]', (40, -150), True),
            ("A point: 60 penguins", "preset='penguins'", '[data-row="5"]', (60, -40), True),
        ]:
            peer = f"mixer(sl.mixer().stack, {refits})"
            ours = rate(show(lab, f"sl.mixer({given})", peer).locator(handle).first, *by)
            theirs = 1 / np.median([to_paint(lab, *PEER) for _ in range(3)])
            yield what, {"ours (frames a second)": ours, "peer, on 30 rows": theirs}


# The buttons that are pressed; the last is timed. The playground remembers every stack, so each
# round starts on a new split, which is fitted beforehand with the first settings.
PLAYGROUND_CHANGES = {
    "another linear meta-model": ["convex"],
    "a model removed": ["booster"],
    "a forest as meta-model": ["forest"],
    "settings seen before": ["convex", "non-negative"],
}


def what_if():
    with notebook() as lab:
        for what, presses in PLAYGROUND_CHANGES.items():
            peer = f"playground(ours, {'forest' in what})"
            show(lab, "sl.playground()", peer, "first = ours.settings")
            times = []
            for split in range(1, 8):
                lab.evaluate(f"setattr(ours, 'settings', first | {{'split': {split}}})")
                for press in presses:
                    ours = to_paint(lab, f"""button[value='"{press}"']""", ".sl-experiment")
                times.append((ours, to_paint(lab, *PEER)))
            yield beside(f"Playground: {what}", *zip(*times))
