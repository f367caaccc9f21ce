"""Is a difference real, or within the noise? And the answer in plain words."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..engine.folds import Fold
from ..engine.rows import take
from .answers import Trial
from .metrics import Loss, Scorer
from .nested import MIN_ROWS

RESAMPLES = 200


def margin_over_folds(differences: pd.Series, folds: list[Fold]) -> float:
    """Half of a 95% interval, by Nadeau and Bengio's (2003) corrected t-test.

    Folds share most of their training rows, so their scores agree more than new data would.
    """
    overlap = np.mean([len(fold.predict) / len(fold.train) for fold in folds])
    variance = differences.var() * (1 / len(folds) + overlap)
    return float(stdtrit(len(folds) - 1, 0.975) * np.sqrt(variance))


def noise_over_rows(trial: Trial, metric: Loss | Scorer) -> pd.DataFrame:
    """A column for each answer. The standard deviation of a column is its score's standard error,
    and that of one column minus another is the standard error of their paired difference."""
    n = len(trial.y)
    if isinstance(metric, Loss):
        losses = {name: metric.per_row(answer, trial.y) for name, answer in trial.answers.items()}
        return pd.DataFrame(losses) / np.sqrt(n)
    rng, scores = np.random.default_rng(0), []
    with warnings.catch_warnings(action="ignore"):
        for _ in range(RESAMPLES):
            rows = rng.integers(n, size=n)
            again = replace(trial, X=take(trial.X, rows), y=trial.y[rows])
            with suppress(ValueError):  # a resample can miss a class that the score needs
                scores.append(
                    {name: metric(a.at(rows), again) for name, a in trial.answers.items()}
                )
    return pd.DataFrame(scores, columns=list(trial.answers))


def margin_over_rows(differences: pd.Series, n_rows: int) -> float:
    """Half of a 95% paired interval. A handful of rows can show nothing."""
    return float(stdtrit(n_rows - 1, 0.975) * differences.std()) if n_rows >= MIN_ROWS else np.inf


def verdict(scores: pd.Series, metric: Loss | Scorer, margin: Callable[[str], float]) -> str:
    """The stack against the best single model, then against the plain average."""
    best = (scores.drop(["average", "stack"]) * metric.better).idxmax()
    rivals = {best: f"the best single model, {best}", "average": "the plain average"}
    clauses = []
    for rival, words in rivals.items():
        gain, noise = (scores["stack"] - scores[rival]) * metric.better, margin(rival)
        numbers = f"{metric.name} {figure(scores['stack'])} against {figure(scores[rival])}"
        if not np.isfinite(noise):
            return (
                f"There are too few test rows to tell whether the stack beats {words} ({numbers})."
            )
        tie = abs(gain) <= noise or np.isclose(scores["stack"], scores[rival], 1e-9, 1e-20)
        verb = "is within the noise of" if tie else "beats" if gain > 0 else "loses to"
        clauses.append(f"{verb} {words} ({numbers}; noise ±{figure(noise, 2)})")
    return f"The stack {clauses[0]}, and it {clauses[1]}."


def figure(value: float, digits: int = 3) -> str:
    """A few significant digits, or every whole digit of a large number."""
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return "0" if abs(value) < 1e-20 else f"{value:#.{digits}g}".rstrip(".")
