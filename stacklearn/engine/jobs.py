"""Running many fits: in parallel, with a progress bar, and never the same one twice."""

from collections.abc import Callable, Iterable, MutableMapping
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

# Finished fits by (model name, training rows). A store serves one X and y and one set of models.
Store: TypeAlias = MutableMapping[tuple[str, bytes], Fit]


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
        if key in store:
            done[key] = store[key]
        elif key not in jobs:
            jobs[key] = partial(fit_fold, model, X, y, fold, name=name, **options)
    fresh = dict(zip(jobs, run(list(jobs.values()), n_jobs))) if jobs else {}
    store.update(fresh)
    done.update(fresh)
    return Fits(done[name, fold.key].reused_for(fold, X) for name, _, fold in pairs)
