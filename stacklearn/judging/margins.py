"""Margins of error (half of a 95% confidence interval), and when rows cannot give a verdict."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..engine.folds import Fold
from ..engine.rows import take
from ..engine.structure import Structure
from ..language import N_, _, ngettext
from .answers import ALL_ROWS, Evaluation
from .metrics import Loss, Metric

RESAMPLES = 200
TIME_BLOCKS = 8
# Below these, the intervals point the wrong way too often: see tests/test_verdicts.py.
MIN_ROWS = 20
MIN_GROUPS = 10
MIN_ROWS_OF_A_CLASS = 10
MIN_ROWS_IN_TIME = 250


@dataclass(frozen=True)
class Uncertainty:
    spread: pd.Series  # of each score: its standard error, or its standard deviation over folds
    margin: Callable[[str, str], float]  # of error, for the difference between two scores


def over_folds(scores: pd.DataFrame, folds: list[Fold]) -> Uncertainty:
    """Nadeau and Bengio's (2003) corrected t-test. Folds share most of their training rows, so
    their scores agree more than new data would."""
    overlap = np.mean([len(fold.predict) / len(fold.train) for fold in folds])
    factor = stdtrit(len(folds) - 1, 0.975) * np.sqrt(1 / len(folds) + overlap)
    spread = scores.std().rename(N_("spread over folds"))
    return Uncertainty(spread, lambda a, b: factor * (scores[a] - scores[b]).std())


def over_test_rows(
    rows: Evaluation, test: Structure, matrix: Evaluation, metric: Metric, loss: Loss
) -> Uncertainty:
    """A paired interval over what is independent: whole groups, blocks of time, or else rows."""
    n = len(rows.y)
    units = np.arange(n)
    if test.groups is not None:
        units = pd.factorize(test.groups)[0]
    elif test.time is not None:
        units = np.argsort(np.argsort(test.time, kind="stable")) * min(TIME_BLOCKS, n) // n
    sizes = np.bincount(units).astype(float)
    effective_units = n**2 / (sizes @ sizes)  # a few large groups count as a few
    by_unit = _losses_by_unit(rows, loss, units)
    deviations = by_unit if isinstance(metric, Loss) else _bootstrap(rows, metric, units)

    @cache
    def margin(a: str, b: str) -> float:
        factor = stdtrit(max(effective_units - 1, 1), 0.975)
        gaps = (by_unit[a] - by_unit[b]).to_numpy()
        if test.groups is None and test.time is not None and gaps.any():
            # Where neighbouring blocks agree, the difference drifts, and they count for fewer.
            correlation = np.clip(gaps[1:] @ gaps[:-1] / (gaps @ gaps) + 2 / len(gaps), 0, 0.95)
            factor *= np.sqrt((1 + correlation) / (1 - correlation))
        standard_error = (deviations[a] - deviations[b]).std()
        if metric is loss:
            # Test rows can lack a model's rare, large errors, which the matrix has shown.
            first, second = (matrix.with_constant[name.removesuffix(ALL_ROWS)] for name in (a, b))
            gaps = loss.per_row(first, matrix.y) - loss.per_row(second, matrix.y)
            standard_error = max(standard_error, gaps.std() / np.sqrt(n) / 2)
        return float(factor * standard_error)

    return Uncertainty(deviations.std().rename(N_("standard error")), margin)


def _losses_by_unit(rows: Evaluation, loss: Loss, units: np.ndarray) -> pd.DataFrame:
    """A column for each answer, scaled so that its standard deviation is the standard error of
    its score. That of one column minus another is the standard error of their difference."""
    scale = np.sqrt(units.max() + 1) / len(units)
    sums = {}
    for name, answer in rows.with_constant.items():
        losses = loss.per_row(answer, rows.y)
        sums[name] = np.bincount(units, losses - losses.mean()) * scale
    return pd.DataFrame(sums)


def _bootstrap(rows: Evaluation, metric: Metric, units: np.ndarray) -> pd.DataFrame:
    """The same for a score that is not a mean over rows, by resampling the units."""
    rng = np.random.default_rng(0)
    n_units = units.max() + 1
    answers = rows.with_constant
    scores = []
    for drawn in rng.integers(n_units, size=(RESAMPLES, n_units), dtype=np.int32):
        picked = np.arange(len(units)).repeat(np.bincount(drawn, minlength=n_units)[units])
        sample = replace(rows, X=take(rows.X, picked), y=rows.y[picked])
        with suppress(ValueError):  # a resample can lack a class that the score needs
            scores.append([metric(answer.at(picked), sample) for answer in answers.values()])
    return pd.DataFrame(scores, columns=list(answers)) * np.sqrt(n_units / max(n_units - 1, 1))


def why_not_independent(train: Structure, test: Structure) -> str:
    """Test rows must be as new to the stack as the rows that it will be used on."""
    if train.groups is not None:
        if test.groups is None:
            return _(
                "The stack was trained with groups. Give those of the test rows too, as groups=."
            )
        if n_shared := pd.Series(test.groups).isin(train.groups).sum():
            return _(
                "The groups of {n:,} of the test rows are also in the training rows, which is a "
                "leak. Hold out whole groups, as data.split() and GroupShuffleSplit do.",
                n=n_shared,
            )
    if train.time is not None and test.time is not None:
        n_early = (test.time <= train.time.max()).sum()
        if n_early:
            return _(
                "Of the test rows, {n:,} are no later than the last training row, which is a leak. "
                "Test on the latest rows, as data.split() does.",
                n=n_early,
            )
    return ""


def why_too_few(n: int, test: Structure) -> str:
    if test.groups is not None:
        if (n_groups := len(pd.unique(test.groups))) < MIN_GROUPS:
            return ngettext(
                "The test rows are only {n} group, and a verdict needs {least}.",
                "The test rows are only {n} groups, and a verdict needs {least}.",
                n_groups,
                least=MIN_GROUPS,
            )
    elif test.time is not None and n < MIN_ROWS_IN_TIME:
        return _(
            "The {n} test rows are one short stretch of time, and a verdict needs {least}.",
            n=n,
            least=MIN_ROWS_IN_TIME,
        )
    if n < MIN_ROWS:
        return _(
            "There are too few test rows: {n}, and a verdict needs {least}.", n=n, least=MIN_ROWS
        )
    return ""


def why_too_rare(y: np.ndarray, classes: np.ndarray) -> str:
    """A rare class makes most of the error, and a few rows of it do not show how much."""
    if not len(classes):
        return ""
    sizes = (y[:, None] == classes).sum(axis=0)
    others = len(y) - sizes.max()
    needed = MIN_ROWS_OF_A_CLASS * (1 if others >= 0.15 * len(y) else 2.5)
    if others >= needed and (sizes.min() >= 3 or len(y) >= 300):
        return ""
    return ngettext(
        "Only {n} scored row is of the class {label!r}, which is too few.",
        "Only {n} scored rows are of the class {label!r}, which is too few.",
        int(sizes.min()),
        label=classes.tolist()[sizes.argmin()],
    )
