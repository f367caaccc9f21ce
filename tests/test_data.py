"""The shipped data sets, and picking columns from a learner's own table."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import stacklearn as sl

TABLE = pd.DataFrame(
    {
        "StudentID": [31, 7, 12, 99, 54, 23, 8, 61, 40, 2],
        "height": [170, 158, 162, 165, 149, 178, 181, 168, 171, 155],
        "club": ["Judo", "judo ", None, "Go", "Go", "Judo", "Go", None, "Go", "Judo"],
        "sex": ["m", "f", "f", "M", "f", "m", None, "f", "m", "f"],
    }
)


@pytest.mark.parametrize(
    ("name", "shape", "credit"),
    [
        ("ames", (2930, 12), "De Cock"),
        ("concrete", (1030, 8), "Yeh"),
        ("nhanes", (5175, 2), "CDC"),
        ("co2", (2225, 1), "Keeling"),
        ("penguins", (342, 4), "Gorman"),
        ("diabetes", (442, 10), "Efron"),
    ],
)
def test_each_loader_gives_whole_rows_and_its_credit(name, shape, credit):
    data = getattr(sl.datasets, name)()
    assert (
        data.X.shape == shape
        and data.X.notna().all(axis=None)
        and data.X.index.equals(data.y.index)
    )
    assert credit in data.description and f"{shape[0]:,}" in data.description


def test_the_sample_file_is_the_start_of_nhanes():
    table, data = sl.read_table(sl.datasets.sample_file()), sl.datasets.nhanes()
    assert_allclose(table[data.X.columns], data.X[:44])
    assert table["sex"].dropna().tolist() == data.y[:40].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_splits_keep_rows_groups_and_time_apart(seed):
    houses = sl.datasets.ames()
    train, test = houses.split(most_train=100, random_state=seed)
    assert len(train.y) == 100 and train.y.index.intersection(test.y.index).empty
    train, test = houses.split("groups", random_state=seed)
    assert not set(train.groups) & set(test.groups)
    train, test = houses.split("time", most_train=100, random_state=seed)
    assert train.y.index[-1] + 1 == test.y.index.get_level_values(0)[0] and len(test.y) == 733


@pytest.mark.parametrize("seed", range(3))
def test_the_training_rows_of_a_split_in_time_get_folds_in_time_order(seed):
    walk = np.random.default_rng(seed).normal(size=(200, 2)).cumsum(axis=0)
    train, test = sl.pick(pd.DataFrame(walk, columns=["x", "y"]), "y").split("time", 0.25)
    assert train.time.max() < test.time.min()
    assert all(fold.train.max() < fold.predict.min() for fold in sl.make_folds(train.X, train.y))


def test_pick_says_what_it_decided():
    data = sl.pick(TABLE, "sex")
    assert list(data.X) == ["height", "club"] and len(data.y) == 9
    for words in (
        "taken as classes",
        "missing: row 6",
        "free text: StudentID",
        "'m' and 'M'",
        "'Judo' and 'judo '",
    ):
        assert words in data.description
    assert not sl.pick(TABLE, "height").classes
    assert "sex" not in sl.pick(TABLE, TABLE["sex"]).X


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"target": "Sex"}, "Did you mean 'sex'"),
        ({"target": "sex", "features": ["sex"]}, "is the target"),
        ({"target": "sex", "features": []}, "No feature"),
        ({"target": TABLE["sex"][::-1]}, "different orders"),
        ({"target": [1, 2]}, "one value for each"),
        ({"target": "sex", "group": "club"}, "Only 7 rows"),
        ({"target": "height", "time": "sex"}, "not a date"),
    ],
)
def test_pick_refuses(arguments, words):
    with pytest.raises(ValueError, match=words):
        sl.pick(TABLE, **arguments)


def test_ready_models_prepare_inside_each_fold():
    table = TABLE.assign(weight=[60, np.nan, 50, 58, 45, 80, 83, np.nan, 61, 49], empty=np.nan)
    data = sl.pick(table, "height")
    stack = sl.StackRegressor(sl.ready_models(data), cv=3).fit(data.X, data.y)
    for fit in stack.fits_:  # only a fold's own training rows come out centred
        prepared = fit.model[0].transform(data.X.take(fit.fold.train))
        assert prepared[:, 0].mean() == pytest.approx(0)
    assert np.isfinite(stack.predict(data.X.assign(club="never seen", weight=np.inf))).all()


def test_likely_typos_are_pointed_out():
    table = TABLE.assign(
        height=TABLE["height"].replace(162, 1.62), sex=["female", "male"] * 4 + ["male", "femal"]
    )
    notes = sl.pick(table, "sex").description
    assert "Only row 9 has the label 'femal'. Did you mean 'female'?" in notes
    assert "row 2 has 1.62, and the others run from 149 to 181" in notes
    assert "Check that" not in sl.pick(TABLE, "sex").description


X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 4))).add_prefix("x")
y = X["x0"] + np.random.default_rng(1).normal(size=120)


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


@pytest.mark.parametrize("seed", range(12))
def test_what_an_id_is(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([12, 30, 200]))
    scattered = np.sort(rng.choice(5 * n, n, replace=False)) + 2
    ids = {
        rng.choice(["unnamed", "Unnamed: 0"]): scattered,
        rng.choice(["id", "PassengerId", "No.", "student_id", "出席番号", "index"]): scattered,
        "name": [f"pupil {k}" for k in scattered],
        "count": rng.permutation(n) + seed % 2,
    }
    features = {
        "year": 1990 + np.arange(n),
        "dose": 5 + np.arange(n),
        "Air Quality Index": scattered,
        "Paid": scattered,
        "No. of rooms": scattered,
        "population": scattered + 10**7,
        "store_id": rng.integers(1, 4, n),
        "smoker yes/no": rng.integers(0, 2, n),
    }
    data = sl.pick(pd.DataFrame(ids | features | {"y": rng.normal(size=n)}), "y")
    assert list(data.X) == list(features) and "count. If one is a measurement" in data.description


@pytest.mark.parametrize("declared", ["group", "time"])
def test_rows_that_are_picked_again_keep_their_groups_or_times(declared):
    table = X.assign(y=y, key=X.index % 9, other=X.index % 5, empty=np.nan)
    first = sl.pick(table, "y", **{declared: "key"})
    assert "they are empty: empty" in first.description
    features = first.X.iloc[::-1]
    target = first.y.iloc[::-1].mask(lambda y: y.index.get_level_values(0) == 7)
    for given in [
        (features, target),
        (features.to_numpy(), target),
        (features.assign(y=target), "y"),
    ]:
        again = sl.pick(*given)
        rows, keys = (again.y.index.get_level_values(k) for k in range(2))
        assert again.by == first.by and keys.name == f"{declared}: key" and (keys == rows % 9).all()
        assert keys.is_monotonic_increasing or declared == "group"
        assert "missing: row 7." in again.description and again.X_new.index.tolist() == [7]
    assert sl.pick(features, target, group="other").X.index.names == [None, "group: other"]
    with pytest.raises(ValueError, match="reset_index"):
        sl.pick(features.reset_index(drop=True), target.to_numpy())
