"""A small plot as plain data: axes, points, lines and shaded regions, in pixels."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import minimum_filter

from .text import Panel, short, spaced

SIZE = (370, 240)
GRID = 48  # a model is asked about GRID x GRID places to find its regions
RING = "○"  # a row whose label is hidden
MARKS = "●▲■◆▼★✚✖◀▶"  # one for each class, because colour is kept for train and predict


def padded(values: np.ndarray) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = (
        (high - low) * (0.2 if len(values) < 20 else 0.08)
        if high - low > abs(high) * 1e-9
        else abs(high) * 0.1 or 1
    )
    return low - margin, high + margin


def ticks(low: float, high: float) -> list[tuple[float, str]]:
    power = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(power * k for k in (1, 2, 5, 10) if (high - low) / (power * k) <= 5.5)
    values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    unit, letter = (1e6, "M") if step >= 1e6 else (1e3, "k") if step >= 5e3 else (1, "")
    return [(value, f"{value / unit:z.6g}{letter}".replace("-", "−")) for value in values]


class Canvas:
    def __init__(
        self,
        title: str,
        names: Sequence[str],
        x: tuple[float, float],
        y: tuple[float, float],
        size: tuple[int, int] = SIZE,
        y_ticks: list[tuple[float, str]] | None = None,
    ) -> None:
        self.x, self.y = x, y
        self.left, self.right, self.top, self.bottom = (
            74 if y_ticks else 50,
            size[0] - 6,
            4,
            size[1] - 36,
        )
        self._taken: list[tuple[float, float]] = []
        self.panel: Panel = {
            "kind": "plot",
            "title": title,
            "names": [short(name, size[k] // 8) for k, name in enumerate(names)],
            "size": size,
            "box": (self.left, self.top, self.right, self.bottom),
            "x_ticks": [(self.pixels(value, y[0])[0], text) for value, text in ticks(*x)],
            "y_ticks": [
                (self.pixels(x[0], value)[1], text) for value, text in y_ticks or ticks(*y)
            ],
            **{layer: [] for layer in ("areas", "lines", "texts", "legend")},
            "points": {},
        }

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        across = self.left + (x - self.x[0]) / (self.x[1] - self.x[0]) * (self.right - self.left)
        down = self.bottom - (y - self.y[0]) / (self.y[1] - self.y[0]) * (self.bottom - self.top)
        return np.round(across, 1), np.round(np.clip(down, -1e4, 1e4), 1)

    def _path(self, pieces: Iterable[np.ndarray]) -> str:
        drawn = (zip(*(side.tolist() for side in self.pixels(*piece.T))) for piece in pieces)
        return "".join("M" + " ".join(f"{x:g},{y:g}" for x, y in piece) for piece in drawn)

    def line(self, x: Any, y: Any, style: str) -> None:
        self.panel["lines"].append((self._path([np.column_stack([x, y])]), style))

    def points(
        self,
        xy: np.ndarray,
        marks: Iterable[str],
        styles: Iterable[str],
        labels: Sequence[str] = (),
    ) -> None:
        """Add all points in one call, so that their labels can keep out of each other's way."""
        places = list(zip(*(side.tolist() for side in self.pixels(*xy.T))))
        self.panel["small"] = not labels
        self._taken += [place for place in places if not math.isnan(sum(place))]
        for k, (place, mark, style) in enumerate(zip(places, marks, styles)):
            if math.isnan(sum(place)):
                continue
            self.panel["points"].setdefault((mark, style), []).append(place)
            if labels:
                x, y, reach = *place, 9 + 3.5 * len(labels[k])
                sides = [(x + reach, y), (x - reach, y), (x, y + 15), (x, y - 15)]
                self._write(labels[k], sides, "")

    def _write(self, text: str, places: list[tuple[float, float]], style: str) -> None:
        """Put the text at whichever place has the most room."""
        half = 3.3 * len(text)

        def room(place: tuple[float, float]) -> float:
            x, y = place
            inside = (
                self.left + half <= x <= self.right - half and self.top + 6 <= y <= self.bottom - 6
            )
            gaps = (math.hypot(max(abs(x - a) - half, 0), y - b) for a, b in self._taken)
            return min(min(gaps, default=9), 9 if not style else 40) - 100 * (not inside)

        x, y = max(places, key=room)
        self._taken += [(x - half / 2, y), (x + half / 2, y)]
        self.panel["texts"].append((round(x, 1), round(y, 1), text, style))

    def grid(self) -> np.ndarray:
        """The places to ask a model about, a row for each."""
        across, down = np.meshgrid(np.linspace(*self.x, GRID), np.linspace(*self.y, GRID))
        return np.column_stack([across.ravel(), down.ravel()])

    def _contours(self, height: np.ndarray) -> Any:
        axes = np.linspace(*self.x, GRID), np.linspace(*self.y, GRID)
        return contour_generator(
            *axes, height.reshape(GRID, GRID), line_type="Separate", fill_type="OuterOffset"
        )

    def shade(self, height: np.ndarray, above: float, opacity: float) -> None:
        shapes, offsets = self._contours(height).filled(above, np.inf)
        rings = [
            ring for shape, ends in zip(shapes, offsets) for ring in np.split(shape, ends[1:-1])
        ]
        self.panel["areas"].append((self._path(rings), round(opacity, 2)))

    def regions(self, scores: np.ndarray, names: list[str]) -> bool:
        """Shade and name where each class wins on the grid. Returns whether there is a boundary."""
        winners, (x, y) = scores.argmax(axis=1), self.pixels(*self.grid().T)
        for k, name in enumerate(names):
            if not (winners == k).any():
                continue
            lead = scores[:, k] - np.delete(scores, k, axis=1).max(axis=1)
            if k < len(names) - 1:
                self.shade(lead, 0, 0.12 if len(names) == 2 else 0.22 * (1 - k / (len(names) - 1)))
                self.panel["lines"].append((self._path(self._contours(lead).lines(0)), "boundary"))
            # A name sits where it covers only its own region, if there is such a place.
            text = f"{short(name, 14)} side"
            cells = int(3.3 * len(text) / (self.right - self.left) * GRID) + 1
            own = (winners == k).reshape(GRID, GRID)
            clear = minimum_filter(own, (5, 2 * cells + 1), mode="constant").ravel()
            spots = np.flatnonzero(clear if clear.any() else own)
            spots = spots[np.argsort(-lead[spots], kind="stable")][spaced(len(spots), 16)]
            self._write(text, list(zip(x[spots].tolist(), y[spots].tolist())), "region")
        return len(set(winners.tolist())) > 1
