"""Rows of data, in whatever container they come."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

Data: TypeAlias = Any  # whatever a model accepts: a list, an array, a DataFrame, a sparse matrix
Model: TypeAlias = Any  # a scikit-learn estimator


def count(X: Data) -> int:
    if hasattr(X, "shape"):
        return X.shape[0]
    return len(X if isinstance(X, list | tuple) else np.asarray(X))


def take(X: Data, rows: np.ndarray) -> Data:
    """A copy of some rows, in the same kind of container."""
    if has_index(X):
        return X.take(rows)
    if sparse.issparse(X):
        return X.tocsr()[rows]
    return _safe_indexing(X if hasattr(X, "__getitem__") else np.asarray(X), rows)


def has_index(data: Data) -> bool:
    return isinstance(data, pd.DataFrame | pd.Series)


def row_labels(X: Data, y: Data = None) -> pd.Index:
    """What the rows are called: the pandas index if there is one, else 0, 1, 2, ..."""
    return next((data.index for data in (X, y) if has_index(data)), pd.RangeIndex(count(X)))


def as_table(X: Data) -> pd.DataFrame:
    """X with a name for every column."""
    if has_index(X):
        return pd.DataFrame(X).rename(columns=str)
    if hasattr(X, "columns"):  # polars
        return pd.DataFrame({name: X[name].to_numpy() for name in X.columns})
    cells = (
        X.toarray() if sparse.issparse(X) else X if isinstance(X, list | tuple) else np.asarray(X)
    )
    if isinstance(cells, np.ndarray):
        cells = cells.reshape(len(cells), -1)
    table = pd.DataFrame(cells).rename(columns="x{}".format)
    # One array has one type. Where that had to be text or objects, each column gets its own back.
    return (
        table.apply(_numbers_if_all)
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "U"
        else table.infer_objects()
    )


def _numbers_if_all(column: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if (numbers.notna() | column.isin(["", "nan", "None"])).all() else column


def filled_rows(matrix: Data) -> np.ndarray:
    """The positions of the rows that have no empty cell."""
    return np.flatnonzero(~pd.isna(np.asarray(matrix)).any(axis=1))


def classes_of(y: np.ndarray) -> np.ndarray:
    """The different labels, sorted as scikit-learn sorts them."""
    return np.sort(pd.unique(y)).astype(y.dtype)


def looks_like_classes(y: Data) -> bool:
    """A guess for when nobody has said: text, or a few whole numbers that repeat."""
    y = pd.Series(y).dropna()
    if not pd.api.types.is_numeric_dtype(y) or pd.api.types.is_bool_dtype(y):
        return True
    return bool((y % 1 == 0).all() and y.nunique() <= min(10, max(2, len(y) // 3)))
