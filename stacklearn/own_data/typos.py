"""Values that look like typing mistakes. They are pointed out, and never changed."""

from difflib import get_close_matches
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

MOST = 5  # notes of one kind


def likely_typos(X: pd.DataFrame, y: pd.Series, classes: bool) -> list[str]:
    columns = [y, *(X[name] for name in X)]
    kinds = [map(_near_twins, columns), _lone_classes(y) if classes else [], map(_far_out, columns)]
    return [note for notes in kinds for note in list(filter(None, notes))[:MOST]]


def _lone_classes(y: pd.Series) -> list[str]:
    sizes, notes = y.astype(str).value_counts(), []
    for label in sizes.index[sizes == 1][:MOST]:
        near = get_close_matches(label, sizes.index[sizes > 1], 1)
        advice = f"Did you mean {near[0]!r}?" if near else "One row is too few to learn a class."
        notes.append(
            f"Only row {y.index[y.astype(str) == label][0]} has the label {label!r}. {advice}"
        )
    return notes


def _far_out(column: pd.Series) -> str:
    """The largest or smallest number, if it stands further off than all the others spread."""
    if column.dtype.kind not in "iuf" or column.nunique() < 6:
        return ""
    values = column.dropna().astype(float).sort_values()
    for end, others in [(-1, values.iloc[:-1]), (0, values.iloc[1:])]:
        if abs(values.iloc[end] - others.iloc[end]) > 2 * np.ptp(others):
            return (
                f"In {column.name}, row {values.index[end]} has {values.iloc[end]:g}, and the "
                f"others run from {others.iloc[0]:g} to {others.iloc[-1]:g}. "
                "Check that it is right."
            )
    return ""


def _near_twins(column: pd.Series) -> str:
    if is_numeric_dtype(column):
        return ""
    spellings: dict[str, list[str]] = {}
    for label in column.dropna().astype(str).unique():
        plain = "".join(normalize("NFKC", label).casefold().split()).rstrip(".")
        spellings.setdefault(plain, []).append(repr(label))
    twins = [" and ".join(same) for same in spellings.values() if len(same) > 1]
    if not twins:
        return ""
    return (
        f"In {column.name}, these differ only in case, spaces or a dot, but count as different: "
        f"{'; '.join(twins[:5])}. If they mean the same, correct the table."
    )
