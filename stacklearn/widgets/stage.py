"""The one component that shows pictures, live and in saved pages. Its script is in static/."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import traitlets
from anywidget import AnyWidget
from IPython.display import display

from ..checks.choices import checked_path
from ..language import _, current, paragraph, refusal
from .common import html

STATIC = Path(__file__).with_name("static")


def script(*modules: Path) -> str:
    """ES modules as one text, without their imports: anywidget and a saved page each take one."""
    return re.sub(r"(?m)^import [^;]*;\n", "", "".join(path.read_text("utf-8") for path in modules))


SCRIPT = script(*sorted(STATIC.glob("*.js")))


class Stage(AnyWidget):
    """Shows `frames`, which holds HTML by step, under the HTML of the `controls`."""

    DATA: list[str] = []  # the attributes that hold rows

    _esm = SCRIPT
    _css = html.style()
    controls = traitlets.Unicode().tag(sync=True)
    frames = traitlets.Dict().tag(sync=True)
    count = traitlets.Int(1).tag(sync=True)
    message = traitlets.Unicode().tag(sync=True)
    waiting = traitlets.Unicode().tag(sync=True)
    language = traitlets.Unicode().tag(sync=True)
    answered = traitlets.Int().tag(sync=True)  # how many of the browser's requests
    # The browser changes these. An echo of an old value would undo a newer key press.
    step = traitlets.Int(1).tag(sync=True, echo_update=False)
    showing: Any = traitlets.List().tag(sync=True, echo_update=False)  # parts that are switched on
    dragged_weights: Any = traitlets.List().tag(sync=True, echo_update=False)
    active_weight = traitlets.Int(0).tag(sync=True, echo_update=False)  # the one dragged last
    star = traitlets.List([0.5, 0.5]).tag(sync=True, echo_update=False)  # where the new row is

    def __init__(self) -> None:
        waiting = _(
            "Waiting for Python. If it is not busy, it has stopped or was restarted: run the "
            "notebook’s cells again, from the first one down to this one."
        )
        super().__init__(language=current(), waiting=waiting)
        self.on_msg(lambda widget, request, buffers: self.do(**request))

    @traitlets.validate("step")
    def _one_of_the_steps(self, proposal: Any) -> int:
        if not 1 <= proposal.value <= self.count:
            raise refusal("The steps go from 1 to {last}.", last=self.count)
        return proposal.value

    def actions(self) -> dict[str, Callable[[Any, Any], None]]:
        """A control with data-do="name" calls that function, with its value and data-about."""
        return {}

    def do(self, action: str = "", value: Any = None, about: Any = None, **changes: Any) -> None:
        """Answer the browser. `changes` are the traits that it has changed by itself."""
        if changes.get("step", 1) > self.count:  # an earlier request has shortened the story
            del changes["step"]
        with self.hold_sync():  # in one message, since TCP can hold back a second one for 40 ms
            self.answered += 1
            self.set_state(changes)
            if not action:
                return
            self.message = ""
            try:
                self.actions()[action](value, about)
            except (Exception, KeyboardInterrupt) as error:  # JupyterLab would hide it in a log
                self.message = paragraph(str(error), _("Nothing was changed."))
        if action != "move":  # while a point is dragged, only what is in view is drawn
            self.fill()

    def fill(self) -> None:
        """Send the frames that are not in view, so that the browser needs no kernel for them."""

    def still(self) -> str:
        """A widget is dead in a saved notebook, so this picture stands in until it runs."""
        raise NotImplementedError

    def _ipython_display_(self, **options: Any) -> None:
        still = html.render("stand_in", still=self.still())
        display({"text/html": still, "text/plain": _("A picture of the stack.")}, raw=True)
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        # The still picture says how to start the widget, so its own text stays empty.
        display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)
        self.fill()

    def __repr__(self) -> str:
        return _("(Run this cell in a notebook to use the controls.)")

    def close(self) -> None:
        """Close it, and let go of its data."""
        super().close()
        self.layout.close()
        for name in self.DATA:
            setattr(self, name, None)

    def saved(self, frames: list[str], controls: str) -> dict[str, Any]:
        """The traits with which a page that has no Python opens."""
        state = self.get_state(["language", *self.trait_names(echo_update=False)])
        return state | {"controls": controls, "count": len(frames), "message": "", "waiting": ""}

    def save(self, path: str | Path, title: str, frames: list[str], controls: str = "") -> Path:
        """Write one page that needs no kernel and no network."""
        path = checked_path(path, ".html", ".htm")
        state = self.saved(frames, controls)
        page = html.render("page", title=title, frames=frames, state=state, script=SCRIPT)
        path.write_text(page, encoding="utf-8")
        return path
