"""Reading a fitted meta-model: its weights or, if it has none, how much it needs each column."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC

from .models import last_step, readable_by
from .rows import Data, Model, as_table, filled_rows, take

IMPORTANCE_ROWS = 2_000


def has_weights(meta: Model) -> bool:
    return hasattr(last_step(meta), "coef_")


def coefficients(meta: Model, names: list[str] | None = None) -> pd.Series | pd.DataFrame:
    """The weights by column. Behind a pipeline, they apply to what its earlier steps put out."""
    last = last_step(meta)
    if hasattr(last, "models_"):  # one weight for each model, however many columns it has
        return pd.Series(last.coef_, last.models_, name="weight")
    coef = np.atleast_2d(last.coef_.toarray() if sparse.issparse(last.coef_) else last.coef_)
    if isinstance(meta, Pipeline) and len(meta) > 1:
        named = all(hasattr(step, "get_feature_names_out") for _, step in meta.steps[:-1])
        names = list(meta[:-1].get_feature_names_out()) if named else []
    elif names is None:
        names = list(getattr(last, "feature_names_in_", []))
    names = names + [f"x{k}" for k in range(coef.shape[1] - len(names))]
    if not is_classifier(last):
        return pd.Series(coef[0], names, name="weight")
    if len(coef) == 1:
        return pd.Series(coef[0], names, name=f"weight (+ is toward {last.classes_[1]})")
    toward = last.classes_
    if isinstance(last, SVC | NuSVC):
        toward = [f"{a} vs {b}" for a, b in combinations(last.classes_, 2)]
    return pd.DataFrame(coef.T, names, pd.Index(toward, name="weight toward"))


def flat(weights: pd.Series | pd.DataFrame) -> pd.Series:
    """One weight a line. Where each class has its own, the name says which class it is toward."""
    if isinstance(weights, pd.Series):
        return weights
    names = [f"{column} → {label}" for label in weights.columns for column in weights.index]
    return pd.Series(weights.to_numpy().T.ravel(), names)


def importances(meta: Model, matrix: Data, y: np.ndarray, rows: Data = None) -> pd.Series:
    """How much worse the meta-model does on its own rows when one column is shuffled."""
    from sklearn.inspection import permutation_importance  # slow to import, and seldom needed

    rows = filled_rows(matrix) if rows is None else rows
    if len(rows) > IMPORTANCE_ROWS:
        rows = np.random.default_rng(0).choice(rows, IMPORTANCE_ROWS, replace=False)
    sample = matrix[rows].toarray() if sparse.issparse(matrix) else take(matrix, rows)
    scoring = "accuracy" if is_classifier(meta) else "neg_mean_squared_error"
    shuffles = min(round(IMPORTANCE_ROWS / len(rows)), 5)  # with many rows, chance averages out
    readable = readable_by(meta, sample)
    drop = permutation_importance(
        meta, readable, y[rows], scoring=scoring, n_repeats=shuffles, random_state=0
    )
    return pd.Series(drop.importances_mean, as_table(sample).columns, name="permutation importance")
