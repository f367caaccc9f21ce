"""Verdicts on test rows, against the truth from very many rows of the same kind."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import TimeSeriesSplit, train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from stacks import REGRESSORS, scaled

import stacklearn as sl

NUMBERS = [
    ("line", LinearRegression()),
    ("kNN", KNeighborsRegressor(8)),
    ("tree", DecisionTreeRegressor(min_samples_leaf=8, random_state=0)),
]
CLASSES = [
    ("line", LogisticRegression()),
    ("kNN", KNeighborsClassifier(25)),
    ("tree", DecisionTreeClassifier(max_depth=2, random_state=0)),
]


def world(kind, rng, n, bend):
    """Rows, their target, and their groups."""
    X, noise, groups = rng.normal(size=(n, 3)), rng.normal(size=n), None
    if kind == "groups":
        blocks = np.arange(n) // 20
        groups = blocks + n  # tables of other sizes get other groups
        X, noise = (
            0.5 * X + rng.normal(size=(n, 3))[blocks],
            0.5 * noise + rng.normal(size=n)[blocks],
        )
    if kind == "time":
        X, noise = (lfilter([0.2], [1, -0.98], a, axis=0) for a in (X, noise))
    y = X[:, 0] + bend * np.sin(2 * X[:, 1]) + noise
    if kind == "rare":
        y = y > 2.6
    if kind == "step":  # a tree is nearly exact, but for a rare, large error
        y = (X[:, 0] > 0) + 0.02 * bend * X[:, 1] + 0.01 * noise
    if kind == "outliers":
        y += rng.standard_t(3, size=n)
    return X, y, groups


def share_wrong(kind, n_test, stacks=12, tests=20):
    wrong = []
    for seed in range(stacks):
        rng, bend = np.random.default_rng(seed), seed % 4 * 0.4
        stack = sl.StackClassifier(CLASSES) if kind == "rare" else sl.StackRegressor(NUMBERS)
        stack.set_params(cv=TimeSeriesSplit(4) if kind == "time" else 4)
        stack.fit(*world(kind, rng, 600, bend))
        X, y, groups = world(kind, rng, 20_000, bend)
        truth = sl.compare(stack, X, y, groups=groups).iloc[:, 0]
        for start in range(0, 20_000, 20_000 // tests):
            rows = slice(start, start + n_test)
            table = sl.compare(
                stack, X[rows], y[rows], groups=None if groups is None else groups[rows]
            )
            wrong.append(
                table.outcome == ("loses" if truth["stack"] < truth[table.best] else "wins")
            )
    return np.mean(wrong)


SETTINGS = [
    ("groups", 100),
    ("groups", 200),
    ("groups", 400),
    ("time", 100),
    ("time", 250),
    ("time", 800),
]
SETTINGS += [("rare", n) for n in (10, 30, 100, 300, 600)] + [("plain", n) for n in (20, 50, 300)]
SETTINGS += [(kind, n) for kind in ("step", "outliers") for n in (20, 300)]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "n_test"), SETTINGS)
def test_a_verdict_seldom_points_the_wrong_way(kind, n_test):
    assert share_wrong(kind, n_test) <= 0.03


@pytest.mark.parametrize("kind", ["plain", "groups", "time"])
def test_a_large_gain_on_plenty_of_rows_is_called(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1200, 2)), columns=["a", "b"])
    y, groups = X.sum(axis=1), np.arange(1200) // 20 if kind == "groups" else None
    models = [(name, scaled(LinearRegression(), name)) for name in X]
    stack = sl.StackRegressor(models, cv=TimeSeriesSplit() if kind == "time" else 5)
    stack.fit(X[:600], y[:600], None if groups is None else groups[:600])
    table = sl.compare(stack, X[600:], y[600:], groups=None if groups is None else groups[600:])
    assert (table.outcome, table.best in X) == ("wins", True)
    assert table.verdict.startswith("A clear gain: use the stack.")
    assert (
        sl.compare(stack, X[600:], y[600:], groups=np.arange(600) % 5, scoring="r2").outcome
        == "unclear"
    )
    assert (sl.compare(stack, X[600:700], y[600:700]).outcome == "wins") == (kind == "plain")


@pytest.mark.parametrize("kind", ["groups", "shuffled"])
@pytest.mark.parametrize("split", [0, 10])
def test_seven_neighbourhoods_cannot_tell(split, kind):
    table = sl.playground(preset="neighbourhoods", split=split, kind=kind, panels=[]).comparison
    assert table.outcome == "unclear" and "only 7 groups" in table.verdict


def test_one_row_that_makes_much_of_the_error_is_named():
    train, test = sl.datasets.concrete().split(most_train=200)
    stack, y = sl.StackRegressor(REGRESSORS).fit(train.X, train.y), test.y.copy()
    assert not [note for note in sl.compare(stack, test.X, y).notes if "alone" in note]
    y.iloc[7] += 200
    table, errors = sl.compare(stack, test.X, y), (stack.predict(test.X) - y) ** 2
    assert table.worst_rows["share of error"].to_dict() == pytest.approx(
        (errors / errors.sum()).nlargest(5).to_dict()
    )
    assert f"Row {y.index[7]} alone makes {errors.max() / errors.sum():.0%}" in repr(table)
    assert sl.compare(stack).worst_rows.index.isin(train.y.index).all()


@pytest.mark.parametrize("scale", [1e-14, 1e-3, 1e9])
def test_the_verdict_is_the_same_and_readable_at_any_scale(scale):
    train, test = sl.datasets.concrete().split(most_train=300)
    plain, table = (
        sl.compare(sl.StackRegressor(REGRESSORS[:2]).fit(train.X, train.y * k), test.X, test.y * k)
        for k in (1, scale)
    )
    assert table.outcome == plain.outcome and " 0 against" not in table.verdict
    assert max(map(len, table.verdict.split())) < 16


def test_the_rival_is_chosen_on_the_training_rows_and_a_close_call_says_who_is_ahead():
    choices = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, y, _ = world("plain", rng, 260, 0.8)
        stack = sl.StackRegressor(NUMBERS).fit(X[:200], y[:200])
        table = sl.compare(stack, X[200:], y[200:])
        errors = table["MSE"]
        assert table.best == stack.oof_.sub(y[:200], axis=0).pow(2).mean().idxmin()
        choices.append(table.best == errors[:3].idxmin())
        if table.verdict.startswith("Too close to call"):
            leader = "the stack" if errors["stack"] < errors[table.best] else f"“{table.best}”"
            assert f"{leader} is ahead" in table.verdict and "costs 18 fits" in table.verdict
            assert table.outcome == "unclear" and "use " not in table.verdict
    assert not all(choices)


@pytest.mark.parametrize("scoring", [None, "r2", "neg_mean_absolute_error"])
def test_a_stack_that_a_leak_misled_loses(scoring):
    train, test = sl.datasets.co2().split("time", test_size=260 / 2225)
    trend = make_pipeline(FunctionTransformer(sl.datasets.trend_and_season), LinearRegression())
    stack = sl.StackRegressor([("trend", trend), ("kNN", KNeighborsRegressor())])
    table = sl.compare(stack.fit(train.X, train.y), test.X, test.y, scoring=scoring)
    assert (table.outcome, table.best) == ("loses", "trend")
    assert "far worse" in table.verdict and "“kNN” looked best" in repr(table)


@pytest.mark.parametrize("classes", [False, True])
def test_pure_noise_is_no_gain(classes):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(500, 3)), rng.normal(size=500)
        y = y > 0 if classes else y
        stack = sl.StackClassifier(CLASSES[1:]) if classes else sl.StackRegressor(NUMBERS[1:])
        stack.fit(X[:250], y[:250])
        for table in sl.compare(stack), sl.compare(stack, X[250:], y[250:]):
            assert table.outcome != "wins" and "constant guess" in table.verdict
    dummy = (DummyClassifier if classes else DummyRegressor)().fit(X[:250], y[:250])
    guess = dummy.predict_proba(X[250:]) if classes else dummy.predict(X[250:])
    error = (log_loss if classes else mean_squared_error)(y[250:], guess)
    assert float(re.search(r"against ([\d.]+)\)", table.verdict)[1]) == pytest.approx(error, 0.01)


def test_better_features_are_not_asked_for_when_the_average_beats_a_constant():
    play = sl.playground(preset="diabetes")
    constant = np.mean((play.test.y - play.stack.recipe_.y.mean()) ** 2)
    errors = play.comparison["MSE"]
    assert errors["average"] < 0.9 * constant < errors["stack"]
    assert "The plain average does better" in play.comparison.verdict
    assert "better features" not in play.comparison.verdict


def test_an_unknown_score_gets_the_names_of_common_ones():
    X, y, _ = world("plain", np.random.default_rng(0), 100, 0)
    with pytest.raises(ValueError, match="no score called 'rmse'.*root_mean_squared_error"):
        sl.compare(sl.StackRegressor(NUMBERS[1:2]).fit(X, y), scoring="rmse")


def test_one_model_has_no_average_to_beat():
    X, y, _ = world("plain", np.random.default_rng(0), 300, 0)
    assert "average" not in sl.compare(sl.StackRegressor(NUMBERS[1:2]).fit(X, y)).verdict


def test_a_class_that_the_stack_overlooks_is_named_and_the_advice_works():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    y = np.where(0.6 * X[:, 0] + rng.normal(size=3000) > 1.9, "yes", "no")
    models = [
        (name, clone(model).set_params(class_weight="balanced")) for name, model in CLASSES[::2]
    ]
    stack = sl.StackClassifier(models).fit(X[:1500], y[:1500])
    table = sl.compare(stack, X[1500:], y[1500:])
    found = np.sum((stack.predict(X[1500:]) == "yes") & (y[1500:] == "yes"))
    assert "use the stack" not in table.verdict
    assert f"of the class 'yes', the stack finds {found} " in table.verdict
    stack.set_params(final_estimator=LogisticRegression(class_weight="balanced"))
    table = sl.compare(
        stack.fit(X[:1500], y[:1500]), X[1500:], y[1500:], scoring="balanced_accuracy"
    )
    assert table.iloc[-1, 0] > 0.65 and "finds" not in table.verdict


@pytest.mark.parametrize("declared", ["group", "time"])
def test_test_rows_that_are_not_new_get_no_verdict(declared):
    X, y, _ = world("plain", np.random.default_rng(0), 1200, 1.2)
    table = pd.DataFrame(X, columns=list("abc")).assign(y=y, visit=np.arange(1200) // 10)
    data = sl.pick(table, "y", **{declared: "visit"})
    train, test = data.split()
    stack = sl.StackRegressor(NUMBERS)
    assert "leak" not in sl.compare(stack.fit(train.X, train.y), test.X, test.y).verdict
    with pytest.raises(ValueError, match="reset_index"):
        sl.compare(stack, test.X.reset_index(drop=True), test.y.reset_index(drop=True))
    for seed in range(3):
        X, X_test, y, y_test = train_test_split(data.X, data.y, random_state=seed)
        table = sl.compare(stack.fit(X, y), X_test, y_test)
        assert table.outcome == "unclear" and "which is a leak" in table.verdict


@pytest.mark.parametrize("seed", range(4))
def test_test_rows_that_leak_do_not_choose_the_best_model(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(60, 3)), columns=list("aby")).rename_axis("patient")
    table = pd.concat([table] * 5).add(rng.normal(0, 0.01, (300, 3))).reset_index()
    data = sl.pick(table.assign(y=table["y"] + table["a"]), "y", group="patient")
    X, X_test, y, y_test = train_test_split(data.X, data.y, random_state=seed)
    stack = sl.StackRegressor([NUMBERS[0], ("kNN", KNeighborsRegressor(1))]).fit(X, y)
    result = sl.compare(stack, X_test, y_test)
    assert result.best == "line" and result["MSE"].idxmin() == "kNN"
    assert "looked best" not in repr(result)


def test_an_overlooked_class_is_named_even_without_a_verdict():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 3))
    y = np.where(np.arange(900) % 20, "no", "yes")
    stack = sl.StackClassifier([("line", LogisticRegression(class_weight="balanced"))])
    verdict = sl.compare(stack.fit(X[:600], y[:600]), X[600:], y[600:]).verdict
    assert "too few" in verdict and "15 rows of the class 'yes', the stack finds 0 " in verdict


def test_a_score_that_does_not_suit_the_target_is_refused_in_whole_sentences():
    X, y, _ = world("plain", np.random.default_rng(0), 60, 0)
    with pytest.raises(ValueError, match=r"'accuracy' does not work.*[^.]\. Choose another"):
        sl.compare(sl.StackRegressor(NUMBERS[:1]).fit(X, y), scoring="accuracy")


def test_one_holdout_is_no_stretch_of_time():
    X, y, _ = world("plain", np.random.default_rng(0), 300, 1.2)
    halves = [(range(100), range(100, 200))]
    stack = sl.StackRegressor(NUMBERS, cv=halves).fit(X[:200], y[:200])
    assert "margin of error" in sl.compare(stack, X[200:], y[200:]).verdict
