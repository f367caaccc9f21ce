"""From a plot in data units to pixels: ticks, paths, and labels that keep out of the way."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from contourpy import contour_generator

from ...language import _
from .marks import MARKS
from .plots import GRID, Line, Plot
from .text import shortened, spaced

SIZES = {"": (440, 262), "small": (300, 235), "flat": (440, 150), "square": (380, 300)}


def text_width(text: str, size: float = 12.5) -> float:
    wide = sum(letter in "mwMW…" or east_asian_width(letter) in "WF" for letter in text)
    return size * (wide + 0.58 * (len(text) - wide))


def fitted(names: list[str], pixels: float) -> list[str]:
    """Cut to about this width, but never so that two of them look alike."""
    letter = max((text_width(name) / len(name) for name in names if name), default=1)
    return shortened(names, int(pixels / letter))


def ticks(low: float, high: float) -> list[tuple[float, str]]:
    power = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(power * k for k in (1, 2, 5, 10) if (high - low) / (power * k) <= 6.5)
    values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    unit, letter = (1e6, "M") if step >= 1e6 else (1e3, "k") if step >= 5e3 else (1, "")
    return [(value, f"{value / unit:z.6g}{letter}".replace("-", "−")) for value in values]


class Canvas:
    """All that drawing.html draws. A `bare` one has no axes and no words."""

    def __init__(self, plot: Plot, size: tuple[int, int], bare: bool = False) -> None:
        self.plot = plot
        self.size = size
        width, height = size
        y_ticks = ticks(*plot.y) if plot.y_ticks is None else plot.y_ticks
        y_texts = fitted([text for y, text in y_ticks], width / 4)
        self._named = [line for line in plot.lines if line.label and plot.drag != "weight"]
        names = fitted([line.label for line in self._named], width / 4)
        left = max(map(text_width, y_texts), default=0) + 8
        left += 16 if plot.names[1] else 0
        right = width - 15 - max(map(text_width, names), default=0)
        bottom = height - (36 if plot.names[0] else 20)
        self.box = (0, 0, *size) if bare else (round(left), 6, round(right), bottom)
        self.left, self.top, self.right, self.bottom = self.box
        self.names = fitted(plot.names[:1], right - left) + fitted(plot.names[1:], bottom)
        x_ticks = ticks(*plot.x) if plot.x_ticks is None else plot.x_ticks
        x_texts = fitted([text for x, text in x_ticks], width / 2.4)
        self.x_ticks = list(zip([self.pixels(x, 0)[0] for x, text in x_ticks], x_texts))
        self.y_ticks = list(zip([self.pixels(0, y)[1] for y, text in y_ticks], y_texts))

        xs, ys = self.pixels(*np.array([(p.x, p.y) for p in plot.points]).reshape(-1, 2).T)
        placed = zip(xs.tolist(), ys.tolist(), plot.points)
        self.points = [(x, y, point) for x, y, point in placed if not math.isnan(x + y)]
        self._marks: dict[str, list] = defaultdict(list)  # by style, the places that hold ink
        for x, y, point in self.points:
            self._marks[point.role].append((x, y))
        self.lines = [(self._line(line), line) for line in plot.lines]
        self.areas: list[tuple[str, str]] = []
        self.edges: list[tuple[str, str]] = []
        for heights, style in plot.outlines:
            self._add_edges(heights, style)
        if plot.heights is not None and plot.classes:
            self._add_edges(plot.heights, "boundary")
            # Where a class wins, it is coloured, and more deeply where the model is surer.
            steps = [-1e-12, 0.4, 1.1, 2.2] if plot.sure else [-1e-12] * 2
            for k, lead in _leads(plot.heights).items():
                self._add_areas(lead, steps, f"class{k}")
        elif plot.heights is not None:
            self._add_areas(plot.heights, plot.levels, "level")

        self.texts: list[tuple[float, float, str, str]] = []
        if not bare:
            self._name_lines(names)
            self._name_marks()

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        x0, x1 = self.plot.x
        y0, y1 = self.plot.y
        across = self.left + (x - x0) / (x1 - x0) * (self.right - self.left)
        down = self.bottom - (y - y0) / (y1 - y0) * (self.bottom - self.top)
        return np.round(across, 1), np.round(np.clip(down, -1e4, 1e4), 1)

    def _path(self, pieces: Iterable[np.ndarray]) -> str:
        spans = np.ptp([self.plot.x, self.plot.y], axis=1)
        corners = (piece[_corners(piece / spans)] for piece in pieces)
        drawn = (np.column_stack(self.pixels(*piece.T)).tolist() for piece in corners)
        return "".join("M" + " ".join(f"{x:g},{y:g}" for x, y in piece) for piece in drawn)

    def _line(self, line: Line) -> str:
        if line.bars:
            zero = self.pixels(0, 0)[1]
            return "".join(f"M{x:g},{zero:g}V{y:g}" for x, y in zip(*self.pixels(line.x, line.y)))
        x = np.linspace(line.x[0], line.x[-1], 30)
        self._marks[line.style] += zip(*self.pixels(x, np.interp(x, line.x, line.y)))
        return self._path([np.column_stack([line.x, line.y])])

    def _contours(self, height: np.ndarray) -> Any:
        axes = np.linspace(*self.plot.x, GRID), np.linspace(*self.plot.y, GRID)
        heights = height.reshape(GRID, GRID)
        return contour_generator(*axes, heights, line_type="Separate", fill_type="OuterOffset")

    def _add_areas(self, height: np.ndarray, levels: list[float], style: str) -> None:
        contours = self._contours(height)
        for level in levels:
            shapes, offsets = contours.filled(level, np.inf)
            rings = [np.split(shape, ends[1:-1]) for shape, ends in zip(shapes, offsets)]
            self.areas.append((self._path(chain.from_iterable(rings)), style))

    def _add_edges(self, heights: np.ndarray, style: str) -> None:
        pieces = []
        for lead in list(_leads(heights).values())[:-1]:  # the last one's edges are the others'
            pieces += self._contours(lead).lines(0)
        if pieces:
            self.edges.append((self._path(pieces), style))
            self._marks[style] += zip(*self.pixels(*np.vstack(pieces)[::2].T))

    def _name_lines(self, names: list[str]) -> None:
        """In the margin, at their ends and clear of each other."""
        ends = [self.pixels(0, line.y[-1])[1] for line in self._named]
        y = self.top - 8
        for rank, k in enumerate(np.argsort(ends)):
            lowest = self.bottom - 14 * (len(ends) - 1 - rank)
            y = min(max(ends[k], y + 14), lowest)
            self.texts.append((self.right + 5, y, names[k], f"name sl-{self._named[k].style}"))

    def _name_marks(self) -> None:
        """There is no legend: points, classes and lines are named where they stand."""
        plot = self.plot
        for x, y, point in self.points:
            if point.label:
                self._write_beside(point.label, np.array([(x, y)]), "label")
        winners = {}
        if plot.heights is not None and plot.classes and not plot.live_map:
            winners = _leads(plot.heights)
        for k, name in enumerate(fitted(plot.classes, 120) if plot.y_ticks is None else []):
            style = f"class{k}"
            if k in winners:  # the surer third of its region, surest first
                spots = np.argsort(-winners[k], kind="stable")[: (winners[k] > 0).sum() // 3 + 1]
                places = np.column_stack(self.pixels(*plot.grid()[spots[spaced(len(spots), 60)]].T))
                side = _("{label} side", label=name)
                self._write(f"{side} ({MARKS[k]})", places, f"hue sl-{style}")
            elif self._marks[style]:
                # Its points that lie furthest from the middle are least likely to be among others.
                own = np.array(self._marks[style])
                middle = np.mean([(x, y) for x, y, point in self.points], axis=0)
                outward = (own - middle) @ (own.mean(axis=0) - middle)
                outer = own[np.argsort(-outward)[:20]]
                self._write_beside(f"{name} ({MARKS[k]})", outer, f"hue sl-{style}")
        for style, text in zip(plot.legend, fitted(list(plot.legend.values()), 150)):
            if self._marks[style]:
                own = np.array(self._marks[style])[spaced(len(self._marks[style]), 20)]
                self._write_beside(text, own, f"hue sl-{style}")

    def _write_beside(self, text: str, marks: np.ndarray, style: str) -> None:
        reach = 11 + text_width(text) / 2
        sides = [(reach, 0), (-reach, 0), (0, 17), (0, -17)]
        sides += [(a * (reach - 2), b * 13) for a in (1, -1) for b in (1, -1)]
        self._write(text, (marks[:, None] + sides).reshape(-1, 2), style)

    def _write(self, text: str, places: np.ndarray, style: str) -> None:
        """Put the text at the first of the places with enough room, or else the roomiest."""
        half = text_width(text) / 2
        places = places.clip((self.left + half, self.top + 8), (self.right - half, self.bottom - 8))
        x, y = places.T
        ink = np.array([(0, 0), *chain.from_iterable(self._marks.values())])
        gaps = np.hypot((abs(x - ink[:, :1]) - half).clip(0), y - ink[:, 1:]).min(axis=0)
        a, b = places[gaps.clip(0, 10).argmax()].round(1).tolist()
        self._marks["text"] += [(a + side * half, b + up) for side in (-1, 0, 1) for up in (-4, 4)]
        self.texts.append((a, b, text, style))


def _corners(line: np.ndarray) -> np.ndarray:
    """Marks the points that are not in the middle of a straight stretch. A bend in the last
    digits is none: those differ from one processor to the next."""
    steps = np.diff(line, axis=0)
    keep = np.ones(len(line), bool)
    straight = np.isclose(steps[1:, 0] * steps[:-1, 1], steps[1:, 1] * steps[:-1, 0], 1e-6, 1e-13)
    keep[1:-1] = ~straight | (abs(steps[1:]).max(axis=1) < 1e-9)
    return keep


def _leads(heights: np.ndarray) -> dict[int, np.ndarray]:
    """For each class that wins somewhere, how far it is ahead of the next."""
    winners = np.unique(heights.argmax(axis=1)).tolist()
    return {k: heights[:, k] - np.delete(heights, k, axis=1).max(axis=1) for k in winners}
