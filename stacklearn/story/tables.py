"""The table of rows beside the matrix, and the folds at a glance."""

import numpy as np

from ..engine.columns import Columns
from ..engine.folds import Fold
from ..engine.records import Fit
from ..engine.rows import take
from . import sentences
from .text import Panel, cell, spaced
from .view import PREDICT, TRAIN, WINDOW, View

ROLES = {0: "unused", TRAIN: "train", PREDICT: "predict", TRAIN | PREDICT: "both"}
BESIDE_A_CHART, FULL_WIDTH = 4, 10  # matrix columns that fit
STRIPS, STRIP_ROWS = 20, 200


def window(view: View, start: int) -> np.ndarray:
    return np.arange(start, min(start + WINDOW, view.n))


def width(models: list[Columns]) -> int:
    return sum(len(columns.headings) for columns in models)


def models_shown(
    view: View, current: Columns | None = None, most: int = BESIDE_A_CHART
) -> list[Columns]:
    """As many models as fit, always with the current one."""
    pages: list[list[Columns]] = [[]]
    for columns in view.copies:
        if pages[-1] and width([*pages[-1], columns]) > most:
            pages.append([])
        pages[-1].append(columns)
    return next(page for page in pages if current is None or current in page)


def _table(
    view: View, start: int, n_features: int, models: list[Columns], new: bool = False
) -> Panel:
    """The part that all tables share: a label and some features for each row."""
    rows = np.arange(len(view.new_columns)) if new else window(view, start)
    features = view.features(rows, new)
    labels = view.new_columns.index if new else view.labels[rows]
    heads, cells = (
        list(features.columns[:n_features]),
        features.iloc[:, :n_features].to_numpy(object).tolist(),
    )
    n_features = len(heads)
    if not new:
        if view.folds.groups is not None:
            heads.append("group")
            cells = [[*line, group] for line, group in zip(cells, view.folds.groups[rows])]
        heads.append(view.recipe.target)
        cells = [[*line, view.target(truth)] for line, truth in zip(cells, view.y[rows])]
    hidden_columns = view.stack.oof_.shape[1] - width(models) if models else 0
    return {
        "kind": "table",
        "title": f"New {view.words.many}" if new else "Training data",
        "heads": [view.words.one if labels.name is None else str(labels.name), *heads],
        "matrix_title": "New matrix" if new else sentences.matrix_name(view),
        "matrix_heads": [
            (columns.name, subject) for columns in models for subject in columns.subjects
        ],
        "rows": [
            {"label": cell(label), "cells": [cell(value) for value in line], "matrix": []}
            for label, line in zip(labels, cells)
        ],
        "note": sentences.left_out(
            view, start, view.n_features - n_features if n_features else 0, hidden_columns, new
        ),
    }


def _traced(view: View, name: str, fits: list[Fit], said: list[np.ndarray]) -> list[dict]:
    """One model's cells for one row, each with the words that say where it came from."""
    cells = []
    for heading, values in zip(fits[0].columns.headings, np.transpose(said)):
        text = view.value(values.mean())
        why = (
            f"{name[0].upper()}{name[1:]}, {heading} = {text}, "
            f"{sentences.origin(view, fits, list(values))}"
        )
        cells.append({"text": text, "why": why})
    return cells


def data_table(view: View, start: int, n_features: int = 4, role: str = "") -> Panel:
    table = _table(view, start, n_features, [])
    for line in table["rows"]:
        line["role"] = role
    return table


def matrix_table(
    view: View, start: int, models: list[Columns], now: Fit | None = None, n_features: int = 2
) -> Panel:
    """The matrix as it stands just after the fit `now`, or finished."""
    table, rows = _table(view, start, n_features, models), window(view, start)
    order = list(view.copies)
    reached = (order.index(now.columns), now.fold.number) if now else (len(order), 0)
    makers = [view.folds_predicting(row) for row in rows]
    for slot, (row, line) in enumerate(zip(rows, table["rows"])):
        role = view.roles[now.fold.number - 1, row] if now else None
        line["role"] = ROLES[role] if role is not None else "" if makers[slot] else "skipped"
        if role == PREDICT:
            line["cells"][-1] = "hidden"
        # Cells light up their trainers through these: "by3" marks who trained slot 3's copies.
        line["trained"] = [
            other
            for other, folds in enumerate(makers)
            if any(view.roles[fold.number - 1, row] & TRAIN for fold in folds)
        ]
        for columns in models:
            fits = [
                view.fit(columns, fold)
                for fold in makers[slot]
                if (order.index(columns), fold.number) <= reached
            ]
            if not fits:
                line["matrix"] += [{"text": ""}] * len(columns.headings)
                continue
            cells = _traced(
                view,
                view.words.name(view.labels[[row]]),
                fits,
                [view.said(fit, row) for fit in fits],
            )
            line["matrix"] += [each | {"slot": slot, "arriving": now in fits} for each in cells]
    return table | {"hint": sentences.HOVER}


def finished_table(view: View, start: int | None = None) -> Panel:
    """As much of the whole matrix as fits, beside the true values."""
    start = view.start_near(view.filled[0]) if start is None else start
    return matrix_table(view, start, models_shown(view, most=FULL_WIDTH), n_features=0)


def new_table(view: View, models: list[Columns], n_features: int) -> Panel:
    table, copies = _table(view, 0, n_features, models, new=True), view.stack.final_fits_.by_model()
    for columns in models:
        said = np.array([fit.says(view.X_new) for fit in copies[columns]])
        for row, line in enumerate(table["rows"]):
            cells = _traced(
                view, sentences.new_name(view, row), copies[columns], list(said[:, row])
            )
            line["matrix"] += [each | {"arriving": True} for each in cells]
            line["role"] = "predict"
    return table | {"hint": sentences.HOVER}


def roles_table(view: View, start: int, most: int) -> Panel:
    """Each row's role in each of the first folds."""
    table, folds = _table(view, start, 2 if view.n <= WINDOW else 0, []), view.folds[:most]
    for row, line in zip(window(view, start), table["rows"]):
        line["matrix"] = [{"role": ROLES[role]} for role in view.roles[:most, row]]
    title = (
        "Role in each fold" if len(folds) == len(view.folds) else f"Role in the first {most} folds"
    )
    return table | {"matrix_title": title, "matrix_heads": [(fold.title, "") for fold in folds]}


def strips(view: View, folds: list[Fold] | None = None, start: int | None = None) -> Panel:
    """Each fold as a strip of the rows, first to last."""
    rows = spaced(view.n, STRIP_ROWS)
    lines: list[dict] = []
    for fold in folds or view.folds[:STRIPS]:
        roles = view.roles[fold.number - 1, rows]
        edges = np.r_[0, np.flatnonzero(np.diff(roles)) + 1, len(rows)]
        runs: dict[str, list] = {}
        for left, right in zip(edges.tolist(), edges[1:].tolist()):
            runs.setdefault(ROLES[roles[left]], []).append((left, right - left))
        lines.append(
            {
                "title": fold.title,
                "runs": runs,
                "train": len(fold.train),
                "predict": len(fold.predict),
            }
        )
    notes = [f"Drawn from {len(rows)} evenly spaced {view.words.many} of the {view.n:,}."] * (
        len(rows) < view.n
    )
    if not folds and len(view.folds) > STRIPS:
        notes.append(f"Not shown: {len(view.folds) - STRIPS} more folds.")
    return {
        "kind": "strips",
        "title": "" if folds else f"All {view.words.many}, in order (train / predicted)",
        "length": len(rows),
        "lines": lines,
        "roles": sorted(
            {role for line in lines for role in line["runs"]}, key=list(ROLES.values()).index
        ),
        "marker": None if start is None else round((start + WINDOW / 2) / view.n * 100, 1),
        "note": "" if folds else " ".join(notes),
    }


def copies_table(view: View) -> Panel:
    """Which copies will meet new rows."""
    copies = view.stack.final_fits_.by_model()
    lines = [
        [
            columns.name,
            len(fits),
            sentences.who(view, fits[0].fold, 0)
            if len(fits) == 1
            else "its own fold’s training rows",
        ]
        for columns, fits in list(copies.items())[:WINDOW]
    ]
    more = len(copies) - len(lines)
    return {
        "kind": "list",
        "title": f"Who will predict new {view.words.many}",
        "heads": ["base model", "copies", "each trained on"],
        "lines": lines,
        "note": f"Not shown: {more} more models." if more else "",
    }


def fold_mean_table(view: View, row: int) -> Panel:
    """What every fold's copy says about one new row, and the mean."""
    models, copies = models_shown(view, most=3), view.copies
    one = take(view.X_new, np.array([row]))
    said = np.hstack([np.vstack([fit.says(one) for fit in copies[columns]]) for columns in models])[
        :, :3
    ]
    lines = [
        [fold.title, *map(view.value, values)] for fold, values in zip(view.folds[:WINDOW], said)
    ]
    more = len(said) - len(lines)
    return {
        "kind": "list",
        "title": f"Each copy on {sentences.new_name(view, row)}",
        "heads": ["copy", *[heading for columns in models for heading in columns.headings][:3]],
        "lines": lines,
        "total": ["mean", *map(view.value, said.mean(axis=0))],
        "note": f"The mean includes {more} more folds." if more else "",
    }
