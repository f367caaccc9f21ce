"""The package's shape, and the examples in the README and the docs."""

import ast
import inspect
import re
import tomllib

import pytest
from common import ROOT
from packaging.requirements import Requirement

import stacklearn as sl

PACKAGE = ROOT / "stacklearn"
# A part may import only those before it.
LAYERS = [
    "language", "engine", "guards", "steps", "models", "conventions", "stack", "judging", "data",
    "datasets", "migration", "story", "what_if", "mixing", "show", "widgets", "course", "launch",
    "__main__", "__init__",
]  # fmt: skip
DRAWING = {"matplotlib": "show", "jinja2": "show", "contourpy": "show"}
DRAWING |= dict.fromkeys(["ipywidgets", "anywidget", "IPython"], "widgets")
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "path", sorted(PACKAGE.rglob("*.py")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_imports_run_one_way(path):
    place = path.relative_to(PACKAGE).with_suffix("").parts
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
            name = (getattr(node, "module", None) or alias.name).split(".")[0]
            if level := getattr(node, "level", 0):
                assert LAYERS.index([*place[:-level], name][0]) <= LAYERS.index(place[0])
            else:
                assert DRAWING.get(name, place[0]) == place[0] and name != "stacklearn"


@pytest.mark.parametrize("name", sorted(set(sl.__all__) - {"datasets"}))
def test_help_names_every_parameter(name):
    thing = getattr(sl, name)
    for parameter in inspect.signature(thing).parameters:
        assert re.search(rf"\b{parameter}\b", thing.__doc__.split(">>>")[0]), parameter


def test_the_readme_shows_the_steps_as_they_are():
    (excerpt,) = re.findall(r"```py\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    source = iter((PACKAGE / "steps.py").read_text("utf-8").splitlines())
    for line in filter(None, excerpt.splitlines()):
        assert any(
            real.startswith(line.split("(")[0] + "(") if line.startswith("def ") else real == line
            for real in source
        ), line
    assert all(word in excerpt for word in ("clone(", ".fit(", ".predict("))


def test_colab_and_kaggle_need_no_upgrade():
    oldest = dict(
        re.findall(r"(?m)^(\S+)==(\S+)", (ROOT / "tests/versions/oldest.txt").read_text())
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert needed.specifier.contains(
            oldest.get(needed.name, "999")
        ) and needed.specifier.contains("999")


def test_every_public_name_exists_and_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    for name in sl.__all__:
        assert getattr(sl, name).__doc__ and f"`{name}" in reference


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    for link in re.findall(r"\]\(([^)#:]+)(?:#[\w-]+)?\)", text):
        assert (page.parent / link).exists(), link
