"""What each base model, their plain average and the stack answer for the same rows."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from .. import steps
from ..engine.columns import Columns
from ..engine.recipe import Recipe
from ..engine.records import Fits
from ..engine.rows import Data, Model, count, take
from ..stack import Stack, meta_predictions

Labels: TypeAlias = dict[str, np.ndarray]  # what `own_labels` returns
ALL_ROWS = ", trained on all rows"  # ends the name of a holdout stack's rival
CONSTANT = "__constant__"  # no base model may have this name


@dataclass(frozen=True)
class Answer:
    predicted: np.ndarray
    probabilities: np.ndarray | None = None  # a column for each class
    scores: np.ndarray | None = None  # as decision_function gives them

    def at(self, rows: np.ndarray) -> "Answer":
        parts = (None if part is None else part[rows] for part in (self.probabilities, self.scores))
        return Answer(self.predicted[rows], *parts)

    def heights(self, classes: np.ndarray) -> np.ndarray:
        """A smooth column for each class, the highest being the answer. For numbers, the answer."""
        if not len(classes):
            return self.predicted[:, None]
        votes = smooth = (self.predicted[:, None] == classes).astype(float)
        if self.scores is not None:
            smooth = self.scores if self.scores.ndim == 2 else np.outer(self.scores, [-1, 1])
        elif self.probabilities is not None:
            # In logs, a near-certain model's boundary is still drawn straight.
            smooth = np.log(self.probabilities.clip(1e-15))
        agree = smooth.shape == votes.shape and (smooth.argmax(1) == votes.argmax(1)).all()
        return smooth if agree else votes

    def probability_of(self, y: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """The probability that each row's true class was given. NaN if there are none."""
        if self.probabilities is None:
            return np.full(len(y), np.nan)
        return (self.probabilities * (y[:, None] == classes)).sum(axis=1)


def row_name(name: str) -> str:
    """A base model's row in a comparison. "average" and "stack" are taken."""
    return f"{name} (base model)" if name in ("average", "stack") else name


def base_answer(
    columns: Columns, values: np.ndarray, classes: np.ndarray, labels: Labels | None = None
) -> Answer:
    if not len(classes):
        return Answer(values[:, 0])
    if not columns.classes:  # a regressor among classifiers votes for the nearest label
        return Answer(classes[np.abs(values - classes).argmin(axis=1)])
    table = columns.by_class(values)
    predicted = classes[labels[columns.name] if labels else table.argmax(axis=1)]
    if columns.method == "decision_function":
        return Answer(predicted, scores=table[:, 1] if len(classes) == 2 else table)
    return Answer(predicted, table if columns.method == "predict_proba" else None)


def base_answers(stack: Stack, matrix: pd.DataFrame, labels: Labels | None = None) -> list[Answer]:
    """Each base model's answers, from its columns of a matrix."""
    ends = np.cumsum([len(columns.headings) for columns in stack.columns_])
    parts = zip(stack.columns_, np.hsplit(matrix.to_numpy(), ends))
    return [base_answer(columns, part, stack.recipe_.classes, labels) for columns, part in parts]


def average(answers: list[Answer], classes: np.ndarray) -> Answer:
    """The mean of the predictions. A model with no probabilities casts a vote for its label."""
    if not len(classes):
        return Answer(np.mean([answer.predicted for answer in answers], axis=0))
    votes = [
        answer.predicted[:, None] == classes
        if answer.probabilities is None
        else answer.probabilities
        for answer in answers
    ]
    mean = np.mean(votes, axis=0)
    all_probabilities = all(answer.probabilities is not None for answer in answers)
    return Answer(classes[mean.argmax(axis=1)], mean if all_probabilities else None)


def meta_answer(meta: Model, matrix: Data, classes: np.ndarray) -> Answer:
    predicted = meta_predictions(meta, "predict", matrix, classes)
    if hasattr(meta, "predict_proba"):
        return Answer(predicted, meta_predictions(meta, "predict_proba", matrix, classes))
    if hasattr(meta, "decision_function") and np.array_equal(meta.classes_, classes):
        scores = meta_predictions(meta, "decision_function", matrix, classes)
        return Answer(predicted, scores=scores)
    return Answer(predicted)


def constant_answer(recipe: Recipe, train: np.ndarray | slice, n_rows: int) -> Answer:
    """The guess that ignores the features: the training rows' mean, or their class frequencies."""
    weights = None if recipe.sample_weight is None else recipe.sample_weight[train]
    if not len(recipe.classes):
        return Answer(np.full(n_rows, np.average(recipe.y[train], weights=weights)))
    shares = np.average(recipe.y[train, None] == recipe.classes, axis=0, weights=weights)
    return Answer(recipe.classes[[shares.argmax()]].repeat(n_rows), np.tile(shares, (n_rows, 1)))


def own_labels(fits: Fits, X: Data, new_rows: bool = False) -> Labels:
    """The position of the class that each classifier's `predict` gives. With a threshold of its
    own, that is not its most probable class. Where several copies predict a row, they vote."""
    labels = {}
    for columns, copies in fits.by_model().items():
        if columns.classes:
            one_hot = Columns(columns.name, "predict", columns.classes, columns.classes)
            votes = np.zeros((count(X), len(columns.classes)))
            for fit in copies:
                rows = np.arange(count(X)) if new_rows else fit.fold.predict
                votes[rows] += steps.predictions(fit.model, take(X, rows), one_hot)
            labels[columns.name] = votes.argmax(axis=1)
    return labels


def all_answers(
    stack: Stack, meta: Model, matrix: pd.DataFrame, X: Data, labels: Labels
) -> dict[str, Answer]:
    """`matrix` holds the base models' columns for the rows X, and `labels` their `own_labels`."""
    recipe = stack.recipe_
    names = [row_name(columns.name) for columns in stack.columns_]
    answers = dict(zip(names, base_answers(stack, matrix, labels)))
    return answers | {
        "average": average(list(answers.values()), recipe.classes),
        "stack": meta_answer(meta, recipe.meta_input(matrix, X), recipe.classes),
    }


@dataclass(frozen=True)
class Evaluation:
    """Some rows, their true values, and each model's answers for them."""

    X: Data
    y: np.ndarray
    sample_weight: np.ndarray | None
    answers: dict[str, Answer]
    labels: pd.Index
    constant: Answer
    n_seen: int = 0  # of test rows, how many are duplicates of training rows

    @property
    def with_constant(self) -> dict[str, Answer]:
        return self.answers | {CONSTANT: self.constant}

    @classmethod
    def on_training_rows(
        cls, stack: Stack, meta: Model, matrix: pd.DataFrame, rows: np.ndarray,
        fits: Fits | None = None, train: np.ndarray | slice = slice(None),
    ) -> "Evaluation":  # fmt: skip
        """fits: those that made the matrix, if their labels matter. train: what they learned."""
        recipe = stack.recipe_
        X = take(recipe.X, rows)
        labels = {name: own[rows] for name, own in own_labels(fits or Fits(), recipe.X).items()}
        answers = all_answers(stack, meta, matrix.take(rows), X, labels)
        weights = None if recipe.sample_weight is None else recipe.sample_weight[rows]
        constant = constant_answer(recipe, train, len(rows))
        return cls(X, recipe.y[rows], weights, answers, matrix.index[rows], constant)
