"""The lessons as they stand in the notebooks, and the claims in their prose."""

import re
import shutil
from contextlib import chdir

import nbformat
import numpy as np
import pandas as pd
import pytest
from common import ROOT, Page
from lessons import cells, lesson, run, snippets, solution
from refresh_lessons import LESSONS
from sklearn.ensemble import StackingRegressor
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit

import stacklearn as sl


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
    names = lesson(1)
    story = names["walk"].story
    assert story.steps[8].kind == "matrix" and story.steps[9].kind == "meta"
    fold = story.steps[3].about.fold
    assert 2 in fold.predict and 0 in fold.train
    assert np.allclose(0.025 * names["gap"], sl.meta_weights(names["meta"]), atol=1e-4)
    assert names["comparison"].outcome == "wins"
    test = names["test"]
    assert names["both"].score(test.X, test.y) >= names["stack"].score(test.X, test.y)


def test_lesson_1_the_stack_at_the_top_does_at_least_as_well():
    names, top = lesson(1), sl.mixer(preset="penguins").stack
    test, stack = names["test"], names["stack"]
    assert top.score(test.X, test.y) >= stack.score(test.X, test.y)
    assert (top.weights_ > stack.weights_).all()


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
    co2 = lesson(3)["widgets"][-1]
    shuffled = co2.stack.weights_["kNN"]
    assert "far worse" in co2.comparison.verdict
    co2.choices.menus["kind"].value = "time"
    assert co2.stack.weights_["kNN"] < 0.15 < 0.85 < shuffled
    assert co2.comparison["MSE"]["stack"] > co2.comparison["MSE"]["trend"]
    assert len(lesson(3)["future"].y) == 5 * 52


def test_lesson_4_what_the_widgets_show():
    pairs = pd.DataFrame(lesson(4)["pairs"]).T
    assert pairs["gain"].idxmax() == pairs["correlation"].idxmin() == "kNN and tree"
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
    assert "mean" in Page(steps.still()).text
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


def test_lesson_5_on_what_scikit_learn_refuses():
    names = lesson(5)
    X, y, groups = names["train"].X, names["train"].y, np.arange(len(names["train"].y)) % 9
    pair = names["pair"]
    for cv in (TimeSeriesSplit(3), ShuffleSplit(1)):
        with pytest.raises(ValueError, match="partitions"):
            StackingRegressor(pair, cv=cv).fit(X, y)
    with pytest.raises((ValueError, TypeError), match="groups"):
        StackingRegressor(pair).fit(X, y, groups=groups)
    ours = sl.StackRegressor(pair, pair[0][1]).fit(X, y, groups=groups)
    theirs = StackingRegressor(pair, pair[0][1], cv=ours.folds_).fit(X, y)
    assert np.allclose(ours.predict(X), theirs.predict(X))
