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
