"""A short cut for a long CSV file: pandas reads its plain numbers, which never become text."""

import io
import re
from functools import partial

import numpy as np
import pandas as pd

from .cells import ID_NAME, NO_NUMBER, amount
from .files import check_cells, text_rows
from .layout import grid_of, header_of

TOP = 250  # lines, which is more than the search for the header looks at
NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")
# Before 3.1, pandas gets the last digit of a long number right only when it is asked to.
_ASK = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
EXACT = {"float_precision": "round_trip"} if _ASK else {}


def top_and_body(
    text: str, delimiter: str, decimal: str | None
) -> tuple[list[list], pd.DataFrame, str | None] | None:
    """The first rows, all those below the names by row number, and the decimal mark if it is known.
    None if the file is short, or needs a closer look."""
    text = (text.replace("\r\n", "\n") if "\r" in text else text).rstrip("\n" + delimiter)
    if (n := text.count("\n")) < 4 * TOP or "\r" in text or "\0" in text:
        return None
    if _has_stray_quote(text, delimiter):
        return None
    try:
        top = text_rows("\n".join(text.split("\n", TOP)[:TOP]), delimiter)
        header = header_of(grid := grid_of(top))
        check_cells(n + 1, width := grid.shape[1])
        columns = enumerate(zip(*top[header - 1 :], strict=True))
        numeric = {k: cells for k, (name, *cells) in columns if _numeric(name, cells, k)}
        if not numeric or len(top) < TOP:
            return None
        some = sum(numeric.values(), [])
        decimal, gaps = decimal or _proved_mark(some), NO_NUMBER.intersection(["", *some])
        read = partial(
            pd.read_csv, sep=delimiter, header=None, skiprows=header, skipinitialspace=True,
            skip_blank_lines=False, keep_default_na=False, low_memory=False, **EXACT,
        )  # fmt: skip
        body = read(
            io.BytesIO(data := text.encode()),
            decimal=decimal or ".",
            na_values=dict.fromkeys(numeric, list(gaps)),
            dtype={k: object for k in range(width) if k not in numeric},
        )
    except ValueError:
        return None
    if body.shape != (n + 1 - header, width) or body[list(numeric)].isna().all(axis=1).any():
        return None  # a cell with a line break in it, or a row that may be blank
    if doubtful := _doubtful(body[list(numeric)], text, delimiter, decimal):
        body[doubtful] = read(io.BytesIO(data), usecols=doubtful, dtype=object)
    body = body.astype(dict.fromkeys(sure := numeric.keys() - doubtful, float))
    body.attrs["gaps"] = [gap for gap in gaps if any(gap in numeric[k] for k in sure)]
    return top, body.set_axis(pd.Index(np.arange(header + 1, n + 2), name="row")), decimal


def _has_stray_quote(text: str, delimiter: str) -> bool:
    """One that is not around a whole cell. pandas would drop it without a word."""
    edge = re.escape(delimiter + "\n")
    quoted_cell = rf'"(?<![^{edge}]")[^"]*+(?:""[^"]*+)*+"(?![^{edge}])'
    return '"' in text and '"' in re.sub(quoted_cell, "", text)


def _doubtful(numbers: pd.DataFrame, text: str, delimiter: str, decimal: str | None) -> list[int]:
    """The columns that pandas may have misread: not numbers, codes, or with an unproved mark."""
    kinds = "if" if decimal or "." not in text else "i"
    sure = [k for k in numbers if numbers[k].dtype.kind in kinds]
    sure = [k for k in sure if np.nanmax(np.abs(numbers[k].to_numpy(float))) < 1e15]
    whole = [k for k in sure if not (numbers[k] % 1).any()]
    edge = re.escape(delimiter + '\n" ')
    has_codes = whole and re.search(rf"0(?<![^{edge}]0)\d+(?![^{edge}])", text)  # such as 007
    return [k for k in numbers if k not in sure or (has_codes and k in whole)]


def _numeric(name: str, cells: list[str], place: int) -> bool:
    """Whether the top of a column holds only numbers and gaps, under a name that is no ID's."""
    filled, name = set(cells) - NO_NUMBER, name.strip()
    if not filled or not (name or place == 0) or not all(map(NUMBER.fullmatch, filled)):
        return False
    return not ID_NAME.search(name)


def _proved_mark(cells: list[str]) -> str | None:
    """From the first number that can be read in only one way."""
    for cell in (cell for cell in cells if "." in cell or "," in cell):
        if len(marks := [mark for mark in ".," if amount(cell, mark)]) == 1:
            return marks[0]
    return None
