"""A continuous feature, cut into intervals about a step long."""

import numpy as np
from scipy import signal

LENGTH = 1.5  # the least length of an interval, in mean steps
PER_INTERVAL, THRESHOLDS = 100, 100_000  # the places tried for a border, and a limit on them


class Interval(float):
    """The mean of a feature within an interval, which runs from ``low`` up to ``high``."""

    low, high = -np.inf, np.inf


def intervals(values: np.ndarray, within: np.ndarray) -> tuple[np.ndarray, list[Interval]]:
    """Each value's interval, and the intervals. ``within[t]`` says that row t + 1 follows row t.

    The borders go where the fewest steps cross. No step crosses a wall, so a wall along an axis
    becomes a border however thin it is, and no interval joins its two sides.
    """
    moved = within & (values[:-1] != values[1:])
    here, there = values[:-1][moved], values[1:][moved]
    borders = np.unique(values)[1:] if not len(here) else _borders(here, there)
    numbers = np.searchsorted(borders, values, side="right")
    means = np.bincount(numbers, values) / np.bincount(numbers).clip(1)
    found, edges = list(map(Interval, means)), [-np.inf, *borders.tolist(), np.inf]
    for interval, low, high in zip(found, edges, edges[1:], strict=False):
        interval.low, interval.high = low, high
    return numbers, found


def _borders(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    low, high = np.sort(np.minimum(here, there)), np.sort(np.maximum(here, there))
    length, span = LENGTH * np.mean(high - low), high[-1] - low[0]
    count = int(min(THRESHOLDS, PER_INTERVAL * span / length))
    thresholds = low[0] + (np.arange(count) + 0.5) * span / count
    crossing = np.searchsorted(low, thresholds) - np.searchsorted(high, thresholds)
    # A ripple gives a flat stretch its minima too.
    depth = -crossing + np.arange(count) % 2 / 2
    fewest, _ = signal.find_peaks(depth, distance=max(1, count * length / span))
    return thresholds[fewest] if len(fewest) else np.array([low[0] + span / 2])
