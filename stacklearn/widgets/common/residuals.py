"""Each row's residuals: a bar for each base model, and a dot for the stack."""

import numpy as np

from ...judging.answers import base_answers
from ...language import _
from .plots import Line, Plot, Point
from .sliders import Sliders
from .text import spaced

MOST_BARS, MOST_NAMED = 120, 6


def residual_plot(sliders: Sliders, most: int = 40) -> Plot:
    weighing = sliders.weighing
    view = weighing.view
    slots = len(weighing.names) + 1  # a gap stands between two rows' bars
    picked = spaced(len(view.filled), min(most, MOST_BARS // slots))
    answers = base_answers(view.stack, view.stack.oof_.take(view.filled[picked]))
    y = view.recipe.y[view.filled[picked]]
    rows = sliders.sets["residuals"] = weighing.oof.at(picked)
    if len(view.classes):
        wrong = np.array([answer.predicted != y for answer in answers])
        members = 1 - np.array([answer.probability_of(y, view.classes) for answer in answers])
        members = np.where(np.isnan(members), wrong, members)  # some give no probabilities
        stack = rows.losses(sliders.weights, weighing.loss)
        if weighing.loss == "log":
            stack = 1 - np.exp(-stack)
        title = _("Residuals of {n} rows", n=len(y))
        axis = _("1 − P(true class)")
        span = (-0.08, 1.08)
    else:
        members = np.array([y - answer.predicted for answer in answers])
        stack = y - rows.scores(sliders.weights)[:, 0]
        opposite = (members.min(axis=0) * members.max(axis=0) < 0).sum()
        title = _("Residuals: of opposite signs in {k} of these {n} rows", k=opposite, n=len(y))
        axis = _("true − predicted")
        size = 1.12 * np.abs([*members, stack]).max() or 1
        span = (-size, size)

    x = np.arange(len(y))
    plot = Plot(title, ["", axis], (-1, len(y)), span, x_ticks=[])
    for k, (name, residuals) in enumerate(zip(weighing.names, members)):
        beside = x + (k + 1) / slots - 0.5
        label = name if k < MOST_NAMED else ""
        plot.lines.append(Line(beside, residuals, f"model{k}", label, bars=True))
    plot.lines.append(Line(x[-1:], stack[-1:], "stack", _("stack")))  # only its name shows
    plot.points = [Point(a, b, role="mix") for a, b in enumerate(stack)]
    return plot
