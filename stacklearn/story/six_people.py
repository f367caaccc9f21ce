"""The stack of lesson 1, and its lines of code in that lesson's names."""

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.svm import SVC

from ..datasets import height_weight
from ..engine.jobs import Store
from ..engine.platt import Platt
from ..engine.records import Fit
from ..engine.stack import StackClassifier
from .script import Script
from .text import Words
from .view import View

WORDS = Words("person", "people", "everyone", {"height": "cm", "weight": "kg"})
MODELS = [
    ("svc", Platt(SVC(C=0.025, kernel="linear"))),
    ("logistic", LogisticRegression(C=1e5, solver="liblinear")),
]
META_MODELS = {"SVC": SVC(C=0.025, kernel="linear"), "Logistic regression": LogisticRegression()}
POSSIBLE = {"height": (50, 275), "weight": (10, 400)}


def check_possible(feature: str, value: float) -> None:
    low, high = POSSIBLE[feature]
    if not low <= value <= high:
        raise ValueError(
            f"A {feature} of {WORDS.amount(feature, value)} is not possible here. "
            f"Type one from {low} to {WORDS.amount(feature, high)}."
        )


def fit(X: pd.DataFrame, n_folds: int, meta: str, store: Store) -> StackClassifier:
    stack = StackClassifier(MODELS, META_MODELS[meta], cv=KFold(n_folds), proba_of="female")
    return stack.fit_reusing(store, X, height_weight().y)


class LessonScript(Script):
    needs = ""  # lesson 1 has already made every name

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._people = height_weight()

    def _edited(self, name: str, table: pd.DataFrame) -> str:
        before = getattr(self._people, name)
        changed = {
            c: [v if v % 1 else int(v) for v in table[c]]
            for c in table
            if (table[c] != before[c]).any()
        }
        return f"people.{name}" + f".assign({', '.join(self.source.keywords(changed))})" * bool(
            changed
        )

    def data(self) -> str:
        X, X_new = self._edited("X", self.recipe.X), self._edited("X_new", self.view.X_new)
        return f"X, y, X_new = {X}, people.y, {X_new}"

    def _make_folds(self) -> str:
        return f"sl.make_folds(X, y, cv=KFold({len(self.view.folds)}))"

    def _fold(self, fit: Fit) -> str:
        # The lesson's `folds` has three. With any other number, the line must make its own.
        folds = "folds" if len(self.view.folds) == 3 else self._make_folds()
        return f"{folds}[{fit.fold.number - 1}]"

    def _model(self, fit: Fit) -> str:
        return fit.name

    def _meta(self) -> str:
        return self.source(self.recipe.meta)
