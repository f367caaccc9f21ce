"""One worksheet's numbers, and how they are drawn.

Teachers mark weeks after printing, so a seed must give the same sheets for ever. Change nothing
here that alters which numbers are drawn or kept. Of `Random`, only `random()` is promised stable.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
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
        """What the mean and the nearest neighbour predict at `x`, when trained on `rows`."""
        distances = [abs(self.x[row] - x) for row in rows]
        nearest = rows[distances.index(min(distances))]
        return sum([self.y[row] for row in rows]) / len(rows), self.y[nearest]

    def matrix(self) -> tuple[tuple[float, float], ...]:
        return tuple([self.by_pencil(TRAIN[fold], x) for fold, x in zip(FOLDS, self.x)])

    def key(self) -> dict[str, float]:
        """The answer to each blank."""
        matrix = self.matrix()
        means, nears = zip(*matrix)
        errors = {weight: error(weight, matrix, self.y) for weight in WEIGHTS.values()}
        best = min(errors, key=errors.__getitem__)
        new = self.by_pencil(ROWS, self.new_x)
        answers = [*means, *nears, *errors.values(), best, *new, mixed(best, *new)]
        return dict(zip(BLANKS, map(float, answers)))

    def without_refit(self) -> list[tuple[float, float]]:
        """What each fold's copies predict for the new row, and lastly the mean of the three."""
        predictions = [self.by_pencil(rows, self.new_x) for rows in TRAIN.values()]
        means, nears = zip(*predictions)
        return [*predictions, (sum(means) / 3, sum(nears) / 3)]

    def has_tie(self, rows: Sequence[int], x: int) -> bool:
        distances = [abs(self.x[row] - x) for row in rows]
        return distances.count(min(distances)) > 1


def mixed(weight: float, mean: float, near: float) -> float:
    return weight * mean + (1 - weight) * near


def error(
    weight: float, matrix: Sequence[Sequence[float]], y: Sequence[int], power: int = 1
) -> float:
    return sum([abs(mixed(weight, a, b) - truth) ** power for (a, b), truth in zip(matrix, y)])


def draw(seed: int) -> Iterator[Sheet]:
    """Good sheets without end, no two with the same matrix."""
    stream = Random(seed)
    seen = set()
    # A mean of four rows can be whole in every fold only if the folds' sums agree modulo 4.
    pairs = list(permutations(range(1, 21), 2))
    kinds = [[pair for pair in pairs if sum(pair) % 4 == rest] for rest in (0, 2)]
    while True:
        kind = kinds[int(stream.random() * 2)]
        y = sum(_pick(stream, kind, 3), ())
        if sum(y) % 6 or len(set(y)) < 6 or not _has_good_means(y):
            continue
        for _attempt in range(10):
            x = tuple(_pick(stream, range(1, 16), 6))
            matrix = _winning_matrix(Sheet(x, y, 0))
            if not matrix or matrix in seen:
                continue
            others = [new_x for new_x in range(1, 16) if new_x not in x]
            sheets = (Sheet(x, y, new_x) for new_x in _pick(stream, others, len(others)))
            if sheet := next(filter(_has_good_new_row, sheets), None):
                seen.add(matrix)
                yield sheet
                break


def _pick(stream: Random, items: Sequence, count: int) -> list:
    left = list(items)
    return [left.pop(int(stream.random() * len(left))) for _each in range(count)]


def _has_good_means(y: tuple[int, ...]) -> bool:
    """The four copies' means are whole and all differ, so an answer shows which copy gave it."""
    means = {sum(y[row] for row in rows) / len(rows) for rows in (ROWS, *TRAIN.values())}
    return len(means) == 4 and all(mean.is_integer() for mean in means)


def _winning_matrix(sheet: Sheet) -> tuple | None:
    """The matrix, if it has no ties and the mix wins clearly, and by squared error too."""
    for fold, x in zip(FOLDS, sheet.x):
        if sheet.has_tie(TRAIN[fold], x):
            return None
    matrix = sheet.matrix()
    mean, near, mix = [error(weight, matrix, sheet.y) for weight in WEIGHTS.values()]
    if mean == near or 10 * mix > 9 * min(mean, near) or (mean + near) / 2 - mix <= 1:
        return None
    mean, near, mix = (error(weight, matrix, sheet.y, power=2) for weight in WEIGHTS.values())
    return matrix if mix < min(mean, near) else None


def _has_good_new_row(sheet: Sheet) -> bool:
    """There are no ties, the models disagree, and no slip of 1 looks like a forgotten refit."""
    if any(sheet.has_tie(rows, sheet.new_x) for rows in (ROWS, *TRAIN.values())):
        return False
    mean, near = sheet.by_pencil(ROWS, sheet.new_x)
    return mean != near and all(abs(a - mean) + abs(b - near) > 1 for a, b in sheet.without_refit())
