"""The widgets: controls and state. What they show comes from story/ and show/."""

from ..engine.rows import Data
from ..engine.stack import Stack
from ..story.frames import Story
from ..story.view import View
from .six_people import SixPeople
from .stepper import Walkthrough


def walkthrough(stack: Stack | None = None, X_new: Data = None) -> Walkthrough:
    """Step through the six people of lesson 1, or through any fitted stack and some new rows.

    >>> walkthrough().stack.oof_.shape
    (6, 2)
    """
    if stack is None and X_new is None:
        return SixPeople()
    return Walkthrough(Story(View(stack, X_new)))
