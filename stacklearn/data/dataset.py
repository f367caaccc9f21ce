"""Features, a target, and a way to keep some rows untouched for testing."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit, train_test_split

from ..engine.structure import Declared, Structure, copies_among
from ..language import refusal


@dataclass(frozen=True, repr=False)
class Dataset:
    X: pd.DataFrame
    y: pd.Series
    description: str
    classes: bool = False  # whether y holds classes, or numbers
    X_new: pd.DataFrame | None = None  # rows whose target is not known
    groups: pd.Series | None = None
    time: pd.Series | None = None
    by: str = "random"  # "groups" or "time" once that is declared: every split then keeps to it

    def __post_init__(self) -> None:
        if self.by != "random":
            declared = self.X.attrs["declared"] = Declared(self.by)
            groups, time = (None if a is None else a.to_numpy() for a in (self.groups, self.time))
            declared.X, declared.structure = self.X.copy(), Structure(groups, time)
            declared.X.attrs = {}

    def __repr__(self) -> str:
        return self.description

    def take(self, rows: np.ndarray) -> "Dataset":
        groups, time = (None if a is None else a.take(rows) for a in (self.groups, self.time))
        return replace(self, X=self.X.take(rows), y=self.y.take(rows), groups=groups, time=time)

    def split(
        self, by: str | None = None, test_size: float = 0.25, most_train: int | None = None,
        most_test: int | None = None, random_state: int = 0,
    ) -> tuple["Dataset", "Dataset"]:  # fmt: skip
        """Training rows and test rows, each in their original order.

        by: "random", "groups" (whole groups are held back) or "time" (the test rows come last).
            The default is what `pick` was told, or else "random".
        test_size: the share of the rows to test on.
        most_train, most_test: limits on the numbers of rows.
        random_state: the seed. In time, 0 tests on the last rows, and others cut earlier.
        """
        rng, rows, by = np.random.default_rng(random_state), np.arange(len(self.y)), by or self.by
        n_test = int(np.ceil(len(rows) * test_size))
        if self.by not in ("random", by):
            raise refusal(
                "These rows were picked by {declared}, so a split by {by!r} would leak. Leave by "
                "out, or pick them again without that column.",
                declared=self.by,
                by=by,
            )
        if by == "time":
            last, time = len(rows) - n_test, rows if self.time is None else self.time.to_numpy()
            cut = int(rng.integers(last // 2, last + 1)) if random_state else last
            cut = np.searchsorted(time, time[cut]) or np.searchsorted(time, time[cut], "right")
            if cut == len(rows):
                raise refusal(
                    "All the rows have the same time, so none comes later. Name another time "
                    "column."
                )
            train, test = rows[:cut][-(most_train or 0) :], rows[cut:][:n_test][:most_test]
            return self.take(train), self._tested(test, by)
        if by != "random" and (by != "groups" or self.groups is None):
            raise refusal('by must be "random", "time" or, for data that has groups, "groups".')
        found = Structure(
            copies=copies_among(self.X, self.y.to_numpy()) if by == "random" else None
        )
        if by == "groups" or found.many_copies:
            splitter = GroupShuffleSplit(1, test_size=test_size, random_state=random_state)
            together = self.groups if by == "groups" else found.copies
            train, test = map(rng.permutation, next(splitter.split(rows, groups=together)))
        else:
            sizes = self.y.value_counts()
            even = self.y if self.classes and sizes.min() > 1 and len(sizes) <= n_test else None
            train, test = train_test_split(
                rows, test_size=n_test, stratify=even, random_state=random_state
            )
        return self.take(np.sort(train[:most_train])), self._tested(np.sort(test[:most_test]), by)

    def _tested(self, rows: np.ndarray, by: str) -> "Dataset":
        """Test rows remember how they were held back, because that decides what they can tell."""
        test = self.take(rows)
        if by == "time" and test.time is None:
            return replace(test, by=by, time=pd.Series(rows, test.y.index), groups=None)
        return replace(test, by=by)
