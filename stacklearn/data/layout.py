"""Where the table is among a file's rows: under a title and the names, above totals and notes."""

import re
import warnings
from collections import Counter
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..language import N_, _, listed, ngettext, refusal
from .cells import NO_NUMBER, any_number, as_label
from .files import Unclear, check_cells

# A row of only these is a rule or a fence, not data.
NOTHING = {"", " ", "\xa0", "\u3000", "-", "```", "```csv"}
SUMMARY = re.compile(
    r"(?i)(class |grand |sub)?(totals?|sum|summe|average|avg|mean|median|mittelwert|count"
    r"|std?\.? ?dev|sd|maximum|minimum|highest|lowest|合計|総計|小計|計|平均[点値]?"
    r"|中央値|標準偏差|最[大小高低][点値]?)[:.]?"
)
ALSO_A_NAME = {"max": np.nanmax, "min": np.nanmin}
NOTE = re.compile(r"(?i)[*※#†(]|(notes?|source|n\.b\.)\b.|注|出典|備考|(\S+ ){3}.*[.:]|(\S+ ){6}")


def grid_of(rows: list[list]) -> pd.DataFrame:
    """The rows that are not blank, by their row numbers in a spreadsheet."""
    width = max(map(len, rows), default=0)
    check_cells(len(rows), width)
    numbers = [k for k, row in enumerate(rows, 1) if not NOTHING.issuperset(row)]
    if len(numbers) < 2:
        raise refusal("This file has no table. It needs a row of column names, and rows below it.")
    kept = [
        row if len(row) == width else row + [""] * (width - len(row))
        for row in (rows[k - 1] for k in numbers)
    ]
    index = pd.Index(numbers, name="row")
    return pd.DataFrame(np.array(kept, object), index, dtype=object, copy=False)


def table_of(
    rows: list[list], header_row: int | None, rest: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The cells under their names. If `rows` is only the top of a file, `rest` has all that is
    below the names."""
    cells = grid_of(rows)
    header = header_of(cells) if header_row is None else header_row
    first_rows = [0, *cells.index[:-1][:10].tolist()]
    if header and header not in cells.index[:-1]:
        raise Unclear(
            _("Row {row} is not a header with rows below it.", row=header), "header_row", first_rows
        )
    body = (cells if rest is None else rest).loc[header + 1 :]
    names = (
        [_("column {n}", n=k + 1) * bool((body[k] != "").any()) for k in cells]
        if not header
        else [normalize("NFC", as_label(name).strip()) for name in cells.loc[header]]
    )
    if header_row is None and (doubt := _doubt_about(names, body.iloc[:200])):
        raise Unclear(_(doubt, row=header, next=body.index[0]), "header_row", first_rows)
    names[0] = names[0] or _("unnamed") * bool((body[0] != "").any())
    body = _without_footer(body)
    for k in (k for k, name in enumerate(names) if not name):
        if len(stray := body[k][body[k].astype(str).str.strip() != ""]):
            words = _(
                "Row {row} has {value!r} in column {n}, which has no name in row {header}. Name "
                "the column, put quotes around a cell that holds the delimiter, or say which row "
                "has the names.",
                row=stray.index[0],
                value=stray.iloc[0],
                n=k + 1,
                header=header,
            )
            raise Unclear(words, "header_row", first_rows)
    if twice := [name for name, times in Counter(names).items() if name and times > 1]:
        words = _(
            "Row {row} has the column name {name!r} more than once. Rename one, or say which row "
            "has the names.",
            row=header,
            name=twice[0],
        )
        raise Unclear(words, "header_row", first_rows)
    return body.set_axis(names, axis="columns").loc[:, np.array(names) != ""]


def header_of(cells: pd.DataFrame) -> int:
    """A title fills few columns. A header fills those in use, but for the first at most."""
    filled = cells.iloc[:200] != ""
    in_use = filled.columns[filled.mean() >= 0.5]
    names_all = filled[in_use[1:] if len(in_use) > 1 else in_use].all(axis=1)
    return int((names_all & (filled.sum(axis=1) > 1)).idxmax())


def _numbers(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.map(any_number).astype(float)


def _doubt_about(names: list[str], body: pd.DataFrame) -> str:
    """Why this may not be the row of names."""
    numbers, filled = _numbers(body).notna(), body.notna() & ~body.isin(NO_NUMBER)
    numeric = numbers.sum() > filled.sum() / 2
    over = [name for name, is_numeric in zip(names, numeric) if is_numeric and name]
    first = (0, numeric.to_numpy())  # a row of units has no number, though it may have gaps
    if filled.iloc[first].sum() > 1 and not numbers.iloc[first].any():
        return N_("Rows {row} and {next} both look like column names.")
    is_data = all(name in NO_NUMBER or any_number(name) is not None for name in over)
    if not over:
        is_data = not numeric.any() and all(
            name in set(body[k]) for k, name in enumerate(names) if name
        )
    words = N_(
        "Row {row} looks like data, and not like column names. Header row 0 means that the file "
        "has no names."
    )
    return words * is_data


def _without_footer(body: pd.DataFrame) -> pd.DataFrame:
    """Leave out the rows at the end that sum up the table or remark on it, and say so."""
    end = len(body)
    while end > max(len(body) - 12, 2) and _is_footer(body.iloc[:end], end < len(body)):
        end -= 1
    if rows := list(body.index[end:]):
        warnings.warn(
            ngettext(
                "Row {rows} is left out: it is a summary or a note, not data.",
                "Rows {rows} are left out: they are summaries or notes, not data.",
                len(rows),
                rows=listed(rows, 12),
            ),
            stacklevel=5,
        )
    return body.iloc[:end]


def _is_footer(body: pd.DataFrame, above_a_footer: bool) -> bool:
    """About the last row."""
    tail = body.iloc[-50:].map(lambda cell: as_label(cell).strip())
    numbers, filled = _numbers(tail), ~tail.isin(NO_NUMBER)
    words = tail.iloc[-1][filled.iloc[-1] & numbers.iloc[-1].isna()]
    if words.empty:
        return False
    label, column, own = words.iloc[0], words.index[0], numbers.iloc[-1].dropna()
    apart = tail.index[-1] > tail.index[-2] + 1
    short = filled.iloc[-1].sum() < filled.sum(axis=1).median()
    if own.empty and short:
        return bool(apart or NOTE.match(label) or numbers[column].notna().mean() >= 0.5)
    if len(words) > 1 or (body[column].iloc[:-1] == label).any():
        return False
    if extreme := ALSO_A_NAME.get(label.casefold()):  # Max may be a pupil, so do the sum
        before = tail[column].iloc[-2]
        beside = above_a_footer or SUMMARY.fullmatch(before) or before.casefold() in ALSO_A_NAME
        data = body[own.index].iloc[:-1][
            ~body[column].iloc[:-1].map(as_label).str.fullmatch(SUMMARY).to_numpy(bool)
        ]
        return bool(beside or apart or short or len(own) > 1) and np.allclose(
            extreme(_numbers(data), axis=0), own
        )
    return bool(SUMMARY.fullmatch(label))
