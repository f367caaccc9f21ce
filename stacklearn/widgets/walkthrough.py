"""The step-through widget."""

from pathlib import Path
from typing import Any

from ..datasets import height_weight
from ..engine.models import name_of
from ..engine.rows import Data
from ..language import _
from ..show import html
from ..stack import Stack
from ..story import six_people
from ..story.editing import Edits
from ..story.frames import Story
from ..story.view import View
from .stage import Stage, WithStill

NEARBY = 30  # the browser holds this many frames to either side, so that a step needs no kernel


class Walkthrough(WithStill, Stage):
    """`step` is the step on screen, counted from 1."""

    DATA = ["story", "edits"]

    def __init__(self, view: View, possible: dict | None = None) -> None:
        super().__init__()
        self.edits: Any = Edits.of(view, possible or {})
        self._row = 0
        self._start: int | None = None
        self.story = Story(view)
        self._draw(reach=0)
        self.observe(lambda change: self._fill(), "step")

    @property
    def stack(self) -> Stack:
        """The fitted stack on screen."""
        return self.story.view.stack

    def _ipython_display_(self, **options: Any) -> None:
        super()._ipython_display_()
        self._fill()

    def _draw(self, reach: int = NEARBY) -> None:
        self.count, self.frames = len(self.story.steps), {}
        self.controls = html.render("stepper", count=self.count, settings=self._settings())
        self._fill(reach)

    def _fill(self, reach: int = NEARBY) -> None:
        def near(reach: int) -> list[int]:
            return list(range(max(self.step - reach, 1), min(self.step + reach, self.count) + 1))

        if not all(str(step) in self.frames for step in near(reach // 2)):
            self.frames = {str(k): self.frames.get(str(k)) or self._frame(k) for k in near(reach)}

    def _frame(self, step: int) -> str:
        try:
            return html.frame(self.story, step - 1, self._start)
        except Exception as error:  # the other steps may still be of use
            return html.render(
                "message", error=_("This step cannot be drawn: {error}", error=error)
            )

    def _settings(self) -> dict | None:
        if not (edits := self.edits):
            return None
        view, table = edits.view, edits.table()
        names = [
            view.name(k % view.n if k < view.n else k - view.n, k >= view.n) for k in table.index
        ]
        menus = [
            (_("Folds"), "folds", [(k, k) for k in edits.fold_choices()], len(view.folds)),
            (
                _("Meta-model"),
                "meta",
                [(name, name) for name in edits.meta_choices()],
                name_of(view.meta),
            ),
            (_("Edit"), "row", list(enumerate(names)), self._row),
        ]
        return {
            "menus": menus,
            "numbers": [(k, f"{v:.10g}") for k, v in table.loc[self._row].items()],
        }

    def _tell(self, edits: Edits) -> None:
        """Show the changed stack, at the step that matches the one on screen."""
        before, story = self.story.steps[self.step - 1], Story(edits.view)
        if before.kind == "fold":
            wanted = (before.about.name, min(before.about.fold.number, len(edits.view.folds)))
            step = 3 + [(fit.name, fit.fold.number) for fit in edits.view.stack.fits_].index(wanted)
        else:
            step = self.step + (len(story.steps) - self.count) * (self.step > 2)
        self.edits, self.story, self.count, self.frames = edits, story, len(story.steps), {}
        self.step = step
        self.controls = html.render("stepper", count=self.count, settings=self._settings())
        self._fill()

    def do_start(self, value: Any, about: Any) -> None:
        last = self.story.view.start_near(self.story.view.n + 3)
        self._start = None if value in (None, "") else min(max(int(float(value)), 0), last)
        self._draw()

    def do_row(self, value: Any, about: Any) -> None:
        self._row = int(value)
        self.controls = html.render("stepper", count=self.count, settings=self._settings())

    def do_folds(self, value: Any, about: Any) -> None:
        self._tell(self.edits.with_folds(int(value)))

    def do_meta(self, value: Any, about: Any) -> None:
        self._tell(self.edits.with_meta(value))

    def do_number(self, value: Any, about: Any) -> None:
        feature = self.edits.table().columns[int(about)]
        self._tell(
            self.edits.with_row(self._row, {feature: float("nan" if value == "" else value)})
        )

    def do_reset(self, value: Any, about: Any) -> None:
        self._tell(Edits(self.edits.first, self.edits.first, self.edits.possible))

    def still(self) -> str:
        return html.still(self.story)

    def to_html(self, path: str | Path) -> Path:
        """Save the walkthrough at `path`, as one page that works in any browser with no Python."""
        frames = [html.frame(self.story, k, self._start, live=False) for k in range(self.count)]
        controls = html.render("stepper", count=self.count)
        return self.save(path, _("Stacking, step by step"), frames, controls)


def walkthrough(stack: Any = None, X_new: Data = None) -> Walkthrough:
    """Step through a stack in pictures.

    stack: any fitted stack, or a playground. Left out, it is the six people of lesson 1.
    X_new: some new rows to follow through both levels.

    >>> walkthrough().stack.oof_.shape
    (6, 2)
    """
    if stack is None and X_new is None:
        view = View(six_people.stack(), height_weight().X_new, six_people.WORDS)
        return Walkthrough(view, six_people.POSSIBLE)
    if isinstance(stack, WithStill) and hasattr(stack, "new_rows"):
        stack, X_new = stack.stack, stack.new_rows if X_new is None else X_new  # type: ignore[attr-defined]
    return Walkthrough(View(stack, X_new))
