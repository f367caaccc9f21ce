"""Runs a lesson's cells in this process, so that tests can use the names that they leave."""

import re
from contextlib import chdir, redirect_stdout
from functools import cache
from io import StringIO
from tempfile import TemporaryDirectory
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
from refresh_lessons import LESSONS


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
                re.sub(
                    r"(?ms)^(sl\.(playground|walkthrough|mixer)\(.*)", r"widgets.append(\1)", source
                ),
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


def solution(exercise):
    return snippets(int(exercise[0]), f"Solution to {exercise}")[0]
