"""The what-if widget."""

import json
from collections.abc import Callable, Mapping, Sequence
from copy import copy, deepcopy
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

import pandas as pd
import traitlets
from cachetools import LRUCache
from sklearn.base import clone

from ...checks.choices import check_choice
from ...checks.data import check_rows
from ...checks.models import checked_models
from ...data.dataset import Dataset
from ...data.picking import default_target, table_and_target
from ...engine.memory import once
from ...engine.rows import Data, Model, as_table, declared_level
from ...judging.compare import Comparison
from ...judging.spread import without_each_part
from ...language import _, current, refusal
from ...stack import Stack
from ..common import html
from ..stage import Stage
from ..walkthrough.widget import walkthrough
from .code import code_for
from .controls import COLUMNS, CONTROLS, TABS, TITLES, after_press, controls_for
from .experiment import Experiment, run
from .picture import PANELS, picture
from .problem import SETTING_NAMES, SOURCE_NAMES, Own, Problem, Source, load
from .saved import all_experiments, frame_after

FEW_CONTROLS = 4  # up to this many stand together, with no tabs
KEPT_FITS, KEPT_STACKS = 2_000, 40


def _size(remembered: Any) -> int:
    """Whatever holds rows of the data takes the room of many fits."""
    return KEPT_FITS // KEPT_STACKS if isinstance(remembered, Experiment | Problem | tuple) else 1


class Playground(Stage):
    """Its state is one frozen Experiment. A dict given to `settings` changes those it names."""

    DATA = ["_shown", "_own", "_memory"]
    settings: Any = traitlets.Any()

    def __init__(
        self, own: Own, controls: Sequence[str], panels: Sequence[str], start: dict[str, Any]
    ) -> None:
        self._memory: LRUCache = LRUCache(KEPT_FITS, _size)
        super().__init__()
        self._own = own
        self._controls = controls
        self._panels = panels
        self._show(self._experiment(start))
        self.settings = {}
        self._first = self.settings

    @traitlets.validate("settings")
    def _change_settings(self, proposal: Any) -> Mapping[str, Any]:
        """Nothing is kept unless the fit works."""
        if not isinstance(proposal.value, Mapping):
            raise refusal('Give the settings as a dict, such as {{"meta": "forest"}}.')
        experiment = self._experiment(dict(proposal.value), self._shown)
        self._show(experiment)
        return MappingProxyType(vars(experiment.problem.source) | vars(experiment.settings))

    def _experiment(self, changes: dict[str, Any], before: Experiment | None = None) -> Experiment:
        check_choice("settings", changes, SOURCE_NAMES + SETTING_NAMES)
        preset = before and before.problem.source.preset
        if before and changes.get("preset", preset) == preset:
            source = before.problem.source
        else:
            before = None  # other data starts afresh
            source = Source() if changes["preset"] else self._own.source
        source = source.changed({k: changes.pop(k) for k in SOURCE_NAMES if k in changes})
        problem = once(self._memory, (source, current()), partial(load, source, self._own))
        if before and before.problem.source == source:
            changes = vars(before.settings) | changes
        elif before:
            usual = vars(before.problem.settings())
            chosen = {k: value for k, value in vars(before.settings).items() if value != usual[k]}
            changes = problem.suitable(chosen) | changes
        return run(problem, problem.settings(**changes), self._memory)

    def _show(self, experiment: Experiment, stepping: bool = False) -> None:
        """With `stepping`, the stack's walkthrough stands in place of the picture."""
        tabs = self._tabs(experiment.problem)
        if stepping:
            steps = walkthrough(self)
            frames, controls = steps.page()
            steps.close()
            controls = html.render("playground_steps", controls=controls)
        else:
            frames = [self._picture(experiment)]
            controls = self._draw_controls(experiment, tabs)
        with self.hold_sync():
            self._shown = experiment
            self.message = ""
            self.step = 1
            self.count = len(frames)
            self.dragged_weights = []
            self.frames = {str(step): frame for step, frame in enumerate(frames, 1)}
            self.controls = controls
            if not tabs.keys() & set(self.showing):
                self.showing = [COLUMNS] if COLUMNS in tabs else list(tabs)[:1]

    def _tabs(self, problem: Problem) -> dict[str, list[str]]:
        """The controls under each tab's title. A few stand together, under no title."""
        wanted = [name for name in self._controls if name != "split"]
        if problem.source.preset and "columns" in wanted:
            wanted.remove("columns")
        if len(self._controls) <= FEW_CONTROLS:
            return {"": wanted}
        tabs = {title: [name for name in TABS[title] if name in wanted] for title in TABS}
        return {title: names for title, names in tabs.items() if names}

    def _picture(self, experiment: Experiment) -> str:
        def draw() -> str:
            code = code_for(experiment, self._own.y is not None) if "code" in self._panels else ""
            return html.render("playground", code=code, **picture(experiment, self._panels))

        return experiment.stack.recipe_.once("playground", draw)

    def _draw_controls(
        self, shown: Experiment, tabs: dict[str, list[str]], frame_after: Callable | None = None
    ) -> str:
        """In a saved page, `frame_after` gives the frame that each button leads to."""
        problem = shown.problem
        return html.render(
            "playground_controls",
            tabs=tabs,
            controls_for=lambda name: controls_for(name, shown, self._own.table),
            has_split="split" in self._controls,
            notes=[] if problem.source.preset else problem.data.description.splitlines(),
            frame_after=frame_after,
        )

    def actions(self) -> dict[str, Callable[[Any, Any], None]]:
        return {"choose": self._choose, "steps": self._open_or_close_steps, "reset": self._reset}

    def _choose(self, value: str, name: str) -> None:
        self.settings = {name: after_press(self._shown, name, json.loads(value))}

    def _open_or_close_steps(self, value: str, about: Any) -> None:
        self._show(self._shown, stepping=value == "open")

    def _reset(self, value: Any, about: Any) -> None:
        self.settings = self._first

    @property
    def stack(self) -> Stack:
        """The fitted stack on screen. Changing it, or fitting it again, changes nothing here."""
        stack = self._shown.stack
        return copy(stack).set_params(**clone(stack).get_params(deep=False))

    @property
    def comparison(self) -> Comparison:
        comparison = self._shown.comparison
        if self._shown.test:  # these are not drawn, so no click waits for them
            comparison.weights = without_each_part(self._shown.stack)
        return comparison

    @property
    def code(self) -> str:
        return code_for(self._shown, self._own.y is not None)

    @property
    def target(self) -> str:
        return self._shown.stack.recipe_.target

    @property
    def test(self) -> Dataset | None:
        """The test rows, unless nested cross-validation judges the stack."""
        return deepcopy(self._shown.test)

    @property
    def table(self) -> Data:
        """Your own table, with its target."""
        if self._own.y is None:
            return deepcopy(self._own.X)
        return pd.concat(table_and_target(self._own.X, self._own.y), axis="columns")

    @property
    def new_rows(self) -> Data:
        """The rows whose target is empty. If there are none, the test rows or the first rows."""
        data = self._shown.problem.data
        test = self._shown.test
        if data.X_new is not None:
            return data.X_new.copy()
        return test.X.copy() if test else data.X.head(3).copy()

    def final_stack(self) -> Stack:
        """The stack on screen, trained on all the rows, with none kept back for testing."""
        return self._shown.on_all_rows()

    def close(self) -> None:
        if self._memory:  # a stack that was handed out shares it
            self._memory.clear()
        super().close()

    def still(self) -> str:
        shown = picture(self._shown, self._panels)
        words = [shown["summary"], self._shown.comparison.verdict, *shown["notes"]]
        return html.still(words, shown["panels"])

    def page(self) -> tuple[list[str], str]:
        """The frames and controls that need no Python. Here each frame holds its own controls."""
        experiments = all_experiments(self._shown, self._controls, self._memory)
        if len(experiments) == 1:
            return [self._picture(experiments[0])], ""
        tabs = {"": [name for name in self._controls if name in TITLES]}
        frames = []
        for each in experiments:
            controls = self._draw_controls(each, tabs, partial(frame_after, experiments, each))
            frames.append(controls + self._picture(each))
        return frames, ""

    def saved(self, frames: list[str], controls: str) -> dict[str, Any]:
        return super().saved(frames, controls) | {"step": 1}  # even while the steps are open

    def to_html(self, path: str | Path) -> Path:
        """Save the playground at `path`, as one page that needs no Python."""
        return self.save(path, _("A stack and its test"), *self.page())


def playground(
    X: Any = None, y: Any = None, *, preset: str | None = None,
    controls: Sequence[str] | None = None, panels: Sequence[str] = tuple(PANELS), **settings: Any,
) -> Playground:  # fmt: skip
    """Try "what if...?" with a click.

    X, y: your own rows and their target, or a table and its target's name.
    preset: a shipped set-up to start from. Without data of your own, the default is "ames".
    controls, panels: which of them appear. The default is all.
    settings: the first models, matrix, folds, kind, meta, new_rows, passthrough, rows and split,
        and the keywords of `pick`. models takes the buttons' names, and your own as (name, model).

    >>> play = playground(preset="concrete", models=["linear", "tree"])
    >>> play.settings = {"meta": "convex"}
    >>> play.stack.weights_.sum().round(3).item()
    1.0
    """
    controls = CONTROLS if controls is None else controls
    check_choice("controls", controls, CONTROLS)
    check_choice("panels", panels, PANELS)
    if isinstance(X, Stack):
        raise refusal(
            "The playground takes data: sl.playground(X, y). For a fitted stack, "
            "use sl.walkthrough(stack)."
        )
    if X is not None or y is not None:
        check_rows(X)
    target = None
    if X is None:
        preset = preset or "ames"
    elif y is None or isinstance(y, str):
        target = y or settings.get("target") or default_target(as_table(X))
        y = None
    elif isinstance(X, pd.DataFrame) and declared_level(X.index):  # its features are picked
        settings.setdefault("features", list(table_and_target(X, y)[0]))
    columns = {k: settings[k] for k in SOURCE_NAMES if k in settings} | {"target": target}
    own = Own(deepcopy(X), deepcopy(y), Source().changed(columns), _take_own_models(settings))
    return Playground(own, controls, panels, settings | {"preset": preset})


def _take_own_models(settings: dict[str, Any]) -> dict[str, Model]:
    """Copies of the learner's models. Only their names stay in the settings."""
    given = settings.get("models", "all")
    if isinstance(given, str):
        return {}
    if not isinstance(given, list | tuple):
        given = list(given.items()) if isinstance(given, Mapping) else [given]
    own = [each for each in given if not isinstance(each, str)]
    models = {name: clone(model) for name, model in checked_models(own)} if own else {}
    settings["models"] = [each if isinstance(each, str) else each[0] for each in given]
    return models
