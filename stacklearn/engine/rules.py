"""What a stack checks before it fits anything."""

from collections.abc import Container
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.model_selection import TimeSeriesSplit
from sklearn.utils.metadata_routing import get_routing_for_object

from .folds import Folds
from .models import check_model, check_takes_weights, classifies, name_of
from .rows import Data, Model, one_per_row


def check_target(y: np.ndarray, classes: bool) -> np.ndarray:
    if not len(y):
        raise ValueError("X and y have no rows (0 sample(s)). A stack needs some to learn from.")
    if y.dtype.kind == "c":
        raise ValueError("Complex data not supported. y must hold classes or ordinary numbers.")
    if y.dtype == object and pd.api.types.infer_dtype(y) != "string":
        y = pd.Series(y).infer_objects().to_numpy()
    if classes and y.dtype.kind == "f" and (y % 1).any():
        raise ValueError(
            "Unknown label type: y holds continuous numbers, not classes. Use StackRegressor."
        )
    if not classes and y.dtype.kind not in "biuf":
        raise ValueError(
            f"y holds values such as {y[:1].tolist()[0]!r}, not numbers. Use StackClassifier for "
            "classes, or convert y with pd.to_numeric."
        )
    return y


def check_models(
    models: list[tuple[str, Model]], meta: Model, y: np.ndarray, classes: bool, reserved: Container
) -> None:
    check_model(meta, "final_estimator")
    if is_classifier(meta) != classes:
        kind, usual = ("classifier", "Logistic") if classes else ("regressor", "Linear")
        raise ValueError(
            f"The meta-model of this stack must be a {kind}, and {name_of(meta)} is not. "
            f"Try {usual}Regression()."
        )
    for name, model in models:
        if "__" in name or name in reserved:
            raise ValueError(
                f"The name {name!r} could be taken for a setting of the stack. Choose a name "
                "that has no double underscore and is not one of the stack's arguments."
            )
        if classifies(model) and not classes:
            raise ValueError(
                f"The model {name!r} ({name_of(model)}) is a classifier, but StackRegressor "
                "predicts numbers. Use a regressor, or StackClassifier if y holds classes."
            )
        if not classifies(model) and y.dtype.kind not in "biuf":
            raise ValueError(
                f"The model {name!r} ({name_of(model)}) predicts numbers, but the labels are "
                "text. Use a classifier."
            )


def check_weights(weights: Data, X: Data, models: list[tuple[str, Model]]) -> np.ndarray | None:
    if weights is None:
        return None
    weights = one_per_row(weights, X, "sample_weight").astype(float)
    if (weights < 0).any() or not weights.any():
        raise ValueError("A sample weight must be 0 or more, and they cannot all be zero.")
    for name, model in models:
        check_takes_weights(model, name)
    return weights


def check_new_rows(new_rows: str, folds: Folds) -> None:
    if new_rows not in ("refit", "fold_mean"):
        raise ValueError(f'new_rows must be "refit" or "fold_mean". It is {new_rows!r}.')
    if new_rows == "fold_mean" and len(folds) > 1 and folds.time_ordered:
        raise ValueError(
            "With time-ordered folds, the mean of the folds would include stale models that saw "
            'only the oldest rows. Refit on all rows: new_rows="refit".'
        )


def inner_cv(outer: Folds, rows: np.ndarray) -> Any:
    """The folds of a stack that sits inside another and trains on `rows`. None is the default."""
    if outer.in_sample or not outer.time_ordered:
        return None
    if not (cut := outer.within(rows)):
        return TimeSeriesSplit()
    position = np.empty(rows.max() + 1, int)
    position[rows] = np.arange(len(rows))
    return [(position[fold.train], position[fold.predict]) for fold in cut]


def reads_groups(cv: Any) -> bool:
    return isinstance(cv, Integral) or bool(
        get_routing_for_object(cv).consumes("split", ["groups"])
    )
