"""A playground for a page with no Python: a frame for every setting that its controls reach."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from math import prod
from typing import Any

from ...engine.memory import Memory
from .controls import after_press
from .experiment import Experiment, run

MOST_FRAMES, MOST_SPLITS = 128, 5


def all_experiments(first: Experiment, names: Sequence[str], memory: Memory) -> list[Experiment]:
    """`first`, and then the others that the named controls reach, unless they are too many."""
    problem = first.problem
    settings = first.settings
    choices = {name: values for name, values in problem.choices().items() if name in names}
    count = prod(map(len, choices.values()))
    if "models" in names:
        count *= 2 ** len(problem.models) - 1
    if count > MOST_FRAMES:
        return [first]
    if "models" in names:
        sizes = range(1, len(problem.models) + 1)
        choices["models"] = [some for n in sizes for some in combinations(problem.models, n)]
    if "split" in names:
        n_splits = min(MOST_FRAMES // count, MOST_SPLITS)
        choices = {"split": [settings.split + k for k in range(n_splits)]} | choices
    found = {settings: first}
    for values in product(*choices.values()):
        other = replace(settings, **dict(zip(choices, values)))
        with suppress(ValueError):  # its button is disabled
            found.setdefault(other, run(problem, other, memory))
    return list(found.values())


def frame_after(experiments: list[Experiment], shown: Experiment, name: str, value: Any) -> int:
    """The number of the frame that a press leads to, or 0 if there is none."""
    frames = [experiment.settings for experiment in experiments]
    value = after_press(shown, name, value)
    if name == "split" and all(settings.split != value for settings in frames):
        value = frames[0].split
    if name == "models":
        value = tuple(model for model in shown.problem.models if model in value)
    after = replace(shown.settings, **{name: value})
    return frames.index(after) + 1 if after in frames else 0
