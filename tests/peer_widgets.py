"""The benchmark's peers: the same content, redrawn with `interact` and pyplot as tutorials do."""

import ipywidgets as w
import matplotlib.pyplot as plt
import numpy as np
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold

from stacklearn.story.text import plain


def _stepped(draw, *more):
    step, button = w.IntSlider(max=1000), w.Button(description="Peer").add_class("peer-button")
    button.on_click(lambda _: setattr(step, "value", step.value + 1))
    return w.VBox([button, *more, w.interactive(draw, step=step).add_class("peer")])


def _draw_panel(ax, panel):
    ax.set_title(panel["title"], fontsize=9)
    if panel["kind"] == "plot":
        for places in panel["points"].values():
            ax.scatter(*zip(*places))
        for x, y, text, _ in panel["texts"]:
            ax.text(x, y, text)
        ax.plot([50, 300], [50, 200], "k--")
    elif panel["kind"] == "bars":
        ax.barh(
            [line["name"] for line in panel["lines"]], [line["bar"][1] for line in panel["lines"]]
        )
    elif panel["kind"] == "strips":
        for k, line in enumerate(panel["lines"]):
            ax.broken_barh(line["runs"].get("predict", []), (k, 0.8))
    else:
        if panel["kind"] == "table":
            cells = [
                [r["label"], *r["cells"], *(c.get("text", c.get("role")) for c in r["matrix"])]
                for r in panel["rows"]
            ]
        elif panel["kind"] == "list":
            cells = panel["lines"]
        else:
            cells = [
                [line["name"], " × ".join(line["factors"]), line["adds"]] for line in panel["lines"]
            ]
        ax.table(cells, loc="center")
        ax.axis("off")


def walkthrough(story):
    """It is handed every frame's numbers ready-made, so it pays only for drawing them."""
    frames = [story.frame(k) for k in range(len(story.steps))]

    def draw(step):
        frame = frames[step]
        figure, axes = plt.subplots(1, len(frame.panels), figsize=(9, 4), squeeze=False)
        figure.suptitle(plain(frame.sentence), fontsize=8)
        figure.supxlabel(frame.code, fontsize=8)
        for ax, panel in zip(axes[0], frame.panels):
            _draw_panel(ax, panel)
        plt.show()

    return _stepped(draw)


def playground(ours, change):
    """Refits scikit-learn's stacker, and draws only the test errors and the weights."""
    recipe, test = ours.stack.recipe_, ours.experiment.test
    our_button = w.Button(description="Ours").add_class("our-button")
    our_button.on_click(lambda _: change())

    def draw(step):
        meta, cv = [LinearRegression(), Ridge(10)][step % 2], KFold(5, shuffle=True, random_state=0)
        stack = StackingRegressor(recipe.models, meta, cv=cv).fit(recipe.X, recipe.y)
        columns, names = stack.transform(test.X), list(stack.named_estimators_)
        predictions = [*columns.T, stack.final_estimator_.predict(columns)]
        _, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
        left.barh([*names, "stack"], [np.mean((each - test.y) ** 2) for each in predictions])
        right.barh(names, stack.final_estimator_.coef_)
        plt.show()

    return _stepped(draw, our_button)
