"""Saving predictions by ID, and joining several models' files again."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression

import stacklearn as sl

X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 4))).add_prefix("x")
y = X["x0"] + np.random.default_rng(1).normal(size=120)


@pytest.fixture(scope="module")
def line():
    return sl.StackRegressor([("m", LinearRegression())], cv=2).fit(X, y.rename("y"))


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


def test_saving_says_the_range_and_the_ids_and_writes_only_finite_numbers(line, tmp_path, capsys):
    path = tmp_path / "a.csv"
    for rows, undo, words in [
        (X, lambda values: np.exp(1e6 * values), "infinity or NaN"),
        (X, np.log, "infinity or NaN"),
        (X, True, "must be a function"),
        ("test.csv", None, "read_table"),
    ]:
        with pytest.raises(ValueError, match=words):
            sl.save_predictions(line, rows, path, undo=undo)
    assert not path.exists()
    sl.save_predictions(line, X, path, undo=lambda values: np.linspace(12, 345, len(values)))
    assert "12.0 to 345. The rows are identified by 'row'." in capsys.readouterr().out


def test_a_notebook_is_never_overwritten(line, tmp_path):
    with pytest.raises(ValueError, match=r"\.csv"):
        sl.save_predictions(line, X, tmp_path / "lesson.ipynb", overwrite=True)


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ({"pupil": ["Ann", "Bo", "Cy"]}, "pupil"),
        ({"store_id": [1, 1, 1], "id": [7, 9, 4]}, "id"),
        ({"store_id": [1, 2, 3], "Id": [7, 9, 4]}, "Id"),
        ({"name": ["Ann", "Bo", "Cy"], "No.": [7, 9, 4]}, "No."),
        ({"unnamed": [3, 8, 20]}, "unnamed"),
        ({"id": [1, None, 3], "who": ["a", "b", "c"]}, "who"),
        ({"store_id": [1, 1, 2], "year": [2001, 2002, 2003]}, "row"),
    ],
)
def test_the_saved_ids_differ_in_every_row(line, tmp_path, columns, chosen):
    new = pd.DataFrame(columns).join(X)
    saved = pd.read_csv(sl.save_predictions(line, new, tmp_path / "a.csv"))
    assert list(saved) == [chosen, "y"]
    assert saved[chosen].tolist() == columns.get(chosen, [0, 1, 2])


@pytest.mark.parametrize("declared", ["group", "time"])
def test_picked_rows_are_saved_under_their_plain_labels(line, tmp_path, declared):
    table = X.assign(y=y, key=X.index % 9).set_axis(pd.Index(X.index + 100, name="Id"))
    data = sl.pick(table, "y", list(X), **{declared: "key"})
    saved = pd.read_csv(sl.save_predictions(line, data.X, tmp_path / "a.csv"), index_col="Id")
    assert_allclose(saved["y"].loc[table.index], line.predict(X))


@pytest.mark.parametrize("labels", [["no", "yes"], [0, 1], ["a", "=b", "c"], [3, 1, 2]])
def test_probabilities_are_saved_and_read_back(tmp_path, capsys, labels):
    target = pd.Series(pd.qcut(y, len(labels), labels=labels).tolist(), name="kind")
    stack = sl.StackClassifier([("m", LogisticRegression())], cv=2).fit(X, target)
    path = sl.save_predictions(stack, X.assign(Id=X.index * 3), tmp_path / "a.csv", proba=True)
    table = sl.read_predictions({"m": path})
    assert table.index.name == "Id" and table.index.tolist() == list(X.index * 3)
    if len(labels) == 2:
        assert list(pd.read_csv(path)) == ["Id", "kind"] and list(table) == ["m"]
        assert f"the class '{labels[1]}'" in capsys.readouterr().out
    else:
        assert list(table) == list(stack.oof_)
    assert_allclose(table, stack.predict_proba(X)[:, -table.shape[1] :], rtol=1e-14)


def test_numbers_have_no_probabilities(line, tmp_path):
    with pytest.raises(ValueError, match="proba=True needs a StackClassifier"):
        sl.save_predictions(line, X, tmp_path / "a.csv", proba=True)


@pytest.mark.parametrize("seed", range(8))
def test_files_are_joined_by_id_whatever_their_order_and_style(tmp_path, seed):
    rng = np.random.default_rng(seed)
    form = [int, "{:05}".format, "-{}_a".format, "{}.10".format][seed % 4]
    ids = pd.Index([form(k) for k in rng.choice(900, 25, replace=False)], name="Id")
    truth = pd.DataFrame(rng.normal(size=(25, 4)), ids, list("abcd"))
    truth["a"].rename(None).to_csv(tmp_path / "a.csv")
    shuffled = truth.sample(frac=1, random_state=seed)
    shuffled["b"].to_csv(tmp_path / "b.csv", sep=";", decimal=",")
    shuffled.reset_index()[["c", "Id"]].assign(remarks="ok").to_csv(tmp_path / "c.csv")
    same = sl.StackRegressor([("d", LinearRegression())], cv=2).fit(truth[["d"]], truth["d"])
    sl.save_predictions(same, shuffled, tmp_path / "d.csv")
    found = sl.read_predictions({name: tmp_path / f"{name}.csv" for name in truth})
    pd.testing.assert_frame_equal(found, truth)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Id,p\n1,.1\n2,.2\n4,.3", "only one of the two has 3 and 4"),
        ("Id,p\n1,.1\n2,.2", "only one of the two has 3"),
        ("Id,p\n1,.1\n2,.2\n2,.3", "repeated in row 3 and 4: 2 and 2"),
        ("Id,p\n1,.1\n,.2\n3,.3", "missing or repeated in row 3"),
        ("row,p\n1,.1\n2,.2\n3,.3", "in the column 'row', but the first file's are in 'Id'"),
        (",p\n1,.1\n2,.2\n3,.3", "never matched by position"),
        ("p\n.1\n.2\n.3", "never matched by position"),
        ("Id,p\n1,.1\n2,\n3,.3", "no number for the ID 2"),
        ("Id,p\n1,yes\n2,no\n3,no", "probabilities, not labels"),
        ("Id,p,fold\n1,.1,1\n2,.2,2\n3,.3,1", "'p' and 'fold' are not probabilities"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(tmp_path, content, words):
    (tmp_path / "a.csv").write_text("Id,p\n1,.5\n2,.6\n3,.7")
    (tmp_path / "b.csv").write_text(content)
    with pytest.raises(ValueError, match=f"b.csv.*{words}"):
        sl.read_predictions({"a": tmp_path / "a.csv", "b": tmp_path / "b.csv"})
