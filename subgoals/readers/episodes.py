"""States and episodes, as every source returns them."""

from collections.abc import Hashable, Mapping
from itertools import chain
from typing import Any

import numpy as np

Episodes = tuple[list[list[Hashable]], list[bool]]  # the two arguments of ``discover``


def hashable(value: Any) -> Hashable:
    """A state from an observation: arrays, lists and dictionaries become tuples."""
    if value is None or type(value) in (int, float, str):
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value)]
    return tuple(map(hashable, value)) if isinstance(value, list | tuple) else value


def label(state: Hashable) -> str:
    """A state on one line, as a user would type it."""
    if isinstance(state, tuple):
        return ",".join(map(label, state))
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(state))


def repeating(episodes: list[list[Hashable]], successes: list[bool]) -> Episodes:
    """The arguments, unless nine visits in ten are to a state that was never seen before."""
    visits, states = sum(map(len, episodes)), len(set(chain.from_iterable(episodes)))
    if visits >= 30 and states > 0.9 * visits:
        raise ValueError(
            f"states hardly ever repeat ({states:,} different ones in {visits:,} visits): "
            "continuous observations need binning, and discrete ones need more episodes"
        )
    return episodes, successes
