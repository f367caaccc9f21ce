"""The record of a fit: which model, which rows, which values. The pictures only read these."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..language import N_, _, listed, paragraph
from .columns import Columns
from .display import ShownAsTable
from .folds import LEAK, Fold
from .models import is_frozen
from .rows import Model, plain_index

FROZEN = N_(
    "LEAK: {names} was frozen after training, so the folds hide nothing from it. If it trained on "
    "these rows, its column is not out of fold."
)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(ShownAsTable):
    """One copy of one model, trained on `fold.train`, with its `values` for `fold.predict`."""

    model: Model
    fold: Fold
    columns: Columns
    values: np.ndarray
    features: pd.Index | None = None  # the names of X's columns, if it had any

    @cached_property
    def frozen(self) -> bool:
        return self.model is not None and is_frozen(self.model)  # nested folds keep no model

    @property
    def name(self) -> str:
        return self.columns.name

    def caption(self) -> str:
        title = f"{self.name}, {self.fold!r}"
        if self.frozen:
            return paragraph(title, _(FROZEN, names=repr(self.name)))
        return title

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self.fold.labels[self.fold.predict], self.columns.headings)


class Fits(ShownAsTable, list[Fit]):
    """A list of fits. It shows each prediction beside the rows that its copy trained on."""

    def __add__(self, other: Iterable[Fit]) -> "Fits":  # type: ignore[override]
        return Fits([*self, *other])

    def by_model(self) -> dict[Columns, list[Fit]]:
        fits: dict[Columns, list[Fit]] = {}
        for fit in self:
            fits.setdefault(fit.columns, []).append(fit)
        return fits

    def caption(self) -> str:
        """The leak in these fits, if there is one."""
        if any(fit.fold.in_sample for fit in self):
            return _(LEAK)
        by_model = Fits(fit for fit in self if fit.fold.number).by_model()
        names = [repr(columns.name) for columns, fits in by_model.items() if fits[0].frozen]
        return _(FROZEN, names=listed(names)) if names else ""

    def to_frame(self) -> pd.DataFrame:
        about = [
            {"made by": f"{fit.name}, {fit.fold.title}",
             "trained on": listed(plain_index(fit.fold.labels[fit.fold.train]))}
            for fit in self
        ]  # fmt: skip
        if not any(len(fit.values) for fit in self):
            return pd.DataFrame(about).set_index("made by").rename_axis(None)
        table = pd.concat([fit.to_frame().assign(**more) for fit, more in zip(self, about)])
        return table[[*table.columns.difference(list(about[0]), sort=False), *about[0]]]
