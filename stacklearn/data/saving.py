"""Predictions as a file, ready for a spreadsheet or a competition."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..checks.choices import checked_path
from ..checks.data import check_rows
from ..engine.formatting import figure
from ..engine.rows import Data, as_table, plain_index
from ..language import _, listed, ngettext, paragraph, refusal
from ..stack import Stack, check_fitted_stack
from .cells import as_label
from .ids import SAYS_ID, id_column_of
from .picking import check_column


def save_predictions(
    stack: Stack, new_rows: Data, path: str | Path = "stack_predictions.csv", *,
    id_column: str | None = None, undo: Callable[[np.ndarray], np.ndarray] | None = None,
    overwrite: bool = False, proba: bool = False,
) -> Path:  # fmt: skip
    """Write a CSV file of each row's ID, and its prediction under the target's name.

    stack, new_rows: a fitted stack, and a table that has its features. Other columns may be there.
    path: the file. If another file has that name, a number is added, unless overwrite is True.
    id_column: the column that names the rows. Left out, it is found, or else the index serves.
    undo: turns the predictions back, such as np.exp for a stack that learned a log.
    proba: write probabilities: of the second of two classes, or else a column for each class.
    """
    check_fitted_stack(stack)
    check_rows(new_rows)
    wanted = checked_path(path, ".csv", ".txt")
    if proba and (undo or not hasattr(stack, "predict_proba")):
        raise refusal(
            "proba=True needs a StackClassifier whose meta-model gives probabilities, and it "
            "cannot be used with undo. Leave it out to save the predictions themselves."
        )
    table = as_table(new_rows)
    target = stack.recipe_.target
    features = stack.fits_[0].features
    X = new_rows
    if features is not None and hasattr(new_rows, "columns"):
        X = table.filter(features.map(str)).rename(columns=dict(zip(features.map(str), features)))
        X.attrs = getattr(new_rows, "attrs", {})
    if not proba:
        columns = pd.DataFrame({target: _undone(stack.predict(X), undo)})
        about_values = "" if len(stack.recipe_.classes) else _range_of(columns[target])
    elif len(stack.classes_) == 2:
        columns = pd.DataFrame({target: stack.predict_proba(X)[:, 1]})
        label = as_label(stack.classes_[1])
        about_values = _("Each is the probability of the class {label!r}.", label=label)
    else:
        columns = pd.DataFrame(stack.predict_proba(X), columns=stack.classes_)
        about_values = _("Each column holds the probabilities of one class.")
    ids = _ids(table, id_column, not_ids=[*as_table(X), target])
    saved_as = write_csv(pd.concat([ids, columns], axis="columns"), wanted, overwrite)
    saved = ngettext(
        "Saved {n:,} prediction of {target!r} in {file}.",
        "Saved {n:,} predictions of {target!r} in {file}.",
        len(columns),
        target=target,
        file=saved_as.name,
    )
    kept = _("The earlier {file} is kept.", file=wanted.name) if saved_as != wanted else ""
    named_by = _("The rows are identified by {columns}.", columns=listed(map(repr, ids)))
    print(paragraph(saved, about_values, named_by, kept))
    return saved_as


def _undone(predictions: np.ndarray, undo: Callable | None) -> np.ndarray:
    if undo is None:
        return predictions
    if not callable(undo):
        raise refusal("undo must be a function that turns the predictions back, such as np.exp.")
    with np.errstate(all="ignore"):
        undone = np.asarray(undo(predictions))
    if undone.dtype.kind == "f" and not np.isfinite(undone).all():
        raise refusal(
            "undo turns some predictions into infinity or NaN. Use it only to reverse what you "
            "did to the target before training."
        )
    return undone


def _range_of(values: pd.Series) -> str:
    """Logarithms that were meant to be prices show at once in their range."""
    if values.dtype.kind not in "iuf":
        return ""
    return _("The range is {low} to {high}.", low=figure(values.min()), high=figure(values.max()))


def _ids(table: pd.DataFrame, id_column: str | None, not_ids: list[str]) -> pd.DataFrame:
    index = plain_index(table.index)
    if id_column is None and not (SAYS_ID.search(str(index.name)) and index.is_unique):
        others = [name for name in table if name not in not_ids or SAYS_ID.search(name)]
        id_column = id_column_of(table, others)
    if id_column is None or (id_column in index.names and id_column not in table):
        return index.to_frame(index=False).set_axis([n or "row" for n in index.names], axis=1)
    check_column(table, id_column)
    return table[[id_column]].reset_index(drop=True)


def write_csv(table: pd.DataFrame, path: str | Path, overwrite: bool = False) -> Path:
    """Save the columns of a table. If a different file has that name, a number is added."""
    wanted = checked_path(path, ".csv", ".txt")
    cells = table.astype(object).map(_as_safe_text).rename(columns=_as_safe_text)
    text = cells.to_csv(index=False, lineterminator="\n")
    # Excel needs the mark of utf-8-sig to read other letters, and competitions do not expect it.
    content = text.encode("ascii" if text.isascii() else "utf-8-sig")
    path = wanted
    for number in count(2):
        if overwrite or not path.exists() or path.read_bytes() == content:
            break
        path = wanted.with_stem(f"{wanted.stem}-{number}")
    path.write_bytes(content)
    return path


def _as_safe_text(value: object) -> str:
    """A spreadsheet would take "=1+1" for a formula. After an apostrophe, it stays text."""
    text = "" if pd.isna(value) is True else as_label(value).replace("\r", "\n")
    return f"'{text}" if re.match(r"\s*[=+@-](?![\d.]+(e[-+]?\d+)?$)|\s*[=@]", text) else text


def without_apostrophe(cell: Any) -> Any:
    """A cell as it was before `write_csv` made it safe."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell) if isinstance(cell, str) else cell
