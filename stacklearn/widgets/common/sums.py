"""A linear meta-model as the sum that it computes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline

from ...engine.models import last_step, readable_by
from ...engine.rows import Data, Model
from ...engine.weights import has_weights
from ...models import LogOddsBlend
from ...stack import Stack, meta_predictions


@dataclass(frozen=True)
class Linear:
    """It has one score for numbers or two classes, and else one for each class."""

    values: np.ndarray  # by row, score and weight
    weights: pd.DataFrame  # a column for each score
    intercepts: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        return (self.values * self.weights.to_numpy().T).sum(axis=2) + self.intercepts


def terms(meta: Model, matrix: Data) -> np.ndarray:
    """What a linear meta-model's weights multiply: by row, score and weight."""
    inputs = readable_by(meta, matrix)
    if isinstance(meta, Pipeline) and len(meta) > 1:
        inputs = meta[:-1].transform(inputs)
    last = last_step(meta)
    if not isinstance(last, LogOddsBlend):
        return np.asarray(inputs.toarray() if sparse.issparse(inputs) else inputs, float)[:, None]
    logs = last.logs(inputs)
    return np.diff(logs, axis=1) if len(last.classes_) == 2 else logs


def as_sum(stack: Stack, matrix: Data) -> Linear | None:
    """What the meta-model multiplies and adds for these rows. None if that is not what it does."""
    meta = stack.final_estimator_
    classes = getattr(meta, "classes_", np.array([]))
    method = "decision_function" if len(classes) else "predict"
    if not has_weights(meta) or not hasattr(meta, method):
        return None
    scores = meta_predictions(meta, method, matrix, classes)
    scores = scores.reshape(len(scores), -1)
    values = terms(meta, matrix)
    weights = pd.DataFrame(stack.weights_)
    if values.shape[2] != len(weights) or weights.shape[1] not in (1, scores.shape[1]):
        return None
    intercepts = np.resize(getattr(last_step(meta), "intercept_", 0.0), scores.shape[1])
    found = Linear(values, weights, intercepts)
    return found if np.allclose(found.scores, scores) else None  # Poisson regression bends its sum
