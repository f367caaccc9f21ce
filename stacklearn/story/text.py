"""Numbers as text, and sentences whose parts have roles."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from string import Formatter
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..engine.rows import listed

Panel: TypeAlias = dict[str, Any]  # what one template needs; "kind" names the template
Sentence: TypeAlias = list[tuple[str, str]]  # (text, role)


def say(template: str, **values: Any) -> Sentence:
    """Fill in a template. In "{who:train}", the word after the colon is the role, for colour."""
    parts = []
    for words, name, role, _ in Formatter().parse(template):
        parts.append((words, ""))
        if name:
            parts.append((str(values[name]), role or ""))
    return parts


def plain(sentence: Sentence) -> str:
    return "".join(text for text, _ in sentence)


def number(value: float, decimals: int, sign: str = "") -> str:
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def decimals_for(size: float, digits: int = 3) -> int:
    """How many decimals show `digits` digits of a number of this size."""
    if not size or not math.isfinite(size):
        return digits
    return int(np.clip(digits - 1 - math.floor(math.log10(abs(size))), 0, 12))


def cell(value: Any) -> str:
    """Any value from a user's table, kept short."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        return (f"{value:.0f}" if 1e5 <= math.fabs(value) < 1e12 else f"{value:.5g}").replace(
            "-", "−"
        )
    return short(str(value).removesuffix(" 00:00:00"), 60)


def short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def spaced(n: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced positions out of n."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)


@dataclass(frozen=True)
class Words:
    """What to call the rows."""

    one: str = "row"
    many: str = "rows"
    everyone: str = "all rows"
    units: dict[str, str] = field(default_factory=dict)

    def count(self, n: int) -> str:
        return f"{n:,} {self.one if n == 1 else self.many}"

    def name(self, labels: Iterable) -> str:
        names = [cell(label) for label in labels]
        return f"{self.one if len(names) == 1 else self.many} {listed(names)}"

    def axis(self, feature: str) -> str:
        return f"{feature} ({self.units[feature]})" if feature in self.units else feature

    def amount(self, feature: str, value: Any) -> str:
        if feature in self.units:
            return f"{cell(value)} {self.units[feature]}"
        return f"{feature} = {cell(value)}"
