"""From a table to a Dataset: the target, the features, and notes on all that was decided."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..datasets import Dataset
from ..engine.rows import Data, as_table, check_same_order, listed, looks_like_classes, row_labels
from .typos import likely_typos

MIN_ROWS = 8
ID_NAME = re.compile(r"(?i)(^|[\W_])(id|no|nr|number|index)\W*$|(?-i:[a-z](Id|ID))$|番号$")


def pick(
    table: Data,
    target: Any,
    features: Sequence[str] | None = None,
    *,
    classes: bool | None = None,
    group: str | None = None,
    time: str | None = None,
) -> Dataset:
    """Choose what to predict and from what. Show the result to read what was left out, and why.

    `target` is a column's name, or the values themselves. With `time`, rows are sorted by it.

    >>> table = pd.DataFrame({"id": range(9), "size": [3, 1, 4, 1, 5, 9, 2, 6, 5]})
    >>> pick(table.assign(big=["no"] * 4 + ["yes"] * 4 + [None]), "big")
    8 rows and 1 feature. The target big is taken as classes: no and yes.
    Left out because big is missing: row 8.
    Left out because they look like IDs: id.
    """
    table, y = table_and_target(table, target)
    for name in [*(features or []), *filter(None, [group, time])]:
        check_column(table, name, y.name)
    if group and time:
        raise ValueError("Name a group column or a time column, not both.")
    notes, keep = [], np.ones(len(y), bool)
    for column in [y, *(table[name] for name in (group, time) if name)]:
        if (gaps := column.isna().to_numpy() & keep).any():
            notes.append(
                f"Left out because {column.name} is missing: row {listed(y.index[gaps], 20)}."
            )
            keep &= ~gaps
    rows = np.flatnonzero(keep)
    if len(rows) < MIN_ROWS:
        raise ValueError(
            f"Only {len(rows)} rows have a {y.name}. Training and testing take {MIN_ROWS} or more."
        )
    if time:
        rows = rows[np.argsort(_times(table[time].take(rows)).to_numpy(), kind="stable")]
    ids = id_like(table)
    if features is None:
        features = [name for name in table if name not in ids]
    features = [name for name in features if name != group]
    if not features:
        raise ValueError("No feature is left to predict from. Choose at least one column.")
    if ids := [name for name in ids if name not in (*features, group, time)]:
        notes.append(f"Left out because they look like IDs: {listed(ids)}.")
    X, y = table[features].take(rows), y.take(rows)
    classes = looks_like_classes(y) if classes is None else classes
    y = _as_classes(y) if classes else _as_numbers(y)
    notes += likely_typos(X, y, classes)
    kind = f"classes: {listed(sorted(y.unique()))}" if classes else "numbers"
    size = f"{len(y):,} rows and {len(features)} feature{'s' * (len(features) > 1)}"
    description = "\n".join([f"{size}. The target {y.name} is taken as {kind}.", *notes])
    return Dataset(X, y, description, classes, groups=table[group].take(rows) if group else None)


def table_and_target(table: Data, target: Any) -> tuple[pd.DataFrame, pd.Series]:
    """The table without its target, and the target."""
    labelled = as_table(table)
    if labelled.columns.has_duplicates:
        twice = labelled.columns[labelled.columns.duplicated()][0]
        raise ValueError(f"Two columns are called {twice!r}. Rename one.")
    if pd.api.types.is_scalar(target):
        check_column(labelled, str(target))
        return labelled.drop(columns=str(target)), labelled[str(target)]
    if np.shape(target) not in [(len(labelled),), (len(labelled), 1)]:
        raise ValueError(
            f"y must be a column's name, or one value for each of the {len(labelled)} rows."
        )
    check_same_order(table, target, "y")
    y = pd.DataFrame(target).iloc[:, 0].set_axis(row_labels(table, target))
    y.name = y.name if isinstance(y.name, str) else "y"
    if y.name in labelled and labelled[y.name].equals(y):  # the answer is never a feature
        labelled = labelled.drop(columns=y.name)
    return labelled.set_axis(y.index), y


def check_column(table: pd.DataFrame, name: str, target: Any = None) -> None:
    if name in table:
        return
    if name == target:
        raise ValueError(f"{name!r} is the target, so it cannot be used to predict itself.")
    near = get_close_matches(str(name), table.columns, 1)
    advice = f"Did you mean {near[0]!r}?" if near else f"The columns are {listed(table.columns)}."
    raise ValueError(f"There is no column {name!r}. {advice}")


def id_like(table: pd.DataFrame) -> list[str]:
    """Columns that only name the rows: text that hardly repeats, a row counter, or an "id"."""
    found = []
    for name in table:
        values = table[name].dropna()
        if len(values) < 3 or values.nunique() < 0.9 * len(values):
            continue
        if not is_numeric_dtype(values):
            is_id = values.dtype.kind != "M"
        else:
            whole = (values % 1 == 0).all()
            is_id = whole and (ID_NAME.search(name) or (values.diff().iloc[1:] == 1).all())
        found += [name] * bool(is_id)
    return found


def _times(column: pd.Series) -> pd.Series:
    if is_numeric_dtype(column):
        return column
    # Only year-first dates are safe: 01/02/2024 can be in January or in February.
    parts = column.astype(str).str.extract(r"^(\d{4}[-/]\d\d?.*)")[0]
    times = pd.to_datetime(parts, format="mixed", errors="coerce", utc=True)
    if times.isna().any():
        raise ValueError(
            f"The time column {column.name!r} has {column[times.isna()].iloc[0]!r}. "
            "Write times as numbers, or as dates with the year first: 2024-01-31."
        )
    return times.dt.tz_localize(None)


def _as_classes(y: pd.Series) -> pd.Series:
    if y.dtype.kind in "iuf" and (y % 1 == 0).all():
        return y.astype(int)
    return y if y.dtype == bool else y.astype(str)


def _as_numbers(y: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(y, errors="coerce").astype(float)
    if len(bad := y[~np.isfinite(numbers)]):
        raise ValueError(
            f"Row {bad.index[0]} of {y.name} has {bad.tolist()[0]!r}, which is not a number. "
            "Correct it, or take the target as classes."
        )
    return numbers
