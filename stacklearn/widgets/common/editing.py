"""A small table whose rows, folds and meta-model can be changed, and the stack that results."""

import warnings
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, PredefinedSplit

from ...engine.columns import all_probabilities
from ...engine.formatting import decimals_for
from ...engine.models import name_of
from ...engine.rows import Data, Model
from ...engine.splitting import is_count
from ...language import refusal
from ...models import ConvexBlend, LogOddsBlend, NonNegativeBlend
from ...saved import has_base_models
from .plots import FeatureSpace
from .view import View

MOST_ROWS, MOST_FEATURES = 100, 6


@dataclass(frozen=True)
class Edits:
    """`first` is the stack as it was given, and `view` as it now is. A change gives a new Edits."""

    first: View
    view: View
    possible: dict[str, tuple[float, float]] = field(default_factory=dict)  # features' ranges
    before: FeatureSpace | None = None  # its axes are kept

    @cached_property
    def allowed(self) -> bool:
        view = self.first
        if not isinstance(view.recipe.X, pd.DataFrame | np.ndarray | list) or view.n > MOST_ROWS:
            return False
        n_features = getattr(view.stack, "n_features_in_", 1)
        return n_features <= MOST_FEATURES and has_base_models(view.stack)

    @cached_property
    def space(self) -> FeatureSpace:
        return FeatureSpace(self.view, None, self.allowed, self.before)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The training rows, then the new ones, numbered from 0."""
        view = self.view
        parts = [view.features(np.arange(view.n))]
        if view.n_new:
            parts.append(view.features(np.arange(len(view.new_columns)), new=True))
        table = pd.concat(parts, ignore_index=True)
        for name, dtype in table.dtypes.items():
            if dtype.kind in "iuf" and dtype != np.float64:
                table[name] = table[name].astype(float)
        return table

    def reset(self) -> Self:
        return replace(self, view=self.first, before=None)

    def fold_choices(self) -> list[int]:
        folds = self.first.folds
        choices = {len(folds)}
        if len(folds) > 1 and not folds.time_ordered and self.first.repeats == 1:
            most = self.view.n if folds.groups is None else len(pd.unique(folds.groups))
            choices |= {k for k in (2, 3) if k < most} | {k for k in (4, 5) if 2 * k <= most}
            if most <= 20:
                choices.add(most)  # leave one out
        return sorted(choices)

    def meta_choices(self) -> dict[str, Model]:
        recipe = self.first.recipe
        if not len(recipe.classes):
            others = [NonNegativeBlend(), ConvexBlend(), LinearRegression()]
        elif all_probabilities(self.first.copies) and not recipe.passthrough:
            others = [LogOddsBlend(), LogisticRegression()]
        else:
            others = [LogisticRegression()]
        own = name_of(recipe.meta)
        return {own: recipe.meta} | {name_of(meta): meta for meta in others if name_of(meta) != own}

    def with_folds(self, k: int) -> Self:
        """Of the same kind as the stack's own, where that can be told."""
        cv: Any = k
        if k == len(self.first.folds):
            cv = self.first.folds
        elif k == self.view.n:
            cv = KFold(k)
        elif not is_count(self.first.stack.cv) and hasattr(self.first.stack.cv, "n_splits"):
            cv = copy(self.first.stack.cv)
            cv.n_splits = k
        return self._with_settings(cv=cv)

    def with_meta(self, name: str) -> Self:
        return self._with_settings(final_estimator=self.meta_choices()[name])

    def with_models(self, models: list[tuple[str, Model]]) -> Self:
        return self._with_settings(estimators=models)

    def with_cells(self, row: int, cells: dict[str, Any], target: Any = None) -> Self:
        view = self.view
        table = self.table.copy()
        for feature, value in cells.items():
            numeric = table[feature].dtype == float
            table.loc[row, feature] = self._checked(feature, value) if numeric else value
        y = view.recipe.y
        if target is not None and row < view.n:
            y = y.copy() if len(view.classes) else y.astype(float)
            y[row] = target if len(view.classes) else self._checked(view.recipe.target, target)
        if table.equals(self.table) and np.array_equal(y, view.recipe.y):
            return self
        X_new = _like(view.X_new, table[view.n :]) if view.n_new else None
        if row >= view.n:
            return replace(self, view=View(view.stack, X_new, view.words), before=self.space)
        return self._fitted(_like(view.recipe.X, table[: view.n]), y, X_new)

    def at_place(self, place: list[float]) -> tuple[dict[str, float], float | None]:
        """The cells and the target that a place in the plot stands for, in round numbers."""
        values = []
        for value, (low, high) in zip(place, self.space.spans):
            decimals = decimals_for(high - low)
            unit = 10.0**-decimals
            values.append(round(float(np.clip(value, low + unit, high - unit)), decimals))
        cells = dict(zip(self.table, values))
        return cells, values[-1] if len(values) > len(cells) else None

    @property
    def can_grow(self) -> bool:
        """Rows can be added and removed where each is simply in one fold."""
        view = self.view
        if view.folds.groups is not None or view.recipe.sample_weight is not None:
            return False
        return view.repeats == 1 and len(view.filled) == view.n and not view.folds.in_sample

    def with_row_added(self, cells: dict[str, float], target: Any) -> Self:
        """It joins the smallest fold, and the other rows stay in theirs."""
        view = self.view
        if view.n >= MOST_ROWS:
            raise refusal("Up to {most} rows can be edited. Remove one first.", most=MOST_ROWS)
        table = pd.concat([self.table[: view.n], pd.DataFrame([cells])], ignore_index=True)
        folds = view.roles.argmax(axis=0)
        folds = np.append(folds, np.bincount(folds).argmin())
        return self._resized(table, np.append(view.recipe.y, target), folds)

    def without_row(self, row: int) -> Self:
        view = self.view
        if view.n <= 4:
            raise refusal("A stack needs at least four rows here. Add one first.")
        keep = np.arange(view.n) != row
        folds = view.roles.argmax(axis=0)
        return self._resized(self.table[: view.n][keep], view.recipe.y[keep], folds[keep])

    def _resized(self, table: pd.DataFrame, y: np.ndarray, fold_of_each_row: np.ndarray) -> Self:
        X = _like(self.view.recipe.X, table.reset_index(drop=True))
        return self._fitted(X, y, self.view.X_new, cv=PredefinedSplit(fold_of_each_row))

    def _checked(self, name: str, value: Any) -> float:
        low, high = self.possible.get(name, (-1e15, 1e15))
        value = np.nan if value == "" else float(value)
        if not low <= value <= high:
            raise refusal(
                "{amount} is not possible here. Give a number from {low:g} to {high:g}.",
                amount=self.view.words.amount(name, value),
                low=low,
                high=high,
            )
        return value

    def _with_settings(self, **changes: Any) -> Self:
        view = self.view
        return self._fitted(
            view.recipe.X, view.recipe.y, view.X_new, view.stack.memory(), **changes
        )

    def _fitted(self, X: Data, y: Any, X_new: Data, memory: Any = None, **changes: Any) -> Self:
        view = self.view
        recipe = view.recipe
        for label in view.classes:
            if not (y == label).any():
                raise refusal(
                    "That is the last row of the class {label}. Keep at least one of each class.",
                    label=view.words.quoted(label),
                )
        stack = type(view.stack)(
            recipe.models, recipe.meta, cv=view.folds, passthrough=recipe.passthrough,
            new_rows=recipe.new_rows, random_state=view.stack.random_state, **recipe.column_options,
        )  # fmt: skip
        stack.set_params(**changes)
        labels = view.stack.oof_.index if len(y) == view.n else None
        target = pd.Series(y, labels, name=recipe.target)
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            config_context(skip_parameter_validation=True),  # these models have been fitted before
        ):
            stack.fit(X, target, view.folds.groups, recipe.sample_weight, memory=memory)
        return replace(self, view=View(stack, X_new, view.words), before=self.space)


def _like(X: Data, table: pd.DataFrame) -> Data:
    """The table's cells, in the container that the models know."""
    if not isinstance(X, pd.DataFrame):
        return table.to_numpy() if np.ndim(X) == 2 else table.iloc[:, 0].tolist()
    table = table.set_axis(X.columns, axis="columns")
    table.attrs = X.attrs
    return table.set_axis(X.index) if len(table) == len(X) else table
