"""The walkthrough's controls, words, numbers and code, with no browser."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from common import Page
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.model_selection import LeaveOneOut
from stacks import ALL_KINDS, REGRESSORS, TRICKY, example

import stacklearn as sl
from stacklearn.story.sums import written_sum
from stacklearn.story.text import plain


def text_at(widget, step):
    widget.step.value = step
    assert widget.message.value == ""
    return Page(widget.picture.value).text


def frames(widget, kind=None):
    steps = enumerate(widget.story.steps)
    return [widget.story.frame(k) for k, step in steps if kind in (None, step.kind)]


def decimal(text):
    return Decimal(text.replace("−", "-").replace(",", ""))


def test_back_next_and_play_move_through_the_steps_and_fit_nothing(monkeypatch):
    widget, seen = sl.walkthrough(), set()
    monkeypatch.setattr("stacklearn.engine.steps.fit_copy", None)
    widget.back.click()
    for step in range(1, 17):
        assert (widget.step.value, widget.count.value) == (
            step,
            "of 16",
        ) and widget.message.value == ""
        seen.add(widget.picture.value)
        widget.next.click()
    assert len(seen) == 16 and widget.step.value == 16
    widget.play.click()
    assert (widget.step.value, widget.play.description, widget.timer.playing) == (1, "Pause", True)
    widget.timer.value = 1
    widget.timer.value = 2
    widget.back.click()
    assert (widget.step.value, widget.play.description) == (2, "Play")


def test_a_fold_step_hides_labels_and_fills_only_what_is_known():
    text = text_at(sl.walkthrough(), 4)
    assert "svc learns from people 1, 2, 5 and 6, then predicts people 3 and 4" in text
    assert "predict 3 162 53 hidden → 0.575" in text and "train 5 149 50 female · ·" in text
    assert (
        "Person 2, svc: P(female) = 0.610, from the copy of svc in fold 1, "
        "which was trained on people 3, 4, 5 and 6." in text
    )


@pytest.mark.parametrize("folds", [2, 3, 6])
def test_the_drawn_boundary_is_where_the_copy_says_one_half(folds):
    widget = sl.walkthrough()
    widget.folds.value = folds
    for fit, frame in zip(widget.stack.fits_, frames(widget, "fold")):
        plot, spans = frame.panels[1], np.array(widget.story.space.spans)
        left, top, right, bottom = plot["box"]
        pixels = np.array(re.findall(r"([\d.]+),([\d.]+)", str(plot["lines"])), float).reshape(
            -1, 2
        )
        if not len(pixels):
            assert "No boundary" in plot["note"]
            continue
        places = spans[:, 0] + (pixels - [left, bottom]) / [right - left, top - bottom] * np.ptp(
            spans, axis=1
        )
        said = [
            fit.says(pd.DataFrame(places + [0, by], columns=["height", "weight"])) - 0.5
            for by in (-0.3, 0.3)
        ]
        assert (said[0] * said[1] < 0).all()


@pytest.mark.parametrize("meta", ["SVC", "Logistic regression"])
@pytest.mark.parametrize("folds", [2, 3, 6])
def test_every_setting_agrees_with_its_code_and_its_own_sums(six, folds, meta):
    widget = sl.walkthrough()
    widget.folds.value, widget.meta.value, widget.weight.value = folds, meta, 66.5
    names = dict(vars(six))
    exec(
        "import stacklearn as sl\nfrom sklearn.model_selection import KFold\nfrom sklearn.svm "
        "import SVC\nfrom sklearn.linear_model import LogisticRegression",
        names,
    )
    for frame in frames(widget):
        exec(frame.code, names)
    assert_allclose(names["oof"], widget.stack.oof_)
    assert_allclose(names["meta"].coef_, widget.stack.final_estimator_.coef_)
    scores = names["meta"].decision_function(names["new_features"])
    for score, frame in zip(scores, frames(widget, "new_row"), strict=True):
        worked = frame.panels[1]
        assert float(decimal(worked["total"])) == pytest.approx(score, abs=5e-5)
        assert worked["verdict"] == (
            "above zero, so: male" if score > 0 else "below zero, so: female"
        )
        assert plain(frame.sentence).endswith(f"answers {'male' if score > 0 else 'female'}.")


def test_the_sum_of_new_person_2():
    text = text_at(sl.walkthrough(), 15)
    assert "0.5673 × −0.0259 = −0.0147" in text and "below zero, so: female −0.0300" in text


@pytest.mark.parametrize("seed", range(30))
def test_any_sum_checks_by_hand(seed):
    rng = np.random.default_rng(seed)
    n, scale = rng.integers(1, 12), 10.0 ** rng.integers(-5, 7)
    values, weights, intercept = (
        rng.normal(size=n) * scale,
        pd.Series(rng.normal(size=n)),
        rng.normal() * scale,
    )
    total = values @ weights + intercept
    worked = written_sum(values, weights, intercept, total)
    assert sum(decimal(line["adds"]) for line in worked["lines"]) == decimal(worked["total"])
    last_digit = Decimal(10) ** decimal(worked["total"]).as_tuple().exponent
    assert abs(decimal(worked["total"]) - Decimal(total)) <= last_digit / 2
    for line in worked["lines"]:
        if line["factors"]:
            a, b = map(decimal, line["factors"])
            assert abs(a * b - decimal(line["adds"])) <= last_digit / 2
        if line["name"] == "lost in rounding":
            assert abs(float(decimal(line["adds"]))) < 0.05 * scale


def test_editing_refits_only_what_changed_and_keeps_the_place(base_fits):
    widget = sl.walkthrough()
    before = text_at(widget, 7)
    base_fits.clear()
    widget.meta.value = "Logistic regression"
    widget.person.value = ("new person", 2)
    widget.height.value = 190
    assert base_fits == [] and "190 cm" in text_at(widget, 15)
    widget.step.value, widget.person.value = 7, ("person", 5)
    assert (widget.height.value, widget.weight.value) == (149, 50)
    widget.weight.value = 62
    assert "149 62" in Page(widget.picture.value).text
    widget.folds.value = 6
    assert "Fold 2 of 6: a fresh copy of logistic" in Page(widget.picture.value).text
    widget.reset.click()
    assert Page(widget.picture.value).text == before and widget.weight.value == 50


@pytest.mark.parametrize("height", [0, -170, 1e9, float("nan")])
def test_an_impossible_choice_keeps_the_last_good_picture(height):
    widget = sl.walkthrough()
    before = widget.picture.value
    widget.height.value = height
    assert "not possible" in widget.message.value
    assert widget.picture.value == before and widget.height.value == 170
    widget.height.value = 171
    assert widget.message.value == ""


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_the_lines_of_any_stack_rebuild_it(kind):
    stack, X_new = example(kind)
    widget, names = sl.walkthrough(stack, X_new), {"sl": sl, "stack": stack, "X_new": X_new}
    count = len(widget.story.steps)
    for k in sorted({*range(min(5, count)), *range(count - 12, count)} - {-1, -2}):
        text = text_at(widget, k + 1)
        assert ("LEAK" in text) == (kind == "leak") and "nan" not in text.split()
        exec(widget.story.frame(k).code, names)
    assert_allclose(names["oof"], stack.oof_)
    last = frames(widget, "new_row")[-1]
    row = min(len(X_new), 5) - 1
    assert eval(last.code, names)[0] == pytest.approx(stack.predict(X_new)[row])
    assert last.panels[1]["answer"] == widget.story.view.target(stack.predict(X_new)[row])


@pytest.mark.parametrize("kind", ["time", "repeated", "holdout", "three_classes"])
def test_a_window_shows_the_matrix_and_lights_the_right_trainers(kind):
    stack, _ = example(kind)
    story = sl.walkthrough(stack).story
    index = [step.kind for step in story.steps].index("matrix")
    for start in (0, story.start_for(index), len(stack.oof_) - 8):
        rows = story.frame(index, start).panels[0]["rows"]
        for slot, line in enumerate(rows):
            values = stack.oof_.iloc[start + slot]
            assert [cell["text"] for cell in line["matrix"]] == [
                "" if np.isnan(v) else story.view.value(v) for v in values
            ]
            trainers = {
                row for fold in stack.folds_ if start + slot in fold.predict for row in fold.train
            }
            assert [slot in other["trained"] for other in rows] == [
                start + k in trainers for k in range(8)
            ]


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("holdout", "1,099 rows are held out"),
        ("fold_mean", "all 5 copies of each base model"),
        ("three_classes", "once for each class"),
        ("groups", "keep each group whole"),
        ("time", "skips the 278 rows that no fold predicted"),
        ("leak", "whose answers it has already seen"),
        ("repeated", "come in 2 rounds"),
        ("forest", "has no weights"),
        ("passthrough", "and also the features"),
        ("deep", "walkthrough(stack.final_estimator_)"),
    ],
)
def test_the_sentences_follow_the_stack(kind, words):
    assert any(words in plain(frame.sentence) for frame in frames(sl.walkthrough(*example(kind))))


def test_a_deeper_level_and_a_bent_sum():
    stack, X_new = example("deep")
    assert "from linear, kNN and tree" in text_at(
        sl.walkthrough(stack.final_estimator_, stack.transform(X_new)), 1
    )
    data = sl.datasets.concrete()
    bent = sl.StackRegressor(REGRESSORS[:1], PoissonRegressor()).fit(data.X, data.y)
    assert "not a weighted sum" in frames(sl.walkthrough(bent), "worked_row")[0].panels[1]["note"]


def test_the_window_follows_the_fold_until_the_learner_moves_it():
    widget = sl.walkthrough(*example("time"))
    assert "Positions 831 to 838. Not shown: the other 1,660 rows" in text_at(widget, 5)
    widget.first_row.value = 1660
    assert not widget.follow.value and "Positions 1,660 to 1,667" in text_at(widget, 6)
    widget.follow.value = True
    assert widget.first_row.value == 1109


def test_frames_do_not_grow_with_the_rows():
    sizes = []
    for n in (2_000, 200_000):
        X = np.random.default_rng(0).normal(size=(n, 3))
        widget = sl.walkthrough(
            sl.StackRegressor([("line", LinearRegression())]).fit(X, X[:, 0] + X[:, 1] ** 2), X
        )
        sizes.append(
            max(
                len(text_at(widget, k) and widget.picture.value)
                for k in range(1, widget.step.max + 1)
            )
        )
    assert sizes[1] < 1.1 * sizes[0]


def test_limits_and_wrong_arguments():
    data = sl.datasets.penguins()
    with pytest.raises(ValueError, match="up to 200 folds"):
        sl.walkthrough(
            sl.StackRegressor([("m", sl.ConvexBlend())], cv=LeaveOneOut()).fit(
                data.X[:201], range(201)
            )
        )
    with pytest.raises(TypeError, match="fitted sl.StackClassifier"):
        sl.walkthrough(LinearRegression())


def test_users_text_stays_text(tmp_path):
    widget = sl.walkthrough(*example("tricky"))
    for html in (widget.still(), widget.to_html(tmp_path / "page.html").read_text("utf-8")):
        assert TRICKY in Page(html).text and "<b>x" not in html


def test_the_still_picture_needs_nothing_that_an_untrusted_notebook_loses():
    html = sl.walkthrough().still()
    assert not re.search(r"<style|<svg|var\(|data-", html)
    assert (
        "4 male 0.496 0.930" in Page(html).text and "−0.0505" in html and "answers female" in html
    )


def test_the_saved_page_is_small_whole_and_holds_only_the_rows_that_it_shows(tmp_path):
    widget = sl.walkthrough()
    path = widget.to_html(tmp_path / "six.html")
    html = path.read_text("utf-8")
    assert path.stat().st_size < 300_000 and widget.picture.value in html
    assert [
        attrs.get("src", attrs.get("href"))
        for _, attrs in Page(html).tags
        if {"src", "href"} & set(attrs)
    ] == ["data:,"]
    X = pd.DataFrame({"a": np.arange(500.0)}, [f"secret{k}!" for k in range(500)])
    html = (
        sl.walkthrough(sl.StackRegressor(REGRESSORS).fit(X, X["a"]))
        .to_html(path)
        .read_text("utf-8")
    )
    assert 8 <= len(set(re.findall(r"secret\d+!", html))) <= 48
    with pytest.raises(ValueError, match="ends in .html"):
        widget.to_html(tmp_path / "lesson.ipynb")


def test_fitting_the_stack_again_does_not_change_a_walkthrough():
    data = sl.datasets.concrete()
    stack = sl.StackRegressor(REGRESSORS).fit(data.X, data.y)
    widget, before = sl.walkthrough(stack, data.X), frames(sl.walkthrough(stack, data.X))
    stack.set_params(cv=2, tree="drop").fit(data.X[:50], data.y[:50])
    assert frames(widget) == before
