"""Gymnasium and Minari, which ``pip install "subgoals[gym]"`` brings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from subgoals.readers.episodes import Episodes, repeating

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError('subgoals.gym needs: pip install "subgoals[gym]"') from error

__all__ = ["Outcome", "collect"]


class Outcome(NamedTuple):
    """An episode, as a rule of success sees it.

    Attributes:
        states: The states, from first to last.
        rewards: The rewards, of which there is one fewer.
        terminated: Whether it came to an end, good or bad, and was not cut off.
    """

    states: list[Hashable]
    rewards: list[float]
    terminated: bool


def _rewarded(outcome: Outcome) -> bool:
    return outcome.terminated and outcome.rewards[-1] > 0


def _hashable(observation: Any) -> Hashable:
    if isinstance(observation, np.ndarray | np.generic):
        observation = observation.tolist()
    if isinstance(observation, Mapping):
        observation = [observation[key] for key in sorted(observation)]
    if isinstance(observation, list | tuple):
        return tuple(map(_hashable, observation))
    return observation


class _Learner:
    """Q-learning on a dictionary. Values start at 1, which draws it to what it has not tried."""

    ALPHA, GAMMA, EPSILON = 0.5, 0.99, 0.1

    def __init__(self, space: gymnasium.Space, rng: np.random.Generator) -> None:
        if not isinstance(space, gymnasium.spaces.Discrete):
            raise ValueError(f"the built-in agent needs discrete actions, not {space}: pass policy")
        self.actions, self.rng = range(space.start, space.start + space.n), rng
        self.q: dict[Hashable, dict[int, float]] = defaultdict(
            lambda: dict.fromkeys(self.actions, 1.0)
        )

    def act(self, s: Hashable) -> int:
        bar = -np.inf if self.rng.random() < self.EPSILON else max(self.q[s].values())
        choices = [a for a, value in self.q[s].items() if value >= bar]
        return choices[int(self.rng.random() * len(choices))]

    def learn(self, s: Hashable, a: int, r: float, s_next: Hashable, terminated: bool) -> None:
        future = 0 if terminated else max(self.q[s_next].values())
        self.q[s][a] += self.ALPHA * (r + self.GAMMA * future - self.q[s][a])


def collect(
    env: gymnasium.Env,
    count: int,
    *,
    seed: int,
    policy: Callable[[Any], Any] | None = None,
    success: Callable[[Outcome], bool] = _rewarded,
    state: Callable[[Any], Any] = _hashable,
    limit: int = 10_000,
) -> Episodes:
    """Run an environment, and return the ``(episodes, successes)`` that ``discover`` takes.

    Args:
        env: Any environment whose observations repeat.
        count: The number of episodes.
        seed: For the environment, its action space and the built-in agent.
        policy: From an observation to an action. By default a tabular Q-learning agent acts, and
            learns from nothing as it goes, so its early episodes mostly fail.
        success: From an :class:`Outcome` to a verdict. By default an episode succeeds if it
            terminates with a positive last reward: a fall into a hole terminates too.
        state: From an observation to a state. Bin continuous observations here. By default
            arrays and dictionaries become tuples.
        limit: The steps after which an episode is cut off, if the environment has not ended it.
    """
    if count < 1 or limit < 1:
        raise ValueError(f"count and limit must be at least 1, not {count} and {limit}")
    # One seed for all three would give them the same stream of numbers.
    for_env, for_space, for_agent = np.random.SeedSequence(seed).generate_state(3).tolist()
    env.action_space.seed(for_space)
    if policy is None:
        learner = _Learner(env.action_space, np.random.default_rng(for_agent))
    episodes, successes = [], []
    for number in range(count):
        observation, _ = env.reset(seed=None if number else for_env)
        states, rewards = [_hashable(state(observation))], []
        for _ in range(limit):
            action = learner.act(states[-1]) if policy is None else policy(observation)
            observation, reward, terminated, truncated, _ = env.step(action)
            states.append(_hashable(state(observation)))
            rewards.append(float(reward))
            if policy is None:
                learner.learn(states[-2], action, rewards[-1], states[-1], terminated)
            if terminated or truncated:
                break
        episodes.append(states)
        successes.append(bool(success(Outcome(states, rewards, bool(terminated)))))
    return repeating(episodes, successes)
