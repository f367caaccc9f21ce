"""Signed bars: the weights, the importances, and any other short list of numbers."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ..engine.models import last_step
from ..engine.stack import Stack
from ..engine.weights import has_weights
from ..judging.spread import flat
from ..judging.verdict import figure
from .sentences import weight_decimals
from .text import Panel, number

MOST = 10


def shares(stack: Stack) -> pd.Series | pd.DataFrame:
    return stack.weights_ if has_weights(stack.final_estimator_) else stack.importances_


def largest(values: pd.Series, most: int) -> np.ndarray:
    """The positions of the largest values, whatever their signs, in their own order."""
    return np.sort(np.argsort(-values.abs().to_numpy(), kind="stable")[:most])


def bars(
    title: str,
    values: pd.Series,
    texts: list[str] | None = None,
    ranges: pd.DataFrame | None = None,
) -> Panel:
    """`ranges` has the rows "min" and "max". Places are percentages of the track's width."""
    reach = np.r_[0, values, [] if ranges is None else ranges.to_numpy().ravel()]
    low, span = np.nanmin(reach), np.nanmax(reach) - np.nanmin(reach) or 1

    def stretch(a: float, b: float) -> tuple[float, float]:
        return round((min(a, b) - low) / span * 100, 1), round(abs(b - a) / span * 100, 1)

    lines = []
    for k, (name, value) in enumerate(values.items()):
        line = {
            "name": name,
            "text": texts[k] if texts else figure(value),
            "bar": stretch(0, value),
        }
        if ranges is not None and name in ranges:
            line["range"] = stretch(*ranges[name])
            line["range_text"] = " to ".join(number(end, 2) for end in ranges[name])
        lines.append(line)
    return {"kind": "bars", "title": title, "zero": stretch(0, 0)[0], "lines": lines}


def title_and_directions(stack: Stack) -> tuple[str, tuple[str, str]]:
    meta = stack.final_estimator_
    if not has_weights(meta):
        drop = "accuracy lost" if len(stack.recipe_.classes) else "MSE added"
        return "Permutation importance", ("", f"{drop} when shuffled")
    if len(classes := getattr(meta, "classes_", [])) == 2:
        return "The meta-model’s weights", (f"toward {classes[0]}", f"toward {classes[1]}")
    if len(classes):
        return "The meta-model’s weights", ("against that class", "toward that class")
    return "The meta-model’s weights", ("subtracts it", "relies on it more")


def weight_bars(stack: Stack, refits: pd.DataFrame | None = None, toward: Any = None) -> Panel:
    """`refits` has a row for each time that the weights were learned again. With three or more
    classes, `toward` picks one class's weights."""
    meta, found = stack.final_estimator_, shares(stack)
    title, directions = title_and_directions(stack)
    if isinstance(found, pd.DataFrame) and toward in found:
        found, directions = found[toward], (f"against {toward}", f"toward {toward}")
    everything = flat(found)
    values, notes = everything.iloc[largest(everything, MOST)], []
    if len(values) < len(everything):
        notes.append(f"The {MOST} largest of {len(everything):,} are shown.")
    if has_weights(meta) and isinstance(meta, Pipeline):
        notes.append("They apply after the meta-model’s own scaling.")
    # In regression the intercept is in y's units, and its bar would dwarf the weights.
    intercept = np.ravel(getattr(last_step(meta), "intercept_", []))
    decimals = weight_decimals(values)
    if len(intercept) == 1 and len(stack.recipe_.classes):
        values = pd.concat([values, pd.Series(intercept, ["intercept"])])
    elif len(intercept) == 1:
        notes.append(f"It also adds an intercept of {number(intercept[0], decimals, '+')}.")
    ranges = None
    if refits is not None:
        ranges = refits[refits.columns.intersection(values.index)].agg(["min", "max"])
        notes.append("Thin lines: how far each weight moves if we leave out some rows.")
    panel = bars(title, values, [number(value, decimals, "+") for value in values], ranges)
    return panel | {"directions": directions, "note": " ".join(notes)}


def weight_grid(stack: Stack) -> Panel | None:
    """With a few classes, a column of bars for each."""
    weights = shares(stack)
    if not isinstance(weights, pd.DataFrame) or len(weights) > 12 or weights.shape[1] > 5:
        return None
    size = weights.abs().max(axis=None) or 1
    decimals = weight_decimals(flat(weights))
    return {
        "kind": "grid",
        "title": "The meta-model’s weights",
        "heads": [f"toward {label}" for label in weights.columns],
        "lines": [
            (
                name,
                [
                    (
                        number(w, decimals, "+"),
                        round(50 + min(w, 0) / size * 50, 1),
                        round(abs(w) / size * 50, 1),
                    )
                    for w in row
                ],
            )
            for name, row in zip(weights.index, weights.to_numpy())
        ],
        "note": "A bar to the right speaks for that class, and a bar to the left against it.",
    }
