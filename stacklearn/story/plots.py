"""The plots, in data units: what a model learned, and the rows as the meta-model sees them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..engine.columns import HEADINGS
from ..engine.records import Fit, Fits
from ..engine.rows import Data, as_table
from ..guards.models import ModelError
from ..judging.answers import Answer, base_answer, meta_answer
from ..language import _, paragraph
from ..steps import meta_features
from .tables import ROLES
from .text import Panel, cell, quoted, short, spaced
from .view import WINDOW, View

POINTS = 120
GRID = 48  # a model is asked about GRID x GRID places to find its regions
Ask = Callable[[Data], Answer]
Span = tuple[float, float]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    mark: int | None = 0  # its class. None is a ring: a row whose label is hidden
    role: str = ""
    label: str = ""


@dataclass
class Plot:
    title: str
    names: list[str]
    x: Span
    y: Span
    points: list[Point] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    lanes: bool = False  # the y axis has a lane for each class
    lines: list[tuple[np.ndarray, np.ndarray, str]] = field(default_factory=list)
    heights: np.ndarray | None = None  # on the grid: a column for each class, or the prediction
    levels: list[float] = field(default_factory=list)  # of a prediction, to shade
    legend: dict[str, str] = field(default_factory=dict)  # a style of line or point: its meaning
    notes: list[str] = field(default_factory=list)

    def grid(self) -> np.ndarray:
        across, down = np.meshgrid(np.linspace(*self.x, GRID), np.linspace(*self.y, GRID))
        return np.column_stack([across.ravel(), down.ravel()])

    def panel(self, small: bool = False) -> Panel:
        about = {"kind": "plot", "title": self.title, "note": paragraph(*self.notes)}
        return about | {"plot": self, "small": small}


def padded(values: np.ndarray) -> Span:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = (high - low) * (0.2 if len(values) < 20 else 0.08)
    margin = margin if high - low > abs(high) * 1e-9 else abs(high) * 0.1 or 1
    return low - margin, high + margin


def of_copies(view: View, copies: list[Fit]) -> Ask:
    columns = copies[0].columns
    return lambda X: base_answer(columns, meta_features(Fits(copies), X).to_numpy(), view.classes)


def of_stack(view: View) -> Ask:
    return lambda X: meta_answer(view.meta, view.stack.transform(X), view.classes)


def _plot(
    view: View, title: str, names: list[str], spans: list[Span], rows: np.ndarray, xy: np.ndarray,
    roles: np.ndarray | None = None,
) -> Plot:  # fmt: skip
    """Some rows, at `xy`. With one column, the other axis is the truth."""
    truth, classes = view.recipe.y[rows], [cell(label) for label in view.classes]
    marks = view.classes.searchsorted(truth) if classes else np.zeros(len(rows), int)
    lanes = bool(classes) and xy.shape[1] == 1
    if lanes:  # the rows are spread out in their lane, so that they do not hide each other
        truth = marks + (np.arange(len(rows)) * 0.618 % 1 - 0.5) * 0.6
        spans = [spans[0], (-0.6, len(classes) - 0.4)]
    if xy.shape[1] == 1:
        xy, names = np.column_stack([xy, truth]), [*names, view.recipe.target]
    plot = Plot(title, names, spans[0], spans[1], classes=classes, lanes=lanes)
    for row, (x, y), mark in zip(rows, xy.tolist(), marks.tolist()):
        role = "" if roles is None else ROLES[roles[row]]
        label = short(cell(view.labels[row]), 8) if view.n <= WINDOW else ""
        plot.points.append(Point(x, y, None if role == "predict" else mark, role, label))
        plot.legend |= {"predict": _("to predict")} if role == "predict" else {}
    if len(rows) == POINTS < view.n:
        plot.notes.append(_("{n} evenly spaced rows are drawn.", n=POINTS))
    return plot


def _add_new(plot: Plot, view: View, xy: np.ndarray, rows: list[int]) -> None:
    for row in rows:
        label = _("new {name}", name=short(cell(view.new_columns.index[row]), 8))
        plot.points.append(Point(xy[row, 0], xy[row, 1], None, "predict", label))
        plot.legend["predict"] = _("to predict")


def _add_regions(plot: Plot, view: View, answer: Answer) -> None:
    plot.heights = answer.heights(view.classes)
    if not len(view.classes):
        y = view.recipe.y[spaced(view.n, POINTS)]
        plot.levels = np.linspace(y.min(), y.max(), 9)[1:-1].tolist()
        plot.notes.append(
            _("More shading means a higher predicted {target}.", target=quoted(view.recipe.target))
        )
    elif len(set(answer.predicted.tolist())) == 1:
        plot.notes.append(_("No boundary: it gives the same answer everywhere in this picture."))
    else:
        plot.legend["boundary"] = _("boundary")


class FeatureSpace:
    """The rows, plotted by their one or two numeric features. `drawable` is False otherwise."""

    def __init__(self, view: View, unseen: tuple[Data, Data] | None = None) -> None:
        """`unseen` is some test rows and their y, for a curve to be judged against."""
        self.view, self.rows = view, spaced(view.n, POINTS)
        table = view.features(self.rows)
        self.names = [view.words.axis(name) for name in table.columns]
        numeric = all(dtype.kind in "iuf" for dtype in table.dtypes)
        self.drawable = numeric and table.shape[1] <= 2 and table.notna().any().all()
        if not self.drawable:
            return
        X_new = unseen[0] if unseen else view.X_new
        self.y_new = unseen[1] if unseen else None
        self.xy = table.to_numpy(float, na_value=np.nan)
        self.new = (
            self.xy[:0] if X_new is None else as_table(X_new).to_numpy(float, na_value=np.nan)
        )
        self.spans = [padded(side) for side in np.vstack([self.xy, self.new]).T]
        if len(self.spans) == 1 and not len(view.classes):
            y = view.recipe.y[self.rows]
            self.spans.append(padded(y if self.y_new is None else np.r_[y, self.y_new]))

    def as_X(self, places: np.ndarray) -> Data:
        X = self.view.recipe.X
        return pd.DataFrame(places, columns=X.columns) if isinstance(X, pd.DataFrame) else places

    def plot(
        self,
        title: str,
        ask: Ask | None = None,
        roles: np.ndarray | None = None,
        with_new: bool = False,
    ) -> Plot | None:
        """The rows, coloured by `roles`, over what `ask` answers. None if it cannot be drawn."""
        if not self.drawable:
            return None
        view, flat = self.view, len(self.names) == 1
        plot = _plot(view, title, self.names, self.spans, self.rows, self.xy, roles)
        if with_new and not flat:
            _add_new(plot, view, self.new, list(range(len(self.new))))
        if flat and self.y_new is not None and not len(view.classes):
            plot.points += [
                Point(x, y, None, "predict") for x, y in zip(self.new[:, 0], self.y_new)
            ]
            plot.legend["predict"] = _("test rows")
        if ask is None:
            return plot
        places = np.linspace(*plot.x, 600)[:, None] if flat else plot.grid()
        try:
            answer = ask(self.as_X(places))
        except ModelError:  # such as a model for which these numbers are category codes
            return None
        if flat:
            said = view.classes.searchsorted(answer.predicted) if plot.lanes else answer.predicted
            plot.lines.append((places[:, 0], said, "curve"))
            plot.legend["curve"] = _("its answer")
        else:
            _add_regions(plot, view, answer)
        return plot


def against_truth(view: View, title: str, rows: np.ndarray, values: np.ndarray, name: str) -> Plot:
    """One number for each row, against the row's true value or class."""
    span = padded(values if len(view.classes) else np.r_[values, view.recipe.y[rows]])
    plot = _plot(view, title, [name], [span, span], rows, values[:, None])
    if not len(view.classes):
        plot.lines.append((np.array(span), np.array(span), "boundary"))
        plot.legend["boundary"] = _("a perfect prediction")
    return plot


def fold_check(view: View, fit: Fit) -> Plot:
    """One copy's predictions beside the answers that were kept from it."""
    picked = spaced(len(fit.values), POINTS)
    rows, values, name = fit.fold.predict[picked], fit.values[picked], fit.columns.subjects[0]
    if values.shape[1] > 1:
        true = view.classes.searchsorted(view.recipe.y[rows])
        values = fit.columns.by_class(values)[np.arange(len(rows)), true][:, None]
        name = HEADINGS[fit.columns.method].format(_("the true class"))
    title = _("Checked afterwards against the hidden answers")
    if fit.fold.in_sample:
        title = _("Checked against the answers that it saw")
    return against_truth(view, title, rows, values[:, 0], name or _("its prediction"))


def meta_space(view: View, boundary: bool = True, new_row: Any = None) -> Plot | None:
    """The rows as the meta-model sees them, if that takes just two axes."""
    oof = view.stack.oof_
    if oof.shape[1] != 2 or not len(view.classes) or view.recipe.passthrough:
        return None
    rows = view.filled[spaced(len(view.filled), POINTS)]
    xy, new = oof.take(rows).to_numpy(), view.new_columns.to_numpy()
    spans = [padded(side) for side in np.vstack([xy, new]).T]
    plot = _plot(view, _("The rows as the meta-model sees them"), list(oof), spans, rows, xy)
    _add_new(plot, view, new, [] if new_row is None else [new_row])
    if boundary:
        places = pd.DataFrame(plot.grid(), columns=oof.columns)
        if all(columns.method == "predict_proba" for columns in view.copies):
            places = places.clip(0, 1)  # the margins of the plot are not probabilities
        _add_regions(plot, view, meta_answer(view.meta, places, view.classes))
    return plot


def meta_fit(view: View) -> Plot | None:
    """A regression meta-model's answers on its own training rows."""
    if len(view.classes):
        return None
    rows = view.filled[spaced(len(view.filled), POINTS)]
    values = meta_answer(view.meta, view.meta_input(rows), view.classes).predicted
    return against_truth(
        view, _("The meta-model on its own training rows"), rows, values, _("its answer")
    )
