"""Whether options speed learning. Agents that share a run share its random stream."""

from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from subgoals.experiments.trials import stream, tabulate
from subgoals.learning.agents import OptionAgent, ThesisAgent
from subgoals.learning.td import QLearner
from subgoals.worlds.grid import FREE, GOAL, World
from subgoals.worlds.rooms import two_room

CUT_OFF = 100_000  # steps, so that a trapped agent ends its episode


def lengths(agent: QLearner, episodes: int) -> np.ndarray:
    """The steps of an agent's next episodes."""
    return np.array([len(agent.episode(CUT_OFF).actions) for _ in range(episodes)])


def _thesis_run(seed: int, run: int) -> list[dict[str, Any]]:
    world = two_room().with_only("S", (0, 0))
    plain = QLearner(world, seed=stream(seed, run))
    rows: list[dict[str, Any]] = [{"agent": "Q-learning", "steps": lengths(plain, 55)}]
    for name, rule in ("ties to the option", True), ("random ties", False):
        agent = ThesisAgent(world, seed=stream(seed, run), ties_to_option=rule)
        rows.append({"agent": name, "steps": lengths(agent, 55)})
        for subgoal in agent.options.subgoal:
            rows[-1] |= {"subgoal": subgoal, "made after": len(agent.bags)}
    return rows


def thesis_runs(*, seed: int, runs: int) -> pd.DataFrame:
    """Section 5.2.8: 55 episodes from the top left corner of two-room, for three agents."""
    return tabulate(partial(_thesis_run, seed), range(runs))


class _Misled(OptionAgent):
    """A control, whose options lead to random states that it has seen."""

    def aim_at(self, subgoals: list[int]) -> None:
        seen = np.unique(np.concatenate([episode.states for episode in self.history]))
        super().aim_at(self.rng.choice(seen, size=len(subgoals)).tolist())


class _Optionless(OptionAgent):
    """A control that only notices when the goal has gone."""

    MOST_OPTIONS = 0


def _transfer_run(world: World, seed: int, run: int) -> list[dict[str, Any]]:
    far = (world.cells == FREE) & (np.arange(world.shape[1]) >= 14)
    moved = world.with_only(GOAL, tuple(stream(seed, run, 1).choice(np.argwhere(far))))
    rows = []
    for name, kind in (
        ("Q-learning", QLearner),
        ("options", OptionAgent),
        ("random options", _Misled),
        ("no options", _Optionless),
    ):
        agent = kind(world, seed=stream(seed, run))
        rows.append({"agent": name, "task": "first", "steps": lengths(agent, 50)})
        for task, forget in ("moved, values reset", True), ("moved, values kept", False):
            twin = deepcopy(agent, {id(world): world})
            twin.new_task(moved, forget=forget)
            rows.append({"agent": name, "task": task, "steps": lengths(twin, 50)})
    return rows


def transfer_runs(world: World, *, seed: int, runs: int) -> pd.DataFrame:
    """50 episodes in a thesis world, and 50 with the goal in a random cell from column 14 on."""
    return tabulate(partial(_transfer_run, world, seed), range(runs))


def by_agent(runs: pd.DataFrame) -> dict[str, np.ndarray]:
    """``steps[run, episode]`` for each agent."""
    return {agent: np.stack(rows.steps) for agent, rows in runs.groupby("agent", sort=False)}
