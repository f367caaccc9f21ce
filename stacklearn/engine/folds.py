"""A fold is a pair: rows to train on, rows to predict. Any kind of stacking is a list of folds."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from .display import ShownAsTable
from .rows import Data, count, listed

LEAK = "LEAK: these models predict the very rows that they trained on."


@dataclass(frozen=True, eq=False, repr=False)
class Fold:
    """`train` and `predict` are row positions, counted from 0. `labels` names every row."""

    train: np.ndarray
    predict: np.ndarray
    labels: pd.Index
    number: int = 1  # 0 is the refit, which trains on every row and predicts none
    in_sample: bool = False

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.train, self.predict))

    @property
    def title(self) -> str:
        return f"fold {self.number}" if self.number else "the refit"

    @cached_property
    def key(self) -> bytes:
        """Equal for folds that train on the same rows, which can then share a fit."""
        return hashlib.sha256(np.sort(self.train).tobytes()).digest()

    def __repr__(self) -> str:
        train, predict = (listed(self.labels[rows]) or "nothing" for rows in self)
        return f"{self.title}: train on {train}; predict {predict}" + " (LEAK)" * self.in_sample


class Folds(ShownAsTable, list[Fold]):
    """A list of folds, and what can be read from its shape."""

    groups: np.ndarray | None = None

    @property
    def in_sample(self) -> bool:
        return any(fold.in_sample for fold in self)

    @property
    def holdout(self) -> bool:
        return len(self) == 1 and not self.in_sample

    @property
    def time_ordered(self) -> bool:
        """Every fold predicts rows that come later, or each adds to the last one's training."""
        if all(fold.train.max() < fold.predict.min() for fold in self):
            return True
        return len(self) > 1 and all(
            len(a.train) < len(b.train) and np.isin(a.train, b.train).all()
            for a, b in pairwise(self)
        )

    @property
    def predicted(self) -> np.ndarray:
        """The rows that at least one fold predicts."""
        return np.flatnonzero(np.bincount(np.concatenate([fold.predict for fold in self])))

    def repeats(self) -> list["Folds"]:
        """The folds in rounds. A new round starts when a row is predicted once more."""
        rounds, seen = [self.like([])], np.zeros(len(self[0].labels), bool)
        for fold in self:
            if seen[fold.predict].any():
                rounds.append(self.like([]))
                seen[:] = False
            rounds[-1].append(fold)
            seen[fold.predict] = True
        return rounds

    def within(self, rows: np.ndarray) -> "Folds":
        """The same folds cut down to some rows, without those that are left with an empty side."""
        keep = np.zeros(len(self[0].labels), bool)
        keep[rows] = True
        cut = (
            replace(
                fold, train=fold.train[keep[fold.train]], predict=fold.predict[keep[fold.predict]]
            )
            for fold in self
        )
        return self.like([fold for fold in cut if len(fold.train) and len(fold.predict)])

    def like(self, folds: list[Fold]) -> "Folds":
        """Other folds over the same rows and groups."""
        other = Folds(folds)
        other.groups = self.groups
        return other

    def caption(self) -> str:
        return LEAK if self.in_sample else ""

    def to_frame(self) -> pd.DataFrame:
        """Who trains and who is predicted: a column for each fold."""
        labels = self[0].labels
        roles = np.full((len(labels), len(self)), "", object)
        for k, fold in enumerate(self):
            roles[fold.train, k] = "train"
            roles[fold.predict, k] = "train and PREDICT" if fold.in_sample else "PREDICT"
        return pd.DataFrame(roles, labels, [fold.title for fold in self])


class InSample:
    """The classic mistake, as a `cv`: train on every row, then predict those same rows.

    >>> list(sl.InSample().split([[1], [2], [3]]))
    [(array([0, 1, 2]), array([0, 1, 2]))]
    """

    def split(self, X: Data, y: Data = None, groups: Data = None) -> Iterator[tuple]:
        yield np.arange(count(X)), np.arange(count(X))

    def get_n_splits(self, X: Data = None, y: Data = None, groups: Data = None) -> int:
        return 1

    def __repr__(self) -> str:
        return "InSample()"


def everyone(labels: pd.Index) -> Fold:
    """The refit, written as a fold."""
    return Fold(np.arange(len(labels)), np.arange(0), labels, number=0)
