"""The walkthrough as a list of steps. Each step holds the function that makes its frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...engine.formatting import number
from ...engine.records import Fit
from ...language import N_, _, if_any, paragraph
from ...models import LogOddsBlend
from ..common import bars, plots, tables
from ..common.sliders import Sliders, error_name
from ..common.text import Panel, quoted
from ..common.view import TRAIN, WHOLE, WINDOW, View
from ..common.weighing import Weighing
from . import sentences
from .calculation import calculation
from .listing import listing_of, why_no_listing

MOST_NEW_ROWS = 5  # so many new rows get a step each


@dataclass(frozen=True)
class Frame:
    caption: sentences.Caption
    panels: list[Panel]
    remark: str = ""
    sliders: Sliders | None = None  # if it has weights to drag
    plots_reveal: bool = False  # they give away the answer, so "Guess first" covers them


@dataclass(frozen=True)
class Step:
    chapter: str  # the button above the frame that it belongs to
    frame: Callable[[], Frame]  # call it to make the frame
    code: str = ""  # the block of templates/listing.jinja that it shows
    fit: Fit | None = None  # on a fold's step, the copy that it is about


class Story:
    def __init__(self, view: View, space: plots.FeatureSpace, start: int | None = None) -> None:
        """`start` is the position of the tables' first row. Left out, each step chooses."""
        self.view = view
        self.space = space
        self.start = start
        self.rows = view.window(start)
        self.refits = view.recipe.new_rows == "refit"
        self.averages_copies = not self.refits and len(view.folds) > 1
        self.listing = listing_of(view.stack)
        self.why_no_listing = why_no_listing(view.stack)

        steps = [Step("data", self.rows_frame), Step("folds", self.folds_frame, code="folds")]
        for fit in view.stack.fits_:
            steps.append(Step("models", partial(self.fold_frame, fit), code="fold", fit=fit))
        steps.append(Step("matrix", self.matrix_frame, code="matrix"))
        steps.append(Step("meta", self.meta_frame, code="meta"))
        steps.append(Step("meta", self.training_row_frame))
        steps.append(Step("refit", self.refit_frame, code="refit" if self.refits else "fold_mean"))
        if view.n_new:
            steps.append(Step("new", self.new_matrix_frame, code="new"))
        for row in range(min(view.n_new, MOST_NEW_ROWS)):
            steps.append(Step("new", partial(self.new_row_frame, row), code="new"))
        if space.drawable:
            steps.append(Step("new", self.stack_frame))
        self.steps = steps

    def chapters(self) -> dict[str, str]:
        """The names on the buttons above a frame."""
        names = {
            "data": _("The data"),
            "folds": _("Holdout") if self.view.folds.holdout else _("Folds"),
            "models": _("Base models"),
            "matrix": _("Matrix"),
            "meta": _("Meta-model"),
            "refit": _("Refit") if self.refits else _("Keep the copies"),
            "new": _("Answers"),
        }
        return {step.chapter: names[step.chapter] for step in self.steps}

    def first_step(self, chapter: str) -> int:
        return [step.chapter for step in self.steps].index(chapter) + 1

    def matching_step(self, other: "Story", number: int) -> int:
        """Where a reader of another story goes on in this one, which may have other folds."""
        step = other.steps[number - 1]
        offset = number - other.first_step(step.chapter)
        if step.fit:  # the same model, and the same fold if there still is one
            model, fold = divmod(offset, len(other.view.folds))
            n_folds = len(self.view.folds)
            offset = model * n_folds + min(fold, n_folds - 1)
        return self.first_step(step.chapter) + offset

    def rows_frame(self) -> Frame:
        table = tables.data_table(self.view, self.rows, n_features=4)
        beside = _panels(self.space.plot(_("The rows, plotted")))
        return Frame(sentences.data(self.view), [table, *beside])

    def folds_frame(self) -> Frame:
        view = self.view
        folds = view.folds[: 6 if view.n <= WHOLE else 5]
        n_features = 2 if view.n <= WHOLE and len(folds) <= 4 else 0
        table = tables.data_table(view, self.rows, n_features)
        table["matrix_title"] = _("Role in each fold")
        table["matrix_heads"] = [(fold.title, "", "") for fold in folds]
        for line, roles in zip(table["rows"], view.roles[: len(folds), self.rows].T):
            line["matrix"] = [{"role": tables.ROLES[role]} for role in roles]
        if view.n <= WHOLE and len(folds) == len(view.folds):
            return Frame(sentences.folds(view), [table], remark=view.folds.about_copies())
        return Frame(sentences.folds(view), [table, tables.strips(view)])

    def fold_frame(self, fit: Fit) -> Frame:
        view = self.view
        rows = view.window(self.start, fit.fold)
        models = tables.models_shown(view, tables.BESIDE_A_CHART, fit.columns)
        room = tables.BESIDE_A_CHART - tables.width(models)
        n_features = 2 if room >= 2 and view.folds.groups is None else 0
        table = tables.matrix_table(view, rows, models, n_features, fit)
        table["models"] = [(fit.name, view.hues[fit.name])]
        title = _("What this copy of {model} learned", model=quoted(fit.name))
        learned = self._learned(title, fit, view.roles[fit.fold.number - 1])
        plot = learned
        if not learned and len(fit.columns.headings) == 1:
            plot = plots.fold_check(view, fit)
        remark = sentences.constant_remark(view.stack.fits_[: view.stack.fits_.index(fit) + 1])
        panels = [table, *_panels(plot)]
        return Frame(sentences.fold(view, fit), panels, remark, plots_reveal=not learned)

    def matrix_frame(self) -> Frame:
        view = self.view
        panels = [tables.finished_table(view, self.rows), *_panels(plots.meta_space(view))]
        return Frame(sentences.matrix(view), panels, sentences.constant_remark(view.stack.fits_))

    def meta_frame(self) -> Frame:
        view = self.view
        sliders = _sliders(view)
        if sliders is None:
            weights = bars.weight_bars(view.stack) | {"guess": True}
            beside = _panels(plots.meta_space(view, regions=True))
            return Frame(sentences.meta(view), [weights, *beside], plots_reveal=True)
        curve = sliders.error_plot(_("The loss as one weight moves"), zoomed=True).panel()
        caption = sentences.meta(view, draggable=True)
        return Frame(caption, [_loss(view, sliders), curve], sliders=sliders, plots_reveal=True)

    def training_row_frame(self) -> Frame:
        view = self.view
        filled = np.intersect1d(view.window(), view.filled)
        row = int(filled[0] if len(filled) else view.filled[0])
        written = calculation(view, row)
        caption = sentences.training_row(view, row, written["answer"])
        beside = _panels(plots.meta_space(view, regions=True))
        return Frame(caption, [written, *beside], plots_reveal=True)

    def refit_frame(self) -> Frame:
        view = self.view
        fits = view.stack.final_fits_
        if not self.refits:
            return Frame(sentences.refit(view), [tables.strips(view)])
        panels = []
        if len(fits) <= 2:  # two plots fit side by side
            for fit in fits:
                title = _("The refitted {model}", model=quoted(fit.name))
                panels += _panels(self._learned(title, fit, np.broadcast_to(TRAIN, view.n)))
        if not panels:
            table = tables.data_table(view, self.rows, n_features=2)
            table["rows"] = [line | {"role": "train"} for line in table["rows"]]
            panels = [table | {"models": [(fit.name, view.hues[fit.name]) for fit in fits]}]
        return Frame(sentences.refit(view), panels, remark=sentences.constant_remark(fits))

    def new_matrix_frame(self) -> Frame:
        view = self.view
        models = tables.models_shown(view, tables.FULL_WIDTH)
        width = tables.width(models)
        panels = [tables.new_table(view, models, n_features=2 if width <= 2 else 0)]
        if width <= tables.BESIDE_A_CHART:
            panels[0]["models"] = [(columns.name, view.hues[columns.name]) for columns in models]
            if self.averages_copies:
                panels.append(_fold_mean_table(view))
        return Frame(sentences.new_matrix(view), panels, remark=self._about_new(range(WINDOW)))

    def new_row_frame(self, row: int) -> Frame:
        written = calculation(self.view, row, new=True)
        panels = [written, *_panels(plots.meta_space(self.view, regions=True, new_row=row))]
        caption = sentences.new_row(self.view, row, written["answer"])
        return Frame(caption, panels, remark=self._about_new([row]), plots_reveal=True)

    def stack_frame(self) -> Frame:
        plot = self.space.members(_("The stack and its base models"), whole=True)
        return Frame(sentences.whole(), _panels(plot) or [bars.weight_bars(self.view.stack)])

    def summary(self) -> tuple[list[str], list[Panel], list[str]]:
        """For the still picture: the text above it, its panels, and the text below it."""
        view = self.view
        panels = [tables.finished_table(view), bars.weight_bars(view.stack)]
        if view.n_new and self.averages_copies:
            panels.append(_fold_mean_table(view))
        panels += _panels(self.space.members(_("The stack and its base models"), whole=True))
        rows = range(min(view.n_new, 3))
        below: list[str] = []
        for row in rows:
            heading, text = sentences.new_row(view, row, calculation(view, row, new=True)["answer"])
            below.append(text)
        heading, text = sentences.matrix(view)
        return (
            [view.stack.cautions(), text],
            panels,
            [*below, sentences.stand_in_remark(view, rows)],
        )

    def _about_new(self, rows: range | list[int]) -> str:
        constant = sentences.constant_remark(self.view.stack.final_fits_)
        return paragraph(sentences.stand_in_remark(self.view, rows), constant)

    def _learned(self, title: str, fit: Fit, roles: np.ndarray) -> plots.Plot | None:
        """What one copy predicts all over the plot of the features, if there is such a plot."""
        plot = self.space.of_copy(title, fit, roles)
        if plot:
            plot.hue = self.view.hues[fit.name]
            one_probability = fit.columns.method == "predict_proba" and len(self.view.classes) == 2
            if one_probability and "boundary" in plot.legend:
                plot.legend["boundary"] = "P = 0.5"
        return plot


def _panels(plot: plots.Plot | None) -> list[Panel]:
    return [plot.panel()] if plot else []


def _sliders(view: View) -> Sliders | None:
    """None unless the meta-model is a sum with just one weight for each base model."""
    try:
        weighing = Weighing(view)
    except ValueError:
        return None
    if weighing.scaled or view.recipe.passthrough:
        return None
    return Sliders.at_objective(weighing)


def _loss(view: View, sliders: Sliders) -> Panel:
    """The sliders over one large number: the loss at the weights on screen."""
    weighing = sliders.weighing
    if sliders.objective is None:
        message = N_(
            "Its training error on the matrix ({loss}). It chooses its weights by another rule."
        )
    elif np.any(sliders.penalties):
        message = N_("Its training error on the matrix ({loss}), plus a regularisation penalty.")
    else:
        message = N_("Its training error on the matrix ({loss}).")
    name = _("hinge loss") if sliders.loss == "hinge" else error_name(sliders.loss)
    panel = sliders.panel() | {
        "kind": "loss",
        "loss": number(sliders.error(weighing.fitted), sliders.error_decimals),
        "meaning": _(message, loss=name),
    }
    if len(view.classes) == 2 and not isinstance(weighing.meta, LogOddsBlend):
        first, second = map(view.words.quoted, view.classes)
        panel["signs"] = _("toward {label}", label=first), _("toward {label}", label=second)
    return panel


def _fold_mean_table(view: View) -> Panel:
    """What every fold's copy predicts for the first new row, and the mean."""
    models = tables.models_shown(view, 3)
    heads = [view.words.shown(heading) for columns in models for heading in columns.headings]
    values = np.hstack([tables.new_predictions(view, columns)[:, 0] for columns in models])[:, :3]
    lines = [[fold.title, *map(view.value, row)] for fold, row in zip(view.folds[:WINDOW], values)]
    more = len(values) - len(lines)
    note = if_any("The mean includes {n} more fold.", "The mean includes {n} more folds.", more)
    return {
        "kind": "list",
        "title": _("Each copy on {who}", who=view.name(0, new=True)),
        "heads": [_("copy"), *heads[:3]],
        "lines": lines,
        "total": [_("mean"), *map(view.value, values.mean(axis=0))],
        "note": note,
    }
