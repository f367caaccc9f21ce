"""The widgets in a real JupyterLab, and the saved page, in Chromium."""

import os
import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from lab import chromium, find_chromium, jupyterlab
from playwright.sync_api import expect
from stacks import ALL_KINDS, TRICKY, example

import stacklearn as sl
from stacklearn.story.text import plain

expect.set_options(timeout=30_000)
IMPORTS = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\nimport stacklearn as "
    "sl, stacks"
)
# JupyterLab logs these itself when a kernel is shut down under it.
NOT_OURS = re.compile("debugger state|Canceled future|Kernel is dead|status of 404")


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("STACKLEARN_NEEDS_BROWSER") else pytest.skip
        stop("there is no chromium on PATH; on Debian: apt install chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def _lab(browser, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lessons"), browser) as lab:
        yield lab


@pytest.fixture
def lab(_lab):
    yield _lab
    assert [error for error in _lab.errors if not NOT_OURS.search(error)] == []


def press(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def expect_step(widget, step):
    expect(widget.get_by_label("Step", exact=True)).to_have_value(str(step))


def assert_accessible(page):
    found = Axe().run(page, context=".sl").response["violations"]
    serious = [
        (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
    ]
    assert serious == []


def assert_no_sideways_scrolling(widget):
    script = """box => [box, box.parentElement, ...box.querySelectorAll(".sl-panel")]
        .filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.className)"""
    assert widget.evaluate(script) == []


def test_lesson_1_opens_with_a_still_picture_and_its_widget_works(lab):
    page = lab.page
    assert page.evaluate("jupyterapp.shell.currentWidget.context.path") == "01_height_weight.ipynb"

    def go_to_widget():
        page.evaluate(
            """() => { const book = jupyterapp.shell.currentWidget.content;
                return book.scrollToItem(book.widgets.findIndex(
                    cell => cell.model.sharedModel.source === "sl.walkthrough()"), "start"); }"""
        )

    go_to_widget()
    expect(page.locator(".sl-still")).to_contain_text("0.950")  # the notebook is not trusted yet
    lab.command("notebook:run-all-cells")
    go_to_widget()
    widget = lab.widget()
    expect(page.locator(".sl-still")).to_be_hidden()
    places, story = set(), sl.walkthrough().story
    for step in range(1, 17):
        expect(widget.locator(".sl-sentence")).to_have_text(plain(story.frame(step - 1).sentence))
        box, button = (
            widget.bounding_box(),
            widget.get_by_role("button", name="Reset").bounding_box(),
        )
        places.add((round(button["x"] - box["x"]), round(button["y"] - box["y"])))
        assert box["height"] < 640
        assert_no_sideways_scrolling(widget)
        press(widget, "Next")
    assert len(places) == 1
    expect(widget).to_contain_text("above zero, so: “male”")


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_every_control_of_the_walkthrough(lab, theme):
    widget, keys = lab.run(IMPORTS, "sl.walkthrough()"), lab.page.keyboard
    lab.theme(theme)
    widget.get_by_role("button", name="Next").focus()
    keys.press("Enter")
    expect_step(widget, 2)
    keys.press("Space")
    expect_step(widget, 3)
    widget.get_by_label("Step", exact=True).focus()
    keys.press("ArrowUp")
    expect(widget).to_contain_text("Fold 2 of 3")
    assert_accessible(lab.page)

    def lit():
        script = (
            "tags => tags.map(tag => getComputedStyle(tag, '::after').content.includes('trained'))"
        )
        return [
            k + 1 for k, on in enumerate(widget.locator(".sl-tag i").evaluate_all(script)) if on
        ]

    widget.get_by_role("button", name="Reset").focus()
    keys.press("Tab")
    expect(widget.locator(".sl-why:visible")).to_contain_text("Person 1, svc")
    assert lit() == [3, 4, 5, 6]
    widget.locator(".sl-cell").nth(2).hover()
    expect(widget.locator(".sl-why:visible")).to_contain_text("trained on people 1, 2, 5 and 6")
    assert lit() == [1, 2, 5, 6]

    press(widget, "Play")
    expect_step(widget, 5)
    press(widget, "Pause")
    widget.get_by_label("Folds", exact=True).select_option("6")
    expect(widget).to_contain_text("of 6: a fresh copy")
    widget.get_by_label("Edit").select_option("person 2")
    expect(widget.get_by_label("Height", exact=True)).to_have_value("158")
    for label, value, words in [("Height", "999", "not possible"), ("Weight", "47.5", "47.5")]:
        widget.get_by_label(label, exact=True).fill(value)
        keys.press("Enter")
        expect(widget).to_contain_text(words)
    widget.get_by_label("Meta-model", exact=True).select_option("Logistic regression")
    widget.locator(".noUi-touch-area").drag_to(widget.locator(".sl-count"))
    expect(widget).to_contain_text("As a probability")
    assert_accessible(lab.page)
    press(widget, "Reset")
    press(widget, "Back")
    expect_step(widget, 15)


@pytest.mark.slow
def test_the_window_of_rows_and_users_text(lab):
    widget = lab.run(IMPORTS, "sl.walkthrough(*stacks.example('time'))")
    widget.get_by_label("Table starts at position").fill("1000")
    lab.page.keyboard.press("Enter")
    expect(widget).to_contain_text("Positions 1,000 to 1,007")
    assert_accessible(lab.page)
    widget.get_by_label("Let each step choose").check()
    expect(widget).to_contain_text("Positions 0 to 7")
    widget = lab.run(IMPORTS, "sl.walkthrough(*stacks.example('tricky'))")
    expect(widget.locator(".sl-sentence")).to_contain_text(TRICKY)
    assert TRICKY in lab.page.locator(".sl-still").text_content()
    assert lab.page.locator(".jp-OutputArea mjx-container").count() == 0


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_every_control_of_the_playground(lab, theme, tmp_path):
    widget = lab.run(IMPORTS, "sl.playground(preset='neighbourhoods')")
    lab.theme(theme)

    def shows(words):
        expect(widget).to_contain_text(words)
        expect(widget.locator(".sl-stale")).to_have_count(0)
        assert_no_sideways_scrolling(widget)

    def select(label, option, words):
        widget.get_by_label(label, exact=True).select_option(label=option)
        shows(words)

    widget.get_by_label("memorising tree").check()
    shows("2. memorising tree")
    press(widget, "Folds")
    select("Folds", "10", "10 folds, whole groups")
    select("Rows are split", "shuffled", "10 folds, shuffled")
    select("Matrix", "in-sample (the mistake)", "LEAK")
    assert_accessible(lab.page)
    press(widget, "Meta-model")
    select("Meta-model", "convex weights", "sl.ConvexBlend()")
    select("For new rows", "mean of the fold copies", "fold_mean")
    widget.get_by_label("Passthrough").check()
    shows("with passthrough")
    press(widget, "New random split")
    shows("split 1")
    press(widget, "Reset")
    shows("split 0")
    press(widget, "Data")
    select("Data set", "Heights and weights", "female side")
    select("Training rows", "100", "100 training")

    data = sl.datasets.penguins()
    table = data.X.assign(site=data.X.index % 9, padding="x" * 40_000, **{TRICKY: data.y})
    table.to_csv(tmp_path / "big.csv", index=False)  # larger than JupyterLab's own limit of 10 MB
    with lab.page.expect_file_chooser() as chooser:
        widget.get_by_role("button", name="Upload").click()
    chooser.value.set_files(tmp_path / "big.csv")
    shows(f"Predicting {TRICKY}")
    assert_accessible(lab.page)
    select("Target", "site", "taken as classes: 0, 1")
    select("Take it as", "numbers", "taken as numbers")
    select("Target", "body_mass_g", "Predicting body_mass_g")
    select("Features (Ctrl or ⌘ adds one)", "bill_depth_mm", "1 feature.")
    select("Group", "site", "whole groups ·")
    select("Group", "(none)", "shuffled ·")
    select("Time", "site", "time order ·")


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "width"), [("light", 360), ("dark", 1000)])
def test_the_saved_page_needs_no_network(browser, tmp_path, scheme, width):
    page, problems = (
        browser.new_page(
            viewport={"width": width, "height": 700}, color_scheme=scheme, offline=True
        ),
        [],
    )
    page.on("pageerror", problems.append)
    page.on(
        "request", lambda request: request.url.startswith("file:") or problems.append(request.url)
    )
    page.clock.install()
    page.goto(sl.walkthrough().to_html(tmp_path / "six.html").as_uri())
    for step in range(1, 17):
        expect(page.locator("output")).to_have_text(f"step {step} of 16")
        assert_no_sideways_scrolling(page.locator("main"))
        if step in (2, 4, 10, 15):
            assert_accessible(page)
        press(page, "Next")
    press(page, "Back")
    press(page, "Play")
    page.clock.run_for(10_000)
    expect(page.locator("section:visible")).to_contain_text("new person 3")
    expect(page.locator("#play")).to_have_text("Play")
    assert problems == []
    page.close()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ALL_KINDS)
def test_every_kind_of_stack_fits_a_projector(browser, tmp_path, kind):
    page = browser.new_page(viewport={"width": 950, "height": 700})  # a cell's width at 1366 pixels
    widget = sl.walkthrough(*example(kind))
    page.goto(widget.to_html(tmp_path / "page.html").as_uri())
    for step in range(1, widget.step.max + 1):
        page.evaluate(f"show({step})")
        assert_no_sideways_scrolling(page.locator("main"))
        assert page.locator("section:visible").bounding_box()["height"] < 580, step
    page.close()
