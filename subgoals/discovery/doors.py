"""Doors: narrow cuts between two rooms, where chance would spread the episodes out.

An episode that wanders crosses a room anywhere in its width W, and so passes w given states with
chance w / W. An episode that follows a habit passes them for certain. If ε is the chance that it
leaves its habit enough to find a way round, it passes with

    p = 1 - ε (1 - w / W),

and m episodes that cross a door are m log(1 / p) nats of evidence for it.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from subgoals.discovery import watershed as shed
from subgoals.discovery.evidence import SURPRISING, Claim, surprise, tally
from subgoals.discovery.log import Log, rows, trusted

NARROWING = 2.5  # rooms are at least this many times as wide as their door, rounded down
# Doors are sought again at other scales: with a smaller ball, and among cells of several states.
# There, ragged edges make a cut along a wall look up to three times narrower than its sides.
SMALLER, COARSER, STRICTER = 3, 8, 3.5

HABIT = (
    "episodes this alike cannot tell a door from a habit; episodes with more random actions, "
    "such as those from early in training, would"
)


class _Cuts:
    """The narrow cuts of a log's trusted graph, or of the given graph of its cells."""

    def __init__(self, log: Log, labelled: bool, cells: sparse.csr_array | None) -> None:
        self.whole, self.log, self.labelled, log = log, log.body, labelled, log.body
        steps, narrowing = log.steps(), NARROWING if cells is None else STRICTER
        self.graph = trusted(steps) if cells is None else cells
        self.steps = steps * self.graph
        self.counts = self.steps + self.steps.T
        # Luck alone explains whatever a single success does.
        centres = np.flatnonzero((log.bags > 0) @ log.won.astype(int) > labelled)
        edges, scratch = (self.graph.indptr, self.graph.indices), np.full(log.n, -1)
        self.rooms, self.balls = [], []
        # A ball that holds the whole graph reaches round the walls, so a smaller one is tried too.
        looks = [(shed.BALL, narrowing), (shed.BALL // SMALLER, STRICTER)]
        for size, least in looks[: 1 + (log.n <= shed.BALL)]:
            room = shed.rooms(*edges, centres, size, least)
            self.rooms += room[room > 0].tolist()
            self.balls += [shed.watershed(*edges, s, scratch, size) for s in centres[room > 0]]
            centres = centres[room == 0]
        cut = np.zeros(log.n, bool)
        for ball, _, part in self.balls:
            cut[ball[part == shed.CUT]] = True
        # crossings[s, t] is 1 where row t of the log follows cut state s, and -1 where it precedes.
        out = np.flatnonzero(log.moves & cut[log.states])
        into = np.flatnonzero(log.moves[:-1] & cut[log.states[1:]]) + 1
        ends = log.states[np.r_[out, into]], np.r_[out + 1, into - 1]
        signs = np.repeat([1, -1], [len(out), len(into)])
        self.crossings = sparse.csr_array((signs, ends), (log.n, len(log.states)))

    def habit(self, ball: np.ndarray) -> float:
        """How alike the departures from a state are, by Simpson's index: 0 at random, 1 at most."""
        s, _, counts = rows(self.steps, ball)
        s = np.unique(s, return_inverse=True)[1]
        n, even = np.bincount(s, counts), 1 / np.bincount(s)
        alike = np.bincount(s, counts * (counts - 1)) / (n * (n - 1)).clip(1)
        weight = n * (n > 1)
        return float(np.clip(weight @ (alike - even) / max(weight @ (1 - even), 1), 0, 1))

    def crossed(self, ball: np.ndarray, ring: np.ndarray, part: np.ndarray) -> np.ndarray:
        """For each episode, whether it crosses a cut for good: more often one way than the other.

        It must get beyond the first ring on both sides, so a goal that stands in a door is no door.
        """
        log, (_, at, signs) = self.log, rows(self.crossings, ball[part == shed.CUT])
        net, deep = [], np.ones(len(log.won), bool)
        for side in shed.NEAR, shed.FAR:
            onto = np.isin(log.states[at], ball[(part == side)])
            net.append(np.bincount(log.episode_of(at), signs * onto, len(log.won)))
            deep &= np.isfinite(log.first(ball[(part == side) & (ring > 1)]))
        return deep & (net[0] * net[1] < 0)

    def beside(self, ball: np.ndarray, part: np.ndarray) -> int:
        """The number of states next to a cut."""
        cut = ball[part == shed.CUT]
        return len(set(rows(self.graph, cut)[1].tolist()) - set(cut.tolist()))

    def claim(self, i: int, around: np.ndarray) -> Claim:
        log, (ball, ring, part), room = self.log, self.balls[i], self.rooms[i]
        w, cut = (part >= shed.CUT).sum(), ball[part == shed.CUT]
        # Each edge that was taken only once stands for another that was not (the jackknife).
        share = min(1, w * (1 + np.mean(rows(self.counts, around)[2] == 1)) / room)
        # A way round takes one step off the habit from a cut with nothing beside it, else two.
        off_habit = (1 - self.habit(ball)) ** 2
        p = 1 - off_habit ** (1 if self.beside(ball, part) <= 2 else 2) * (1 - share)
        words, first = f"{w} wide between rooms about {room:.0f} wide", self.whole.first(cut)
        if self.labelled:
            m = int(self.crossed(ball, ring, part)[log.won].sum())
            words = f"a door {words}, reached by {tally(np.isfinite(first), log.won)}"
            words += f"; chance would bring {m * p:.1f} of the {m} successes that cross"
        else:
            sides = (ball[part == side] for side in (shed.NEAR, shed.FAR))
            m = int(min(np.median(log.visits[side]) for side in sides))
            words = f"a bottleneck {words}, whose states had about {m} visits each or more"
        claim = Claim(surprise(m, m, p), tuple(cut), words, first, door=True)
        return claim._replace(lack=HABIT) if surprise(m, m, share) >= SURPRISING else claim


def doors(
    log: Log, labelled: bool, seed: int, cells: sparse.csr_array | None = None
) -> tuple[list[Claim], np.ndarray]:
    """A claim for each door, with its states as numbers; and a mask of the states at the doors."""
    cuts, claims = _Cuts(log, labelled, cells), []
    taken, doorways = np.zeros((2, log.n), bool)
    # Steps that are never taken back part one place from the next.
    place = csgraph.connected_components(cuts.steps.minimum(cuts.steps.T))[1]
    # The states before and behind a door lie in wider cuts through it, so the narrowest go first.
    widths = [((part >= shed.CUT).sum(), cuts.beside(ball, part)) for ball, _, part in cuts.balls]
    weak = []
    for i in sorted(range(len(widths)), key=lambda i: (widths[i], -cuts.rooms[i])):
        ball, ring, part = cuts.balls[i]
        around = ball[ring <= widths[i][0] + 1]
        if not taken[around].any():
            claim = cuts.claim(i, around)
            if claim.score < SURPRISING:
                weak.append((claim, around))
                continue
            claims.append(claim)
            doorways[around[place[around] == place[ball[0]]]] = True
        taken[ball[part == shed.CUT]] = True
    for claim, around in sorted(weak, key=lambda pair: -pair[0].score):
        claims += [] if taken[around].any() else [claim]
        taken[list(claim.states)] = True
    if log.n >= COARSER * shed.BALL:
        wide, at_wide = _wide_doors(log, cuts.graph, labelled, seed)
        claims += (c for c in wide if c.score >= SURPRISING and not doorways[list(c.states)].any())
        doorways |= at_wide
    return claims, doorways


def _wide_doors(
    log: Log, graph: sparse.csr_array, labelled: bool, seed: int
) -> tuple[list[Claim], np.ndarray]:
    """``doors`` among the Voronoi cells of one random state in ``COARSER``."""
    seeds = np.random.default_rng(seed).choice(log.n, log.n // COARSER, replace=False)
    options = {"unweighted": True, "min_only": True, "return_predecessors": True}
    nearest = csgraph.dijkstra(graph, indices=seeds, **options)[2]
    cell = np.unique(nearest, return_inverse=True)[1].astype(np.int32)
    coarse = Log(cell[log.states], log.starts, log.won, int(cell.max()) + 1)
    members = sparse.csr_array((np.ones(log.n), (cell, np.arange(log.n))))
    claims, doorways = doors(coarse, labelled, seed, members @ graph @ members.T > 0)
    claims = [c._replace(states=tuple(rows(members, list(c.states))[1])) for c in claims]
    return claims, doorways[cell]
