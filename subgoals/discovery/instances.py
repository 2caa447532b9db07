"""Diverse Density on states and facts: what nearly all successes come by, and negative bags miss.

The negative bags are the failures, or else episodes that chance makes up: for a whole state, the
walks of a walker with no memory, and for a feature, changes at random times.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from subgoals._jit import jit
from subgoals.discovery.evidence import (
    ERROR,
    MOST,
    NEARLY_ALL,
    SURPRISING,
    Claim,
    contrast,
    surprise,
    tally,
)
from subgoals.discovery.log import Log, trusted

WALKS, STEPS = 1000, 300_000  # a limit on the work: fewer walks are taken where they are long

Chance = tuple[float, str]  # a score, and what chance would bring in words


@jit
def _walk(
    first: np.ndarray,
    to: np.ndarray,
    total: np.ndarray,
    column: np.ndarray,
    walks: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """visits[walk, column[s]], for walks that begin and end in the last state."""
    outside, visits = len(column) - 1, np.zeros((walks, column.max() + 1), np.int64)
    for walk in range(walks):
        s = outside
        while not visits[walk, column[outside]]:
            e, drawn = first[s], total[first[s]]
            drawn += rng.random() * (total[first[s + 1]] - drawn)
            s = to[e + np.searchsorted(total[e + 1 : first[s + 1]], drawn, side="right")]
            visits[walk, column[s]] += 1
    return visits


def walkers(log: Log, states: list[int], seed: int) -> np.ndarray:
    """Which of these states each walk visits, when it steps with the successes' frequencies."""
    starts, ends = (np.bincount(s[log.won], minlength=log.n) for s in (log.beginnings, log.ends))
    blocks = [[log.steps(log.won), ends[:, None]], [starts[None, :], None]]
    chain = sparse.block_array(blocks, format="csr")
    total, column = np.cumsum(np.r_[0.0, chain.data]), np.zeros(log.n + 1, np.int64)
    column[[log.n, *states]] = np.arange(len(states) + 1) + 1
    walks = int(np.clip(STEPS * log.won.sum() / total[-1], 1, WALKS))
    rng = np.random.default_rng(seed)
    visits = _walk(chain.indptr, chain.indices, total, column, walks, rng)
    # A walker may stop at any time, and one that stops far sooner than any success misses too much.
    moves = np.add.reduceat(log.moves, log.starts[:-1], dtype=int)[log.won]
    return visits[visits.sum(axis=1) - 2 >= moves.min() / 2, 2:] > 0


def _shared(log: Log) -> dict[int, np.ndarray]:
    """The states that nearly all successes visit, and most after their start, with ``log.first``.

    Where failures are many, their wrong labels may make up more of the successes than that allows.
    Then the state that best sets successes apart shows how many are true.
    """
    n, failures = log.won.sum(), (~log.won).sum()
    m, hits = ((log.bags > 0) @ bags.astype(int) for bags in (log.won, ~log.won))
    least, best = NEARLY_ALL * n, np.argmax(m * failures - hits * n)
    if n - m[best] <= ERROR * (failures - hits[best]):
        least = min(least, m[best])
    shared = np.flatnonzero((m >= least) & (2 * ((log.bags > 1) @ log.won.astype(int)) > n))
    return {
        s: log.first([s]) for s in shared[np.argsort(-m[shared], kind="stable")][:MOST].tolist()
    }


def _against(first: np.ndarray, won: np.ndarray, hits: np.ndarray, who: str) -> Chance:
    """The contrast with negative bags, of which ``hits`` says which hold the candidate."""
    m, n = int(np.isfinite(first[won]).sum()), int(won.sum())
    expected = n * hits.sum() / max(len(hits), 1)
    return contrast(m, n, int(hits.sum()), len(hits)), f"{who} would bring {expected:.1f} of {n}"


def _failures(first: np.ndarray, won: np.ndarray) -> Chance:
    return _against(first, won, np.isfinite(first[~won]), "the failures' rate")


def _claim(log: Log, name: Any, first: np.ndarray, chances: list[Chance]) -> Claim:
    """The claim with the best of these scores, unless the failures refute them all."""
    holds, (score, chance) = np.isfinite(first), max(chances)
    seen = f"reached by {tally(holds, log.won)}"
    # Laplace's two extra bags keep a handful of failures from refuting anything.
    if holds[~log.won].sum() >= NEARLY_ALL * ((~log.won).sum() + 2):
        return Claim(0.0, (name,), seen, first, "nearly all the failures reach it too")
    return Claim(score, (name,), f"{seen}; {chance}", first)


def _final(log: Log, first: np.ndarray) -> bool:
    """Whether nearly all successes end as soon as they come to a state."""
    return bool(np.mean((first >= log.lengths - 1)[log.won]) >= NEARLY_ALL)


def _doorstep(log: Log, first: np.ndarray) -> np.ndarray:
    """For each failure that got to where successes step to a state from, whether it went on."""
    came = log.won & np.isfinite(first) & (first > 0)
    counts = np.bincount(log.states[(log.starts[:-1] + first - 1)[came].astype(int)])
    usual = np.argsort(-counts, kind="stable")  # a wrong row may lead there from anywhere
    usual = usual[: np.searchsorted(np.cumsum(counts[usual]), NEARLY_ALL * came.sum()) + 1]
    return np.isfinite(first[np.isfinite(log.first(usual)) & ~log.won])


def _in_reach(log: Log, first: np.ndarray) -> bool:
    """Whether nearly all failures came within a step of it, and yet it sets the successes apart.

    Failures miss whatever lies far along the way to the goal, needed or not.
    """
    hits = _doorstep(log, first)
    near = len(hits) >= NEARLY_ALL * (~log.won).sum()
    return near and _against(first, log.won, hits, "")[0] > 0


def _gates(log: Log, shared: dict[int, np.ndarray]) -> set[int]:
    """Those of these states that have no way round, unless a habit may have hidden it.

    A habit is ruled out where most failures were turned away at one state, or where failures
    stopped just short of a state at which no success ever had a choice.
    """
    steps = log.body.steps(log.won)
    start, goal = (np.bincount(s[log.won]).argmax() for s in (log.beginnings, log.body.ends))
    graph, gates = trusted(steps), set()
    for s in shared:
        others = sparse.diags_array(np.arange(log.n) != s, dtype=float) @ graph
        if s == goal or goal not in csgraph.breadth_first_order(others, start)[0]:
            gates.add(s)
    hits = {s: _doorstep(log, first) for s, first in shared.items()}
    if stops := {s for s in shared if 2 * (~hits[s]).sum() > (~log.won).sum()}:
        return gates | stops
    choice = np.diff(steps.indptr) > 1
    gates -= set(np.flatnonzero(choice + choice @ steps).tolist())
    return {s for s in gates if _against(shared[s], log.won, hits[s], "")[0] >= SURPRISING}


def states(
    log: Log, name: Callable[[int], Any], doorways: np.ndarray, opaque: bool, seed: int
) -> Iterator[Claim]:
    """Whole states that success needs, other than the goal and the ``doorways``.

    Unless states are ``opaque``, the failures have spoken on each feature, and only detours count.
    """
    won = log.won
    shared = {
        s: first for s, first in _shared(log).items() if not doorways[s] and not _final(log, first)
    }
    if not shared:
        return
    missed = {s: first for s, first in shared.items() if _failures(first, won)[0] > 0}
    gates = _gates(log, missed) if missed and opaque else set()
    walks = dict(zip(shared, walkers(log.body, list(shared), seed).T, strict=True))
    kept = np.ones_like(walks[min(shared)])

    def memory(s: int) -> Chance:
        return _against(shared[s], won, walks[s][kept], "a walk with no memory")

    for s in sorted(shared, key=memory, reverse=True):
        chances, first = [memory(s)], shared[s]
        detour = chances[0][0] >= SURPRISING
        if s in missed and (detour or s in gates or (opaque and _in_reach(log, first))):
            chances.append(_failures(first, won))
        if max(chances)[0] > 0:
            yield _claim(log, name(s), first, chances)._replace(goal=_final(log.body, first))
        if detour:  # it explains the visits to the states on the way to it
            kept &= walks[s]


def facts(log: Log, name: Callable[[int], Any], ordered: bool) -> Iterator[Claim]:
    """The values of one feature that success needs.

    A feature that takes a new value λ times an episode, at random, does so at all with chance
    1 - exp(-λ). So a feature that seldom changes needs no failures to stand out.
    """
    won, n = log.won, int(log.won.sum())
    rows = np.flatnonzero(log.moves & np.repeat(won, log.lengths)) + 1
    episode = log.episode_of(rows)
    new = log.states[rows] != log.beginnings[episode]
    # A change at the last step is the outcome, and tells nothing of how restless a feature is.
    early = rows < log.starts[episode + 1] - 1
    for s, first in _shared(log).items():
        # A number passes every value on its way, so the later ones of a coordinate mean nothing.
        # Having passed two values, it has left its start and made one change.
        passed = (log.bags.data <= np.where(won, first, 0)[log.bags.indices]).sum() / n
        if name(s) is None:
            continue
        if not ordered or passed <= 2 or (not won.all() and _in_reach(log, first)):
            m = int(((first > 0) & np.isfinite(first))[won].sum())
            here = log.states[rows] == s
            p = -math.expm1(-(new & (early | here)).sum() / n)
            changes = surprise(m, n, p), f"changes at random times would bring {n * p:.1f} of {n}"
            claim = _claim(log, name(s), first, [changes, _failures(first, won)])
            yield claim._replace(goal=bool((here & ~early).sum() >= NEARLY_ALL * n))
