"""What the two widgets share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as w
from IPython.display import display

from ..show import html


def styled(widget: w.DOMWidget, css_class: str) -> Any:
    widget.add_class(css_class)
    return widget


def control_row(*controls: w.DOMWidget) -> w.HBox:
    return styled(w.HBox(controls), "sl-controls")


def button(label: str, action: Callable[[], None]) -> w.Button:
    made = w.Button(description=label)
    made.on_click(lambda _: action())
    return made


def dropdown(label: str, options: Any, **settings: Any) -> w.Dropdown:
    return w.Dropdown(description=label, options=options, layout={"width": "auto"}, **settings)


def number_with_slider(label: str, low: int, high: int) -> tuple[w.BoundedIntText, w.IntSlider]:
    """The stock slider cannot be given a name for screen readers. So it serves the pointer only
    (see controls.css), and the named box beside it serves the keyboard."""
    box = styled(w.BoundedIntText(low, low, high, description=label), "sl-number")
    slider = w.IntSlider(low, low, high, readout=False, layout={"flex": "1 1 140px"})
    w.dlink((box, "max"), (slider, "max"))
    w.link((box, "value"), (slider, "value"))
    return box, slider


class Card(w.VBox):
    """A box that carries the stylesheet, and leaves a still picture in the saved notebook."""

    _quiet = False

    def __init__(self, *parts: w.DOMWidget) -> None:
        super().__init__([styled(w.HTML(html.style()), "sl-hidden"), *parts])
        self.add_class("sl")

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Move controls without that counting as the learner's choice."""
        before, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = before

    def on_change(self, action: Callable[[], None], *controls: w.DOMWidget) -> None:
        for control in controls:
            control.observe(lambda _: None if self._quiet else action(), "value")

    def still(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "(Run this cell in JupyterLab to use the controls.)"

    def _ipython_display_(self) -> None:
        # A widget is dead in a saved notebook. While it lives, its CSS hides the still picture.
        display({"text/html": self.still(), "text/plain": "A picture of the stack."}, raw=True)
        display(self._repr_mimebundle_(), raw=True)
