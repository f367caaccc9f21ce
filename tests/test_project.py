"""The package's shape, and the examples in the README and the docs."""

import ast
import re

import pytest
from common import ROOT

import stacklearn as sl

# A part may import only those before it.
LAYERS = [
    "engine",
    "datasets",
    "judging",
    "own_data",
    "story",
    "what_if",
    "show",
    "course",
    "widgets",
]
DRAWING = {"matplotlib": "show", "jinja2": "show", "ipywidgets": "widgets", "IPython": "widgets"}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    for path in (ROOT / "stacklearn" / layer).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            name = (getattr(node, "module", None) or node.names[0].name).split(".")[0]
            if getattr(node, "level", 0) == 2:
                assert LAYERS.index(name) < LAYERS.index(layer), path
            elif not getattr(node, "level", 0):
                assert DRAWING.get(name, layer) == layer and name != "stacklearn", path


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
