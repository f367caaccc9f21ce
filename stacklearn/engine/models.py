"""Other people's models: what they are called, and what they need to be handed."""

import re

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .rows import Data, Model


def last_step(model: Model) -> Model:
    """The model at the end of a pipeline, or the model itself."""
    return last_step(model[-1]) if isinstance(model, Pipeline) else model


def name_of(model: Model) -> str:
    """A name for a model that was given none: "SVC" for Platt(SVC())."""
    model = last_step(model)
    return type(model.estimator if type(model).__name__ == "Platt" else model).__name__


def classifies(model: Model) -> bool:
    return is_classifier(model) or hasattr(model, "predict_proba")


def is_frozen(model: Model) -> bool:
    """Whether some part of it learned from a target before, and cannot learn again in a fold."""
    parts = [
        part for part in [model, *model.get_params().values()] if isinstance(part, FrozenEstimator)
    ]
    return any(hasattr(part, "predict") or get_tags(part).target_tags.required for part in parts)


def weighted(model: Model, sample_weight: Data, rows: np.ndarray) -> dict[str, np.ndarray]:
    """The keyword that gives `fit` these rows' sample weights, if there are any."""
    path = ""
    while isinstance(model, Pipeline):  # it passes "last__sample_weight" on to its step "last"
        path, model = f"{path}{model.steps[-1][0]}__", model[-1]
    return {} if sample_weight is None else {f"{path}sample_weight": sample_weight[rows]}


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
