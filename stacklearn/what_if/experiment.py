"""One run of the playground: split, fit, test, and the code that does the same."""

import warnings
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any

from sklearn.model_selection import (
    GroupShuffleSplit,
    KFold,
    ShuffleSplit,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.pipeline import make_pipeline

from .. import steps
from ..data.dataset import Dataset
from ..data.ready import Prepare
from ..engine.folds import InSample
from ..judging.answers import Trial
from ..judging.compare import Comparison, compare_on, unseen_trial
from ..language import refusal
from ..stack import Stack, StackClassifier, StackRegressor
from ..story.code import Source
from .problem import META_MODELS, Problem, Settings


@dataclass(frozen=True)
class Experiment:
    settings: Settings
    stack: Stack
    test: Dataset
    trial: Trial
    comparison: Comparison
    code: str
    warnings: list[str]


def run(problem: Problem, settings: Settings, memories: MutableMapping) -> Experiment:
    """`memories` keeps the fits of each set of training rows from one run to the next."""
    if not settings.models:
        raise refusal("A stack needs at least one base model. Tick one.")
    split: dict[str, Any] = problem.split | {"random_state": settings.split}
    split |= {} if settings.rows == "all" else {"most_train": settings.rows}
    train, test = problem.data.split(**split)
    stack, grouped = _stack(problem, settings, train), settings.kind == "groups"
    memory = memories.setdefault((*problem.code, settings.rows, settings.split), {})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        stack.fit_reusing(memory, train.X, train.y, train.groups if grouped else None)
        if stack.folds_.holdout:
            # The comparison refits the best model, and removing one can make any other the best.
            steps.refit(stack.estimators, train.X, train.y, memory=memory, outer=stack.folds_)
            stack.recipe_.memory.update(memory)
        trial = unseen_trial(stack, test.X, test.y)
        comparison = compare_on(stack, trial)
    said = dict.fromkeys(
        str(w.message).split("\n")[0] for w in caught if issubclass(w.category, UserWarning)
    )
    return Experiment(
        settings, stack, test, trial, comparison, _code(problem, split, stack, grouped), list(said)
    )


def _stack(problem: Problem, settings: Settings, train: Dataset) -> Stack:
    meta = META_MODELS[train.classes][settings.meta]
    if settings.passthrough:
        meta = META_MODELS[True]["logistic"] if settings.meta == "log-odds" else meta
        n_classes = train.y.nunique() if train.classes else 0
        meta = make_pipeline(
            Prepare(skip=len(settings.models) * (n_classes if n_classes > 2 else 1)), meta
        )
    return (StackClassifier if train.classes else StackRegressor)(
        [(name, problem.models[name]) for name in settings.models],
        meta,
        cv=_cv(settings, train),
        passthrough=settings.passthrough,
        new_rows=settings.new_rows,
    )


def _cv(settings: Settings, train: Dataset) -> Any:
    if settings.matrix == "in-sample":
        return InSample()
    if settings.matrix == "out-of-fold":
        splitter = {"in order": KFold, "time": TimeSeriesSplit}.get(settings.kind, int)
        return splitter(settings.folds)
    if settings.kind in ("in order", "time"):
        half = len(train.y) // 2
        return [(range(half), range(half, len(train.y)))]
    even = train.classes and train.y.value_counts().min() > 1
    splitter = StratifiedShuffleSplit if even else ShuffleSplit
    splitter = GroupShuffleSplit if settings.kind == "groups" else splitter
    return splitter(1, test_size=0.5, random_state=0)


def _code(problem: Problem, split: dict[str, Any], stack: Stack, grouped: bool) -> str:
    source = Source()
    settings = source.settings(stack)
    lines = [
        *problem.code,
        f"train, test = data.split({', '.join(source.keywords(split))})",
        "models = [",
        *(f"    {source(pair)}," for pair in settings.pop("estimators")),
        "]",
        f"stack = {source.name(type(stack))}(models, {', '.join(source.keywords(settings))})",
        f"stack.fit(train.X, train.y{', groups=train.groups' * grouped})",
        "sl.compare(stack, test.X, test.y)",
    ]
    return "\n".join([*source.imports(), "", *lines])
