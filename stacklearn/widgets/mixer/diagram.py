"""With classes and two features: the whole stack as one diagram, from features to its own map."""

import numpy as np

from ...engine.formatting import decimals_for
from ...judging.answers import base_answers
from ...language import _
from ...models import LogOddsBlend
from ..common.plots import GRID, FeatureSpace, Point
from ..common.sliders import Sliders
from ..common.text import Panel, spaced
from ..common.view import View
from ..common.weighing import Weighing

MOST_MAPS, MOST_SCORES, MATRIX_ROWS = 4, 16, 60


def suits(weighing: Weighing) -> bool:
    classes = len(weighing.classes)
    models = len(weighing.names)
    small = models <= MOST_MAPS and classes * models <= MOST_SCORES
    return small and classes == len(weighing.view.classes) > 0


def panels(sliders: Sliders, space: FeatureSpace, new_row: bool) -> list[Panel]:
    """The diagram, the stack's map and, if it is wanted, the sum for a new row."""
    view = sliders.weighing.view
    names = sliders.weighing.names
    meta = sliders.weighing.meta
    whole = space.plot(_("The stack"))
    assert whole is not None
    sliders.add_map(whole, space.meta_input())
    answers = base_answers(view.stack, space.columns)
    models = []
    for name, answer in zip(names, answers):
        heights = answer.heights(view.classes).reshape(GRID, GRID, -1)
        uses = [k for k in (0, 1) if not np.allclose(np.diff(heights, axis=1 - k), 0)]
        models.append({"plot": space.plot(name, answer), "uses": uses})
    diagram = sliders.panel() | {
        "kind": "diagram",
        "note": "",
        "features": space.names,
        "models": models,
        "matrix": _matrix(view),
        "matrix_title": view.matrix_name,
    }
    if not new_row:
        return [diagram, whole.panel("square")]

    x, y = whole.grid()[GRID * (GRID // 2) + GRID // 2]
    whole.points.append(Point(x, y, 5, "star", part="new"))
    chances = [answer.probabilities for answer in answers]
    sliders.more |= {
        "probabilities": [None if p is None else p.round(2).ravel().tolist() for p in chances],
        "labels": whole.classes,
        "place_decimals": [decimals_for(np.ptp(ends) / GRID, 2) for ends in (whole.x, whole.y)],
    }
    written_sum = {
        "kind": "new",
        "part": "new",
        "features": space.names,
        "names": names,
        "two_classes": len(view.classes) == 2,
        "floor": f"{meta.floor_:.3g}" if isinstance(meta, LogOddsBlend) else "",
        "passthrough": view.recipe.passthrough,
        "probability": sliders.loss == "log",
    }
    return [diagram, whole.panel("square"), written_sum]


def _matrix(view: View) -> list[list[tuple]]:
    """A column for each model, then the truth. A cell is a class, and how sure that is."""
    rows = view.filled[spaced(len(view.filled), MATRIX_ROWS)]
    rows = rows[np.argsort(view.recipe.y[rows], kind="stable")]
    guess = 1 / len(view.classes)
    found: list[list[tuple]] = []
    for answer in base_answers(view.stack, view.stack.oof_.take(rows)):
        shades = np.ones(len(rows))
        if answer.probabilities is not None:
            shades = ((answer.probabilities.max(axis=1) - guess).clip(0) / (1 - guess)) ** 0.6
        found.append(list(zip(view.classes.searchsorted(answer.predicted), shades.round(2))))
    return [*found, [(k, 1.0) for k in view.classes.searchsorted(view.recipe.y[rows])]]
