"""Diverse Density (Maron and Lozano-Pérez, 1998; thesis, Section 3.3).

Notation: a hypothesis h is the array [c, s] of a concept and its feature scales. Instance x is at
distance d = Σ s² (x - c)² from it, and matches it with probability p = exp(-d). ``positive`` holds
one boolean a bag. If c and s have several rows, h stands for "any of these concepts".
"""

from collections.abc import Callable

import numpy as np

from subgoals.mil.bags import Bags
from subgoals.mil.lbfgs import descend

# A loss maps (h, bags, positive) to a value and its gradient in h.
Loss = Callable[[np.ndarray, Bags, np.ndarray], tuple[float, np.ndarray]]

# Added to d, so that log(1 - p) is finite. Clipping would make value and gradient disagree.
FLOOR = 1e-6


def distances(h: np.ndarray, instances: np.ndarray) -> np.ndarray:
    """d = Σ s² (x - c)², for each instance."""
    c, s = h
    return np.einsum("...jk,...k->...j", (instances - c[..., None, :]) ** 2, s**2)


def chain_rule(h: np.ndarray, instances: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The gradient in h of a loss whose derivatives in the distances are ``slopes``."""
    c, s = h
    offsets = instances - c[..., None, :]
    in_c = -2 * s**2 * np.einsum("...j,...jk->...k", slopes, offsets)
    in_s = 2 * s * np.einsum("...j,...jk,...jk->...k", slopes, offsets, offsets)
    return np.array([in_c, in_s])


def noisy_or(h: np.ndarray, bags: Bags, positive: np.ndarray) -> tuple[float, np.ndarray]:
    """-log DD(h) and its gradient, where a bag is positive with probability 1 - Π (1 - p)."""
    d = np.atleast_2d(distances(h, bags.instances)) + FLOOR
    log_miss = np.log1p(-np.exp(-d))
    log_none = np.add.reduceat(log_miss.sum(axis=0), bags.first)
    # Far from c, 1 - Π (1 - p) underflows. There it equals Σ p, which has a safe logarithm.
    log_some = np.logaddexp.reduceat(np.logaddexp.reduce(-d, axis=0), bags.first)
    np.log(-np.expm1(log_none), out=log_some, where=log_none < -1e-20)

    log_weight = np.where(positive, log_none - log_some, 0)[bags.owner]
    slopes = np.where(positive, 1, -1)[bags.owner] * np.exp(log_weight - d - log_miss)
    gradient = chain_rule(h, bags.instances, slopes).reshape(h.shape)
    return -np.where(positive, log_some, log_none).sum(), gradient


def climb(
    loss: Loss, h: np.ndarray, bags: Bags, positive: np.ndarray, steps: int
) -> list[np.ndarray]:
    """Raise DD from h by at most ``steps`` steps of L-BFGS. Returns each h on the way."""
    return descend(lambda point: loss(point, bags, positive), h, steps)
