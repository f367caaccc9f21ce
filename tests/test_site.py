"""What a teacher hands out: the static site, and lessons without solutions."""

import shutil
import sys

import nbformat
import pytest
from common import Page
from lab import chromium, find_chromium
from playwright.sync_api import expect
from refresh_lessons import LESSONS

import stacklearn as sl
from stacklearn import launch


def command(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["stacklearn", "--lang", "en", *map(str, arguments)])
        try:
            launch.main()
        finally:
            sl.set_language("en")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    command("--site", folder := tmp_path_factory.mktemp("site"))
    return folder


def test_every_link_stays_in_the_folder_and_leads_to_a_page(site):
    assert len(pages := list(site.rglob("*.html"))) == 14
    for path in pages:
        tags = Page(path.read_text("utf-8")).tags
        assert dict(tags)["html"]["lang"] == ("en" if path.parent == site else "ja")
        for tag, attributes in tags:
            link = attributes.get("href") or attributes.get("src") or "data:"
            assert link.startswith(("data:", "#")) or (path.parent / link).resolve() in pages
            assert tag != "img" or attributes["alt"]


def test_every_mixer_and_walkthrough_is_live(site):
    counts = [
        page.read_text("utf-8").count('<div class="sl-saved"')
        for page in sorted(site.glob("*.html"))
    ]
    assert counts == [2, 2, 1, 1, 1, 0, 2]


@pytest.mark.parametrize("edit", [lambda page: "mine", lambda page: page.replace("住宅", "家", 1)])
def test_a_file_that_it_did_not_write_stops_it(site, tmp_path, edit):
    shutil.copytree(site, tmp_path, dirs_exist_ok=True)
    page = tmp_path / "ja/index.html"
    page.write_bytes(mine := edit(page.read_text("utf-8")).encode())
    (tmp_path / "index.html").unlink()
    with pytest.raises(SystemExit, match="nothing was written"):
        command("--site", tmp_path)
    assert page.read_bytes() == mine and not (tmp_path / "index.html").exists()


@pytest.mark.slow
def test_it_rewrites_its_own_pages_and_can_leave_out_solutions(site, tmp_path):
    shutil.copytree(site, tmp_path, dirs_exist_ok=True)
    command("--no-solutions", "--site", tmp_path)
    for folder, there in [(site, True), (tmp_path, False)]:
        assert ("Solution to" in (folder / "01_height_weight.html").read_text("utf-8")) == there


@pytest.mark.parametrize("code", ["en", "ja"])
def test_lessons_without_solutions_keep_all_else(tmp_path, code):
    command("--no-solutions", tmp_path, "--lang", code)
    for path, shipped in zip(sorted(tmp_path.rglob("*.ipynb")), LESSONS, strict=True):
        nbformat.validate(notebook := nbformat.read(path, 4))
        kept = [c.id for c in nbformat.read(shipped, 4).cells if "Solution to" not in c.source]
        assert [cell.id for cell in notebook.cells] == kept


def test_a_folder_with_solutions_is_not_handed_out(tmp_path):
    shutil.copy(LESSONS[0], tmp_path)
    with pytest.raises(SystemExit, match="may hold solutions"):
        command("--no-solutions", tmp_path)
    assert (tmp_path / LESSONS[0].name).read_bytes() == LESSONS[0].read_bytes()


@pytest.mark.parametrize(
    ("line", "words"),
    [("--site", "one folder"), ("--site a b", "one folder"), ("--lang xx", "'ja'")],
)
def test_a_wrong_command_says_why(line, words):
    with pytest.raises(SystemExit, match=words):
        command(*line.split())


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_works_on_a_phone_and_no_request_leaves_the_folder(site, scheme):
    if not find_chromium():
        pytest.skip("needs Chromium")
    with chromium() as browser:
        page, seen = (
            browser.new_page(viewport={"width": 390, "height": 800}, color_scheme=scheme),
            [],
        )
        page.on("request", lambda request: seen.append(request.url))
        page.on("pageerror", lambda error: seen.append(str(error)))
        for path in sorted(site.rglob("*.html")):
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        page.get_by_role("button", name="メタモデルに選ばせる").first.click()
        expect(page.locator("[data-show=accuracy]").first).to_have_text("90%")
        page.get_by_role("link", name="English").click()
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_text("step 2 of 17")).to_be_visible()
        page.get_by_role("link", name="Lesson 1").last.click()
        page.get_by_text("B. To make training faster").click()
        expect(page.get_by_text("Folds make it slower")).to_be_visible()
    assert all(url.startswith((site.as_uri(), "data:")) for url in seen), seen


def test_the_six_people_make_a_small_page(tmp_path):
    assert sl.walkthrough().to_html(tmp_path / "a.html").stat().st_size < 300_000
