"""Stacking, one step at a time. Read this file first.

The examples can be pasted into lesson 1, whose names they share:

    X, y, X_new    height and weight, the label, and three new people
    logistic       LogisticRegression(C=1e5, solver="liblinear")
    models         [("svc", Platt(SVC(C=0.025, kernel="linear"))), ("logistic", logistic)]
    folds, oof, meta, refitted    what the steps below make
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .columns import Columns, with_features
from .folds import Fold, Folds, everyone
from .jobs import fit_all
from .models import blame, check_model, fit_copy, name_of, named, readable_by
from .records import Fit, Fits, side_by_side
from .rows import Data, Model, as_table, filled_rows, looks_like_classes, one_per_row, row_labels
from .splitting import as_fold, check_classes, check_groups, checked_fold, checked_folds, split
from .weights import coefficients, has_weights, importances


def make_folds(
    X: Data,
    y: Data,
    cv: Any = None,
    groups: Data = None,
    *,
    classes: bool | None = None,
    random_state: Any = 0,
) -> Folds:
    """Step 1. Decide who trains and who is predicted in each fold.

    `cv` is a number of shuffled folds (default 5), a splitter, or a list of (train, predict)
    pairs. `classes` says whether y holds classes; left out, it is guessed from y.

    >>> sl.make_folds(X, y, cv=KFold(3))[1]
    fold 2: train on 1, 2, 5 and 6; predict 3 and 4
    """
    labels, y = row_labels(X, y), one_per_row(y, X)
    groups = None if groups is None else one_per_row(groups, X, "groups").copy()
    classes = looks_like_classes(y) if classes is None else classes
    pairs = split(X, y, cv, groups, classes, random_state)
    folds = Folds(as_fold(pair, labels, number, cv) for number, pair in enumerate(pairs, 1))
    folds.groups = groups
    check_groups(folds)
    if classes:
        check_classes(folds, y)
    return folds


def fit_fold(
    model: Model,
    X: Data,
    y: Data,
    fold: Fold,
    *,
    name: str | None = None,
    stack_method: str = "auto",
    proba_of: Any = None,
    **fit_options: Any,
) -> Fit:
    """Step 2. Train a copy of the model on one side of a fold, and predict the other side.

    >>> sl.fit_fold(logistic, X, y, folds[1], name="logistic", proba_of="female")
    logistic, fold 2: train on 1, 2, 5 and 6; predict 3 and 4
            logistic: P(female)
    person
    3                    1.0000
    4                    0.9303
    """
    check_model(model)
    fold, y = checked_fold(fold, row_labels(X, y)), one_per_row(y, X)
    columns = Columns.of(name or name_of(model), model, y, stack_method, proba_of)
    with blame(f"The model {columns.name!r} failed on {fold.title}"):
        copy = fit_copy(model, X, y, fold.train, **fit_options)
        return Fit.of(copy, fold, columns, X)


def out_of_fold(models: Any, X: Data, y: Data, folds: Folds, **options: Any) -> Fits:
    """Step 3. Do step 2 for every model on every fold.

    `models` is one model or a list of (name, model). Options: `n_jobs`, and those of `fit_fold`.

    >>> fits = sl.out_of_fold(models, X, y, folds, proba_of="female")
    >>> [(fit.name, fit.fold.number) for fit in fits]
    [('svc', 1), ('svc', 2), ('svc', 3), ('logistic', 1), ('logistic', 2), ('logistic', 3)]
    """
    folds = checked_folds(folds, row_labels(X, y))
    pairs = [(name, model, fold) for name, model in named(models) for fold in folds]
    return fit_all(fit_fold, pairs, X, y, **options)


def assemble(fits: list[Fit]) -> pd.DataFrame:
    """Step 4. Put each prediction in its row and its model's column: the out-of-fold matrix.

    A row that no fold predicts stays NaN. A row that several folds predict gets their mean.

    >>> sl.assemble(sl.out_of_fold(models, X, y, folds, proba_of="female")).round(2).head(3)
            svc: P(female)  logistic: P(female)
    person
    1                 0.43                  0.0
    2                 0.61                  1.0
    3                 0.58                  1.0
    """
    labels, blocks = fits[0].fold.labels, {}
    for columns, copies in Fits(fits).by_model().items():
        total, times = np.zeros((len(labels), len(columns.headings))), np.zeros((len(labels), 1))
        for fit in copies:
            total[fit.fold.predict] += fit.values
            times[fit.fold.predict] += 1
        blocks[columns] = total / np.where(times > 0, times, np.nan)
    return side_by_side(blocks, labels)


def fit_meta(
    meta: Model, oof: Data, y: Data, *, passthrough: Data = None, **fit_options: Any
) -> Model:
    """Step 5. Train a copy of the meta-model on the matrix's filled rows and their labels.

    `passthrough=X` gives it the original features too.

    >>> sl.fit_meta(SVC(C=0.025, kernel="linear"), oof, y).intercept_.round(4)
    array([0.0352])
    """
    check_model(meta)
    oof = oof if isinstance(oof, pd.DataFrame) else as_table(oof).set_axis(row_labels(oof, y))
    matrix, y = readable_by(meta, with_features(oof, passthrough)), one_per_row(y, oof)
    with blame("The meta-model failed on the out-of-fold matrix"):
        return fit_copy(meta, matrix, y, filled_rows(oof), **fit_options)


def refit(models: Any, X: Data, y: Data, **options: Any) -> Fits:
    """Step 6. Train one more copy of each model, on every row, to be used on new rows.

    >>> sl.refit(models, X, y, proba_of="female")
                                   trained on
    svc, the refit       1, 2, 3, 4, 5 and 6
    logistic, the refit  1, 2, 3, 4, 5 and 6
    """
    return out_of_fold(models, X, y, Folds([everyone(row_labels(X, y))]), **options)


def meta_features(fits: list[Fit], X_new: Data) -> pd.DataFrame:
    """Step 7. Turn new rows into the columns that the meta-model knows.

    Given the refits, each model has one copy. Given the fold fits, it takes their mean.

    >>> new_features = sl.meta_features(refitted, X_new)
    >>> meta.predict(new_features).tolist()
    ['male', 'female', 'male']
    """
    blocks = {
        columns: np.mean([fit.says(X_new) for fit in copies], axis=0)
        for columns, copies in Fits(fits).by_model().items()
    }
    return side_by_side(blocks, row_labels(X_new))


def meta_weights(meta: Model, oof: Data = None, y: Data = None) -> pd.Series | pd.DataFrame:
    """Step 8. Read what the meta-model learned: a weight for each column.

    A meta-model such as a forest has no weights. Pass `oof` and `y` as well, and you get each
    column's permutation importance.

    >>> sl.meta_weights(meta).round(4)
    svc: P(female)        -0.0259
    logistic: P(female)   -0.0505
    Name: weight (+ is toward male), dtype: float64
    """
    check_is_fitted(meta, msg="This %(name)s is not fitted yet. Pass what fit_meta returned.")
    if has_weights(meta):
        return coefficients(meta)
    if oof is None:
        raise ValueError(
            f"A {name_of(meta)} has no weights. "
            "meta_weights(meta, oof, y) gives each column's permutation importance."
        )
    return importances(meta, oof, y, filled_rows(oof))
