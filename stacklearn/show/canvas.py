"""From a plot in data units to pixels: ticks, paths, and labels that keep out of the way."""

import math
from collections.abc import Iterable
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import minimum_filter

from ..language import _
from ..story.plots import GRID, Plot
from ..story.text import short, spaced


def text_width(text: str, size: float = 12) -> float:
    return size * sum(1 if east_asian_width(letter) in "WF" else 0.56 for letter in text)


def fitted(text: str, pixels: float) -> str:
    return short(text, int(len(text) * pixels / (text_width(text) or 1)))


def ticks(low: float, high: float) -> list[tuple[float, str]]:
    power = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(power * k for k in (1, 2, 5, 10) if (high - low) / (power * k) <= 5.5)
    values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    unit, letter = (1e6, "M") if step >= 1e6 else (1e3, "k") if step >= 5e3 else (1, "")
    return [(value, f"{value / unit:z.6g}{letter}".replace("-", "−")) for value in values]


class Canvas:
    """All that plot.html draws."""

    def __init__(self, plot: Plot, size: tuple[int, int]) -> None:
        self.plot, self.size = plot, size
        lanes = [(k, fitted(name, 56)) for k, name in enumerate(plot.classes)]
        y_ticks = lanes if plot.lanes else ticks(*plot.y)
        left = round(22 + max(text_width(text) for value, text in y_ticks))
        self.box = self.left, self.top, self.right, self.bottom = left, 4, size[0] - 8, size[1] - 36
        self.names = [fitted(name, size[k] - 40) for k, name in enumerate(plot.names)]
        self.x_ticks = [(self.pixels(value, 0)[0], text) for value, text in ticks(*plot.x)]
        self.y_ticks = [(self.pixels(0, value)[1], text) for value, text in y_ticks]
        self.lines = [(self._path([np.column_stack([x, y])]), style) for x, y, style in plot.lines]
        self.areas: list[tuple[str, int | None]] = []
        self.texts: list[tuple[float, float, str, str]] = []
        places = self.pixels(*np.array([(p.x, p.y) for p in plot.points]).reshape(-1, 2).T)
        self.points = [
            (x, y, point) for x, y, point in zip(*(side.tolist() for side in places), plot.points)
            if not math.isnan(x + y)
        ]  # fmt: skip
        self._taken = [(x, y) for x, y, point in self.points]
        for x, y, point in self.points:
            if point.label:
                reach = 10 + text_width(point.label) / 2
                around = [(reach, 0), (-reach, 0), (0, 16), (0, -16)]
                around += [(a * (reach - 2), b * 12) for a in (1, -1) for b in (1, -1)]
                self._write(point.label, [(x + a, y + b) for a, b in around], 10, "")
        if plot.heights is not None and plot.classes:
            self._regions(plot.heights)
        elif plot.heights is not None:
            self.areas = [(self._above(plot.heights[:, 0], level), None) for level in plot.levels]

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        (x0, x1), (y0, y1) = self.plot.x, self.plot.y
        across = self.left + (x - x0) / (x1 - x0) * (self.right - self.left)
        down = self.bottom - (y - y0) / (y1 - y0) * (self.bottom - self.top)
        return np.round(across, 1), np.round(np.clip(down, -1e4, 1e4), 1)

    def _path(self, pieces: Iterable[np.ndarray]) -> str:
        drawn = (zip(*(side.tolist() for side in self.pixels(*piece.T))) for piece in pieces)
        return "".join("M" + " ".join(f"{x:g},{y:g}" for x, y in piece) for piece in drawn)

    def _write(
        self, text: str, places: list[tuple[float, float]], enough: float, style: str
    ) -> None:
        """Put the text at the first of the places with enough room, or else the roomiest."""
        half, (x, y), taken = text_width(text) / 2, np.array(places).T, np.array(self._taken)
        gaps = np.hypot((abs(x - taken[:, :1]) - half).clip(0), y - taken[:, 1:]).min(axis=0)
        inside = (x - half >= self.left) & (x + half <= self.right)
        inside &= (y >= self.top + 6) & (y <= self.bottom - 6)
        a, b = places[int(np.argmax(gaps.clip(0, enough) + 100 * inside))]
        self._taken += [(a + side * half, b) for side in (-0.8, 0, 0.8)]
        self.texts.append((round(a, 1), round(b, 1), text, style))

    def _contours(self, height: np.ndarray) -> Any:
        axes = np.linspace(*self.plot.x, GRID), np.linspace(*self.plot.y, GRID)
        return contour_generator(
            *axes, height.reshape(GRID, GRID), line_type="Separate", fill_type="OuterOffset"
        )

    def _above(self, height: np.ndarray, level: float) -> str:
        shapes, offsets = self._contours(height).filled(level, np.inf)
        return self._path(
            ring for s, ends in zip(shapes, offsets) for ring in np.split(s, ends[1:-1])
        )

    def _regions(self, heights: np.ndarray) -> None:
        """Shade and name where each class wins."""
        winners, (x, y) = heights.argmax(axis=1), self.pixels(*self.plot.grid().T)
        for k in np.unique(winners).tolist():
            lead = heights[:, k] - np.delete(heights, k, axis=1).max(axis=1)
            self.areas.append((self._above(lead, -1e-12), k))
            if k < winners.max():
                self.lines.append((self._path(self._contours(lead).lines(0)), "boundary"))
            # A name sits where it covers only its own region, if there is such a place.
            text = _("{label} side", label=fitted(self.plot.classes[k], 90))
            cells = int(text_width(text) / 2 / (self.right - self.left) * GRID) + 1
            own = (winners == k).reshape(GRID, GRID)
            clear = minimum_filter(own, (5, 2 * cells + 1), mode="constant").ravel()
            if len(spots := np.flatnonzero(clear)):
                spots = spots[np.argsort(-lead[spots], kind="stable")][spaced(len(spots), 24)]
                self._write(text, list(zip(x[spots].tolist(), y[spots].tolist())), 30, "region")
