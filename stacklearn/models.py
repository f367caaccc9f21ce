"""The meta-models that a stack uses by default, and Platt scaling."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize, nnls
from scipy.special import expit, log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .checks.data import checked_target, checked_weights
from .checks.models import check_model
from .checks.predictions import checked_predictions
from .engine.columns import HEADINGS, all_probabilities
from .engine.models import last_step, weight_keywords
from .engine.records import Fits
from .engine.rows import Data, Model, classes_of, own_rows, take
from .engine.splitting import split
from .engine.structure import declared_structure
from .language import listed, refusal


def meta_model_for(given: Model, fits: Fits, classifier: bool, features: Data) -> Model:
    """An unfitted meta-model: the one that was given, or the default for these fits."""
    columns = list(fits.by_model())
    if given is not None:
        meta = clone(given)
    elif not classifier and fits[0].fold.structure.time is not None:
        meta = ConvexBlend()  # free weights and an intercept extrapolate badly into the future
    elif not classifier:
        meta = NonNegativeBlend()
    elif features is None and all_probabilities(columns):
        meta = LogOddsBlend()
    else:
        meta = CentredLogistic(max_iter=2000)
    if features is not None and isinstance(last := last_step(meta), NonNegativeBlend):
        last.set_params(n_models=len(columns))
    return meta


class LogOddsBlend(ClassifierMixin, BaseEstimator):
    """One weight of at least 0 for each model's probabilities. The default for classes.

    A class's score is the weighted sum of the logs of the probabilities that the models give it,
    plus an intercept. The weights minimise log loss. Weights that sum to more than 1 make the
    stack surer than its models, and less than 1 more careful.

    pull: how strongly the weights are held toward equal shares. It matters only with few rows.

    Columns named as in the matrix, "svc: P(female)", say whose they are. Unnamed ones are taken
    model by model: one for each class, or with two classes one for the second.

    >>> blend = sl.LogOddsBlend().fit([[0.9, 0.4], [0.2, 0.6]] * 20, ["yes", "no"] * 20)
    >>> blend.coef_.round(1)
    array([1.7, 0.2])
    """

    def __init__(self, pull: float = 1.5) -> None:
        self.pull = pull

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        if not (isinstance(self.pull, int | float | np.number) and 0 <= self.pull < np.inf):
            raise refusal("pull must be a number of at least 0, such as 1.5.")
        y = checked_target(y, X, classes=True)
        counts = checked_weights(sample_weight, X)
        counts = np.ones(len(y)) if counts is None else counts
        counts = counts / min(counts[counts > 0].mean(), 1)  # shares are scaled up to rows
        self.classes_ = classes_of(y)
        # No n rows can show that a chance is below about 1 / n, and the log of 0 is infinite.
        self.floor_ = 1 / (counts.sum() + 2)
        truth = y == self.classes_[:, None]
        base_rate = np.log(truth @ counts / counts.sum() + np.finfo(float).eps)
        # By model, class and row. With the rows last, the sums over the classes are quick.
        evidence = (self.logs(X, reset=True) - base_rate[:, None]).T.copy()
        m = len(evidence)
        start = np.r_[np.full(m, 1 / m), np.zeros(len(self.classes_))]
        pulls = np.r_[np.full(m, self.pull), np.full(len(self.classes_), 3.0)]

        def loss(guess: np.ndarray) -> tuple[float, np.ndarray]:
            scores = np.tensordot(guess[:m], evidence, 1) + (base_rate + guess[m:])[:, None]
            log_proba = log_softmax(scores, axis=0)
            residuals = (np.exp(log_proba) - truth) * counts
            log_loss = -np.sum(log_proba * truth @ counts)
            gradient = np.r_[np.tensordot(evidence, residuals, 2), residuals.sum(axis=1)]
            penalty = pulls @ (guess - start) ** 2
            gradient += 2 * pulls * (guess - start)
            return (log_loss + penalty) * self.floor_, gradient * self.floor_

        bounds = [(0, None)] * m + [(None, None)] * len(self.classes_)
        best = minimize(loss, start, jac=True, bounds=bounds, tol=1e-10).x
        self.coef_ = best[:m]
        offsets = best[m:] + (1 - best[:m].sum()) * base_rate
        self.intercept_ = np.diff(offsets) if len(self.classes_) == 2 else offsets
        return self

    def logs(self, X: Data, reset: bool = False) -> np.ndarray:
        """log(probability + `floor_`), by row, class and model."""
        X = validate_data(self, X, dtype=float, reset=reset)
        if reset:
            self.models_, self.places_ = self._read_names(X.shape[1])
        if X.min() < -1e-6 or X.max() > 1 + 1e-6 or not self.models_:
            raise refusal(
                "LogOddsBlend takes only the base models' probabilities. For other columns, or "
                "with passthrough, leave final_estimator out or use LogisticRegression()."
            )
        return np.log(np.hstack([X, 1 - X]).clip(0)[:, self.places_] + self.floor_)

    def _read_names(self, width: int) -> tuple[list[str], np.ndarray]:
        """The models, and where each one's probability of each class is in [X, 1 - X]."""
        labels = self.classes_.tolist()
        found: dict[str, dict[int, int]] = {}
        names = list(getattr(self, "feature_names_in_", (f"x{k}" for k in range(width))))
        for place, name in enumerate(names):
            for k, label in enumerate(labels):
                if name.endswith(ending := ": " + HEADINGS["predict_proba"].format(label)):
                    found.setdefault(name.removesuffix(ending), {})[k] = place
        about = [1] if len(labels) == 2 else list(range(len(labels)))
        if not found and width % len(about) == 0:
            for place, name in enumerate(names[:: len(about)]):
                found[name] = {k: place * len(about) + j for j, k in enumerate(about)}
        places = [
            [own.get(k, width + min(own.values())) for own in found.values()]
            for k in range(len(labels))
        ]
        return list(found), np.array(places)

    def decision_function(self, X: Data) -> np.ndarray:
        """Each class's score for the matrix X. For two classes, the log-odds of the second."""
        check_is_fitted(self)
        sums = self.logs(X) @ self.coef_
        return (np.diff(sums)[:, 0] if len(self.classes_) == 2 else sums) + self.intercept_

    def predict_proba(self, X: Data) -> np.ndarray:
        scores = self.decision_function(X)
        return softmax(scores, axis=1) if scores.ndim == 2 else expit(np.outer(scores, [-1, 1]))

    def predict(self, X: Data) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class CentredLogistic(LogisticRegression):
    """Logistic regression that converges on raw features, such as grams beside probabilities.

    It trains on centred columns whose standard deviation is at most 5. (Scaling all to 1 would
    pull the features' weights too hard.) Its weights are for the columns as they were given.
    """

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        values = validate_data(self, X, accept_sparse="csr", dtype=float)
        scaler = StandardScaler(with_mean=not sparse.issparse(values))
        scaler.set_output(transform="default")
        scaler.fit(values, sample_weight=sample_weight)
        scaler.scale_ = np.maximum(scaler.scale_ / 5, 1)
        super().fit(scaler.transform(values), y, sample_weight)
        self.coef_ /= scaler.scale_
        if scaler.with_mean:
            self.intercept_ -= self.coef_ @ scaler.mean_
        validate_data(self, X, skip_check_array=True)
        return self


class NonNegativeBlend(RegressorMixin, BaseEstimator):
    """Least squares with an intercept, and weights of at least 0. The default for numbers.

    n_models: how many columns are bound. Any after them are passed-through features, whose
        weights are free. A stack sets this itself.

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
        bound = np.column_stack([X[:, :n_models], y])
        free = X[:, n_models:]
        intercept = self._has_intercept or free.shape[1] > 0
        free = np.column_stack([free, np.full(len(y), float(intercept))])
        if sample_weight is not None:
            root = np.sqrt(checked_weights(sample_weight, X))[:, None]  # type: ignore[arg-type]
            bound = bound * root
            free = free * root
        # Take out what the free columns explain. What is left decides the bound weights.
        size = np.maximum(np.abs(free).max(axis=0), np.finfo(float).tiny)
        explained = np.linalg.lstsq(free / size, bound)[0] / size[:, None]
        left = bound - free @ explained
        # Of a column that they explain wholly, only rounding is left, which must get no weight.
        left[:, np.linalg.norm(left, axis=0) < 1e-10 * np.linalg.norm(bound, axis=0)] = 0
        weights = self._weights(left[:, :-1], left[:, -1])
        rest = explained[:, -1] - explained[:, :-1] @ weights
        self.coef_ = np.r_[weights, rest[:-1]]
        self.intercept_ = rest[-1]
        return self

    def _weights(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        return nnls(predictions, y)[0]

    def predict(self, X: Data) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return X @ self.coef_ + self.intercept_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.regressor_tags.poor_score = True
        return tags


class ConvexBlend(NonNegativeBlend):
    """Weights of at least 0 that sum to 1, as in Super Learner: each is a share of trust.

    It is the default for numbers in time order.

    n_models: as in `NonNegativeBlend`. There is no intercept unless features are passed through.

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


class Platt(ClassifierMixin, BaseEstimator):
    """Probabilities for a two-class model: an S-shaped curve on its scores.

    estimator: a model with a decision function. A higher score always gives a higher
        probability, and the label is the more probable class.
    cv: the folds that make the curve's scores. The default is leave-one-out for up to 20
        rows, and five folds for more.

    >>> from sklearn.svm import LinearSVC
    >>> model = sl.Platt(LinearSVC()).fit([[-3], [-2], [2], [3]], ["no", "no", "yes", "yes"])
    >>> model.predict_proba([[3]]).round(1), model.predict([[3]]).tolist()
    (array([[0.2, 0.8]]), ['yes'])
    """

    def __init__(self, estimator: Model, cv: Any = None) -> None:
        self.estimator = estimator
        self.cv = cv

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        check_model(self.estimator, "estimator")
        if not hasattr(self.estimator, "decision_function"):
            raise refusal("Platt needs a model with a decision_function, such as an SVC.")
        structure = declared_structure(X, y)
        y = checked_target(y, X, classes=True)
        weights = checked_weights(sample_weight, X)
        classes = classes_of(y)
        if len(classes) != 2 or len(y) < 3:
            raise refusal(
                "Only binary classification is supported. Platt needs two classes, not one class "
                "or more than two, and at least 3 rows. It got {n} rows of {classes}; for more "
                "classes, use CalibratedClassifierCV.",
                n=len(y),
                classes=listed(classes),
            )

        def trained(rows: np.ndarray) -> Model:
            model = clone(self.estimator)
            return model.fit(take(X, rows), y[rows], **weight_keywords(model, weights, rows))

        # The curve must see scores like those of new rows, so these are out-of-fold too.
        positive = y == classes[1]
        scores = np.full(len(y), np.nan)
        cv = LeaveOneOut() if self.cv is None and len(y) <= 20 else self.cv
        for train, predict in split(X, y, cv, structure, classes=True, seed=0):
            if len(set(positive[train])) == 1:
                scores[predict] = 1 if positive[train[0]] else -1
            else:
                scores[predict] = _scores(trained(train), take(X, predict), classes)
        counts = np.where(np.isnan(scores), 0.0, 1.0 if weights is None else weights)
        self.slope_, self.intercept_ = _fit_curve(np.nan_to_num(scores), positive, counts)
        self.gave_up_ = bool(self.slope_ * np.nanmax(np.abs(scores)) < 1e-5)
        self.estimator_ = trained(np.arange(len(y)))
        self.classes_ = classes
        validate_data(self, X, skip_check_array=True)
        return self

    def predict_proba(self, X: Data) -> np.ndarray:
        check_is_fitted(self)
        scores = _scores(self.estimator_, own_rows(X), self.classes_)
        return expit(np.outer(self.slope_ * scores + self.intercept_, [-1, 1]))

    def predict(self, X: Data) -> np.ndarray:
        more_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[more_probable]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _scores(model: Model, X: Data, classes: np.ndarray) -> np.ndarray:
    return checked_predictions(model.decision_function(X), model, "decision_function", X, classes)


def _fit_curve(
    scores: np.ndarray, positive: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    # Platt's targets stop short of 0 and 1, so that a few rows cannot make the curve certain.
    n_yes = weights[positive].sum()
    n_no = weights[~positive].sum()
    targets = np.where(positive, (n_yes + 1) / (n_yes + 2), 1 / (n_no + 2))
    size = np.abs(scores).max() or 1.0
    inputs = np.column_stack([scores / size, np.ones(len(scores))])
    shares = weights / weights.sum()

    def log_loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = inputs @ line
        loss = np.logaddexp(0, log_odds) - targets * log_odds
        return shares @ loss, (shares * (expit(log_odds) - targets)) @ inputs

    # On tiny data the best slope can be negative, which would turn the model upside down.
    bounds = [(1e-6, None), (None, None)]
    slope, intercept = minimize(log_loss, [1, 0], jac=True, bounds=bounds, tol=1e-12).x
    return slope / size, intercept
