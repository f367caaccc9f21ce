"""Which columns hold numbers, and how those numbers are written."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

NO_NUMBER = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "-"}
PLAIN = str.maketrans("０１２３４５６７８９．，＋－−\u00a0\u202f’", "0123456789.,+--  '", "$€£¥￥")


def _shape(point: str, thousands: str) -> re.Pattern:
    whole = rf"(?:\d+|[1-9]\d?\d?(?:[{thousands} ']\d\d\d)+)"
    return re.compile(rf" ?[-+]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)? ?", re.A)


NUMBER = {".": _shape(".", ","), ",": _shape(",", ".")}


def _translated(cells: Sequence[str], table: dict) -> list[str]:
    return "\0".join(cells).translate(table).split("\0") if len(cells) else []  # one call is quick


class Column:
    """A column's different values, and which of them are numbers under each decimal mark."""

    def __init__(self, words: pd.Series, gaps: set[str]) -> None:
        self.words = words
        self.codes, self.values = pd.factorize(words.mask(words.isin(gaps)).to_numpy(object))
        self.plain = _translated(self.values, PLAIN)
        self.fits = {
            point: np.fromiter(map(bool, map(shape.fullmatch, self.plain)), bool)
            for point, shape in NUMBER.items()
        }
        self.either = self.fits["."] | self.fits[","]

    def holds_numbers(self) -> bool:
        return len(self.values) > 0 and self.either[self.codes[self.codes >= 0]].mean() >= 0.5

    def place(self, k: int) -> str:
        row = self.words.index[self.codes == k][0]
        return f"Row {row}, column {self.words.name!r}, has {self.values[k]!r}"

    def numbers(self, decimal: str) -> pd.Series:
        if len(bad := np.flatnonzero(~self.fits[decimal])):
            more = f" (nor are {len(bad) - 1} more)" if len(bad) > 1 else ""
            raise ValueError(
                f"{self.place(bad[0])}, which is not a number like the others{more}. Correct the "
                f"file, or pass missing=[{self.values[bad[0]]!r}] if it means no value, "
                f"text=[{self.words.name!r}] if the column is text, "
                "or header_row= if the names are in this row."
            )
        marks = str.maketrans(dict.fromkeys(".,' ") | {decimal: "."})
        values = np.array(
            [*map(float, _translated(self.plain, marks)), np.nan]
        )  # a gap's code is -1
        numbers = pd.Series(values[self.codes], self.words.index)
        whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
        return numbers.astype(np.int64) if whole else numbers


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
    columns = [Column(words[name], NO_NUMBER | gaps) for name in words if name not in kept]
    columns = [column for column in columns if column.holds_numbers()]
    decimal = decimal or _decimal_mark(columns, point_is_usual)
    table = {column.words.name: column.numbers(decimal) for column in columns}
    # "NA" is a label (North America), unless this file also writes it for a missing number.
    gaps |= {"", "NA"} if (words[list(table)] == "NA").any(axis=None) else {""}
    for name in words.columns.difference(list(table), sort=False):
        table[name] = words[name].mask(words[name].isin(gaps)).infer_objects()
    return pd.DataFrame(table)[words.columns]


def _decimal_mark(columns: list[Column], point_is_usual: bool) -> str:
    """The mark that the file's own numbers prove. "1,234" alone proves neither."""
    lead = sum(int(column.fits["."].sum()) - int(column.fits[","].sum()) for column in columns)
    if any((column.fits["."] != column.fits[","]).any() for column in columns):
        return "," if lead < 0 else "."
    for column in columns:
        for k, value in enumerate(column.plain):
            if column.either[k] and ("," in value or ("." in value and not point_is_usual)):
                raise ValueError(
                    f"{column.place(k)}, which could be a decimal or a number of thousands. "
                    'Say which mark is the decimal one: decimal="." or decimal=",".'
                )
    return "."
