"""Nested cross-validation on a stack's own folds.

For outer fold i, the inner folds are the other folds cut down to i's training rows. The model
trained without folds i and j serves both of them, so 5 folds need only 10 more fits of each model.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn import config_context

from .. import steps
from ..checks.data import checked_y
from ..checks.models import ModelError
from ..engine.folds import Fold, Folds
from ..engine.jobs import run
from ..engine.models import is_frozen
from ..engine.records import Fit, Fits
from ..language import _, if_any, listed, paragraph
from ..saved import has_base_models
from ..stack import Stack
from .answers import Evaluation
from .spread import weights_table

MIN_ROWS = 10
FEW_ROWS = 30
MAX_FITS = 200  # of each model; 20 folds need 190


@dataclass(frozen=True)
class Nested:
    folds: list[Fold]  # the outer folds that were scored
    evaluations: list[Evaluation]
    weights: pd.DataFrame | None


def needs_test_rows(reason: str) -> ValueError:
    way_out = _(
        "Keep some test rows out of the training data, and call sl.compare(stack, X_test, y_test)."
    )
    return ValueError(paragraph(reason, way_out))


def cross_validate(stack: Stack) -> Nested:
    recipe = stack.recipe_
    plans, wanted = _plan(stack)
    y = checked_y(recipe.y, recipe.X)  # once, and not in every fit
    jobs = [
        partial(steps.fit_fold, model, recipe.X, y, fold, name=name, **recipe.options)
        for name, model in recipe.models
        for fold in wanted
    ]
    evaluations = []
    metas = {}
    gives_labels = recipe.new_rows == "fold_mean" and len(recipe.classes) > 0
    try:
        with config_context(skip_parameter_validation=True):  # the stack's own fit has done it
            shared = run(jobs, stack.n_jobs, stack.memory(), keep_models=gives_labels)
        by_key = {(fit.name, fit.fold.key): fit for fit in shared}
        for outer, inner in plans:
            copies = [
                (by_key[name, fold.key], fold) for name in dict(recipe.models) for fold in inner
            ]
            oof = steps.assemble(Fits(_part(fit, fold) for fit, fold in copies))
            meta = steps.fit_meta(recipe.meta, oof, recipe.y, outer=inner, **recipe.meta_options)
            metas[f"fold {outer.number}"] = meta
            if recipe.new_rows == "refit":  # the outer fold's own fit is the inner stack's refit
                fits = Fits(fit for fit in stack.fits_ if fit.fold is outer)
            else:
                fits = Fits(_part(fit, outer) for fit, fold in copies)
            matrix = steps.assemble(fits)
            evaluations.append(
                Evaluation.on_training_rows(stack, meta, matrix, outer.predict, fits, outer.train)
            )
    except ModelError as error:
        reason = _(
            "Nested folds leave fewer rows to train on, and then this happened. {error}",
            error=error,
        )
        raise needs_test_rows(reason) from error
    return Nested([outer for outer, inner in plans], evaluations, weights_table(stack, metas))


def notes(stack: Stack, scored: list[Fold]) -> list[str]:
    dropped = sorted({f.number for f in stack.folds_} - {f.number for f in scored})
    found = [
        if_any(
            "Fold {folds} is dropped from every row: too few rows are left to build a stack "
            "inside it.",
            "Folds {folds} are dropped from every row: too few rows are left to build a stack "
            "inside them.",
            len(dropped),
            folds=listed(dropped),
        )
    ]
    if (n := len(stack.oof_)) < FEW_ROWS:
        found.append(_("With only {n} rows, take this as a hint and not as a finding.", n=n))
    if not has_base_models(stack):
        found.append(
            _(
                "Only the meta-model is cross-validated here, on the saved matrix. That is nearly, "
                "but not fully, free of leakage, because the base models were not trained again."
            )
        )
    return list(filter(None, found))


def _plan(stack: Stack) -> tuple[list[tuple[Fold, Folds]], list[Fold]]:
    """Each outer fold with its inner folds, and one fold to fit for each set of training rows."""
    folds = stack.folds_
    recipe = stack.recipe_
    if stack.fits_.caption() or is_frozen(recipe.meta):
        raise needs_test_rows(
            _("With InSample or a frozen model, no training row is sure to be unseen.")
        )
    if (n := len(recipe.y)) < MIN_ROWS:
        raise needs_test_rows(
            _("{n} rows are too few to score; it takes {least}.", n=n, least=MIN_ROWS)
        )
    fitted = {fold.key for fold in folds}
    codes = pd.factorize(recipe.y)[0]
    plans = []
    wanted: dict[bytes, Fold] = {}
    for repeat in folds.repeats():
        for outer in repeat:
            inner = repeat.within(outer.train)
            if not inner:
                continue
            training_sets = [inner.predicted, *(fold.train for fold in inner)]
            if len(recipe.classes) and any(np.ptp(codes[rows]) == 0 for rows in training_sets):
                continue  # some model would have only one class to learn
            plans.append((outer, inner))
            for fold in inner:
                rows = [wanted.get(fold.key, fold).predict, fold.predict]
                if recipe.new_rows == "fold_mean":
                    rows.append(outer.predict)
                wanted[fold.key] = replace(fold, predict=np.unique(np.concatenate(rows)))
            if max(len(folds), len(wanted.keys() - fitted)) > MAX_FITS:
                raise needs_test_rows(
                    _(
                        "Nesting {n} folds takes more than the limit of {most} fits of each "
                        "model: the count grows with the square of the folds.",
                        n=len(folds),
                        most=MAX_FITS,
                    )
                )
    if len(plans) < 2:
        raise needs_test_rows(
            _("With two folds, one holdout or tiny folds, too few rows are unseen by both levels.")
        )
    return plans, list(wanted.values())


def _part(fit: Fit, fold: Fold) -> Fit:
    return replace(fit, fold=fold, values=fit.values[fit.fold.predict.searchsorted(fold.predict)])
