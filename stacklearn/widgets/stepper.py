"""The step-through widget."""

from functools import lru_cache, partial
from pathlib import Path

import ipywidgets as w

from ..engine.stack import Stack
from ..show import html
from ..story.frames import Story
from ..story.view import WINDOW
from .base import Card, button, control_row, number_with_slider, styled


class Walkthrough(Card):
    """Steps through a story. `step.value` is the step on screen, counted from 1."""

    def __init__(self, story: Story, *settings: w.DOMWidget) -> None:
        self.stages, self.message, self.picture = w.HTML(), w.HTML(), w.HTML()
        self.step, step_slider = number_with_slider("Step", 1, 1)
        self.count = styled(w.Label(), "sl-count")
        self.back = button("Back", partial(self._move, -1))
        self.next = styled(button("Next", partial(self._move, 1)), "sl-main")
        self.play = button("Play", self._play)
        # The stock player has only icons, so it stays out of sight and just keeps the time.
        self.timer = styled(w.Play(interval=html.PLAY_MS, repeat=True), "sl-hidden")
        self.timer.observe(self._tick, "value")
        self.timer.observe(self._label_play, "playing")
        self.first_row, row_slider = number_with_slider(
            "Table starts at position", 0, max(story.view.n - WINDOW, 0)
        )
        self.follow = w.Checkbox(
            True, description="Let each step choose", indent=False, layout={"width": "auto"}
        )
        super().__init__(
            self.stages,
            control_row(
                self.back, self.next, self.play, step_slider, self.step, self.count, self.timer
            ),
            *[control_row(self.first_row, row_slider, self.follow)] * (story.view.n > WINDOW),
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
            self.step.max, self.count.value = len(story.steps), f"of {len(story.steps)}"
            self.step.value = index + 1
        self._draw()

    def _move(self, by: int) -> None:
        self.timer.playing = False
        self.step.value += by

    def _play(self) -> None:
        if not self.timer.playing and self.step.value == self.step.max:
            self.step.value = 1
        self.timer.playing = not self.timer.playing

    def _tick(self, _: object) -> None:
        if self.timer.playing:
            self.step.value += 1
            self.timer.playing = self.step.value < self.step.max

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
