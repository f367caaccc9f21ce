"""The record of a fit: which model, which rows, which values. The pictures only read these."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .columns import Columns
from .display import ShownAsTable
from .folds import LEAK, Fold
from .models import blame
from .rows import Data, Model, check_same_columns, count, listed, take


@dataclass(frozen=True, eq=False, repr=False)
class Fit(ShownAsTable):
    """One copy of one model, trained on `fold.train`, with its `values` for `fold.predict`."""

    model: Model
    fold: Fold
    columns: Columns
    values: np.ndarray
    features: pd.Index | None  # the names of X's columns, if it had any

    @classmethod
    def of(cls, model: Model, fold: Fold, columns: Columns, X: Data) -> "Fit":
        values = np.empty((0, len(columns.headings)))
        if len(fold.predict):
            values = columns.read(model, take(X, fold.predict))
        return cls(model, fold, columns, values, X.columns if isinstance(X, pd.DataFrame) else None)

    @property
    def name(self) -> str:
        return self.columns.name

    def says(self, X_new: Data) -> np.ndarray:
        """This copy's columns for any rows."""
        check_same_columns(X_new, self.features)
        with blame(f"The model {self.name!r} from {self.fold.title} could not predict"):
            # A copy of the rows, because a model may scale its input in place.
            return self.columns.read(self.model, take(X_new, np.arange(count(X_new))))

    def reused_for(self, fold: Fold, X: Data) -> "Fit":
        """The same copy serving another fold that has the same training rows."""
        if np.array_equal(fold.predict, self.fold.predict):
            return replace(self, fold=fold)
        with blame(f"The model {self.name!r} failed on {fold.title}"):
            return Fit.of(self.model, fold, self.columns, X)

    def caption(self) -> str:
        return f"{self.name}, {self.fold!r}"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self.fold.labels[self.fold.predict], self.columns.headings)


class Fits(ShownAsTable, list[Fit]):
    """A list of fits. It shows each prediction beside the rows that its copy trained on."""

    def __add__(self, other: Iterable[Fit]) -> "Fits":  # type: ignore[override]
        return Fits([*self, *other])

    def by_model(self) -> dict[Columns, list[Fit]]:
        copies: dict[Columns, list[Fit]] = {}
        for fit in self:
            copies.setdefault(fit.columns, []).append(fit)
        return copies

    def caption(self) -> str:
        return LEAK if any(fit.fold.in_sample for fit in self) else ""

    def to_frame(self) -> pd.DataFrame:
        about = [
            {"made by": f"{fit.name}, {fit.fold.title}",
             "trained on": listed(fit.fold.labels[fit.fold.train])}
            for fit in self
        ]  # fmt: skip
        if not any(len(fit.values) for fit in self):
            return pd.DataFrame(about).set_index("made by").rename_axis(None)
        table = pd.concat([fit.to_frame().assign(**more) for fit, more in zip(self, about)])
        return table[[*table.columns.difference(list(about[0]), sort=False), *about[0]]]


def side_by_side(blocks: dict[Columns, np.ndarray], labels: pd.Index) -> pd.DataFrame:
    """A labelled matrix from each model's block of values."""
    headings = [heading for columns in blocks for heading in columns.headings]
    if len(set(headings)) < len(headings):
        raise ValueError(f"Two columns have one name ({listed(headings)}). Rename a model.")
    return pd.DataFrame(np.hstack(list(blocks.values())), labels, headings)
