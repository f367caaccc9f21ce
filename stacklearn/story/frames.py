"""The walkthrough as a list of steps. A step's frame is a sentence, panels and a line of code."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..engine.folds import LEAK
from ..engine.models import readable_by
from ..engine.records import Fit
from ..engine.rows import listed
from ..judging.compare import claimed
from . import bars, plots, sentences, sums, tables
from .script import Script
from .text import Panel, Sentence, cell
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
    code: str
    above: list[Panel] = field(default_factory=list)


class Story:
    def __init__(self, view: View, script: Script | None = None) -> None:
        self.view, self.script, self.space = view, script or Script(view), plots.FeatureSpace(view)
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
        present = {step.stage for step in self.steps}
        self.stages = {key: name for key, name in sentences.stages(view).items() if key in present}
        self.warning = LEAK if view.folds.in_sample else ""
        # These read every row, so they are made now and not while stepping.
        self.shares, self._target, self._errors = (
            bars.shares(view.stack),
            self._targets(),
            self._scores(),
        )

    def start_for(self, index: int) -> int:
        """Where the window of rows should start for a step to show something happening."""
        step, view = self.steps[index], self.view
        if step.kind == "fold":
            return view.start_near(view.first_predicted(step.about.fold))
        return view.start_near(view.filled[0]) if step.kind in ("folds", "matrix") else 0

    def frame(self, index: int, start: int | None = None) -> Frame:
        step = self.steps[index]
        start = self.start_for(index) if start is None else start
        return getattr(self, f"_{step.kind}")(step.about, start)

    def summary(self) -> tuple[list[Sentence], list[Panel]]:
        """The story in one picture: the matrix, the weights, and the answers for new rows."""
        view, new_rows = self.view, np.arange(min(self.view.n_new, NEW_ROWS))
        words = [sentences.matrix(view), sentences.meta(view, self.shares)]
        if len(new_rows):
            answers = view.meta.predict(readable_by(view.meta, view.meta_input(new_rows, new=True)))
            words += [sentences.new_row(view, k, view.target(a)) for k, a in enumerate(answers)]
        return words, [tables.finished_table(view), bars.weight_bars(view.stack)]

    def _targets(self) -> Panel:
        view = self.view
        if len(view.classes):
            counts = pd.Series(view.y).value_counts().sort_index()
        else:
            sizes, edges = np.histogram(view.y.astype(float), 7)
            counts = pd.Series(
                sizes, [f"{view.value(a)} to {view.value(b)}" for a, b in zip(edges, edges[1:])]
            )
        title = f"How many {view.words.many} have each {view.recipe.target}"
        return bars.bars(title, counts, [f"{count:,}" for count in counts])

    def _scores(self) -> Panel:
        scores = claimed(self.view.stack).iloc[: len(self.view.copies)]
        return bars.bars(f"Each model’s {scores.name} here (less is better)", scores)

    def _learned(self, title: str, fit: Fit, roles: np.ndarray, **options: Any) -> Panel | None:
        plot = self.space.plot(
            title, partial(plots.copy_heights, self.view, [fit]), roles, **options
        )
        if plot and len(self.view.classes) == 2 and fit.columns.method == "predict_proba":
            plot["legend"] = [
                (a, b, "P = 0.5" if c == "boundary" else c) for a, b, c in plot["legend"]
            ]
        return plot

    def _data(self, _: None, start: int) -> Frame:
        view = self.view
        plot = self.space.plot(f"The {view.words.many}, plotted") or self._target
        return Frame(
            sentences.data(view), [tables.data_table(view, start), plot], self.script.data()
        )

    def _folds(self, _: None, start: int) -> Frame:
        view = self.view
        panels = [tables.roles_table(view, start, WINDOW)]
        if view.n > WINDOW or len(view.folds) > WINDOW:
            panels = [tables.roles_table(view, start, 5), tables.strips(view, start=start)]
        return Frame(sentences.folds(view), panels, self.script.folds())

    def _fold(self, fit: Fit, start: int) -> Frame:
        view, models = self.view, tables.models_shown(self.view, fit.columns)
        room = tables.BESIDE_A_CHART - tables.width(models) - (view.folds.groups is not None)
        panels = [tables.matrix_table(view, start, models, fit, int(np.clip(room, 0, 2)))]
        if tables.width(models) <= tables.BESIDE_A_CHART:
            learned = self._learned(
                f"What this copy of {fit.name} learned", fit, view.roles[fit.fold.number - 1]
            )
            panels.append(learned or plots.fold_check(view, fit))
        above = [tables.strips(view, [fit.fold], start)] if view.n > WINDOW else []
        return Frame(sentences.fold(view, fit), panels, self.script.fold(fit), above)

    def _matrix(self, _: None, start: int) -> Frame:
        view = self.view
        panels = [tables.finished_table(view, start)]
        if len(panels[0]["matrix_heads"]) <= tables.BESIDE_A_CHART:
            panels.append(plots.meta_space(view, boundary=False) or self._errors)
        return Frame(sentences.matrix(view), panels, self.script.matrix())

    def _meta(self, _: None, start: int) -> Frame:
        view = self.view
        panels = [bars.weight_grid(view.stack) or bars.weight_bars(view.stack)]
        panels += filter(None, [plots.meta_space(view) or plots.meta_fit(view)])
        return Frame(sentences.meta(view, self.shares), panels, self.script.meta())

    def _worked_row(self, row: int, start: int) -> Frame:
        view = self.view
        title = f"The meta-model on {view.words.name(view.labels[[row]])}"
        worked = sums.worked(view, title, view.meta_input(np.array([row])))
        sentence = sentences.worked_row(view, row, worked["answer"], worked["kind"] == "sum")
        weights = bars.weight_bars(view.stack, toward=worked["predicted"])
        return Frame(sentence, [weights, worked], self.script.worked_row(row))

    def _refit(self, _: None, start: int) -> Frame:
        view, fits = self.view, self.view.stack.final_fits_
        if view.recipe.new_rows == "fold_mean":
            panels = [tables.strips(view), tables.copies_table(view)]
            return Frame(sentences.refit(view), panels, self.script.refit())
        everyone = np.broadcast_to(TRAIN, view.n)
        learned = [
            self._learned(f"The refitted {fit.name}", fit, everyone, size=(260, 240))
            for fit in fits
            if len(fits) <= 2
        ]
        beside = list(filter(None, learned)) or [tables.copies_table(view)]
        return Frame(
            sentences.refit(view),
            [tables.data_table(view, start, 2, "train"), *beside],
            self.script.refit(),
        )

    def _new_matrix(self, _: None, start: int) -> Frame:
        view, models = self.view, tables.models_shown(self.view, most=tables.FULL_WIDTH)
        narrow = tables.width(models) <= tables.BESIDE_A_CHART
        panels = [tables.new_table(view, models, 2 if tables.width(models) <= 3 else 0)]
        if narrow and view.recipe.new_rows == "fold_mean" and len(view.folds) > 1:
            panels.append(tables.fold_mean_table(view, 0))
        elif narrow and len(self.space.names) == 2:
            panels += filter(
                None, [self.space.plot(f"Where the new {view.words.many} lie", with_new=True)]
            )
        return Frame(sentences.new_matrix(view), panels, self.script.new_matrix())

    def _new_row(self, row: int, start: int) -> Frame:
        view, rows = self.view, np.array([row])
        worked = sums.worked(
            view,
            f"The meta-model on {sentences.new_name(view, row)}",
            view.meta_input(rows, new=True),
        )
        features = view.features(rows, new=True).iloc[0]
        said = view.new_columns.iloc[row]
        flow = {
            "kind": "flow",
            "boxes": [
                (
                    "Features",
                    listed((view.words.amount(str(k), v) for k, v in features.items()), 2),
                ),
                (
                    "Level 1: base models",
                    listed(
                        (f"{k} = {view.value(v)}" for k, v in said.items()),
                        3 if len(said) == 3 else 2,
                    ),
                ),
                ("Level 2: meta-model", cell(worked["answer"])),
            ],
        }
        beside = plots.meta_space(view, new_row=row) or bars.weight_bars(
            view.stack, toward=worked["predicted"]
        )
        return Frame(
            sentences.new_row(view, row, worked["answer"]),
            [beside, worked],
            self.script.new_row(row),
            [flow],
        )
