"""Telling the right answer from the usual wrong ones."""

from typing import Any

import numpy as np
from sklearn.base import is_regressor

from ..language import _
from ..stack import Stack


class Hint(Exception):
    """What is wrong with an answer."""


def need(condition: Any, hint: str) -> None:
    if not condition:
        raise Hint(hint)


def same(answer: Any, truth: Any, within: float) -> bool:
    try:
        answer, truth = (np.squeeze(np.asarray(each, float)) for each in (answer, truth))
    except (TypeError, ValueError):
        return False
    return answer.shape == truth.shape and np.allclose(answer, truth, 0, within)


def expect(
    answer: Any, truth: Any, mistakes: list[tuple[Any, str]], otherwise: str, within: float = 1e-3
) -> None:
    """Pass if the answer is the truth. Else give the hint of the mistake that it matches."""
    if not same(answer, truth, within):
        raise Hint(
            next((hint for wrong, hint in mistakes if same(answer, wrong, within)), otherwise)
        )


def need_fitted_stack(answer: Any) -> None:
    need(
        isinstance(answer, Stack),
        _("The answer should be a stack, such as sl.StackRegressor(...)."),
    )
    need(hasattr(answer, "oof_"), _("This stack is not fitted yet. Add .fit(...)."))


def need_one_regressor(answer: Any) -> None:
    need(not isinstance(answer, type), _("This is a class. Add brackets to make a model."))
    need(not isinstance(answer, tuple | list), _("Give the model alone, with no name and no list."))
    need(not isinstance(answer, Stack), _("Give one plain model. The checker builds the stack."))
    need(hasattr(answer, "fit") and is_regressor(answer), _("The answer should be a regressor."))
