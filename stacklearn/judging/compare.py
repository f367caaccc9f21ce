"""Each base model, their plain average and the stack, on the same unseen rows."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .. import steps
from ..checks.data import checked_target, one_per_row
from ..checks.folds import check_level_is_kept
from ..checks.unseen import count_seen
from ..engine.display import table_html
from ..engine.formatting import figure
from ..engine.memory import Memory, once
from ..engine.records import Fits
from ..engine.rows import Data, plain_index, row_labels
from ..engine.structure import declared_structure
from ..language import _, listed, paragraph, refusal
from ..saved import has_base_models
from ..stack import Stack, check_fitted_stack
from . import margins, nested, spread
from .answers import (
    ALL_ROWS,
    Evaluation,
    all_answers,
    base_answer,
    constant_answer,
    own_labels,
    row_name,
)  # fmt: skip
from .metrics import ERROR_RATE, Metric, Scorer, default_loss, log_loss
from .verdict import Scores, best_model, choose_rival, verdict


class Comparison(pd.DataFrame):
    """A DataFrame of scores that also carries a verdict. The first column is the main score."""

    _metadata = [
        "verdict", "best", "outcome", "higher_is_better", "notes", "worst_rows", "fold_scores",
        "weights",
    ]  # fmt: skip
    verdict: str
    best: str  # the best single model, as the training rows would choose it
    outcome: str  # against that model: "wins", "loses" or "unclear"
    higher_is_better: bool
    worst_rows: pd.DataFrame  # the rows that make most of the stack's error
    notes: list[str]
    fold_scores: pd.DataFrame  # the main score on each outer fold, or on the test rows
    weights: pd.DataFrame | None = None  # learned again with a part of the rows left out

    def _words(self) -> str:
        return paragraph(self.verdict, *self.notes)

    def __repr__(self) -> str:
        return f"{self._words()}\n{self.to_string(float_format=figure, na_rep='')}"

    def _repr_html_(self) -> str:
        return table_html(self.map(figure, na_action="ignore"), self._words())


def compare(
    stack: Stack, X_test: Data = None, y_test: Data = None, *,
    scoring: Any = None, groups: Data = None,
) -> Comparison:  # fmt: skip
    """Did stacking help? Scores each base model, their plain average and the stack.

    stack: a fitted stack.
    X_test, y_test: rows that it never trained on. Without them, nested cross-validation is used.
    scoring: a scikit-learn metric, a scorer, or a scorer's name. The default is MSE
        for numbers and log loss for classes, or the error rate if a row has no probabilities.
    groups: the test rows' groups. Rows of one group are not independent evidence.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> penguins = sl.datasets.penguins()
    >>> stack = sl.StackClassifier([("tree", DecisionTreeClassifier())]).fit(penguins.X, penguins.y)
    >>> list(sl.compare(stack).index)
    ['tree', 'average', 'stack']
    """
    check_fitted_stack(stack)
    if (X_test is None) != (y_test is None):
        raise refusal("Give both X_test and y_test, or neither.")
    if X_test is None and groups is not None:
        raise refusal("Here, groups are those of the test rows. Give the training rows' to fit.")
    recipe = stack.recipe_
    scorer = None if scoring is None else Scorer(scoring, recipe)
    if X_test is not None:
        if groups is None:
            check_level_is_kept(X_test, y_test)
        rows = evaluate_on_test_rows(stack, X_test, y_test, scorer)
        table = compare_on(stack, rows, scorer, groups)
        table.weights = spread.without_each_part(stack)
        return table

    result = recipe.once("nested", lambda: nested.cross_validate(stack))
    metric = scorer or default_loss(result.evaluations[0], recipe.classes)
    by_fold = _score_table(result.evaluations, metric)
    by_fold.index = pd.Index([f"fold {fold.number}" for fold in result.folds])
    uncertainty = margins.over_folds(by_fold, result.folds)
    scores = Scores(by_fold.mean(), metric, uncertainty, not len(recipe.classes))
    best = best_model(stack, scores.values, metric)
    table = _comparison(stack, result.evaluations, by_fold, scores, best)
    table.notes += nested.notes(stack, result.folds)
    table.weights = result.weights
    return table


def compare_on(
    stack: Stack, rows: Evaluation, scorer: Scorer | None = None, groups: Data = None
) -> Comparison:
    """`compare`, for test rows that are already predicted. It leaves `weights` out."""
    recipe = stack.recipe_
    n = len(rows.y)
    test = declared_structure(pd.Series(rows.y, rows.labels))
    if groups is not None:
        test = replace(test, groups=one_per_row(groups, rows.X, "groups"))
    train = replace(declared_structure(stack.oof_), groups=stack.folds_.groups)
    leak = margins.why_not_independent(train, test)
    if test.time is None and stack.folds_.time_ordered:
        test = replace(test, time=np.arange(n))

    loss = default_loss(rows, recipe.classes)
    metric = scorer or loss
    by_fold = _score_table([rows], metric).set_axis(["test rows"])
    uncertainty = margins.over_test_rows(rows, test, evaluate_on_matrix(stack, False), metric, loss)
    scores = Scores(by_fold.mean(), metric, uncertainty, not len(recipe.classes))
    best, about_best = choose_rival(stack, scores, errors_on_matrix(stack, scorer), bool(leak))
    table = _comparison(stack, [rows], by_fold, scores, best, leak or margins.why_too_few(n, test))
    if about_best:
        table.notes.append(about_best)
    if rows.n_seen > 0.05 * n:
        table.notes.append(
            _(
                "{seen:,} of the {n:,} test rows are duplicates of training rows, which makes "
                "every score look too good.",
                seen=rows.n_seen,
                n=n,
            )
        )
    return table


def _score_table(evaluations: list[Evaluation], metric: Metric) -> pd.DataFrame:
    """A row for each set of rows, and a column for each answer."""
    table = pd.DataFrame(
        {name: metric(answer, rows) for name, answer in rows.with_constant.items()}
        for rows in evaluations
    )
    if isinstance(metric, Scorer) and table[list(evaluations[0].answers)].isna().any(axis=None):
        raise refusal(
            "The score {name!r} is not defined on so few rows at a time. Choose another, or score "
            "more rows with fewer folds or a test set.",
            name=metric.name,
        )
    return table


def _comparison(
    stack: Stack, evaluations: list[Evaluation], by_fold: pd.DataFrame, scores: Scores, best: str,
    obstacle: str = "",
) -> Comparison:  # fmt: skip
    """obstacle: why these rows cannot give a verdict, if they cannot."""
    classes = stack.recipe_.classes
    metric = scores.metric
    names = list(evaluations[0].answers)
    y = np.concatenate([rows.y for rows in evaluations])
    second = scores.uncertainty.spread
    columns = {metric.name: scores.values, second.name: second}
    if len(classes):
        columns.setdefault("accuracy", 1 - _score_table(evaluations, ERROR_RATE).mean())
    if len(classes) and "log loss" not in columns:
        losses = _score_table(evaluations, log_loss(classes)).mean()
        if losses[names].notna().any():
            columns["log loss"] = losses
    table = Comparison(columns, names)
    table.best = best
    table.higher_is_better = metric.direction > 0
    table.fold_scores = by_fold[names]
    obstacle = obstacle or margins.why_too_rare(y, classes)
    table.outcome, table.verdict = verdict(stack, evaluations, scores, best, obstacle)

    table.worst_rows = _worst_rows(evaluations, classes)
    table.notes = list(filter(None, [stack.cautions(), stack.folds_.about_copies()]))
    if isinstance(metric, Scorer) and metric.positive is not None:
        table.notes.append(
            _("The score takes {label!r} as the positive class.", label=metric.positive)
        )
    if (share := table.worst_rows["share of error"].iloc[0]) >= max(0.2, 10 / len(y)):
        table.notes.append(
            _(
                "Row {row} alone makes {share:.0%} of the stack’s error: look at it in "
                ".worst_rows.",
                row=table.worst_rows.index[0],
                share=share,
            )
        )
    return table


def _worst_rows(evaluations: list[Evaluation], classes: np.ndarray) -> pd.DataFrame:
    loss = default_loss(evaluations[0], classes)
    y = np.concatenate([rows.y for rows in evaluations])
    predicted = np.concatenate([rows.answers["stack"].predicted for rows in evaluations])
    errors = np.concatenate([loss.per_row(rows.answers["stack"], rows.y) for rows in evaluations])
    if evaluations[0].sample_weight is not None:
        errors *= np.hstack([rows.sample_weight for rows in evaluations])  # type: ignore[misc]
    labels = evaluations[0].labels.append([rows.labels for rows in evaluations[1:]])
    worst = np.argsort(-errors, kind="stable")[:5]
    shares = errors[worst] / (errors.sum() or 1)
    table = {"truth": y[worst], "stack": predicted[worst], "share of error": shares}
    return pd.DataFrame(table, plain_index(labels[worst]))


def evaluate_on_matrix(stack: Stack, with_labels: bool = True) -> Evaluation:
    """The answers on the stack's own matrix. For the meta-model, these are its training rows."""
    fits = stack.fits_ if with_labels else None
    rows = stack.folds_.predicted
    work = partial(
        Evaluation.on_training_rows, stack, stack.final_estimator_, stack.oof_, rows, fits
    )
    return stack.recipe_.once(("on the matrix", with_labels), work)


def errors_on_matrix(stack: Stack, scorer: Scorer | None = None) -> pd.Series:
    """Each model's main score on the stack's own matrix. The Series has the score's name."""
    rows = evaluate_on_matrix(stack, with_labels=False)
    metric = scorer or default_loss(rows, stack.recipe_.classes)
    if scorer or metric is ERROR_RATE:
        rows = evaluate_on_matrix(stack)
    scores = {name: metric(answer, rows) for name, answer in rows.answers.items()}
    return pd.Series(scores, name=metric.title)


def evaluate_on_test_rows(
    stack: Stack, X_test: Data, y_test: Data, scorer: Scorer | None = None,
    memory: Memory | None = None,
) -> Evaluation:  # fmt: skip
    """The answers on test rows. Base models answer as they do inside the stack.

    memory: serves stacks that have the same training rows, models and test rows.
    """
    memory = {} if memory is None else memory
    recipe = stack.recipe_
    classes = recipe.classes
    y = checked_target(y_test, X_test, bool(len(classes)), "y_test")
    if len(classes) and not pd.Series(y).isin(classes).any():
        raise refusal(
            "y_test holds {given}, but the stack knows {classes}. Write the labels in the same "
            "way as in y.",
            given=listed(pd.unique(y)),
            classes=listed(classes),
        )
    stack.check_new_data(X_test)
    n_seen = once(memory, "seen", partial(count_seen, recipe.X, recipe.y, X_test, y))

    def predict(fits: Fits) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        return steps.meta_features(fits, X_test), own_labels(fits, X_test, new_rows=True)

    blocks = []
    labels: dict[str, np.ndarray] = {}
    for columns, fits in stack.final_fits_.by_model().items():
        key = (columns.name, *(fit.fold.key for fit in fits))
        block, own = once(memory, key, partial(predict, Fits(fits)))
        blocks.append(block)
        labels |= own
    answers = all_answers(stack, stack.final_estimator_, pd.concat(blocks, axis=1), X_test, labels)
    constant = constant_answer(recipe, slice(None), len(y))
    rows = Evaluation(X_test, y, None, answers, row_labels(X_test, y_test), constant, n_seen)
    if not stack.folds_.holdout or not has_base_models(stack):
        return rows

    # Without a stack, the holdout rows could have trained a model. That model is the fair rival.
    metric = scorer or default_loss(rows, classes)
    best = best_model(stack, errors_on_matrix(stack, scorer), metric)
    models = [(name, model) for name, model in recipe.models if row_name(name) == best]
    options: dict[str, Any] = recipe.options | {"memory": stack.memory(), "outer": stack.folds_}
    refits = steps.refit(models, recipe.X, recipe.y, **options)
    block, own = predict(refits)
    rival = base_answer(refits[0].columns, block.to_numpy(), classes, own)
    return replace(rows, answers=answers | {best + ALL_ROWS: rival})
