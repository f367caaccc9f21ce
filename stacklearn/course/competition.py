"""The checker of lesson 7's exercise."""

from typing import Any

import numpy as np
import pandas as pd

from ..language import _, listed
from ..models import ConvexBlend
from .hints import Hint


def hill_climbing(answer: Any) -> str:
    if not callable(answer):
        raise Hint(_("Give the function itself, without calling it: answer = hill_climb."))
    rng = np.random.default_rng(0)
    y = pd.Series(rng.normal(size=200))
    residuals = rng.normal(0, [1, 0.5, 0.7], (200, 3))
    oof = pd.DataFrame(residuals, columns=["a", "b", "c"]).add(y, axis=0)
    counts = np.zeros(3)
    for step in range(1, 51):
        counts[np.linalg.norm((residuals @ counts)[:, None] + residuals, axis=0).argmin()] += 1
        if step in (1, 7, 50):
            _check_weights(_weights_from(answer, oof, y, step), counts / step, step)
    return _(
        "On the checker’s three columns, 50 steps give the weights {yours}. ConvexBlend gives "
        "{exact}.",
        yours=listed(f"{weight:.3f}" for weight in counts / 50),
        exact=listed(f"{weight:.3f}" for weight in ConvexBlend().fit(oof, y).coef_),
    )


def _weights_from(function: Any, oof: pd.DataFrame, y: pd.Series, steps: int) -> Any:
    try:
        weights = function(oof.copy(), y.copy(), steps)
    except pd.errors.InvalidIndexError:
        raise Hint(_("oof is a DataFrame. To index it as an array, use oof.to_numpy().")) from None
    if isinstance(weights, dict | pd.Series):
        return [weights.get(name, 0) for name in oof]
    return weights


def _check_weights(weights: Any, truth: np.ndarray, steps: int) -> None:
    if np.shape(weights) != (3,) or not np.isclose(np.sum(weights), 1):
        raise Hint(_("Return one weight for each column: its share of the list. They sum to 1."))
    if np.allclose(weights, truth):
        return
    if steps == 1:
        raise Hint(_("After one step, the column with the lowest RMSE should have all the weight."))
    method = _(
        "At each step, try every column, chosen or not, and add the one whose average with the "
        "list has the lowest RMSE."
    )
    raise Hint(method, _("Take all the steps, even those that do not lower the error."))
