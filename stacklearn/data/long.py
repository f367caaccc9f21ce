"""A short cut for a long, regular CSV file: its decimals are read without first becoming text."""

import numpy as np
import pandas as pd

from .cells import ID_NAME, amount
from .files import check_cells, text_rows

TOP = 250  # lines, which is more than the search for the header looks at
IRREGULAR = ['"', "\r", "\0", ", ", "\n "]  # NumPy and the csv module read these differently


def top_and_body(text: str) -> tuple[list[list], pd.DataFrame] | None:
    """The first rows, and all but the very first by row number. None if it needs a closer look."""
    first, _, rest = text.replace("\r\n", "\n").rstrip("\n").partition("\n")
    if "\r" in first or any(mark in rest for mark in IRREGULAR) or rest.startswith(" "):
        return None
    if len(lines := rest.split("\n")) < 4 * TOP:
        return None
    try:
        top = text_rows("\n".join([first, *lines[:TOP]]), ",")
        check_cells(len(lines) + 1, len(top[0]))
        kinds = [float if _holds_decimals(*column) else object for column in zip(*top, strict=True)]
        if float not in kinds:
            return None
        grid = np.loadtxt(lines, [("", kind) for kind in kinds], comments=None, delimiter=",")
    except ValueError:
        return None
    columns = [grid[name] for name in grid.dtype.names or ()]
    if len(grid) < len(lines) or not all(np.isfinite(c).all() for c in columns if c.dtype == float):
        return None
    rows = pd.Index(np.arange(len(grid)) + 2, name="row")
    return top, pd.DataFrame({k: pd.Series(c, rows, c.dtype) for k, c in enumerate(columns)})


def _holds_decimals(name: str, *cells: str) -> bool:
    """Only numbers, one of which proves that the point is the decimal mark. None is a code."""
    try:
        fractions = [cell for cell in cells if float(cell) % 1]
    except ValueError:
        return False
    proved = any(amount(cell) and not amount(cell, ",") for cell in fractions)
    return bool(proved and name.strip() and not ID_NAME.search(name.strip()))
