"""What the playground shows of one experiment, as plain data."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ...engine.formatting import figure, number
from ...judging.answers import row_name
from ...judging.compare import errors_on_matrix
from ...language import N_, _
from ..common import bars, plots, tables
from ..common.text import Panel, spaced
from ..common.view import View
from .controls import LABELS
from .experiment import Experiment

PANELS = ["scores", "weights", "curves", "folds", "errors", "matrix", "code"]
FEW_PANELS = 4  # with more than this, the details wait behind their buttons
DETAILS = {
    "folds": N_("Folds"),
    "errors": N_("Correlation of errors"),
    "matrix": N_("Matrix"),
    "code": N_("Code"),
}
MATRIX_ERRORS = {
    "out-of-fold": N_("on the out-of-fold matrix"),
    "holdout": N_("on the holdout rows"),
    "in-sample": N_("training error"),
}


def picture(experiment: Experiment, panels: Collection[str]) -> dict[str, Any]:
    view = View(experiment.stack)
    comparison = experiment.comparison
    training = errors_on_matrix(experiment.stack)
    tested_by = _("test error") if experiment.test else _("nested cross-validation")
    makers = {
        "scores": lambda: _scores(experiment, view, training, tested_by),
        "weights": lambda: bars.weight_bars(experiment.stack),
        "curves": lambda: _curves(experiment, view),
        "folds": lambda: tables.strips(view),
        "errors": lambda: _errors(experiment, view),
        "matrix": lambda: tables.finished_table(view),
    }
    drawn = {name: make() for name, make in makers.items() if name in panels}
    details = [name for name in DETAILS if name in panels and len(panels) > FEW_PANELS]
    return {
        "summary": _summary(experiment, view),
        "error": figure(comparison.loc["stack"].iloc[0]),
        "caption": _("The stack’s {score} ({kind})", score=_(training.name), kind=tested_by),
        "verdict": re.split(r"(?<=\. )|(?<=。)", comparison.verdict, maxsplit=1),
        "notes": [*comparison.notes, *experiment.warnings],
        "panels": [panel for name, panel in drawn.items() if panel and name not in details],
        "details": {name: (_(DETAILS[name]), drawn.get(name)) for name in details},
    }


def _summary(experiment: Experiment, view: View) -> str:
    """The settings behind the picture, in a line."""
    settings = experiment.settings
    parts = [_("Predicting {target}", target=view.words.quoted(view.recipe.target))]
    if experiment.test:
        n_test = len(experiment.test.y)
        parts.append(_("{train:,} training and {test:,} test rows", train=view.n, test=n_test))
    else:
        parts.append(view.words.count(view.n))
    parts.append(_("split {seed}", seed=settings.split))
    if settings.matrix == "out-of-fold":
        parts.append(_("{n} folds", n=len(view.folds)))
    else:
        parts.append(_(LABELS[settings.matrix]))
    if settings.matrix != "in-sample":
        parts.append(_(LABELS[settings.kind]))
    parts.append(_(LABELS[experiment.problem.meta_in_use(settings)]))
    if settings.passthrough:
        parts.append(_("with passthrough"))
    return " · ".join([*parts, _(LABELS[settings.new_rows])])


def _scores(experiment: Experiment, view: View, training: pd.Series, tested_by: str) -> Panel:
    table = experiment.comparison
    column = _(MATRIX_ERRORS[experiment.settings.matrix])
    both = pd.DataFrame({column: training, tested_by: table.iloc[:, 0]}, table.index)
    panel = bars.bars(_("{score}: less is better", score=_(training.name)), both, hues=view.hues)
    for name, line in zip(table.index, panel["lines"]):
        line["main"] = name == "stack"
        if "accuracy" in table:
            panel["aside"] = _("accuracy")
            line["aside"] = f"{table.loc[name, 'accuracy']:.0%}"
    return panel | {"note": _("The stack’s first figure is the meta-model’s training error.")}


def _errors(experiment: Experiment, view: View) -> Panel:
    """Models help each other only where they make different mistakes."""
    evaluation = experiment.evaluation
    errors = {}
    for name in experiment.settings.models:
        answer = evaluation.answers[row_name(name)]
        if answer.probabilities is not None:
            errors[name] = 1 - answer.probability_of(evaluation.y, view.classes)
        elif len(view.classes):
            errors[name] = answer.predicted != evaluation.y
        else:
            errors[name] = answer.predicted - evaluation.y
    correlations = pd.DataFrame(errors).corr()
    return {
        "kind": "list",
        "title": _("Correlation of the base models’ errors"),
        "heads": ["", *range(1, len(errors) + 1)],
        "lines": [
            [f"{k}. {name}", *("–" if np.isnan(r) else number(r, 2) for r in row)]
            for k, (name, *row) in enumerate(correlations.itertuples(), 1)
        ],
        "note": _("The lower the correlation, the more one model can correct the other."),
    }


def _curves(experiment: Experiment, view: View) -> Panel | None:
    """Every model in one plot, if there are only one or two features."""
    test = experiment.test
    title = _("What the base models and the stack predict")
    space = plots.FeatureSpace(view)
    has_curves = space.drawable and len(space.names) == 1 and not len(view.classes)
    if test and has_curves:
        some = test.take(spaced(len(test.y), 30))
        space = plots.FeatureSpace(view, (some.X, some.y))
        if test.by == "time":
            title = _("The last training rows, and the test rows that follow them")
            space.rows = view.n - 1 - spaced(min(view.n, len(test.y)), 30)
            space.xy = view.features(space.rows).to_numpy(float, na_value=np.nan)
            space.spans[0] = plots.padded(np.r_[space.xy, space.new])
    plot = space.members(title, whole=True)
    if plot and has_curves:  # a curve that strays far from the rows stays in view
        heights = [point.y for point in plot.points]
        plot.y = plots.padded(np.concatenate([heights, *(line.y for line in plot.lines)]))
    return plot.panel() if plot else None
