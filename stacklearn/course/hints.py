"""Reading an answer in any form, and naming a mistake only when it is that very mistake."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline

from ..engine.models import is_frozen
from ..engine.records import Fit
from ..engine.rows import Model, as_table
from ..language import _, ngettext, paragraph
from ..stack import Stack


class Hint(Exception):
    """What is wrong with an answer."""


def need(condition: Any, hint: str) -> None:
    if not condition:
        raise Hint(hint)


def as_numbers(answer: Any) -> np.ndarray | None:
    """The numbers in an answer, in the order of their rows' names if they have any."""
    answer = answer.to_frame() if isinstance(answer, Fit) else answer
    try:
        if isinstance(answer, Mapping | pd.Series | pd.DataFrame):
            answer = (pd.Series(answer) if isinstance(answer, Mapping) else answer).sort_index()
            answer = answer.to_numpy().tolist()
        return None if answer is None else np.squeeze(np.asarray(answer, float))
    except (TypeError, ValueError):
        return None


def same(given: np.ndarray | None, truth: Any, within: float) -> bool:
    truth = np.squeeze(truth)
    return given is not None and given.shape == truth.shape and np.allclose(given, truth, 0, within)


def expect(
    answer: Any,
    truths: list,
    mistakes: list[tuple[Any, str]],
    method: str,
    within: float,
    slack: float = 0,
) -> None:
    """Pass if the answer is one of the truths. `method` says how to get there. `slack` is the
    share by which a sum of rounded numbers may be off."""
    given = as_numbers(answer)
    if any(same(given, truth, within) for truth in truths):
        return
    if given is None:
        raise Hint(paragraph(_("This answer is not made of numbers alone."), method))
    # A mistake must match in every digit that was given, and no other mistake may.
    digits = next((d for d in range(2, 7) if np.allclose(given, given.round(d), 0, 1e-12)), 7)
    seen = {
        hint
        for wrong, hint in mistakes
        if same(given, wrong, 0.51 * 10.0**-digits + slack * np.abs(wrong).max())
    }
    if len(seen) == 1:
        raise Hint(seen.pop())
    n, wanted = given.size, np.size(truths[0])
    count = ngettext(
        "This is {n} number, and the task asks for {wanted}.",
        "These are {n} numbers, and the task asks for {wanted}.",
        n,
        wanted=wanted,
    )
    raise Hint(paragraph(count if n != wanted else _("The task gives another result."), method))


def need_fitted_stack(answer: Any) -> None:
    need(
        isinstance(answer, Stack),
        _("The answer should be a stack, such as sl.StackRegressor(...)."),
    )
    need(hasattr(answer, "oof_"), _("This stack is not fitted yet. Add .fit(...)."))


def need_rows(stack: Stack, X: pd.DataFrame, y: pd.Series, way_out: str) -> np.ndarray:
    """The stack must have been fitted on these rows, in any order. Returns where each one is."""
    own, target = as_table(stack.recipe_.X), stack.recipe_.y
    need(
        len(own) == len(X),
        paragraph(
            _("This stack was fitted on {n:,} rows, not {wanted:,}.", n=len(own), wanted=len(X)),
            way_out,
        ),
    )
    need(
        own.shape[1] == X.shape[1],
        paragraph(
            _("This stack has {n} features, not {wanted}.", n=own.shape[1], wanted=X.shape[1]),
            way_out,
        ),
    )
    own = own[X.columns] if set(own) == set(X) else own
    cells = [np.column_stack(pair).astype(float) for pair in [(own, target), (X, y)]]
    orders = [np.lexsort(each.T) for each in cells]
    need(
        np.allclose(cells[0][orders[0]], cells[1][orders[1]]),
        paragraph(
            _("This stack was fitted on other features, targets or rows than the task’s."), way_out
        ),
    )
    return orders[1][orders[0].argsort()]


def need_models(stack: Stack, models: list[Model], way_out: str) -> None:
    """The same kinds of model with the same settings, whatever their names, order and seeds."""

    def described(model: Model) -> str:
        steps = [step for name, step in model.steps] if isinstance(model, Pipeline) else [model]
        settings = [
            {k: v for k, v in step.get_params(deep=False).items() if k != "random_state"}
            for step in steps
        ]
        return str([(type(step).__name__, own) for step, own in zip(steps, settings)])

    given = sorted(described(model) for name, model in stack.recipe_.models)
    need(
        given == sorted(map(described, models)),
        paragraph(_("These are other base models than the task’s."), way_out),
    )


def one_regressor(answer: Any) -> Model:
    """The model in an answer, with or without a name or a list around it."""
    while (
        isinstance(answer, tuple | list)
        and len(parts := [p for p in answer if not isinstance(p, str)]) == 1
    ):
        answer = parts[0]
    need(not isinstance(answer, type), _("This is a class. Add brackets to make a model."))
    need(hasattr(answer, "fit") and is_regressor(answer), _("The answer should be one regressor."))
    need(
        not is_frozen(answer),
        _("A frozen model may have seen the answers. Give one that is not fitted."),
    )
    return answer
