"""Figures for slides and print, from the same records and palette as the widgets."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch
from matplotlib.text import Text

from ..engine.folds import LEAK
from ..engine.rows import Data
from ..engine.stack import Stack, check_fitted_stack
from ..judging.compare import Comparison, compare
from ..judging.spread import flat
from ..judging.verdict import figure
from ..story import bars, sentences, tables
from ..story.text import cell, number, short, spaced
from ..story.view import View
from .palette import PALETTE

MOST_ROWS, MOST_NUMBERED_ROWS, MOST_BARS = 200, 12, 30


@cache
def _japanese_font() -> str:
    """The font inside matplotlib-fontja. Importing that package would restyle every figure."""
    spec = find_spec("matplotlib_fontja")
    assert spec is not None and spec.origin is not None
    path = next(Path(spec.origin).parent.rglob("*.ttf"))
    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()


def _axes(ax: Axes | None, height: float, width: float = 7.5) -> Axes:
    ax = ax or plt.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _finish(ax: Axes, stack: Stack, title: str) -> Axes:
    """Add the title, then make all text plain text that can be Japanese."""
    ax.set_title(
        f"{title}\n{LEAK}" if stack.folds_.in_sample else title, loc="left", fontsize="medium"
    )
    for text in ax.findobj(Text):
        text.set(parse_math=False, fontfamily=[*plt.rcParams["font.family"], _japanese_font()])
    return ax


def _name_rows(ax: Axes, names: Any) -> None:
    ax.set_yticks(range(len(names)), [short(str(name), 44) for name in names])
    ax.set_ylim(len(names) - 0.5, -0.5)


def plot_folds(stack: Stack, *, ax: Axes | None = None) -> Axes:
    """Who trains and who is predicted in each fold."""
    view = View(stack)
    strips = tables.strips(view)
    ax = _axes(ax, 1.6 + 0.35 * len(strips["lines"]))
    heights = {"unused": 0.08, "train": 0.4, "predict": 0.8, "both": 0.8}
    for k, line in enumerate(strips["lines"]):
        for role, runs in line["runs"].items():
            ax.broken_barh(
                runs, (k - heights[role] / 2, heights[role]), color=PALETTE[role], linewidth=0
            )
    _name_rows(ax, [line["title"] for line in strips["lines"]])
    rows = spaced(view.n, strips["length"])
    ticks = spaced(len(rows), 12 if view.n <= 12 else 5)
    ax.set_xticks(ticks + 0.5, [short(cell(label), 12) for label in view.labels[rows[ticks]]])
    ax.set(
        xlim=(0, len(rows)),
        xlabel=" ".join([f"{view.labels.name or 'row'}.", strips["note"]]).strip(". "),
    )
    names = {"both": "train and\npredict"}
    patches = [Patch(color=PALETTE[role], label=names.get(role, role)) for role in strips["roles"]]
    ax.legend(handles=patches, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return _finish(ax, stack, "The folds")


def plot_oof(stack: Stack, *, ax: Axes | None = None) -> Axes:
    """The out-of-fold matrix. Rows that no fold predicts are grey."""
    view = View(stack)
    rows = spaced(view.n, MOST_ROWS)
    matrix = stack.oof_.take(rows).iloc[:, :MOST_BARS]
    ax = _axes(ax, 4.5, min(4 + 0.9 * matrix.shape[1], 12))
    colours = LinearSegmentedColormap.from_list("oof", ["#fff8ee", PALETTE["predict"]])
    image = ax.imshow(
        matrix, colours.with_extremes(bad=PALETTE["unused"]), aspect="auto", interpolation="nearest"
    )
    if len(rows) <= MOST_NUMBERED_ROWS and matrix.shape[1] <= 10:
        for (row, column), value in np.ndenumerate(matrix):
            ax.text(
                column,
                row,
                "empty" if np.isnan(value) else view.value(value),
                ha="center",
                va="center",
                color="black",
            )
    else:
        ax.figure.colorbar(image, ax=ax)
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if matrix.shape[1] > 3 else {}
    ax.set_xticks(
        range(matrix.shape[1]),
        [short(name, 30).replace(": ", ": " if slant else "\n") for name in matrix],
        **slant,
    )
    ticks = spaced(len(rows), MOST_NUMBERED_ROWS)
    names = [short(cell(label), 16) for label in matrix.index[ticks]]
    if len(view.classes):
        names = [f"{name} ({short(cell(y), 12)})" for name, y in zip(names, view.y[rows[ticks]])]
    ax.set_yticks(ticks, names)
    ax.set_ylabel(
        f"{len(rows)} evenly spaced rows of {view.n:,}"
        if len(rows) < view.n
        else str(view.labels.name or "row")
    )
    notes = [f"the first {MOST_BARS} columns"] * (stack.oof_.shape[1] > MOST_BARS)
    notes += ["grey rows are empty"] * (len(view.filled) < view.n)
    return _finish(ax, stack, "; ".join([sentences.matrix_name(view), *notes]))


def plot_weights(
    stack: Stack, comparison: Comparison | None = None, *, ax: Axes | None = None
) -> Axes:
    """The meta-model's weights. Pass what `compare` returned to add each one's range."""
    check_fitted_stack(stack)
    everything = flat(bars.shares(stack))
    values = everything.iloc[bars.largest(everything, MOST_BARS)]
    ax = _axes(ax, 1.6 + 0.35 * len(values))
    ax.barh(range(len(values)), values, 0.6, color=PALETTE["bar"])
    low, high = values.to_numpy(), values.to_numpy()
    title, (left, right) = bars.title_and_directions(stack)
    if comparison is not None and comparison.weights is not None:
        refits = comparison.weights.reindex(columns=values.index)
        ax.hlines(range(len(values)), refits.min(), refits.max(), color="black")
        low, high = np.fmin(low, refits.min().to_numpy()), np.fmax(high, refits.max().to_numpy())
        title += ". Lines: their range when learned again from fewer rows"
    for k, value in enumerate(values.round(12)):
        text = number(value, sentences.weight_decimals(values), "+")
        ax.text(
            low[k] if value < 0 else high[k],
            k,
            f" {text} ",
            ha="right" if value < 0 else "left",
            va="center",
        )
    ax.axvline(0, color="black", linewidth=0.8)
    ax.use_sticky_edges = False
    ax.margins(x=0.2)
    _name_rows(ax, values.index)
    ax.set_xlabel(f"← {left}        {right} →" if left and low.min() < -1e-12 else f"{right} →")
    return _finish(ax, stack, title + f" (the {MOST_BARS} largest)" * (len(everything) > MOST_BARS))


def plot_comparison(
    stack: Stack,
    X_test: Data = None,
    y_test: Data = None,
    *,
    scoring: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The main score of `compare`, with its verdict."""
    table = compare(stack, X_test, y_test, scoring=scoring)
    scores, noise = table.iloc[:, 0], table.iloc[:, 1]
    ax = _axes(ax, 2 + 0.35 * len(table))
    colours = [PALETTE["predict" if name == "stack" else "bar"] for name in table.index]
    drawn = ax.barh(range(len(table)), scores, 0.6, xerr=noise.fillna(0), color=colours)
    ax.bar_label(drawn, [figure(score) for score in scores], padding=4)
    ax.margins(x=0.15)
    _name_rows(ax, table.index)
    better = "less" if scoring is None else "more"
    ax.set_xlabel(f"{scores.name} ({better} is better); lines: ± {noise.name}")
    return _finish(ax, stack, fill(table.verdict, 72))
