"""The course as static files: the front page, the six people, the lessons and their notebooks."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...language import LANGUAGES, _, current, refusal, set_language
from ...widgets.common import html
from ...widgets.stage import SCRIPT
from ...widgets.walkthrough.widget import walkthrough
from ..lessons import edition, learners_copy, shipped_lessons
from .front.page import card, front_page
from .front.scenes import wave_scenes
from .lesson import Lesson, saved_widget


def write_site(folder: Path, solutions: bool = True, base_url: str = "") -> None:
    """Write every language's files. One in the way that is not ours, or was edited, stops it."""
    base_url = _checked_base_url(base_url)
    wave = wave_scenes()
    names = ["index", "six_people", *(path.stem for path in shipped_lessons())]
    paths = [edition(folder, code) / f"{name}.html" for code in LANGUAGES for name in names]
    language_names = {}
    downloads = {}
    for code in LANGUAGES:
        with _language(code):
            language_names[code] = _("English")  # each catalogue gives its own language's name
            downloads[edition(folder) / "card.png"] = card(wave)
            for path in shipped_lessons():
                notebook = json.dumps(learners_copy(path, solutions), indent=1, ensure_ascii=False)
                downloads[edition(folder) / path.name] = notebook.encode()
    _check_ours(paths, downloads)
    for code in LANGUAGES:
        edition(folder, code).mkdir(parents=True, exist_ok=True)

    print(_("Working out every picture. This can take a minute."), flush=True)
    pages: list[str] = []
    for code in LANGUAGES:
        with _language(code):
            pages.extend(_pages(wave, solutions, language_names, base_url))
    checksums = " ".join(_checksum(content) for content in downloads.values())
    for path, page in zip(paths, pages, strict=True):
        path.write_bytes(_sealed(f"{page}\n<!-- files {checksums} -->\n".encode()))
    for path, content in downloads.items():
        path.write_bytes(content)


@contextmanager
def _language(code: str) -> Iterator[None]:
    chosen = current()
    set_language(code)
    try:
        yield
    finally:
        set_language(chosen)


def _checked_base_url(base_url: str) -> str:
    if not base_url:
        return ""
    parts = urlsplit(base_url)
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise refusal(
            "--base-url needs the full address of the site's folder, starting with https:// and "
            "without ? or #. It was given {url!r}.",
            url=base_url,
        )
    return base_url.rstrip("/") + "/"


def _checksum(content: bytes) -> str:
    return sha256(content).hexdigest()


def _sealed(page: bytes) -> bytes:
    """A checksum at the end tells our own page from one that a teacher has edited."""
    return page + f"<!-- stacklearn {_checksum(page)} -->\n".encode()


def _check_ours(pages: list[Path], downloads: dict[Path, bytes]) -> None:
    """A page is ours if its seal is whole, and another file if a page lists its checksum."""
    found = {path: path.read_bytes() for path in [*pages, *downloads] if path.is_file()}
    listed = b"".join(found.get(path, b"").rpartition(b"<!-- files")[2] for path in pages)
    for path in filter(os.path.lexists, [*pages, *downloads]):
        content = found.get(path, b"")
        if path in downloads:
            ours = content == downloads[path] or _checksum(content).encode() in listed
        else:
            ours = content == _sealed(content.rpartition(b"<!--")[0])
        if not ours:
            raise refusal(
                "{path} was made or changed by someone else, so nothing was written. Move it, or "
                "choose a new folder.",
                path=path,
            )


def _pages(
    wave: dict[str, Any], solutions: bool, language_names: dict[str, str], base_url: str
) -> Iterator[str]:
    lessons = [Lesson.read(path, solutions) for path in shipped_lessons()]
    site = {
        "lessons": lessons,
        "language_names": language_names,
        "folders": {
            code: "".join(f"{p}/" for p in edition(Path(), code).parts) for code in LANGUAGES
        },
        "base_url": base_url,
    }
    yield front_page(wave, name="index", **site)
    site |= {"script": SCRIPT, "style": html.style()}
    yield html.render("six_people", name="six_people", **saved_widget(walkthrough()), **site)
    for lesson in lessons:
        yield html.render("lesson", name=lesson.name, lesson=lesson, **site)
