"""From a file's cells to a table: find the header, then the columns of numbers."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .cells import (
    MAX_BYTES,
    decoded,
    delimiter_of,
    filled_rows,
    text_cells,
    too_large,
    workbook_cells,
)
from .numbers import with_numbers

TOTALS = {"total", "totals", "grand total", "sum", "average", "mean", "summe", "合計", "平均"}


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    text: Sequence[str] = (),
    missing: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or .xlsx file as people save them. The index is the spreadsheet's row number.

    The other arguments are needed only when a message asks for one.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file {path.resolve()}. Put it beside the notebook, "
            "or give its whole path."
        )
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    return read_bytes(
        data,
        path.name,
        sheet,
        encoding,
        delimiter,
        header_row,
        decimal=decimal,
        text=text,
        missing=missing,
    )


def read_bytes(
    data: bytes,
    name: str,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header_row: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    suffix = Path(name).suffix.lower()
    if not data.strip():
        raise ValueError("This file is empty. Save the table again.")
    if len(data) > MAX_BYTES:
        raise too_large(f"{MAX_BYTES >> 20} MB")
    if suffix in (".xls", ".ods", ".numbers", ".zip", ".gz"):
        raise ValueError(
            f"A {suffix} file cannot be read. Open it, and save the table as .xlsx or CSV."
        )
    if suffix in (".xlsx", ".xlsm"):
        cells = workbook_cells(data, sheet)
    else:
        text = decoded(data, encoding).replace("\0", "")
        delimiter = delimiter or delimiter_of(text)
        cells = text_cells(text, delimiter)
    words = _under_header(filled_rows(cells), header_row)
    table = with_numbers(words, point_is_usual=delimiter in (None, ","), **options)
    numbers = table.select_dtypes("number").columns
    if header_row is None and len(numbers) and numbers.str.fullmatch(r"[-+.,\d]+").all():
        raise ValueError(
            f"The first full row has numbers such as {numbers[0]} where column names should be. "
            "Give every column a name in a row above the data, or say which row has the names, "
            "as in header_row=1."
        )
    _check_no_totals(words.drop(columns=numbers))
    return table


def _under_header(rows: dict[int, list[str]], header_row: int | None) -> pd.DataFrame:
    if len(rows) < 2:
        raise ValueError(
            "This file has no table. It needs a row of column names, and rows below it."
        )
    width = max(map(len, rows.values()))
    padded = [row + [""] * (width - len(row)) for row in rows.values()]
    cells = pd.DataFrame(padded, pd.Index(list(rows), name="row"), dtype=object)
    filled = cells != ""
    if header_row is None:
        # A title fills few columns. A header fills those in use, but for the first at most.
        in_use = filled.columns[filled.mean() >= 0.5]
        names_all = filled[in_use[1:] if len(in_use) > 1 else in_use].all(axis=1)
        header_row = int((names_all & (filled.sum(axis=1) > 1)).idxmax())
    if header_row not in cells.index[:-1]:
        raise ValueError(
            f"Row {header_row} is not a header with rows below it. Set header_row= to one that is."
        )
    names, body = cells.loc[header_row].tolist(), cells[cells.index > header_row]
    names[0] = names[0] or "unnamed" * bool((body[0] != "").any())
    for column in (k for k, name in enumerate(names) if not name):
        if len(stray := body[column][body[column] != ""]):
            raise ValueError(
                f"Row {stray.index[0]} has {stray.iloc[0]!r} in column {column + 1}, "
                "which has no name "
                f"in row {header_row}. Name the column, put quotes around a cell that holds the "
                "delimiter, or point to the names with header_row=."
            )
    if twice := [name for name, times in Counter(names).items() if name and times > 1]:
        raise ValueError(
            f"Row {header_row} has the column name {twice[0]!r} more than once. Rename one, or "
            "point to the names with header_row=."
        )
    return body.set_axis(names, axis="columns").loc[:, np.array(names) != ""]


def _check_no_totals(words: pd.DataFrame) -> None:
    last = words.iloc[-1][words.iloc[-1] != ""]
    if (
        len(last) == 1
        and last.iloc[0].casefold().rstrip(":") in TOTALS
        and (words[last.index[0]] == last.iloc[0]).sum() == 1
    ):
        raise ValueError(
            f"Row {last.name} is a {last.iloc[0]!r} row, not data. Delete it from the file."
        )
