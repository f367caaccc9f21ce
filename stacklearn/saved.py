"""Stacking predictions that were made elsewhere. Each base model only returns its own columns."""

import re
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import PredefinedSplit

from .engine.rows import Data, Model, classes_of, looks_like_classes, plain_index
from .language import _, listed, paragraph, refusal
from .stack import Stack, StackClassifier, StackRegressor


def from_predictions(
    oof: pd.DataFrame, y: pd.Series, final_estimator: Model = None, cv: Any = None,
    groups: Data = None, classes: bool | None = None,
) -> Stack:  # fmt: skip
    """A fitted stack from out-of-fold predictions. It predicts from a table of the same columns.

    oof: a column for each model, indexed by ID, as from `read_predictions`. For two classes it
        holds the probability of the second; or name a column for each class, "tree: P(yes)".
    y: the target, indexed by the same IDs in any order.
    final_estimator: the meta-model, as for a stack.
    cv: the folds on which `compare` scores the meta-model, or each ID's fold number in a Series.
    groups: each ID's group, in a Series.
    classes: whether y holds classes. Left out, it is guessed.

    >>> oof = pd.DataFrame({"ridge": [0, 4, 8], "tree": [4, 0, 4]}).rename_axis("Id")
    >>> y = pd.Series([1.6, 2.4, 6.4]).rename_axis("Id")
    >>> sl.from_predictions(oof, y, sl.ConvexBlend(), cv=3).weights_.round(2).tolist()
    [0.6, 0.4]
    """
    if not isinstance(oof, pd.DataFrame) or not isinstance(y, pd.Series):
        raise refusal("oof must be a DataFrame and y a Series, both with the IDs as their index.")
    oof = _matched(oof, y, "oof")
    if len(unusable := oof.index[oof.apply(pd.to_numeric, errors="coerce").isna().any(axis=1)]):
        raise refusal(
            "oof has a gap or text at the IDs {ids}. Every cell must be a number or a probability.",
            ids=listed(plain_index(unusable), 3),
        )
    oof = oof.astype(float)
    if isinstance(cv, pd.DataFrame):
        raise refusal('Give cv as one column of fold numbers, such as cv=folds["fold"].')
    if isinstance(cv, pd.Series):
        cv = PredefinedSplit(pd.factorize(_matched(cv, y, "cv"), sort=True)[0])
    if groups is not None:
        groups = _matched(pd.Series(groups), y, "groups")
    if classes is None:
        are_probabilities = bool(((oof >= 0) & (oof <= 1)).all(axis=None))
        could_be_numbers = y.dtype.kind in "iuf" and y.nunique() > 2 and not are_probabilities
        classes = looks_like_classes(y) and not could_be_numbers

    if classes:
        stack: Stack = SavedStackClassifier(_classifiers(oof, y), final_estimator, cv=cv)
    else:
        numbers = pd.to_numeric(y, errors="coerce").astype(float)
        if apart := list(oof.columns[(oof.max() < numbers.min()) | (oof.min() > numbers.max())]):
            raise refusal(
                "Every value in the column {name!r} is outside the range of y. Give both on the "
                "same scale: if the models predicted logarithms, take the logarithm of y too.",
                name=apart[0],
            )
        models = [(str(name), SavedColumn(name)) for name in oof]
        stack = SavedStackRegressor(models, final_estimator, cv=cv)
    stack.fit(oof, y, groups)
    if caution := stack.cautions():
        warnings.warn(caution, stacklevel=2)
    return stack


def _matched(table: Any, y: pd.Series, what: str) -> Any:
    """The table's rows in the order of y, matched by ID and never by position."""
    ids = plain_index(y.index)
    own = plain_index(table.index)
    if own.names != ids.names or None in ids.names:
        raise refusal(
            "Rows are matched by ID, but the index of {what} is named {own!r} and that of y "
            '{ids!r}. Index both by the ID column, as in y = table.set_index("Id")["target"].',
            what=what,
            own=own.name,
            ids=ids.name,
        )
    repeated = [*own[own.duplicated()], *ids[ids.duplicated()]]
    if unmatched := [*repeated, *own.symmetric_difference(ids, sort=False)]:
        raise refusal(
            "Each ID must be in {what} once and in y once, but these are not: {ids}.",
            what=what,
            ids=listed(map(repr, unmatched), 3),
        )
    return table.take(own.get_indexer(ids)).set_axis(y.index)


def _classifiers(oof: pd.DataFrame, y: pd.Series) -> list[tuple[str, Model]]:
    classes = classes_of(y.dropna().to_numpy()).tolist()
    known = {str(label): label for label in classes}
    known |= {f"{label:g}": label for label in classes if isinstance(label, float)}
    columns: dict[str, dict[Any, str]] = {}
    for column in oof:
        named = re.fullmatch(r"(.+): P\((.*)\)", str(column))
        name, label = named.groups() if named else (str(column), str(classes[-1]))
        columns.setdefault(name, {})[known.get(label, label)] = column
    for name, own in columns.items():
        if not set(own) <= set(classes) or (len(classes) > 2 and len(own) < len(classes)):
            raise refusal(
                "The model {name!r} needs a column of probabilities for each class: {columns}.",
                name=name,
                columns=listed(f"“{name}: P({label})”" for label in classes),
            )
        for label, column in own.items():
            if not oof[column].between(-1e-6, 1 + 1e-6).all():
                raise refusal(
                    "For classes, the column {column!r} must hold probabilities from 0 to 1, as "
                    "predict_proba gives them. Divide percentages by 100. To stack other scores "
                    "as numbers, give y as 0 and 1, and pass classes=False.",
                    column=column,
                )
            with np.errstate(invalid="ignore"):  # a constant column has no correlation
                z_score = oof[column].corr(y == label) * np.sqrt(len(y))
            if z_score < -4:
                raise refusal(
                    "The column {column!r} is taken as the probability of {label!r}, but it is "
                    "lower in the rows of that class. If it is about another class, rename it to "
                    "“{name}: P(that class)”.",
                    column=column,
                    label=label,
                    name=name,
                )
    return [(name, SavedProbabilities(own)) for name, own in columns.items()]


class SavedColumn(BaseEstimator):
    def __init__(self, column: str) -> None:
        self.column = column

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return X[self.column].to_numpy()


class SavedProbabilities(ClassifierMixin, BaseEstimator):
    """columns: the name of each class's column. Of two classes, one is enough."""

    def __init__(self, columns: dict[Any, str]) -> None:
        self.columns = columns

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.classes_ = classes_of(y if len(self.columns) == 1 else np.array(list(self.columns)))
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        given = {label: X[column].to_numpy(float) for label, column in self.columns.items()}
        rest = 1 - sum(given.values())
        table = np.column_stack([given.get(label, rest) for label in self.classes_.tolist()])
        if table.min() < -1e-6 or np.abs(table.sum(axis=1) - 1).max() > 0.02:
            raise refusal("Probabilities must be from 0 to 1, and sum to 1 over the classes.")
        return (table / table.sum(axis=1, keepdims=True)).clip(0, 1)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class SavedStack(Stack):
    def check_new_data(self, X: Data) -> None:
        if not isinstance(X, pd.DataFrame):
            raise refusal(
                "Give the base models’ predictions as a DataFrame with the columns of oof."
            )
        super().check_new_data(X)

    def cautions(self) -> str:
        """We cannot see how the columns were made, but in-sample predictions give themselves away:
        their residuals are tiny, or are those of another model, shrunk toward zero."""
        rows = self.folds_.predicted
        residuals = {}
        for columns in self.columns_:
            values = columns.by_class(self.oof_[columns.headings].to_numpy()[rows])
            truth = self.recipe_.y[rows, None]
            if columns.classes:
                truth = truth == self.recipe_.classes
            residuals[columns.name] = (values - truth).ravel()
        names = sorted(residuals, key=lambda name: np.linalg.norm(residuals[name]))
        if len(names) < 2:
            return super().cautions()
        best = residuals[names[0]]
        second = residuals[names[1]]
        tiny = best @ best <= 0.1 * (second @ second)
        # Then the best mix of the two gives the second a weight below -0.05.
        shrunk = best @ (second - best) > 0.05 * np.sum((second - best) ** 2)
        if not tiny and not (shrunk and best @ best < 0.6 * (second @ second)):
            return super().cautions()
        caution = _(
            "“{name}” has far smaller errors than any other model. Check that its predictions are "
            "out-of-fold: in-sample predictions look too good, and take all the weight.",
            name=names[0],
        )
        return paragraph(caution, super().cautions())


class SavedStackRegressor(SavedStack, StackRegressor):
    """What `from_predictions` returns for numbers."""


class SavedStackClassifier(SavedStack, StackClassifier):
    """What `from_predictions` returns for classes."""


def has_base_models(stack: Stack) -> bool:
    return not isinstance(stack, SavedStack)


def check_has_base_models(stack: Stack) -> None:
    if not has_base_models(stack):
        raise refusal(
            "This shows how the base models were trained, but a stack from from_predictions has "
            "only their predictions. Use sl.mixer(stack), sl.plot_oof or sl.compare."
        )
