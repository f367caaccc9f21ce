"""Arguments that must be one of a few words."""

from typing import Any

from ..language import _, listed


class NoSuchChoice(ValueError):
    """A mistake in the call, and not in what the learner chose or uploaded."""


def check_choice(what: str, given: Any, choices: list) -> None:
    for value in given:
        if value not in choices:
            raise NoSuchChoice(
                _(
                    "{argument} cannot be {value!r}. The choices are {choices}.",
                    argument=what,
                    value=value,
                    choices=listed(map(repr, choices), 20),
                )
            )
