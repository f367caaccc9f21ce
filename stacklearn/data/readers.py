"""Reading a column of new rows as what it was in training, whatever else is in its file."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..language import listed, refusal
from .cells import (
    NO_NUMBER,
    any_number,
    as_dates,
    as_label,
    check_not_mistyped,
    holds_dates,
    is_number,
    mistyped,
)

MISSING = "(missing)"


def reader_for(column: pd.Series, day_first: bool | None) -> Callable[[pd.Series], np.ndarray]:
    if column.dtype.kind in "biuf":
        return numbers
    if holds_dates(column) and not isinstance(column.dtype, pd.CategoricalDtype):
        return partial(days, day_first=as_dates(column, day_first)[1])
    check_not_mistyped(column, most_odd=0.05)  # a fold may hold little of a text column's text
    values = [value for value in column.dropna().unique() if value not in NO_NUMBER]
    if (
        column.dtype == object
        and all(is_number(v) or isinstance(v, bool) for v in values)
        and values
    ):
        return numbers
    return Labels(column)


def numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind not in "biuf":
        cells = column[column.notna() & ~column.isin(NO_NUMBER)]
        found = {cell: _number(cell) for cell in cells.unique()}
        if len(odd := cells[[found[cell] is None for cell in cells]]):
            raise mistyped(odd)
        return np.array([found.get(cell, np.nan) for cell in column], float)
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _number(cell: Any) -> float | None:
    if (word := str(cell).casefold()) in ("true", "false"):
        return float(word == "true")
    return any_number(cell)


def days(column: pd.Series, day_first: bool | None = None) -> np.ndarray:
    since_1970 = as_dates(column, day_first)[0] - pd.Timestamp(0)
    return (since_1970 / pd.Timedelta(days=1)).to_numpy(float)


class Labels:
    """A file in which the codes are only 1 and 2 gives numbers. They are matched to the labels."""

    def __init__(self, column: pd.Series) -> None:
        self.known = set(map(as_label, column.dropna().unique()))
        self.by_number: dict[float | None, list[str]] = {}
        for label in sorted(self.known):
            self.by_number.setdefault(_number(label), []).append(label)
        self.by_number.pop(None, None)

    def __call__(self, column: pd.Series) -> np.ndarray:
        codes, cells = pd.factorize(column)
        labels = [self._label(cell, column.name) for cell in cells]
        return np.array([*labels, MISSING], object)[codes]

    def _label(self, cell: Any, name: Any) -> str:
        label = as_label(cell)
        if label == "NA" or (self.by_number and label in NO_NUMBER):  # as among numbers
            return MISSING
        if label in self.known:
            return label
        if len(same := self.by_number.get(_number(cell), [label])) > 1:
            raise refusal(
                "In column {name!r}, {value} could be any of the labels {labels}. Read the new "
                "rows with text=[{name!r}].",
                name=name,
                value=label,
                labels=listed(map(repr, same)),
            )
        return same[0]
