"""Running many fits: in parallel, with a progress bar, and never the same one twice."""

import sys
from collections.abc import Callable, Hashable, Iterable, MutableMapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn.frozen import FrozenEstimator
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from ..language import _
from .records import Fit, Fits

QUIET_SECONDS = 3

# Finished work, for one X and y and one set of models. A fit's key is (name, training rows).
Memory: TypeAlias = dict[Hashable, Any]


def once(memory: MutableMapping, key: Hashable, work: Callable[[], Any]) -> Any:
    """A slow result, worked out the first time that it is asked for."""
    if key not in memory:
        memory[key] = work()
    return memory[key]


def run(jobs: list[partial[Fit]], n_jobs: int | None, memory: Memory | None) -> Fits:
    """Each job is `fit_fold(model, X, y, fold, name=...)`, waiting to be called."""
    memory = {} if memory is None else memory
    keys = [(job.keywords["name"], job.args[-1].key) for job in jobs]
    new = {key: job for key, job in zip(keys, jobs) if key not in memory}
    memory.update(zip(new, _spread(list(new.values()), n_jobs)))
    return Fits(_reuse(memory[key], job) for key, job in zip(keys, jobs))


def _spread(jobs: list[partial[Fit]], n_jobs: int | None) -> list[Fit]:
    """One flat list of jobs, so that any joblib back end can share them out."""
    fits: Iterable[Fit] = (job() for job in jobs)
    if jobs and effective_n_jobs(n_jobs) > 1:
        streams = getattr(get_active_backend()[0], "supports_return_generator", False)
        parallel = Parallel(n_jobs, return_as="generator" if streams else "list")
        fits = parallel(delayed(job)() for job in jobs)
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")  # it paints stderr red
    stream = sys.stdout if in_notebook else sys.stderr
    return list(tqdm(fits, _("Fitting"), len(jobs), False, stream, unit="", delay=QUIET_SECONDS))


def _reuse(fit: Fit, job: partial[Fit]) -> Fit:
    """A copy serves every fold that has its training rows. Frozen, it is asked but not trained."""
    *data, fold = job.args[1:]
    if np.array_equal(fold.predict, fit.fold.predict):
        return replace(fit, fold=fold)
    again = job.func(FrozenEstimator(fit.model), *data, fold, **job.keywords)
    return replace(fit, fold=fold, values=again.values)
