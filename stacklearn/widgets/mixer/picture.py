"""The mixer's panels for one stack. The script then moves whatever depends on the weights."""

from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd

from ...engine.formatting import number
from ...engine.rows import take
from ...judging.answers import base_answers
from ...judging.metrics import ERROR_RATE, MSE
from ...language import N_, _, paragraph
from ...saved import has_base_models
from ..common.plots import FeatureSpace, Line, Plot, Point
from ..common.residuals import residual_plot
from ..common.sliders import Sliders, error_name
from ..common.text import Panel, quoted, spaced
from ..common.weighing import MOST_ROWS, Weighing
from . import diagram
from .presets import SetUp

# The values of `show`, and the buttons that show those parts.
PARTS = {
    "error": N_("Show the error curve"),
    "fresh": N_("Show the test rows"),
    "in-sample": N_("Show the in-sample error"),
    "misses": N_("Show the residuals"),
    "why": N_("Why it works"),
    "new": N_("Show a new row"),
}
BEST_WEIGHT = {
    "fresh": N_(
        "On the test rows, the best weight for {model} is {best}. The meta-model chose {chosen} "
        "without seeing them."
    ),
    "in-sample": N_(
        "In-sample, on the rows that the models were trained on, the best weight for {model} "
        "seems to be {best}. Out of fold it is {chosen}."
    ),
}
TEST_POINTS = 150


class Picture:
    """`parts` are those that this stack has. Only the `wanted` ones are worked out."""

    def __init__(
        self, setup: SetUp, weighing: Weighing, space: FeatureSpace, wanted: Container[str] = PARTS
    ) -> None:
        self.setup = setup
        self.weighing = weighing
        self.space = space
        self.view = view = weighing.view
        self.sliders = Sliders(weighing, setup.start or weighing.fitted)
        drawable = space.drawable and setup.plotted
        self.has_map = drawable and len(space.names) == 2 and diagram.suits(weighing)
        self.has_curves = drawable and len(space.names) == 1 and not len(view.classes)
        self.kind = _("holdout") if view.folds.holdout else _("out-of-fold")  # of the matrix
        if view.folds.in_sample:
            self.kind = _("in-sample")
        refitted = view.recipe.new_rows == "refit" and has_base_models(view.stack)
        has = {
            "fresh": setup.X_test is not None,
            "in-sample": refitted and not view.folds.in_sample,
            "why": weighing.convex and not view.recipe.passthrough,
            "new": self.has_map,
        }
        self.parts = [part for part in PARTS if has.get(part, True)]
        self.drawn = [part for part in self.parts if part in wanted]

    def frame(self) -> dict[str, Any]:
        """Rows of panels, and the sentences that go with them."""
        scores = self._scores()
        main = {"kind": "scores_and_sliders", "scores": scores, "sliders": self.sliders.panel()}
        if "error" in self.drawn:
            main["curves"] = self._error_plot().panel("flat")
        top: list[Panel] = [main]
        middle: list[Panel] = []
        bottom: list[Panel] = []
        if self.has_map:
            wiring, whole, *bottom = diagram.panels(self.sliders, self.space, "new" in self.drawn)
            whole["plot"].points[:0] = self._test_points()
            middle = [wiring, whole]
        elif self.has_curves:
            top.insert(0, self._predictions().panel())
        if "misses" in self.drawn:
            beside_sliders = not (self.has_map or self.has_curves)
            residuals = residual_plot(self.sliders).panel("" if beside_sliders else "flat")
            (top if beside_sliders else bottom).insert(0, residuals | {"part": "misses"})
        if "why" in self.drawn:
            bottom.append(self._diversity())
        warning = self.view.stack.cautions()
        return {"warning": warning, "rows": [top, middle, bottom], "remarks": self._remarks()}

    def _scores(self) -> list[dict[str, Any]]:
        """The stack's score on each set of rows. This also hands those rows to the sliders."""
        view = self.view
        weighing = self.weighing
        title = N_("{score} on the {kind} matrix")
        y = view.recipe.y[view.filled]
        found = [self._score("oof", title, view.stack.oof_.take(view.filled), y, weighing.oof)]
        if "fresh" in self.drawn:
            y = np.asarray(self.setup.y_test)
            columns = view.stack.base_columns(self.setup.X_test)
            rows = weighing.rows(view.recipe.meta_input(columns, self.setup.X_test), y)
            found.append(self._score("fresh", N_("{score} on {n:,} test rows"), columns, y, rows))
        if "in-sample" in self.drawn:
            picked = spaced(view.n, MOST_ROWS)
            X = take(view.recipe.X, picked)
            y = view.recipe.y[picked]
            columns = view.stack.base_columns(X)
            rows = weighing.training_rows(view.recipe.meta_input(columns, X), picked)
            title = N_("{score} in-sample, on {n:,} rows")
            found.append(self._score("in-sample", title, columns, y, rows))
        return found

    def _score(self, name: str, title: str, columns: pd.DataFrame, y: Any, rows: Any) -> dict:
        sliders = self.sliders
        sliders.add_rows(name, rows)
        classes = len(self.view.classes) > 0
        metric = ERROR_RATE if classes else MSE
        answers = base_answers(self.view.stack, columns)
        alone = [rows.shares @ metric.per_row(answer, y) for answer in answers]
        now = sliders.error(sliders.weights, name, "wrong" if classes else "squared")

        def text(error: float) -> str:
            return f"{1 - error:.0%}" if classes else number(error, sliders.error_decimals)

        best = np.sort(np.argsort(alone)[:3])
        return {
            "set": name,
            "title": _(
                title, score=_("Accuracy") if classes else MSE.title, n=len(y), kind=self.kind
            ),
            "shows": "accuracy" if classes else "error",
            "now": text(now),
            "alone": [(k, self.weighing.names[k], text(alone[k])) for k in best],
        }

    def _predictions(self) -> Plot:
        plot = self.space.members(_("What each model predicts"))
        assert plot is not None
        rows = self.sliders.sets["curve"] = self.weighing.rows(self.space.meta_input())
        y = rows.scores(self.sliders.weights)[:, 0]
        plot.lines.append(Line(plot.along(), y, "stack", _("stack"), live="curve"))
        plot.points[:0] = self._test_points()
        return plot

    def _test_points(self) -> list[Point]:
        if "fresh" not in self.drawn:
            return []
        picked = spaced(len(self.setup.y_test), TEST_POINTS)
        X = pd.DataFrame(take(self.setup.X_test, picked)).to_numpy(float, na_value=np.nan)
        y = np.asarray(self.setup.y_test)[picked]
        if self.has_curves:
            return [Point(a, b, 0, "fresh", part="fresh") for a, b in zip(X[:, 0], y)]
        marks = pd.Index(self.view.classes).get_indexer(y)
        known = [(a, b, k) for (a, b), k in zip(X, marks) if k >= 0]
        return [Point(a, b, k, f"fresh sl-class{k}", part="fresh") for a, b, k in known]

    def _error_plot(self) -> Plot:
        sliders = self.sliders
        fitted = self.weighing.fitted
        labels = {"oof": self.kind, "fresh": _("test rows"), "in-sample": _("in-sample")}
        labels = {name: label for name, label in labels.items() if name in sliders.sets}
        title = _("The {score} at each weight", score=error_name(sliders.loss))
        plot = sliders.error_plot(title, labels=labels)
        if sliders.pair:  # with more weights, the meta-model's choice need not be on this curve
            ring = Point(fitted[1], sliders.error(fitted), None, "best", part="best")
            plot.points.insert(0, ring)
        return plot

    def _diversity(self) -> Panel:
        """Krogh and Vedelsby (1995). It is exact for squared error and weights that sum to 1."""
        sliders = self.sliders
        sliders.more["alone"] = [sliders.error(one) for one in np.eye(len(sliders.weights))]
        members = round(sliders.weights @ sliders.more["alone"], sliders.error_decimals)
        stack = round(sliders.error(sliders.weights), sliders.error_decimals)
        texts = [number(each, sliders.error_decimals) for each in (members, members - stack, stack)]
        return {"kind": "why", "terms": texts, "part": "why"}

    def _remarks(self) -> list[tuple[str, str]]:
        """A sentence, and the part that shows it."""
        weighing = self.weighing
        objective = weighing.objective()
        words = _(
            "The meta-model was fitted to this matrix, so its score there cannot show that the "
            "stack beats its base models. That takes rows that it has not seen."
        )
        if objective and np.any(objective.penalties):
            regularised = _("It is regularised, so its weights need not give the lowest error.")
            words = paragraph(words, regularised)
        found = [("best", words)]
        for part, words in BEST_WEIGHT.items():
            if self.sliders.pair and part in self.drawn:
                weights, errors = self.sliders.curve(part, stops=101)
                best = number(weights[errors.argmin()], 2)
                chosen = number(weighing.fitted[1], 2)
                model = quoted(weighing.names[1])
                found.append((part, _(words, model=model, best=best, chosen=chosen)))
        return found
