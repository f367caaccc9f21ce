"""The playground's controls, its store of fits, and the code that it writes."""

import io
import random

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from common import Page
from numpy.testing import assert_allclose
from stacks import TRICKY

import stacklearn as sl
from stacklearn.what_if.presets import PRESETS
from stacklearn.widgets import what_if


def message(widget):
    return Page(widget.message.value).text


def picture(widget):
    return widget.picture.frames["1"]


def choose(widget, **settings):
    for name, value in settings.items():
        widget.choices.menus[name].value = value


def assert_code_rebuilds(widget):
    names = {}
    assert message(widget) == ""
    *lines, last = widget.code.splitlines()
    exec("\n".join(lines), names)
    assert_allclose(eval(last, names), widget.comparison, atol=1e-12)
    assert_allclose(names["stack"].oof_, widget.stack.oof_)


def upload(widget, name, content):
    if ipywidgets.__version__ < "8":
        return widget.upload.set_trait("value", {name: {"content": content}})
    file = {
        "name": name,
        "type": "",
        "size": len(content),
        "content": memoryview(content),
        "last_modified": pd.Timestamp(0),
    }
    widget.upload.value = (file,)


def survey(n=12):
    data = sl.datasets.nhanes()
    table = data.X.join(data.y).head(n)
    return table.assign(
        name=[f"pupil {k}" for k in range(n)], club=["chess", None, "judo"] * (n // 3)
    )[["name", "club", *table]]


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_shows_everything_and_its_code_gives_the_same_numbers(preset):
    widget = sl.playground(preset=preset, rows=40 if preset == "diabetes" else 100)
    text = Page(picture(widget)).text
    for words in (
        "claims",
        "delivers",
        "weights",
        "Thin lines",
        "fold 5",
        "Out-of-fold matrix",
        "How alike",
        widget.comparison.verdict,
    ):
        assert words in text
    plots = picture(widget).count('class="sl-plot')
    assert plots == (3 if preset in ("co2", "nhanes") else 0)
    assert_code_rebuilds(widget)


@pytest.mark.parametrize("seed", range(10))
def test_any_settings_give_code_with_the_same_numbers(seed):
    rng, preset = random.Random(seed), ["neighbourhoods", "co2", "penguins"][seed % 3]
    problem = what_if.from_preset(preset)
    start = {name: rng.choice(options) for name, options in problem.choices().items()}
    start |= {
        "rows": 100,
        "split": seed,
        "folds": 3,
        "models": rng.sample([m for m in problem.models if m != "booster"], 2),
    }
    if start["kind"] == "time":
        start["new_rows"] = "refit"
    if preset == "penguins":
        start["kind"] = "shuffled"
    assert_code_rebuilds(sl.playground(preset=preset, **start))


def test_claims_and_delivers_are_the_stacks_own_errors():
    widget = sl.playground(models=["linear", "memorising tree"], matrix="in-sample")
    test = widget.experiment.test
    delivers = np.mean((widget.stack.predict(test.X) - test.y) ** 2)
    assert f"stack 0 {delivers:.4f}" in Page(picture(widget)).text and "LEAK" in picture(widget)


@pytest.mark.parametrize("matrix", ["out-of-fold", "holdout"])
def test_no_base_model_is_fitted_twice(base_fits, matrix):
    widget = sl.playground(preset="concrete", matrix=matrix)
    first = picture(widget)
    choose(widget, folds=3)
    widget.new_split.click()
    base_fits.clear()
    choose(widget, meta="convex", new_rows="fold_mean")
    widget.choices.passthrough.value = True
    widget.choices.boxes[2].value = False
    assert list(widget.stack.oof_.columns) == ["linear", "kNN"] and "split 1" in picture(widget)
    widget.reset.click()
    assert base_fits == [] and picture(widget) == first
    widget.choices.boxes[4].value = True
    assert set(base_fits) == {"memorising tree"}


def test_the_store_and_the_widgets_are_bounded(monkeypatch):
    monkeypatch.setattr(what_if, "KEPT_SPLITS", 2)
    widget = sl.playground(preset="concrete", rows=100)
    before = len(
        ipywidgets.Widget.widgets
        if ipywidgets.__version__ < "8"
        else ipywidgets.widgets.widget._instances
    )
    for preset in ("co2", "penguins"):
        widget.data.value = preset
        widget.new_split.click()
    assert len(widget._memories) == 2 and message(widget) == ""
    assert (
        len(
            ipywidgets.Widget.widgets
            if ipywidgets.__version__ < "8"
            else ipywidgets.widgets.widget._instances
        )
        == before
    )


def test_a_picture_of_other_settings_is_dim_and_says_why():
    widget, said = sl.playground(preset="co2"), []
    widget.message.observe(
        lambda _: said.append((message(widget), "sl-stale" in widget.picture._dom_classes)), "value"
    )
    before = picture(widget)
    choose(widget, new_rows="fold_mean")
    assert said[0] == ("Working…", True) and "stale models" in said[1][0] and said[1][1]
    assert picture(widget) == before
    choose(widget, kind="shuffled")
    assert message(widget) == "" and "sl-stale" not in widget.picture._dom_classes
    widget.choices.boxes[0].value = widget.choices.boxes[1].value = False
    assert "at least one base model" in message(widget)


def test_a_lesson_chooses_the_controls_and_the_panels(tmp_path):
    widget = sl.playground(preset="concrete", controls=["meta"], panels=["weights"], meta="free")
    assert widget.children[0].children == (widget.choices.menus["meta"], widget.reset)
    text = Page(widget.to_html(tmp_path / "a.html").read_text("utf-8")).text
    assert "free weights" in text and "delivers" not in text


@pytest.mark.parametrize(
    "wrong",
    [
        {"preset": "x"},
        {"controls": ["x"]},
        {"panels": ["x"]},
        {"models": ["x"]},
        {"meta": "x"},
        {"x": 1},
    ],
)
def test_a_wrong_argument_lists_the_choices(wrong):
    for data in [(), (survey(), "sex")]:
        with pytest.raises(ValueError, match="cannot be 'x'. The choices are"):
            sl.playground(*data, **wrong)


def test_a_class_of_twelve_with_every_kind_of_matrix():
    table = survey()
    widget = sl.playground(table)
    notes = Page(widget.preview.value).text
    assert (
        "What was read: 12 rows" in notes
        and "taken as classes" in notes
        and "free text: name" in notes
    )
    assert "too few test rows" in widget.comparison.verdict
    for matrix in ("out-of-fold", "holdout", "in-sample"):
        choose(widget, matrix=matrix)
        assert_code_rebuilds(widget)


def test_the_learner_picks_target_task_features_group_and_time():
    table = survey(60).assign(
        team=np.arange(60) % 10, day=pd.date_range("2024-01-01", periods=60)[::-1]
    )
    widget = sl.playground(table, "weight_kg", models="linear")
    columns = widget.columns
    assert isinstance(widget.stack, sl.StackRegressor)
    columns.task.value = True
    assert "limit is 10 classes" in message(widget)
    columns.target.value = "sex"
    columns.task.value = False
    assert "not a number" in message(widget)
    columns.task.value, columns.features.value, columns.group.value = (
        True,
        ("club", "height_cm", "day"),
        "team",
    )
    assert not set(widget.stack.folds_.groups) & set(widget.experiment.test.groups)
    widget.choices.passthrough.value = True
    assert_code_rebuilds(widget)
    columns.time.value = "day"
    assert "not both" in message(widget)
    columns.group.value = ""
    assert widget.stack.recipe_.X["day"].max() < widget.experiment.test.X["day"].min()
    assert widget.stack.folds_.time_ordered
    assert_code_rebuilds(widget)


def test_arrays_with_one_feature():
    X = np.linspace(0, 5, 60)[:, None] ** 2
    widget = sl.playground(X, np.sin(X[:, 0]))
    assert picture(widget).count('class="sl-curve"') == 4
    assert_code_rebuilds(widget)


def test_an_upload_is_read_in_memory_and_its_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = (
        survey(30).rename(columns={"sex": TRICKY, "club": "\"); 1/0 #\n'"}).replace("male", TRICKY)
    )
    table.to_excel(book := io.BytesIO(), index=False)
    widget = sl.playground(preset="concrete", rows=40)
    upload(widget, "bad.csv", b"a,a\n1,2\n3,3\n4,5\n")
    assert "'a' more than once" in message(widget)
    upload(widget, "it's.xlsx", book.getvalue())
    assert list(tmp_path.iterdir()) == [] and widget.group.value == "Your columns", message(widget)
    widget.columns.features.value = widget.columns.features.value[:2]
    for html in (picture(widget), widget.preview.value):
        assert TRICKY in Page(html).text and "<b>x" not in html
    assert_code_rebuilds(widget)


def test_kaggles_81_columns(kaggle_file):
    widget = sl.playground(sl.read_table(kaggle_file))
    assert (
        "1,460 rows and 79 features" in widget.preview.value
        and "free text: Id" in widget.preview.value
    )
    assert widget.stack.score(widget.experiment.test.X, widget.experiment.test.y) > 0.7
