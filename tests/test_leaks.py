"""Leaks that would pass in silence, and columns that would change their meaning."""

import pickle

import numpy as np
import pandas as pd
import polars
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from stacks import CLASSIFIERS, REGRESSORS

import stacklearn as sl

LINE_AND_TREE = [REGRESSORS[0], REGRESSORS[2]]


def rows(n, seed=0, width=4):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, width))).add_prefix("x")
    return X, X["x0"] + rng.normal(size=n)


X, y = rows(120)
TABLE = X.assign(y=y, g=np.arange(120) % 12, year=(np.arange(120) * 7 % 40 + 0.5))


def assert_kept_apart(folds, column, name):
    for train, predict in ((column.iloc[a], column.iloc[b]) for a, b in folds):
        assert train.max() < predict.min() if name == "year" else not set(train) & set(predict)


@pytest.mark.parametrize("declared", [{"group": "g"}, {"time": "year"}])
def test_once_declared_they_hold_in_every_split_and_fold(declared):
    data, (name,) = sl.pick(TABLE, "y", list(X), **declared), declared.values()
    for seed in range(3):
        train, test = data.split(random_state=seed)
        assert_kept_apart([(train.X.index, test.X.index)], TABLE[name], name)
    for part, target in [(data.X, data.y), (train.X.iloc[::-1, :2].assign(z=1), train.y[::-1])]:
        stack = sl.StackRegressor(LINE_AND_TREE, cv=3).fit(part, target)
        assert_kept_apart(stack.folds_, TABLE[name][part.index], name)
        assert "declared" not in pickle.loads(pickle.dumps(stack)).recipe_.X.attrs
    with pytest.raises(ValueError, match="leaks"):
        stack.set_params(cv=KFold(3, shuffle=True, random_state=0)).fit(data.X, data.y)
    with pytest.raises(ValueError, match="would leak"):
        data.split("random")
    with pytest.raises(ValueError, match="renumbered"):
        sl.make_folds(data.X[::-1].reset_index(drop=True), data.y[::-1].to_numpy())


def test_a_declared_time_gives_an_honest_claim_on_co2():
    co2 = sl.datasets.co2()
    past, future = sl.pick(co2.X.join(co2.y), "co2", time="year").split(test_size=0.1)
    stack = sl.StackRegressor(sl.ready_models(past), cv=3).fit(past.X, past.y, past.groups)
    assert (
        sl.compare(stack)["MSE"]["stack"]
        > mean_squared_error(future.y, stack.predict(future.X)) / 3
    )


@pytest.mark.parametrize("name", ["g", "year"])
@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=3),
        make_pipeline(sl.Prepare(), RidgeCV()),
        sl.Platt(LinearSVC()),
        CalibratedClassifierCV(LinearSVC(), cv=2),
        GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=GroupKFold(3)),
    ],
    ids=range(5),
)
def test_they_hold_in_the_folds_that_a_model_makes_itself(model, name):
    if name == "year" and isinstance(model, GridSearchCV) and model.cv != 3:
        return
    data = sl.pick(TABLE, (y > 0).astype(int), **{"group" if name == "g" else "time": name})
    stack = sl.StackClassifier([("inner", model)], cv=2).fit(data.X, data.y)
    for fit in stack.fits_ + stack.final_fits_:
        inner = fit.model[-1] if hasattr(fit.model, "steps") else fit.model
        assert_kept_apart(inner.cv, TABLE[name][data.X.index].take(fit.fold.train), name)


def test_rows_dated_newest_first_are_not_said_to_train_on_the_past():
    co2, stack = sl.datasets.co2(), sl.StackRegressor(REGRESSORS[:1], cv=TimeSeriesSplit(3))
    assert stack.fit(co2.X, co2.y).cautions() == ""
    assert "newest first" in repr(sl.compare(stack.fit(co2.X[::-1], co2.y[::-1])))
    steps = sl.walkthrough(stack)
    steps.step = 2
    assert "newest first" in steps.frames["2"] and "past" not in steps.frames["2"]


@pytest.mark.parametrize("width", [1, 4])
@pytest.mark.parametrize("form", [pd.DataFrame.copy, pd.DataFrame.to_numpy])
def test_copies_of_a_row_stay_together(form, width):
    X, y = rows(150, width=width)
    thrice, (X_new, y_new) = np.arange(450) % 150, rows(2000, 1, width)
    stack = sl.StackRegressor(LINE_AND_TREE).fit(form(X.take(thrice)), y.take(thrice))
    assert_kept_apart(stack.folds_, pd.Series(thrice), "copies")
    table = sl.compare(stack)
    assert "300 rows are copies" in repr(table)
    assert table["MSE"]["stack"] == pytest.approx(
        mean_squared_error(y_new, stack.predict(form(X_new))), rel=0.3
    )
    train, test = sl.pick(X.assign(y=y).take(thrice), "y").split()
    assert train.X.index.intersection(test.X.index).empty


@pytest.mark.parametrize("seed", range(24))
def test_rows_that_match_by_chance_are_not_copies(seed):
    rng = np.random.default_rng(seed)
    n, width, levels = [60, 500, 3000][seed % 3], [1, 2, 4, 9][seed % 4], rng.choice([2, 5, 12])
    mood = rng.normal(size=(n, 1)) * (seed > 11) + rng.normal(size=(n, width))  # answers that agree
    X = np.digitize(mood, np.linspace(-1, 1, levels - 1))
    y = X.sum(axis=1) + rng.integers(0, 3, n) * (seed % 5 > 0)
    for target in (y, y > np.median(y)):
        stack = sl.StackRegressor(REGRESSORS[:1]).fit(X[: n // 2], target[: n // 2])
        assert (
            stack.folds_.caption() == "" and sl.compare(stack, X[n // 2 :], target[n // 2 :]).best
        )
        with pytest.raises(ValueError, match="was trained on"):
            sl.compare(stack, X[5:25], target[5:25])


@pytest.mark.parametrize(
    "form", [np.asarray, lambda a: a.to_numpy().tolist(), lambda a: a.reset_index(drop=True)]
)
def test_training_rows_are_recognised_by_their_content(form):
    stack, (X_new, y_new) = sl.StackRegressor(LINE_AND_TREE).fit(form(X), form(y)), rows(60, 1)
    mixed = [
        pd.concat([old.sample(30, random_state=0), new]) for old, new in [(X, X_new), (y, y_new)]
    ]
    for X_test, y_test in [(X[:60], y[:60]), mixed]:
        with pytest.raises(ValueError, match="was trained on"):
            sl.compare(stack, form(X_test), form(y_test))


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_a_frozen_model_is_marked_as_a_leak(wrap):
    frozen = wrap(FrozenEstimator(clone(REGRESSORS[2][1]).fit(X, y)))
    stack = sl.StackRegressor([REGRESSORS[0], ("frozen", frozen)]).fit(X, y)
    for shown in (
        repr(stack.fits_),
        repr(sl.compare(stack, *rows(60, 1))),
        sl.walkthrough(stack).frames["1"],
    ):
        assert "LEAK" in shown
    with pytest.raises(ValueError, match="frozen.*X_test"):
        sl.compare(stack)


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        (y, np.exp(y)),
        (y, 3 * y + X["x1"] / 100),
        (y > 0, y),
        (y > 0, (y > 0).map({True: "a", False: None})),
        (y.round() % 3, y.round().astype(str) + "!"),
    ],
    ids=range(5),
)
def test_pick_points_out_a_feature_that_gives_the_target_away(target, leak):
    notes = sl.pick(X.assign(leak=leak, target=target), "target").description
    assert notes.count("gives the target away") == 1 and "'leak' alone" in notes


class InColumns(Ridge):
    def predict(self, X):
        return super().predict(X)[:, None]


class Twice(Ridge):
    def predict(self, X):
        return np.tile(super().predict(X), 2)


def test_every_answer_is_brought_into_shape_or_refused_by_name():
    odd, usual = (
        sl.StackRegressor([("a", kind()), REGRESSORS[2]], kind()).fit(X, y)
        for kind in (InColumns, Ridge)
    )
    assert_allclose(sl.compare(odd), sl.compare(usual))
    assert odd.predict(X).shape == (120,)
    with pytest.raises(ValueError, match="'twice'.*shape"):
        sl.StackRegressor([("twice", Twice())]).fit(X, y)
    with pytest.raises(ValueError, match="meta-model.*shape"):
        sl.StackRegressor(LINE_AND_TREE, Twice()).fit(X, y).predict(X)


def test_scikit_learns_stackers_serve_as_base_models():
    assert sl.StackRegressor([("s", StackingRegressor(LINE_AND_TREE))], cv=2).fit(
        X, y, TABLE["g"]
    ).oof_.shape == (120, 1)
    stack = sl.StackClassifier([("s", StackingClassifier(CLASSIFIERS))], cv=2).fit(X, y > 0)
    assert list(stack.oof_) == ["s: P(True)"]


def predictions_from(lines, folder, data, stack):
    (folder / "new.csv").write_text("\n".join(lines))
    return stack.predict(sl.read_table(folder / "new.csv")[data.X.columns])


@pytest.mark.parametrize("seed", range(4))
def test_a_rows_prediction_does_not_depend_on_its_file(tmp_path, seed):
    rng = np.random.default_rng(seed)
    columns = {
        "code": ["1", "2", "3", "A", "B", "C", "D", ""],
        "size": ["1.0", "2.5", "big", "huge", "NA", "None"],
        "alley": ["NA", "paved", ""], "area": ["50", "70.5", "NA", "", "90"],
        "zip": ["00519", "10001"],
        "share": ["5%", "7.5%", ""], "ok": ["TRUE", "FALSE", ""],
    }  # fmt: skip
    table = pd.DataFrame({name: rng.choice(cells, 200) for name, cells in columns.items()})
    head, *lines = table.assign(y=rng.normal(size=200)).to_csv(index=False).splitlines()
    (tmp_path / "train.csv").write_text("\n".join([head, *lines]))
    data = sl.pick(sl.read_table(tmp_path / "train.csv"), "y")
    stack = sl.StackRegressor(sl.ready_models(data)[:1], Ridge(), cv=2).fit(data.X, data.y)
    together = stack.predict(data.X)
    for start in range(0, 40, 4):
        for n in (1, 3):
            alone = predictions_from([head, *lines[start : start + n]], tmp_path, data, stack)
            assert_allclose(alone, together[start : start + n])


def test_ten_of_kaggles_rows_alone_and_in_their_file(kaggle_file, tmp_path):
    data = sl.pick(sl.read_table(kaggle_file), "SalePrice")
    stack = sl.StackRegressor(sl.ready_models(data)[:1], cv=2).fit(data.X, data.y)
    head, *lines = kaggle_file.read_text().splitlines()
    assert_allclose(
        predictions_from([head, *lines[:7]], tmp_path, data, stack), stack.predict(data.X)[:7]
    )


@pytest.mark.parametrize(
    "form",
    [
        lambda t: polars.DataFrame(t.to_dict("list")),
        pd.DataFrame.to_numpy,
        lambda t: t.to_numpy().tolist(),
        lambda t: t.to_numpy(str),
        pd.DataFrame.convert_dtypes,
    ],
    ids=range(5),
)
def test_a_prediction_does_not_depend_on_the_container(form):
    table = X.assign(kind=np.where(y > 1, "a", "b"))
    usual, other = (
        sl.StackRegressor([("m", make_pipeline(sl.Prepare(), Ridge()))]).fit(t, y.to_numpy())
        for t in (table, form(table))
    )
    assert_allclose(other.predict(form(table)), usual.predict(table))
    assert list(sl.pick(polars.DataFrame(table.to_dict("list")), "kind").X) == list(X)


def test_the_predictions_file_is_a_submission_and_overwrites_nothing(tmp_path, capsys):
    labels = np.where(y > 0, "=1+1", "-2")
    stack = sl.StackClassifier([("m", LogisticRegression())]).fit(
        X, pd.Series(labels, name="answer")
    )
    new = X[:30].assign(note="x", who=[f"{k:05}" for k in range(30)])
    path = sl.save_predictions(stack, new, tmp_path / "a.csv")
    saved = pd.read_csv(path, dtype=str)
    assert list(saved) == ["who", "answer"] and saved["who"].tolist() == new["who"].tolist()
    assert saved["answer"].tolist() == [
        {"=1+1": "'=1+1", "-2": "-2"}[label] for label in stack.predict(X[:30])
    ]
    assert sl.save_predictions(stack, new, path) == path
    assert (
        sl.save_predictions(stack, new[:5], path).name == "a-2.csv" and len(pd.read_csv(path)) == 30
    )
    assert "a.csv is kept" in capsys.readouterr().out
    logs = sl.StackRegressor([("m", LinearRegression())]).fit(X, y)
    saved = pd.read_csv(sl.save_predictions(logs, new[:2], path, undo=np.exp, overwrite=True))
    assert_allclose(saved.iloc[:, 1], np.exp(logs.predict(X[:2])))
