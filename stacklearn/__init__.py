"""Learn stacking step by step. Start with `walkthrough()`, and read engine/steps.py."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import datasets
from .engine.blend import ConvexBlend, NonNegativeBlend
from .engine.folds import InSample
from .engine.platt import Platt
from .engine.stack import StackClassifier, StackRegressor
from .engine.steps import (
    assemble,
    fit_fold,
    fit_meta,
    make_folds,
    meta_features,
    meta_weights,
    out_of_fold,
    refit,
)
from .judging.compare import compare
from .widgets import walkthrough

if TYPE_CHECKING:
    from .course.marking import check
    from .own_data.picking import pick
    from .own_data.reading import read_table
    from .own_data.ready import Prepare, ready_models
    from .show.figures import plot_comparison, plot_folds, plot_oof, plot_weights
    from .widgets.what_if import playground

# These bring in slow imports, such as matplotlib, so they are loaded when first used.
_LATER = {
    "course.marking": ["check"],
    "own_data.picking": ["pick"],
    "own_data.reading": ["read_table"],
    "own_data.ready": ["Prepare", "ready_models"],
    "show.figures": ["plot_comparison", "plot_folds", "plot_oof", "plot_weights"],
    "widgets.what_if": ["playground"],
}

__all__ = [
    "make_folds", "fit_fold", "out_of_fold", "assemble", "fit_meta", "refit", "meta_features",
    "meta_weights", "StackClassifier", "StackRegressor", "Platt", "InSample", "NonNegativeBlend",
    "ConvexBlend", "compare", "walkthrough", "playground", "plot_folds", "plot_oof", "plot_weights",
    "plot_comparison", "datasets", "read_table", "pick", "ready_models", "Prepare", "check",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _LATER.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"stacklearn has no {name!r}. dir(sl) lists what it has.")


def __dir__() -> list[str]:
    return __all__
