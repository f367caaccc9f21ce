"""Python source for a model, a splitter or a plain value. Users' text always becomes a literal."""

import inspect
import json
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline


class Source:
    """Call it on values to get their source. It collects the imports that they need."""

    def __init__(self) -> None:
        self._imports: dict[str, set[str]] = {}

    def __call__(self, value: Any) -> str:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str):
            return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
        if value is None or isinstance(value, int | float | range):
            return repr(value)
        if isinstance(value, list):
            return f"[{', '.join(map(self, value))}]"
        if isinstance(value, tuple):
            return f"({', '.join(map(self, value))}{',' * (len(value) == 1)})"
        if inspect.isfunction(value):
            return self.name(value)
        if isinstance(value, Pipeline):
            return self.call(make_pipeline, *(step for _, step in value.steps))
        if isinstance(value, ColumnTransformer):
            return self.call(make_column_transformer, *(step[1:] for step in value.transformers))
        return self.call(type(value), **self.settings(value))

    def settings(self, thing: Any) -> dict[str, Any]:
        """The constructor's arguments that are not at their defaults."""
        found = {}
        for name, argument in inspect.signature(type(thing)).parameters.items():
            value = getattr(thing, name)
            if value is not argument.default and value != argument.default:
                found[name] = value
        return found

    def call(self, function: Any, *args: Any, **settings: Any) -> str:
        return f"{self.name(function)}({', '.join([*map(self, args), *self.keywords(settings)])})"

    def keywords(self, settings: dict[str, Any]) -> list[str]:
        return [f"{name}={self(value)}" for name, value in settings.items()]

    def name(self, thing: Any) -> str:
        if thing.__module__.startswith("stacklearn"):
            return f"sl.{'datasets.' * ('datasets' in thing.__module__)}{thing.__name__}"
        self._imports.setdefault(thing.__module__.split("._")[0], set()).add(thing.__name__)
        return thing.__name__

    def imports(self) -> list[str]:
        found = sorted(self._imports.items())
        lines = [f"from {module} import {', '.join(sorted(names))}" for module, names in found]
        return [*lines, "import stacklearn as sl"]
