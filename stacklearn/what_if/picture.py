"""The panels that the playground shows for one experiment."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np
import pandas as pd

from ..engine.rows import Data
from ..judging.compare import claimed
from ..judging.verdict import figure
from ..story import bars, plots, tables
from ..story.text import Panel, cell, number, short, spaced
from ..story.view import TRAIN, View
from .experiment import Experiment
from .problem import LABELS

PANELS = ["scores", "weights", "curves", "folds", "errors", "matrix", "code"]


def summary(experiment: Experiment) -> str:
    """The settings behind the picture, in a line."""
    chosen, stack = experiment.settings, experiment.stack
    matrix = LABELS[chosen.matrix]
    if chosen.matrix != "in-sample":
        kind = LABELS.get(chosen.kind, chosen.kind)
        matrix = f"{matrix if stack.folds_.holdout else f'{chosen.folds} folds'}, {kind}"
    parts = [
        f"Predicting {stack.recipe_.target}",
        f"{len(stack.oof_):,} training and {len(experiment.test.y):,} test rows (split "
        f"{chosen.split})",
        matrix,
        LABELS[chosen.meta] + " with passthrough" * chosen.passthrough,
        LABELS[chosen.new_rows],
    ]
    return " · ".join(parts)


def scores(experiment: Experiment, view: View) -> list[Panel]:
    delivers, right = experiment.comparison.iloc[:, 0], experiment.comparison.get("accuracy")
    claims = claimed(experiment.stack).reindex(delivers.index)
    size = max(claims.max(), delivers.max()) or 1
    lines = [
        {
            "name": name,
            "texts": ["" if np.isnan(score) else figure(score) for score in pair],
            "widths": np.nan_to_num(np.array(pair) / size * 100).round(1).tolist(),
            "accuracy": None if right is None else f"{right[name]:.0%}",
        }
        for name, *pair in zip(delivers.index, claims, delivers)
    ]
    note = "Claims: on the stack’s own matrix. Delivers: on the untouched test rows."
    return [
        {
            "kind": "scores",
            "title": f"{delivers.name}: less is better",
            "lines": lines,
            "note": note,
        }
    ]


def weights(experiment: Experiment, view: View) -> list[Panel]:
    return [bars.weight_bars(experiment.stack, experiment.comparison.weights)]


def folds(experiment: Experiment, view: View) -> list[Panel]:
    return [tables.strips(view)]


def matrix(experiment: Experiment, view: View) -> list[Panel]:
    return [tables.finished_table(view)]


def errors(experiment: Experiment, view: View) -> list[Panel]:
    """Models help each other only where they make different mistakes."""
    trial, names, found = experiment.trial, experiment.settings.models, {}
    for name in names:
        answer = trial.answers[name]
        if answer.probabilities is None:
            found[name] = answer.predicted - trial.y
        else:
            found[name] = 1 - answer.given_to(trial.y, view.classes)
    alike = pd.DataFrame(found).corr().to_numpy()
    lines = [
        (
            name,
            [("–", 0) if np.isnan(r) else (number(r, 2), round(max(r, 0) ** 2 * 45)) for r in row],
        )
        for name, row in zip(names, alike)
    ]
    note = (
        "The correlation of their errors on the test rows. Near 1, "
        "two models make the same mistakes, so neither can correct the other."
    )
    return [
        {"kind": "alike", "title": "How alike the models’ errors are", "lines": lines, "note": note}
    ]


def curves(experiment: Experiment, view: View) -> list[Panel]:
    stack, test = experiment.stack, experiment.test.take(spaced(len(experiment.test.y), 40))
    space = plots.FeatureSpace(view, (test.X, test.y))

    def whole_stack(X: Data) -> np.ndarray:
        return plots.meta_heights(view, view.meta, stack.transform(X))

    asks: dict[str, plots.Ask] = {
        columns.name: partial(plots.copy_heights, view, copies)
        for columns, copies in stack.final_fits_.by_model().items()
    }
    roles = np.broadcast_to(TRAIN, view.n)
    drawn = (
        space.plot(name, ask, roles, (280, 200))
        for name, ask in [*asks.items(), ("stack", whole_stack)]
    )
    return list(filter(None, drawn))


ROWS: list[dict[str, Callable[[Experiment, View], list[Panel]]]] = [
    {"scores": scores, "weights": weights},
    {"curves": curves},
    {"folds": folds, "errors": errors},
    {"matrix": matrix},
]


def picture(experiment: Experiment, panels: Collection[str]) -> dict:
    view = View(experiment.stack)
    rows = [
        [panel for name, make in row.items() if name in panels for panel in make(experiment, view)]
        for row in ROWS
    ]
    return {
        "summary": summary(experiment),
        "verdict": experiment.comparison.verdict,
        "warnings": experiment.comparison.notes + experiment.warnings,
        "rows": list(filter(None, rows)),
        "code": experiment.code if "code" in panels else "",
    }


def preview(table: pd.DataFrame) -> Panel:
    """The first rows of a learner's table, and what each column was read as."""
    shown = table.iloc[:4, :8]
    kinds = [
        "numbers" if dtype.kind in "biuf" else "dates" if dtype.kind == "M" else "text"
        for dtype in shown.dtypes
    ]
    return {
        "kind": "list",
        "title": f"What was read: {len(table):,} rows and {table.shape[1]} columns",
        "heads": ["row", *(short(name, 16) for name in shown.columns)],
        "lines": [
            ["read as", *kinds],
            *([short(cell(v), 12) for v in row] for row in shown.itertuples()),
        ],
        "note": f"Not shown: {table.shape[1] - 8} more columns." * (table.shape[1] > 8),
    }
