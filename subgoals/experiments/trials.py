"""Independent trials: their random streams, and running many of them."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import nullcontext
from typing import TypeVar

import numpy as np
from tqdm import tqdm

Task = TypeVar("Task")
Result = TypeVar("Result")


def stream(seed: int, *key: int) -> np.random.Generator:
    """The random stream of one trial, which depends on the seed and the key alone."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def sweep(
    trial: Callable[[Task], Result], tasks: Iterable[Task], executor: Executor | None = None
) -> list[Result]:
    """``[trial(task) for task in tasks]``, on an executor; by default on a process pool.

    A sweep that lasts over a second shows a progress bar, unless ``TQDM_DISABLE`` is set.
    """
    tasks = list(tasks)
    with nullcontext(executor) if executor else ProcessPoolExecutor() as pool:
        return list(tqdm(pool.map(trial, tasks), total=len(tasks), delay=1, leave=False))
