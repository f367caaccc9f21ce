"""What a column of cells is: numbers, with their decimal mark and their unit, or text."""

import re
from collections import Counter
from itertools import repeat
from math import isnan
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..engine.rows import plain_index
from ..language import _, ngettext, paragraph, refusal
from .cells import CODE, GAPS, NO_NUMBER, as_label, is_number, number_and_unit

FEW_ANSWERS = 12  # so few different numbers can be answers to choose from, beside "3 or more"
AN_ANSWER = re.compile(r"\d ?[-–~+]|[<>≤≥]|\d.*[^\W\d]{2}|[^\W\d]{2}.*\d|^[A-HJ-NP-Z]$")
NUMBER_AND_UNIT = [("number", float), ("unit", object)]
HAS_A_MARK = re.compile(r"[.,]\d|\d[.,]")


def decimal_marks(cell_counts: dict, delimiter: str | None) -> dict[int, str | None]:
    """Each column's decimal mark. A number that reads both ways, such as 1,234, follows the mark
    that the other numbers in the file prove. If they leave it open, the column's mark is None."""
    readings = {k: _readings(counts) for k, counts in cell_counts.items()}
    own = {k: max(".,", key=n.__getitem__) for k, n in readings.items() if n["."] or n[","]}
    marks: dict[int, str | None] = {}
    for k, counts in readings.items():
        possible = set(own.values())
        if not counts["1,234"] and not counts["1.234"]:
            possible = {own.get(k, ".")}
        elif delimiter == "," and not possible:
            possible = {"."}
        elif delimiter == ";" and counts["1,234"] and k not in own and possible:
            possible.add(",")  # semicolons usually mean that the comma is the decimal mark
        marks[k] = possible.pop() if len(possible) == 1 else None
    return marks


def _readings(cell_counts: pd.Series) -> Counter[str]:
    """How many cells need the mark ".", need the mark ",", or read both ways."""
    counts: Counter[str] = Counter()
    for cell, n in cell_counts.items():
        if isinstance(cell, str) and HAS_A_MARK.search(cell):
            reading = "".join(mark for mark in ".," if not isnan(number_and_unit(cell, mark)[0]))
            if reading == ".,":
                reading = "1,234" if "," in cell else "1.234"
            counts[reading or "text"] += n
    return Counter() if counts["text"] > counts.total() / 2 else counts


def as_text(cells: pd.Series, gaps: set) -> np.ndarray:
    codes, values = pd.factorize(cells.to_numpy())
    labels = _labels(values)
    is_gap = pd.Index(labels, object).isin(gaps)
    labels[is_gap] = np.nan
    return labels[codes].astype(float if is_gap.all() else object)


def _labels(values: np.ndarray) -> np.ndarray:
    return np.array([normalize("NFC", label.strip()) for label in map(as_label, values)], object)


def typed(cells: pd.Series, decimal: str | None, missing: set) -> tuple[np.ndarray, str]:
    """A column as numbers, with their unit, or as text. A mistyped cell stays among its numbers."""
    if cells.dtype == float:
        return (cells.mask(cells.isin(missing)) if missing else cells).to_numpy(), ""
    codes, values = pd.factorize(cells.to_numpy())  # each different cell is read only once
    counts = np.bincount(codes)
    found = np.fromiter(map(number_and_unit, values, repeat(decimal or ".")), NUMBER_AND_UNIT)
    numbers = found["number"]
    no_number = np.isnan(numbers)
    if no_number.all():
        return as_text(cells, GAPS | missing), ""
    gap = np.isin(numbers, list(filter(is_number, missing)))
    gap |= pd.Index(values, object).isin(missing)
    gap_words = NO_NUMBER | missing
    gap[no_number] = [str(value).strip() in gap_words for value in values[no_number]]
    numeric = ~no_number & ~gap
    units = Counter(found["unit"][numeric].repeat(counts[numeric]))
    unit = max(units, key=units.__getitem__, default="")
    odd = ~gap & (no_number | (found["unit"] != unit))
    whole = values[numeric & (numbers == numbers.round())]
    has_codes = any(CODE.fullmatch(as_label(value).strip()) for value in whole)
    if not units or has_codes or _is_text(values[~gap], odd[~gap], counts[~gap]):
        return as_text(cells, GAPS | missing), ""
    if decimal is None:
        _check_one_reading(cells)
    numbers[gap] = np.nan
    if odd.any():
        numbers = numbers.astype(object)
        numbers[odd] = _labels(values[odd])
    return numbers[codes], unit


def _check_one_reading(cells: pd.Series) -> None:
    for row, cell in cells.items():
        if abs(number_and_unit(cell, ".")[0] - number_and_unit(cell, ",")[0]) > 0:
            raise refusal(
                "Row {row}, column {name!r}, has {value!r}, which could be a decimal or a number "
                'of thousands. Give the decimal mark of the file: decimal="." or decimal=",".',
                row=row,
                name=cells.name,
                value=cell,
            )


def _is_text(values: np.ndarray, odd: np.ndarray, counts: np.ndarray) -> bool:
    """Of a column's different values, `odd` marks those that are not like its numbers."""
    share = counts[odd].sum() / counts.sum()
    if share > 0.5 or (share > 0.1 and odd.sum() >= 5):  # such as tickets: 113803, PC 17599
        return True
    if not odd.any() or (~odd).sum() > FEW_ANSWERS:
        return False
    labels = _labels(values[odd])
    return all(n > 1 or AN_ANSWER.search(label) for label, n in zip(labels, counts[odd]))


def check_not_mistyped(column: pd.Series, most_odd: float = 0.5) -> None:
    """Refuse a column of many different numbers that has a little text among them."""
    if column.dtype != object or not pd.api.types.infer_dtype(column).startswith("mixed"):
        return
    column = column[column.notna() & ~column.isin(NO_NUMBER)]
    codes, values = pd.factorize(column.to_numpy())
    odd = np.array([not is_number(value) for value in values], bool)
    if not odd.any() or odd[codes].mean() > most_odd:
        return
    if not _is_text(values, odd, np.bincount(codes)):
        raise mistyped(column[odd[codes]])


def mistyped(cells: pd.Series) -> ValueError:
    about = {"row": plain_index(cells.index)[0], "name": cells.name, "value": cells.iloc[0]}
    cause = ngettext(
        "Row {row}, column {name!r}, has {value!r}, which is not a number like the others.",
        "Row {row}, column {name!r}, has {value!r}, the first of {n:,} cells that are not numbers "
        "like the others.",
        len(cells),
        **about,
    )
    way_out = _(
        "Write every number of the column in the same way, with the same unit or none. Or read "
        "the file with missing=[{value!r}] if that means no value, or with text=[{name!r}] if the "
        "column is text.",
        **about,
    )
    return ValueError(paragraph(cause, way_out))
