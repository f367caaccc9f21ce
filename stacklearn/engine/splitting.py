"""From a `cv` argument to folds, and the checks that keep those folds honest."""

import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from .folds import Fold, Folds, InSample
from .rows import Data, listed

MAX_FOLDS = 5_000


def split(
    X: Data, y: np.ndarray, cv: Any, groups: np.ndarray | None, stratify: bool, seed: Any
) -> list:
    """The (train, predict) pairs that `cv` stands for."""
    with warnings.catch_warnings():
        # check_groups and check_classes say these two things more exactly.
        warnings.filterwarnings("ignore", "The groups parameter is ignored|The least populated")
        warnings.filterwarnings("ignore", "The number of unique classes")
        if cv is None or isinstance(cv, Integral):
            return _shuffled(y, 5 if cv is None else int(cv), groups, stratify, seed)
        if isinstance(cv, str | type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
            raise ValueError(
                "cv must be a number of folds, a splitter such as KFold(5), or a list of "
                f"(train rows, predict rows) pairs. It is {cv!r}."
            )
        if not hasattr(cv, "split"):
            pairs = list(cv)
            _check_how_many(len(pairs))
            return pairs
        if hasattr(cv, "get_n_splits"):
            _check_how_many(cv.get_n_splits(X, y, groups))
        try:
            return list(cv.split(X, y, groups))
        except ValueError as error:
            raise ValueError(
                f"{type(cv).__name__} cannot split these {len(y)} rows: {error} "
                "Use fewer folds or another splitter."
            ) from error


def _check_how_many(n_folds: int) -> None:
    if not 1 <= n_folds <= MAX_FOLDS:
        raise ValueError(f"cv gives {n_folds:,} folds. Use from 1 to {MAX_FOLDS:,}; 5 is usual.")


def _shuffled(y: np.ndarray, k: int, groups: np.ndarray | None, stratify: bool, seed: Any) -> list:
    if k < 2:
        raise ValueError(
            f"cv={k} leaves no rows to predict. Use 2 folds or more, or for one holdout "
            "cv=ShuffleSplit(n_splits=1, test_size=0.5, random_state=0)."
        )
    _check_how_many(k)
    most, what = (len(y), "rows") if groups is None else (len(pd.unique(groups)), "groups")
    if most < 2:
        raise ValueError(f"Folds need 2 {what} or more, and there is only {most} (1 sample).")
    largest = int(pd.Series(y).value_counts().max()) if stratify else len(y)
    if groups is None and 2 <= largest < min(k, len(y)):
        raise ValueError(
            f"{k} folds are too many for {len(y)} rows: even the largest class has only {largest}, "
            f"so it cannot be in every fold. Use cv={largest} or fewer, or cv=LeaveOneOut()."
        )
    if most < k:
        raise ValueError(f"{k} folds are too many for {most} {what}. Use cv={most} or fewer.")
    plain, balanced = (
        (KFold, StratifiedKFold) if groups is None else (GroupKFold, StratifiedGroupKFold)
    )
    if stratify and largest >= k:
        pairs = list(balanced(k, shuffle=True, random_state=seed).split(y, y, groups))
        # With few groups, balancing the classes can leave a fold empty.
        if all(len(predict) for _, predict in pairs):
            return pairs
    return list(plain(k, shuffle=True, random_state=seed).split(y, y, groups))


def as_fold(pair: Any, labels: pd.Index, number: int = 1, cv: Any = None) -> Fold:
    """A checked Fold from a pair of row positions, or of True/False masks."""
    try:
        train, predict = pair
    except (TypeError, ValueError):
        raise ValueError(
            f"Fold {number} must be one pair, (train rows, predict rows), such as folds[0]."
        ) from None
    train, predict = (_positions(rows, len(labels), number) for rows in (train, predict))
    in_sample = isinstance(cv, InSample) or getattr(pair, "in_sample", False)
    times_predicted = np.bincount(predict, minlength=len(labels))
    if times_predicted.max() > 1:
        raise ValueError(f"Fold {number} lists a row to predict twice. List each row once.")
    if not in_sample and len(both := train[times_predicted[train] > 0]):
        raise ValueError(
            f"Fold {number} trains on row {listed(labels[both])} and also predicts it, so the "
            "answer leaks into the prediction. Keep the two sides apart, or use cv=sl.InSample() "
            "to make this mistake on purpose."
        )
    return Fold(train, predict, labels, number, in_sample)


def _positions(rows: Any, n_rows: int, number: int) -> np.ndarray:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n_rows,):
        rows = np.flatnonzero(rows)
    if not rows.size:
        raise ValueError(f"Fold {number} needs at least one row to train on and one to predict.")
    if rows.dtype.kind not in "iu" or rows.ndim != 1 or rows.min() < 0 or rows.max() >= n_rows:
        raise ValueError(
            f"Fold {number} must list row positions: whole numbers from 0 to {n_rows - 1}."
        )
    return rows.astype(np.intp)


def checked_fold(fold: Any, labels: pd.Index, number: int = 1) -> Fold:
    """A fold that a caller handed to a step, made sure to be about these rows."""
    if not isinstance(fold, Fold):
        return as_fold(fold, labels, number)
    if not fold.labels.equals(labels):
        raise ValueError("These folds were made for other rows. Call make_folds on this X and y.")
    return fold


def checked_folds(folds: Any, labels: pd.Index) -> Folds:
    if not isinstance(folds, Iterable):
        raise ValueError(f"Make the folds first: folds = sl.make_folds(X, y, cv={folds!r}).")
    return Folds(checked_fold(fold, labels, number) for number, fold in enumerate(folds, 1))


def check_groups(folds: Folds) -> None:
    """Refuse a fold that has one group on both of its sides."""
    if folds.groups is None or folds.in_sample:
        return
    codes, names = pd.factorize(folds.groups)
    for fold in folds:
        if len(both := np.intersect1d(codes[fold.train], codes[fold.predict])):
            raise ValueError(
                f"Fold {fold.number} splits the group {names[both[0]]}: some of its rows train "
                "the model that predicts the others, which leaks. Use a number such as cv=5, or "
                "a splitter for groups such as GroupKFold."
            )


def check_classes(folds: Folds, y: np.ndarray) -> None:
    """Every model needs two classes to learn from. Warn when one will miss a third."""
    codes, classes = pd.factorize(y)
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {classes[0]}, so there is nothing to tell apart. "
            "Add rows of another class."
        )
    learners = [(f"Fold {fold.number}", fold.train) for fold in folds]
    gaps = []
    for who, rows in [*learners, ("The meta-model", folds.predicted)]:
        absent = np.bincount(codes[rows], minlength=len(classes)) == 0
        gap = f"{who} has no training row of class {listed(classes[absent])}"
        if len(classes) - absent.sum() < 2:
            rare = np.bincount(codes)[absent].max() < 2
            way_out = (
                "That class has a single row, and no choice of folds can help: add rows of it."
                if rare
                else "Use folds that spread each class, such as cv=2 (shuffled and stratified), "
                "and with groups or time order, rows of each class in more of them."
            )
            raise ValueError(f"{gap}, which leaves only one class to learn. {way_out}")
        if absent.any():
            gaps.append(gap)
    if gaps:
        warnings.warn(
            f"{'. '.join(gaps[:3])}. A model gives probability 0 to a class that it has never "
            "seen. If that label is a typing mistake, correct it; if not, add rows of it.",
            stacklevel=3,
        )
