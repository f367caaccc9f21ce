"""Input that other libraries get silently wrong, or explain badly."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut
from sklearn.neighbors import KNeighborsRegressor
from stacks import CLASSIFIERS, REGRESSORS

import stacklearn as sl

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(60, 2)), columns=["a", "b"])
NUMBERS = X["a"] * 2 - X["b"]
WORDS = pd.Series(np.where(NUMBERS > 0, "yes", "no"))
LINE = REGRESSORS[:1]


def classify(y=WORDS, rows=60, models=CLASSIFIERS, **settings):
    return lambda: sl.StackClassifier(models, **settings).fit(X[:rows], y[:rows])


def regress(models=LINE, y=NUMBERS, fit=None, **settings):
    return lambda: sl.StackRegressor(models, **settings).fit(X, y, **(fit or {}))


REFUSED = {
    "Fold . has no training row of class 1.*add rows": classify([0] * 59 + [1]),
    "5 folds are too many for 6 rows.*cv=3": classify([0, 1] * 3, rows=6),
    "only one class, no.*Add rows": classify(["no"] * 60),
    "missing .* at row 7. Fill": classify(WORDS.mask(X.index == 7)),
    "missing .* at row 59": classify(["a", "b"] * 29 + ["a", np.nan]),
    "mixes text and numbers": classify(["a", 1] * 30),
    "Fold 1 has no training row of class 0.*cv=2": classify([0] * 30 + [1] * 30, cv=KFold(2)),
    "meta-model has no training row": classify(
        [0, 1] * 25 + [0] * 10, cv=[(range(50), range(50, 60))]
    ),
    "continuous numbers.*StackRegressor": classify(NUMBERS),
    "proba_of .* 'maybe'": classify(proba_of="maybe"),
    "'r' has no method 'predict_proba'.*Platt": classify(
        models=[("r", RidgeClassifier())], stack_method="predict_proba"
    ),
    "predicts numbers, but the labels are text": classify(models=LINE),
    "must be a classifier": classify(final_estimator=LinearRegression()),
    "different orders": regress(y=NUMBERS[::-1]),
    "X and groups list their rows": regress(fit={"groups": NUMBERS[::-1]}),
    "60 rows, but y has 59": regress(y=NUMBERS[:59]),
    "must be one column": regress(y=X),
    "not numbers. Use StackClassifier": regress(y=WORDS),
    "splits the group .* cv=5": regress(cv=KFold(5), fit={"groups": np.arange(60) % 6}),
    "too many for 3 groups. Use cv=3": regress(fit={"groups": np.arange(60) % 3}),
    "trains on row 29 and also predicts it.*InSample": regress(cv=[(range(30), range(29, 60))]),
    "positions: whole numbers from 0 to 59": regress(cv=[([0, 1], [-1])]),
    "at least one row to train on": regress(cv=[([], [1])]),
    "predict twice": regress(cv=[([0, 1], [2, 2])]),
    "GroupKFold needs each row’s group": regress(cv=GroupKFold(3)),
    "cv=1 leaves no rows": regress(cv=1),
    "cv must be a number": regress(cv="prefit"),
    "KFold cannot split": regress(cv=KFold(100)),
    "new_rows must be": regress(new_rows="mean"),
    "'kNN' .* cannot take sample weights": regress(REGRESSORS, fit={"sample_weight": np.ones(60)}),
    "0 or more": regress(fit={"sample_weight": -np.ones(60)}),
    "no base models": regress([]),
    "Give each model a name": regress([LinearRegression()]),
    "2 models are called 'linear'": regress(LINE * 2),
    r"is a class. Add brackets .* LinearRegression\(\)": regress([("a", LinearRegression)]),
    "'final_estimator' is a class": regress(final_estimator=LinearRegression),
    "'a' .* is a classifier": regress([("a", LogisticRegression())]),
    "taken for a setting": regress([("cv", LinearRegression())]),
    "Use from 1 to 5,000": lambda: sl.make_folds(
        np.zeros((6000, 1)), np.arange(6000), LeaveOneOut()
    ),
}


@pytest.mark.parametrize("words", REFUSED)
def test_refused_before_any_fit(words, base_fits):
    with pytest.raises(ValueError, match=words):
        REFUSED[words]()
    assert base_fits == []


@pytest.mark.parametrize("method", ["auto", "predict"])
@pytest.mark.parametrize(
    "y",
    [
        WORDS,
        WORDS.tolist(),
        WORDS.astype("category"),
        WORDS == "yes",
        WORDS.map({"no": -7, "yes": 30}),
    ],
    ids=range(5),
)
def test_predictions_are_the_labels_that_were_given(y, method):
    assert (classify(y, stack_method=method)().predict(X) == np.asarray(y)).mean() > 0.9


def test_a_class_with_one_row_keeps_the_columns_aligned():
    y = ["b" if value > 0 else "c" for value in NUMBERS[:59]] + ["a"]
    with pytest.warns(UserWarning, match="Fold 3 has no training row of class a"):
        stack = classify(y, cv=KFold(3))()
    copy = stack.fits_[2].model
    assert_allclose(
        stack.oof_.iloc[40:, :3], np.column_stack([np.zeros(20), copy.predict_proba(X[40:])])
    )
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="fold 3.*no score for class a"):
        classify(y, models=[("ridge", RidgeClassifier())], cv=KFold(3))()


def test_a_class_that_the_meta_model_never_saw_has_probability_zero():
    with pytest.warns(UserWarning, match="meta-model has no training row of class a"):
        stack = classify(["a", "b", "c"] * 10 + ["b", "c"] * 15, cv=[(range(30), range(30, 60))])()
    assert stack.predict_proba(X).shape == (60, 3) and not stack.predict_proba(X)[:, 0].any()


@pytest.mark.parametrize("names", [["a", "b"], [0, 1]])
def test_swapped_or_absent_columns_are_refused(names):
    table = X.set_axis(names, axis=1)
    stack = sl.StackRegressor(LINE).fit(table, NUMBERS)
    with pytest.raises(ValueError, match="in that order"):
        stack.predict(table[names[::-1]])
    with pytest.raises(ValueError, match="lack columns"):
        stack.predict(table[names[:1]])
    with pytest.raises(ValueError, match="different orders"):
        stack.score(table, NUMBERS[::-1])


def test_an_index_that_was_reset_on_one_side_is_accepted():
    stack = sl.StackRegressor(LINE).fit(X[30:], NUMBERS[30:].reset_index(drop=True))
    assert stack.score(X, NUMBERS) == pytest.approx(1)
    backwards = sl.StackRegressor(LINE).fit(X[::-1].to_numpy(), NUMBERS[::-1])
    assert_allclose(backwards.oof_["linear"].sort_index(), NUMBERS)


@pytest.mark.parametrize("kind", [sl.StackRegressor, sl.StackClassifier])
def test_groups_with_a_number_of_folds_stay_whole(kind):
    groups = np.array(list("abcdefghij") * 6)
    models, y = (LINE, NUMBERS) if kind is sl.StackRegressor else (CLASSIFIERS, WORDS)
    folds = kind(models, cv=5).fit(X, y, groups=groups).folds_
    assert len(folds) == 5 and all(not set(groups[a]) & set(groups[b]) for a, b in folds)


def test_a_failing_model_is_named_with_its_fold_and_cause():
    with pytest.raises(ValueError, match="'near' failed on fold 1.*n_neighbors") as caught:
        regress([("near", KNeighborsRegressor(55))])()
    assert "n_neighbors" in str(caught.value.__cause__)


class SaysNothing(LinearRegression):
    def predict(self, X):
        return np.full(len(X), np.nan)


def test_a_nan_prediction_is_not_taken_for_an_empty_row():
    with pytest.raises(ValueError, match="'mute' failed on fold 1.*NaN"):
        regress([("mute", SaysNothing())])()


def test_a_learners_first_mistakes_name_the_way_out():
    with pytest.raises(ValueError, match="make_folds"):
        sl.out_of_fold(LINE, X, NUMBERS, KFold(3))
    for column in (WORDS, np.nan, pd.date_range("2024-01-01", periods=60)):
        with pytest.raises(ValueError, match="sl.Prepare"):
            sl.StackRegressor(LINE).fit(X.assign(c=column), NUMBERS)
    oof = regress()().oof_
    with pytest.raises(ValueError, match="labels are text. Use a classifier"):
        sl.fit_meta(LinearRegression(), oof, WORDS)
    with pytest.raises(ValueError, match="passthrough=X"):
        sl.fit_meta(LinearRegression(), oof, NUMBERS, passthrough=True)
    stack = regress()()
    with pytest.raises(ValueError, match="must be a table"):
        stack.predict([170, 60])
    with pytest.raises(ValueError, match="use sl.walkthrough"):
        sl.playground(stack)


@pytest.mark.parametrize("pull", [-1, np.nan, "1"])
def test_a_blend_refuses_a_pull_that_is_no_size(pull):
    with pytest.raises(ValueError, match="pull must be a number of at least 0"):
        sl.LogOddsBlend(pull).fit([[0.9], [0.2]] * 3, ["yes", "no"] * 3)


def test_the_widgets_refuse_a_step_that_is_not_there_and_a_model_of_the_wrong_kind():
    with pytest.raises(ValueError, match="steps go from 1 to 17"):
        sl.walkthrough().step = 18
    with pytest.raises(ValueError, match="'logistic' predicts classes.*Give a regressor"):
        sl.playground(X, NUMBERS, models=CLASSIFIERS[:1])
