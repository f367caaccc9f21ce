"""Plain data to HTML. The templates escape everything, so users' text stays text."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from ..language import _, refusal
from ..story.frames import Story
from ..story.tables import ROLE_NAMES
from ..story.text import plain
from ..story.view import WINDOW
from .canvas import Canvas
from .marks import MARKS, shape
from .palette import PALETTE

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    optimized=False,  # there are no constants to fold, and the first frame comes sooner
)
_templates.globals |= {
    "_": _, "palette": PALETTE, "window": WINDOW, "shape": shape, "marks": MARKS, "Canvas": Canvas,
    "role_names": ROLE_NAMES,
}  # fmt: skip


def render(template: str, **data: Any) -> str:
    return _templates.get_template(f"{template}.html").render(data)


@cache
def style() -> str:
    return _templates.get_template("style.css").render()


def frame(story: Story, index: int, start: int | None = None, live: bool = True) -> str:
    """With `live`, there is a kernel behind it."""
    return render("frame", story=story, index=index, frame=story.frame(index, start), live=live)


def still(story: Story) -> str:
    """What stands in for the walkthrough where no kernel runs: the matrix, weights and answers."""
    (first, *rest), panels = story.summary()
    return render(
        "still", above=[story.warning, plain(first)], panels=panels, below=map(plain, rest)
    )


def save_page(path: str | Path, **page: Any) -> Path:
    """One file that needs no kernel and no network."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise refusal(
            'Give the page a name that ends in .html, such as "{name}.html".', name=path.stem
        )
    if not path.parent.is_dir():
        raise FileNotFoundError(
            _("There is no folder {folder}. Make it, or choose another.", folder=path.parent)
        )
    path.write_text(render("page", style=style(), **page), encoding="utf-8")
    return path
