"""The widget in which the learner is the meta-model."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...checks.choices import check_choice
from ...checks.data import checked_target
from ...checks.unseen import count_seen
from ...engine.rows import Data
from ...language import _, listed, refusal
from ...stack import Stack
from ..common import html
from ..common.editing import Edits
from ..common.plots import FeatureSpace
from ..common.view import View
from ..common.weighing import Weighing
from ..stage import Stage
from .picture import PARTS, Picture
from .presets import PRESETS, SetUp

BUTTONS = [*PARTS, "clone", "edit"]


@dataclass(frozen=True)
class State:
    """All that Python knows. The browser keeps the weights, the step and the parts in view."""

    setup: SetUp
    edits: Edits
    adding: int = 0  # the class of a point that is added
    dragging: bool = False  # while a point is dragged, only what is in view is drawn

    @cached_property
    def own(self) -> Weighing:
        return Weighing(self.edits.view)

    @cached_property
    def similar(self) -> Weighing:
        """The same stack, with a model like the first in place of the last."""
        assert self.setup.similar is not None
        models = [*self.edits.view.recipe.models[:-1], self.setup.similar]
        return Weighing(self.edits.with_models(models).view)

    def weighing(self, step: int) -> Weighing:
        return self.own if step == 1 else self.similar

    def picture(self, step: int, wanted: Container[str] = PARTS) -> Picture:
        weighing = self.weighing(step)
        space = self.edits.space
        if step == 2:
            space = FeatureSpace(weighing.view, editable=space.editable, before=space)
        return Picture(self.setup, weighing, space, wanted)


def first_state(setup: SetUp) -> State:
    test = None if setup.X_test is None else (setup.X_test, setup.y_test)
    axes = FeatureSpace(setup.view, test)  # they are wide enough for the test rows too
    return State(setup, Edits(setup.view, setup.view, before=axes if axes.drawable else None))


class Mixer(Stage):
    """Step 1 is the stack, and step 2 the same with a similar model, where the set-up has one."""

    DATA = ["state"]

    def __init__(self, setup: SetUp, show: Any, buttons: Any) -> None:
        state = first_state(setup)
        state.weighing(1)  # which refuses a meta-model that has no weights to move
        super().__init__()
        self.showing = list(setup.show if show is None else show)
        self._buttons = buttons
        if buttons is None:
            self._buttons = [
                part for part in BUTTONS if part != "error" or part not in self.showing
            ]
        self.count = 2 if setup.similar and "clone" in self._buttons else 1
        self._show(state)

    def _show(self, state: State) -> None:
        """The state is kept only once all of it has been drawn."""
        frames, controls = self._render(state, live=True)
        self.state: State = state
        self.frames = {str(step): frame for step, frame in enumerate(frames, 1)}
        self.controls = controls

    def _render(self, state: State, live: bool) -> tuple[list[str], str]:
        pictures = [state.picture(step) for step in range(1, self.count + 1)]
        first = pictures[0]
        drags = live and "edit" in self._buttons and state.edits.allowed
        drags = drags and (first.has_curves or first.has_map)
        controls = html.render(
            "mixer_controls",
            question=_(state.setup.question),
            parts=[(part, _(PARTS[part])) for part in first.parts if part in self._buttons],
            swaps=self.count == 2,
            drags=drags,
            grows=drags and state.edits.can_grow,
            classes=list(map(first.view.words.cell, first.view.classes)),
            adding=state.adding,
        )
        return [_frame(picture, drags, state.edits.can_grow) for picture in pictures], controls

    @property
    def stack(self) -> Stack:
        """The fitted stack on screen, with the weights that its own meta-model chose."""
        return self.state.weighing(self.step).view.stack

    @property
    def weights(self) -> pd.Series:
        """The weights on screen, by model. Set it to move them."""
        weighing = self.state.weighing(self.step)
        weights = self.dragged_weights or self.state.setup.start or weighing.fitted
        return pd.Series(weights, weighing.names, float, "weight")

    @weights.setter
    def weights(self, given: Any) -> None:
        now = self.weights
        if isinstance(given, Mapping | pd.Series):
            known = set(given.keys()) <= set(now.index)
            given = [given.get(name, weight) for name, weight in now.items()] if known else []
        weights = pd.to_numeric(np.ravel(given), errors="coerce").astype(float)
        if len(weights) != len(now) or not np.isfinite(weights).all():
            raise refusal(
                "Give one number for each of the models {names}.",
                names=listed(map(repr, now.index), 20),
            )
        if self.state.own.convex and (weights.min() < 0 or not np.isclose(weights.sum(), 1)):
            raise refusal(
                "This meta-model’s weights are at least 0 and sum to 1. Give weights that do."
            )
        self.dragged_weights = weights.tolist()

    @property
    def error(self) -> float:
        """The out-of-fold error at the weights on screen: MSE, log loss, or else the error rate."""
        weighing = self.state.weighing(self.step)
        return weighing.oof.error(self.weights.to_numpy(), weighing.loss)

    def actions(self) -> dict[str, Callable[[Any, Any], None]]:
        return {
            "move": self._move,
            "drop": lambda place, row: self._edit(self._with_point(place, row)),
            "add": self._add,
            "remove": lambda value, row: self._edit(self.state.edits.without_row(int(row))),
            "adding": lambda value, about: self._show(replace(self.state, adding=int(value))),
            "reset": self._reset,
        }

    def _edit(self, edits: Edits) -> None:
        self._show(replace(self.state, edits=edits, dragging=False))

    def _with_point(self, place: list[float], row: Any) -> Edits:
        edits = self.state.edits
        if int(row) >= edits.view.n:  # it was removed while this request was on its way
            return edits
        return edits.with_cells(int(row), *edits.at_place(place))

    def _move(self, place: list[float], row: Any) -> None:
        state = replace(self.state, edits=self._with_point(place, row), dragging=True)
        frame = _frame(state.picture(self.step, self.showing), True, state.edits.can_grow)
        self.state = state
        self.frames = {str(self.step): frame}

    def fill(self) -> None:
        if self.state.dragging:  # the point could not be dropped, and stays where it last was
            self._edit(self.state.edits)

    def _add(self, place: list[float], about: Any) -> None:
        edits = self.state.edits
        cells, target = edits.at_place(place or np.mean(edits.space.spans, axis=1))
        if len(edits.view.classes):
            target = edits.view.classes[self.state.adding]
        self._edit(edits.with_row_added(cells, target))

    def _reset(self, value: Any, about: Any) -> None:
        self._show(first_state(self.state.setup))

    def still(self) -> str:
        """At the meta-model's own weights, since nobody can move them there."""
        state = replace(self.state, setup=replace(self.state.setup, start=None))
        frame = state.picture(self.step, self.showing).frame()
        panels = [panel for row in sorted(frame["rows"], key=len, reverse=True) for panel in row]
        return html.still([frame["warning"]], panels, [words for part, words in frame["remarks"]])

    def page(self) -> tuple[list[str], str]:
        """The frames and controls that need no Python."""
        return self._render(self.state, live=False)

    def to_html(self, path: str | Path) -> Path:
        """Save the mixer at `path`, as one page that works with no Python."""
        return self.save(path, _("You are the meta-model"), *self.page())


def _frame(picture: Picture, drags: bool, grows: bool) -> str:
    frame = picture.frame()
    return html.render("mixer", **frame, mix=picture.sliders.data(), live=drags, grows=grows)


def mixer(
    stack: Any = None, X_test: Data = None, y_test: Data = None, *, preset: str = "wave",
    show: Sequence[str] | None = None, buttons: Sequence[str] | None = None,
) -> Mixer:  # fmt: skip
    """Set the weights by hand, and watch the error fall.

    stack: any fitted stack whose meta-model is linear, or a playground.
    X_test, y_test: test rows, on which the weights can be checked.
    preset: without a stack, "wave" (a line and a tree) or "penguins" (two classes).
    show: the parts that are on at first: "error", "misses", "why", "fresh", "in-sample", "new".
    buttons: the parts that get a button, and "clone" and "edit". The default is all, except
        "error" when that is on at first.

    >>> mix = mixer()
    >>> alone = mix.error
    >>> mix.weights = {"line": 0.5, "tree": 0.5}
    >>> mix.error < alone
    True
    """
    show = [show] if isinstance(show, str) else show
    buttons = [buttons] if isinstance(buttons, str) else buttons
    check_choice("preset", [preset], list(PRESETS))
    check_choice("show", show or [], list(PARTS))
    check_choice("buttons", buttons or [], BUTTONS)
    if (X_test is None) != (y_test is None) or (stack is None and X_test is not None):
        raise refusal("Give a fitted stack and both X_test and y_test, or neither of those two.")
    if stack is None:
        return Mixer(PRESETS[preset](), show, buttons)
    view = View(stack.stack if isinstance(stack, Stage) else stack)  # type: ignore[attr-defined]
    if X_test is not None:
        y_test = checked_target(y_test, X_test, bool(len(view.classes)), "y_test")
        view.stack.check_new_data(X_test)
        count_seen(view.recipe.X, view.recipe.y, X_test, y_test)
    # Nothing can be drawn between the values of a feature that a model takes for category codes.
    plotted = FeatureSpace(view).members("") is not None
    return Mixer(SetUp(view, X_test, y_test, plotted=plotted), show, buttons)
