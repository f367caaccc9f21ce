"""Opens stacks that earlier releases pickled. A pickle names each class by its module."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from . import stack
from .data import readers
from .engine import jobs, structure
from .engine.recipe import Recipe
from .engine.structure import Structure
from .judging import answers, nested
from .models import ConvexBlend, NonNegativeBlend, Platt


def _stack(old: Any, state: dict[str, Any]) -> None:
    vars(old).update(state)
    if "recipe_" not in state:
        return
    folds = old.folds_.with_structure(Structure(vars(old.folds_).get("groups")))
    for fold, known in zip(old.folds_, folds):  # in place, because the fits share these folds
        vars(fold)["structure"] = known.structure
    kept = {key: value for key, value in vars(old.recipe_).items() if key in Recipe.__annotations__}
    old.recipe_ = Recipe(**kept)


def _platt(old: Any, state: dict[str, Any]) -> None:
    vars(old).update(state, cv=None)


def _prepare(old: Any, state: dict[str, Any]) -> None:
    from sklearn.frozen import FrozenEstimator

    old.skip = state["skip"]
    if "kept_" in state:
        old.readers_ = dict.fromkeys(state["kept_"] + state["numbers_"], _numbers_or_days)
        old.readers_ |= {name: _Spelled(pd.Series()) for name in state["texts_"]}
        old.feature_names_in_ = np.array(list(old.readers_), object)
        parts = (FrozenEstimator(state.get(key)) for key in ("scale_", "one_hot_"))
        old.columns_ = old.joined(*parts).fit(old._cells(pd.DataFrame(0, [0], list(old.readers_))))


def _numbers_or_days(column: pd.Series) -> np.ndarray:
    return readers.days(column) if column.dtype.kind == "M" else readers.numbers(column)


class _Spelled(readers.Labels):
    """Version 0.1 took a label as Python spelled it, so 1.0 was not 1."""

    def __call__(self, column: pd.Series) -> np.ndarray:
        return np.array([readers.MISSING if pd.isna(v) else str(v) for v in column], object)


def _upgrading(new: type, upgrade: Any) -> type:
    """A class whose objects become `new` ones as they are loaded."""

    def load(old: Any, state: dict[str, Any]) -> None:
        old.__class__ = new
        upgrade(old, state)

    return type(new.__name__, (new,), {"__setstate__": load})


_MOVED: dict[str, Any] = {
    "StackClassifier": lambda: _upgrading(stack.StackClassifier, _stack),
    "StackRegressor": lambda: _upgrading(stack.StackRegressor, _stack),
    "NonNegativeBlend": lambda: NonNegativeBlend,
    "ConvexBlend": lambda: ConvexBlend,
    "Platt": lambda: _upgrading(Platt, _platt),
    "Prepare": lambda: _upgrading(import_module("stacklearn.data.ready").Prepare, _prepare),
}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return _MOVED[name]() if name in _MOVED else super().__getattribute__(name)


for _name in ["engine.stack", "engine.blend", "engine.platt", "own_data", "own_data.ready"]:
    sys.modules[f"stacklearn.{_name}"] = _OldModule(f"stacklearn.{_name}")

# Earlier releases pickled their remembered work too. It is loaded as these, and dropped.
_DROPPED = [(jobs, "Shelf"), (answers, "Answer"), (answers, "Trial"), (nested, "Nested")]
for _module, _name in _DROPPED:
    vars(_module).setdefault(_name, type(_name, (), {}))
vars(structure)["Declared"] = type("Declared", (str,), {})
