"""What a base model puts into the matrix: numbers, probabilities, scores or labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .models import classifies
from .rows import Data, Model, as_table, classes_of, listed

HEADINGS = {"predict_proba": "P({})", "decision_function": "score({})", "predict": "says {}"}


@dataclass(frozen=True)
class Columns:
    """One model's columns. Two classes need one column, because it implies the other."""

    name: str
    method: str = "predict"
    classes: tuple = ()  # empty for a regressor
    about: tuple = ()  # the class that each column speaks of
    pairwise: bool = False  # scores for "a vs b", "a vs c", ... in place of one for each class

    @classmethod
    def of(
        cls,
        name: str,
        model: Model,
        y: np.ndarray,
        stack_method: str = "auto",
        proba_of: Any = None,
    ) -> "Columns":
        method, classes = (
            (stack_method, classes_of(y).tolist()) if classifies(model) else ("predict", [])
        )
        offered = [way for way in HEADINGS if hasattr(model, way)]
        if not offered or method not in ("auto", *offered):
            raise ValueError(
                f"The model {name!r} has no method {'predict' if method == 'auto' else method!r}. "
                f"Use one that it has ({listed(offered) or 'none'}), or another model. "
                "sl.Platt(model) adds probabilities to a two-class model that has scores."
            )
        method = offered[0] if method == "auto" else method
        if classes and proba_of is not None and (len(classes) != 2 or proba_of not in classes):
            raise ValueError(
                f"proba_of picks one of two classes. It is {proba_of!r}, and the classes are "
                f"{listed(map(repr, classes))}. Name one of two, or leave proba_of out."
            )
        about = classes
        if len(classes) == 2:
            about = [classes[1 if proba_of is None else classes.index(proba_of)]]
        pairwise = len(classes) > 2 and method == "decision_function" and _one_vs_one(model)
        if pairwise:
            about = [f"{a} vs {b}" for a, b in combinations(classes, 2)]
        return cls(name, method, tuple(classes), tuple(about), pairwise)

    @property
    def subjects(self) -> list[str]:
        """Such as ["P(female)"]. A regressor's one column needs no such words."""
        return [HEADINGS[self.method].format(label) for label in self.about] or [""]

    @property
    def headings(self) -> list[str]:
        return [f"{self.name}: {subject}" if subject else self.name for subject in self.subjects]

    def read(self, fitted: Model, X: Data) -> np.ndarray:
        """What the fitted model says about the rows of X, with a column for each heading."""
        said = np.asarray(getattr(fitted, self.method)(X))
        if not self.classes:
            values = said.reshape(len(said), 1)
        elif self.method == "predict":
            # One-hot, because the mean of the labels "0" and "2" is not the label "1".
            values = np.column_stack([said.ravel() == label for label in self.about])
        elif self.method == "predict_proba":
            values = aligned(said, fitted, self.about)
        elif unseen := [c for c in self.classes if c not in list(fitted.classes_)]:
            raise ValueError(
                f"it has no score for class {listed(unseen)}, which was not among its training "
                "rows. Add rows of that class, or use probabilities or labels as columns."
            )
        else:
            values = said.reshape(len(said), -1) * (-1 if self.about == self.classes[:1] else 1)
        if not np.isfinite(values := values.astype(float)).all():
            raise ValueError("it predicted NaN or infinity. Check its inputs and its settings.")
        return values

    def by_class(self, values: np.ndarray) -> np.ndarray:
        """The same values with a column for every class. The largest in a row is the answer."""
        if self.pairwise:
            first, second = np.eye(len(self.classes))[
                np.array(np.triu_indices(len(self.classes), 1))
            ]
            return (values > 0) @ first + (values <= 0) @ second
        if len(self.classes) != 2:
            return values
        other = -values if self.method == "decision_function" else 1 - values
        return np.hstack([values, other] if self.about == self.classes[:1] else [other, values])


def aligned(probabilities: np.ndarray, fitted: Model, classes: Iterable) -> np.ndarray:
    """Probabilities by class name, not position: a copy may never have seen one of the classes."""
    known = dict(zip(np.asarray(fitted.classes_).tolist(), probabilities.T))
    return np.column_stack([known.get(label, np.zeros(len(probabilities))) for label in classes])


def _one_vs_one(model: Model) -> bool:
    settings = model.get_params().items()
    return any(key.endswith("decision_function_shape") and v == "ovo" for key, v in settings)


def with_features(matrix: pd.DataFrame, X: Data) -> Data:
    """Passthrough: the models' columns, then the original features. X=None adds nothing."""
    if X is None:
        return matrix
    if sparse.issparse(X):
        return sparse.hstack([sparse.csr_matrix(matrix.to_numpy()), X], format="csr")
    features = as_table(X).set_axis(matrix.index)
    features = features.rename(columns={name: f"{name} (feature)" for name in matrix.columns})
    return pd.concat([matrix, features], axis="columns")
