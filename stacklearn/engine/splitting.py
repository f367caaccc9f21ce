"""From a `cv` argument to (train, predict) pairs, for a stack and for the models inside it."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection as splitters
from sklearn.base import clone
from sklearn.utils.metadata_routing import get_routing_for_object

from .folds import Fold, Folds
from .models import classifies
from .rows import Data, Model
from .structure import Structure

# These hand all of their rows on, so that row positions still hold for the models inside them.
WRAPPERS = {"Pipeline", "ColumnTransformer", "FeatureUnion", "TransformedTargetRegressor",
            "VotingClassifier", "VotingRegressor"}  # fmt: skip


def is_count(cv: Any) -> bool:
    return cv is None or isinstance(cv, Integral)


def needs_groups(splitter: Any) -> bool:
    return bool(get_routing_for_object(splitter).consumes("split", ["groups"]))


def split(X: Data, y: Data, cv: Any, groups: Data, classes: bool | None, seed: Any) -> list:
    with warnings.catch_warnings():
        # The guards on groups and classes say these things more exactly.
        ours = "The groups parameter is ignored|The least populated|The number of unique classes"
        warnings.filterwarnings("ignore", ours)
        if is_count(cv):
            return _shuffled(np.asarray(y), int(cv or 5), groups, bool(classes), seed)
        return list(cv.split(X, y, groups) if hasattr(cv, "split") else cv)


def _shuffled(y: np.ndarray, k: int, groups: Data, classes: bool, seed: Any) -> list:
    plain, even = splitters.KFold, splitters.StratifiedKFold
    if groups is not None:
        plain, even = splitters.GroupKFold, splitters.StratifiedGroupKFold
    if classes and pd.Series(y).value_counts().max() >= k:
        pairs = list(even(k, shuffle=True, random_state=seed).split(y, y, groups))
        # With few groups, balancing the classes can leave a fold empty.
        if all(len(predict) for _, predict in pairs):
            return pairs
    return list(plain(k, shuffle=True, random_state=seed).split(y, y, groups))


def split_by(structure: Structure, y: np.ndarray, k: int, classes: bool, seed: Any) -> list:
    """Up to k folds that keep to the time order, or else the groups, or else the copies."""
    if structure.time is not None:  # rows of one time stay on one side
        times, place = np.unique(structure.time, return_inverse=True)
        blocks = np.array_split(np.arange(len(times)), min(k + 1, len(times)))[1:]
        sides = [(place < block[0] - structure.gap, np.isin(place, block)) for block in blocks]
    elif structure.groups is not None:
        n_groups = len(pd.unique(structure.groups))
        return split(y, y, min(k, n_groups), structure.groups, classes, seed)
    else:  # split the first of each row, and let its copies follow it
        copies = np.asarray(structure.copies)
        first, place = np.unique(copies, return_index=True, return_inverse=True)[1:]
        pairs = split(first, y[first], min(k, len(first)), None, classes, seed)
        sides = [(np.isin(place, train), np.isin(place, predict)) for train, predict in pairs]
    return [(np.flatnonzero(a), np.flatnonzero(b)) for a, b in sides if a.any()]


def keeping_to(structure: Structure, model: Model, y: np.ndarray, fold: Fold) -> Model:
    """The model, with any folds that it makes of `fold.train` held to the rows' structure."""
    if structure.groups is None and structure.time is None and structure.copies is None:
        return model
    if not any(True for part in _makes_folds(model, False)):
        return model
    model = clone(model)
    within = structure.at(fold.train)
    y = y[fold.train]
    for part in _makes_folds(model, within.time is not None):
        if is_count(part.cv) and (within.copies is None or within.many_copies):
            seed = getattr(part, "random_state", 0) or 0
            pairs = split_by(within, y, part.cv or 5, classifies(part), seed)
        elif within.groups is not None and needs_groups(part.cv):
            pairs = split(y, y, part.cv, within.groups, None, None)
        else:
            continue
        labels = fold.labels[fold.train]
        part.cv = Folds(Fold(a, b, labels, k, False, within) for k, (a, b) in enumerate(pairs, 1))
    return model


def _makes_folds(model: Any, in_time: bool) -> Iterator[Model]:
    """The parts of a model whose `cv` takes a list of folds. In time order, some rows are never
    predicted, which scikit-learn's stackers and its calibration without an ensemble refuse."""
    name = type(model).__name__
    library = type(model).__module__.split(".")[0]
    if isinstance(model, list | tuple):
        for part in model:
            yield from _makes_folds(part, in_time)
    elif library == "sklearn" and name in WRAPPERS:
        yield from _makes_folds(list(model.get_params(deep=False).values()), in_time)
    elif "cv" in getattr(model, "__dict__", ()):
        needs_every_row = name.startswith("Stacking") or not getattr(model, "ensemble", True)
        takes_folds = name.endswith(("CV", "Selector")) or needs_every_row
        if library == "stacklearn" or (takes_folds and not (in_time and needs_every_row)):
            yield model
