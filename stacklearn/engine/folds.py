"""A fold is a pair: rows to train on, rows to predict. Any kind of stacking is a list of folds."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from ..language import N_, _, if_any, listed, paragraph
from .display import ShownAsTable
from .rows import Data, count
from .structure import Structure

LEAK = N_("LEAK: these models predict the very rows that they trained on.")


@dataclass(frozen=True, eq=False, repr=False)
class Fold:
    """`train` and `predict` are row positions, counted from 0. `labels` names every row."""

    train: np.ndarray
    predict: np.ndarray
    labels: pd.Index
    number: int = 1  # 0 is the refit, which trains on every row and predicts none
    in_sample: bool = False
    structure: Structure = Structure()

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.train, self.predict))

    @property
    def title(self) -> str:
        return _("fold {number}", number=self.number) if self.number else _("the refit")

    @cached_property
    def key(self) -> bytes:
        """Equal for folds that train on the same rows, which can then share a fit."""
        return hashlib.sha256(np.sort(self.train).tobytes()).digest()

    def __repr__(self) -> str:
        train, predict = (listed(self.labels[rows]) for rows in self)
        message = N_("{fold}: train on {train}; predict {predict}")
        if self.in_sample:
            message = N_("{fold}: train on {train}; predict {predict} (LEAK)")
        elif not len(self.predict):
            message = N_("{fold}: train on {train}; predict nothing")
        return _(message, fold=self.title, train=train, predict=predict)


class Folds(ShownAsTable, list[Fold]):
    """A list of folds, and what can be read from its shape."""

    @property
    def structure(self) -> Structure:
        return self[0].structure

    @property
    def groups(self) -> np.ndarray | None:
        return self.structure.groups

    @property
    def in_sample(self) -> bool:
        return any(fold.in_sample for fold in self)

    @property
    def holdout(self) -> bool:
        return len(self) == 1 and not self.in_sample

    @property
    def time_ordered(self) -> bool:
        return self.structure.time is not None

    @property
    def predicted(self) -> np.ndarray:
        """The rows that at least one fold predicts."""
        return np.flatnonzero(np.bincount(np.concatenate([fold.predict for fold in self])))

    def with_structure(self, known: Structure) -> "Folds":
        """The same folds, knowing also the order in time that their own shape shows."""
        n = len(self[0].labels)
        gap = min(f.predict.min() - f.train.max() for f in self) - 1
        if known.time is None and gap >= 0:
            known = replace(known, time=np.arange(n), gap=int(gap))
        elif (
            known.time is None
            and len(self) > 1
            and all(
                len(a.train) < len(b.train) and np.isin(a.train, b.train).all()
                for a, b in pairwise(self)
            )
        ):  # each fold adds to the last one's training, so the oldest rows train most often
            trains = np.bincount(np.concatenate([fold.train for fold in self]), minlength=n)
            known = replace(known, time=np.argsort(-trains, kind="stable").argsort())
        return Folds(replace(fold, structure=known) for fold in self)

    def repeats(self) -> list["Folds"]:
        """The folds in rounds. A new round starts when a row is predicted once more."""
        rounds, seen = [Folds()], np.zeros(len(self[0].labels), bool)
        for fold in self:
            if seen[fold.predict].any():
                rounds.append(Folds())
                seen[:] = False
            rounds[-1].append(fold)
            seen[fold.predict] = True
        return rounds

    def within(self, rows: np.ndarray) -> "Folds":
        """The same folds cut down to some rows, without those that are left with an empty side."""
        keep = np.zeros(len(self[0].labels), bool)
        keep[rows] = True
        sides = ((f, f.train[keep[f.train]], f.predict[keep[f.predict]]) for f in self)
        return Folds(replace(f, train=a, predict=b) for f, a, b in sides if len(a) and len(b))

    def caption(self) -> str:
        return paragraph(self.warning(), self.about_copies())

    def warning(self) -> str:
        backward = _(
            "The rows are dated newest first, so these folds train on the future. Sort the rows, "
            "oldest first."
        )
        return paragraph(_(LEAK) * self.in_sample, backward * self.structure.backward)

    def about_copies(self) -> str:
        return if_any(
            "{n:,} row is a copy of another, and the folds keep copies together.",
            "{n:,} rows are copies of others, and the folds keep copies together.",
            self.structure.n_copies,
        )

    def to_frame(self) -> pd.DataFrame:
        """Who trains and who is predicted: a column for each fold."""
        labels = self[0].labels
        roles = np.full((len(labels), len(self)), "", object)
        for k, fold in enumerate(self):
            roles[fold.train, k] = _("train")
            roles[fold.predict, k] = _("train and PREDICT") if fold.in_sample else _("PREDICT")
        return pd.DataFrame(roles, labels, [f"fold {fold.number}" for fold in self])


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


def everyone(labels: pd.Index, outer: Folds | None) -> Fold:
    """The refit, written as a fold."""
    structure = outer.structure if outer else Structure()
    return Fold(np.arange(len(labels)), np.arange(0), labels, 0, structure=structure)
