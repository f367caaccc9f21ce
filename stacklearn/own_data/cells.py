"""A file's cells as text. Encoding, delimiter and workbook reading are left to libraries."""

import csv
import io
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

import chardet
import clevercsv
import openpyxl

MAX_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 300 * 2**20
MAX_CELLS = 10_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252"]
NOTHING = {"", "-", "```", "```csv"}  # a row of only these is a rule or a fence, not data
DELIMITERS = [",", ";", "\t"]


def too_large(what: str) -> ValueError:
    return ValueError(
        f"This file is over the limit of {what}. Save fewer rows, or read it with pandas."
    )


def decoded(data: bytes, encoding: str | None) -> str:
    try:
        return data.decode(
            encoding
            or chardet.detect(
                data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, prefer_superset=True
            )["encoding"]
            or "utf-8"
        )
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            "This file cannot be read as text. Save it as CSV UTF-8 or .xlsx, or name its "
            'encoding, as in encoding="cp932".'
        ) from error


def delimiter_of(text: str) -> str:
    first_lines = "".join(islice(io.StringIO(text, newline=""), 50))
    dialect = clevercsv.Detector().detect(first_lines, DELIMITERS)
    if dialect is None:
        raise ValueError('It is not clear what separates the cells. Say so, as in delimiter=";".')
    return dialect.delimiter or ","


def text_cells(text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        yield from reader
    except csv.Error as error:
        raise ValueError(
            f"Line {reader.line_num} cannot be read ({error}). Check its quotes."
        ) from error


def workbook_cells(data: bytes, sheet: str | None) -> Iterator[list[str]]:
    try:
        yield from _sheet_cells(data, sheet)
    except (BadZipFile, KeyError, OSError, SyntaxError, zlib.error) as error:
        raise ValueError(
            "This is not a workbook that can be opened. Save it again as .xlsx, with no password."
        ) from error


def _sheet_cells(data: bytes, sheet: str | None) -> Iterator[list[str]]:
    if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
        raise too_large(f"{MAX_UNPACKED_BYTES >> 20} MB for an unpacked workbook")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for page in book.worksheets:
        page.reset_dimensions()  # a wrongly recorded size would cut the table short
    tables = [page.title for page in book.worksheets if _holds_a_table(page)] or book.sheetnames[:1]
    if sheet not in book.sheetnames and (sheet is not None or len(tables) > 1):
        raise ValueError(
            f"This workbook has tables on the sheets {tables}. Choose one, "
            f"as in sheet={tables[0]!r}."
        )
    for row in book[sheet or tables[0]].values:
        yield ["" if value is None else str(value).removesuffix(" 00:00:00") for value in row]


def _holds_a_table(page: Any) -> bool:
    rows = page.iter_rows(max_row=100, values_only=True)
    return sum(len(row) - row.count(None) > 1 for row in rows) > 1


def filled_rows(cells: Iterable[list[str]]) -> dict[int, list[str]]:
    """The rows that hold anything, stripped, by their number in a spreadsheet."""
    rows, width = {}, 1
    for number, row in enumerate(cells, 1):
        width = max(width, len(row))
        if number * width > MAX_CELLS:
            raise too_large(f"{MAX_CELLS:,} cells")
        row = [normalize("NFC", cell.strip()) for cell in row]
        if not NOTHING.issuperset(row):
            rows[number] = row
    return rows
