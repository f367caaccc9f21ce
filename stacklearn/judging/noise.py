"""How large a gap luck could make: half of a 95% interval, or why the rows cannot tell."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..engine.folds import Fold
from ..engine.rows import take
from ..language import _, ngettext
from .answers import Trial
from .metrics import Loss, Scorer

RESAMPLES = 200
# Below these, the intervals point the wrong way too often: see tests/test_verdicts.py.
LEAST_ROWS = 20
LEAST_GROUPS = 10
LEAST_OF_A_CLASS = 10
BLOCKS = 8
LEAST_IN_TIME = 250


@dataclass(frozen=True)
class Noise:
    errors: pd.Series  # how far each score could move
    margin: Callable[[str], float]  # for the gap between the stack and this rival
    doubt: str = ""  # why no verdict can be given


def over_folds(scores: pd.DataFrame, folds: list[Fold]) -> Noise:
    """Nadeau and Bengio's (2003) corrected t-test. Folds share most of their training rows, so
    their scores agree more than new data would."""
    overlap = np.mean([len(fold.predict) / len(fold.train) for fold in folds])
    factor = stdtrit(len(folds) - 1, 0.975) * np.sqrt(1 / len(folds) + overlap)
    return Noise(scores.std(), lambda rival: factor * (scores["stack"] - scores[rival]).std())


def over_test_rows(
    trial: Trial, metric: Loss | Scorer, groups: np.ndarray | None, time: np.ndarray | None
) -> Noise:
    """A paired interval over what is independent: whole groups, blocks of time, or else rows."""
    n, doubt = len(trial.y), ""
    units = np.arange(n) if groups is None else pd.factorize(groups)[0]
    if groups is None and time is not None:
        units = np.argsort(np.argsort(time, kind="stable")) * min(BLOCKS, n) // n
    sizes = np.bincount(units).astype(float)
    effective = n**2 / (sizes @ sizes)  # a few large groups count as a few
    moves = _moves(trial, metric, units, sizes)

    def margin(rival: str) -> float:
        gaps = (moves["stack"] - moves[rival]).to_numpy()
        wider = 1.0
        if groups is None and time is not None and isinstance(metric, Loss) and gaps.any():
            # Where neighbouring blocks agree, the gap drifts: they count for fewer.
            alike = np.clip(gaps[1:] @ gaps[:-1] / (gaps @ gaps) + 2 / len(gaps), 0, 0.95)
            wider = np.sqrt((1 + alike) / (1 - alike))
        return float(stdtrit(max(effective - 1, 1), 0.975) * gaps.std(ddof=1) * wider)

    if groups is not None and len(sizes) < LEAST_GROUPS:
        doubt = ngettext(
            "The test rows are only {n} group, and a verdict needs {least}.",
            "The test rows are only {n} groups, and a verdict needs {least}.",
            len(sizes),
            least=LEAST_GROUPS,
        )
    elif groups is None and time is not None and n < LEAST_IN_TIME:
        doubt = _(
            "The {n} test rows are one short stretch of time, and a verdict needs {least}.",
            n=n,
            least=LEAST_IN_TIME,
        )
    elif n < LEAST_ROWS:
        doubt = _(
            "There are too few test rows: {n}, and a verdict needs {least}.", n=n, least=LEAST_ROWS
        )
    return Noise(moves.std(), margin, doubt)


def _moves(
    trial: Trial, metric: Loss | Scorer, units: np.ndarray, sizes: np.ndarray
) -> pd.DataFrame:
    """A column for each answer. The standard deviation of a column is its score's standard error,
    and that of one column minus another is the standard error of their paired difference."""
    if isinstance(metric, Loss):
        losses = {name: metric.per_row(answer, trial.y) for name, answer in trial.answers.items()}
        sums = {name: np.bincount(units, loss - loss.mean()) for name, loss in losses.items()}
        return pd.DataFrame(sums) * np.sqrt(len(sizes)) / len(units)
    rng, scores = np.random.default_rng(0), []
    with warnings.catch_warnings(action="ignore"):
        for drawn in (rng.integers(len(sizes), size=len(sizes)) for draw in range(RESAMPLES)):
            rows = np.arange(len(units)).repeat(np.bincount(drawn, minlength=len(sizes))[units])
            again = replace(trial, X=take(trial.X, rows), y=trial.y[rows])
            with suppress(ValueError):  # a resample can miss a class that the score needs
                scores.append(
                    {name: metric(a.at(rows), again) for name, a in trial.answers.items()}
                )
    return pd.DataFrame(scores, columns=list(trial.answers)) * np.sqrt(
        len(sizes) / max(len(sizes) - 1, 1)
    )


def rare_class(y: np.ndarray, classes: np.ndarray) -> str:
    """A rare class makes most of the error, and a few rows of it do not show how much."""
    if not len(classes):
        return ""
    sizes = (y[:, None] == classes).sum(axis=0)
    others = len(y) - sizes.max()
    if others >= LEAST_OF_A_CLASS * (1 if others >= 0.15 * len(y) else 2.5) and (
        sizes.min() >= 3 or len(y) >= 300
    ):
        return ""
    return ngettext(
        "Only {n} scored row is of the class {label!r}, which is too few.",
        "Only {n} scored rows are of the class {label!r}, which is too few.",
        int(sizes.min()),
        label=classes.tolist()[sizes.argmin()],
    )
