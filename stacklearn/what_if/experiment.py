"""One run of the playground: split, fit, test, and the code that does the same."""

import warnings
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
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
from ..engine.jobs import Memory
from ..engine.records import Fits
from ..engine.rows import row_labels
from ..guards.data import checked_target
from ..judging.answers import Trial, all_answers
from ..judging.compare import Comparison, compare, compare_on, own_trial, unseen_trial
from ..language import refusal
from ..stack import Stack, StackClassifier, StackRegressor
from ..story.code import Source
from .problem import META_MODELS, Problem, Settings


@dataclass(frozen=True)
class Experiment:
    problem: Problem
    settings: Settings
    stack: Stack
    test: Dataset | None  # None when nested folds judge
    trial: Trial
    comparison: Comparison
    code: str
    warnings: list[str]

    def on_all_rows(self) -> Stack:
        data = self.problem.data
        if len(self.stack.oof_) == len(data.y):
            return self.stack
        groups = data.groups if self.settings.kind == "groups" else None
        return _stack(self.problem, self.settings, data).fit(data.X, data.y, groups)


def run(problem: Problem, settings: Settings, memories: MutableMapping) -> Experiment:
    """`memories` keeps the fits of each set of training rows from one run to the next."""
    if not settings.models:
        raise refusal("A stack needs at least one base model. Tick one.")
    nests = settings.matrix == "out-of-fold" and settings.folds > 2 and settings.rows == "all"
    if problem.few_rows and nests:
        with suppress(ValueError):  # such as a class so rare that the inner folds lose it
            return _run(problem, settings, memories, None)
    split = problem.split | {"random_state": settings.split}
    return _run(
        problem,
        settings,
        memories,
        split | ({} if settings.rows == "all" else {"most_train": settings.rows}),
    )


def _run(
    problem: Problem, settings: Settings, memories: MutableMapping, split: dict | None
) -> Experiment:
    train, test = problem.data.split(**split) if split else (problem.data, None)
    stack, grouped = _stack(problem, settings, train), settings.kind == "groups"
    stack.set_params(random_state=0 if split else settings.split)
    # A learner's model may make folds of its own, and those follow the kind.
    kind = settings.kind if problem.own_models else ""
    memory = memories.setdefault((*problem.code, str(split), kind), {"inner fits": {}})
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        stack.fit_reusing(memory, train.X, train.y, train.groups if grouped else None)
        if stack.folds_.holdout:
            # The comparison refits the best model, and removing one can make any other the best.
            steps.refit(stack.estimators, train.X, train.y, memory=memory, outer=stack.folds_)
            stack.recipe_.memory.update(memory)
        if test is None:
            trial, comparison = own_trial(stack), compare(stack)
        else:
            trial = _tested(stack, test, memory)
            comparison = compare_on(stack, trial)
    said = {str(w.message).split("\n")[0]: 1 for w in caught if issubclass(w.category, UserWarning)}
    code = _code(problem, split, stack, grouped)
    return Experiment(problem, settings, stack, test, trial, comparison, code, list(said))


def _tested(stack: Stack, test: Dataset, memory: Memory) -> Trial:
    """As `unseen_trial`, but the same copies are asked about the test rows only once."""
    if stack.folds_.holdout:
        return unseen_trial(stack, test.X, test.y)
    blocks = []
    for columns, fits in stack.final_fits_.by_model().items():
        if (key := ("tested", columns.name, *(fit.fold.key for fit in fits))) not in memory:
            memory[key] = steps.meta_features(Fits(fits), test.X)
        blocks.append(memory[key])
    answers = all_answers(stack, stack.final_estimator_, pd.concat(blocks, axis=1), test.X)
    y = checked_target(test.y, test.X, test.classes, "y_test")
    return Trial(test.X, y, None, answers, row_labels(test.X, test.y))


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
        return splitter(settings.folds) if train.by == "random" else settings.folds
    if settings.kind in ("in order", "time"):
        half = len(train.split("time", test_size=0.5)[0].y)
        return [(range(half), range(half, len(train.y)))]
    even = train.classes and train.y.value_counts().min() > 1
    splitter = StratifiedShuffleSplit if even else ShuffleSplit
    splitter = GroupShuffleSplit if settings.kind == "groups" else splitter
    return splitter(1, test_size=0.5, random_state=0)


def _code(problem: Problem, split: dict | None, stack: Stack, grouped: bool) -> str:
    source = Source()
    settings, (fetch, own) = source.settings(stack), problem.own_models or ("", None)
    models = [
        f"({source(name)}, {fetch}.models[{source(name)}])"
        if own and name in own.models
        else source((name, model))
        for name, model in settings.pop("estimators")
    ]
    lines = [
        *problem.code,
        f"train, test = data.split({', '.join(source.keywords(split))})"
        if split
        else "train = data",
        "models = [",
        *(f"    {pair}," for pair in models),
        "]",
        f"stack = {source.name(type(stack))}(models, {', '.join(source.keywords(settings))})",
        f"stack.fit(train.X, train.y{', groups=train.groups' * grouped})",
        f"sl.compare(stack{', test.X, test.y' * bool(split)})",
    ]
    return "\n".join([*source.imports(), "", *lines])
