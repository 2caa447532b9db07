"""Passages: narrow places, between wide ones, that successful episodes cross for good.

A state's *level* is its distance from where successes end. A *front* is a set of states of one
level that are joined through the next few levels: the edge of a wave that spreads from the goal.
Its *exits* are its neighbours one level down, and its *width* is their number. Its *flow* counts
successful steps to its exits, less the steps back.
A dead end has no flow, however often it is entered.
"""

from collections.abc import Iterator

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from subgoals.finders.tally import Need, Tally

DEPTH = 6  # the levels through which the states of a front may be joined
REACH = 200  # the levels within which those rooms are sought
NARROWING = 1.7  # how many times wider than a passage those rooms are, in geometric mean


def levels(graph: sparse.csr_array, sources: np.ndarray) -> np.ndarray:
    """Each state's distance from the nearest source, along edges in either direction."""
    return csgraph.dijkstra(graph, directed=False, indices=sources, unweighted=True, min_only=True)


def fronts(u: np.ndarray, v: np.ndarray, level: np.ndarray, depth: int) -> np.ndarray:
    """A label for each state's front, in the graph with edges (u, v)."""
    n = len(level)
    labels = np.zeros(n, np.int64)
    # Cutting the graph at every `depth`-th level finds the fronts of all those levels at once.
    for offset in range(depth):
        band, rank = np.divmod(level - offset, depth)
        kept = band[u] == band[v]
        cut = sparse.csr_array((np.ones(kept.sum(), bool), (u[kept], v[kept])), shape=(n, n))
        parts = csgraph.connected_components(cut, directed=False)[1]
        labels[rank == 0] = offset * n + parts[rank == 0]
    return np.unique(labels, return_inverse=True)[1]


def _main(source: np.ndarray, to: np.ndarray, flow: np.ndarray, width: np.ndarray) -> list[int]:
    """For each front, the linked one with the most flow, and then the widest; or -1."""
    order = np.lexsort((-width[to], -flow, source))
    firsts = order[np.unique(source[order], return_index=True)[1]]
    main = np.full(len(width), -1)
    main[source[firsts]] = to[firsts]
    return main.tolist()


def _stretch(front: int, onward: list[int], width: list[int], floor: int) -> Iterator[int]:
    """The fronts onward from one, until a width falls under ``floor``."""
    for _ in range(REACH):
        front = onward[front]
        if front < 0 or width[front] < floor:
            return
        yield front


def _row(matrix: sparse.csr_array, i: int) -> dict[int, float]:
    span = slice(*matrix.indptr[i : i + 2])
    return dict(zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True))


def _doors(states: list[int], graph: sparse.csr_array) -> list[list[int]]:
    """Split a narrow front's exits: those of one door are at most two steps apart."""
    around = nx.Graph((s, t) for s in states for t in _row(graph, s))
    return [[s for s in states if s in part] for part in nx.connected_components(around)]


def passages(tally: Tally, depth: int = DEPTH) -> Iterator[Need]:
    """The doors of each front with flow that is narrower than the fronts before and after it.

    A door's chance is w / W: its width, over the most states that a level has on its narrower side.
    """
    if not tally.successes:
        return
    distance = levels(tally.steps, np.flatnonzero(tally.ends))
    # States cut off from every goal share level 0, and so drain nowhere.
    level = np.nan_to_num(distance, posinf=0).astype(np.int32)
    graph = (tally.steps + tally.steps.T).tocsr()
    u, v = graph.nonzero()
    front = fronts(u[u < v], v[u < v], level, depth)
    n, count = len(level), front.max() + 1
    down = level[u] == level[v] + 1
    u, v = u[down], v[down]
    if not len(u):
        return
    net = tally.winning_steps[u, v] - tally.winning_steps[v, u]
    flow, crossing = np.bincount(front[u], net, count), np.bincount(level[u], net)

    exits = sparse.csr_array((net, (front[u], v)), shape=(count, n))
    widths = np.diff(exits.indptr)
    links = sparse.csr_array((net, (front[u], front[v])), shape=(count, count)).tocoo()
    after = _main(links.row, links.col, links.data, widths)
    before = _main(links.col, links.row, links.data, widths)
    front_level = np.zeros(count, np.int32)
    front_level[front] = level
    # A state that only one episode saw hints at another that none saw (the jackknife).
    breadth = np.bincount(level, (1 + (tally.witnesses == 1)) * np.isfinite(distance))

    width = widths.tolist()
    for f in np.flatnonzero(flow > 0).tolist():
        w, k = width[f], front_level[f]
        # Of equally narrow fronts in a row, only the one nearest the goal has a room after it.
        later = [width[g] for g in _stretch(f, after, width, w + 1)]
        earlier = list(_stretch(f, before, width, w)) if later else []
        if not earlier or widths[earlier].max() * max(later) < (NARROWING * w) ** 2:
            continue
        neck = [f, *earlier[: np.append(widths[earlier] > w, True).argmax()]]
        room = min(breadth[max(k - REACH, 0) : k - 1].max(), breadth[k : k + REACH].max())
        drained = _row(exits, f)
        for states in _doors([s for g in neck for s in _row(exits, g)], graph):
            through = [drained[s] for s in states if s in drained]
            # The most visited state stands for the door; among equals, the middle one.
            off_centre = abs(2 * np.arange(len(states)) + 1 - len(states))
            ordered = [states[i] for i in np.lexsort((off_centre, -tally.visitors[states]))]
            yield Need(ordered, int(sum(through)), int(crossing[k]), len(through) / room)
