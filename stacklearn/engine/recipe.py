"""The data and settings behind a fitted stack."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from . import steps
from .columns import Columns, with_features
from .folds import Folds
from .jobs import Store
from .models import is_stack
from .rows import Data, Model, as_table


@dataclass(frozen=True)
class Recipe:
    """What a stack was fitted from, kept so that it can be compared and shown afterwards."""

    X: Data
    y: np.ndarray
    target: str
    classes: np.ndarray  # empty in regression
    sample_weight: np.ndarray | None
    models: list[tuple[str, Model]]
    columns: list[Columns]
    meta: Model
    passthrough: bool
    new_rows: str
    column_options: dict[str, Any]
    store: Store
    memo: dict[str, Any] = field(default_factory=dict)

    def once(self, key: str, work: Callable[[], Any]) -> Any:
        """A slow result, worked out the first time that it is asked for."""
        if key not in self.memo:
            self.memo[key] = work()
        return self.memo[key]

    def fit_options(self, folds: Folds) -> dict[str, Any]:
        inner = any(is_stack(model) for model in [self.meta, *dict(self.models).values()])
        return {"sample_weight": self.sample_weight, "outer": folds if inner else None}

    def fit_meta(self, oof: pd.DataFrame, folds: Folds) -> Model:
        features = self.X if self.passthrough else None
        return steps.fit_meta(
            self.meta, oof, self.y, passthrough=features, **self.fit_options(folds)
        )

    def meta_input(self, columns: pd.DataFrame, X: Data) -> Data:
        """What the meta-model reads for the rows X, given the base models' columns for them."""
        if not self.passthrough:
            return columns
        if isinstance(self.X, pd.DataFrame):
            X = as_table(X).set_axis(self.X.columns, axis="columns")
        return with_features(columns, X)
