"""What every model of p(o₀, r₀ | a₀, history) shares: reading steps, predicting and scoring.

A *step* is an action a, and the observation o and reward r that follow it. A *window* is a row of
value numbers ``a₋₂ o₋₂ r₋₂ a₋₁ o₋₁ r₋₁ a₀ o₀ r₀``, here for two lags. Its last two entries are
the *outcome*, and the others the *context*.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, product
from numbers import Integral
from typing import Any, Self

import numpy as np

Values = Sequence[Hashable] | np.ndarray
Steps = Sequence[Values]  # an episode: its actions, observations and rewards
KINDS = ("action", "observation", "reward")
# No table may have more entries. With its working copies, one of this size takes about 1 GB.
MOST_ENTRIES = 20_000_000


def check_size(entries: int, what: str) -> None:
    if entries > MOST_ENTRIES:
        raise ValueError(
            f"{what} would take over {MOST_ENTRIES:,} entries: use fewer lags, steps or values"
        )


def check_count(name: str, value: int, least: int) -> int:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return value


def _plain(values: Values) -> list[Any]:
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _distinct(kind: str, values: Iterable[Any]) -> tuple[Any, ...]:
    try:
        distinct = dict.fromkeys(values)
    except TypeError as error:
        raise TypeError(f"every {kind} must be hashable ({error})") from None
    if any(isinstance(value, float) and np.isnan(value) for value in distinct):
        raise ValueError(f"one {kind} is NaN, which equals no value")
    try:
        return tuple(sorted(distinct))
    except TypeError:
        return tuple(distinct)


class Model(ABC):
    """A distribution of the next outcome, given the action and the last ``lags`` steps."""

    lags: int
    _values: tuple[tuple[Any, ...], ...] = ()

    @abstractmethod
    def _log_p(self, contexts: np.ndarray) -> np.ndarray:
        """log p, with a row for each context and a column for each outcome."""

    @property
    def values(self) -> tuple[tuple[Any, ...], ...]:
        """The actions, the observations and the rewards that the model knows."""
        if not self._values:
            raise ValueError("the model is not fitted: call fit first")
        return self._values

    @property
    def outcomes(self) -> list[tuple[Any, Any]]:
        """Every pair of an observation and a reward."""
        return list(product(*self.values[1:]))

    def predict(
        self, actions: Values, observations: Values, rewards: Values, action: Hashable
    ) -> dict[tuple[Any, Any], float]:
        """The probability of each (observation, reward) if ``action`` follows these steps."""
        context = [*self._history((actions, observations, rewards)), *self._code(0, [action])]
        p = np.exp(self._log_p(np.array([context]))[0])
        return dict(zip(self.outcomes, p.tolist(), strict=True))

    def score(self, actions: Values, observations: Values, rewards: Values) -> float:
        """The mean log-likelihood of an episode's steps after the first ``lags``, in nats."""
        contexts, counts = self._count(self._windows([(actions, observations, rewards)]))
        seen = counts > 0
        return float((counts[seen] * self._log_p(contexts)[seen]).sum() / counts.sum())

    def _code(self, kind: int, values: Values) -> list[int]:
        number = {value: i for i, value in enumerate(self.values[kind])}
        try:
            return [number[value] for value in _plain(values)]
        except KeyError as error:
            raise ValueError(
                f"training never saw the {KINDS[kind]} {error}: declare it with fit(..., values=)"
            ) from None

    def _table(self, steps: Steps, start: int = 0) -> np.ndarray:
        """A row of three value numbers for each step from ``start`` on."""
        a, o, r = map(len, steps)
        if not a == o == r:
            raise ValueError(f"unequal lengths: {a} actions, {o} observations and {r} rewards")
        columns = [self._code(kind, values[start:]) for kind, values in enumerate(steps)]
        return np.array(columns, dtype=np.int64).T

    def _history(self, steps: Steps) -> np.ndarray:
        table = self._table(steps, max(len(steps[0]) - self.lags, 0))
        if len(table) < self.lags:
            raise ValueError(f"too few steps: the history needs {self.lags}, not {len(table)}")
        return table.ravel()

    def _windows(self, episodes: Iterable[Steps]) -> np.ndarray:
        tables = [table for table in map(self._table, episodes) if len(table) > self.lags]
        if not tables:
            raise ValueError(f"too few steps: {self.lags} lags need an episode of {self.lags + 1}")
        entries = sum(len(table) - self.lags for table in tables) * 3 * (self.lags + 1)
        check_size(entries, "the windows of these steps")
        return np.vstack([slide(table, self.lags + 1) for table in tables])

    def _count(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct contexts, and how often each outcome followed each."""
        number: dict[tuple[int, ...], int] = {}
        rows = [number.setdefault(tuple(c), len(number)) for c in windows[:, :-2].tolist()]
        shape = len(number), len(self.values[1]), len(self.values[2])
        check_size(shape[0] * shape[1] * shape[2], "the table of contexts and outcomes")
        counts = np.zeros(shape)
        np.add.at(counts, (np.array(rows), windows[:, -2], windows[:, -1]), 1)
        return np.array(list(number)), counts.reshape(len(number), -1)


def slide(table: np.ndarray, length: int) -> np.ndarray:
    """Each run of ``length`` rows of the table, as one row."""
    return np.hstack([table[i : len(table) - length + 1 + i] for i in range(length)])


class Learner(Model):
    """A model that is fitted to steps."""

    @abstractmethod
    def _learn(self, windows: np.ndarray) -> None: ...

    def fit(
        self,
        actions: Values,
        observations: Values,
        rewards: Values,
        *,
        values: Steps = ((), (), ()),
    ) -> Self:
        """Fit one episode, and return the model. Its first ``lags`` steps serve as history only.

        Args:
            actions: Any hashable values.
            observations: Likewise; ``observations[t]`` follows ``actions[t]``.
            rewards: Likewise. They are categories, and need to be numbers only for planning.
            values: Three lists, of further actions, observations and rewards that may occur later.
                A value neither seen nor declared is a ``ValueError`` in ``predict`` and ``score``.
        """
        return self.fit_episodes([(actions, observations, rewards)], values=values)

    def fit_episodes(self, episodes: Iterable[Steps], *, values: Steps = ((), (), ())) -> Self:
        """As ``fit``, for several (actions, observations, rewards). No window spans two of them."""
        triples = [list(map(_plain, triple)) for triple in (values, *episodes)]
        if any(len(triple) != 3 for triple in triples):
            raise ValueError("episodes and values are triples: actions, observations and rewards")
        self._values = tuple(map(_distinct, KINDS, map(chain, *triples)))
        try:
            self._learn(self._windows(triples[1:]))
        except BaseException:
            # Old weights must not be read with the new values.
            self._values = ()
            raise
        return self
