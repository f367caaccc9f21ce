"""Two meta-models for regression whose weights cannot go below zero."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .rows import Data, one_per_row


class NonNegativeBlend(RegressorMixin, BaseEstimator):
    """Least squares with an intercept, and weights of at least 0. The default for regression.

    Only the first `n_models` columns are bound; any after them are passed-through features,
    whose weights are free. A stack sets `n_models` itself.

    >>> blend = sl.NonNegativeBlend().fit([[1, 3], [2, 2], [3, 0]], [2, 4, 6])
    >>> blend.coef_.round(3)
    array([2., 0.])
    """

    _has_intercept = True

    def __init__(self, n_models: int | None = None) -> None:
        self.n_models = n_models

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X, y = validate_data(self, X, y, accept_sparse=True, dtype=float, y_numeric=True)
        X = X.toarray() if sparse.issparse(X) else X
        n_models = X.shape[1] if self.n_models is None else self.n_models
        bound, free = np.column_stack([X[:, :n_models], y]), X[:, n_models:]
        intercept = self._has_intercept or free.shape[1] > 0
        free = np.column_stack([free, np.full(len(y), float(intercept))])
        if sample_weight is not None:
            root = np.sqrt(one_per_row(sample_weight, X, "sample_weight"))[:, None]
            if not root.any():
                raise ValueError("Every sample weight is zero. Give some rows a weight.")
            bound, free = bound * root, free * root
        # Take out what the free columns explain. What is left decides the bound weights.
        size = np.maximum(np.abs(free).max(axis=0), np.finfo(float).tiny)
        explained = np.linalg.lstsq(free / size, bound)[0] / size[:, None]
        left = bound - free @ explained
        weights = self._weights(left[:, :-1], left[:, -1])
        rest = explained[:, -1] - explained[:, :-1] @ weights
        self.coef_, self.intercept_ = np.r_[weights, rest[:-1]], rest[-1]
        return self

    def _weights(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        return nnls(predictions, y)[0]

    def predict(self, X: Data) -> np.ndarray:
        check_is_fitted(self)
        return (
            validate_data(self, X, accept_sparse="csr", reset=False) @ self.coef_ + self.intercept_
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.regressor_tags.poor_score = True
        return tags


class ConvexBlend(NonNegativeBlend):
    """Weights of at least 0 that sum to 1, as in Super Learner: each is a share of trust.

    There is no intercept, unless features are passed through.

    >>> sl.ConvexBlend().fit([[0, 4], [4, 0], [8, 4]], [1, 3, 7]).coef_.round(3)
    array([0.75, 0.25])
    """

    _has_intercept = False

    def _weights(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        # When the weights sum to 1, the blend's error is the same blend of the models' errors.
        # One more row asks for a sum near 1; scaling that answer to 1 gives the exact optimum.
        errors = predictions - y[:, None]
        errors /= np.linalg.norm(errors) or 1
        rows = np.vstack([errors, np.ones(errors.shape[1])])
        weights = nnls(rows, np.r_[np.zeros(len(y)), 1])[0]
        return weights / weights.sum()
