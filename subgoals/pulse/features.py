"""Temporally extended features: conjunctions of tests on a window.

A *basis feature* is a pair (slot, value number), and holds if ``window[slot]`` has that value.
Slots count from the window's end, so r₀ is -1, o₀ is -2, a₀ is -3, r₋₁ is -4, and so on.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from subgoals.pulse.model import KINDS, check_size

Conjunction = tuple[tuple[int, int], ...]  # basis features, in the order of their slots
OUTCOME = -2  # the first slot of the outcome


class Feature(NamedTuple):
    """A feature as a person reads it. It prints as ``+7.71  o(-2)=0 ∧ r(0)=1``.

    Attributes:
        tests: Its parts, oldest first, each as (kind, time, value): ``("observation", -2, 0)``.
        weight: Its weight θ.
    """

    tests: tuple[tuple[str, int, Hashable], ...]
    weight: float

    @property
    def formula(self) -> str:
        """The tests, as text."""
        return " ∧ ".join(f"{kind[0]}({time})={value}" for kind, time, value in self.tests)

    def __str__(self) -> str:
        return f"{self.weight:+6.2f}  {self.formula}"


def readable(f: Conjunction, weight: float, values: tuple[tuple[Hashable, ...], ...]) -> Feature:
    tests = ((KINDS[slot % 3], slot // 3 + 1, values[slot % 3][value]) for slot, value in f)
    return Feature(tuple(tests), weight)


def holds(f: Iterable[tuple[int, int]], windows: np.ndarray) -> np.ndarray:
    """For each window, whether it passes all of the tests."""
    passed = np.ones(len(windows), dtype=bool)
    for slot, value in f:
        passed &= windows[:, slot] == value
    return passed


def expand(features: Iterable[Conjunction], windows: np.ndarray) -> Iterator[Conjunction]:
    """N⁺: each feature joined with each basis feature, where the result holds in some window.

    That leaves out contradictions. A result that ignores the outcome would cancel in the
    normaliser, and is left out too.
    """
    for f in features:
        passing = windows[holds(f, windows)]
        for slot in range(-windows.shape[1], 0):
            for value in np.unique(passing[:, slot]).tolist():
                joined = tuple(sorted({*f, (slot, value)}))
                if joined[-1][0] >= OUTCOME:
                    yield joined


def design(
    features: list[Conjunction], contexts: np.ndarray, outcomes: np.ndarray
) -> sparse.csr_array:
    """The values f(outcome, context): a row for each feature, and a column for each pair."""
    contexts = np.asfortranarray(contexts)
    columns, ends = [np.zeros(0, dtype=np.int64)], [0]
    for f in features:
        where = holds([(slot - OUTCOME, value) for slot, value in f if slot < OUTCOME], contexts)
        what = holds([(slot, value) for slot, value in f if slot >= OUTCOME], outcomes)
        columns.append((what.nonzero()[0][:, None] * len(contexts) + where.nonzero()[0]).ravel())
        ends.append(ends[-1] + len(columns[-1]))
        check_size(ends[-1], "the values of the features")
    shape = len(features), len(contexts) * len(outcomes)
    return sparse.csr_array((np.ones(ends[-1]), np.concatenate(columns), ends), shape=shape)
