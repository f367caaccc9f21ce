"""Stacks of predictions that were made elsewhere, against the stacks that made them."""

import pickle
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, PredefinedSplit, cross_val_score
from stacks import CLASSIFIERS, REGRESSORS

import stacklearn as sl


def made_here(name, labels=None):
    data = getattr(sl.datasets, name)()
    train, test = data.split(most_train=200, most_test=80)
    y = train.y.rename_axis("Id")
    y_test = test.y
    if labels:
        y, y_test = y.map(labels), y_test.map(labels)
    stack = sl.StackClassifier(CLASSIFIERS) if data.classes else sl.StackRegressor(REGRESSORS)
    stack.fit(train.X.rename_axis("Id"), y)
    return stack, y, test.X, y_test


@pytest.mark.parametrize("name", ["concrete", "nhanes", "penguins"])
def test_it_equals_the_stack_that_made_the_predictions_in_any_order_of_rows(name):
    real, y, X_test, y_test = made_here(name)
    with warnings.catch_warnings(action="ignore"):  # on penguins, one model is suspiciously good
        stack = sl.from_predictions(real.oof_.sample(frac=1, random_state=0), y)
    stack = pickle.loads(pickle.dumps(stack))
    new = real.transform(X_test)
    method = "predict" if name == "concrete" else "predict_proba"
    assert_allclose(getattr(stack, method)(new), getattr(real, method)(X_test), atol=1e-6)
    assert_allclose(stack.weights_, real.weights_, atol=1e-5)
    assert_allclose(sl.compare(stack, new, y_test), sl.compare(real, X_test, y_test), atol=1e-6)
    for plot in sl.plot_oof, sl.plot_weights, sl.plot_comparison:
        assert plot(stack).has_data()
    plt.close("all")
    assert_allclose(sl.mixer(stack).weights, real.weights_, atol=1e-5)
    for needs_models in sl.plot_folds, sl.walkthrough:
        with pytest.raises(ValueError, match="only their predictions"):
            needs_models(stack)


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 1), (0.0, 1.0), (False, True), (1, 2)])
def test_one_column_is_the_probability_of_the_second_class(labels):
    real, y, _, _ = made_here("nhanes", dict(zip(["female", "male"], labels)))
    oof = real.oof_.set_axis(["logistic", "tree"], axis=1)
    assert_allclose(sl.from_predictions(oof, y).weights_, real.weights_, atol=1e-5)
    oof["tree"] = 1 - oof["tree"]
    with pytest.raises(ValueError, match="'tree' is taken as the probability of"):
        sl.from_predictions(oof, y)
    stack = sl.from_predictions(oof.rename(columns={"tree": f"tree: P({labels[0]})"}), y)
    assert_allclose(stack.weights_, real.weights_, atol=1e-5)


def test_the_comparison_cross_validates_the_meta_model_on_the_given_folds_and_says_so():
    real, y, _, _ = made_here("concrete")
    number = pd.Series(np.arange(len(y)) % 4, y.index)
    table = sl.compare(sl.from_predictions(real.oof_, y, LinearRegression(), number[::-1]))
    scores = cross_val_score(
        LinearRegression(),
        real.oof_,
        y,
        cv=PredefinedSplit(number),
        scoring="neg_mean_squared_error",
    )
    assert_allclose(table.fold_scores["stack"], -scores)
    assert "nearly, but not fully" in repr(table)
    stack = sl.from_predictions(real.oof_, y, cv=GroupKFold(4), groups=number[::-1])
    assert all(number.iloc[fold.predict].nunique() == 1 for fold in stack.folds_)


@pytest.mark.parametrize("name", ["concrete", "nhanes"])
def test_an_in_sample_column_is_pointed_out(name):
    real, y, _, _ = made_here(name)
    forest = RandomForestRegressor if name == "concrete" else RandomForestClassifier
    X = real.recipe_.X
    model = forest(30, random_state=0).fit(X, y)
    seen = model.predict(X) if name == "concrete" else model.predict_proba(X)[:, 1]
    with pytest.warns(UserWarning, match="“forest”.*out-of-fold"):
        stack = sl.from_predictions(real.oof_.assign(forest=seen), y)
    assert "“forest”" in sl.compare(stack).notes[0]


def test_few_whole_numbers_are_classes_only_if_the_columns_are_probabilities():
    y = pd.Series(np.arange(60) % 4 + 3).rename_axis("Id")
    oof = pd.DataFrame({"ridge": y + np.random.default_rng(0).normal(size=60)})
    assert isinstance(sl.from_predictions(oof, y), sl.StackRegressor)


@pytest.mark.parametrize("scale", [lambda p: 100 * p, lambda p: np.log(p / (1 - p))])
def test_scores_for_two_classes_are_never_taken_for_a_regression_unasked(scale):
    y = pd.Series(np.arange(60) % 2).rename_axis("Id")
    chances = 0.3 * y + np.random.default_rng(0).uniform(0.1, 0.6, 60)
    oof = pd.DataFrame({"svc": scale(chances)})
    with pytest.raises(ValueError, match="'svc' must hold probabilities.*classes=False"):
        sl.from_predictions(oof, y)
    with pytest.raises(ValueError, match="one column of fold numbers"):
        sl.from_predictions(chances.to_frame("svc"), y, cv=y.to_frame("fold"))


def test_rows_that_cannot_be_matched_and_cells_that_are_no_predictions_are_refused():
    real, y, _, _ = made_here("penguins")
    oof = real.oof_
    first = y.index[0]
    for table, target, words in [
        (oof, y.reset_index(drop=True), "matched by ID"),
        (oof.reset_index(drop=True), y.reset_index(drop=True), "matched by ID"),
        (oof, y.to_numpy(), "IDs as their index"),
        (oof[1:], y, f"these are not: {first}"),
        (oof, y[1:], f"these are not: {first}"),
        (pd.concat([oof, oof[:1]]), y, f"these are not: {first}"),
        (oof, y.rename(index=str), "these are not"),
        (oof.mask(oof == oof.iloc[0, 0]), y, f"at the IDs {first}"),
        (oof.iloc[:, 1:], y, "“logistic: P\\(Adelie\\)”"),
        (oof * 100, y, "from 0 to 1"),
    ]:
        with pytest.raises(ValueError, match=words):
            sl.from_predictions(table, target)
    with pytest.raises(ValueError, match="as a DataFrame"):
        sl.from_predictions(oof.iloc[:, :3], y).predict(oof.to_numpy()[:, :3])


def test_predictions_on_another_scale_than_the_target_are_refused():
    rng = np.random.default_rng(0)
    logs = pd.Series(rng.normal(12, 0.4, 80)).rename_axis("Id")
    oof = pd.DataFrame({name: logs + rng.normal(0, 0.1, 80) for name in "ab"})
    for columns, y in (oof, np.exp(logs)), (oof.assign(b=np.exp(oof["b"])), logs):
        with pytest.raises(ValueError, match="outside the range of y"):
            sl.from_predictions(columns, y)
    assert sl.from_predictions(oof, logs).weights_.sum() == pytest.approx(1, abs=0.1)
