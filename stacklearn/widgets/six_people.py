"""The walkthrough of lesson 1, with its what-if controls."""

import warnings

import ipywidgets as w
import pandas as pd
from cachetools import LRUCache
from sklearn.exceptions import ConvergenceWarning

from ..datasets import height_weight
from ..engine.jobs import Shelf
from ..show import html
from ..story import six_people
from ..story.frames import Story
from ..story.view import View
from .base import button, control_row, dropdown
from .stepper import Walkthrough


class SixPeople(Walkthrough):
    def __init__(self) -> None:
        people = height_weight()
        self._original = pd.concat([people.X, people.X_new], keys=["person", "new person"]).astype(
            float
        )
        self._everyone = self._original
        self._fits: LRUCache = LRUCache(200)
        self.folds = dropdown("Folds", [2, 3, 6], value=3)
        self.meta = dropdown("Meta-model", list(six_people.META_MODELS))
        self.person = dropdown(
            "Edit", [(f"{kind} {k}", (kind, k)) for kind, k in self._original.index]
        )
        self.height, self.weight = (
            w.FloatText(description=label, step=1, layout={"width": "112px"})
            for label in ("Height", "Weight")
        )
        self.reset = button("Reset", self._reset)
        self._shown = (3, "SVC")
        settings = control_row(
            self.folds, self.meta, self.person, self.height, self.weight, self.reset
        )
        super().__init__(self._story(self._everyone), settings)
        self._show_settings()
        self.on_change(self._show_settings, self.person)
        self.on_change(self._refit, self.folds, self.meta, self.height, self.weight)

    def _story(self, everyone: pd.DataFrame) -> Story:
        X, X_new = (everyone.loc[kind].rename_axis(kind) for kind in ("person", "new person"))
        stack = six_people.fit(
            X, self.folds.value, self.meta.value, Shelf(self._fits, X.to_numpy().tobytes())
        )
        view = View(stack, X_new, six_people.WORDS)
        return Story(view, six_people.LessonScript(view))

    def _show_settings(self) -> None:
        """Make the controls say what the picture shows."""
        with self.quietly():
            self.folds.value, self.meta.value = self._shown
            self.height.value, self.weight.value = self._everyone.loc[self.person.value]

    def _reset(self) -> None:
        self._everyone, self._shown = self._original, (3, "SVC")
        self._show_settings()
        self._refit()

    def _refit(self) -> None:
        everyone = self._everyone.copy()
        try:
            for feature, field in [("height", self.height), ("weight", self.weight)]:
                six_people.check_possible(feature, field.value)
                everyone.loc[self.person.value, feature] = field.value
            with warnings.catch_warnings(action="error", category=ConvergenceWarning):
                story = self._story(everyone)
        except ValueError as error:
            self.message.value = html.render("message", error=f"{error} Nothing was changed.")
            self._show_settings()
            return
        self._everyone, self._shown = everyone, (self.folds.value, self.meta.value)
        self.tell(story, self._same_place(story))

    def _same_place(self, story: Story) -> int:
        """The step of the new story that matches the one on screen."""
        index = self.step.value - 1
        step = self.story.steps[index]
        if step.kind != "fold":
            return index if index < 2 else index + len(story.steps) - len(self.story.steps)
        wanted = (step.about.name, min(step.about.fold.number, self.folds.value))
        fits = [(fit.name, fit.fold.number) for fit in story.view.stack.fits_]
        return 2 + fits.index(wanted)
