"""Every sentence of the walkthrough. Each is made from the stack's own rows and values."""

import numpy as np
import pandas as pd

from ..engine.folds import Fold
from ..engine.models import is_stack, name_of
from ..engine.records import Fit
from ..engine.rows import listed
from ..engine.weights import has_weights
from ..judging.spread import flat
from .text import Sentence, cell, decimals_for, number, say
from .view import WINDOW, View

HOVER = "Point at a number in the matrix, or Tab to it, to see which model made it."


def stages(view: View) -> dict[str, str]:
    refits = view.recipe.new_rows == "refit"
    return {
        "data": "The data",
        "folds": "Hold rows out" if view.folds.holdout else "Split into folds",
        "fill": "Fill the matrix",
        "meta": "Train the meta-model",
        "refit": f"Refit on {view.words.everyone}" if refits else "Keep the copies",
        "new": f"Predict new {view.words.many}",
    }


def matrix_name(view: View) -> str:
    if view.folds.in_sample:
        return "In-sample matrix (leak)"
    return "Holdout matrix" if view.folds.holdout else "Out-of-fold matrix"


def who(view: View, fold: Fold, side: int) -> str:
    """The rows on one side of a fold (0 trains, 1 is predicted), by name when they are few."""
    rows = (fold.train, fold.predict)[side]
    if len(rows) <= 6:
        return view.words.name(view.labels[np.sort(rows)])
    words = view.words.count(len(rows))
    if not fold.number:
        return f"all {words}"
    if (groups := view.groups_in[fold.number][side]) is not None:
        names = f" ({listed(map(cell, groups), 2)})" if side else ""
        return f"{words} in {len(groups):,} group{'s' * (len(groups) > 1)}{names}"
    if view.time_ordered:
        return f"{words} ({cell(view.labels[rows[0]])} to {cell(view.labels[rows[-1]])})"
    return words


def data(view: View) -> Sentence:
    features = view.features(np.arange(1)).columns
    return say(
        "We know the {target:key} of {rows:key}, and want to predict it for new {many} from "
        "{features}, by combining {models}.",
        target=view.recipe.target,
        rows=view.words.count(view.n),
        many=view.words.many,
        features=listed(features) if len(features) <= 3 else "their features",
        models=f"the base model{'s' * (len(view.copies) > 1)} "
        + listed([columns.name for columns in view.copies], 4),
    )


def folds(view: View) -> Sentence:
    if view.folds.in_sample:
        words = (
            "There is no split: all {rows} {train:train} the models and are then "
            "{predicted:predict} by them, which is the mistake."
        )
    elif view.folds.holdout:
        words = (
            "One split: {trainers:train} train the base models, "
            "and {held:predict} are held out to teach the meta-model."
        )
    elif view.time_ordered:
        words = (
            "Each of the {k} folds {trains:train} on the past and {predicts:predict} what comes "
            "next, so no fold predicts {gap} of the {rows}."
        )
    elif len(view.filled) < view.n or view.repeats == len(view.folds):
        words = (
            "Each of the {k} folds {trains:train} on some {many} and {predicts:predict} others; "
            "in all, {filled} of the {rows} are predicted."
        )
    elif view.repeats > 1:
        words = (
            "The {k} folds come in {repeats} rounds, "
            "so a {one} is {predicted:predict} more than once, "
            "each time by models that did not {train:train} on it."
        )
    elif view.folds.groups is not None:
        words = (
            "The {k} folds keep each group whole, so every {one} is {predicted:predict} once, "
            "by models that {train:train} only on other groups."
        )
    else:
        words = (
            "In {k} folds, each of the {rows} is {predicted:predict} exactly once, "
            "by models that {train:train} only on the others."
        )
    return say(
        words,
        **{word: word for word in ("train", "trains", "predicts", "predicted")},
        k=len(view.folds),
        rows=view.words.count(view.n),
        one=view.words.one,
        many=view.words.many,
        trainers=who(view, view.folds[0], 0),
        held=who(view, view.folds[0], 1),
        gap=f"{view.n - len(view.filled):,}",
        filled=f"{len(view.filled):,}",
        repeats=view.repeats,
    )


def fold(view: View, fit: Fit) -> Sentence:
    start = "Fold {k} of {folds}: a" if len(view.folds) > 1 else "A"
    end = "{predict:predict}, which it has never seen."
    if fit.fold.in_sample:
        end = "{same:predict}, whose answers it has already seen."
    elif view.words.many == "people":
        end = end.replace("which", "whom")
    return say(
        start + " fresh copy of {model:key} learns from {train:train}, then predicts " + end,
        k=fit.fold.number,
        folds=len(view.folds),
        model=fit.name,
        train=who(view, fit.fold, 0),
        predict=who(view, fit.fold, 1),
        same=f"the same {view.words.many}",
    )


def matrix(view: View) -> Sentence:
    words = "The finished matrix and the true {target} become {lesson:key}: {rows}, {columns}"
    if view.folds.in_sample:
        words += ", every number made by a model that had seen the answer."
    elif len(view.filled) < view.n:
        words += "; it skips the {gap} that no fold predicted."
    elif view.repeats > 1:
        words += ", each number the mean of copies that never saw that {one}."
    else:
        words += ", each number made by a copy that never saw that {one}."
    width = view.stack.oof_.shape[1]
    return say(
        words,
        target=view.recipe.target,
        lesson="the meta-model’s training data",
        rows=view.words.count(len(view.filled)),
        columns=f"{width} column{'s' * (width > 1)}",
        gap=view.words.count(view.n - len(view.filled)),
        one=view.words.one,
    )


def meta(view: View, shares: pd.Series | pd.DataFrame) -> Sentence:
    """`shares` holds the weights, or the importances of a meta-model that has none."""
    values = flat(shares)
    weighted = has_weights(view.meta)
    top = int((values.abs() if weighted else values).argmax())
    words = "The meta-model ({meta}) learns a weight for each column"
    words += " and each original feature" * view.recipe.passthrough
    if is_stack(view.meta):
        words = (
            "The meta-model is itself a stack, so it has no weights; "
            "walkthrough(stack.final_estimator_) steps through that level."
        )
    elif not weighted:
        words = (
            "The meta-model ({meta}) has no weights, "
            "so we shuffle each column in turn to see how much it is needed"
        )
        words += ": {column:key} matters most." if values.iloc[top] > 0 else ": no single one is."
    elif not values.any():
        words += ", and sets them all to zero."
    elif isinstance(shares, pd.DataFrame):
        words += ", once for each class; the largest is {weight:key}, for {column:key}."
    elif len(view.classes):
        words += (
            "; the largest, {weight:key}, says that a higher {column:key} points toward {side:key}."
        )
    elif view.folds.in_sample:
        words += "; it judges by leaked numbers, and gives the most, {weight:key}, to {column:key}."
    else:
        words += "; the largest, {weight:key}, goes to {column:key}."
    return say(
        words,
        meta=name_of(view.meta),
        column=values.index[top],
        weight=number(values.iloc[top], weight_decimals(values), "+"),
        side=view.meta.classes_[int(values.iloc[top] > 0)] if len(view.classes) else "",
    )


def weight_decimals(weights: pd.Series) -> int:
    size = weights.abs().max()
    return decimals_for(size, 4) if size >= 100 else max(4, decimals_for(size))


def worked_row(view: View, row: int, answer: str, linear: bool) -> Sentence:
    how = (
        "multiplies each number by its weight and adds up"
        if linear
        else "reads that row of the matrix"
    )
    return say(
        "For {who:key}, the meta-model {how}, and answers {answer:key}; "
        "the true {target} is {truth}.",
        who=view.words.name(view.labels[[row]]),
        how=how,
        answer=answer,
        target=view.recipe.target,
        truth=view.target(view.y[row]),
    )


def refit(view: View) -> Sentence:
    if view.recipe.new_rows == "fold_mean" and len(view.folds) > 1:
        words = (
            "Nothing is refitted: all {k:key} of each base model will predict a new {one}, "
            "and their mean goes to the meta-model."
        )
    elif view.recipe.new_rows == "fold_mean":
        words = (
            "Nothing is refitted: the copies that learned from {trainers:train} will also predict "
            "new {many}."
        )
    elif view.folds.in_sample:
        words = (
            "The base models have already learned from {all:train}, "
            "so those same copies will predict new {many}."
        )
    else:
        words = (
            "The folds have done their job, so one last copy of each base model learns from "
            "{all:train}, ready for new {many}; the meta-model stays as it is."
        )
    return say(
        words,
        k=f"{len(view.folds)} copies",
        one=view.words.one,
        many=view.words.many,
        trainers=who(view, view.folds[0], 0),
        all=f"all {view.words.count(view.n)}",
    )


def new_matrix(view: View) -> Sentence:
    kept = "fold copies" if len(view.folds) > 1 else "copies"
    return say(
        "The {copies} turn {rows:predict} into a new matrix, "
        "with the same columns that the meta-model learned from.",
        copies="refitted copies" if view.recipe.new_rows == "refit" else kept,
        rows=f"{view.n_new:,} new {view.words.one if view.n_new == 1 else view.words.many}",
    )


def new_row(view: View, row: int, answer: str) -> Sentence:
    features = view.features(np.array([row]), new=True).iloc[0]
    amounts = listed(view.words.amount(str(name), value) for name, value in features.items())
    if view.recipe.passthrough:
        words = (
            "For {who:key}, the meta-model sees what the base models say and also "
            "{features:predict}, and it answers {answer:key}."
        )
    else:
        words = (
            "For {who:key}, the meta-model never sees {features:predict}: "
            "it sees only what the base models say, and answers {answer:key}."
        )
    return say(
        words,
        who=new_name(view, row),
        features=amounts if len(features) <= 2 else "the features",
        answer=answer,
    )


def new_name(view: View, row: int) -> str:
    return "new " + view.words.name(view.new_columns.index[[row]])


def origin(view: View, fits: list[Fit], values: list[float]) -> str:
    """Where one number came from."""
    if len(fits) > 1:
        parts = [f"{view.value(value)} ({fit.fold.title})" for fit, value in zip(fits, values)]
        return f"the mean of {len(fits)} copies of {fits[0].name}: {listed(parts, 5)}."
    (fit,) = fits
    copy = (
        f"the copy of {fit.name} in {fit.fold.title}"
        if fit.fold.number
        else f"the refitted {fit.name}"
    )
    leak = f" That includes this very {view.words.one}." * fit.fold.in_sample
    return f"from {copy}, which was trained on {who(view, fit.fold, 0)}.{leak}"


def left_out(view: View, start: int, features: int, columns: int, new: bool = False) -> str:
    """What a table does not show."""
    n, parts = view.n_new if new else view.n, []
    if n > WINDOW:
        parts.append(f"the other {n - WINDOW:,} {view.words.many}")
    parts += [
        f"{k:,} {what}{'s' * (k > 1)}"
        for k, what in [(features, "feature"), (columns, "matrix column")]
        if k
    ]
    place = f"Positions {start:,} to {start + WINDOW - 1:,}. " if n > WINDOW else ""
    return f"{place}Not shown: {listed(parts)}." if parts else ""
