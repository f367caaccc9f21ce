"""The what-if widget."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w
from cachetools import LRUCache

from ..data.reading import read_bytes
from ..engine.rows import as_table
from ..language import N_, _, paragraph, refusal
from ..show import html
from ..stack import Stack
from ..what_if import experiment, picture
from ..what_if.presets import PRESETS
from ..what_if.problem import NoSuchChoice, OwnTable, Problem, check_choice, from_preset, from_table
from .choices import ColumnChoices, StackChoices, button, control_row, dropdown, offer
from .stage import Stage, WithStill

KEPT_SPLITS = 20  # whose fits are remembered
OWN = "own"
GROUPS = {
    N_("Base models"): ["models"],
    N_("Folds"): ["matrix", "folds", "kind"],
    N_("Meta-model"): ["meta", "new_rows", "passthrough"],
    N_("Data"): ["data", "upload", "rows"],
    (COLUMNS := N_("Your columns")): ["columns"],
}
FEW = 4  # up to this many controls stand in one row, with no groups to choose from


class Playground(WithStill, w.VBox):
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
        self._memories: LRUCache = LRUCache(KEPT_SPLITS)
        self._quiet = True  # while we move the controls, that is not the learner's choice
        self.problem: Problem | None = None
        self.experiment: experiment.Experiment | None = None
        self.choices, self.columns = StackChoices(), ColumnChoices()
        self.data = dropdown(_("Data set"))
        self.upload = w.FileUpload(
            description=_("Upload your own file"), accept=".csv,.tsv,.txt,.xlsx"
        )
        self.new_split = button(_("New random split"), partial(self._do, self._next_split))
        self.reset = button(_("Reset"), partial(self._do, self._start_again))
        self.group = w.ToggleButtons(style={"button_width": "auto"})
        self.preview, self.message, self.picture = w.HTML(), w.HTML(), Stage()
        super().__init__([*self._lay_out(controls), self.preview, self.message, self.picture])
        self.add_class("sl")

        self._first = (OWN if own else preset, target, start)
        check_choice("preset", [preset], list(PRESETS))
        self._offer_data(self._first[0])
        if own:
            self.columns.show(own, target)
        self._on_change(partial(self._do, lambda: None), *self.choices.controls())
        reloaded = [self.data, self.columns.task, self.columns.group, self.columns.time]
        self._on_change(partial(self._do, self._load), *reloaded)
        self._on_change(partial(self._do, self._new_features), self.columns.features)
        self._on_change(partial(self._do, self._new_target), self.columns.target)
        self._on_change(partial(self._do, self._read_upload), self.upload)
        self._on_change(self._show_group, self.group)
        self._do(self._start_again)

    def _on_change(self, action: Callable[[], None], *controls: w.DOMWidget) -> None:
        for control in controls:
            control.observe(lambda change: None if self._quiet else action(), "value")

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
        check_choice("controls", wanted, list(parts))
        self._groups: dict[str, w.HBox] = {}
        if len(wanted) <= FEW:
            return [
                control_row(*(parts[name] for name in wanted), self.reset).add_class("sl-group")
            ]
        for title, names in GROUPS.items():
            if shown := [parts[name] for name in names if name in wanted]:
                self._groups[title] = control_row(*shown).add_class("sl-group")
        buttons = [w.Box(layout={"flex": "1"}), *[self.new_split] * ("split" in wanted), self.reset]
        return [control_row(self.group, *buttons), *self._groups.values()]

    def _offer_data(self, chosen: str) -> None:
        presets = [(_(preset.title), name) for name, preset in PRESETS.items()]
        offer(self.data, [(_("Your own data"), OWN)] * bool(self.own) + presets, chosen)

    def _show_group(self) -> None:
        for title, group in self._groups.items():
            group.layout.display = None if title == self.group.value else "none"
        notes, panel = [], None
        if self.own and self.data.value == OWN:
            notes = self.problem.data.description.splitlines() if self.problem else []
            if self.group.value in (COLUMNS, None):
                panel = picture.preview(as_table(self.own.table))
        self.preview.value = html.render("message", panel=panel, notes=notes)

    def _load(self, **start: Any) -> None:
        """Take up the chosen data, with its starting settings."""
        own = self.own if self.data.value == OWN else None
        titles = [(_(title), title) for title in self._groups if own or title != COLUMNS]
        if titles != list(self.group.options):
            stay = self.group.value if self.group.value in dict(titles).values() else titles[0][1]
            offer(self.group, titles, titles[-1][1] if own else stay)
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
        files = self.upload.value  # ipywidgets 7 gives a dict by name, and 8 a tuple
        ((name, file),) = (
            files.items() if isinstance(files, dict) else [(f["name"], f) for f in files]
        )
        try:
            self.own = OwnTable(read_bytes(bytes(file["content"]), name))
        except ValueError as error:
            raise refusal(
                "{file}: {error} (An argument goes in a cell: sl.playground(sl.read_table(path, "
                "...)).)",
                file=name,
                error=error,
            ) from error
        self._first = (OWN, None, {})
        self._offer_data(OWN)
        self.group.options = []
        self.columns.show(self.own, None)
        self._start_again()

    def _do(self, change: Callable[[], None]) -> None:
        """Make a change and draw its result. The old picture stays dim until then."""
        self.picture.add_class("sl-stale")
        self.message.value = html.render("message", status=_("Working…"))
        try:
            self._quiet = True
            change()
            if self.problem is None:
                self._load()  # the columns still cannot be used, and this says why
            assert self.problem is not None
            done = experiment.run(self.problem, self.choices.read(), self._memories)
            self.picture.frames = {
                "1": html.render("playground", **picture.picture(done, self.panels))
            }
        except NoSuchChoice:
            raise
        except Exception as error:  # JupyterLab would show only a badge in its status bar
            self._error = str(error)
            stale = _("The dim picture below is from the last settings that worked.")
            words = paragraph(self._error, stale * bool(self.experiment))
            self.message.value = html.render("message", error=words)
            return
        finally:
            self._quiet = False
        self.experiment = done
        self.message.value = html.render("message", status="")
        self.picture.remove_class("sl-stale")

    def _shown(self) -> experiment.Experiment:
        if self.experiment is None:
            raise ValueError(paragraph(_("No stack has been fitted yet."), self._error))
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
        """Save the picture at `path`, as one page that works in any browser with no Python."""
        shown = picture.picture(self._shown(), self.panels)
        return self.picture.save(
            path, _("A stack and its test"), [html.render("playground", **shown)]
        )


def playground(
    X: Any = None,
    y: Any = None,
    *,
    preset: str = "ames",
    controls: Sequence[str] | None = None,
    panels: Sequence[str] = tuple(picture.PANELS),
    **start: Any,
) -> Playground:
    """Try "what if...?" with a click.

    X, y: your own rows and their target, or a table and its target's name.
    preset: without those, the shipped set-up to start from.
    controls, panels: which of them appear. The default is all.
    start: the first settings of models, matrix, folds, kind, meta, new_rows, passthrough,
        rows and split.

    >>> playground(preset="concrete", models=["linear", "tree"]).comparison.index.tolist()
    ['linear', 'tree', 'average', 'stack']
    """
    check_choice("panels", panels, picture.PANELS)
    if X is None and y is None:
        return Playground(None, None, preset, controls, panels, start)
    if isinstance(X, Stack):
        raise refusal(
            "The playground takes data: sl.playground(X, y). For a fitted stack, "
            "use sl.walkthrough(stack)."
        )
    if X is None or isinstance(X, str | Path):
        raise refusal(
            "The playground needs a table. For a file: sl.playground(sl.read_table(path))."
        )
    target, y = (y, None) if isinstance(y, str) else (None, y)
    return Playground(OwnTable(deepcopy(X), deepcopy(y)), target, preset, controls, panels, start)
