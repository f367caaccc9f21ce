"""What to do about a stack, in plain words, and the figures behind it."""

import numpy as np
import pandas as pd

from ..language import N_, _, paragraph
from .metrics import Loss, Scorer
from .noise import Noise

ADVICE = {
    "wins": N_("A clear gain: use the stack."),
    "loses": N_("The stack is worse: use “{best}”."),
    "unclear": N_("No clear gain: use “{best}”."),
}
AGAINST_BEST = {
    "wins": N_("The stack beats the best single model, “{rival}” ({figures})."),
    "loses": N_("The stack loses to the best single model, “{rival}” ({figures})."),
    "unclear": N_("The stack is within the noise of the best single model, “{rival}” ({figures})."),
}
AGAINST_AVERAGE = {
    "wins": N_("It beats the plain average ({figures})."),
    "loses": N_("It loses to the plain average ({figures})."),
    "unclear": N_("It is within the noise of the plain average ({figures})."),
}
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def verdict(scores: pd.Series, metric: Loss | Scorer, noise: Noise) -> tuple[str, str, str]:
    """The best single model, the outcome against it, and the words."""
    best = (scores.drop(["average", "stack"]) * metric.better).idxmax()
    if noise.doubt:
        advice = _("These rows cannot tell whether the stack helps: do not choose by them.")
        return best, "unclear", paragraph(advice, noise.doubt)
    outcomes, sentences, all_figures = [], [], []
    for rival, messages in [(best, AGAINST_BEST), ("average", AGAINST_AVERAGE)]:
        gain = (scores["stack"] - scores[rival]) * metric.better
        margin = noise.margin(rival)
        gain *= not np.isclose(scores["stack"], scores[rival], 1e-9, 0)
        outcomes.append("wins" if gain > margin else "loses" if -gain > margin else "unclear")
        digits = next((d for d in (2, 3) if figure(abs(gain), d) != figure(margin, d)), 4)
        figures = _(
            "{score} {ours} against {theirs}; gap {gap}, noise ±{noise}",
            score=metric.title, ours=figure(scores["stack"]), theirs=figure(scores[rival]),
            gap=figure(abs(gain), digits), noise=figure(margin, digits),
        )  # fmt: skip
        sentences.append(_(messages[outcomes[-1]], rival=rival, figures=figures))
        all_figures.append(figures)
    advice = _(ADVICE[outcomes[0]], best=best)
    if outcomes[1] == "loses" and (scores["average"] - scores[best]) * metric.better > 0:
        advice = _("The stack is not worth it: use the plain average.")
    elif (
        outcomes[0] == "unclear" and isinstance(metric, Loss) and scores["stack"] > 3 * scores[best]
    ):
        advice = _(
            "The stack did far worse here, though the gap varies too much to be sure: use "
            "“{best}”.",
            best=best,
        )
        sentences = [_("Its figures beside that model are {figures}.", figures=all_figures[0])]
    return best, outcomes[0], paragraph(advice, *sentences)


def figure(value: float, digits: int = 3) -> str:
    """A few significant digits, at any scale."""
    if value and np.isfinite(value) and not 1e-4 <= abs(value) < 1e6:
        front, power = f"{value:.{digits - 1}e}".split("e")
        return f"{front}×10{str(int(power)).translate(RAISED)}"
    if abs(value) >= 10 ** (digits - 1) or not value:
        return f"{value:z,.0f}"
    return f"{value:#.{digits}g}".rstrip(".")
