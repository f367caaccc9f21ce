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
from ..language import N_, _, paragraph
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
        for rows in (rng.integers(n, size=n) for draw in range(RESAMPLES)):
            again = replace(trial, X=take(trial.X, rows), y=trial.y[rows])
            with suppress(ValueError):  # a resample can miss a class that the score needs
                scores.append(
                    {name: metric(a.at(rows), again) for name, a in trial.answers.items()}
                )
    return pd.DataFrame(scores, columns=list(trial.answers))


def margin_over_rows(differences: pd.Series, n_rows: int) -> float:
    """Half of a 95% paired interval. A handful of rows can show nothing."""
    return float(stdtrit(n_rows - 1, 0.975) * differences.std()) if n_rows >= MIN_ROWS else np.inf


AGAINST_BEST = {
    "wins": N_("The stack beats the best single model, {rival} ({figures})."),
    "loses": N_("The stack loses to the best single model, {rival} ({figures})."),
    "unclear": N_("The stack is within the noise of the best single model, {rival} ({figures})."),
}
AGAINST_AVERAGE = {
    "wins": N_("It beats the plain average ({figures})."),
    "loses": N_("It loses to the plain average ({figures})."),
    "unclear": N_("It is within the noise of the plain average ({figures})."),
}


def verdict(scores: pd.Series, metric: Loss | Scorer, margin: Callable[[str], float]) -> str:
    """The stack against the best single model, then against the plain average."""
    best, sentences = (scores.drop(["average", "stack"]) * metric.better).idxmax(), []
    for rival, messages in [(best, AGAINST_BEST), ("average", AGAINST_AVERAGE)]:
        gain, noise = (scores["stack"] - scores[rival]) * metric.better, margin(rival)
        if not np.isfinite(noise):
            return _(
                "There are too few test rows to tell whether the stack beats {rival}.", rival=rival
            )
        figures = _(
            "{score} {ours} against {theirs}; noise ±{noise}",
            score=metric.title,
            ours=figure(scores["stack"]),
            theirs=figure(scores[rival]),
            noise=figure(noise, 2),
        )
        tie = abs(gain) <= noise or np.isclose(scores["stack"], scores[rival], 1e-9, 1e-20)
        outcome = "unclear" if tie else "wins" if gain > 0 else "loses"
        sentences.append(_(messages[outcome], rival=rival, figures=figures))
    return paragraph(*sentences)


def figure(value: float, digits: int = 3) -> str:
    """A few significant digits, or every whole digit of a large number."""
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return "0" if abs(value) < 1e-20 else f"{value:#.{digits}g}".rstrip(".")
