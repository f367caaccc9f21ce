"""One row through the meta-model, written out so that it can be checked by hand."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.pipeline import Pipeline

from ..engine.models import last_step, readable_by
from ..engine.rows import Data, as_table
from ..engine.weights import has_weights
from .bars import largest
from .text import Panel, cell, decimals_for, number
from .view import View

MOST = 6  # terms written out; the rest are added up on one line


def worked(view: View, title: str, matrix: Data) -> Panel:
    """`matrix` is one row of the meta-model's input. The panel's "answer" is the stack's."""
    meta, readable = view.meta, readable_by(view.meta, matrix)
    predicted = meta.predict(readable)[0]
    panel = _linear(view, readable, predicted) if has_weights(meta) else None
    if panel is None:
        row = as_table(matrix).iloc[0].set_axis(view.stack.get_feature_names_out())
        width = view.stack.oof_.shape[1]
        texts = [*map(view.value, row.iloc[:width]), *map(cell, row.iloc[width : MOST + 2])]
        panel = {
            "kind": "list",
            "heads": ["column", "value"],
            "lines": list(zip(row.index, texts))[: MOST + 2],
            "total": ["the meta-model answers", view.target(predicted)],
            "note": "Its answer is not a weighted sum, so there is none to write out."
            + f" Not shown: {len(row) - MOST - 2:,} more columns." * (len(row) > MOST + 2),
        }
    return panel | {"title": title, "predicted": predicted, "answer": view.target(predicted)}


def _linear(view: View, matrix: Data, predicted: Any) -> Panel | None:
    meta, last, weights = view.meta, last_step(view.meta), view.stack.weights_
    scaled = isinstance(meta, Pipeline) and len(meta) > 1
    inputs = meta[:-1].transform(matrix) if scaled else matrix
    values = np.asarray(inputs.toarray() if sparse.issparse(inputs) else inputs, float)[0]
    if len(view.classes) and not hasattr(meta, "decision_function"):
        return None
    scores = np.ravel(meta.decision_function(matrix) if len(view.classes) else predicted)
    k = int(scores.argmax())
    column = weights.iloc[:, k] if isinstance(weights, pd.DataFrame) else weights
    intercept = float(np.resize(getattr(last, "intercept_", 0.0), len(scores))[k])
    if len(values) != len(column) or not np.isclose(values @ column + intercept, scores[k]):
        return None  # such as a Poisson regression, which bends its sum
    panel = written_sum(values, column, intercept, float(scores[k]))
    notes = ["The values are after the meta-model’s own scaling."] * scaled
    if not len(view.classes):
        panel["verdict"] = f"predicted {view.recipe.target}"
    elif len(scores) > 1:
        panel["verdict"] = f"the highest score, so: {cell(predicted)}"
        others = [
            f"{cell(c)}: {number(s, 4, '+')}"
            for c, s in zip(meta.classes_, scores)
            if c != predicted
        ]
        notes.append(f"The same sum with the other classes’ weights: {', '.join(others)}.")
    else:
        side = "above zero" if scores[0] > 0 else "below zero" if scores[0] < 0 else "a tie"
        panel["verdict"] = f"{side}, so: {cell(predicted)}"
        if hasattr(meta, "predict_proba") and np.isclose(
            p := meta.predict_proba(matrix)[0, 1], expit(scores[0])
        ):
            notes.append(
                f"As a probability: P({cell(meta.classes_[1])}) = 1 / (1 + exp(−sum)) = {p:.4f}."
            )
    return panel | {"note": " ".join(notes)}


def written_sum(values: np.ndarray, weights: pd.Series, intercept: float, total: float) -> Panel:
    """Each product is that of the two numbers as printed, and the column adds up as printed."""
    terms = weights * values
    size = max(terms.abs().max(), abs(total))
    decimals = 4 if 0.01 <= size < 100 else decimals_for(size, 6 if size >= 100 else 3)
    if total and not round(total, decimals):
        decimals = decimals_for(total, 1)
    shown, lines, so_far = largest(terms, MOST if len(terms) > MOST + 1 else MOST + 1), [], 0.0

    def add(name: object, amount: float, *factors: str) -> None:
        nonlocal so_far
        so_far += round(amount, decimals)
        lines.append(
            {
                "name": name,
                "factors": factors,
                "adds": number(round(amount, decimals), decimals, "+"),
            }
        )

    for k in shown:
        # A large factor magnifies the other one's rounding, so that one gets more digits.
        a, b = (
            decimals + max(0, len(f"{abs(other):.0f}") - 2)
            for other in (weights.iloc[k], values[k])
        )
        value, weight = round(float(values[k]), a), round(float(weights.iloc[k]), max(b, 4))
        add(weights.index[k], value * weight, number(value, a), number(weight, max(b, 4), "+"))
    if len(shown) < len(terms):
        add(
            f"{len(terms) - len(shown):,} other columns",
            float(terms.sum() - terms.iloc[shown].sum()),
        )
    add("intercept", intercept)
    if lost := round(round(total, decimals) - so_far, decimals):
        add("lost in rounding", lost)
    return {"kind": "sum", "lines": lines, "total": number(total, decimals, "+")}
