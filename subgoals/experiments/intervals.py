"""95% intervals."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Estimate(NamedTuple):
    """A value and its 95% interval. It formats as ``0.72 (0.63 to 0.80)``."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = re.sub(r"^\+?", r"\g<0>z", spec or ".2f")  # z: never "-0.00"
        value, low, high = (format(number, spec) for number in self)
        return f"{value} ({low} to {high})"


def proportion(hits: ArrayLike) -> Estimate:
    """The share of true values, with Wilson's score interval."""
    hits = np.asarray(hits, dtype=bool)
    interval = stats.binomtest(int(hits.sum()), hits.size).proportion_ci(method="wilson")
    return Estimate(float(hits.mean()), *map(float, interval))


def _resampled_means(values: ArrayLike, seed: int) -> np.ndarray:
    values = np.asarray(values, dtype=float)
    n = len(values)
    counts = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), size=2000)
    # The last digits of a matrix product differ between machines, and could tip a printed bound.
    return (counts @ values / n).round(9)


def band(values: ArrayLike, seed: int = 0) -> np.ndarray:
    """Rows mean, low and high, by the percentile bootstrap over the first axis."""
    low, high = np.percentile(_resampled_means(values, seed), [2.5, 97.5], axis=0)
    return np.array([np.asarray(values, dtype=float).mean(axis=0), low, high])


def mean(values: ArrayLike, seed: int = 0) -> Estimate:
    """The mean, with a bootstrap interval. Pass differences for a paired interval."""
    return Estimate(*map(float, band(values, seed)))


def ratio(numerators: ArrayLike, denominators: ArrayLike, seed: int = 0) -> Estimate:
    """The ratio of the means of paired samples, with a bootstrap interval."""
    pairs = np.column_stack([numerators, denominators])
    top, bottom = _resampled_means(pairs, seed).T
    low, high = np.percentile(top / bottom, [2.5, 97.5])
    return Estimate(float(pairs[:, 0].sum() / pairs[:, 1].sum()), float(low), float(high))
