"""A fitted stack's records, indexed once so that a frame's work does not grow with the rows."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..engine.columns import Columns
from ..engine.folds import Fold
from ..engine.records import Fit
from ..engine.rows import Data, as_table, count, take
from ..engine.stack import Stack, check_fitted_stack
from .text import Words, cell, decimals_for, number

WINDOW = 8  # rows on screen
TRAIN, PREDICT = 1, 2  # a row's role in a fold; the in-sample mistake is both at once
LIMITS = {"base models": 20, "folds": 200, "classes": 10}


class View:
    def __init__(self, stack: Any, X_new: Data = None, words: Words | None = None) -> None:
        check_fitted_stack(stack)
        self.stack: Stack = copy(stack)  # fitting the original again must not change the story
        self.recipe, self.folds = self.stack.recipe_, self.stack.folds_
        self.words, self.meta = words or Words(), stack.final_estimator_
        self.y, self.classes, self.labels = self.recipe.y, self.recipe.classes, stack.oof_.index
        for (what, most), n in zip(
            LIMITS.items(), map(len, [self.recipe.models, self.folds, self.classes])
        ):
            if n > most:
                raise ValueError(
                    f"A picture stays readable up to {most} {what}, and this stack has {n}. "
                    "Fit one with fewer, or read stack.oof_ and stack.weights_ as tables."
                )
        self.n, self.copies = len(self.y), stack.fits_.by_model()
        self.time_ordered = len(self.folds) > 1 and self.folds.time_ordered
        self.repeats = len(self.folds.repeats())
        self.n_features = getattr(stack, "n_features_in_", 1)
        self.filled = self.folds.predicted
        self.roles = np.zeros((len(self.folds), self.n), np.int8)
        for roles, fold in zip(self.roles, self.folds):
            roles[fold.train] = TRAIN
            roles[fold.predict] |= PREDICT
        self._order = [np.argsort(fold.predict) for fold in self.folds]
        self._decimals = 3 if len(self.classes) else decimals_for(self.y.std())
        self.groups_in = {fold.number: [self._groups(rows) for rows in fold] for fold in self.folds}
        self.X_new, self.new_columns = None, stack.oof_.iloc[:0]
        self.n_new = 0 if X_new is None else count(X_new)
        if self.n_new:
            self.X_new = take(X_new, np.arange(min(self.n_new, WINDOW)))
            self.new_columns = stack.base_columns(self.X_new)

    def _groups(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.folds.groups is None else pd.unique(self.folds.groups[rows])

    def features(self, rows: np.ndarray, new: bool = False) -> pd.DataFrame:
        """Some training rows, or some new rows, with named columns."""
        picked = take(self.X_new if new else self.recipe.X, rows)
        table = as_table(picked[:, :1000] if sparse.issparse(picked) else picked)
        if isinstance(self.recipe.X, pd.DataFrame):
            table.columns = self.recipe.X.columns.map(str)
        return table

    def meta_input(self, rows: np.ndarray, new: bool = False) -> Data:
        matrix, X = (self.new_columns, self.X_new) if new else (self.stack.oof_, self.recipe.X)
        return self.recipe.meta_input(matrix.take(rows), take(X, rows))

    def folds_predicting(self, row: int) -> list[Fold]:
        return [self.folds[k] for k in np.flatnonzero(self.roles[:, row] & PREDICT)]

    def fit(self, columns: Columns, fold: Fold) -> Fit:
        return self.copies[columns][fold.number - 1]

    def said(self, fit: Fit, row: int) -> np.ndarray:
        """What one copy said about one of the rows that it predicted."""
        order = self._order[fit.fold.number - 1]
        return fit.values[order[fit.fold.predict.searchsorted(row, sorter=order)]]

    def first_predicted(self, fold: Fold) -> int:
        return int(fold.predict[self._order[fold.number - 1][0]])

    def start_near(self, row: int) -> int:
        """The start of a window that shows this row, and a few before it."""
        return int(min(row - 3 if row >= WINDOW - 1 else 0, max(self.n - WINDOW, 0)))

    def value(self, value: float) -> str:
        """A number of the matrix, or a predicted one."""
        return number(value, self._decimals)

    def target(self, value: Any) -> str:
        return cell(value) if len(self.classes) else self.value(value)
