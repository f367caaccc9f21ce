"""Features, a target, and a way to keep some rows untouched for testing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit, train_test_split

from ..engine.duplicates import duplicate_sets
from ..engine.rows import declared_level, plain_index
from ..engine.structure import Structure
from ..language import refusal


@dataclass(frozen=True, repr=False)
class Dataset:
    """With `by`, the groups or the times become a level of the index of X and y, such as
    "group: patient". That level follows each row through pandas, and every split keeps to it."""

    X: pd.DataFrame
    y: pd.Series
    description: str
    classes: bool = False  # whether y holds classes, or numbers
    X_new: pd.DataFrame | None = None  # rows whose target is not known
    groups: pd.Series | None = None
    time: pd.Series | None = None
    by: str = "random"  # or "groups" or "time"

    def __post_init__(self) -> None:
        fields = vars(self)  # the class is frozen once it is made
        if self.by == "random" and (level := declared_level(self.X.index)):  # picked before
            kind, name = level.split(": ", 1)
            fields["by"] = "groups" if kind == "group" else "time"
            fields[self.by] = pd.Series(self.X.index.get_level_values(level), name=name)
        if self.by == "random":
            return
        column = fields[self.by]
        labels = plain_index(self.X.index)
        levels = [labels.get_level_values(k) for k in range(labels.nlevels)]
        level = f"{self.by.removesuffix('s')}: {column.name}"
        index = pd.MultiIndex.from_arrays([*levels, column], names=[*labels.names, level])
        for field in ("X", "y", self.by):
            fields[field] = fields[field].set_axis(index)
        self.X.attrs["picked by"] = self.y.attrs["picked by"] = self.by
        if self.X_new is not None:
            fields["X_new"] = self.X_new.set_axis(plain_index(self.X_new.index))

    def __repr__(self) -> str:
        return self.description

    def take(self, rows: np.ndarray) -> "Dataset":
        columns = {"X": self.X, "y": self.y, "groups": self.groups, "time": self.time}
        return replace(
            self, **{k: each.take(rows) for k, each in columns.items() if each is not None}
        )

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
        by = by or self.by
        if self.by not in ("random", by):
            raise refusal(
                "These rows were picked or split by {declared}, so a split by {by!r} would leak. "
                "Leave by out, or pick them from the table again, with no group or time.",
                declared=self.by,
                by=by,
            )
        if by == "time":
            train, test = self._split_in_time(test_size, random_state)
            train = train[-most_train:] if most_train else train
        elif by == "random" or (by == "groups" and self.groups is not None):
            train, test = self._split_at_random(by, test_size, random_state)
            train = train[:most_train]
        else:
            raise refusal('by must be "random", "time" or, for data that has groups, "groups".')
        test_set = self._held_by(by, np.sort(test[:most_test]))
        if "shipped" in self.X.attrs:  # lesson 3 shuffles these training rows, to show the leak
            return self.take(np.sort(train)), test_set
        return self._held_by(by, np.sort(train)), test_set

    def _split_in_time(self, test_size: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Each side's row positions, oldest first. Rows of one time stay on one side."""
        n = len(self.y)
        time = np.arange(n) if self.time is None else self.time.to_numpy()
        rows = np.argsort(time, kind="stable")
        time = time[rows]
        n_test = int(np.ceil(n * test_size))
        cut = n - n_test
        if seed:
            cut = int(np.random.default_rng(seed).integers(cut // 2, cut + 1))
        side: Literal["left", "right"] = "right" if time[cut] == time[0] else "left"
        cut = int(np.searchsorted(time, time[cut], side))
        if cut == n:
            raise refusal(
                "All the rows have the same time, so none comes later. Name another time column."
            )
        return rows[:cut], rows[cut : cut + n_test]

    def _split_at_random(self, by: str, test_size: float, seed: int) -> Sequence[np.ndarray]:
        """Each side's row positions, shuffled."""
        rows = np.arange(len(self.y))
        together = self.groups
        if by == "random":
            structure = Structure(copies=duplicate_sets(self.X, self.y.to_numpy()))
            together = structure.copies if structure.many_copies else None
        if together is not None:
            splitter = GroupShuffleSplit(1, test_size=test_size, random_state=seed)
            rng = np.random.default_rng(seed)
            return [rng.permutation(side) for side in next(splitter.split(rows, groups=together))]
        n_test = int(np.ceil(len(rows) * test_size))
        sizes = self.y.value_counts()
        can_stratify = self.classes and sizes.min() > 1 and len(sizes) <= n_test
        stratify = self.y if can_stratify else None
        return train_test_split(rows, test_size=n_test, stratify=stratify, random_state=seed)

    def _held_by(self, by: str, rows: np.ndarray) -> "Dataset":
        """Some rows that remember how they were split, so that their folds and scores follow it."""
        part = self.take(rows)
        if by == "time" and part.time is None:
            time = pd.Series(rows, part.y.index, name="position")
            return replace(part, by=by, time=time, groups=None)
        return replace(part, by=by)
