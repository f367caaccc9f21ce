"""The code that rebuilds a playground's stack. Users' text always becomes a literal."""

import inspect
import json
import sys
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline

from ...engine.memory import fingerprint
from ...language import _
from .experiment import Experiment
from .presets import PRESETS


def code_for(experiment: Experiment, y_apart: bool) -> str:
    source = experiment.problem.source
    stack = experiment.stack
    writer = Writer()
    if source.preset:
        lines = [f"data = sl.datasets.{PRESETS[source.preset].load.__name__}()"]
    else:
        given = ["X", "y"] if y_apart else ["table", writer.value(source.target)]
        arguments = ", ".join(given + writer.keywords(source.pick_options()))
        names = "X, y" if y_apart else "table"
        comment = _("{names}: the data that you gave to the playground", names=names)
        lines = [f"# {comment}", f"data = sl.pick({arguments})"]
    train = "train" if experiment.split else "data"
    if experiment.split:
        lines.append(f"train, test = data.split({', '.join(writer.keywords(experiment.split))})")
    options = _arguments(stack)
    lines.append("base_models = [")
    for name, model in options.pop("estimators"):
        try:
            lines.append(f"    {writer.value((name, model))},")
        except TypeError:
            key = writer.value(name)
            comment = _("models: the list that you gave to the playground")
            lines.append(f"    ({key}, dict(models)[{key}]),  # {comment}")
    arguments = ", ".join(["base_models", *writer.keywords(options)])
    needs_groups = experiment.settings.kind == "groups" and experiment.problem.data.by != "groups"
    groups = f", groups={train}.groups" if needs_groups else ""
    lines += [
        "]",
        f"stack = {writer.name(type(stack))}({arguments})",
        f"stack.fit({train}.X, {train}.y{groups})",
        "sl.compare(stack, test.X, test.y)" if experiment.split else "sl.compare(stack)",
    ]
    return "\n".join([*writer.imports(), "", *lines])


class Writer:
    """Writes values as Python, and collects the imports that they need."""

    def __init__(self) -> None:
        self._imports: dict[str, set[str]] = {}

    def value(self, value: Any) -> str:
        """Raises TypeError for what cannot be written, such as a lambda or a fitted model."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str):
            return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
        if isinstance(value, float) and not np.isfinite(value):
            return f'float("{value}")'
        if value is None or isinstance(value, int | float | range):
            return repr(value)
        if isinstance(value, list):
            return f"[{', '.join(map(self.value, value))}]"
        if isinstance(value, tuple):
            return f"({', '.join(map(self.value, value))}{',' if len(value) == 1 else ''})"
        if isinstance(value, dict):
            pairs = (f"{self.value(key)}: {self.value(part)}" for key, part in value.items())
            return f"{{{', '.join(pairs)}}}"
        if inspect.isroutine(value) or isinstance(value, type | np.ufunc):
            return self.name(value)
        function, parts = _maker(value)
        keywords = [] if parts else self.keywords(_arguments(value))
        return f"{self.name(function)}({', '.join([*map(self.value, parts), *keywords])})"

    def keywords(self, arguments: dict[str, Any]) -> list[str]:
        return [f"{name}={self.value(value)}" for name, value in arguments.items()]

    def name(self, thing: Any) -> str:
        module = getattr(thing, "__module__", "numpy").split("._")[0]
        name = thing.__name__
        if getattr(sys.modules.get(module), name, None) is not thing:
            raise TypeError(name)
        if module.startswith("stacklearn"):
            return f"sl.datasets.{name}" if module.endswith("datasets") else f"sl.{name}"
        if module not in ("__main__", "builtins"):
            self._imports.setdefault(module, set()).add(name)
        return name

    def imports(self) -> list[str]:
        found = sorted(self._imports.items())
        lines = [f"from {module} import {', '.join(sorted(names))}" for module, names in found]
        return [*lines, "import stacklearn as sl"]


def _maker(thing: Any) -> tuple[Any, list]:
    """The shorthand and the parts that make an equal thing, or else just its class."""
    shorthand: Any = None
    if isinstance(thing, Pipeline):
        shorthand = make_pipeline
        parts = [step for _name, step in thing.steps]
    elif isinstance(thing, ColumnTransformer):
        shorthand = make_column_transformer
        parts = [step[1:] for step in thing.transformers]
    if shorthand and fingerprint(shorthand(*parts)) == fingerprint(thing):
        return shorthand, parts
    return type(thing), []


def _arguments(thing: Any) -> dict[str, Any]:
    """The constructor's arguments that are not at their defaults."""
    is_model_or_splitter = hasattr(thing, "get_params") or hasattr(thing, "get_n_splits")
    if not is_model_or_splitter or isinstance(thing, FrozenEstimator):
        raise TypeError(type(thing).__name__)
    defaults = {k: each.default for k, each in inspect.signature(type(thing)).parameters.items()}
    values = {name: getattr(thing, name) for name in defaults if hasattr(thing, name)}
    if hasattr(thing, "get_params"):
        values |= thing.get_params(deep=False)  # some libraries take keywords of any name
    return {k: value for k, value in values.items() if not _is_same(value, defaults.get(k))}


def _is_same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and repr(value) == repr(default)
