"""A linear meta-model as one weight for each base model, so that the weights can be moved."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.svm import SVC

from ...engine.models import last_step
from ...engine.rows import Data, count, take
from ...judging.answers import Answer, meta_answer
from ...judging.metrics import ERROR_RATE, MSE, log_loss
from ...language import refusal
from ...models import ConvexBlend, LogOddsBlend, NonNegativeBlend
from .sums import as_sum, terms
from .text import spaced
from .view import View

MOST_ROWS, MOST_NUMBERS = 1_500, 40_000  # that the browser adds up for each move of the hand


@dataclass(frozen=True)
class Rows:
    """Scores are `offset + parts @ weights`: one for a number or two classes, else one a class."""

    parts: np.ndarray  # by row, score and model
    offset: np.ndarray
    truth: np.ndarray  # the number, or the position of the class
    shares: np.ndarray  # how much each row counts

    def at(self, rows: np.ndarray) -> "Rows":
        shares = self.shares[rows] / (self.shares[rows].sum() or 1)
        return Rows(self.parts[rows], self.offset[rows], self.truth[rows], shares)

    def scores(self, weights: np.ndarray) -> np.ndarray:
        sums = self.parts.reshape(-1, len(weights)) @ weights  # one long product is quickest
        return self.offset + sums.reshape(self.offset.shape)

    def losses(self, weights: np.ndarray, loss: str) -> np.ndarray:
        """The loss is "squared", "hinge", "log", or "wrong" for the error rate."""
        if loss == "squared":
            return MSE.per_row(Answer(self.scores(weights)[:, 0]), self.truth)
        scores = by_class(self.scores(weights))
        if loss == "hinge":
            return (1 - scores[:, 1] * (2 * self.truth - 1)).clip(0)
        metric = log_loss(np.arange(scores.shape[1])) if loss == "log" else ERROR_RATE
        return metric.per_row(Answer(scores.argmax(axis=1), softmax(scores, axis=1)), self.truth)

    def error(self, weights: np.ndarray, loss: str) -> float:
        return float(self.shares @ self.losses(weights, loss))

    def few(self, loss: str) -> "Rows":
        """No more rows than a browser can follow. For squared error, a few stand in exactly."""
        most = min(MOST_ROWS, MOST_NUMBERS // self.parts[0].size)
        if len(self.truth) <= most:
            return self
        if loss != "squared":
            return self.at(spaced(len(self.truth), most))
        table = np.column_stack([self.parts[:, 0], self.truth - self.offset[:, 0]])
        small = np.asarray(np.linalg.qr(table * np.sqrt(self.shares)[:, None], "r"))
        n = len(small)
        return Rows(small[:, None, :-1], np.zeros((n, 1)), small[:, -1], np.ones(n))


def by_class(scores: np.ndarray) -> np.ndarray:
    """With two classes there is one score, and the first class's is taken as 0."""
    return scores * [0, 1] if scores.shape[1] == 1 else scores


class Objective(NamedTuple):
    """What `fit` minimised: a loss, plus the sum of penalties × (weights − centre)²."""

    loss: str
    penalties: Any = 0.0
    centre: Any = 0.0


class Weighing:
    """`fitted` are the weights that the meta-model chose. Where a model has several, as in logistic
    regression on three classes, one factor scales them all (`scaled`), and the fitted one is 1."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.meta = last_step(view.meta)
        self.names = [each.name for each in view.copies]
        self.classes = getattr(view.meta, "classes_", np.array([]))
        matrix = view.meta_input(view.filled)
        first = take(matrix, np.arange(min(count(matrix), 50)))
        linear = as_sum(view.stack, first)
        blend = isinstance(self.meta, LogOddsBlend)
        headings = self.names if blend else list(view.stack.oof_.columns)
        if linear is None or list(linear.weights.index[: len(headings)]) != headings:
            raise refusal(
                "The mixer moves the weights of a meta-model that multiplies each column and adds "
                "up. This one ({kind}) does something else. Use sl.walkthrough(stack), or fit a "
                "stack with the default meta-model.",
                kind=type(self.meta).__name__,
            )
        self._linear = linear
        widths = [1 if blend else len(each.headings) for each in view.copies]
        self._owner = np.eye(len(widths)).repeat(widths, axis=0)  # a row for each weighted column
        self._weights = linear.weights.to_numpy()[: len(headings)]
        self.scaled = self._weights.size > len(widths)
        self.fitted = np.ones(len(widths)) if self.scaled else self._weights[:, 0]
        self.convex = isinstance(self.meta, ConvexBlend) and len(widths) > 1
        self.loss = "squared"
        if len(self.classes):
            given = meta_answer(view.meta, first, self.classes).probabilities
            of_scores = softmax(by_class(linear.scores), axis=1)
            self.loss = "log" if given is not None and np.allclose(given, of_scores) else "wrong"

        self.shift = np.zeros((linear.scores.shape[1], len(widths)))
        raw = self.training_rows(matrix, view.filled)
        # The intercept follows the weights. Held still, it would throw every answer off.
        if blend:
            base = np.log(np.bincount(raw.truth.astype(int), raw.shares) + np.finfo(float).eps)
            self.shift += (np.diff(base) if len(base) == 2 else base)[:, None]
        elif linear.intercepts.any():
            self.shift += np.tensordot(raw.shares, raw.parts, 1)
        offset = raw.offset + self.shift @ self.fitted
        self.oof = replace(raw, parts=raw.parts - self.shift, offset=offset)

    def training_rows(self, matrix: Data, rows: np.ndarray) -> Rows:
        counts = self.view.recipe.sample_weight
        return self.rows(matrix, self.view.recipe.y[rows], None if counts is None else counts[rows])

    def rows(self, matrix: Data, y: Any = None, counts: np.ndarray | None = None) -> Rows:
        """From the meta-model's input. Rows of a class that it never saw count for nothing."""
        n = count(matrix)
        chunks = []
        scores = []
        for rows in np.array_split(np.arange(n), 1 + n * matrix.shape[1] // 5_000_000):
            linear = replace(self._linear, values=terms(self.view.meta, take(matrix, rows)))
            values = linear.values[:, :, : len(self._owner)]
            if self.scaled:
                values = values * self._weights.T
            chunks.append(values @ self._owner - self.shift)
            scores.append(linear.scores)
        truth = np.zeros(n) if y is None else np.asarray(y)
        counts = np.ones(n) if counts is None else counts
        if y is not None and len(self.classes):
            truth = pd.Index(self.classes).get_indexer(truth)
            counts = np.where(truth < 0, 0, counts)
            truth = truth.clip(0)
        parts = np.concatenate(chunks)
        offset = np.concatenate(scores) - parts @ self.fitted
        return Rows(parts, offset, truth.astype(float), counts / counts.sum())

    @cached_property
    def span(self) -> tuple[float, float]:
        """How far a weight can be dragged: about twice as far as any fitted one."""
        if self.convex:
            return 0.0, 1.0
        blend = isinstance(self.meta, LogOddsBlend | NonNegativeBlend)
        size = max(2 * np.abs(self.fitted).max() or 1.0, 1.5 if blend else 0)
        size = float(f"{size:.1g}")
        low = -size if self.fitted.min() < 0 else -size / 2
        high = size if self.fitted.max() >= 0 else size / 2
        return 0.0 if blend or self.scaled else low, high

    def moved(self, weights: np.ndarray, model: int, values: np.ndarray) -> np.ndarray:
        """A row for each value of one weight. If they sum to 1, the others keep their ratios."""
        own = np.eye(len(weights))[model]
        others = weights * (1 - own)
        if not self.convex:
            return others + np.outer(values, own)
        if others.sum() <= 1e-9:
            others = 1 - own
        return np.outer(1 - values, others / others.sum()) + np.outer(values, own)

    def objective(self) -> Objective | None:
        """None for a kind of meta-model whose objective we do not know."""
        meta = self.meta
        if isinstance(meta, NonNegativeBlend | LinearRegression):
            return Objective("squared")
        counts = self.view.recipe.sample_weight
        n = len(self.oof.truth) if counts is None else counts[self.view.filled].sum()
        sizes = (self._weights**2).sum(axis=1) @ self._owner if self.scaled else 1.0
        if isinstance(meta, LogOddsBlend):
            n = max(n, np.count_nonzero(self.oof.shares))
            return Objective("log", sizes * meta.pull / n, 1 / len(self.names))
        if isinstance(meta, Ridge):
            return Objective("squared", sizes * meta.alpha / n)
        if not isinstance(meta, SVC | LogisticRegression):
            return None
        # From scikit-learn 1.10, logistic regression has alpha, and its C is only a word.
        strength = meta.alpha if isinstance(meta.C, str) else 1 / meta.C
        return Objective("hinge" if isinstance(meta, SVC) else "log", sizes * strength / 2 / n)
