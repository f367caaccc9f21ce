"""The playground's controls, and how they are read and set."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w

from ..data.picking import table_and_target, unusual, usual_target
from ..engine.rows import as_table, looks_like_classes
from ..language import N_, _
from ..what_if.presets import PRESETS
from ..what_if.problem import LABELS, OwnTable, Problem, Settings

MENUS = {
    "matrix": N_("Matrix"),
    "folds": N_("Folds"),
    "kind": N_("Rows are split"),
    "meta": N_("Meta-model"),
    "new_rows": N_("For new rows"),
    "rows": N_("Training rows"),
}


def control_row(*controls: w.DOMWidget) -> w.HBox:
    return w.HBox(controls).add_class("sl-controls")


def button(label: str, action: Callable[[], None]) -> w.Button:
    made = w.Button(description=label)
    made.on_click(lambda button: action())
    return made


def dropdown(label: str, options: Any = ()) -> w.Dropdown:
    return w.Dropdown(description=label, options=options, layout={"width": "auto"})


def offer(menu: w.Dropdown, options: list, value: Any) -> None:
    menu.options = options
    menu.value = value


class StackChoices:
    """One control for each setting."""

    def __init__(self) -> None:
        self.menus = {name: dropdown(_(label)) for name, label in MENUS.items()}
        self.passthrough = w.Checkbox(
            description=_("Passthrough: it sees the features too"), indent=False
        )
        # Discarded widgets are never freed, so one set of boxes serves every data set.
        self.boxes = [
            w.Checkbox(indent=False) for k in range(max(len(p.models) for p in PRESETS.values()))
        ]
        self.models, self.split = control_row(), 0

    def controls(self) -> list[w.DOMWidget]:
        return [*self.menus.values(), self.passthrough, *self.boxes]

    def show(self, problem: Problem, settings: Settings) -> None:
        choices = problem.choices()
        for name, menu in self.menus.items():
            offer(
                menu,
                [(_(LABELS[c]) if c in LABELS else str(c), c) for c in choices[name]],
                getattr(settings, name),
            )
        for box, name in zip(self.boxes, problem.models):
            box.description, box.value = name, name in settings.models
        self.models.children, self._names = self.boxes[: len(problem.models)], list(problem.models)
        self.passthrough.value, self.split = settings.passthrough, settings.split

    def read(self) -> Settings:
        chosen = {name: menu.value for name, menu in self.menus.items()}
        self.menus["folds"].disabled = chosen["matrix"] != "out-of-fold"
        self.menus["kind"].disabled = chosen["matrix"] == "in-sample"
        models = tuple(name for name, box in zip(self._names, self.boxes) if box.value)
        return Settings(models, passthrough=self.passthrough.value, split=self.split, **chosen)


class ColumnChoices:
    """What to predict in a learner's own table, and from what."""

    def __init__(self) -> None:
        self.target, self.group, self.time = (
            dropdown(label) for label in (_("Target"), _("Group"), _("Time"))
        )
        self.task = dropdown(_("Take it as"), [(_("classes"), True), (_("numbers"), False)])
        self.features = w.SelectMultiple(
            description=_("Features (Ctrl or ⌘ adds one)"), rows=4, layout={"width": "440px"}
        )

    def controls(self) -> list[w.DOMWidget]:
        return [self.target, self.task, self.group, self.time, self.features]

    def show(self, own: OwnTable, target: str | None) -> None:
        """Start from a target, by default the last usable column, and the usual features."""
        names = list((whole := as_table(own.table)).columns)
        table, y = table_and_target(
            own.table, (target or usual_target(whole)) if own.y is None else own.y
        )
        offer(
            self.target, [(name, name) for name in (names if own.y is None else [y.name])], y.name
        )
        others = [(name, name) for name in table.columns]
        for menu in (self.group, self.time):
            offer(menu, [(_("(none)"), ""), *others], menu.value if menu.value in table else "")
        ids = sum(unusual(table), [])
        self._usual = tuple(name for name in table.columns if name not in ids)
        offer(self.features, others, self._usual)
        self.task.value = self._guess = looks_like_classes(y)

    def read(self) -> dict[str, Any]:
        """Arguments for `pick`, with None for what it would choose by itself."""
        return {
            "features": None if self.features.value == self._usual else list(self.features.value),
            "classes": None if self.task.value == self._guess else self.task.value,
            "group": self.group.value or None,
            "time": self.time.value or None,
        }
