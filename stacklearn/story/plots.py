"""The plots: what a model learned about one or two features, and the meta-model's own space."""

from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

import numpy as np
import pandas as pd

from ..engine.columns import HEADINGS, aligned
from ..engine.models import ModelError, readable_by
from ..engine.records import Fit
from ..engine.rows import Data, Model, as_table
from ..engine.steps import meta_features
from .canvas import MARKS, RING, SIZE, Canvas, padded
from .tables import ROLES
from .text import Panel, cell, short, spaced
from .view import WINDOW, View

POINTS = 120
Ask = Callable[[Data], np.ndarray]  # rows in; out, a column for each class or one of predictions


def copy_heights(view: View, copies: list[Fit], X: Data) -> np.ndarray:
    columns, values = copies[0].columns, meta_features(copies, X).to_numpy()
    if not columns.classes:
        return -np.abs(values - view.classes) if len(view.classes) else values
    table = columns.by_class(values)
    return _log(table) if columns.method == "predict_proba" else table


def meta_heights(view: View, meta: Model, matrix: Data) -> np.ndarray:
    matrix = readable_by(meta, matrix)
    predicted = meta.predict(matrix)[:, None]
    if not len(view.classes):
        return predicted
    votes = smooth = (predicted == view.classes).astype(float)
    if hasattr(meta, "decision_function") and len(view.classes) == 2:
        smooth = np.outer(meta.decision_function(matrix), [-1, 1])
    elif hasattr(meta, "predict_proba"):
        smooth = _log(aligned(meta.predict_proba(matrix), meta, view.classes))
    # Scores draw a smoother line, but only the labels are sure to be the model's answer.
    return smooth if (smooth.argmax(axis=1) == votes.argmax(axis=1)).all() else votes


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities.clip(1e-15))  # a near-certain model still gets a straight line


def _marks(view: View, rows: np.ndarray) -> list[str]:
    if not len(view.classes):
        return [MARKS[0]] * len(rows)
    return [MARKS[k] for k in view.classes.searchsorted(view.y[rows])]


def _class_legend(view: View) -> list[tuple[str, str, str]]:
    return [(mark, "", cell(label)) for mark, label in zip(MARKS, view.classes)]


def _sampled(view: View, shown: int, of: int) -> str:
    return f"{shown} of {view.words.count(of)} are drawn." if shown < of else ""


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
        self.xy = table.to_numpy(float, na_value=np.nan)
        X_new = unseen[0] if unseen else view.X_new
        self.y_new = unseen[1] if unseen else None
        self.new = (
            self.xy[:0] if X_new is None else as_table(X_new).to_numpy(float, na_value=np.nan)
        )
        self.spans = [padded(side) for side in np.vstack([self.xy, self.new]).T]

    def plot(
        self,
        title: str,
        ask: Ask | None = None,
        roles: np.ndarray | None = None,
        size: tuple[int, int] = SIZE,
        with_new: bool = False,
    ) -> Panel | None:
        """The rows, coloured by `roles`, over what `ask` answers. None if it cannot be drawn."""
        if not self.drawable:
            return None
        try:
            if len(self.names) == 2:
                canvas = self._plane(title, ask, roles, size, with_new)
            else:
                canvas = self._curve(title, ask, roles, size)
        except ModelError:  # such as a model for which these numbers are category codes
            return None
        notes = [canvas.panel.get("note"), _sampled(self.view, len(self.rows), self.view.n)]
        return canvas.panel | {"note": " ".join(filter(None, notes))}

    def _as_X(self, places: np.ndarray) -> Data:
        X = self.view.recipe.X
        return pd.DataFrame(places, columns=X.columns) if isinstance(X, pd.DataFrame) else places

    def _plane(
        self,
        title: str,
        ask: Ask | None,
        roles: np.ndarray | None,
        size: tuple[int, int],
        with_new: bool,
    ) -> Canvas:
        view, canvas = self.view, Canvas(title, self.names, self.spans[0], self.spans[1], size)
        new = dict(zip(view.new_columns.index, self.new)) if with_new else {}
        _scatter(canvas, view, self.rows, self.xy, roles, new)
        if ask is None:
            return canvas
        heights = ask(self._as_X(canvas.grid()))
        if len(view.classes):
            _regions(canvas, view, heights)
        else:
            for level in np.linspace(view.y[self.rows].min(), view.y[self.rows].max(), 9)[1:-1]:
                canvas.shade(heights[:, 0], level, 0.07)
            canvas.panel["note"] = f"More shading means a higher predicted {view.recipe.target}."
        return canvas

    def _curve(
        self, title: str, ask: Ask | None, roles: np.ndarray | None, size: tuple[int, int]
    ) -> Canvas:
        view, y = self.view, self.view.y[self.rows]
        x = np.linspace(*self.spans[0], 2 * size[0])
        heights = None if ask is None else ask(self._as_X(x[:, None]))
        if len(view.classes):
            canvas, y = (
                _class_canvas(view, title, self.names[0], self.spans[0], size),
                _lanes(view, self.rows),
            )
            heights = None if heights is None else heights.argmax(axis=1)
        else:
            span = padded(y if self.y_new is None else np.r_[y, self.y_new])
            canvas = Canvas(title, [self.names[0], view.recipe.target], self.spans[0], span, size)
        _scatter(canvas, view, self.rows, np.column_stack([self.xy, y]), roles)
        if self.y_new is not None and not len(view.classes):
            canvas.points(np.column_stack([self.new, self.y_new]), repeat(RING), repeat("predict"))
            canvas.panel["legend"].append((RING, "predict", "test rows"))
        if heights is not None:
            canvas.line(x, heights.ravel(), "curve")
            canvas.panel["legend"].append(("—", "", "its answer"))
        return canvas


def _scatter(
    canvas: Canvas,
    view: View,
    rows: np.ndarray,
    xy: np.ndarray,
    roles: np.ndarray | None = None,
    new: dict[Any, np.ndarray] | None = None,
) -> None:
    """Known rows get their class's mark. Rows to predict get a ring, which hides the label."""
    new = new or {}
    styles = [""] * len(rows) if roles is None else [ROLES[role] for role in roles[rows]]
    styles += ["predict"] * len(new)
    marks = chain(_marks(view, rows), repeat(RING))
    marks_shown = [RING if style == "predict" else mark for mark, style in zip(marks, styles)]
    labels = [short(cell(label), 8) for label in view.labels[rows]]
    labels += [f"new {short(cell(label), 8)}" for label in new]
    canvas.points(
        np.vstack([xy, *new.values()]), marks_shown, styles, labels if view.n <= WINDOW else []
    )
    canvas.panel["legend"] += _class_legend(view) or [(MARKS[0], "train", "train")] * (
        "train" in styles
    )
    canvas.panel["legend"] += [(RING, "predict", "to predict")] * ("predict" in styles)


def _regions(canvas: Canvas, view: View, heights: np.ndarray) -> None:
    if canvas.regions(heights, [cell(label) for label in view.classes]):
        canvas.panel["legend"].append(("╌", "", "boundary"))
    else:
        canvas.panel["note"] = "No boundary: it gives the same answer everywhere in this picture."


def _class_canvas(
    view: View, title: str, x_name: str, x: tuple[float, float], size: tuple[int, int] = SIZE
) -> Canvas:
    lanes = [(float(k), short(cell(label), 9)) for k, label in enumerate(view.classes)]
    return Canvas(
        title, [x_name, f"true {view.recipe.target}"], x, (-0.6, len(lanes) - 0.4), size, lanes
    )


def _lanes(view: View, rows: np.ndarray) -> np.ndarray:
    """A lane for each class, with the rows spread out in it so that they do not hide each other."""
    return view.classes.searchsorted(view.y[rows]) + (np.arange(len(rows)) * 0.618 % 1 - 0.5) * 0.6


def against_truth(
    view: View, title: str, rows: np.ndarray, values: np.ndarray, x_name: str, style: str, of: int
) -> Panel:
    """One number for each row, against the row's true value or class."""
    if len(view.classes):
        canvas, truth = _class_canvas(view, title, x_name, padded(values)), _lanes(view, rows)
    else:
        truth = view.y[rows]
        span = padded(np.r_[values, truth])
        canvas = Canvas(title, [x_name, f"true {view.recipe.target}"], span, span)
        canvas.line(span, span, "boundary")
        canvas.panel["legend"].append(("╌", "", "a perfect prediction"))
    canvas.points(np.column_stack([values, truth]), _marks(view, rows), repeat(style))
    return canvas.panel | {"note": _sampled(view, len(rows), of)}


def fold_check(view: View, fit: Fit) -> Panel:
    """One copy's predictions beside the answers that were kept from it."""
    picked = spaced(len(fit.values), POINTS)
    rows, values, name = fit.fold.predict[picked], fit.values[picked], fit.columns.subjects[0]
    if values.shape[1] > 1:
        table = fit.columns.by_class(values)
        values = table[np.arange(len(rows)), view.classes.searchsorted(view.y[rows])][:, None]
        name = HEADINGS[fit.columns.method].format("the true class")
    title = (
        "Checked against the answers that it saw"
        if fit.fold.in_sample
        else "Checked afterwards against the hidden answers"
    )
    return against_truth(
        view, title, rows, values[:, 0], name or "its prediction", "predict", len(fit.values)
    )


def meta_space(view: View, boundary: bool = True, new_row: int | None = None) -> Panel | None:
    """The rows as the meta-model sees them, if that takes just two axes."""
    oof = view.stack.oof_
    if oof.shape[1] != 2 or not len(view.classes) or view.recipe.passthrough:
        return None
    rows = view.filled[spaced(len(view.filled), POINTS)]
    xy, new = oof.take(rows).to_numpy(), view.new_columns.to_numpy()
    across, down = (padded(side) for side in np.vstack([xy, new]).T)
    canvas = Canvas(
        f"The {view.words.many} as the meta-model sees them", list(oof.columns), across, down
    )
    shown = {} if new_row is None else {view.new_columns.index[new_row]: new[new_row]}
    _scatter(canvas, view, rows, xy, new=shown)
    if boundary:
        _regions(
            canvas,
            view,
            meta_heights(view, view.meta, pd.DataFrame(canvas.grid(), columns=oof.columns)),
        )
    return {"note": _sampled(view, len(rows), len(view.filled))} | canvas.panel


def meta_fit(view: View) -> Panel | None:
    """A regression meta-model's answers on its own training rows."""
    if len(view.classes):
        return None
    rows = view.filled[spaced(len(view.filled), POINTS)]
    values = meta_heights(view, view.meta, view.meta_input(rows))[:, 0]
    title = "The meta-model on its own training rows"
    return against_truth(view, title, rows, values, "its answer", "", len(view.filled))
