"""The benchmark's peers: the same content, redrawn with `interact` and pyplot as tutorials do."""

import ipywidgets as w
import matplotlib.pyplot as plt
import numpy as np
from sklearn.base import clone
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

import stacklearn as sl
from stacklearn.widgets.common.plots import GRID
from stacklearn.widgets.playground.problem import META_MODELS


def _stepped(draw):
    step, button = w.IntSlider(max=1000), w.Button(description="Peer").add_class("peer-button")
    button.on_click(lambda _: setattr(step, "value", step.value + 1))
    return w.VBox([button, w.interactive(draw, step=step).add_class("peer")])


def _draw_panel(ax, panel):
    ax.set_title(panel.get("title", ""), fontsize=9)
    if panel["kind"] == "plot":
        plot = panel["plot"]
        if plot.heights is not None:
            heights = plot.heights.reshape(GRID, GRID, -1)[..., 0]
            ax.imshow(heights, extent=(*plot.x, *plot.y), origin="lower", aspect="auto")
        ax.scatter([point.x for point in plot.points], [point.y for point in plot.points])
        for point in filter(lambda point: point.label, plot.points):
            ax.text(point.x, point.y, point.label)
        for line in plot.lines:
            ax.plot(line.x, line.y)
    elif panel["kind"] == "bars":
        ax.barh(
            [line["name"] for line in panel["lines"]],
            [line["bars"][0][0] for line in panel["lines"]],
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
        else:
            cells = [[str(cell) for cell in line] for line in panel["lines"]]
        ax.table(cells, loc="center")
        ax.axis("off")


def walkthrough(story, steps):
    """It is handed every frame's numbers ready-made, so it pays only for drawing them."""
    frames = [(step.frame(), step.code) for step in story.steps[:steps]]

    def draw(step):
        frame, code = frames[step % steps]
        figure, axes = plt.subplots(1, len(frame.panels), figsize=(9, 4), squeeze=False)
        figure.suptitle(frame.caption[1].striptags(), fontsize=8)
        figure.supxlabel(story.listing.part(code) if code else "", fontsize=8)
        for ax, panel in zip(axes[0], frame.panels):
            _draw_panel(ax, panel)
        plt.show()

    return _stepped(draw)


def playground(ours, forest):
    """Refits scikit-learn's stacker, and draws only the test errors and the weights."""
    recipe, test = ours.stack.recipe_, ours.test

    def draw(step):
        meta = META_MODELS[False]["forest"] if forest else [LinearRegression(), Ridge()][step % 2]
        cv = KFold(5, shuffle=True, random_state=0)
        stack = StackingRegressor(recipe.models, meta, cv=cv).fit(recipe.X, recipe.y)
        columns, names = stack.transform(test.X), list(stack.named_estimators_)
        predictions = [*columns.T, stack.final_estimator_.predict(columns)]
        _, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
        left.set_title(f"run {step}")
        left.barh([*names, "stack"], [np.mean((each - test.y) ** 2) for each in predictions])
        right.barh(
            names, getattr(stack.final_estimator_, "feature_importances_" if forest else "coef_")
        )
        plt.show()

    return _stepped(draw)


def mixer(stack, refits):
    """Draws the stack over its members, and the error by weight. With `refits`, a point moves."""
    X, y, models = np.asarray(stack.recipe_.X), stack.recipe_.y.copy(), stack.recipe_.models
    grid, shares = np.linspace(X.min(), X.max(), 200)[:, None], np.linspace(0, 1, 51)

    def fitted():
        return [
            (cross_val_predict(model, X, y), clone(model).fit(X, y).predict(grid))
            for _, model in models
        ]

    ready = fitted()

    def draw(step):
        y[5] += 0.1 * refits
        (a, curve_a), (b, curve_b) = fitted() if refits else ready
        errors, k = [np.mean((a + share * (b - a) - y) ** 2) for share in shares], step % 51
        _, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
        left.plot(
            X, y, "o", grid, np.c_[curve_a, curve_b, curve_a + shares[k] * (curve_b - curve_a)]
        )
        right.plot(shares, errors, shares[k], errors[k], "o")
        plt.show()

    return _stepped(draw)


def large_stack():
    x = np.random.default_rng(0).uniform(0, 10, 200_000)
    y = x / 2 + np.sin(3 * x) / 4 + np.random.default_rng(1).normal(size=len(x))
    models = [("line", LinearRegression()), ("tree", DecisionTreeRegressor(max_depth=2))]
    return sl.StackRegressor(models, sl.ConvexBlend()).fit(x[:, None], y)
