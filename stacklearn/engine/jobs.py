"""Running many fits: in parallel, with a progress bar, and never the same one twice."""

from collections.abc import Callable, Hashable, Iterable, MutableMapping
from functools import partial
from typing import TypeAlias, TypeVar

from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from .folds import Fold
from .records import Fit, Fits
from .rows import Data, Model

QUIET_SECONDS = 3
Result = TypeVar("Result")

Key: TypeAlias = tuple[str, bytes]  # (model name, training rows)


class Shelf:
    """The part of a larger cache that belongs to one X and y, as a Store."""

    def __init__(self, cache: MutableMapping, data: Hashable) -> None:
        self.cache, self.data = cache, data

    def get(self, key: Key) -> Fit | None:
        return self.cache.get((self.data, key))

    def update(self, fits: dict[Key, Fit]) -> None:
        self.cache.update({(self.data, key): fit for key, fit in fits.items()})


# Finished fits. A store serves one X and y and one set of models.
Store: TypeAlias = dict[Key, Fit] | Shelf


def run(jobs: list[Callable[[], Result]], n_jobs: int | None) -> list[Result]:
    """One flat list of jobs, so that any joblib back end can spread them."""
    results: Iterable[Result]
    if effective_n_jobs(n_jobs) == 1:
        results = (job() for job in jobs)
    else:
        streams = getattr(get_active_backend()[0], "supports_return_generator", False)
        parallel = Parallel(n_jobs, return_as="generator" if streams else "list")
        results = parallel(delayed(job)() for job in jobs)
    return list(tqdm(results, "Fitting", len(jobs), unit="fit", delay=QUIET_SECONDS, leave=False))


def fit_all(
    fit_fold: Callable[..., Fit],
    pairs: list[tuple[str, Model, Fold]],
    X: Data,
    y: Data,
    n_jobs: int | None = None,
    store: Store | None = None,
    **options: object,
) -> Fits:
    """`fit_fold` for each (name, model, fold) whose training has not been done already."""
    store = {} if store is None else store
    done, jobs = {}, {}
    for name, model, fold in pairs:
        key = (name, fold.key)
        if fit := store.get(key):
            done[key] = fit
        elif key not in jobs:
            jobs[key] = partial(fit_fold, model, X, y, fold, name=name, **options)
    fresh = dict(zip(jobs, run(list(jobs.values()), n_jobs))) if jobs else {}
    store.update(fresh)
    done.update(fresh)
    return Fits(done[name, fold.key].reused_for(fold, X) for name, _, fold in pairs)
