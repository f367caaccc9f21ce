"""Plain data to HTML. The templates escape everything, so users' text stays text."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from ..story.frames import Story
from ..story.text import plain
from ..story.view import WINDOW
from .marks import shape
from .palette import PALETTE

PLAY_MS = 3000

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    optimized=False,  # there are no constants to fold, and the first frame comes sooner
)
_templates.globals |= {"palette": PALETTE, "window": WINDOW, "shape": shape, "play_ms": PLAY_MS}


def render(template: str, **data: Any) -> str:
    return _templates.get_template(f"{template}.html").render(data)


@cache
def style() -> str:
    return render("style")


def stages(story: Story, index: int) -> str:
    return render("stages", stages=story.stages, now=story.steps[index].stage)


def frame(story: Story, index: int, start: int | None = None) -> str:
    return render(
        "frame", frame=story.frame(index, start), warning=story.warning, needs=story.script.needs
    )


def still(story: Story) -> str:
    """What stands in for the walkthrough where no kernel runs: the matrix, weights and answers."""
    (first, *rest), panels = story.summary()
    return render(
        "still", above=[story.warning, plain(first)], panels=panels, below=map(plain, rest)
    )


def save_page(path: str | Path, title: str, pages: list[str]) -> Path:
    """One file that needs no kernel and no network. With several pages, it steps through them."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f'Give the page a name that ends in .html, such as "{path.stem}.html".')
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}. Make it, or choose another.")
    path.write_text(render("page", title=title, pages=pages), encoding="utf-8")
    return path
