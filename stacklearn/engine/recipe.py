"""What went into a fitted stack. What came out is in the stack's other attributes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .columns import with_features
from .jobs import Memory, once
from .rows import Data, Model, as_table


@dataclass(frozen=True)
class Recipe:
    """Copies, so that changing the data or the settings afterwards changes no record."""

    X: Data
    y: np.ndarray
    target: str
    classes: np.ndarray  # empty in regression
    sample_weight: np.ndarray | None
    models: list[tuple[str, Model]]
    meta: Model
    passthrough: bool
    new_rows: str
    column_options: dict[str, Any]
    memory: Memory

    def once(self, key: Hashable, work: Callable[[], Any]) -> Any:
        return once(self.memory, key, work)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of the steps that fit base models."""
        return self.column_options | {"sample_weight": self.sample_weight}

    @property
    def meta_options(self) -> dict[str, Any]:
        features = self.X if self.passthrough else None
        return {"passthrough": features, "sample_weight": self.sample_weight}

    def meta_input(self, columns: pd.DataFrame, X: Data) -> Data:
        """What the meta-model reads for the rows X, given the base models' columns for them."""
        if not self.passthrough:
            return columns
        if isinstance(self.X, pd.DataFrame):
            X = as_table(X).set_axis(self.X.columns, axis="columns")
        return with_features(columns, X)
