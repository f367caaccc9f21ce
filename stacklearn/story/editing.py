"""A small table whose numbers, folds and meta-model can be changed, and the stack that results."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold

from ..engine.models import name_of
from ..engine.rows import Data, Model, as_table
from ..language import refusal
from ..models import ConvexBlend, LogOddsBlend, NonNegativeBlend
from .view import WINDOW, View

MOST_FEATURES = 4


@dataclass(frozen=True)
class Edits:
    """`first` is the stack as it was given, and `view` as it now is."""

    first: View
    view: View
    possible: dict[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, view: View, possible: dict[str, tuple[float, float]]) -> Self | None:
        """None for a table that is too large, or not all numbers."""
        if view.n > WINDOW or not isinstance(view.recipe.X, pd.DataFrame | np.ndarray | list):
            return None
        kinds = [dtype.kind for dtype in as_table(view.recipe.X).dtypes]
        return (
            cls(view, view, possible)
            if len(kinds) <= MOST_FEATURES and set(kinds) <= set("iuf")
            else None
        )

    def fold_choices(self) -> list[int]:
        folds, n = self.first.folds, self.first.n
        if len(folds) == 1 or folds.time_ordered or folds.groups is not None:
            return [len(folds)]
        return sorted(
            {len(folds), *(k for k in (2, 3, 4, 5) if k < n and (n % k == 0 or k < 4)), n}
        )

    def meta_choices(self) -> dict[str, Model]:
        recipe, others = self.first.recipe, [NonNegativeBlend(), ConvexBlend(), LinearRegression()]
        if len(recipe.classes):
            blends = not recipe.passthrough and all(
                c.method == "predict_proba" for c in self.first.copies
            )
            others = [LogOddsBlend()] * blends + [LogisticRegression()]
        own = name_of(recipe.meta)
        return {own: recipe.meta} | {name_of(meta): meta for meta in others if name_of(meta) != own}

    def table(self) -> pd.DataFrame:
        """The training rows, then the new ones, numbered from 0."""
        view = self.view
        parts = [view.features(np.arange(view.n))]
        parts += [view.features(np.arange(len(view.new_columns)), new=True)] if view.n_new else []
        return pd.concat(parts, ignore_index=True).astype(float)

    def with_folds(self, k: int) -> Self:
        cv = self.first.folds if k == len(self.first.folds) else KFold(k, shuffle=False)
        return self._fitted(self.view.recipe.X, self.view.X_new, cv=cv)

    def with_meta(self, name: str) -> Self:
        return self._fitted(
            self.view.recipe.X, self.view.X_new, final_estimator=self.meta_choices()[name]
        )

    def with_row(self, row: int, values: dict[str, float]) -> Self:
        view, table = self.view, self.table()
        for feature, value in values.items():
            low, high = self.possible.get(feature, (-1e15, 1e15))
            if not low <= value <= high:
                raise refusal(
                    "{amount} is not possible here. Give a number from {low:g} to {high:g}.",
                    amount=view.words.amount(feature, value),
                    low=low,
                    high=high,
                )
            table.loc[row, feature] = value
        X, X_new = _like(view.recipe.X, table[: view.n]), _like(view.X_new, table[view.n :])
        if row >= view.n:
            return replace(self, view=View(view.stack, X_new, view.words))
        return self._fitted(X, X_new)

    def _fitted(self, X: Data, X_new: Data, **changes: Any) -> Self:
        view, recipe = self.view, self.view.recipe
        settings = {"estimators": recipe.models, "final_estimator": recipe.meta, "cv": view.folds}
        stack = clone(view.stack).set_params(**settings | recipe.column_options | changes)
        fits = {
            key: fit
            for key, fit in recipe.memory.items()
            if X is recipe.X and key[0] in dict(recipe.models)
        }
        y = pd.Series(recipe.y, view.labels, name=recipe.target)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            stack.fit_reusing(fits, X, y, view.folds.groups, recipe.sample_weight)
        return replace(self, view=View(stack, X_new, view.words))


def _like(X: Data, table: pd.DataFrame) -> Data:
    """The table's numbers, in the container that the models know."""
    if isinstance(X, pd.DataFrame):
        return pd.DataFrame(table.to_numpy(), X.index, X.columns)
    return None if X is None else table.to_numpy()
