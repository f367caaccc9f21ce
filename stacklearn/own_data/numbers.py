"""Which columns hold numbers, and how those numbers are written."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

NO_NUMBER = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "-"}
PLAIN = str.maketrans("０１２３４５６７８９．，＋－−\u00a0\u202f’", "0123456789.,+--  '")
_SHAPE = (
    r"[-+]?((\d+|[1-9]\d{{0,2}}([{thousands} ']\d{{3}})+)(\{point}\d*)?|\{point}\d+)([eE][-+]?\d+)?"
)
NUMBER = {
    point: re.compile(_SHAPE.format(point=point, thousands=other), re.ASCII)
    for point, other in (".,", ",.")
}


def _bare(cell: str) -> str:
    """Without full-width digits, or the currency sign that a spreadsheet's format adds."""
    return (cell if cell.isascii() else cell.translate(PLAIN)).strip("$€£¥￥ ")


def with_numbers(
    words: pd.DataFrame,
    decimal: str | None = None,
    text: Sequence[str] = (),
    missing: Sequence[str] = (),
    point_is_usual: bool = True,
) -> pd.DataFrame:
    """A column in which at least half of the values are numbers must hold only numbers."""
    if decimal not in (None, *NUMBER):
        raise ValueError('decimal must be "." or ",".')
    kept, gaps = ({given} if isinstance(given, str) else set(given) for given in (text, missing))
    columns = {}
    for name in words.columns.difference(list(kept), sort=False):
        counts = words[name].value_counts(sort=False).drop(list(NO_NUMBER | gaps), errors="ignore")
        fits = {
            cell: [point for point, shape in NUMBER.items() if shape.fullmatch(_bare(cell))]
            for cell in counts.index
        }
        if (
            len(counts)
            and counts[[bool(points) for points in fits.values()]].sum() >= counts.sum() / 2
        ):
            columns[name] = fits
    decimal = decimal or _decimal_mark(words, columns, point_is_usual)
    table = {name: _numbers(words[name], fits, decimal) for name, fits in columns.items()}
    # "NA" is a label (North America), unless this file also writes it for a missing number.
    gaps |= {""} | ({"NA"} if (words[list(columns)] == "NA").any(axis=None) else set())
    for name in words.columns.difference(list(columns), sort=False):
        table[name] = words[name].mask(words[name].isin(gaps)).infer_objects()
    return pd.DataFrame(table)[words.columns]


def _place(column: pd.Series, cell: str) -> str:
    return f"Row {column.index[column == cell][0]}, column {column.name!r}, has {cell!r}"


def _decimal_mark(
    words: pd.DataFrame, columns: dict[str, dict[str, list[str]]], point_is_usual: bool
) -> str:
    """The mark that the file's own numbers prove. "1,234" alone proves neither."""
    proofs = [
        points[0] for fits in columns.values() for points in fits.values() if len(points) == 1
    ]
    if proofs:
        return max(NUMBER, key=proofs.count)
    for name, fits in columns.items():
        for cell in (
            cell for cell, points in fits.items() if points and re.search("[.,]", _bare(cell))
        ):
            if "." in cell and point_is_usual:
                continue
            raise ValueError(
                f"{_place(words[name], cell)}, which could be a decimal or a number of thousands. "
                'Say which mark is the decimal one: decimal="." or decimal=",".'
            )
    return "."


def _numbers(column: pd.Series, fits: dict[str, list[str]], decimal: str) -> pd.Series:
    if bad := [cell for cell, points in fits.items() if decimal not in points]:
        raise ValueError(
            f"{_place(column, bad[0])}, which is not a number like the others"
            + f" (nor are {len(bad) - 1} more)" * (len(bad) > 1)
            + f". Correct the file, or pass missing=[{bad[0]!r}] if it means no value, "
            f"text=[{column.name!r}] if the column is text, "
            "or header_row= if the names are in this row."
        )
    marks = str.maketrans({".": None, ",": None, " ": None, "'": None} | {decimal: "."})
    numbers = column.map({cell: float(_bare(cell).translate(marks)) for cell in fits}).astype(float)
    whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
    return numbers.astype(np.int64) if whole else numbers
