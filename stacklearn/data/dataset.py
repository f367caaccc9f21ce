"""Features, a target, and a way to keep some rows untouched for testing."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit, train_test_split

from ..language import refusal


@dataclass(frozen=True, repr=False)
class Dataset:
    X: pd.DataFrame
    y: pd.Series
    description: str
    classes: bool = False  # whether y holds classes, or numbers
    X_new: pd.DataFrame | None = None
    groups: pd.Series | None = None

    def __repr__(self) -> str:
        return self.description

    def take(self, rows: np.ndarray) -> "Dataset":
        groups = None if self.groups is None else self.groups.take(rows)
        return replace(self, X=self.X.take(rows), y=self.y.take(rows), groups=groups)

    def split(
        self,
        by: str = "random",
        test_size: float = 0.25,
        most_train: int | None = None,
        most_test: int | None = None,
        random_state: int = 0,
    ) -> tuple["Dataset", "Dataset"]:
        """Training rows and test rows, each in their original order.

        by: "random", "groups" (whole groups are held back) or "time" (the test rows come last).
        test_size: the share of the rows to test on.
        most_train, most_test: limits on the numbers of rows.
        random_state: the seed. In time, 0 tests on the last rows, and others cut earlier.
        """
        rng, rows = np.random.default_rng(random_state), np.arange(len(self.y))
        n_test = int(np.ceil(len(rows) * test_size))
        if by == "time":
            last = len(rows) - n_test
            cut = int(rng.integers(last // 2, last + 1)) if random_state else last
            return self.take(rows[:cut][-(most_train or 0) :]), self.take(
                rows[cut:][:n_test][:most_test]
            )
        if by == "groups" and self.groups is not None:
            splitter = GroupShuffleSplit(1, test_size=test_size, random_state=random_state)
            train, test = map(rng.permutation, next(splitter.split(rows, groups=self.groups)))
        elif by == "random":
            sizes = self.y.value_counts()
            even = self.classes and sizes.min() > 1 and len(sizes) <= n_test
            train, test = train_test_split(
                rows, test_size=n_test, stratify=self.y if even else None, random_state=random_state
            )
        else:
            raise refusal('by must be "random", "time" or, for data that has groups, "groups".')
        return self.take(np.sort(train[:most_train])), self.take(np.sort(test[:most_test]))
