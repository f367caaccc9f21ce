"""One worksheet's numbers, and how they are drawn.

Teachers mark weeks after printing, so a seed must give the same sheets for ever. Change nothing
here that alters which numbers are drawn or kept. Of `Random`, only `random()` is promised stable.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

ROWS = range(6)
FOLDS = (1, 1, 2, 2, 3, 3)
TRAIN = {fold: [row for row in ROWS if FOLDS[row] != fold] for fold in (1, 2, 3)}
MEANS, NEARS = ([f"{model}_{row + 1}" for row in ROWS] for model in ("mean", "near"))
WEIGHTS = {"error_mean": 1.0, "error_near": 0.0, "error_mix": 0.5}  # the weight of the mean
BLANKS = [*MEANS, *NEARS, *WEIGHTS, "best_weight", "new_mean", "new_near", "new_stack"]


@dataclass(frozen=True)
class Sheet:
    x: tuple[int, ...]
    y: tuple[int, ...]
    new_x: int

    def by_pencil(self, rows: Sequence[int], x: int) -> tuple[float, float]:
        """What the mean and the nearest neighbour say about `x`, when trained on `rows`."""
        nearest = min(rows, key=lambda row: abs(self.x[row] - x))
        return sum(self.y[row] for row in rows) / len(rows), self.y[nearest]

    def without_refit(self) -> list[tuple[float, float]]:
        """What each fold's copies say about the new row, and lastly the mean of the three."""
        said = [self.by_pencil(rows, self.new_x) for rows in TRAIN.values()]
        means, nears = zip(*said)
        return [*said, (sum(means) / 3, sum(nears) / 3)]

    def has_tie(self, rows: Sequence[int], x: int) -> bool:
        first, second, *_further = sorted(abs(self.x[row] - x) for row in rows)
        return first == second


def mixed(weight: float, mean: float, near: float) -> float:
    return weight * mean + (1 - weight) * near


def error(
    weight: float, matrix: Sequence[Sequence[float]], y: Sequence[int], power: int = 1
) -> float:
    return sum(abs(mixed(weight, *said) - truth) ** power for said, truth in zip(matrix, y))


def draw(seed: int) -> Iterator[Sheet]:
    """Good sheets without end, no two with the same y."""
    stream, seen = Random(seed), set()
    while True:
        y = _different(stream, 6, 20)
        if y in seen or not _has_good_means(y):
            continue
        for _attempt in range(20):
            *x, new_x = _different(stream, 7, 15)
            if _is_good(sheet := Sheet(tuple(x), y, new_x)):
                seen.add(y)
                yield sheet
                break


def _different(stream: Random, count: int, most: int) -> tuple[int, ...]:
    left = list(range(1, most + 1))
    return tuple([left.pop(int(stream.random() * n)) for n in range(most, most - count, -1)])


def _has_good_means(y: tuple[int, ...]) -> bool:
    """The four copies' means are whole and all differ, so an answer shows which copy gave it."""
    if sum(y) % 6:
        return False
    means = {sum(y[row] for row in rows) / len(rows) for rows in (ROWS, *TRAIN.values())}
    return len(means) == 4 and all(mean.is_integer() for mean in means)


def _is_good(sheet: Sheet) -> bool:
    """No ties; the mix wins, by squared error too; no slip of 1 looks like a classic mistake."""
    asked = [(TRAIN[fold], x) for fold, x in zip(FOLDS, sheet.x)]
    on_new = [(rows, sheet.new_x) for rows in (ROWS, *TRAIN.values())]
    if any(sheet.has_tie(*each) for each in asked + on_new):
        return False
    matrix = [sheet.by_pencil(*each) for each in asked]
    mean, mix, near = (error(weight, matrix, sheet.y) for weight in (1, 0.5, 0))
    if mean == near or 10 * mix > 9 * min(mean, near) or (mean + near) / 2 - mix <= 1:
        return False
    mean, mix, near = (error(weight, matrix, sheet.y, power=2) for weight in (1, 0.5, 0))
    new_mean, new_near = sheet.by_pencil(ROWS, sheet.new_x)
    gaps = [abs(a - new_mean) + abs(b - new_near) for a, b in sheet.without_refit()]
    return mix < min(mean, near) and new_mean != new_near and min(gaps) > 1
