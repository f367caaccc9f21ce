"""Each base model, their plain average and the stack, on the same unseen rows."""

from dataclasses import replace
from typing import Any

import joblib
import numpy as np
import pandas as pd

from .. import steps
from ..engine.display import table_html
from ..engine.folds import LEAK
from ..engine.rows import Data
from ..guards.data import checked_target
from ..language import N_, _, listed, paragraph, refusal
from ..stack import Stack, check_fitted_stack
from . import nested, spread
from .answers import Trial, all_answers, base_answer, row_name
from .metrics import ERROR_RATE, Loss, Scorer, default_loss, log_loss
from .verdict import figure, margin_over_folds, margin_over_rows, noise_over_rows, verdict


class Comparison(pd.DataFrame):
    """A DataFrame of scores that also carries a verdict. The first column is the main score."""

    _metadata = ["verdict", "notes", "fold_scores", "weights"]
    verdict: str
    notes: list[str]
    fold_scores: pd.DataFrame  # the main score on each outer fold, or on the test rows
    weights: pd.DataFrame | None  # the weights, learned again with a part of the rows left out

    def _words(self) -> str:
        return paragraph(self.verdict, *self.notes)

    def __repr__(self) -> str:
        return f"{self._words()}\n{self.to_string(float_format=figure, na_rep='')}"

    def _repr_html_(self) -> str:
        return table_html(self.map(figure, na_action="ignore"), self._words())


def compare(
    stack: Stack, X_test: Data = None, y_test: Data = None, *, scoring: Any = None
) -> Comparison:
    """Did stacking help? Scores each base model, their plain average and the stack.

    stack: a fitted stack.
    X_test, y_test: rows that it never trained on. Without them, nested cross-validation is used.
    scoring: a scikit-learn scorer or its name, for which higher is better. The default is MSE
        for numbers and log loss for classes, or the error rate if a row has no probabilities.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> penguins = sl.datasets.penguins()
    >>> stack = sl.StackClassifier([("tree", DecisionTreeClassifier())]).fit(penguins.X, penguins.y)
    >>> list(sl.compare(stack).index)
    ['tree', 'average', 'stack']
    """
    check_fitted_stack(stack)
    if (X_test is None) != (y_test is None):
        raise refusal("Give both X_test and y_test, or neither.")
    scorer = None if scoring is None else Scorer(scoring, stack.recipe_.classes)
    if X_test is not None:
        return compare_on(stack, unseen_trial(stack, X_test, y_test, scorer), scorer)

    result = stack.recipe_.once("nested", lambda: nested.cross_validate(stack))
    metric = scorer or default_loss(result.trials[0], stack.recipe_.classes)
    scores = score_table(result.trials, metric).set_axis(
        [f"fold {fold.number}" for fold in result.folds]
    )
    table = _table(stack, result.trials, metric, scores, {N_("spread over folds"): scores.std()})
    table.verdict = verdict(
        scores.mean(),
        metric,
        lambda rival: margin_over_folds(scores["stack"] - scores[rival], result.folds),
    )
    table.notes, table.weights = nested.notes(stack, result.folds), result.weights
    return table


def compare_on(stack: Stack, trial: Trial, scorer: Scorer | None = None) -> Comparison:
    metric = scorer or default_loss(trial, stack.recipe_.classes)
    scores, noise = (
        score_table([trial], metric).set_axis(["test rows"]),
        noise_over_rows(trial, metric),
    )
    table = _table(stack, [trial], metric, scores, {N_("standard error"): noise.std()})
    table.verdict = verdict(
        scores.mean(),
        metric,
        lambda rival: margin_over_rows(noise["stack"] - noise[rival], len(trial.y)),
    )
    table.notes = [_(LEAK)] if stack.folds_.in_sample else []
    table.weights = stack.recipe_.once("spread", lambda: spread.without_each_part(stack))
    return table


def score_table(trials: list[Trial], metric: Loss | Scorer) -> pd.DataFrame:
    """A row for each trial and a column for each answer."""
    return pd.DataFrame([{name: metric(a, t) for name, a in t.answers.items()} for t in trials])


def _table(
    stack: Stack, trials: list[Trial], metric: Loss | Scorer, scores: pd.DataFrame, noise: dict
) -> Comparison:
    if scores.isna().any(axis=None):
        raise refusal(
            "The score {name!r} is not defined on so few rows at a time. Choose another, or score "
            "more rows with fewer folds or a test set.",
            name=metric.name,
        )
    columns = {metric.name: scores.mean(), **noise}
    if len(classes := stack.recipe_.classes):
        columns.setdefault("accuracy", 1 - score_table(trials, ERROR_RATE).mean())
        if (losses := score_table(trials, log_loss(classes)).mean()).notna().any():
            columns.setdefault("log loss", losses)
    table = Comparison(columns)
    table.fold_scores = scores
    return table


def own_trial(stack: Stack) -> Trial:
    """Everyone's answers on the stack's own matrix: what they claim, not what they deliver."""
    rows = stack.folds_.predicted
    return Trial.on_training_rows(stack, stack.final_estimator_, stack.oof_, rows)


def claimed(stack: Stack) -> pd.Series:
    """Everyone's main score on the stack's own matrix. The Series has the score's name."""
    trial = own_trial(stack)
    loss = default_loss(trial, stack.recipe_.classes)
    return score_table([trial], loss).iloc[0].rename(loss.title)


def unseen_trial(stack: Stack, X_test: Data, y_test: Data, scorer: Scorer | None = None) -> Trial:
    """Everyone's answers on test rows. Base models answer as they do inside the stack."""
    recipe, classes = stack.recipe_, stack.recipe_.classes
    y = checked_target(y_test, X_test, bool(len(classes)), "y_test")
    if len(classes) and not pd.Series(y).isin(classes).any():
        raise refusal(
            "y_test holds {given}, but the stack knows {classes}. Write the labels in the same "
            "way as in y.",
            given=listed(pd.unique(y)),
            classes=listed(classes),
        )
    matrix = stack.base_columns(X_test)
    _check_unseen(recipe.X, recipe.y, X_test, y)
    trial = Trial(X_test, y, None, all_answers(stack, stack.final_estimator_, matrix, X_test))
    if not stack.folds_.holdout:
        return trial
    # Without a stack, the holdout rows could have trained a model. That model is the fair rival.
    own = own_trial(stack)
    metric = scorer or default_loss(own, classes)
    name, model = max(
        recipe.models, key=lambda pair: metric.better * metric(own.answers[row_name(pair[0])], own)
    )
    options = recipe.options | {"memory": recipe.memory, "outer": stack.folds_}
    whole = steps.refit([(name, model)], recipe.X, recipe.y, **options)
    rival = base_answer(whole[0].columns, steps.meta_features(whole, X_test).to_numpy(), classes)
    return replace(trial, answers=trial.answers | {f"{name}, trained on all rows": rival})


def _check_unseen(X: Data, y: np.ndarray, X_test: Data, y_test: np.ndarray) -> None:
    """Real data has the odd twin, so only a test set that is mostly training rows is refused."""
    if isinstance(X, pd.DataFrame) and isinstance(X_test, pd.DataFrame) and X.index.is_unique:
        at = X.index.get_indexer(X_test.index)
        known = at >= 0
        seen = known.mean() > 0.5 and np.array_equal(y[at[known]], y_test[known])
        seen = seen and X.take(at[known]).equals(X_test[known])
    else:
        seen = np.array_equal(y, y_test) and joblib.hash(X) == joblib.hash(X_test)
    if seen:
        raise refusal(
            "These test rows are rows that the stack was trained on, so every score would be too "
            "good. Use rows that were kept out of fit, or call sl.compare(stack) with no test rows."
        )
