"""What to do about a stack, in plain words, and the figures behind it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..engine.formatting import figure
from ..language import N_, _, paragraph
from ..saved import has_base_models
from ..stack import Stack
from .answers import ALL_ROWS, CONSTANT, Evaluation, row_name
from .margins import MIN_ROWS_OF_A_CLASS, Uncertainty
from .metrics import Metric

AGAINST_BEST = {
    "wins": N_("The stack beats “{best}”, the best single model on the training rows ({figures})."),
    "loses": N_("The stack loses to the single model “{best}” ({figures})."),
    "unclear": N_(
        "The stack is within the margin of error of “{best}”, the best single model on the "
        "training rows ({figures})."
    ),
}
AGAINST_AVERAGE = {
    "wins": N_("It beats the plain average ({figures})."),
    "loses": N_("It loses to the plain average ({figures})."),
    "unclear": N_("It is within the margin of error of the plain average ({figures})."),
}


@dataclass(frozen=True)
class Scores:
    """The main score of each model, the average, the stack and a constant guess."""

    values: pd.Series
    metric: Metric
    uncertainty: Uncertainty
    regression: bool

    def lead(self, a: str, b: str) -> float:
        """By how much a is better than b."""
        rounding = 1e-12 * np.nan_to_num(self.error(CONSTANT))
        if np.isclose(self.values[a], self.values[b], 1e-9, rounding):
            return 0.0
        return (self.values[a] - self.values[b]) * self.metric.direction

    def error(self, name: str) -> float:
        """The distance from a perfect score."""
        return abs(self.values[name] - self.metric.perfect)

    def is_far_worse(self, rival: str) -> bool:
        """An error that grows with time has a wide margin, however much larger it is."""
        behind = self.lead("stack", rival) < 0
        return self.regression and behind and self.error("stack") > 3 * self.error(rival)

    def outcome(self, rival: str) -> str:
        lead = self.lead("stack", rival)
        margin = self.uncertainty.margin("stack", rival)
        if lead > margin:
            return "wins"
        if -lead > margin or self.is_far_worse(rival):
            return "loses"
        return "unclear"

    def is_like_a_constant(self, name: str) -> bool:
        """Whether it is better neither clearly nor by a tenth of a constant guess's error."""
        enough = min(self.uncertainty.margin(name, CONSTANT), 0.1 * self.error(CONSTANT))
        return self.lead(name, CONSTANT) <= enough

    def figures(self, rival: str) -> str:
        pair = _(
            "{score} {ours} against {theirs}",
            score=self.metric.title,
            ours=figure(self.values["stack"]),
            theirs=figure(self.values[rival]),
        )
        gap = abs(self.lead("stack", rival))
        margin = self.uncertainty.margin("stack", rival)
        if not gap or (self.is_far_worse(rival) and gap <= margin):
            return pair
        digits = next((d for d in (2, 3) if figure(gap, d) != figure(margin, d)), 4)
        return _(
            "{scores}; difference {gap}, margin of error ±{margin}",
            scores=pair,
            gap=figure(gap, digits),
            margin=figure(margin, digits),
        )


def best_model(stack: Stack, scores: pd.Series, metric: Metric) -> str:
    names = [row_name(columns.name) for columns in stack.columns_]
    return str((scores[names] * metric.direction).idxmax())


def choose_rival(stack: Stack, scores: Scores, on_matrix: pd.Series, leak: bool) -> tuple[str, str]:
    """The single model to measure the stack against, and a note if it is not the usual one.

    It is chosen on the matrix, since choosing by the test rows would be a leak. But if the matrix
    clearly overrated it, a model that clearly beats the stack must not go unmentioned,
    unless the test rows themselves leak: they would favour the model that overfits most.
    """
    chosen = best_model(stack, on_matrix, scores.metric)
    best = chosen + ALL_ROWS if chosen + ALL_ROWS in scores.values else chosen
    shortfall = (on_matrix[chosen] - scores.values[chosen]) * scores.metric.direction
    on_test = best_model(stack, scores.values, scores.metric)
    overrated = shortfall > 2 * scores.uncertainty.spread[chosen] or scores.is_far_worse(on_test)
    beats_both = scores.outcome(on_test) == "loses" and scores.lead(on_test, best) > 0
    if leak or not overrated or not beats_both:
        return best, ""
    return on_test, _(
        "“{chosen}” looked best on the training rows ({score} {estimate}), but scores {actual} on "
        "the test rows. Either the matrix leaks, or the test rows differ from the training rows.",
        chosen=chosen,
        score=scores.metric.title,
        estimate=figure(on_matrix[chosen]),
        actual=figure(scores.values[chosen]),
    )


def verdict(
    stack: Stack, evaluations: list[Evaluation], scores: Scores, best: str, obstacle: str
) -> tuple[str, str]:
    """The outcome against the best single model, and the words."""
    name = best
    if best.endswith(ALL_ROWS):
        name = _("{model}, trained on all rows", model=best.removesuffix(ALL_ROWS))
    caveat = _overlooked_class(evaluations, stack.recipe_.classes, best, name)
    if obstacle:
        advice = _("These rows cannot tell whether the stack helps: do not choose by them.")
        return "unclear", paragraph(advice, obstacle, caveat)
    has_average = len(stack.columns_) > 1
    outcome = scores.outcome(best)
    lead = scores.lead("stack", best)
    against_average = scores.outcome("average")
    if scores.is_like_a_constant("stack") and scores.is_like_a_constant(best):
        words = _(
            "Neither the stack nor “{best}” is clearly better than a constant guess that ignores "
            "the features ({score} {ours} and {theirs}, against {constant}).",
            best=name,
            score=scores.metric.title,
            ours=figure(scores.values["stack"]),
            theirs=figure(scores.values[best]),
            constant=figure(scores.values[CONSTANT]),
        )
        advice = _("Look for better features or more rows before you choose a model.")
        if has_average and not scores.is_like_a_constant("average"):
            average = figure(scores.values["average"])
            advice = _("The plain average does better ({score}), so try it first.", score=average)
        return "loses" if outcome == "loses" else "unclear", paragraph(words, advice, caveat)

    if has_average and against_average == "loses" and scores.lead("average", best) > 0:
        headline = N_("The stack is not worth it: use the plain average.")
    elif outcome == "loses" and scores.is_far_worse(best):
        headline = N_("The stack is far worse: use “{best}”.")
    elif outcome == "loses":
        headline = N_("The stack is worse: use “{best}”.")
    elif outcome == "wins" and caveat:
        headline = N_("The stack has the better score, but it overlooks a class.")
    elif outcome == "wins":
        headline = N_("A clear gain: use the stack.")
    elif lead > 0:
        headline = N_("Too close to call: the stack is ahead, but these rows cannot settle it.")
    elif lead < 0:
        headline = N_("Too close to call: “{best}” is ahead, but these rows cannot settle it.")
    else:
        headline = N_("The stack and “{best}” have the same score.")
    against_best = _(AGAINST_BEST[outcome], best=name, figures=scores.figures(best))
    sentences = [_(headline, best=name), caveat, against_best]
    if has_average:
        sentences.append(_(AGAINST_AVERAGE[against_average], figures=scores.figures("average")))
    if outcome == "unclear" and has_base_models(stack):
        n_fits = len({*stack.fits_, *stack.final_fits_})
        sentences.append(_("The stack costs {n:,} fits, where a single model costs one.", n=n_fits))
    elif outcome == "unclear":
        sentences.append(_("The stack’s cost is that new rows need all of its base models."))
    return outcome, paragraph(*sentences)


def _overlooked_class(
    evaluations: list[Evaluation], classes: np.ndarray, best: str, name: str
) -> str:
    """Good probabilities of a rare class can all be too low for it ever to be predicted."""
    y = np.concatenate([rows.y for rows in evaluations])
    ours = np.concatenate([rows.answers["stack"].predicted for rows in evaluations])
    theirs = np.concatenate([rows.answers[best].predicted for rows in evaluations])
    for label in classes.tolist():
        in_class = y == label
        n = in_class.sum()
        found = np.sum(ours[in_class] == label)
        found_by_best = np.sum(theirs[in_class] == label)
        if n >= MIN_ROWS_OF_A_CLASS and (found == 0 or found < found_by_best / 2):
            return _(
                "Of the {n:,} rows of the class {label!r}, the stack finds {found:,} and “{best}” "
                "finds {theirs:,}. If that class matters, use final_estimator=LogisticRegression("
                "class_weight='balanced'), and compare with scoring='balanced_accuracy'.",
                n=n,
                label=label,
                found=found,
                best=name,
                theirs=found_by_best,
            )
    return ""
