"""One function for each exercise. It raises a Hint, or returns a word on the right answer."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold, cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsRegressor

from .. import datasets, steps
from ..engine.folds import InSample
from ..engine.models import name_of
from ..engine.records import Fits
from ..engine.weights import has_weights
from ..judging.compare import compare
from ..language import _
from ..models import ConvexBlend
from ..stack import StackRegressor
from ..story import six_people
from ..what_if.presets import PRESETS
from .hints import Hint, expect, need, need_fitted_stack, need_one_regressor, same

ROUNDED = 0.006  # the lesson rounds probabilities to two decimals, so an answer may too


def third_fold(answer: Any) -> str:
    people, logistic = datasets.height_weight(), dict(six_people.MODELS)["logistic"]

    def said(train: list[int], predict: list[int]) -> np.ndarray:
        return (
            clone(logistic)
            .fit(people.X.loc[train], people.y.loc[train])
            .predict_proba(people.X.loc[predict])
        )

    both = said([1, 2, 3, 4], [5, 6])
    need(
        np.asarray(answer).dtype.kind not in "OU",
        _("Give probabilities, not labels: use predict_proba."),
    )
    mistakes = [
        (
            both[:, 1],
            _(
                "This is P(male). Use the column of P(female): the classes are in alphabetical "
                "order."
            ),
        ),
        (both, _("This is both columns. Keep only the first one, P(female), with [:, 0].")),
        (
            said([1, 2, 3, 4, 5, 6], [5, 6])[:, 0],
            _(
                "These are predictions for rows that the model trained on. Leave out people 5 and "
                "6."
            ),
        ),
        (said([1, 2, 5, 6], [3, 4])[:, 0], _("This is fold 2. Fold 3 predicts people 5 and 6.")),
    ]
    expect(
        answer,
        both[:, 0],
        mistakes,
        _("Train logistic on people 1 to 4, then give two numbers: P(female) for 5 and 6."),
        ROUNDED,
    )
    return _("These are the last two cells of the logistic column.")


def score_by_hand(answer: Any) -> str:
    people = datasets.height_weight()
    stack = six_people.stack()
    scores, intercept = stack.decision_function(people.X_new), stack.final_estimator_.intercept_[0]
    mistakes = [
        (scores[2] - intercept, _("You left out the intercept. Add it to the sum.")),
        (2 * intercept - scores[2], _("Both weights are negative. Keep their minus signs.")),
        *((score, _("This is another person's score. Use the third row.")) for score in scores[:2]),
        (
            [170, 60] @ stack.weights_.to_numpy() + intercept,
            _("The meta-model never sees height and weight. Use the row of new_features."),
        ),
    ]
    expect(
        answer,
        scores[2],
        mistakes,
        _(
            "Multiply each number in the third row of new_features by its weight, and add the "
            "intercept."
        ),
        6e-4,
    )
    return _("The score is above zero, so the answer is male.")


def six_folds(answer: Any) -> str:
    people = datasets.height_weight()

    def matrix(cv: Any, models: list = six_people.MODELS) -> np.ndarray:
        folds = steps.make_folds(people.X, people.y, cv)
        return steps.assemble(
            steps.out_of_fold(models, people.X, people.y, folds, proba_of="female")
        ).to_numpy()

    need(
        not isinstance(answer, Fits), _("These are the fits. sl.assemble puts them into a matrix.")
    )
    truth = matrix(KFold(6))
    if not same(answer, truth, ROUNDED) and (posts := six_people.with_the_posts_solver()):
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            theirs = matrix(KFold(6), posts)
        truth = theirs if same(answer, theirs, ROUNDED) else truth
    mistakes = [
        (1 - truth, _('These columns are P(male). Add proba_of="female".')),
        (matrix(KFold(3)), _("This is the matrix of three folds. Make new folds with KFold(6).")),
        (
            matrix(InSample()),
            _("These are predictions for rows that the model trained on. Use KFold(6)."),
        ),
    ]
    expect(
        answer,
        truth,
        mistakes,
        _("The matrix needs six rows and two columns: make_folds, out_of_fold, then assemble."),
        ROUNDED,
    )
    return _("With other folds, other copies make the numbers. The matrix keeps its shape.")


def two_model_average(answer: Any) -> str:
    houses = datasets.ames()
    X, X_test, y, y_test = train_test_split(houses.X, houses.y, test_size=0.2, random_state=1021)
    X_base, X_meta, y_base, y_meta = train_test_split(X, y, test_size=0.5, random_state=1021)
    models = [model.fit(X_base, y_base) for model in (LinearRegression(), KNeighborsRegressor())]
    on_test, on_meta = (
        np.array([model.predict(rows) for model in models]) for rows in (X_test, X_meta)
    )
    truth = mean_squared_error(y_test, on_test.mean(axis=0))
    mistakes = [
        (
            np.mean([mean_squared_error(y_test, column) for column in on_test]),
            _(
                "This is the mean of the two errors. Average the predictions first, then measure "
                "the error."
            ),
        ),
        (truth**0.5, _("This is the square root of the MSE. Leave out the root.")),
        (
            mean_squared_error(y_meta, on_meta.mean(axis=0)),
            _("These are the holdout rows. Use test_matrix and y_test."),
        ),
    ]
    expect(
        answer,
        truth,
        mistakes,
        _(
            "Take the mean of the linear and kNN columns of test_matrix, and give its MSE against "
            "y_test."
        ),
        6e-4,
    )
    return _("That is lower than the mean of the two models' errors, because some mistakes cancel.")


def convex_blending(answer: Any) -> str:
    need_fitted_stack(answer)
    need(
        len(answer.oof_) < len(datasets.ames().y),
        _("This stack has trained on the test rows too. Fit it on X and y."),
    )
    need(answer.folds_.holdout, _("Blending has one holdout, not several folds. Pass cv=holdout."))
    need(
        answer.new_rows == "fold_mean",
        _('This stack refits its models. Blending keeps them: new_rows="fold_mean".'),
    )
    need(
        isinstance(answer.final_estimator_, ConvexBlend),
        _("These weights need not sum to 1. Use sl.ConvexBlend() as the meta-model."),
    )
    return _(
        "The largest share of trust, {share:.0%}, goes to {model}.",
        share=answer.weights_.max(),
        model=answer.weights_.idxmax(),
    )


def folds_in_time(answer: Any) -> str:
    shape = _("Give a list of two pairs, each (rows to train on, rows to predict).")
    try:
        pairs = [(set(train), set(predict)) for train, predict in answer]
    except (TypeError, ValueError):
        raise Hint(shape) from None
    need(len(pairs) == 2 and all(train and predict for train, predict in pairs), shape)
    for train, predict in pairs:
        need(train | predict <= set(range(6)), _("The rows are numbered from 0 to 5."))
        need(
            not train & predict,
            _(
                "These are predictions for rows that the model trained on. Keep the two sides of "
                "a fold apart."
            ),
        )
        need(
            max(train) < min(predict),
            _(
                "Row {train} is later than row {predict}, so this fold learns from the future.",
                train=max(train),
                predict=min(predict),
            ),
        )
        need(
            train == set(range(min(predict))),
            _("A fold may train on all earlier rows. Use them all."),
        )
    need(
        sorted(sorted(predict) for train, predict in pairs) == [[2, 3], [4, 5]],
        _("One fold should predict rows 2 and 3, and the other rows 4 and 5."),
    )
    return _("Rows 0 and 1 have no past, so their cells in the matrix stay empty.")


def grouped_stack(answer: Any) -> str:
    need_fitted_stack(answer)
    need(
        not answer.folds_.in_sample,
        _("These are predictions for rows that the model trained on. Use cv=3."),
    )
    houses = datasets.ames()
    need(
        answer.oof_.index.equals(houses.X.index),
        _("Fit it on all the houses: houses.X and houses.y."),
    )
    groups = np.asarray(houses.groups)
    for train, predict in answer.folds_:
        both = sorted(set(groups[train]) & set(groups[predict]))
        need(
            not both,
            _(
                "Houses from {both} are on both sides of a fold. Pass groups= to fit.",
                both="".join(both[:1]),
            ),
        )
    need(len(answer.folds_) == 3, _("This stack has {n} folds. Use cv=3.", n=len(answer.folds_)))
    return _("No neighbourhood helps to predict itself.")


def useful_partner(answer: Any) -> str:
    need_one_regressor(answer)
    mixes, knn = datasets.concrete(), PRESETS["concrete"].models["kNN"]
    stack = StackRegressor([("kNN", knn), ("yours", answer)]).fit(mixes.X, mixes.y)
    errors = compare(stack)["MSE"]
    gain, alike = (
        1 - errors["stack"] / errors["kNN"],
        stack.oof_.sub(mixes.y, axis=0).corr().iloc[0, 1],
    )
    why = (
        _(
            "Its errors are too like kNN's (correlation {alike:.2f}). Try another kind of model.",
            alike=alike,
        )
        if alike > 0.75
        else _(
            "It is different, but knows too little that kNN does not. Try a more flexible model."
        )
    )
    need(
        gain >= 0.2,
        _(
            "With this {model}, the error falls by only {gain:.0%}. {why}",
            model=name_of(answer),
            gain=max(gain, 0),
            why=why,
        ),
    )
    return _(
        "The error falls by {gain:.0%}. The two models' errors have a correlation of {alike:.2f}.",
        gain=gain,
        alike=alike,
    )


def mended_stack(answer: Any) -> str:
    need_one_regressor(answer)
    train, test = datasets.diabetes().split(most_train=40)
    models = list(PRESETS["diabetes"].models.items())
    free, yours = (
        StackRegressor(models, meta).fit(train.X, train.y) for meta in (LinearRegression(), answer)
    )
    before, after = (mean_squared_error(test.y, stack.predict(test.X)) for stack in (free, yours))
    why = _("A flexible meta-model learns the noise in 40 rows. Choose a simpler one.")
    if has_weights(yours.final_estimator_) and (yours.weights_ < 0).any():
        why = _("It still plays one model against another with negative weights. Forbid those.")
    need(
        after < 0.85 * before,
        _(
            "The test MSE is {after:,.0f}, against {before:,.0f} before. {why}",
            after=after,
            before=before,
            why=why,
        ),
    )
    return _("The test MSE falls from {before:,.0f} to {after:,.0f}.", before=before, after=after)


def count_fits(answer: Any) -> str:
    models, folds = 4, 10
    mistakes = [
        (models * folds, _("You counted the folds. Each model is also refitted on all rows.")),
        (
            models * (folds + 1) + 1,
            _("You counted the meta-model too. Count only the base models."),
        ),
        (models * folds + 1, _("Every model is refitted, not only one.")),
        (models + folds, _("Every model is fitted on every fold, so multiply.")),
    ]
    expect(
        answer,
        models * (folds + 1),
        mistakes,
        _("Count the copies of one model first: one for each fold, and the refit."),
    )
    return _("With fold-mean there would be no refits.")


def own_out_of_fold(function: Any) -> str:
    need(callable(function), _("Pass the function itself, with no brackets after its name."))
    used = set(getattr(getattr(function, "__code__", None), "co_names", ()))
    need(
        not used & {"cross_val_predict", "sl"},
        _("That borrows the answer. Use only clone, fit and predict."),
    )
    rng = np.random.default_rng()  # new data each time, so only a general answer passes
    X = rng.normal(size=(23, 3))
    y = X[:, 0] ** 2 + rng.normal(size=23)
    folds, model = list(KFold(4, shuffle=True, random_state=0).split(X)), LinearRegression()
    truth = cross_val_predict(model, X, y, cv=folds)
    in_sample, swapped = clone(model).fit(X, y).predict(X), np.zeros(len(y))
    for train, predict in folds:
        swapped[train] = clone(model).fit(X[predict], y[predict]).predict(X[train])
    answer = function(model, X.copy(), y.copy(), folds)
    if answer is ...:
        raise NotImplementedError
    need(answer is not None, _("Your function returns nothing. End it with return."))
    need(
        np.size(answer) == len(y), _("Return one prediction for every row, from all of the folds.")
    )
    mistakes = [
        (
            in_sample,
            _(
                "These are predictions for rows that the model trained on. Fit on X[train] and "
                "y[train] only."
            ),
        ),
        (
            np.concatenate([truth[predict] for train, predict in folds]),
            _(
                "The numbers are right but in the order of the folds. Put each in its own row: "
                "oof[predict] = ..."
            ),
        ),
        (swapped, _("The two sides are swapped. Each fold is (train, predict).")),
        (
            np.trunc(truth),
            _("Your array holds whole numbers, which cuts off the decimals. Use np.zeros(len(y))."),
        ),
        *(
            (
                np.where(np.isin(np.arange(len(y)), predict), truth, 0),
                _(
                    "Only one fold is filled. Check what is inside the loop, and what comes after "
                    "it."
                ),
            )
            for train, predict in folds
        ),
    ]
    expect(
        answer,
        truth,
        mistakes,
        _(
            "For each fold, fit a copy on the train rows, and store its predictions at the "
            "predict rows."
        ),
        1e-8,
    )
    need(
        not hasattr(model, "coef_"),
        _("The numbers are right, but you fitted the caller's own model. Fit clone(model)."),
    )
    return _(
        "It matches scikit-learn on data that you have never seen. You have written stacking's "
        "one hard step."
    )


EXERCISES: dict[str, Callable[[Any], str]] = {
    "1a": third_fold,
    "1b": score_by_hand,
    "1c": six_folds,
    "2a": two_model_average,
    "2b": convex_blending,
    "3a": folds_in_time,
    "3b": grouped_stack,
    "4a": useful_partner,
    "4b": mended_stack,
    "5a": count_fits,
    "5b": own_out_of_fold,
}
