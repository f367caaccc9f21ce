"""The step-through widget."""

from functools import lru_cache, partial
from pathlib import Path

import ipywidgets as w

from ..engine.stack import Stack
from ..show import html
from ..story.frames import Story
from ..story.view import WINDOW
from .base import Card, button, control_row, styled


class Walkthrough(Card):
    """Steps through a story. `step.value` is the step on screen, counted from 1."""

    def __init__(self, story: Story, *settings: w.DOMWidget) -> None:
        self.stages, self.message, self.picture = w.HTML(), w.HTML(), w.HTML()
        self.step = w.IntSlider(
            1, 1, 1, description="Step", readout=False, layout={"flex": "1 1 140px"}
        )
        self.count = styled(w.Label(), "sl-count")
        self.back = button("Back", partial(self._move, -1))
        self.next = styled(button("Next", partial(self._move, 1)), "sl-main")
        self.play = button("Play", self._play)
        # The stock player has only icons, so it stays out of sight and just keeps the time.
        self.timer = styled(w.Play(1, 1, 1, interval=html.PLAY_MS), "sl-hidden")
        w.link((self.step, "value"), (self.timer, "value"))
        self.timer.observe(self._label_play, "playing")
        self.first_row = w.IntSlider(
            description="Rows from position",
            max=max(story.view.n - WINDOW, 0),
            layout={"flex": "1 1 260px"},
        )
        self.follow = w.Checkbox(
            True, description="Follow the fold", indent=False, layout={"width": "auto"}
        )
        super().__init__(
            self.stages,
            control_row(self.back, self.next, self.play, self.step, self.count, self.timer),
            *[control_row(self.first_row, self.follow)] * (story.view.n > WINDOW),
            *settings,
            self.message,
            self.picture,
        )
        self.on_change(self._draw, self.step, self.follow)
        self.on_change(self._move_window, self.first_row)
        self.tell(story)

    @property
    def stack(self) -> Stack:
        """The fitted stack on screen."""
        return self.story.view.stack

    def tell(self, story: Story, index: int = 0) -> None:
        self.story, self._frame = story, lru_cache(64)(partial(html.frame, story))
        with self.quietly():
            self.timer.max = self.step.max = len(story.steps)
            self.step.value = index + 1
        self._draw()

    def _move(self, by: int) -> None:
        self.timer.playing = False
        self.step.value += by

    def _play(self) -> None:
        if not self.timer.playing and self.step.value == self.step.max:
            self.step.value = 1
        self.timer.playing = not self.timer.playing

    def _label_play(self, _: object) -> None:
        self.play.description = "Pause" if self.timer.playing else "Play"

    def _move_window(self) -> None:
        with self.quietly():
            self.follow.value = False
        self._draw()

    def _draw(self) -> None:
        index = self.step.value - 1
        start = self.story.start_for(index) if self.follow.value else self.first_row.value
        try:
            self.picture.value, self.message.value = self._frame(index, start), ""
        except Exception as error:  # JupyterLab would show only a badge in its status bar
            self.message.value = html.render("message", error=f"This step cannot be drawn: {error}")
        self.stages.value = html.stages(self.story, index)
        self.count.value = f"step {index + 1} of {self.step.max}"
        with self.quietly():
            self.first_row.value = start

    def still(self) -> str:
        return html.still(self.story)

    def to_html(self, path: str | Path) -> Path:
        """Save the walkthrough as one page that works in any browser, with no Python."""
        start = None if self.follow.value else self.first_row.value
        pages = [
            html.stages(self.story, k) + html.frame(self.story, k, start)
            for k in range(self.step.max)
        ]
        return html.save_page(path, "Stacking, step by step", pages)
