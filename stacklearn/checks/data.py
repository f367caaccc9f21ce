"""X, y and the other columns: making sure that they are rows, and that they belong together."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from ..engine.records import Fits
from ..engine.rows import Data, count, declared_level, has_index, plain_index, row_labels
from ..language import listed, refusal


def check_rows(X: Data) -> None:
    if isinstance(X, str | Path):
        raise refusal("This needs the rows, not a file’s name. Read them with sl.read_table(path).")
    try:
        count(X)
    except (TypeError, IndexError):
        raise refusal(
            "X must hold rows (a DataFrame, array or list), not a {kind}.", kind=type(X).__name__
        ) from None


def one_per_row(values: Data, X: Data, what: str = "y") -> np.ndarray:
    """`values` as an array, once it is sure that they match the rows of X and have no gaps."""
    check_rows(X)
    if values is None:
        raise refusal("A stack requires y to be passed, but the target y is None.")
    # numpy would turn the list ["a", nan] into the two words "a" and "nan".
    array = pd.DataFrame(values).to_numpy() if isinstance(values, list | tuple) else values
    array = np.asarray(array)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise refusal("{what} must be one column with a value for each row of X.", what=what)
    if array.ndim == 2:
        array = column_or_1d(array, warn=isinstance(values, np.ndarray))
    if len(array) != count(X):
        raise refusal(
            "The features have {rows} rows, but {what} has {n}. Give one value for each row.",
            rows=count(X),
            what=what,
            n=len(array),
        )
    check_same_order(X, values, what)
    missing = ~np.isfinite(array) if array.dtype.kind == "f" else pd.isna(array)
    if missing.any():
        raise refusal(
            "{what} is missing (NaN or infinite) at row {rows}. Fill in the value, or leave the "
            "row out of both X and {what}.",
            what=what,
            rows=listed(plain_index(row_labels(X, values))[missing]),
        )
    if array.dtype == object and pd.api.types.infer_dtype(array) != "string":
        return pd.Series(array).infer_objects().to_numpy()
    return array


def checked_y(y: Data, X: Data) -> np.ndarray:
    """As `one_per_row`. Short labels become a text array, which scikit-learn sorts far sooner."""
    y = one_per_row(y, X)
    if y.dtype == object and pd.api.types.infer_dtype(y) == "string":
        codes, labels = pd.factorize(y)
        if max(map(len, labels)) <= 20:
            return labels.astype(str)[codes]
    return y


def check_same_order(X: Data, values: Data, what: str) -> None:
    if not (has_index(X) and has_index(values)) or X.index.equals(values.index):
        return
    rows = plain_index(X.index)
    others = plain_index(values.index)
    if rows.equals(others):
        return
    shared = rows.isin(others)
    renumbered = any(index.equals(pd.RangeIndex(len(X))) for index in (rows, others))
    if not shared.any() or (renumbered and not shared.all()):
        return
    if declared_level(values.index) and not declared_level(X.index):
        raise refusal(
            "X no longer has the index of {what}, so their rows may not match. If they are still "
            "in the same order, pass X.set_axis({what}.index). If not, change the table first and "
            "then pick it again.",
            what=what,
        )
    raise refusal(
        "X and {what} list their rows in different orders, so rows would get each other's "
        "values. Line them up with {what}.loc[X.index], or pass {what}.to_numpy() if the "
        "order is right and only the index is wrong.",
        what=what,
    )


def check_new_rows(X_new: Data, fits: Fits) -> None:
    check_rows(X_new)
    if not count(X_new):
        raise refusal("There are no new rows to predict (0 sample(s)). Give at least one.")
    for fit in fits:
        check_same_columns(X_new, fit.features)


def check_same_columns(X_new: Data, trained_on: pd.Index | None) -> None:
    """Refuse new rows whose columns are not the training columns, in the same order."""
    if trained_on is None or not isinstance(X_new, pd.DataFrame):
        return
    if X_new.columns.equals(trained_on):
        return
    if len(absent := trained_on.difference(X_new.columns, sort=False)):
        raise refusal(
            "The new rows lack columns that the models need: {columns}.", columns=listed(absent)
        )
    raise refusal(
        "The models were trained on the columns {old}, in that order, but the new rows have "
        "{new}. Use X_new[X.columns].",
        old=listed(trained_on),
        new=listed(X_new.columns),
    )


def check_labels(y: np.ndarray) -> None:
    mixed = ("mixed", "mixed-integer", "unknown-array")
    if y.dtype == object and pd.api.types.infer_dtype(y) in mixed:
        raise refusal("Unknown label type: y mixes text and numbers. Use one kind: y.astype(str).")


def checked_target(y: Data, X: Data, classes: bool, what: str = "y") -> np.ndarray:
    y = one_per_row(y, X, what)
    if not len(y):
        raise refusal("X and y have no rows (0 sample(s)). A stack needs some to learn from.")
    if y.dtype.kind == "c":
        raise refusal("Complex data not supported. y must hold classes or ordinary numbers.")
    if classes and y.dtype.kind == "f" and (y % 1).any():
        raise refusal(
            "Unknown label type: y holds continuous numbers, not classes. Use StackRegressor."
        )
    if not classes and y.dtype.kind not in "biuf":
        raise refusal(
            "y holds values such as {value!r}, not numbers. Use StackClassifier for classes, or "
            "convert y with pd.to_numeric.",
            value=y[:1].tolist()[0],
        )
    check_labels(y)
    return y


def checked_weights(sample_weight: Data, X: Data) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = one_per_row(sample_weight, X, "sample_weight").astype(float)
    if (weights < 0).any() or not weights.any():
        raise refusal("A sample weight must be 0 or more, and they cannot all be zero.")
    return weights
