"""What a cell means: a gap, a number, a date or a label. A cell that has a type keeps it."""

import re
from collections import Counter
from datetime import date
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..language import _, ngettext, refusal
from .files import Unclear

NO_NUMBER = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "-", "?"}
NO_NUMBER |= {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}  # a workbook gives these as gaps
FEW_ANSWERS = 12  # so few different numbers can be answers to choose from, beside "3 or more"
CODE = re.compile(r"(?m)^ *(0\d+|\d{16,}) *$")  # as a number, it would lose digits
ID_NAME = re.compile(r"(?i)(^|[\W_])(id|no|nr|number|index)\W*$|(?-i:[a-z](Id|ID))$|番号$")
_MARKS = str.maketrans("−’", "-'", "$€£¥")
_UNIT = r"%|[gmsh]|[kcm][gml]|lbs?|min|°[CF]?|[^\0-\u2fff]| [^\W\d_]{2,}(?:/\w+|\d)?| [gmshLlWK]"


def _shape(point: str, thousands: str) -> re.Pattern:
    whole = rf"(?:[0-9]+|[1-9]\d?\d?(?:[{thousands} ']\d\d\d)+)"
    number = rf"[-+]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"({number})( ?(?:{_UNIT}))?")


_NUMBER = {".": _shape(".", ","), ",": _shape(",", ".")}
_PLAIN = {point: str.maketrans(dict.fromkeys(".,' ") | {point: "."}) for point in _NUMBER}


def is_number(cell: Any) -> bool:
    return isinstance(cell, Real) and not isinstance(cell, bool)


def amount(cell: Any, decimal: str = ".") -> tuple[float, str] | None:
    """The number in a cell and its unit, if that is all that the cell holds."""
    if not isinstance(cell, str):
        return (float(cell), "") if is_number(cell) else None
    if not (found := _NUMBER[decimal].fullmatch(normalize("NFKC", cell).translate(_MARKS).strip())):
        return None
    digits, unit = found[1].translate(_PLAIN[decimal]), (found[2] or "").strip()
    # 58.1% is 0.581, as in the workbook that the file may have come from.
    return float(f"{digits}e-2" if unit == "%" and "e" not in digits.lower() else digits), unit


def any_number(cell: Any) -> float | None:
    """The number in a cell, whichever decimal mark it has."""
    found = amount(cell) or amount(cell, ",")
    return found[0] if found else None


def as_label(cell: Any) -> str:
    """A cell of a text column. The number 1 is "1", whether or not its column has gaps."""
    if isinstance(cell, str):
        return cell
    if is_number(cell):
        return str(int(cell)) if cell % 1 == 0 else str(cell)
    return str(cell).removesuffix(" 00:00:00")


def typed(cells: np.ndarray, decimal: str, gaps: set, is_text: bool = False) -> np.ndarray:
    """A column as numbers or as text. Numbers with a mistyped cell are left as both."""
    codes, values = pd.factorize(cells)
    values = [normalize("NFC", v.strip()) if isinstance(v, str) else v for v in values]
    found = [amount(value, decimal) for value in values]
    empty = np.array(
        [v in gaps or (a and a[0] in gaps) or False for v, a in zip(values, found)], bool
    )
    no_number = empty | np.array([value in NO_NUMBER for value in values], bool)
    sizes, units = np.bincount(codes, minlength=len(values)) * ~no_number, Counter[str]()
    for each, size in zip(found, sizes):
        units.update({each[1]: size} if each and each[1] else {})
    unit = max(units, key=units.__getitem__, default="")
    allowed = {unit, ""} if unit != "%" else {unit} if units[unit] * 2 >= sizes.sum() else {""}
    numbers = np.array([a[0] if a and a[1] in allowed else np.nan for a in found], float)
    odd, labels = np.isnan(numbers) & ~no_number, list(map(as_label, values))
    if (
        is_text
        or _is_text(labels, odd, sizes)
        or CODE.search("\n".join(np.compress(~no_number, labels)))
    ):
        return np.where(empty, np.nan, np.array(labels, object))[codes]
    numbers[no_number] = np.nan
    return (np.where(odd, np.array(labels, object), numbers) if odd.any() else numbers)[codes]


def _is_text(labels: list[str], odd: np.ndarray, sizes: np.ndarray) -> bool:
    """`odd` marks the values that are not numbers, and `sizes` counts each value."""
    share, strays = sizes[odd].sum() / (sizes.sum() or 1), np.compress(odd, labels)
    if share > 0.5 or (share > 0.1 and len(strays) >= 5):  # such as tickets: 113803, PC 17599
        return True
    an_answer = re.compile(r"\d ?[-–~+]|[<>≤≥]|\d.*[^\W\d]{2}|[^\W\d]{2}.*\d|^[A-HJ-NP-Z]$").search
    meant = all(size > 1 or an_answer(stray) for stray, size in zip(strays, sizes[odd]))
    return bool(len(strays) and meant and np.count_nonzero(sizes[~odd]) <= FEW_ANSWERS)


def decimal_mark(columns: dict[str, pd.Series], point_is_usual: bool) -> str:
    """The mark that the file's own numbers prove. "1,234" alone proves neither."""
    lead, doubt = 0, ""
    for name, column in columns.items():
        marked = {
            v: row
            for row, v in column.items()
            if isinstance(v, str) and re.search(r"\d[.,]|[.,]\d", v)
        }
        readings = {v: [amount(v, mark) is not None for mark in ".,"] for v in marked}
        if sum(map(any, readings.values())) * 2 < len(readings):
            continue
        for value, (by_point, by_comma) in readings.items():
            lead += by_point - by_comma
            if by_point and by_comma and ("," in value or not point_is_usual):
                doubt = doubt or _(
                    "Row {row}, column {name!r}, has {value!r}, which could be a decimal or a "
                    "number of thousands.",
                    row=marked[value],
                    name=name,
                    value=value,
                )
    if doubt and not lead:
        raise Unclear(doubt, "decimal", [".", ","])
    return "," if lead < 0 else "."


def check_not_mistyped(column: pd.Series, most_odd: float = 0.5) -> None:
    """Refuse a column of many different numbers that has a little text among them."""
    if column.dtype != object or not pd.api.types.infer_dtype(column).startswith("mixed"):
        return
    column = column[column.notna() & ~column.isin(NO_NUMBER)]
    odd, (codes, values) = ~column.map(is_number).astype(bool), pd.factorize(column)
    strays = ~np.array(list(map(is_number, values)), bool)
    if (
        odd.any()
        and odd.mean() <= most_odd
        and not _is_text(list(map(as_label, values)), strays, np.bincount(codes))
    ):
        raise mistyped(column[odd])


def mistyped(cells: pd.Series) -> Unclear:
    words = ngettext(
        "Row {row}, column {name!r}, has {value!r}, which is not a number like the others.",
        "Row {row}, column {name!r}, has {value!r}, the first of {n:,} cells that are not numbers "
        "like the others.",
        len(cells),
        row=cells.index[0],
        name=cells.name,
        value=cells.iloc[0],
    )
    way_out = _(
        "Correct the file, or read it with missing=[{value!r}] if that means no value, or with "
        "text=[{name!r}] if the column is text.",
        name=cells.name,
        value=cells.iloc[0],
    )
    return Unclear(words, "text", [cells.name], way_out)


_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)((?:[ ,T].*)?)")
_YEAR_FIRST = re.compile(r"\d{4}([-/]\d\d?$|[-/.]\d\d?[-/.]\d\d?|年\d\d?月)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NAMED = re.compile(rf"(?i)(\w+,? )?(\d\d?[ -])?{_MONTH}[ .,-]+(\d\d?,? )?\d\d(\d\d)?\b")


def holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind in "biufM":
        return column.dtype.kind == "M"
    some = column.dropna().iloc[:50].map(as_label).tolist()
    dated = [any(shape.match(v) for shape in (_YEAR_LAST, _YEAR_FIRST, _NAMED)) for v in some]
    return bool(some and np.mean(dated) >= 0.8)


def as_dates(column: pd.Series, day_first: bool | None = None) -> tuple[pd.Series, bool | None]:
    """The dates, and whether the day comes before the month where that is a question."""
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None), day_first
    codes, values = pd.factorize(column.mask(column.isin(NO_NUMBER)))
    texts = [
        normalize("NFKC", v.isoformat() if isinstance(v, date) else as_label(v)) for v in values
    ]
    parts = [_YEAR_LAST.fullmatch(text) for text in texts]
    pairs = np.array([(int(p[1]), int(p[2])) for p in parts if p]).reshape(-1, 2)
    if day_first is None and (pairs > 12).any():
        day_first = bool((pairs[:, 0] > 12).sum() > (pairs[:, 1] > 12).sum())
    if day_first is None and (swaps := [p[0] for p in parts if p and int(p[1]) != int(p[2])]):
        words = _(
            "Column {name!r} has dates such as {value!r}, in which the day and the month can be "
            "swapped.",
            name=column.name,
            value=swaps[0],
        )
        raise Unclear(
            words, "day_first", way_out=_("Give day_first=True or day_first=False to sl.pick.")
        )
    for k, p in enumerate(parts):
        if p:
            year = int(p[3]) + (len(p[3]) == 2) * (2000 if int(p[3]) < 70 else 1900)
            month, day = (p[2], p[1]) if day_first else (p[1], p[2])
            texts[k] = f"{year}-{month}-{day}{p[4].lstrip(',')}" if int(month) <= 12 else "?"
        texts[k] = re.sub(
            r"(午[前後]) ?([\d:]+)", lambda m: m[2] + (" PM" if "後" in m[1] else " AM"), texts[k]
        )
        texts[k] = re.sub(r"[年月](?=\d)", "-", texts[k]).replace("日", " ").rstrip("月 ")
    times = pd.to_datetime(pd.Series([*texts, None]), format="mixed", errors="coerce", utc=True)
    dates = pd.Series(times.dt.tz_localize(None).to_numpy()[codes], column.index, name=column.name)
    if len(bad := column[dates.isna().to_numpy() & (codes >= 0)]):
        raise refusal(
            "Row {row}, column {name!r}, has {value!r}, which is not a date like the others. "
            "Write times as numbers, or as dates such as 2024-01-31.",
            row=bad.index[0],
            name=column.name,
            value=bad.iloc[0],
        )
    return dates, day_first
