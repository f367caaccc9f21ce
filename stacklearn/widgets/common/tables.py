"""The table of rows beside the matrix, and the folds at a glance."""

from typing import Any

import numpy as np

from ...engine.columns import Columns
from ...engine.records import Fit
from ...engine.rows import own_rows
from ...language import N_, _, if_any, listed, paragraph
from ...steps import predictions
from .text import Panel, cell, more_columns, spaced
from .view import PREDICT, TRAIN, View

ROLES = {0: "unused", TRAIN: "train", PREDICT: "predict", TRAIN | PREDICT: "both"}
ROLE_NAMES = {
    "unused": N_("unused"),
    "train": N_("train"),
    "predict": N_("predict"),
    "both": N_("both"),
    "skipped": N_("skipped"),
}
BESIDE_A_CHART, FULL_WIDTH = 4, 10  # matrix columns that fit
STRIPS, STRIP_ROWS = 20, 200


def width(models: list[Columns]) -> int:
    return sum(len(columns.headings) for columns in models)


def models_shown(view: View, most: int, current: Columns | None = None) -> list[Columns]:
    """As many models as fit in `most` columns, always with the current one."""
    pages: list[list[Columns]] = [[]]
    for columns in view.copies:
        if pages[-1] and width([*pages[-1], columns]) > most:
            pages.append([])
        pages[-1].append(columns)
    return next(page for page in pages if current is None or current in page)


def data_table(view: View, rows: np.ndarray, n_features: int, new: bool = False) -> Panel:
    """For each row its label, its first features, and any group and true value."""
    features = view.features(rows, new).iloc[:, :n_features]
    labels = view.new_columns.index if new else view.labels[rows]
    heads = [labels.name or _("row"), *features.columns]
    lines: list[dict[str, Any]] = [
        {"label": cell(label), "cells": list(map(cell, values)), "matrix": []}
        for label, values in zip(labels, features.to_numpy(object))
    ]
    if not new and view.folds.groups is not None:
        heads.append(_("group"))
        for line, group in zip(lines, view.folds.groups[rows]):
            line["cells"].append(cell(group))
    if not new:
        heads.append(view.recipe.target)
        for line, truth in zip(lines, view.recipe.y[rows]):
            line["cells"].append(view.target(truth))
            if len(view.classes):
                line["mark"] = view.classes.searchsorted(truth)

    n = view.n_new if new else view.n
    notes = []
    if len(rows) < n:
        notes.append(
            _("This table shows {n} of the {rows}.", n=len(rows), rows=view.words.count(n))
        )
    if n_features:
        notes.append(more_columns(getattr(view.stack, "n_features_in_", 1) - n_features))
    table: Panel = {
        "kind": "table",
        "title": _("Rows to predict") if new else _("Training data"),
        "heads": list(map(view.words.cell, heads)),
        "rows": lines,
        "n_features": features.shape[1],
        "matrix_heads": [],  # (title, subtitle, colour)
        "note": paragraph(*notes),
    }
    if not new and len(rows) < n:
        table["start"] = rows[0] if np.ptp(rows) < len(rows) else ""
        table["last_start"] = n - len(rows)
    return table


def _add_matrix_heads(table: Panel, view: View, title: str, models: list[Columns]) -> None:
    table["matrix_title"] = title
    table["matrix_heads"] = [
        (columns.name, view.words.shown(subject), view.hues[columns.name])
        for columns in models
        for subject in columns.subjects
    ]
    more = len(view.copies) - len(models)
    note = if_any("{n} more model is not shown.", "{n} more models are not shown.", more)
    table["note"] = paragraph(table["note"], note)


def _cells(view: View, who: str, fits: list[Fit], values: Any, **more: Any) -> list[dict]:
    """One model's cells for one row, given each copy's values. Each says where it came from."""
    fold = fits[0].fold
    if view.copies[fits[0].columns][0].frozen:
        message = N_(
            "For {who}, {heading} = {value}, from a frozen model that was trained elsewhere."
        )
    elif len(fits) > 1:
        message = N_("For {who}, {heading} = {value}: the mean of {parts}.")
    else:
        message = N_(
            "For {who}, {heading} = {value}, from the copy in {fold}, which was trained on {train}."
        )
    about = {"who": who, "fold": fold.title, "train": view.describe(fold, "train")}
    cells = []
    for heading, column in zip(fits[0].columns.headings, np.transpose(values)):
        text = view.value(column.mean())
        parts = listed((f"{view.value(v)} ({fit.fold.title})" for fit, v in zip(fits, column)), 5)
        why = _(message, heading=view.words.quoted(heading), value=text, parts=parts, **about)
        cells.append({"text": text, "why": why, **more})
    return cells


def matrix_table(
    view: View, rows: np.ndarray, models: list[Columns], n_features: int, now: Fit | None = None
) -> Panel:
    """The matrix as it stands just after the fit `now`, or finished."""
    table = data_table(view, rows, n_features)
    _add_matrix_heads(table, view, view.matrix_name, models)
    fits = view.stack.fits_
    done = set(fits[: fits.index(now) + 1] if now else fits)
    roles = view.roles[:, rows]  # by fold and by line of the table
    for slot, (row, line) in enumerate(zip(rows, table["rows"])):
        predicting = np.flatnonzero(roles[:, slot] & PREDICT)
        if now:
            line["role"] = ROLES[roles[now.fold.number - 1, slot]]
        elif not len(predicting):
            line["role"] = "skipped"
        if line.get("role") == "predict":
            line["cells"][-1] = _("hidden")
            line.pop("mark", None)
        # The lines whose predictions this row helped to make. Pointing at those lights it up.
        line["trained"] = np.flatnonzero((roles[roles[:, slot] & TRAIN > 0] & PREDICT).any(axis=0))
        for columns in models:
            made = [view.copies[columns][k] for k in predicting if view.copies[columns][k] in done]
            if made:
                values = [fit.values[np.argmax(fit.fold.predict == row)] for fit in made]
                cells = _cells(view, view.name(row), made, values, slot=slot, arriving=now in made)
            else:
                cells = [{}] * len(columns.headings)
            line["matrix"] += cells
    return table


def finished_table(view: View, rows: np.ndarray | None = None) -> Panel:
    """As much of the whole matrix as fits, beside the true values."""
    rows = view.window() if rows is None else rows
    return matrix_table(view, rows, models_shown(view, FULL_WIDTH), 0) | {"hint": True}


def new_predictions(view: View, columns: Columns) -> np.ndarray:
    """One model's values for the new rows: by copy, row and column."""
    fits = view.stack.final_fits_.by_model()[columns]
    if len(fits) == 1:
        return view.new_columns[columns.headings].to_numpy()[None]
    return np.array([predictions(fit.model, own_rows(view.X_new), columns) for fit in fits])


def new_table(view: View, models: list[Columns], n_features: int) -> Panel:
    table = data_table(view, np.arange(len(view.new_columns)), n_features, new=True)
    _add_matrix_heads(table, view, _("Their predictions"), models)
    for columns in models:
        fits = view.stack.final_fits_.by_model()[columns]
        values = new_predictions(view, columns)
        for row, line in enumerate(table["rows"]):
            who = view.name(row, new=True)
            line["matrix"] += _cells(view, who, fits, values[:, row], arriving=True)
            line["role"] = "predict"
    return table


def strips(view: View) -> Panel:
    """Each fold as a strip of the rows, first to last."""
    rows = spaced(view.n, STRIP_ROWS)
    lines: list[dict[str, Any]] = []
    for fold in view.folds[:STRIPS]:
        roles = view.roles[fold.number - 1, rows]
        edges = np.r_[0, np.flatnonzero(np.diff(roles)) + 1, len(rows)].tolist()
        runs: dict[str, list] = {}
        for left, right in zip(edges, edges[1:]):
            runs.setdefault(ROLES[roles[left]], []).append((left, right - left))
        lines.append({"title": fold.title, "runs": runs, "sizes": [len(side) for side in fold]})
    notes = [view.folds.about_copies()]
    if len(rows) < view.n:
        notes.append(
            _("Drawn from {shown} evenly spaced rows of the {n:,}.", shown=len(rows), n=view.n)
        )
    more = len(view.folds) - STRIPS
    notes.append(if_any("{n} more fold is not shown.", "{n} more folds are not shown.", more))
    return {
        "kind": "strips",
        "title": _("All rows, in order (train / predicted)"),
        "length": len(rows),
        "lines": lines,
        "roles": [role for role in ROLES.values() if any(role in line["runs"] for line in lines)],
        "note": paragraph(*notes),
    }
