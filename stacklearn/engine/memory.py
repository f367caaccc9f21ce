"""Remembered work. A memory is any mapping, such as a dict or a cachetools.LRUCache."""

import hashlib
import inspect
from collections.abc import Callable, Hashable, MutableMapping
from typing import Any, TypeAlias, TypeVar

import joblib
import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

Memory: TypeAlias = MutableMapping[Hashable, Any]
Result = TypeVar("Result")


def once(memory: Memory, key: Hashable, work: Callable[[], Result]) -> Result:
    """A slow result, worked out the first time that it is asked for."""
    if key not in memory:
        memory[key] = work()
    return memory[key]


def fingerprint(value: Any) -> Any:
    """A key for data, or for a model's settings. It changes whenever their content does."""
    if value is None or isinstance(value, str | int | float):
        return type(value), value
    if isinstance(value, type | FrozenEstimator) or inspect.isroutine(value):
        return value
    if isinstance(value, pd.DataFrame):
        cells = pd.util.hash_pandas_object(value, categorize=False).to_numpy()
        return tuple(value.columns), tuple(value.dtypes), fingerprint(cells)
    if isinstance(value, np.ndarray) and pd.api.types.infer_dtype(value) == "string":
        return value.shape, fingerprint(pd.util.hash_array(value.astype(object).ravel()))
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return value.shape, value.dtype, hashlib.sha256(value.tobytes()).digest()
    if hasattr(value, "get_params"):
        return type(value), fingerprint(value.get_params(deep=False))
    if isinstance(value, dict):
        return tuple((key, fingerprint(part)) for key, part in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(fingerprint, value))
    try:
        return joblib.hash(value)
    except Exception:  # it cannot be pickled, so it is never taken for anything else
        return object()
