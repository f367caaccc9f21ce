"""The playground's controls as plain data, and what pressing each one changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...engine.rows import Data
from ...language import N_, _
from .experiment import Experiment
from .presets import PRESETS
from .problem import Problem

COLUMNS = N_("Your columns")
TABS = {
    N_("Base models"): ["models"],
    N_("Folds"): ["matrix", "folds", "kind"],
    N_("Meta-model"): ["meta", "new_rows", "passthrough"],
    N_("Data"): ["data", "rows"],
    COLUMNS: ["columns"],
}
CONTROLS = [*(name for names in TABS.values() for name in names), "split"]
UNUSED = {"out-of-fold": [], "holdout": ["folds"], "in-sample": ["folds", "kind"]}
TITLES = {
    "models": N_("Base models"),
    "matrix": N_("Matrix"),
    "folds": N_("Folds"),
    "kind": N_("Rows are split"),
    "meta": N_("Meta-model"),
    "new_rows": N_("For new rows"),
    "passthrough": N_("Passthrough"),
    "rows": N_("Training rows"),
}
LABELS: dict[Any, str] = {
    "out-of-fold": N_("out-of-fold"),
    "holdout": N_("one holdout"),
    "in-sample": N_("in-sample"),
    "shuffled": N_("shuffled"),
    "in order": N_("unshuffled"),
    "groups": N_("whole groups"),
    "time": N_("time order"),
    "non-negative": N_("non-negative weights"),
    "convex": N_("convex weights"),
    "free": N_("free weights"),
    "log-odds": N_("log-odds blend"),
    "logistic": N_("logistic regression"),
    "forest": N_("random forest"),
    "refit": N_("refit on all rows"),
    "fold_mean": N_("mean of the fold copies"),
    "all": N_("all"),
    False: N_("off"),
    True: N_("on"),
}


@dataclass(frozen=True)
class Control:
    """A row of buttons, or a menu where the options are many."""

    name: str
    title: str
    options: dict[Any, str]  # each value's label
    chosen: Sequence
    disabled: Sequence = ()
    is_menu: bool = False


def controls_for(name: str, shown: Experiment, table: Data) -> list[Control]:
    """What a name in CONTROLS stands for. `table` is the learner's, or None."""
    problem = shown.problem
    settings = shown.settings
    if name == "models":
        models = {model: model for model in problem.models}
        last = settings.models if len(settings.models) == 1 else ()
        return [Control(name, _(TITLES[name]), models, settings.models, last)]
    if name == "data":
        sets: dict[Any, str] = {} if table is None else {None: _("Your own data")}
        sets |= {key: _(preset.title) for key, preset in PRESETS.items()}
        return [Control("preset", _("Data set"), sets, [problem.source.preset], is_menu=True)]
    if name == "columns":
        return _column_controls(problem, list(table))
    values = problem.choices()[name]
    options = {value: _(LABELS[value]) if value in LABELS else f"{value:,}" for value in values}
    if name in UNUSED[settings.matrix]:
        return [Control(name, _(TITLES[name]), options, [], values)]
    if name == "meta" and problem.meta_in_use(replace(settings, meta="log-odds")) != "log-odds":
        chosen = [problem.meta_in_use(settings)]
        return [Control(name, _(TITLES[name]), options, chosen, ["log-odds"])]
    return [Control(name, _(TITLES[name]), options, [getattr(settings, name)])]


def _column_controls(problem: Problem, columns: list[str]) -> list[Control]:
    source = problem.source
    data = problem.data
    target = str(data.y.name)
    targets = {name: name for name in (columns if source.target else [target])}
    others = {name: name for name in columns if name != target}
    optional: dict[Any, str] = {None: _("(none)")}
    optional.update(others)
    tasks = {True: _("classes"), False: _("numbers")}
    dates = {None: _("as found"), True: _("day first"), False: _("month first")}
    controls = [
        Control("target", _("Target"), targets, [target], is_menu=True),
        Control("classes", _("Take it as"), tasks, [data.classes]),
    ]
    if data.by == "random" or source.group or source.time:  # else they came with the rows
        controls.append(Control("group", _("Group"), optional, [source.group], is_menu=True))
        controls.append(Control("time", _("Time"), optional, [source.time], is_menu=True))
    if problem.has_dates:
        controls.append(
            Control("day_first", _("Dates (day_first)"), dates, [source.day_first], is_menu=True)
        )
    return [*controls, Control("features", _("Features"), others, list(data.X), [source.group])]


def after_press(shown: Experiment, name: str, value: Any) -> Any:
    """A setting's value after a press. Two quick presses on a switch undo each other."""
    if name == "split":
        return shown.settings.split + 1
    if name not in ("models", "features"):
        return value
    chosen = shown.settings.models if name == "models" else list(shown.problem.data.X)
    return [each for each in chosen if each != value] if value in chosen else [*chosen, value]
