"""EM-DD (Zhang and Goldman, 2002; thesis, Figure 3.1), in the notation of `density`."""

import numpy as np

from subgoals.mil.bags import Bags
from subgoals.mil.density import Loss, chain_rule, climb, distances, noisy_or

# A smaller fall in the loss ends a climb, so that rounding does not decide its length.
TOLERANCE = 1e-6


def e_step(h: np.ndarray, bags: Bags) -> Bags:
    """Cut each bag down to its instance nearest to h."""
    # By distance, because far instances all tie at p = 0.
    order = np.lexsort((distances(h, bags.instances), bags.owner))
    each = np.arange(len(bags.first))
    return Bags(bags.instances[order[bags.first]], each, each)


def gaussian(h: np.ndarray, chosen: Bags, positive: np.ndarray) -> tuple[float, np.ndarray]:
    """Σ (label - p)² and its gradient, for bags of one instance."""
    p = np.exp(-distances(h, chosen.instances))
    error = positive - p
    return (error**2).sum(), chain_rule(h, chosen.instances, 2 * error * p)


# On a bag of one instance, noisy-or is the linear model 1 - |label - p|.
LABEL_MODELS: dict[str, Loss] = {"linear": noisy_or, "gaussian": gaussian}


def em_dd(
    loss: Loss, h: np.ndarray, bags: Bags, positive: np.ndarray, steps: int, rounds: int
) -> list[tuple[float, np.ndarray]]:
    """Alternate E and M steps while the loss falls. Returns each (loss, h) on the way."""
    chosen = e_step(h, bags)
    path = [(loss(h, chosen, positive)[0], h)]
    for _ in range(rounds):
        h = climb(loss, h, chosen, positive, steps)[-1]
        chosen = e_step(h, bags)
        value, _gradient = loss(h, chosen, positive)
        if value > path[-1][0] - TOLERANCE:
            break
        path.append((value, h))
    return path
