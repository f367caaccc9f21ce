"""Turning answers into scores. The three losses are defined here, for the widgets too."""

import inspect
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import sklearn.metrics
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names, make_scorer
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.metaestimators import available_if

from ..engine.recipe import Recipe
from ..engine.rows import Data
from ..language import N_, _, listed, refusal
from .answers import Answer, Evaluation

COMMON_SCORES = ["root_mean_squared_error", "mean_absolute_error", "r2", "accuracy", "roc_auc"]


@dataclass(frozen=True)
class Loss:
    """A score that is the mean of a loss for each row, which a paired interval needs."""

    name: str
    per_row: Callable[[Answer, np.ndarray], np.ndarray]
    direction = -1  # lower is better
    perfect = 0.0

    @property
    def title(self) -> str:
        return _(self.name)

    def __call__(self, answer: Answer, rows: Evaluation) -> float:
        return float(np.average(self.per_row(answer, rows.y), weights=rows.sample_weight))


def _squared_error(answer: Answer, y: np.ndarray) -> np.ndarray:
    residuals = answer.predicted - y
    rounding = 1e-13 * np.abs(y, dtype=float).max()
    return np.where(abs(residuals) > rounding, residuals**2, 0)


MSE = Loss(N_("MSE"), _squared_error)
ERROR_RATE = Loss(N_("error rate"), lambda answer, y: (answer.predicted != y).astype(float))


def log_loss(classes: np.ndarray) -> Loss:
    def per_row(answer: Answer, y: np.ndarray) -> np.ndarray:
        return -np.log(answer.probability_of(y, classes).clip(np.finfo(float).eps, 1))

    return Loss(N_("log loss"), per_row)


def default_loss(rows: Evaluation, classes: np.ndarray) -> Loss:
    if not len(classes):
        return MSE
    all_probabilities = all(answer.probabilities is not None for answer in rows.answers.values())
    return log_loss(classes) if all_probabilities else ERROR_RATE


class Scorer:
    """A user's choice of score, applied to answers that were already given.

    Its direction is measured, by scoring a perfect answer and a poor one. An error that
    scikit-learn negates, so that higher is better, gets its own sign back.
    """

    def __init__(self, scoring: Any, recipe: Recipe) -> None:
        self.scorer = _as_scorer(scoring)
        self.name = self.title = _name_of(scoring)
        self.classes = recipe.classes
        self.positive: Any = None  # for a score such as F1, the class that stands for 1
        self.sign = 1
        perfect, poor = _perfect_and_poor(recipe.y, recipe.classes)
        rows = Evaluation(recipe.X, recipe.y, None, {}, pd.Index([]), poor)
        try:
            self.perfect = self(perfect, rows)
        except ValueError:
            if len(self.classes) != 2:
                raise
            about = recipe.options["proba_of"]
            self.positive = self.classes.tolist()[1] if about is None else about
            self.perfect = self(perfect, rows)
        gap = self.perfect - self(poor, rows)
        if gap > 0 and abs(self.perfect) < 1e-9 * gap:
            self.sign = -1
        self.direction = -1 if gap * self.sign < 0 else 1

    def __call__(self, answer: Answer, rows: Evaluation) -> float:
        y = rows.y
        model = ComparedModel(answer, self.classes)
        if self.positive is not None:
            y = (y == self.positive).astype(int)
            answer = _as_zero_and_one(answer, self.classes, self.positive)
            model = ComparedModel(answer, np.arange(2))
        weights = {} if rows.sample_weight is None else {"sample_weight": rows.sample_weight}
        try:
            with warnings.catch_warnings(action="ignore"):  # a constant guess has no precision
                return self.sign * float(self.scorer(model, rows.X, y, **weights))
        except (AttributeError, TypeError, ValueError) as error:
            raise refusal(
                "The score {name!r} does not work for every row of this comparison: {error} "
                "Choose another, or leave scoring out.",
                name=self.name,
                error=str(error).rstrip(".") + ".",
            ) from error


Metric: TypeAlias = Loss | Scorer


def _as_scorer(scoring: Any) -> Callable[..., float]:
    if isinstance(scoring, str):
        for name in (f"neg_{scoring}", scoring):
            if name in get_scorer_names():
                return get_scorer(name)
        raise refusal(
            "There is no score called {name!r}. Common ones are {common}, and "
            "sklearn.metrics.get_scorer_names() lists them all.",
            name=scoring,
            common=listed(map(repr, COMMON_SCORES)),
        )
    if not callable(scoring):
        raise refusal('scoring must be one name, such as "r2", one metric or one scorer.')
    arguments = inspect.signature(scoring).parameters
    required = [a for a in arguments.values() if a.default is a.empty and a.kind < a.VAR_POSITIONAL]
    if len(required) > 2:  # (estimator, X, y), where a metric takes (y_true, y_pred)
        return scoring
    if "y_score" in arguments:
        return make_scorer(scoring, response_method=("decision_function", "predict_proba"))
    if "y_proba" in arguments or scoring is sklearn.metrics.log_loss:
        return make_scorer(scoring, response_method="predict_proba")
    return make_scorer(scoring)


def _name_of(scoring: Any) -> str:
    if isinstance(scoring, str):
        return scoring.removeprefix("neg_")
    found = re.match(r"(?:make_scorer\()?(\w+)(?:,|$)", getattr(scoring, "__name__", repr(scoring)))
    return found[1] if found else "score"


def _perfect_and_poor(y: np.ndarray, classes: np.ndarray) -> tuple[Answer, Answer]:
    if not len(classes):
        return Answer(y), Answer(np.where(y > y.mean(), y.min(), y.max()))
    right = (y[:, None] == classes).astype(float)
    wrong = np.roll(right, 1, axis=1)
    scores = [2 * p[:, 1] - 1 if len(classes) == 2 else p for p in (right, wrong)]
    return Answer(y, right, scores[0]), Answer(classes[wrong.argmax(axis=1)], wrong, scores[1])


def _as_zero_and_one(answer: Answer, classes: np.ndarray, positive: Any) -> Answer:
    step = 1 if positive == classes[1] else -1
    return Answer(
        (answer.predicted == positive).astype(int),
        None if answer.probabilities is None else answer.probabilities[:, ::step],
        None if answer.scores is None else answer.scores * step,
    )


class ComparedModel(BaseEstimator):
    """Looks like a fitted model to a scorer, and repeats an answer."""

    def __init__(self, answer: Answer, classes_: np.ndarray) -> None:
        self.answer = answer
        self.classes_ = classes_

    def predict(self, X: Data) -> np.ndarray:
        return self.answer.predicted

    @available_if(lambda self: self.answer.probabilities is not None)
    def predict_proba(self, X: Data) -> np.ndarray | None:
        return self.answer.probabilities

    @available_if(lambda self: self.answer.scores is not None)
    def decision_function(self, X: Data) -> np.ndarray | None:
        return self.answer.scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor"
        if len(self.classes_):
            tags.estimator_type = "classifier"
            tags.classifier_tags = ClassifierTags()
        return tags
