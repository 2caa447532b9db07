"""A log of any length, to try the readers on."""

from collections.abc import Hashable
from itertools import count

import pandas as pd

from subgoals.finders.discovery import discover
from subgoals.learning.td import Parameters, QLearner
from subgoals.readers.logs import read_log
from subgoals.worlds.grid import World


def random_log(world: World, rows: int, *, seed: int) -> pd.DataFrame:
    """The first ``rows`` steps of random walks, each cut off at the world's step limit."""
    walker = QLearner(world, seed=seed, parameters=Parameters(epsilon=1))
    steps: list[tuple[int, int, int, int]] = []
    for number in count():
        if len(steps) >= rows:
            break
        states, _, success = walker.episode(world.step_limit)
        steps += [(number, t, state, int(success)) for t, state in enumerate(states.tolist())]
    return pd.DataFrame(steps[:rows], columns=["episode", "step", "state", "success"])


def best_subgoal(world: World, rows: int, seed: int) -> Hashable:
    """One trial: the top subgoal of a random log, or ``None`` if it has none."""
    log = random_log(world, rows, seed=seed)
    found = discover(*read_log(log)) if log.success.any() else []
    return found[0].state if found else None
