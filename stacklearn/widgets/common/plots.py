"""The plots, in data units: what a model learned, and the rows as the meta-model sees them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from ...checks.models import ModelError
from ...engine.columns import all_probabilities
from ...engine.models import last_step
from ...engine.records import Fit
from ...engine.rows import Data, as_table, own_rows
from ...judging.answers import Answer, base_answer, base_answers, meta_answer
from ...language import _, paragraph
from ...models import LogOddsBlend
from ...saved import has_base_models
from ...steps import predictions
from .tables import ROLES
from .text import Panel, cell, short, spaced
from .view import WHOLE, View

POINTS = 120
GRID, ALONG = 48, 300  # a model predicts at GRID x GRID places for a map, or ALONG for a curve
Span = tuple[float, float]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    mark: int | None = 0  # its shape, as a rule its class. None is a ring: its label is hidden
    role: str = ""
    label: str = ""
    row: int | None = None  # among the training rows and then the new ones, if it can be dragged
    part: str = ""  # the button that shows it


@dataclass(frozen=True)
class Line:
    x: np.ndarray
    y: np.ndarray
    style: str
    label: str = ""
    live: str = ""  # the rows from which the script draws it again
    bars: bool = False  # a bar up from zero at each x, in place of a line through them


@dataclass
class Plot:
    title: str
    names: list[str]
    x: Span
    y: Span
    points: list[Point] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    x_ticks: list[tuple[float, str]] | None = None
    y_ticks: list[tuple[float, str]] | None = None
    lines: list[Line] = field(default_factory=list)
    heights: np.ndarray | None = None  # on a grid: a column for each class, or one of numbers
    sure: bool = False  # the heights are logs of probabilities
    levels: list[float] = field(default_factory=list)  # at which one column of heights is shaded
    outlines: list[tuple[np.ndarray, str]] = field(default_factory=list)  # others' heights, styles
    legend: dict[str, str] = field(default_factory=dict)  # a style of mark: the words beside it
    notes: list[str] = field(default_factory=list)
    drag: str = ""  # what the pointer moves: "rows" or "weight"
    live_map: bool = False
    hue: str = ""

    def grid(self) -> np.ndarray:
        across, down = np.meshgrid(np.linspace(*self.x, GRID), np.linspace(*self.y, GRID))
        return np.column_stack([across.ravel(), down.ravel()])

    def along(self) -> np.ndarray:
        return np.linspace(*self.x, ALONG)

    def panel(self, shape: str = "") -> Panel:
        """The shape can be "small", "flat" or "square"."""
        about = {"title": self.title, "note": paragraph(*self.notes), "hue": self.hue}
        return about | {"kind": "plot", "plot": self, "shape": shape}


def padded(values: np.ndarray) -> Span:
    """With a margin, and with round numbers at the grid's places."""
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    margin = (high - low) * (0.18 if len(values) < 20 else 0.06)
    if high - low <= abs(high) * 1e-9:
        margin = abs(high) * 0.1 or 1
    step = (high - low + 2 * margin) / (GRID - 1)
    unit = 10.0 ** (math.floor(math.log10(step)) - 1)
    low = round((low - margin) / unit) * unit
    return low, low + math.ceil(step / unit) * unit * (GRID - 1)


def _plot(
    view: View, title: str, names: list[str], spans: list[Span], rows: np.ndarray, xy: np.ndarray,
    roles: np.ndarray | None = None,
) -> Plot:  # fmt: skip
    """Some rows, at `xy`. With one column, the other axis is the truth."""
    truth = view.recipe.y[rows]
    classes = list(map(view.words.cell, view.classes))
    marks = view.classes.searchsorted(truth) if classes else np.zeros(len(rows), int)
    plot = Plot(title, names, spans[0], spans[-1], classes=classes)
    if xy.shape[1] == 1:
        if classes:  # each has a lane, in which its rows are spread so that none is hidden
            truth = marks + (np.arange(len(rows)) * 0.618 % 1 - 0.5) * 0.6
            plot.y = (-0.6, len(classes) - 0.4)
            plot.y_ticks = list(enumerate(classes))
        xy = np.column_stack([xy, truth])
        plot.names = [*names, view.words.shown(view.recipe.target)]
    for row, (x, y), mark in zip(rows.tolist(), xy.tolist(), marks.tolist()):
        role = "" if roles is None else ROLES[roles[row]]
        label = short(cell(view.labels[row]), 10) if view.n <= WHOLE else ""
        if role == "predict":
            plot.legend["predict"] = _("to predict")
            mark = None
        elif classes and role != "unused":
            role = f"class{mark}"
        plot.points.append(Point(x, y, mark, role, label, row))
    if len(rows) == POINTS < view.n:
        plot.notes.append(_("{n} evenly spaced rows are drawn.", n=POINTS))
    return plot


def _add_new(plot: Plot, view: View, xy: np.ndarray, rows: Iterable[int]) -> None:
    for row in rows:
        label = short(cell(view.new_columns.index[row]), 8)
        if row not in view.stand_ins:
            label = _("new {name}", name=label)
        plot.points.append(Point(xy[row, 0], xy[row, 1], None, "predict", label, view.n + row))


def add_regions(plot: Plot, heights: np.ndarray, sure: bool) -> None:
    if not sure or np.ptp(softmax(heights, axis=1), axis=0).max() > 1e-3:  # less is only rounding
        plot.heights = heights
        plot.sure = sure
    if plot.heights is not None and np.ptp(heights.argmax(axis=1)):
        plot.legend["boundary"] = _("boundary")
    else:
        plot.notes.append(_("No boundary: it gives the same answer everywhere in this picture."))


def _add_answer(plot: Plot, view: View, answer: Answer) -> None:
    heights = answer.heights(view.classes)
    if len(view.classes):
        return add_regions(plot, heights, answer.probabilities is not None and heights.max() <= 0)
    y = view.recipe.y[spaced(view.n, POINTS)]
    plot.heights = heights
    plot.levels = np.linspace(y.min(), y.max(), 9)[1:-1].tolist()
    target = view.words.quoted(view.recipe.target)
    plot.notes.append(_("More shading means a higher predicted {target}.", target=target))


class FeatureSpace:
    """The rows, plotted by their one or two numeric features. `drawable` is False otherwise."""

    def __init__(
        self, view: View, unseen: tuple[Data, Data] | None = None, editable: bool = False,
        before: "FeatureSpace | None" = None,
    ) -> None:  # fmt: skip
        """`unseen` is some test rows and their y. The axes stay as `before` while the rows fit."""
        self.view = view
        self.editable = editable
        self.rows = spaced(view.n, POINTS)
        table = view.features(self.rows)
        self.names = [view.words.axis(name) for name in table.columns]
        numeric = all(dtype.kind in "iuf" for dtype in table.dtypes)
        self.drawable = numeric and table.shape[1] <= 2 and table.notna().any().all()
        self.drawable &= has_base_models(view.stack)  # saved predictions are not features
        if not self.drawable:
            return
        X_new = unseen[0] if unseen else view.X_new
        self.y_new = unseen[1] if unseen else None
        self.xy = table.to_numpy(float, na_value=np.nan)
        self.new = self.xy[:0]
        if X_new is not None:
            self.new = as_table(X_new).to_numpy(float, na_value=np.nan)
        sides = list(np.vstack([self.xy, self.new]).T)
        if len(sides) == 1 and not len(view.classes):
            sides.append(np.r_[view.recipe.y[self.rows], [] if self.y_new is None else self.y_new])
        self.spans: list[Span] = [padded(side) for side in sides]
        for k, (low, high) in enumerate(before.spans if before else []):
            if low <= np.nanmin(sides[k]) and np.nanmax(sides[k]) <= high:
                self.spans[k] = low, high

    @cached_property
    def places(self) -> Data:
        """Where the models are asked: along the one feature, or on a grid over the two."""
        axes = Plot("", self.names, self.spans[0], self.spans[-1])
        places = axes.along()[:, None] if len(self.names) == 1 else axes.grid()
        X = self.view.recipe.X
        return pd.DataFrame(places, columns=X.columns) if isinstance(X, pd.DataFrame) else places

    @cached_property
    def columns(self) -> pd.DataFrame:
        """What the base models predict at those places."""
        return self.view.stack.base_columns(self.places)

    def meta_input(self) -> Data:
        return self.view.recipe.meta_input(self.columns, self.places)

    def plot(
        self, title: str, answer: Answer | None = None, roles: np.ndarray | None = None,
        with_new: bool = False,
    ) -> Plot | None:  # fmt: skip
        """The rows, marked by `roles`, over an answer at the places. None if it cannot be drawn."""
        if not self.drawable:
            return None
        view = self.view
        flat = len(self.names) == 1
        plot = _plot(view, title, self.names, self.spans, self.rows, self.xy, roles)
        plot.drag = "rows" if self.editable else ""
        if with_new and not flat:
            _add_new(plot, view, self.new, range(len(self.new)))
        if flat and self.y_new is not None and not len(view.classes):
            places = zip(self.new[:, 0], self.y_new)
            plot.points += [Point(x, y, None, "predict") for x, y in places]
            plot.legend["predict"] = _("test rows")
        if answer and flat:
            plot.lines.append(self._line(plot, answer, "answer"))
            plot.legend["answer"] = _("its answer")
        elif answer:
            _add_answer(plot, view, answer)
        return plot

    def _line(self, plot: Plot, answer: Answer, style: str, label: str = "") -> Line:
        y = self.view.classes.searchsorted(answer.predicted) if plot.classes else answer.predicted
        return Line(plot.along(), y, style, label)

    def of_copy(self, title: str, fit: Fit, roles: np.ndarray) -> Plot | None:
        """What one copy of a model has learned."""
        if not self.drawable:
            return None
        try:
            values = predictions(fit.model, own_rows(self.places), fit.columns)
        except ModelError:  # such as a model for which these numbers are category codes
            return None
        return self.plot(title, base_answer(fit.columns, values, self.view.classes), roles)

    def members(self, title: str, whole: bool = False) -> Plot | None:
        """Each base model's curve or boundary and, with `whole`, the stack's own over them."""
        if not self.drawable:
            return None
        view = self.view
        try:
            answers = base_answers(view.stack, self.columns)[:6]
            own = meta_answer(view.meta, self.meta_input(), view.classes) if whole else None
        except ModelError:
            return None
        plot = self.plot(title, own, with_new=whole)
        assert plot is not None
        lines = []
        for k, (columns, answer) in enumerate(zip(view.copies, answers)):
            if len(self.names) == 1:
                lines.append(self._line(plot, answer, f"model{k}", columns.name))
            elif len(view.classes):
                plot.outlines.append((answer.heights(view.classes), f"model{k}"))
                plot.legend[f"model{k}"] = columns.name
        plot.lines = lines + [Line(line.x, line.y, "stack", _("stack")) for line in plot.lines]
        if "boundary" in plot.legend:
            plot.legend["boundary"] = _("stack")
        return plot


def fold_check(view: View, fit: Fit) -> Plot:
    """One copy's single column of predictions, beside the answers that were kept from it."""
    picked = spaced(len(fit.values), POINTS)
    rows = fit.fold.predict[picked]
    values = fit.values[picked, :1]
    title = _("Checked afterwards against the hidden answers")
    if fit.fold.in_sample:
        title = _("Checked against the answers that it saw")
    span = padded(values if len(view.classes) else np.r_[values[:, 0], view.recipe.y[rows]])
    name = fit.columns.subjects[0] or _("its prediction")
    plot = _plot(view, title, [name], [span, span], rows, values)
    if not len(view.classes):
        plot.lines.append(Line(np.array(span), np.array(span), "zero"))
        plot.legend["zero"] = _("a perfect prediction")
    plot.hue = view.hues[fit.name]
    return plot


def meta_space(view: View, regions: bool = False, new_row: Any = None) -> Plot | None:
    """The rows as the meta-model sees them, if that takes just two axes."""
    oof = view.stack.oof_
    if oof.shape[1] != 2 or not len(view.classes) or view.recipe.passthrough:
        return None
    rows = view.filled[spaced(len(view.filled), POINTS)]
    xy = oof.take(rows).to_numpy()
    new = view.new_columns.to_numpy()
    spans = [
        (-0.1, 1.1) if all_probabilities(view.copies) else padded(side)
        for side in np.vstack([xy, new]).T
    ]
    names = list(map(view.words.shown, oof))
    plot = _plot(view, _("The rows as the meta-model sees them"), names, spans, rows, xy)
    _add_new(plot, view, new, [] if new_row is None else [new_row])
    if regions:
        places = pd.DataFrame(plot.grid(), columns=oof.columns)
        if isinstance(last_step(view.meta), LogOddsBlend):  # it takes only true probabilities
            places = places.clip(0, 1)
        _add_answer(plot, view, meta_answer(view.meta, places, view.classes))
    return plot
