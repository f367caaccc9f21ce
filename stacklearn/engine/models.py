"""Models as a stack receives them: naming them, checking them and fitting a copy."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from .folds import Folds
from .rows import Data, Model, one_per_row, take


class ModelError(ValueError, TypeError):
    """A model failed. The message says which one and where; the cause is chained to it."""


# What a learner can do about scikit-learn's commonest complaints.
ADVICE = {
    "could not convert string": (
        "A column holds text. Leave it out, or use make_pipeline(sl.Prepare(), model)."
    ),
    "Input X contains NaN": (
        "In short: some values are missing. make_pipeline(sl.Prepare(), model) fills them."
    ),
}


@contextmanager
def blame(who: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        advice = [words for complaint, words in ADVICE.items() if complaint in str(error)]
        raise ModelError("\n".join([f"{who}: {error}", *advice])) from error


def last_step(model: Model) -> Model:
    """The model at the end of a pipeline, or the model itself."""
    return last_step(model[-1]) if isinstance(model, Pipeline) else model


def name_of(model: Model) -> str:
    """A name for a model that was given none: "SVC" for Platt(SVC())."""
    model = last_step(model)
    return type(model.estimator if type(model).__name__ == "Platt" else model).__name__


def check_model(model: Any, name: str = "") -> None:
    who = f"The model {name!r}" if name else "The model"
    if isinstance(model, type):
        raise ValueError(f"{who} is a class. Add brackets to make a model: {model.__name__}().")
    if not all(hasattr(model, needed) for needed in ("fit", "get_params", "__sklearn_tags__")):
        raise ValueError(
            f"{who} is a {type(model).__name__}, not a scikit-learn model. Pass one such as "
            "LinearRegression(); a model of your own must inherit from BaseEstimator."
        )


def named(models: Any) -> list[tuple[str, Model]]:
    """(name, model) pairs, from one model, a dict, or a list of pairs."""
    if hasattr(models, "fit"):
        check_model(models)
        return [(name_of(models), models)]
    pairs = list(models.items()) if isinstance(models, Mapping) else models
    if not isinstance(pairs, list | tuple) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str)
        for pair in pairs
    ):
        raise ValueError('Give each model a name, like this: [("tree", DecisionTreeRegressor())].')
    pairs = [(name, model) for name, model in pairs if model != "drop"]
    if not pairs:
        raise ValueError('There are no base models. Give at least one: [("name", model), ...].')
    for name, times in Counter(name for name, _ in pairs).items():
        if times > 1:
            raise ValueError(f"{times} models are called {name!r}. Give each its own name.")
    for name, model in pairs:
        check_model(model, name)
    return pairs


def check_takes_weights(model: Model, name: str) -> None:
    arguments = inspect.signature(last_step(model).fit).parameters.values()
    if not any(a.name == "sample_weight" or a.kind is a.VAR_KEYWORD for a in arguments):
        raise ValueError(
            f"The model {name!r} ({name_of(model)}) cannot take sample weights. "
            "Use another model, or fit without sample_weight."
        )


def classifies(model: Model) -> bool:
    return is_classifier(model) or hasattr(model, "predict_proba")


def is_stack(model: Model) -> bool:
    return hasattr(last_step(model), "follow")


def fit_copy(
    model: Model,
    X: Data,
    y: np.ndarray,
    rows: np.ndarray,
    sample_weight: Data = None,
    outer: Folds | None = None,
) -> Model:
    """A fresh copy of the model, fitted on some rows. `outer` guides a stack inside a stack."""
    copy, extras = clone(model), {}
    if sample_weight is not None:
        extras["sample_weight"] = one_per_row(sample_weight, X, "sample_weight")[rows]
    if outer is not None and is_stack(copy):
        extras["groups"] = last_step(copy).follow(outer, rows)
    # A pipeline passes "last__sample_weight" on to its step called "last".
    path, step = "", copy
    while isinstance(step, Pipeline):
        path, step = f"{path}{step.steps[-1][0]}__", step[-1]
    copy.fit(take(X, rows), y[rows], **{path + key: value for key, value in extras.items()})
    return copy


def readable_by(meta: Model, matrix: Data) -> Data:
    """LightGBM and XGBoost refuse names such as "svc: P(male)", so they get "svc_P_male_"."""
    parts = [meta, *meta.get_params().values()]
    libraries = {kind.__module__.split(".")[0] for part in parts for kind in type(part).__mro__}
    if not isinstance(matrix, pd.DataFrame) or not libraries & {"lightgbm", "xgboost"}:
        return matrix
    names = [
        re.sub(r"\W+", "_", name) if re.search(r'[][{}<:,"]', name) else name
        for name in matrix.columns
    ]
    if len(set(names)) < len(names):
        names = [f"{name}_{position}" for position, name in enumerate(names)]
    return matrix.set_axis(names, axis="columns")
