"""Arguments that must be one of a few words."""

from pathlib import Path
from typing import Any

from ..language import _, listed, refusal


def check_choice(what: str, given: Any, choices: list) -> None:
    for value in given:
        if value not in choices:
            raise refusal(
                "{argument} cannot be {value!r}. The choices are {choices}.",
                argument=what,
                value=value,
                choices=listed(map(repr, choices), 20),
            )


def checked_path(path: str | Path, *endings: str) -> Path:
    """Where a file of this kind can be saved."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in endings:
        raise refusal(
            'Give the file a name that ends in {end}, such as "{name}{end}".',
            name=path.stem,
            end=endings[0],
        )
    if not path.parent.is_dir():
        raise FileNotFoundError(
            _("There is no folder {folder}. Make it, or choose another.", folder=path.parent)
        )
    return path
