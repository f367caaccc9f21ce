"""The cells of a text file, which pandas parses.

Making a Python string of every number would be slow. So we first look at the shapes of the cells,
in which the digits are masked: 72.5 and 64.8 both have the shape 11.1. A column has few shapes.
They show its decimal mark, and whether it holds only plain numbers, which pandas can convert.
"""

import io
import re
import warnings
from collections import Counter
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from ..language import _, refusal
from .cells import CODE, NO_NUMBER, NUMBER, THOUSANDS
from .files import MAX_CELLS, check_cells

# With Korean and Chinese among these, short Japanese files are often taken for them.
ENCODINGS = ["utf_16", "cp932", "cp1252", "cp1251", "euc_jp"]
DELIMITERS = ["\t", ";", ",", "|"]  # in a tie the first wins, because commas also stand in numbers
ALL_ONES = bytes.maketrans(b"0123456789", b"1111111111")
LINED_UP_NUMBERS = re.compile(rb"(^|\s)-?\d+([.,]\d*)?(?<!,)  +-?\d+([.,]\d+)?(\s|$)")
SPACED_WORDS = re.compile(rb'[^\s"]+(?: [^\s"]+)+')
# Before 3.1, pandas gets the last digit of a long number right only when it is asked to.
OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
EXACT = {"float_precision": "round_trip"} if OLD_PANDAS else {}


class DelimitedText:
    """Rows are numbered from 1, as in a spreadsheet, and columns from 0."""

    def __init__(self, data: bytes, encoding: str | None, delimiter: str | None) -> None:
        data = _as_utf_8(data, encoding).replace(b"\0", b"")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        top = b"\n".join(data[:100_000].split(b"\n")[:50])
        self.delimiter = delimiter or _delimiter_of(top)
        if len(self.delimiter.encode()) != 1:
            raise refusal('delimiter must be one character, such as ";" or " ".')
        if self.delimiter == " ":
            if b"  " in top and _agreeing(_quoting_words(top), " ") > _agreeing(top, " "):
                data = _quoting_words(data)
            data = data.replace(b"\t", b" ")
        self.width = _checked_width(data, self.delimiter)
        self.data = data

    def top(self, n: int) -> pd.DataFrame:
        return self._parse(self.data, 0, nrows=n + 1, dtype=object, na_filter=False)

    def shapes(self, header: int) -> pd.DataFrame:
        """The rows below the header. Each digit is 1, but for a 0 that comes first, as in 007."""
        ones = np.frombuffer(self.data.translate(ALL_ONES), np.uint8)
        starts_with_zero = np.frombuffer(self.data, np.uint8) == ord("0")
        starts_with_zero[1:] &= ones[:-1] != ord("1")
        shapes = ones - starts_with_zero  # the byte before "1" is "0"
        return self._parse(shapes.tobytes(), header, dtype="category", na_filter=False)

    def body(self, header: int, shapes: dict, marks: dict) -> pd.DataFrame:
        """The rows below the header, as text. Of the columns in `marks`, which gives their decimal
        marks, those that hold only plain numbers and gaps come as floats."""
        mark = "," if "," in marks.values() else "."
        plain = [k for k in marks if _is_plain(shapes[k].index, marks[k], mark)]
        grouped = any(THOUSANDS[mark] in shape for k in plain for shape in shapes[k].index)
        if grouped:  # then pandas is exact only to 15 digits
            plain = [k for k in plain if max(map(len, shapes[k].index)) <= 15]
        return self._parse(
            self.data,
            header,
            dtype={k: float if k in plain else object for k in shapes},
            na_values=dict.fromkeys(plain, NO_NUMBER),
            keep_default_na=False,
            decimal=mark,
            thousands=THOUSANDS[mark] if grouped else None,
            **EXACT,
        )

    def _parse(self, data: bytes, header: int, **options: Any) -> pd.DataFrame:
        rows = re.finditer(rf"(?:{_quoted_cell(self.delimiter)}|.)*+\n".encode(), data)
        start = max((row.end() for row in islice(rows, header)), default=0)
        # pandas pads each row to the width of the first, so we put a row of gaps before them all.
        first_row = self.delimiter.join("?" * self.width).encode() + b"\n"
        try:
            cells = pd.read_csv(
                io.BytesIO(first_row + data[start:]),
                sep=self.delimiter,
                header=None,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                **options,
            )
        except pd.errors.ParserError as error:
            raise refusal("This file cannot be split into cells. Check its quotes.") from error
        return cells.set_axis(pd.RangeIndex(len(cells)) + header).iloc[1:]


def _is_plain(shapes: pd.Index, own_mark: str | None, mark: str) -> bool:
    numbers = [shape for shape in shapes.tolist() if shape not in NO_NUMBER]
    for shape in numbers:
        if shape.strip("01.,+-eE ") or " " in shape.strip() or CODE.fullmatch(shape.strip()):
            return False
        if not NUMBER[mark].fullmatch(shape.strip()) or (own_mark != mark and {*".,"} & {*shape}):
            return False
    return bool(numbers)


def _as_utf_8(data: bytes, encoding: str | None) -> bytes:
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff").encode()
    except (UnicodeError, LookupError):
        guess = None if encoding else from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    if guess is None:
        raise refusal(
            "This file cannot be read as text. Save it as CSV UTF-8 or .xlsx, or give its "
            'encoding, as in encoding="cp932" for Japanese or encoding="cp1252" for Western text.'
        )
    if guess.encoding != "utf_16":
        message = _(
            "This file is not Unicode, so it was read as {taken}. If its letters look wrong, "
            'choose another encoding: "cp932" is Japanese and "cp1252" is Western.',
            taken=guess.encoding,
        )
        warnings.warn(message, stacklevel=5)
    return str(guess).encode()


def _delimiter_of(top: bytes) -> str:
    """The one that gives the most of the first rows the same number of cells."""
    half = sum(1 for line in top.splitlines() if line.strip()) / 2
    if sum(1 for line in top.splitlines() if LINED_UP_NUMBERS.search(line)) > half:
        return " "
    best = max(DELIMITERS, key=lambda delimiter: _agreeing(top, delimiter))
    by_spaces = max(_agreeing(top, " "), _agreeing(_quoting_words(top), " "))
    if _agreeing(top, best) < half < by_spaces and b" " in top.strip().splitlines()[0]:
        return " "
    return best if _agreeing(top, best) else ","


def _agreeing(top: bytes, delimiter: str) -> int:
    widths = _widths(_without_quoted_cells(top, delimiter), delimiter)
    return max(Counter(width for width in widths if width > 1).values(), default=0)


def _quoting_words(data: bytes) -> bytes:
    """Where several spaces separate the columns, a single one is part of a cell: New York."""
    return SPACED_WORDS.sub(rb'"\g<0>"', data)


def _quoted_cell(delimiter: str) -> str:
    edge = re.escape(delimiter + "\n")
    return rf'"(?<![^{edge}\t ]")[^"]*+(?:""[^"]*+)*+"(?= *(?![^{edge}]))'


def _without_quoted_cells(data: bytes, delimiter: str) -> bytes:
    """Such cells may hold delimiters and line breaks. In the result, each line is one row."""
    if b'"' not in data:
        return data
    # On text, re.sub takes a fraction of the memory that it takes on bytes.
    text = data.decode("latin-1")
    return re.sub(_quoted_cell(delimiter), "x", text, count=MAX_CELLS).encode("latin-1")


def _widths(rows: bytes, delimiter: str) -> list[int]:
    if delimiter == " ":
        return [len(row.split()) for row in io.BytesIO(rows)]
    other_bytes = bytes(range(256)).translate(None, f"{delimiter}\n".encode())
    return [len(delimiters) + 1 for delimiters in rows.translate(None, other_bytes).splitlines()]


def _checked_width(data: bytes, delimiter: str) -> int:
    """The most cells in a row."""
    rows = _without_quoted_cells(data, delimiter)
    check_cells(rows.count(b"\n"))
    widths = _widths(rows, delimiter)
    width = max(widths, default=1)
    check_cells(len(widths) * width)
    opening_quote = rf'(?m)(^|{re.escape(delimiter)}) *"'.encode()
    if b'"' in rows and (stray := re.search(opening_quote, rows)):  # pandas would just drop it
        raise refusal(
            "Row {row} has a quote that does not close at the end of its cell. Check its quotes.",
            row=rows.count(b"\n", 0, stray.end()) + 1,
        )
    if delimiter != " ":
        return width
    usual = Counter(filter(None, widths)).most_common(1)[0][0]
    for row, n in enumerate(widths, 1):
        if n not in (0, usual):
            raise refusal(
                "The columns of this file are separated by spaces, and row {row} does not have "
                "{n} cells like the others. Give every column a name, write NA in each gap and "
                "remove any title or note, or save the table as CSV.",
                row=row,
                n=usual,
            )
    return width + 1  # spaces at the end of a row make an empty cell
