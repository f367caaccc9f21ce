"""From a file to a table: its rows of cells, then the table among them, then each column's type."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..language import N_, _, listed, refusal
from . import files
from .cells import CODE, ID_NAME, amount, decimal_mark, is_number, typed
from .layout import table_of
from .long import top_and_body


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
        usual = delimiter == "," and decimal != "," and header_row is None and not as_text
        if usual and (long := top_and_body(content)):
            cells, decimal = table_of(long[0], None, long[1]), "."
        else:
            cells = table_of(files.text_rows(content, delimiter), header_row)
    if unknown := as_text - set(cells):
        raise refusal(
            "There is no column {name!r}. The columns are {names}.",
            name=unknown.pop(),
            names=listed(cells),
        )
    for name in filter(ID_NAME.search, cells):  # "1.10" and "12E3" are IDs as they stand
        typed_in = "".join(cell for cell in cells[name] if isinstance(cell, str))
        as_text |= (
            {name} if name.lower().endswith("id") and typed_in.strip("0123456789 ") else set()
        )
    plain = {
        name: None if name in as_text else _plain_numbers(cells[name].to_numpy()) for name in cells
    }
    clues = {
        name: cells[name].drop_duplicates() if numbers is None else cells[name].iloc[:200]
        for name, numbers in plain.items()
        if name not in as_text
    }
    decimal = decimal or decimal_mark(clues, point_is_usual=delimiter in (None, ","))
    gaps |= {"", *(number[0] for gap in gaps if (number := amount(gap, decimal)))}
    table = {}
    for name, column in plain.items():
        if column is None or decimal != ".":
            column = typed(cells[name].to_numpy(), decimal, gaps, name in as_text)
        if column.dtype == float:
            column[np.isin(column, np.array(list(filter(is_number, gaps))))] = np.nan
            whole = (column == column.round()).all() and (abs(column) < 2**53).all()
            column = column.astype(np.int64) if whole else column
        table[name] = column
    found = pd.DataFrame(table, cells.index)
    # In text, "NA" is always a label. As a target it is a gap if the numbers have it for one.
    if any(
        plain[name] is None and (cells[name] == "NA").any() for name in found.select_dtypes(float)
    ):
        found.attrs["gaps"] = ["NA"]
    return found


def _plain_numbers(cells: np.ndarray) -> np.ndarray | None:
    """Most columns of most files are only numbers and gaps, and those need no closer look."""
    if cells.dtype == float:
        return cells.copy()
    filled, numbers = cells != "", np.full(len(cells), np.nan)
    try:
        numbers[filled] = found = cells[filled].astype(float)
    except (TypeError, ValueError):
        return None
    if not np.isfinite(found).all():
        return None
    if (found == found.round()).all():  # float() also takes "007", "1_2" and True
        words = "\n".join(map(str, cells))
        return None if CODE.search(words) or "_" in words or "e" in words else numbers
    return numbers
