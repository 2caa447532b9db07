"""What every source of episodes returns."""

from collections.abc import Hashable
from itertools import chain

Episodes = tuple[list[list[Hashable]], list[bool]]  # the two arguments of ``discover``


def repeating(episodes: list[list[Hashable]], successes: list[bool]) -> Episodes:
    """The arguments, unless nine visits in ten are to a state that was never seen before."""
    visits, states = sum(map(len, episodes)), len(set(chain.from_iterable(episodes)))
    if visits >= 30 and states > 0.9 * visits:
        raise ValueError(
            f"states hardly ever repeat ({states:,} different ones in {visits:,} visits): "
            "continuous observations need binning, and discrete ones need more episodes"
        )
    return episodes, successes
