"""Stacking in eight steps. StackClassifier and StackRegressor run this very code.

    folds = make_folds(X, y)                     # 1. which rows train, and which are predicted
    fit = fit_fold(model, X, y, folds[0])        # 2. one model, on one fold
    fits = out_of_fold(models, X, y, folds)      # 3. every model, on every fold
    oof = assemble(fits)                         # 4. their predictions: a column for each model
    meta = fit_meta(LinearRegression(), oof, y)  # 5. one more model learns to combine the columns
    refits = refit(models, X, y)                 # 6. each model again, on all the rows
    meta.predict(meta_features(refits, X_new))   # 7. new rows go through both levels
    meta_weights(meta)                           # 8. the weight that each column gets

Here `models` is [(name, model), ...]. For classes, the meta-model is a classifier, such as
LogisticRegression(). The meta-model must learn from predictions like those that new rows will get.
So each row is predicted by a copy of a model that never trained on it: an out-of-fold (OOF)
prediction.

A function named check_... refuses bad input, and one named checked_... also returns the input in
its standard form. You can skip both on a first reading. Four more things are defined elsewhere:

    take(X, rows)   X[rows], for any kind of table
    Fold            a record of two arrays of row positions: `train`, and those to `predict`
    Columns         a record of what one model's columns hold, such as "svc: P(male)"
    Fit             a record of a fitted `model`, its `fold`, its `columns` and their `values`
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .checks.data import check_new_rows, check_rows, checked_weights, checked_y, one_per_row
from .checks.folds import (
    as_folds,
    check_folds,
    checked_cv,
    checked_fold,
    checked_folds,
    checked_structure,
)
from .checks.models import (
    check_base_model,
    check_has_weights,
    check_meta_input,
    check_meta_model,
    checked_fits,
    checked_models,
    naming_the_failure,
)
from .checks.predictions import checked_predictions
from .engine.columns import Columns, side_by_side, with_features
from .engine.folds import Fold, Folds, training_only
from .engine.jobs import run
from .engine.memory import Memory
from .engine.models import name_of, readable_by, weight_keywords
from .engine.records import Fit, Fits
from .engine.rows import (
    Data,
    Model,
    as_table,
    count,
    filled_rows,
    looks_like_classes,
    own_rows,
    row_labels,
    take,
)
from .engine.splitting import set_inner_folds, split
from .engine.structure import declared_structure
from .engine.weights import coefficients, has_weights, importances


def make_folds(
    X: Data, y: Data, cv: Any = None, groups: Data = None, *,
    classes: bool | None = None, random_state: Any = 0,
) -> Folds:  # fmt: skip
    """Step 1. Decide, for each fold, which rows train and which are predicted.

    X, y: the features and the target.
    cv: a number of shuffled folds (default 5), a splitter, or a list of (train, predict) pairs.
    groups: each row's group. A group stays on one side of every fold.
    classes: True if y holds classes, which the folds then stratify. Left out, it is guessed.
    random_state: the seed of the shuffle.
    """
    structure = checked_structure(X, y, cv, groups)  # any groups, time order or duplicate rows
    index = row_labels(X, y)
    y = one_per_row(y, X)
    if classes is None:
        classes = looks_like_classes(y)
    cv = checked_cv(cv, X, y, structure.groups, classes)

    pairs = split(X, y, cv, structure, classes, random_state)  # by default, 5 shuffled folds
    folds = as_folds(pairs, index).with_structure(structure, X)
    check_folds(folds, y, classes)
    return folds


def fit_fold(
    model: Model, X: Data, y: Data, fold: Fold, *,
    name: str = "", stack_method: str = "auto", proba_of: Any = None, sample_weight: Data = None,
) -> Fit:  # fmt: skip
    """Step 2. Train a copy of the model on one side of a fold, and predict the other side.

    model, X, y, fold: a base model, all the rows, and one fold from step 1.
    name: what to call the model's column.
    stack_method: which method of a classifier to call. "auto" takes the first that it has of
        predict_proba, decision_function and predict.
    proba_of: which of two classes the column is about (default: the second).
    sample_weight: how much each row counts in training.
    """
    fold = checked_fold(fold, X, y)
    y = checked_y(y, X)  # an array, so that y[2] is the third row, whatever the rows are called
    sample_weight = checked_weights(sample_weight, X)
    name = name or name_of(model)
    check_base_model(model, name, y, stack_method, proba_of, sample_weight)

    with naming_the_failure("fit", name, fold):
        fitted = clone(model)  # the same settings, and nothing learned yet
        set_inner_folds(fitted, y, fold)  # if it has a cv, that keeps to the groups or time
        weights = weight_keywords(fitted, sample_weight, fold.train)
        fitted.fit(take(X, fold.train), y[fold.train], **weights)

        columns = Columns.of(name, fitted, y, stack_method, proba_of)
        values = predictions(fitted, take(X, fold.predict), columns)
    feature_names = X.columns if isinstance(X, pd.DataFrame) else None
    return Fit(fitted, fold, columns, values, feature_names)


def predictions(model: Model, X: Data, columns: Columns) -> np.ndarray:
    """A fitted base model's predictions for some rows, as its columns of the matrix."""
    if count(X) == 0:  # the refit of step 6 has no rows to predict
        return np.empty((0, len(columns.headings)))
    with naming_the_failure("predict", columns.name):
        if columns.method == "predict_proba":
            values = model.predict_proba(X)
        elif columns.method == "decision_function":
            values = model.decision_function(X)
        else:
            values = model.predict(X)
        values = checked_predictions(values, model, columns.method, X, columns.classes)
    return columns.keep(values)  # with two classes, one probability: the other is 1 - p


def out_of_fold(
    models: Any, X: Data, y: Data, folds: Folds, *,
    stack_method: str = "auto", proba_of: Any = None, sample_weight: Data = None,
    n_jobs: int | None = None, memory: Memory | None = None,
) -> Fits:  # fmt: skip
    """Step 3. Do step 2 for every model on every fold.

    models: a list of (name, model), or one model.
    X, y, folds: all the rows, and the folds from step 1.
    stack_method, proba_of, sample_weight: these go to `fit_fold`.
    n_jobs: how many cores to use.
    memory: a dict that keeps the fits, so that a model is not fitted twice on the same rows.
    """
    models = checked_models(models)
    folds = checked_folds(folds, X, y)
    y = checked_y(y, X)
    sample_weight = checked_weights(sample_weight, X)
    for name, model in models:  # before the first fit, which may be slow
        check_base_model(model, name, y, stack_method, proba_of, sample_weight)

    options = {"stack_method": stack_method, "proba_of": proba_of, "sample_weight": sample_weight}
    jobs = [
        partial(fit_fold, model, X, y, fold, name=name, **options)
        for name, model in models
        for fold in folds
    ]
    return run(jobs, n_jobs, memory)  # [job() for job in jobs], on several cores if asked


def assemble(fits: Fits) -> pd.DataFrame:
    """Step 4. Put each prediction in its row and its model's column: the OOF matrix.

    fits: those of step 3. A row that no fold predicts stays NaN; several folds give their mean.
    """
    fits = checked_fits(fits)
    index = fits[0].fold.labels
    blocks = {}
    for columns, model_fits in fits.by_model().items():
        total = np.zeros((len(index), len(columns.headings)))
        times_predicted = np.zeros((len(index), 1))
        for fit in model_fits:
            total[fit.fold.predict] += fit.values
            times_predicted[fit.fold.predict] += 1
        blocks[columns] = total / np.where(times_predicted > 0, times_predicted, np.nan)
    return side_by_side(blocks, index)


def fit_meta(
    meta: Model, oof: Data, y: Data, *,
    passthrough: Data = None, sample_weight: Data = None, outer: Folds | None = None,
) -> Model:  # fmt: skip
    """Step 5. Train a copy of the meta-model, with the matrix as its features.

    meta, oof, y: the meta-model, the matrix from step 4, and the target.
    passthrough: the table X, to give the meta-model the features too, after the matrix's columns.
    sample_weight: how much each row counts in training.
    outer: the folds of step 1. A model with a cv of its own then keeps their groups or time order.
    """
    check_rows(oof)
    index = row_labels(oof, y)
    structure = outer.structure if outer else declared_structure(oof, y)  # any groups or times
    y = one_per_row(y, oof)
    sample_weight = checked_weights(sample_weight, oof)
    check_meta_model(meta, "meta", sample_weight)
    check_meta_input(meta, y, passthrough)
    if not isinstance(oof, pd.DataFrame):
        oof = as_table(oof).set_axis(index)

    with naming_the_failure("fit the meta-model"):
        rows = filled_rows(oof)  # those that some fold predicted
        fitted = clone(meta)
        set_inner_folds(fitted, y, training_only(rows, index, structure))
        matrix = readable_by(fitted, with_features(oof, passthrough))  # as a rule, oof itself
        fitted.fit(take(matrix, rows), y[rows], **weight_keywords(fitted, sample_weight, rows))
    return fitted


def refit(
    models: Any, X: Data, y: Data, *,
    stack_method: str = "auto", proba_of: Any = None, sample_weight: Data = None,
    n_jobs: int | None = None, memory: Memory | None = None, outer: Folds | None = None,
) -> Fits:  # fmt: skip
    """Step 6. Train one more copy of each model, on every row, to be used on new rows.

    models, X, y, stack_method, proba_of, sample_weight, n_jobs, memory: as in `out_of_fold`.
    outer: as in `fit_meta`.
    """
    check_rows(X)
    structure = outer.structure if outer else declared_structure(X, y)
    fold = training_only(np.arange(count(X)), row_labels(X, y), structure)
    options = {"stack_method": stack_method, "proba_of": proba_of, "sample_weight": sample_weight}
    # Step 3's loop serves here too, with one fold that trains on every row and predicts none.
    return out_of_fold(models, X, y, Folds([fold]), n_jobs=n_jobs, memory=memory, **options)


def meta_features(fits: Fits, X_new: Data) -> pd.DataFrame:
    """Step 7. Turn new rows into the matrix's columns. `meta.predict` on these is the answer.

    If the meta-model was given the features too, put those of X_new after these columns.

    fits: the refits of step 6, or the fits of step 3 to average each model's copies.
    X_new: the new rows, with the same features as X.
    """
    fits = checked_fits(fits)
    check_new_rows(X_new, fits)
    blocks = {}
    for columns, model_fits in fits.by_model().items():
        # Each model gets rows of its own, because some scale their input in place.
        values = [predictions(fit.model, own_rows(X_new), columns) for fit in model_fits]
        blocks[columns] = np.mean(values, axis=0)
    return side_by_side(blocks, row_labels(X_new))


def meta_weights(meta: Model, oof: Data = None, y: Data = None) -> pd.Series | pd.DataFrame:
    """Step 8. Read the weights that the meta-model learned.

    meta: the fitted meta-model from step 5.
    oof, y: for a meta-model with no weights, such as a forest, to get permutation importances.
    """
    check_has_weights(meta, oof)
    if has_weights(meta):
        return coefficients(meta)
    return importances(meta, oof, one_per_row(y, oof))
