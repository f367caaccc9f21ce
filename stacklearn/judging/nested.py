"""Nested cross-validation on a stack's own folds.

For outer fold i, the inner folds are the other folds cut down to i's training rows. The model
trained without folds i and j serves both of them, so 5 folds need only 10 more fits of each model.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..engine import steps
from ..engine.folds import Fold, Folds
from ..engine.jobs import fit_all
from ..engine.models import ModelError
from ..engine.records import Fit
from ..engine.rows import listed
from ..engine.stack import Stack
from .answers import Trial
from .spread import weights_table

MIN_ROWS, FEW_ROWS = 10, 30
MAX_FITS = 200  # of each model; 20 folds need 190


@dataclass(frozen=True)
class Nested:
    folds: list[Fold]  # the outer folds that were scored
    trials: list[Trial]
    weights: pd.DataFrame | None
    notes: list[str]


def needs_test_rows(reason: str) -> ValueError:
    return ValueError(
        f"{reason} Keep some test rows out of the training data, and call "
        "sl.compare(stack, X_test, y_test)."
    )


def cross_validate(stack: Stack) -> Nested:
    recipe = stack.recipe_
    plans, wanted, notes = _plan(stack)
    known = {(fit.name, fit.fold.key): fit for fit in stack.fits_}
    pairs = [(name, model, fold) for name, model in recipe.models for fold in wanted]
    options = recipe.column_options | recipe.fit_options(stack.folds_)
    trials, metas = [], {}
    try:
        shared = fit_all(_values_only, pairs, recipe.X, recipe.y, stack.n_jobs, known, **options)
        by_key = {(fit.name, fit.fold.key): fit for fit in shared}
        for outer, inner in plans:
            copies = [(by_key[name, fold.key], fold) for name, _ in recipe.models for fold in inner]
            oof = steps.assemble([_part(fit, fold) for fit, fold in copies])
            meta = metas[outer.title] = recipe.fit_meta(oof, inner)
            if recipe.new_rows == "refit":  # the outer fold's own fit is the inner stack's refit
                unseen = [fit for fit in stack.fits_ if fit.fold is outer]
            else:
                unseen = [_part(fit, outer) for fit, _ in copies]
            matrix = steps.assemble(unseen)
            trials.append(Trial.on_training_rows(recipe, meta, matrix, outer.predict))
    except ModelError as error:
        reason = f"Nested folds leave fewer rows to train on, and then this happened. {error}\n"
        raise needs_test_rows(reason) from error
    return Nested([outer for outer, _ in plans], trials, weights_table(stack, metas), notes)


def _plan(stack: Stack) -> tuple[list[tuple[Fold, Folds]], list[Fold], list[str]]:
    """Each outer fold with its inner folds, and one fold to fit for each set of training rows."""
    folds, recipe = stack.folds_, stack.recipe_
    if folds.in_sample:
        raise needs_test_rows("With InSample every row was trained on, so none can give a score.")
    if all(len(repeat) < 3 for repeat in folds.repeats()):
        kind = "two folds" if len(folds.repeats()[0]) == 2 else "one holdout at a time"
        raise needs_test_rows(f"With {kind}, no rows are unseen by both levels of the stack.")
    if len(recipe.y) < MIN_ROWS:
        raise needs_test_rows(f"{len(recipe.y)} rows are too few to score; it takes {MIN_ROWS}.")
    fitted = {fold.key for fold in folds}
    codes = pd.factorize(recipe.y)[0]
    plans, dropped, wanted = [], [], dict[bytes, Fold]()
    for repeat in folds.repeats():
        for outer in repeat:
            inner = repeat.within(outer.train)
            learners = [fold.train for fold in inner] + [inner.predicted] if inner else []
            if not inner or (len(recipe.classes) and any(np.ptp(codes[r]) == 0 for r in learners)):
                dropped.append(outer.number)
                continue
            plans.append((outer, inner))
            for fold in inner:
                rows = [wanted.get(fold.key, fold).predict, fold.predict]
                rows += [outer.predict] if recipe.new_rows == "fold_mean" else []
                wanted[fold.key] = replace(fold, predict=np.unique(np.concatenate(rows)))
            if max(len(folds), len(wanted.keys() - fitted)) > MAX_FITS:
                raise needs_test_rows(
                    f"Nesting {len(folds)} folds takes more than the limit of {MAX_FITS} fits of "
                    "each model: the count grows with the square of the folds."
                )
    why = "too few rows are left to build a stack inside it"
    if len(plans) < 2:
        raise needs_test_rows(f"Fewer than two folds can be scored: in each other one, {why}.")
    notes = [f"Fold {listed(dropped)} is dropped from every row: {why}."] if dropped else []
    if len(recipe.y) < FEW_ROWS:
        notes.append(f"With only {len(recipe.y)} rows, take this as a hint and not as a finding.")
    return plans, list(wanted.values()), notes


def _values_only(*args: Any, **options: Any) -> Fit:
    return replace(steps.fit_fold(*args, **options), model=None)  # 190 forests would fill memory


def _part(fit: Fit, fold: Fold) -> Fit:
    return replace(fit, fold=fold, values=fit.values[fit.fold.predict.searchsorted(fold.predict)])
