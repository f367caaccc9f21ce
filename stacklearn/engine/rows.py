"""Rows of data: picking them, naming them, and checking that X and y belong together."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing, column_or_1d

Data: TypeAlias = Any  # whatever a model accepts: a list, an array, a DataFrame, a sparse matrix
Model: TypeAlias = Any  # a scikit-learn estimator


def count(X: Data) -> int:
    """The number of rows."""
    if hasattr(X, "shape") and len(X.shape):
        return X.shape[0]
    if isinstance(X, list | tuple):
        return len(X)
    if hasattr(X, "__array__") and np.ndim(np.asarray(X)):
        return len(np.asarray(X))
    raise ValueError(f"X must hold rows (a DataFrame, array or list), not a {type(X).__name__}.")


def take(X: Data, rows: np.ndarray) -> Data:
    """A copy of some rows, in the same kind of container."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.take(rows)
    if sparse.issparse(X):
        return X.tocsr()[rows]
    return _safe_indexing(X if hasattr(X, "__getitem__") else np.asarray(X), rows)


def row_labels(X: Data, y: Data = None) -> pd.Index:
    """What the rows are called: the pandas index if there is one, else 0, 1, 2, ..."""
    for data in (X, y):
        if isinstance(data, pd.DataFrame | pd.Series):
            return data.index
    return pd.RangeIndex(count(X))


def as_table(X: Data) -> pd.DataFrame:
    """X with a name for every column."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return pd.DataFrame(X).rename(columns=str)
    count(X)  # refuses what is not rows at all
    cells = X.toarray() if sparse.issparse(X) else X
    if isinstance(cells, np.ndarray):
        cells = cells.reshape(len(cells), -1)
    return pd.DataFrame(cells).rename(columns="x{}".format)


def filled_rows(matrix: Data) -> np.ndarray:
    """The positions of the rows that have no empty cell."""
    return np.flatnonzero(~pd.isna(np.asarray(matrix)).any(axis=1))


def one_per_row(values: Data, X: Data, what: str = "y") -> np.ndarray:
    """`values` as an array, once it is sure that they match the rows of X and have no gaps."""
    if values is None:
        raise ValueError("A stack requires y to be passed, but the target y is None.")
    # numpy would turn the list ["a", nan] into the two words "a" and "nan".
    array = pd.DataFrame(values).to_numpy() if isinstance(values, list | tuple) else values
    array = np.asarray(array)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{what} must be one column with a value for each row of X.")
    if array.ndim == 2:
        array = column_or_1d(array, warn=isinstance(values, np.ndarray))
    if len(array) != count(X):
        raise ValueError(f"X has {count(X)} rows but {what} has {len(array)}. Give one per row.")
    check_same_order(X, values, what)
    missing = ~np.isfinite(array) if array.dtype.kind == "f" else pd.isna(array)
    if missing.any():
        raise ValueError(
            f"{what} is missing (NaN or infinite) at row {listed(row_labels(X, values)[missing])}. "
            f"Fill in the value, or leave the row out of both X and {what}."
        )
    return array


def check_same_order(X: Data, values: Data, what: str) -> None:
    if not all(isinstance(data, pd.DataFrame | pd.Series) for data in (X, values)):
        return
    if X.index.equals(values.index):
        return
    shared = X.index.isin(values.index)
    renumbered = any(data.index.equals(pd.RangeIndex(len(X))) for data in (X, values))
    if shared.all() or (shared.any() and not renumbered):
        raise ValueError(
            f"X and {what} list their rows in different orders, so rows would get each other's "
            f"values. Line them up with {what}.loc[X.index], or pass {what}.to_numpy() if the "
            "order is right and only the index is wrong."
        )


def check_same_columns(X_new: Data, trained_on: pd.Index | None) -> None:
    """Refuse new rows whose columns are not the training columns, in the same order."""
    if trained_on is None or not isinstance(X_new, pd.DataFrame):
        return
    if X_new.columns.equals(trained_on):
        return
    if len(absent := trained_on.difference(X_new.columns, sort=False)):
        raise ValueError(f"The new rows lack columns that the models need: {listed(absent)}.")
    raise ValueError(
        f"The models were trained on the columns {listed(trained_on)}, in that order, but the new "
        f"rows have {listed(X_new.columns)}. Use X_new[X.columns]."
    )


def classes_of(y: np.ndarray) -> np.ndarray:
    """The different labels, sorted as scikit-learn sorts them."""
    try:
        return np.sort(pd.unique(y)).astype(y.dtype)
    except TypeError:
        raise ValueError("y mixes text and numbers. Use one kind: y.astype(str).") from None


def looks_like_classes(y: Data) -> bool:
    """A guess for when nobody has said: text, or a few whole numbers that repeat."""
    y = pd.Series(y).dropna()
    if not pd.api.types.is_numeric_dtype(y) or pd.api.types.is_bool_dtype(y):
        return True
    return bool((y % 1 == 0).all() and y.nunique() <= min(10, max(2, len(y) // 3)))


def listed(items: Iterable, most: int = 8) -> str:
    """Items in words: "1, 2 and 5"."""
    rest = iter(items)
    words = [str(item) for item in islice(rest, most)]
    if more := sum(1 for _ in rest):
        words.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
