"""The walkthrough as a list of steps. A step's frame is a sentence, panels and a line of code."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..engine.records import Fit
from ..judging.compare import claimed
from ..language import _, listed
from . import bars, plots, sentences, sums, tables
from .code import StepLines
from .text import Panel, Sentence, quoted
from .view import TRAIN, WINDOW, View

NEW_ROWS = 5  # that get a step of their own


@dataclass(frozen=True)
class Step:
    stage: str
    kind: str  # the Story method that makes its frame
    about: Any = None  # a Fit, or the position of a row


@dataclass(frozen=True)
class Frame:
    sentence: Sentence
    panels: list[Panel]
    above: list[Panel] = field(default_factory=list)


def _drawn(plot: plots.Plot | None, small: bool = False) -> list[Panel]:
    return [plot.panel(small)] if plot else []


class Story:
    def __init__(self, view: View) -> None:
        self.view, self.space, self.lines = view, plots.FeatureSpace(view), StepLines(view)
        self.steps = [
            Step("data", "data"),
            Step("folds", "folds"),
            *(Step("fill", "fold", fit) for fit in view.stack.fits_),
            Step("fill", "matrix"),
            Step("meta", "meta"),
            Step("meta", "worked_row", int(view.filled[0])),
            Step("refit", "refit"),
            *[Step("new", "new_matrix")] * bool(view.n_new),
            *(Step("new", "new_row", row) for row in range(min(view.n_new, NEW_ROWS))),
        ]

    @property
    def stages(self) -> dict[str, str]:
        present = {step.stage for step in self.steps}
        return {key: name for key, name in sentences.stages(self.view).items() if key in present}

    @property
    def warning(self) -> str:
        return self.view.stack.cautions()

    def start_for(self, index: int) -> int:
        """Where the window of rows should start for a step to show something happening."""
        step, view = self.steps[index], self.view
        if step.kind == "fold":
            return view.start_near(step.about.fold.predict.min())
        return view.start_near(view.filled[0]) if step.kind in ("folds", "matrix") else 0

    def frame(self, index: int, start: int | None = None) -> Frame:
        step = self.steps[index]
        start = self.start_for(index) if start is None else start
        return getattr(self, f"_{step.kind}")(step.about, start)

    def code(self, index: int) -> str:
        return self.lines(self.steps[index].kind, self.steps[index].about)

    def summary(self) -> tuple[list[Sentence], list[Panel]]:
        """The story in one picture: the matrix, the weights, and the answers for new rows."""
        view = self.view
        words = [sentences.matrix(view), sentences.meta(view)]
        for row in range(min(view.n_new, NEW_ROWS)):
            words.append(sentences.new_row(view, row, sums.worked(view, row, new=True)["answer"]))
        return words, [tables.finished_table(view), bars.weight_bars(view.stack)]

    @cached_property
    def _targets(self) -> Panel:
        view = self.view
        if len(view.classes):
            counts = pd.Series(view.recipe.y).value_counts().sort_index()
        else:
            sizes, edges = np.histogram(view.recipe.y.astype(float), 7)
            ends = list(map(view.value, edges))
            counts = pd.Series(
                sizes, [_("{low} to {high}", low=a, high=b) for a, b in zip(ends, ends[1:])]
            )
        title = _("How many rows have each {target}", target=quoted(view.recipe.target))
        return bars.bars(title, counts, "{:,.0f}".format)

    @cached_property
    def _scores(self) -> Panel:
        scores = claimed(self.view.stack).iloc[: len(self.view.copies)]
        return bars.bars(_("Each model’s {score} here (less is better)", score=scores.name), scores)

    def _learned(self, title: str, fit: Fit, roles: np.ndarray) -> plots.Plot | None:
        plot = self.space.plot(title, plots.of_copies(self.view, [fit]), roles)
        halves = len(self.view.classes) == 2 and fit.columns.method == "predict_proba"
        if plot and halves and "boundary" in plot.legend:
            plot.legend["boundary"] = "P = 0.5"
        return plot

    def _data(self, about: None, start: int) -> Frame:
        beside = _drawn(self.space.plot(_("The rows, plotted"))) or [self._targets]
        return Frame(sentences.data(self.view), [tables.data_table(self.view, start), *beside])

    def _folds(self, about: None, start: int) -> Frame:
        view = self.view
        if view.n > WINDOW or len(view.folds) > WINDOW:
            panels = [tables.roles_table(view, start, 5), tables.strips(view, start=start)]
            return Frame(sentences.folds(view), panels)
        return Frame(sentences.folds(view), [tables.roles_table(view, start, WINDOW)])

    def _fold(self, fit: Fit, start: int) -> Frame:
        view, models = self.view, tables.models_shown(self.view, fit.columns)
        room = tables.BESIDE_A_CHART - tables.width(models) - (view.folds.groups is not None)
        panels = [tables.matrix_table(view, start, models, fit, int(np.clip(room, 0, 2)))]
        if tables.width(models) <= tables.BESIDE_A_CHART:
            title = _("What this copy of {model} learned", model=quoted(fit.name))
            learned = self._learned(title, fit, view.roles[fit.fold.number - 1])
            panels += _drawn(learned or plots.fold_check(view, fit))
        above = [tables.strips(view, [fit.fold], start)] if view.n > WINDOW else []
        return Frame(sentences.fold(view, fit), panels, above)

    def _matrix(self, about: None, start: int) -> Frame:
        panels = [tables.finished_table(self.view, start)]
        if len(panels[0]["matrix_heads"]) <= tables.BESIDE_A_CHART:
            panels += _drawn(plots.meta_space(self.view, boundary=False)) or [self._scores]
        return Frame(sentences.matrix(self.view), panels)

    def _meta(self, about: None, start: int) -> Frame:
        view = self.view
        beside = _drawn(plots.meta_space(view) or plots.meta_fit(view))
        return Frame(sentences.meta(view), [bars.weight_bars(view.stack), *beside])

    def _worked_row(self, row: int, start: int) -> Frame:
        view, worked = self.view, sums.worked(self.view, row)
        sentence = sentences.worked_row(view, row, worked["answer"], worked["kind"] == "sum")
        return Frame(sentence, [bars.weight_bars(view.stack, toward=worked["predicted"]), worked])

    def _refit(self, about: None, start: int) -> Frame:
        view, fits, beside = self.view, self.view.stack.final_fits_, []
        if view.recipe.new_rows == "fold_mean":
            return Frame(sentences.refit(view), [tables.strips(view), tables.copies_table(view)])
        for fit in fits if len(fits) <= 2 else []:
            title = _("The refitted {model}", model=quoted(fit.name))
            beside += _drawn(self._learned(title, fit, np.broadcast_to(TRAIN, view.n)), small=True)
        table = tables.data_table(view, start, 2, "train")
        return Frame(sentences.refit(view), [table, *(beside or [tables.copies_table(view)])])

    def _new_matrix(self, about: None, start: int) -> Frame:
        view, models = self.view, tables.models_shown(self.view, most=tables.FULL_WIDTH)
        narrow = tables.width(models) <= tables.BESIDE_A_CHART
        panels = [tables.new_table(view, models, 2 if tables.width(models) <= 3 else 0)]
        if narrow and view.recipe.new_rows == "fold_mean" and len(view.folds) > 1:
            panels.append(tables.fold_mean_table(view))
        elif narrow and len(self.space.names) == 2:
            panels += _drawn(self.space.plot(_("Where the new rows lie"), with_new=True))
        return Frame(sentences.new_matrix(view), panels)

    def _new_row(self, row: int, start: int) -> Frame:
        view, worked = self.view, sums.worked(self.view, row, new=True)
        said = [f"{name} = {view.value(v)}" for name, v in view.new_columns.iloc[row].items()]
        boxes = [
            (_("Features"), sentences.amounts(view, row)),
            (_("Level 1: base models"), listed(said, 3 if len(said) == 3 else 2)),
            (_("Level 2: meta-model"), worked["answer"]),
        ]
        beside = _drawn(plots.meta_space(view, new_row=row))
        beside = beside or [bars.weight_bars(view.stack, toward=worked["predicted"])]
        sentence = sentences.new_row(view, row, worked["answer"])
        return Frame(sentence, [*beside, worked], [{"kind": "flow", "boxes": boxes}])
