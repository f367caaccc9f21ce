"""How rows belong together: by group, by time, or as copies of one row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .rows import Data, as_table


@dataclass(frozen=True, eq=False)
class Structure:
    """Any split of the rows must keep to this."""

    groups: np.ndarray | None = None
    time: np.ndarray | None = None  # each row's place in time
    gap: int = 0  # how many times are left out between training and predicting
    copies: np.ndarray | None = None  # a number that copies of a row share
    backward: bool = False  # the rows' own dates say that `time` runs the wrong way

    def at(self, rows: np.ndarray) -> "Structure":
        groups, time, copies = (
            None if a is None else a[rows] for a in (self.groups, self.time, self.copies)
        )
        return replace(self, groups=groups, time=time, copies=copies)

    @property
    def n_copies(self) -> int:
        """How many rows repeat an earlier one."""
        return 0 if self.copies is None else len(self.copies) - len(pd.unique(self.copies))

    @property
    def many_copies(self) -> bool:
        return self.copies is not None and self.n_copies > 0.05 * len(self.copies)


class Declared(str):
    """The groups or times that `pick` was told of. It rides in `X.attrs`, where pandas hands it on
    to slices and copies, so nobody has to remember it. As a str, it does not stop X being saved."""

    X: pd.DataFrame
    structure: Structure

    def __deepcopy__(self, memo: Any) -> "Declared":
        return self

    def about(self, X: pd.DataFrame) -> Structure | None:
        """None if these rows can no longer be matched to those that were declared."""
        rows = np.arange(len(X))
        if not X.index.equals(self.X.index):
            rows = self.X.index.get_indexer(X.index) if self.X.index.is_unique else rows - len(X)
        if (rows < 0).any():
            return None
        shared = [name for name in X if name in self.X]
        kept = [X[name].equals(self.X[name].take(rows)) for name in shared]
        return self.structure.at(rows) if 2 * sum(kept) >= len(kept) else None


def dates_of(X: Data, labels: pd.Index) -> np.ndarray | None:
    """The rows' dates, where their index or a column plainly holds them."""
    columns = [column for name, column in X.items()] if isinstance(X, pd.DataFrame) else []
    for column in [labels, *columns]:
        if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
            return pd.Series(column).rank().to_numpy()
        if (
            column.dtype.kind == "O"
            and pd.Series(column).head(20).astype(str).str.match(r"\d{4}-\d\d").all()
        ):
            return pd.Series(column).astype(str).rank().to_numpy()
    return None


def copies_among(X: Data, y: np.ndarray) -> np.ndarray | None:
    """A number that equal rows share. None if no more rows are equal than chance would make."""
    try:
        suspects, key = np.arange(len(y)), np.zeros(len(y), np.uint64)
        for column in _columns(X, y):  # as a rule, two or three columns tell all rows apart
            key = _mixed(key + _mixed(pd.factorize(column[suspects])[0]))
            repeated = pd.Index(key).duplicated(keep=False)
            if not len(suspects := suspects[repeated]):
                return None
            key = key[repeated]
    except TypeError:  # cells such as lists cannot be compared
        return None
    whole, expected, all_features = row_keys(X, y), 0.0, 1.0
    equal, distinct = _pairs(whole), ~pd.Index(whole).duplicated()
    for j, column in enumerate(columns := list(_columns(X, y))):
        # Rows that match by chance have neighbours that miss in just one column. Copies have none.
        codes = pd.factorize(column)[0]
        levels = len(pd.unique(codes))
        chance = max(
            _pairs(codes[distinct]) / _pairs(distinct[distinct], 1), (levels < 50) / levels
        )
        expected += (_pairs(whole - _part(codes, j)) - equal) * chance / max(1 - chance, 0.01)
        all_features *= chance if j < len(columns) - 1 else 1
    expected += all_features * len(y) * (len(y) - 1) / 2 * equal / _pairs(whole - _part(codes, j))
    return pd.factorize(whole)[0] if equal > 5 * expected + 10 * expected**0.5 else None


def row_keys(X: Data, y: np.ndarray) -> np.ndarray:
    """Equal for rows with equal cells."""
    parts = (_part(pd.factorize(column)[0], j) for j, column in enumerate(_columns(X, y)))
    return sum(parts, np.zeros(len(y), np.uint64))


def _columns(X: Data, y: np.ndarray) -> Iterator[np.ndarray]:
    if sparse.issparse(X):
        X = X @ np.random.default_rng(0).random((X.shape[1], 1))
    yield from (column.to_numpy() for name, column in as_table(X).items())
    yield y


def _mixed(numbers: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(numbers.astype(np.uint64))


def _part(codes: np.ndarray, j: int) -> np.ndarray:
    return _mixed(codes + 1 + (j << 32))


def _pairs(keys: np.ndarray, least: float = 0) -> float:
    sizes = np.bincount(pd.factorize(keys)[0]).astype(float)
    return max(sizes @ (sizes - 1) / 2, least)
