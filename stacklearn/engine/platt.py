"""Platt scaling: an S-shaped curve that turns a model's scores into probabilities."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import LeaveOneOut
from sklearn.utils.validation import check_is_fitted

from .models import check_model, fit_copy
from .rows import Data, Model, classes_of, listed, one_per_row, take
from .splitting import split

TINY = 20  # up to this many rows, leave one out at a time


class Platt(ClassifierMixin, BaseEstimator):
    """Probabilities for a two-class model that has only a decision function.

    A higher score always gives a higher probability, and the label is the more probable class.

    >>> from sklearn.svm import LinearSVC
    >>> model = sl.Platt(LinearSVC()).fit([[-3], [-2], [2], [3]], ["no", "no", "yes", "yes"])
    >>> model.predict_proba([[3]]).round(1), model.predict([[3]]).tolist()
    (array([[0.2, 0.8]]), ['yes'])
    """

    def __init__(self, estimator: Model) -> None:
        self.estimator = estimator

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        check_model(self.estimator)
        if not hasattr(self.estimator, "decision_function"):
            raise ValueError("Platt needs a model with a decision_function, such as an SVC.")
        y = one_per_row(y, X)
        classes = classes_of(y)
        if len(classes) != 2 or len(y) < 3:
            raise ValueError(
                f"Platt needs two classes and at least 3 rows; it got {len(y)} rows of "
                f"{listed(classes)}. For more classes, use CalibratedClassifierCV."
            )
        positive = y == classes[1]
        # The curve must see scores like those of new rows, so these are out-of-fold too.
        scores = np.empty(len(y))
        for train, predict in split(X, y, LeaveOneOut() if len(y) <= TINY else 5, None, True, 0):
            if len(set(positive[train])) == 1:
                scores[predict] = 1 if positive[train[0]] else -1
            else:
                copy = fit_copy(self.estimator, X, y, train, sample_weight)
                scores[predict] = copy.decision_function(take(X, predict))
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        self.estimator_ = fit_copy(self.estimator, X, y, np.arange(len(y)), sample_weight)
        self.slope_, self.intercept_ = _fit_curve(scores, positive, weights)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Data) -> np.ndarray:
        check_is_fitted(self)
        log_odds = self.slope_ * self.estimator_.decision_function(X) + self.intercept_
        return expit(np.column_stack([-log_odds, log_odds]))

    def predict(self, X: Data) -> np.ndarray:
        more_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[more_probable]


def _fit_curve(
    scores: np.ndarray, positive: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    # Platt's targets stop short of 0 and 1, so that a few rows cannot make the curve certain.
    n_yes, n_no = weights[positive].sum(), weights[~positive].sum()
    targets = np.where(positive, (n_yes + 1) / (n_yes + 2), 1 / (n_no + 2))
    size = np.abs(scores).max() or 1.0
    inputs, shares = np.column_stack([scores / size, np.ones(len(scores))]), weights / weights.sum()

    def log_loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = inputs @ line
        loss = np.logaddexp(0, log_odds) - targets * log_odds
        return shares @ loss, (shares * (expit(log_odds) - targets)) @ inputs

    # On tiny data the best slope can be negative, which would turn the model upside down.
    bounds = [(1e-6, None), (None, None)]
    slope, intercept = minimize(log_loss, [1, 0], jac=True, bounds=bounds, tol=1e-12).x
    return slope / size, intercept
