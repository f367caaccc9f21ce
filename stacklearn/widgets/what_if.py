"""The what-if widget."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w
from cachetools import LRUCache

from ..engine.rows import as_table
from ..engine.stack import Stack
from ..own_data.reading import read_bytes
from ..show import html
from ..story.source import Source
from ..what_if import experiment, picture
from ..what_if.presets import PRESETS
from ..what_if.problem import NoSuchChoice, OwnTable, Problem, check_choice, from_preset, from_table
from .base import Card, button, control_row, dropdown, styled
from .choices import ColumnChoices, StackChoices, offer

KEPT_FITS = 500
OWN = "own"
STALE = " The dim picture below is from the last settings that worked."
GROUPS = {
    "Base models": ["models"],
    "Folds": ["matrix", "folds", "kind"],
    "Meta-model": ["meta", "new_rows", "passthrough"],
    "Data": ["data", "upload", "rows"],
    "Your columns": ["columns"],
}
FEW = 4  # up to this many controls stand in one row, with no groups to choose from


class Playground(Card):
    """`stack`, `comparison` and `code` are those of the picture on screen."""

    def __init__(
        self,
        own: OwnTable | None,
        target: str | None,
        preset: str,
        controls: Sequence[str] | None,
        panels: Sequence[str],
        start: dict[str, Any],
    ) -> None:
        self.own, self.panels = own, panels
        self._fits: LRUCache = LRUCache(KEPT_FITS)
        self.problem: Problem | None = None
        self.experiment: experiment.Experiment | None = None
        self.choices, self.columns = StackChoices(), ColumnChoices()
        self.data = dropdown("Data set", [])
        self.upload = w.FileUpload(
            description="Upload your own file", accept=".csv,.tsv,.txt,.xlsx"
        )
        self.new_split = button("New random split", partial(self._do, self._next_split))
        self.reset = button("Reset", partial(self._do, self._start_again))
        self.group = w.ToggleButtons(style={"button_width": "auto"})
        self.preview, self.message, self.picture = w.HTML(), w.HTML(), w.HTML()
        super().__init__(*self._lay_out(controls), self.preview, self.message, self.picture)

        self._first = (OWN if own else preset, target, start)
        with self.quietly():
            check_choice("preset", [preset], list(PRESETS))
            self._offer_data(self._first[0])
            if own:
                self.columns.show(own, target)
        self.on_change(partial(self._do, lambda: None), *self.choices.controls())
        reloaded = [self.data, self.columns.task, self.columns.group, self.columns.time]
        self.on_change(partial(self._do, self._load), *reloaded)
        self.on_change(partial(self._do, self._new_features), self.columns.features)
        self.on_change(partial(self._do, self._new_target), self.columns.target)
        self.on_change(partial(self._do, self._read_upload), self.upload)
        self.on_change(self._show_group, self.group)
        self._do(self._start_again)

    def _lay_out(self, wanted: Sequence[str] | None) -> list[w.DOMWidget]:
        parts = self.choices.menus | {
            "models": self.choices.models,
            "passthrough": self.choices.passthrough,
            "data": self.data,
            "upload": self.upload,
            "columns": control_row(*self.columns.controls()),
            "split": self.new_split,
        }
        wanted = list(parts) if wanted is None else wanted
        check_choice("A control", wanted, list(parts))
        self._groups: dict[str, w.HBox] = {}
        if len(wanted) <= FEW:
            return [styled(control_row(*(parts[name] for name in wanted), self.reset), "sl-group")]
        for title, names in GROUPS.items():
            if shown := [parts[name] for name in names if name in wanted]:
                self._groups[title] = styled(control_row(*shown), "sl-group")
        buttons = [w.Box(layout={"flex": "1"}), *[self.new_split] * ("split" in wanted), self.reset]
        return [control_row(self.group, *buttons), *self._groups.values()]

    def _offer_data(self, chosen: str) -> None:
        presets = [(preset.title, name) for name, preset in PRESETS.items()]
        offer(self.data, [("Your own data", OWN)] * bool(self.own) + presets, chosen)

    def _show_group(self) -> None:
        for title, group in self._groups.items():
            group.layout.display = None if title == self.group.value else "none"
        notes, panel = [], None
        if self.own and self.data.value == OWN:
            notes = self.problem.data.description.splitlines() if self.problem else []
            if self.group.value in ("Your columns", None):
                panel = picture.preview(as_table(self.own.table))
        self.preview.value = html.render("preview", panel=panel, notes=notes)

    def _load(self, **start: Any) -> None:
        """Take up the chosen data, with its starting settings."""
        own = self.own if self.data.value == OWN else None
        titles = [title for title in self._groups if own or title != "Your columns"]
        if titles != list(self.group.options):
            stay = self.group.value if self.group.value in titles else titles[0]
            offer(self.group, titles, titles[-1] if own else stay)
        self.problem = None
        try:
            if own:
                problem = from_table(own, self.columns.target.value, **self.columns.read())
            else:
                problem = from_preset(self.data.value)
            self.choices.show(problem, problem.settings(**start))
            self.problem = problem
        finally:
            self._show_group()

    def _start_again(self) -> None:
        chosen, target, start = self._first
        self.data.value = chosen
        if self.own and chosen == OWN:
            self.columns.group.index = self.columns.time.index = 0
            self.columns.show(self.own, target)
        self._load(**start)

    def _new_target(self) -> None:
        if self.own:
            self.columns.show(self.own, self.columns.target.value)
        self._load()

    def _new_features(self) -> None:
        self._load(**(asdict(self.choices.read()) if self.problem else {}))

    def _next_split(self) -> None:
        self.choices.split += 1

    def _read_upload(self) -> None:
        (file,) = self.upload.value
        try:
            table = read_bytes(bytes(file["content"]), file["name"])
        except ValueError as error:
            raise ValueError(
                f"{file['name']}: {error} (An argument goes in a cell: "
                "sl.playground(sl.read_table(path, ...)).)"
            ) from error
        self.own = OwnTable(table, f"table = sl.read_table({Source()(file['name'])})")
        self._first = (OWN, None, {})
        self._offer_data(OWN)
        self.group.options = []
        self.columns.show(self.own, None)
        self._start_again()

    def _do(self, change: Callable[[], None]) -> None:
        """Make a change and draw its result. The old picture stays dim until then."""
        self.picture.add_class("sl-stale")
        self.message.value = html.render("message", status="Working…")
        try:
            with self.quietly():
                change()
                if self.problem is None:
                    self._load()  # the columns still cannot be used, and this says why
            assert self.problem is not None
            done = experiment.run(self.problem, self.choices.read(), self._fits)
            self.picture.value = html.render("playground", **picture.picture(done, self.panels))
        except NoSuchChoice:
            raise
        except Exception as error:  # JupyterLab would show only a badge in its status bar
            self._error = str(error)
            stale = STALE if self.experiment else ""
            self.message.value = html.render("message", error=f"{error}{stale}")
            return
        self.experiment = done
        self.message.value = html.render("message", status="")
        self.picture.remove_class("sl-stale")

    def _shown(self) -> experiment.Experiment:
        if self.experiment is None:
            raise ValueError(f"No stack has been fitted yet. {self._error}")
        return self.experiment

    stack = property(lambda self: self._shown().stack)
    comparison = property(lambda self: self._shown().comparison)
    code = property(lambda self: self._shown().code)

    def still(self) -> str:
        if self.experiment is None:
            return html.render("still", above=[self._error])
        data = picture.picture(self.experiment, ["scores", "weights"])
        above = [data["summary"], *data["warnings"], data["verdict"]]
        return html.render("still", above=above, panels=data["rows"][0])

    def to_html(self, path: str | Path) -> Path:
        """Save the picture as one page that works in any browser, with no Python."""
        self._shown()
        return html.save_page(path, "A stack and its test", [self.picture.value])


def playground(
    X: Any = None,
    y: Any = None,
    *,
    preset: str = "ames",
    controls: Sequence[str] | None = None,
    panels: Sequence[str] = tuple(picture.PANELS),
    **start: Any,
) -> Playground:
    """Try "what if...?" on a shipped data set, on `X, y`, or on a table and its target's name.

    `controls` and `panels` choose what appears, and other keywords set the starting state.

    >>> playground(preset="concrete", models=["linear", "tree"]).comparison.index.tolist()
    ['linear', 'tree', 'average', 'stack']
    """
    check_choice("A panel", panels, picture.PANELS)
    if X is None and y is None:
        return Playground(None, None, preset, controls, panels, start)
    if isinstance(X, Stack):
        raise ValueError(
            "The playground takes data: sl.playground(X, y). For a fitted stack, "
            "use sl.walkthrough(stack)."
        )
    if X is None or isinstance(X, str | Path):
        raise ValueError(
            "The playground needs a table. For a file: sl.playground(sl.read_table(path))."
        )
    if y is None or isinstance(y, str):
        own, target = (
            OwnTable(deepcopy(X), "# table is the DataFrame that you gave to the playground"),
            y,
        )
    else:
        own, target = (
            OwnTable(
                deepcopy(X), "# X and y are those that you gave to the playground", deepcopy(y)
            ),
            None,
        )
    return Playground(own, target, preset, controls, panels, start)
