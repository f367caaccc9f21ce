"""Marks an exercise. It never raises for a wrong or missing answer, so Run All goes on."""

from dataclasses import dataclass
from typing import Any

from ..engine.rows import listed
from .exercises import EXERCISES
from .hints import Hint


@dataclass(frozen=True, repr=False)
class Mark:
    right: bool
    words: str

    def __repr__(self) -> str:
        return self.words


def check(exercise: str, answer: Any) -> Mark:
    """Mark the answer to an exercise of the course.

    >>> check("5a", ...)
    Not tried yet. Replace the ... with your answer, and run the cell again.
    """
    if exercise not in EXERCISES:
        raise ValueError(f"There is no exercise {exercise!r}. There are {listed(EXERCISES, 20)}.")
    try:
        if answer is ...:
            raise NotImplementedError
        return Mark(True, f"✓ Right. {EXERCISES[exercise](answer)}")
    except NotImplementedError:
        return Mark(
            False, "Not tried yet. Replace the ... with your answer, and run the cell again."
        )
    except Hint as hint:
        return Mark(False, f"✗ Not yet. {hint}")
    except Exception as error:  # the learner's own model or function failed
        return Mark(False, f"✗ Not yet. Your answer stopped with {type(error).__name__}: {error}")
