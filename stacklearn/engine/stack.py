"""The steps, called in order, as scikit-learn estimators."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Bunch
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import steps
from .blend import NonNegativeBlend
from .columns import Columns, aligned, with_features
from .conventions import AlignedScore, Conventions
from .folds import Folds
from .jobs import Store
from .models import blame, last_step, name_of, named, readable_by
from .recipe import Recipe
from .rows import Data, Model, as_table, check_same_columns, classes_of, one_per_row, take
from .rules import check_models, check_new_rows, check_target, check_weights, inner_cv, reads_groups
from .weights import coefficients, has_weights, importances


class Stack(Conventions):
    """What the classifier and the regressor share. `fit_reusing` is where the steps are called."""

    def __init__(
        self,
        estimators: list[tuple[str, Model]],
        final_estimator: Model = None,
        *,
        cv: Any = None,
        passthrough: bool = False,
        n_jobs: int | None = None,
        new_rows: str = "refit",
        random_state: Any = 0,
    ) -> None:
        self.estimators = estimators
        self.final_estimator = final_estimator
        self.cv = cv
        self.passthrough = passthrough
        self.n_jobs = n_jobs
        self.new_rows = new_rows
        self.random_state = random_state

    def fit(self, X: Data, y: Data, groups: Data = None, sample_weight: Data = None) -> Self:
        """Fit the base models on every fold, then the meta-model on their predictions."""
        return self.fit_reusing({}, X, y, groups, sample_weight)

    def fit_reusing(
        self, store: Store, X: Data, y: Data, groups: Data = None, sample_weight: Data = None
    ) -> Self:
        """`fit`, taking from `store` the fits that were made before on this same X and y."""
        recipe = self._recipe(X, y, sample_weight, store)
        classes = isinstance(self, ClassifierMixin)
        if not isinstance(y, pd.Series | pd.DataFrame) or isinstance(X, pd.DataFrame):
            y = recipe.y  # checked once; y stays as it is only where its index names the rows
        folds = steps.make_folds(
            X, y, self.cv, groups, classes=classes, random_state=self.random_state
        )
        check_new_rows(self.new_rows, folds)
        options = recipe.column_options | recipe.fit_options(folds)
        options |= {"n_jobs": self.n_jobs, "store": store}

        fits = steps.out_of_fold(recipe.models, X, y, folds, **options)
        oof = steps.assemble(fits)
        meta = recipe.fit_meta(oof, folds)
        final_fits = (
            steps.refit(recipe.models, X, y, **options) if self.new_rows == "refit" else fits
        )

        # Nothing is kept until all has worked, so an interrupt leaves the stack as it was.
        self._note_features(X)
        self.recipe_, self.folds_, self.fits_, self.oof_ = recipe, folds, fits, oof
        self.final_estimator_, self.final_fits_ = meta, final_fits
        return self

    def _recipe(self, X: Data, y: Data, sample_weight: Data, store: Store) -> Recipe:
        models, meta = named(self.estimators), self._meta()
        classes = isinstance(self, ClassifierMixin)
        target = check_target(one_per_row(y, X), classes)
        check_models(models, meta, target, classes, reserved=self.get_params(deep=False))
        options = {key: getattr(self, key) for key in ("stack_method", "proba_of") if classes}
        meta = clone(meta)
        if self.passthrough and isinstance(last_step(meta), NonNegativeBlend):
            last_step(meta).set_params(n_models=len(models))
        return Recipe(
            X=deepcopy(X),
            y=target.copy(),
            target="y" if getattr(y, "name", None) is None else str(y.name),
            classes=classes_of(target) if classes else np.array([]),
            sample_weight=check_weights(sample_weight, X, [*models, ("meta-model", meta)]),
            models=[(name, clone(model)) for name, model in models],
            columns=[Columns.of(name, model, target, **options) for name, model in models],
            meta=meta,
            passthrough=self.passthrough,
            new_rows=self.new_rows,
            column_options=options,
            store=store,
        )

    def _meta(self) -> Model:
        if self.final_estimator is not None:
            return self.final_estimator
        return LogisticRegression() if isinstance(self, ClassifierMixin) else NonNegativeBlend()

    def follow(self, outer: Folds, rows: np.ndarray) -> np.ndarray | None:
        """As an inner stack: keep the outer time order, and return the groups to use."""
        if self.cv is None:
            self.cv = inner_cv(outer, rows)
        elif not reads_groups(self.cv):
            return None
        return None if outer.groups is None else outer.groups[rows]

    def base_columns(self, X: Data) -> pd.DataFrame:
        """What the base models say about new rows."""
        check_is_fitted(self)
        check_same_columns(X, self.fits_[0].features)
        self._check_features(X)
        return steps.meta_features(self.final_fits_, X)

    def transform(self, X: Data) -> Data:
        """The meta-model's input for new rows. For the training rows, use `oof_`."""
        columns = self.base_columns(X)
        return self.recipe_.meta_input(columns, X)

    def fit_transform(
        self, X: Data, y: Data = None, groups: Data = None, sample_weight: Data = None
    ) -> Data:
        """Fit, and return the out-of-fold values, so that a pipeline's next step sees no leak."""
        self.fit(X, y, groups, sample_weight)
        return self.recipe_.meta_input(self.oof_.copy(), X)

    def _ask_meta(self, method: str, X: Data) -> np.ndarray:
        matrix = self.transform(X)
        with blame("The meta-model could not predict"):
            return getattr(self.final_estimator_, method)(
                readable_by(self.final_estimator_, matrix)
            )

    def predict(self, X: Data) -> np.ndarray:
        """Send new rows through both levels."""
        return self._ask_meta("predict", X)

    @property
    def weights_(self) -> pd.Series | pd.DataFrame:
        """The meta-model's weight for each column."""
        if not has_weights(self.final_estimator_):
            raise AttributeError(
                f"A {name_of(self.final_estimator_)} has no weights. "
                "stack.importances_ gives each column's permutation importance."
            )
        return coefficients(self.final_estimator_, list(self.get_feature_names_out()))

    @property
    def importances_(self) -> pd.Series:
        """Each column's permutation importance. It works for any meta-model."""
        recipe = self.recipe_

        def measure() -> pd.Series:
            matrix = recipe.meta_input(self.oof_, recipe.X)
            found = importances(self.final_estimator_, matrix, recipe.y, self.folds_.predicted)
            return found.set_axis(self.get_feature_names_out())

        return recipe.once("importances", measure).copy()

    @property
    def named_estimators_(self) -> Bunch:
        """The refitted base models by name."""
        if self.recipe_.new_rows != "refit":
            raise AttributeError("With fold_mean nothing is refitted. The copies are in fits_.")
        return Bunch(**{fit.name: fit.model for fit in self.final_fits_})

    @property
    def estimators_(self) -> list[Model]:
        return list(self.named_estimators_.values())

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        if not self.recipe_.passthrough:
            return self.oof_.columns.to_numpy(object)
        first_row = as_table(take(self.recipe_.X, np.arange(1)))
        return with_features(self.oof_.iloc[:1], first_row).columns.to_numpy(object)


def check_fitted_stack(stack: Any) -> None:
    if not isinstance(stack, Stack):
        raise TypeError(
            "This needs a fitted sl.StackClassifier or sl.StackRegressor, "
            f"not a {type(stack).__name__}."
        )
    check_is_fitted(stack, msg="This %(name)s is not fitted yet. Call stack.fit(X, y) first.")


def _meta_has(method: str) -> Any:
    return available_if(
        lambda stack: hasattr(getattr(stack, "final_estimator_", stack._meta()), method)
    )


class StackClassifier(AlignedScore, ClassifierMixin, Stack):
    """Stacking for classes. docs/reference.md explains each argument.

    >>> stack = sl.StackClassifier(models, SVC(C=0.025, kernel="linear"), cv=KFold(3)).fit(X, y)
    >>> stack.predict(X_new).tolist()
    ['male', 'female', 'male']
    """

    def __init__(
        self,
        estimators: list[tuple[str, Model]],
        final_estimator: Model = None,
        *,
        cv: Any = None,
        stack_method: str = "auto",
        passthrough: bool = False,
        n_jobs: int | None = None,
        new_rows: str = "refit",
        proba_of: Any = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            estimators,
            final_estimator,
            cv=cv,
            passthrough=passthrough,
            n_jobs=n_jobs,
            new_rows=new_rows,
            random_state=random_state,
        )
        self.stack_method = stack_method
        self.proba_of = proba_of

    @property
    def classes_(self) -> np.ndarray:
        return self.recipe_.classes

    @_meta_has("predict_proba")
    def predict_proba(self, X: Data) -> np.ndarray:
        """A column for each of `classes_`."""
        said = self._ask_meta("predict_proba", X)
        return aligned(said, self.final_estimator_, self.classes_)

    @_meta_has("decision_function")
    def decision_function(self, X: Data) -> np.ndarray:
        """The meta-model's scores. With two classes, above zero means `classes_[1]`."""
        return self._ask_meta("decision_function", X)


class StackRegressor(AlignedScore, RegressorMixin, Stack):
    """Stacking for numbers. docs/reference.md explains each argument.

    >>> from sklearn.linear_model import LinearRegression
    >>> stack = sl.StackRegressor([("line", LinearRegression())], cv=3)
    >>> stack.fit([[1], [2], [3], [4], [5], [6]], [2, 4, 6, 8, 10, 12]).predict([[10]]).round(3)
    array([20.])
    """
