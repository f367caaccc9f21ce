"""What each base model, their plain average and the stack answer for the same rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..engine.columns import Columns, aligned
from ..engine.models import readable_by
from ..engine.recipe import Recipe
from ..engine.rows import Data, Model, take


@dataclass(frozen=True)
class Answer:
    predicted: np.ndarray
    probabilities: np.ndarray | None = None  # a column for each class
    scores: np.ndarray | None = None  # as decision_function gives them

    def at(self, rows: np.ndarray) -> "Answer":
        parts = (None if part is None else part[rows] for part in (self.probabilities, self.scores))
        return Answer(self.predicted[rows], *parts)

    def given_to(self, y: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """The probability that each row's true class was given. NaN if there are none."""
        if self.probabilities is None:
            return np.full(len(y), np.nan)
        return (self.probabilities * (y[:, None] == classes)).sum(axis=1)


def row_name(name: str) -> str:
    return f"{name} (base model)" if name in ("average", "stack") else name


def base_answer(columns: Columns, values: np.ndarray, classes: np.ndarray) -> Answer:
    if not len(classes):
        return Answer(values[:, 0])
    if not columns.classes:  # a regressor among classifiers votes for the nearest label
        return Answer(classes[np.abs(values - classes).argmin(axis=1)])
    table = columns.by_class(values)
    predicted = classes[table.argmax(axis=1)]
    if columns.method == "decision_function":
        return Answer(predicted, scores=table[:, 1] if len(classes) == 2 else table)
    return Answer(predicted, table if columns.method == "predict_proba" else None)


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
    matrix = readable_by(meta, matrix)
    if hasattr(meta, "predict_proba"):
        return Answer(meta.predict(matrix), aligned(meta.predict_proba(matrix), meta, classes))
    scores = meta.decision_function(matrix) if hasattr(meta, "decision_function") else None
    return Answer(meta.predict(matrix), scores=scores)


def all_answers(recipe: Recipe, meta: Model, matrix: pd.DataFrame, X: Data) -> dict[str, Answer]:
    """`matrix` holds the base models' columns for the rows X."""
    answers, values, start = {}, matrix.to_numpy(), 0
    for columns in recipe.columns:
        stop = start + len(columns.headings)
        answers[row_name(columns.name)] = base_answer(
            columns, values[:, start:stop], recipe.classes
        )
        start = stop
    return answers | {
        "average": average(list(answers.values()), recipe.classes),
        "stack": meta_answer(meta, recipe.meta_input(matrix, X), recipe.classes),
    }


@dataclass(frozen=True)
class Trial:
    """Some rows, their true values, and everyone's answers for them."""

    X: Data
    y: np.ndarray
    sample_weight: np.ndarray | None
    answers: dict[str, Answer]

    @classmethod
    def on_training_rows(
        cls, recipe: Recipe, meta: Model, matrix: pd.DataFrame, rows: np.ndarray
    ) -> "Trial":
        X = take(recipe.X, rows)
        weights = None if recipe.sample_weight is None else recipe.sample_weight[rows]
        return cls(X, recipe.y[rows], weights, all_answers(recipe, meta, matrix.take(rows), X))
