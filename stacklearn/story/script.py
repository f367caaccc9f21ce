"""The line of code that does each step. Run in order, the lines rebuild the stack."""

from numbers import Integral

from ..engine.models import is_stack, readable_by
from ..engine.records import Fit
from ..engine.rows import looks_like_classes
from ..engine.weights import has_weights
from .source import Source
from .view import View


class Script:
    """Lines for any stack. They need only `sl`, `stack` and `X_new`."""

    needs = "Run these lines in order. They need the name “stack”."

    def __init__(self, view: View) -> None:
        self.view, self.recipe, self.source = view, view.recipe, Source()
        given = {
            key: value
            for key, value in self.recipe.column_options.items()
            if value not in (None, "auto")
        }
        self._fit_options = ""
        if self.recipe.sample_weight is not None:
            self._fit_options += ", sample_weight=stack.recipe_.sample_weight"
        if any(is_stack(model) for _, model in self.recipe.models):
            self._fit_options += ", outer=folds"
        self._options = (
            "".join(f", {word}" for word in self.source.keywords(given)) + self._fit_options
        )
        self._guessed_right = looks_like_classes(view.y) == bool(len(view.classes))

    def data(self) -> str:
        return "X, y, models = stack.recipe_.X, stack.recipe_.y, stack.estimators"

    def _make_folds(self) -> str:
        cv, seed = self.view.stack.cv, self.view.stack.random_state
        if self.view.folds.in_sample:
            return "sl.make_folds(X, y, cv=sl.InSample())"
        groups = ", groups=stack.folds_.groups" * (self.view.folds.groups is not None)
        if not (cv is None or isinstance(cv, Integral)) or not isinstance(seed, Integral):
            made_by = f"  # as {type(cv).__name__} made them" if hasattr(cv, "split") else ""
            return f"sl.make_folds(X, y, cv=stack.folds_{groups}){made_by}"
        words = f"cv={len(self.view.folds)}{groups}"
        words += f", classes={bool(len(self.view.classes))}" * (not self._guessed_right)
        words += f", random_state={seed}" * (seed != 0)
        return f"sl.make_folds(X, y, {words})"

    def folds(self) -> str:
        return f"folds = {self._make_folds()}"

    def _fold(self, fit: Fit) -> str:
        return f"folds[{fit.fold.number - 1}]"

    def _model(self, fit: Fit) -> str:
        return f"dict(models)[{self.source(fit.name)}]"

    def fold(self, fit: Fit) -> str:
        name = self.source(fit.name)
        return (
            f"sl.fit_fold({self._model(fit)}, X, y, {self._fold(fit)}, name={name}{self._options})"
        )

    def matrix(self) -> str:
        return f"fits = sl.out_of_fold(models, X, y, folds{self._options}); oof = sl.assemble(fits)"

    def _meta(self) -> str:
        return "stack.final_estimator_"

    def meta(self) -> str:
        options = ", passthrough=X" * self.recipe.passthrough + self._fit_options
        if is_stack(self.view.meta) and "outer" not in options:
            options += ", outer=stack.folds_"
        line = f"meta = sl.fit_meta({self._meta()}, oof, y{options})"
        if has_weights(self.view.meta):
            return f"{line}; sl.meta_weights(meta)"
        return line if self.recipe.passthrough else f"{line}; sl.meta_weights(meta, oof, y)"

    def _ask(self, matrix: str, X: str, row: int) -> str:
        if self.recipe.passthrough:
            matrix = f"stack.recipe_.meta_input({matrix}, {X})"
        matrix += f"[{row}:{row + 1}]" if self.recipe.passthrough else f".iloc[[{row}]]"
        if readable_by(self.view.meta, empty := self.view.stack.oof_.iloc[:0]) is not empty:
            matrix += ".set_axis(meta.feature_names_in_, axis=1)"
        return f"meta.predict({matrix})"

    def worked_row(self, row: int) -> str:
        return self._ask("oof", "X", row)

    def refit(self) -> str:
        if self.recipe.new_rows == "refit":
            return f"refitted = sl.refit(models, X, y{self._options})"
        return "fits  # the copies from the folds, kept as they are"

    def new_matrix(self) -> str:
        copies = "refitted" if self.recipe.new_rows == "refit" else "fits"
        return f"new_features = sl.meta_features({copies}, X_new)"

    def new_row(self, row: int) -> str:
        return self._ask("new_features", "X_new", row)
