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
    assert train.y.index[-1] + 1 == test.y.index[0] and len(test.y) == 733


def test_pick_says_what_it_decided():
    data = sl.pick(TABLE, "sex")
    assert list(data.X) == ["height", "club"] and len(data.y) == 9
    for words in (
        "taken as classes",
        "missing: row 6",
        "IDs or free text: StudentID",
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
