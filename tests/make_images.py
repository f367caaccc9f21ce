"""Make every picture in images/ from the real product: python tests/make_images.py"""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
from lab import chromium, jupyterlab
from PIL import Image
from stacks import example

import stacklearn as sl

IMAGES = Path(__file__).parents[1] / "images"


def widgets(lab):
    widget, frames = lab.run("import stacklearn as sl\nsl.walkthrough()"), []
    for step in range(2, 11):
        widget.get_by_role("button", name="Next").click()
        lab.page.wait_for_timeout(900)  # the new numbers have arrived
        frames.append(Image.open(io.BytesIO(widget.screenshot())).convert("RGB"))
        if step == 4:
            frames[-1].save(IMAGES / "walkthrough.png")
    first, *rest = (frame.crop((0, 0, *frames[2].size)) for frame in frames[1:])
    first.save(IMAGES / "matrix.gif", save_all=True, append_images=rest, duration=1800, loop=0)

    lab.page.set_viewport_size({"width": 1366, "height": 1200})
    lab.theme("Dark")
    code = 'sl.playground(preset="concrete", panels=["scores", "weights", "folds", "errors"])'
    lab.run(f"import stacklearn as sl\n{code}").screenshot(path=IMAGES / "playground.png")


def figures():
    stack, _ = example("time")
    figure, axes = plt.subplots(2, 2, figsize=(14, 7), layout="constrained")
    sl.plot_folds(stack, ax=axes[0, 0])
    sl.plot_oof(stack, ax=axes[0, 1])
    sl.plot_weights(stack, sl.compare(stack), ax=axes[1, 0])
    sl.plot_comparison(stack, ax=axes[1, 1])
    figure.savefig(IMAGES / "figures.png", dpi=80)


if __name__ == "__main__":
    figures()
    with TemporaryDirectory() as folder, chromium() as browser, jupyterlab(folder, browser) as lab:
        widgets(lab)
