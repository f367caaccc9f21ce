"""The lessons as they stand in the notebooks: solutions, wrong answers, and claims in the prose."""

import re
import shutil
from contextlib import chdir, redirect_stdout
from functools import cache
from io import StringIO
from tempfile import TemporaryDirectory
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from common import ROOT, Page
from refresh_lessons import LESSONS

import stacklearn as sl
from stacklearn.course.exercises import EXERCISES


def cells(number, kind):
    return [
        cell.source
        for cell in nbformat.read(LESSONS[number - 1], 4).cells
        if cell.cell_type == kind
    ]


def snippets(number, heading):
    (cell,) = [text for text in cells(number, "markdown") if heading in text]
    return re.findall(r"```python\n(.*?)```", cell, re.DOTALL)


def run(sources):
    """The names that some cells leave behind, and their widgets under "widgets"."""
    names = {"widgets": []}
    with redirect_stdout(StringIO()), patch.object(plt, "show"):
        for source in sources:
            exec(
                re.sub(r"(?ms)^(sl\.(playground|walkthrough)\(.*)", r"widgets.append(\1)", source),
                names,
            )
    plt.close("all")
    return names


@cache
def _lesson(number):
    with TemporaryDirectory() as folder, chdir(folder):
        return run(cells(number, "code"))


def lesson(number):
    return dict(_lesson(number))


def mark(exercise, code):
    names = lesson(int(exercise[0])) | {"np": np}
    exec(code, names)
    return sl.check(exercise, names["out_of_fold" if exercise == "5b" else "answer"])


def solution(exercise):
    return snippets(int(exercise[0]), f"Solution to {exercise}")[0]


@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_solution_is_right_and_nothing_stops_run_all(exercise):
    assert mark(exercise, solution(exercise)).right
    assert mark(exercise, "").words.startswith("Not tried")
    for nonsense in (None, "text", [], -1, print):
        assert sl.check(exercise, nonsense).words.startswith("✗")


WRONG = [
    ("1a", "[1, 2, 3, 4]", "[1, 2, 3, 4, 5, 6]", "trained on"),
    ("1a", "[:, 0]", "[:, 1]", "P(male)"),
    ("1a", "[:, 0]", "", "both columns"),
    ("1a", "predict_proba(X.loc[[5, 6]])[:, 0]", "predict(X.loc[[5, 6]])", "not labels"),
    ("1b", " + 0.0348", "", "intercept"),
    ("1b", "* -", "* ", "minus signs"),
    ("1b", "0.4101", "0.0828", "another person"),
    ("1c", ', proba_of="female"', "", "P(male)"),
    ("1c", "KFold(6)", "KFold(3)", "three folds"),
    ("1c", "KFold(6)", "sl.InSample()", "trained on"),
    ("1c", "sl.assemble", "", "sl.assemble"),
    ("2a", "mean(axis=1))", "mean(axis=1)) ** 0.5", "square root"),
    ("2a", "y_test, test_matrix", "y_holdout, matrix", "holdout rows"),
    ("2b", ', new_rows="fold_mean"', "", "refits"),
    ("2b", "sl.ConvexBlend()", "None", "sum to 1"),
    ("2b", "cv=holdout", "cv=2", "one holdout"),
    ("2b", "(X, y)", "(houses.X, houses.y)", "test rows"),
    ("2b", "answer.fit(X, y)", "", "not fitted"),
    ("3a", "[([0, 1],", "[([0, 1, 4, 5],", "future"),
    ("3a", "[([0, 1],", "[([0, 1, 2],", "trained on"),
    ("3a", "[0, 1, 2, 3]", "[2, 3]", "all earlier rows"),
    ("3b", ", groups=houses.groups", "", "both sides"),
    ("3b", "cv=3", "cv=4", "4 folds"),
    ("4a", "DecisionTreeRegressor(min_samples_leaf=5, random_state=0)", "knn(7)", "too like kNN"),
    ("4a", "(min_samples_leaf=5, random_state=0)", "", "brackets"),
    ("4b", "sl.ConvexBlend()", "Ridge()", "negative weights"),
    ("4b", "sl.ConvexBlend()", "DecisionTreeRegressor(random_state=0)", "learns the noise"),
    ("4b", "sl.ConvexBlend()", "free", "one plain model"),
    ("4a", "answer = ", 'answer = "tree", ', "no name"),
    ("5a", "(10 + 1)", "10", "refitted"),
    ("5a", "1)", "1) + 1", "meta-model"),
    ("5b", "X[train], y[train]", "X, y", "trained on"),
    ("5b", "for train, predict", "for predict, train", "swapped"),
    ("5b", "clone(model)", "model", "clone(model)"),
    ("5b", "    return", "        return", "Only one fold"),
    ("5b", "return oof", "oof", "returns nothing"),
    ("5b", "return oof", "return np.concatenate([oof[p] for _, p in folds])", "order of the folds"),
    ("5b", "return oof", "return cross_val_predict(model, X, y, cv=folds)", "borrows"),
    ("5b", "X[predict]", "X[predict, 9]", "IndexError"),
]


@pytest.mark.parametrize(("exercise", "right", "wrong", "hint"), WRONG)
def test_a_usual_mistake_gets_its_own_hint(exercise, right, wrong, hint):
    assert right in solution(exercise)
    found = mark(exercise, solution(exercise).replace(right, wrong))
    assert not found.right and hint in found.words


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_is_saved_with_clean_outputs_and_no_widget_state(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "widgets" not in notebook.metadata and "widget-view" not in path.read_text("utf-8")
    assert not [
        out
        for cell in code
        for out in cell.outputs
        if out.get("name") == "stderr" or "ename" in out
    ]
    for cell in notebook.cells:
        if "<summary>A." in cell.source:
            assert (cell.source.count("✓ Right. "), cell.source.count("✗ No. ")) == (1, 2)
        for link in re.findall(r"\]\((\w+\.ipynb)\)", cell.source):
            assert (ROOT / "notebooks" / link).exists()


def test_lesson_1_steps_that_the_prose_points_to():
    story = lesson(1)["widgets"][0].story
    assert story.steps[8].kind == "matrix"
    fold = story.steps[3].about.fold
    assert 2 in fold.predict and 0 in fold.train


def test_lesson_2_gives_the_measured_table():
    names = lesson(2)
    errors = names["predictions"].sub(names["y_test"], axis=0).pow(2).mean()
    assert errors.tolist() == pytest.approx([0.0397, 0.0271, 0.0554, 0.0256], abs=1e-3)
    wins = (names["gains"] > 0).mean()
    assert wins["blending"] < 0.5 < wins["folds"] and names["gains"]["folds"].max() < 0.002


def test_lesson_2_with_lightgbm_and_kaggles_file_gives_the_posts_errors(kaggle_file, tmp_path):
    pytest.importorskip("lightgbm")
    shutil.copy(kaggle_file, tmp_path / "train.csv")
    names = lesson(2)
    names["models"] = list(names["models"])
    with chdir(tmp_path):
        exec("\n".join(snippets(2, "the post's exact figures")), names)
    errors = sl.compare(names["post"], names["X_test"], names["y_test"])["MSE"]
    assert errors[["linear", "booster", "kNN", "stack"]].round(4).tolist() == [
        0.0239,
        0.0181,
        0.0634,
        0.0175,
    ]


def test_lesson_3_what_the_widgets_show():
    leaky, _, _, co2 = lesson(3)["widgets"]
    assert leaky.story.steps[4].about.name == "tree"
    shuffled = co2.stack.weights_["kNN"]
    co2.choices.menus["kind"].value = "time"
    assert co2.stack.weights_["kNN"] < 0.15 < 0.85 < shuffled
    assert co2.comparison["MSE"]["stack"] > co2.comparison["MSE"]["trend"]
    assert len(lesson(3)["future"].y) == 5 * 52


def test_lesson_4_what_the_widgets_show():
    widget = lesson(4)["widgets"][1]
    free = widget.comparison["MSE"]["stack"]
    for meta in ("non-negative", "convex", "free"):
        widget.choices.menus["meta"].value = meta
        errors = widget.comparison["MSE"]
        assert (errors["stack"] < 0.85 * free) == (meta != "free")
        assert ((widget.stack.weights_ == 0).sum() >= 3) == (meta != "free")
    widget.choices.menus["rows"].value = "all"
    assert widget.comparison["MSE"]["stack"] < 1.15 * widget.comparison["MSE"]["average"]


def test_lesson_5_what_the_widgets_show_and_the_whole_stack_by_hand():
    names = lesson(5)
    steps, widget = names["widgets"]
    assert steps.story.frame(16).panels[1]["total"][0] == "mean"
    gains = []
    for bill_length in (False, True):
        widget.choices.boxes[0].value, losses = bill_length, []
        for passthrough in (False, True):
            widget.choices.passthrough.value = passthrough
            losses.append(widget.comparison.iloc[-1, 0])
        gains.append(losses[0] - losses[1])
    assert gains[0] > 0.2 and gains[0] > 2 * gains[1]
    exec(solution("5b") + snippets(5, "four more lines")[0], names)
    assert np.allclose(names["predictions"], names["theirs"].predict(names["test"].X))


@pytest.mark.parametrize("target", ["sex", "weight"])
def test_lesson_6_on_a_class_of_twelve(tmp_path, target):
    data = sl.datasets.nhanes()
    data.X.join(data.y).head(12).rename(columns={"weight_kg": "weight"}).to_csv(
        tmp_path / "class.csv", sep=";", decimal=","
    )
    first, *rest = cells(6, "code")
    with chdir(tmp_path):
        names = run([first, f"path, target = 'class.csv', {target!r}", *rest])
    assert Page(names["play"].message.value).text == ""
    saved = pd.read_csv(tmp_path / "stack_predictions.csv")[target]
    assert saved.tolist() == pytest.approx(names["stack"].predict(names["play"].new_rows).tolist())


def test_lesson_6_saves_the_stack_that_was_chosen(tmp_path):
    sources = cells(6, "code")
    at = next(k for k, source in enumerate(sources) if "play = " in source) + 1
    with chdir(tmp_path):
        run([*sources[:at], "play.columns.target.value = 'weight_kg'", *sources[at:]])
    assert list(pd.read_csv(tmp_path / "stack_predictions.csv")) == ["id", "weight_kg"]


def test_lesson_6_is_the_kaggle_recipe(kaggle_file, tmp_path):
    houses = pd.read_csv(kaggle_file, dtype=str, keep_default_na=False)
    houses[:500].to_csv(tmp_path / "train.csv", index=False)
    houses[1000:].drop(columns="SalePrice").to_csv(tmp_path / "test.csv", index=False)
    with chdir(tmp_path):
        run(["import stacklearn as sl", *snippets(6, "The Kaggle recipe")])
    saved = pd.read_csv(tmp_path / "submission.csv")
    assert list(saved) == ["Id", "SalePrice"] and saved["Id"].tolist() == list(range(1001, 1461))
    assert (
        np.log(saved["SalePrice"] / houses["SalePrice"][1000:].astype(int).to_numpy()).std() < 0.17
    )


@pytest.mark.parametrize(("exercise", "decimals"), [("1a", 2), ("1b", 3), ("1c", 2), ("2a", 3)])
def test_a_rounded_answer_is_right(exercise, decimals):
    assert mark(exercise, f"{solution(exercise)}\nanswer = np.round(answer, {decimals})").right
