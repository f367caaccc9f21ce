"""Turning answers into scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.metaestimators import available_if

from ..engine.rows import Data
from ..language import N_, _, refusal
from .answers import Answer, Trial


@dataclass(frozen=True)
class Loss:
    """A score that is the mean of a loss for each row, which a paired interval needs."""

    name: str
    per_row: Callable[[Answer, np.ndarray], np.ndarray]
    better = -1  # lower is better

    @property
    def title(self) -> str:
        return _(self.name)

    def __call__(self, answer: Answer, trial: Trial) -> float:
        return float(np.average(self.per_row(answer, trial.y), weights=trial.sample_weight))


def _squared_error(answer: Answer, y: np.ndarray) -> np.ndarray:
    miss = answer.predicted - y
    return np.where(abs(miss) > 1e-13 * np.abs(y * 1.0).max(), miss**2, 0)  # less is only rounding


MSE = Loss(N_("MSE"), _squared_error)
ERROR_RATE = Loss(N_("error rate"), lambda answer, y: (answer.predicted != y).astype(float))


def log_loss(classes: np.ndarray) -> Loss:
    def per_row(answer: Answer, y: np.ndarray) -> np.ndarray:
        return -np.log(answer.given_to(y, classes).clip(np.finfo(float).eps, 1))

    return Loss(N_("log loss"), per_row)


def default_loss(trial: Trial, classes: np.ndarray) -> Loss:
    if not len(classes):
        return MSE
    all_probabilities = all(answer.probabilities is not None for answer in trial.answers.values())
    return log_loss(classes) if all_probabilities else ERROR_RATE


class Scorer:
    """A scikit-learn scorer, applied to answers that were already given."""

    better = 1  # scikit-learn's scorers are all made so that higher is better

    def __init__(self, scoring: Any, classes: np.ndarray) -> None:
        if not isinstance(scoring, str) and not callable(scoring):
            raise refusal('scoring must be one name, such as "r2", or a make_scorer(...).')
        self.name = self.title = scoring if isinstance(scoring, str) else "score"
        self.scorer, self.classes = get_scorer(scoring), classes

    def __call__(self, answer: Answer, trial: Trial) -> float:
        weights = {} if trial.sample_weight is None else {"sample_weight": trial.sample_weight}
        try:
            return float(self.scorer(Replay(answer, self.classes), trial.X, trial.y, **weights))
        except (AttributeError, TypeError, ValueError) as error:
            raise refusal(
                "The score {name!r} does not work for every row of this comparison: {error} "
                "Choose another, or leave scoring out.",
                name=self.name,
                error=error,
            ) from error


class Replay(BaseEstimator):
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
