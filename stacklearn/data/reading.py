"""From a file to a table: its rows of cells, then the table among them, then each column's type."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..language import N_, _, refusal
from . import files
from .cells import CODE, ID_NAME, NO_NUMBER, amount, decimal_mark, is_number, typed
from .layout import table_of
from .long import top_and_body
from .picking import check_column


def read_table(
    path: str | Path, *, sheet: str | None = None, encoding: str | None = None,
    delimiter: str | None = None, decimal: str | None = None, header_row: int | None = None,
    text: Sequence[str] = (), missing: Sequence[Any] = (),
) -> pd.DataFrame:  # fmt: skip
    """Read a CSV file or a workbook as people save them. The index is the spreadsheet's row number.

    path: the file. The other arguments are needed only when a message asks for one.
    sheet: the name of a workbook's sheet.
    encoding, delimiter, decimal: such as "cp932", ";" and ",".
    header_row: the row that has the column names, counted from 1; 0 if there is none.
    text: columns to keep as text.
    missing: words or numbers that mean no value, such as ["unknown", -200].
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(
            _(
                "There is no file {path}. Put it beside the notebook, or give its whole path.",
                path=path.resolve(),
            )
        )
    with path.open("rb") as file:
        data = file.read(files.MAX_BYTES + 1)
    return read_bytes(
        data, path.name, sheet, encoding, delimiter, decimal, header_row, text, missing
    )


def read_bytes(
    data: bytes, name: str, sheet: str | None = None, encoding: str | None = None,
    delimiter: str | None = None, decimal: str | None = None, header_row: int | None = None,
    text: Sequence[str] = (), missing: Sequence[Any] = (),
) -> pd.DataFrame:  # fmt: skip
    suffix = Path(name).suffix.lower()
    files.check_size(
        len(data), files.MAX_BYTES, N_("This file is over the limit of {megabytes} MB.")
    )
    if not data.strip():
        raise refusal("This file is empty. Save the table again.")
    if suffix in (".numbers", ".zip", ".gz"):
        raise refusal(
            "A {suffix} file cannot be read. Open it, and save the table as .xlsx or CSV.",
            suffix=suffix,
        )
    if decimal not in (None, ".", ","):
        raise refusal('decimal must be "." or ",".')
    as_text, gaps = ({given} if np.isscalar(given) else set(given) for given in (text, missing))
    if suffix in files.WORKBOOKS:
        cells = table_of(files.workbook_rows(data, sheet), header_row)
    else:
        content = files.decoded(data, encoding)
        delimiter = delimiter or files.delimiter_of(content)
        usual = header_row is None and not as_text and decimal != delimiter
        if usual and (long := top_and_body(content, delimiter, decimal)):
            top, body, decimal = long
            cells = table_of(top, None, body)
        else:
            cells = table_of(files.text_rows(content, delimiter), header_row)
    for wanted in as_text:
        check_column(cells, wanted)
    return _typed_table(cells, decimal, delimiter in (None, ","), as_text, gaps)


def _typed_table(
    cells: pd.DataFrame, decimal: str | None, point_is_usual: bool, as_text: set, gaps: set
) -> pd.DataFrame:
    for name in filter(ID_NAME.search, cells):  # "1.10" and "12E3" are IDs as they stand
        typed_in = "".join(cell for cell in cells[name] if isinstance(cell, str))
        if name.lower().endswith("id") and typed_in.strip("0123456789 "):
            as_text.add(name)
    plain = {name: _plain_numbers(cells[name]) for name in cells if name not in as_text}
    if not decimal:
        clues = {name: _clues(cells[name], found) for name, found in plain.items()}
        decimal = decimal_mark(clues, point_is_usual)
    gaps |= {"", *(number[0] for gap in gaps if (number := amount(gap, decimal)))}
    table = {}
    for name in cells:
        column, mark = plain.get(name) or (None, None)
        if column is None or mark not in ("", decimal):
            column = typed(cells[name].to_numpy(), decimal, gaps, name in as_text)
        if column.dtype == float:
            column[np.isin(column, np.array(list(filter(is_number, gaps))))] = np.nan
            whole = (column == column.round()).all() and (abs(column) < 2**53).all()
            column = column.astype(np.int64) if whole else column
        table[name] = column
    found = pd.DataFrame(table, cells.index)
    # In text, "NA" is always a label. As a target it is a gap if the numbers have it for one.
    written = (cells[name] for name in found.select_dtypes(float) if cells[name].dtype == object)
    if "NA" in cells.attrs.get("gaps", ()) or any((each == "NA").any() for each in written):
        found.attrs["gaps"] = ["NA"]
    return found


def _plain_numbers(cells: pd.Series) -> tuple[np.ndarray, str] | None:
    """Most columns of most files are only numbers and gaps, and those need no closer look. This
    gives their numbers, and the decimal mark that was typed in them, if any."""
    if cells.dtype == float:
        return cells.to_numpy(copy=True), ""
    filled, numbers = ~cells.isin(NO_NUMBER).to_numpy(), np.full(len(cells), np.nan)
    values = cells.to_numpy()[filled]
    words = "\n".join([value for value in values if isinstance(value, str)])
    mark = "".join(mark for mark in ".," if mark in words)
    try:
        if mark == ",":
            values = np.array([value.replace(",", ".") for value in values], object)
        numbers[filled] = found = values.astype(float)
    except (AttributeError, TypeError, ValueError):
        return None
    if not np.isfinite(found).all():
        return None
    if (found == found.round()).all():  # float() also takes "007", "1_2" and True
        words = "\n".join(map(str, values))
        if CODE.search(words) or "_" in words or "e" in words:
            return None
    return numbers, mark


def _clues(cells: pd.Series, plain: tuple[np.ndarray, str] | None) -> pd.Series:
    """The cells that may show the decimal mark. Of plain numbers, the first that have one do."""
    if plain is None:
        return cells.drop_duplicates()
    marked = (k for k, cell in enumerate(cells) if isinstance(cell, str) and plain[1] in cell)
    return cells.iloc[list(islice(marked, 200)) if plain[1] else []]
