"""The outline of each class's mark, as a piece of an SVG path that starts at its centre."""

from functools import cache

import numpy as np

# (corners, turn in degrees, how far every second corner is pulled in)
POLYGONS = {
    "▲": (3, 0, 1), "■": (4, 45, 1), "◆": (4, 0, 1), "▼": (3, 180, 1), "★": (10, 0, 0.45),
    "✚": (8, 0, 0.35), "✖": (8, 45, 0.35), "◀": (3, 270, 1), "▶": (3, 90, 1),
}  # fmt: skip


@cache
def shape(mark: str, small: bool) -> str:
    r = 3 if small else 6
    if mark not in POLYGONS:
        return f"m-{r},0a{r},{r} 0 1 0 {2 * r},0a{r},{r} 0 1 0-{2 * r},0"
    corners, turn, pull = POLYGONS[mark]
    angles = np.radians(turn + np.arange(corners) * 360 / corners)
    reach = r * 1.35 * np.resize([1, pull], corners)
    moves = np.diff([reach * np.sin(angles), -reach * np.cos(angles)], prepend=0).T
    return "m" + " ".join(f"{x:z.1f},{y:z.1f}" for x, y in moves) + "z"
