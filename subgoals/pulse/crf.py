"""The conditional random field p(outcome | context) = exp(Σ θ_f f) / Z, and its weights.

``x`` holds the features' values, as ``design`` gives them. ``share[y, c]`` is the share of the
steps that had outcome y and context c.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse, special

from subgoals.pulse.descent import descend

TOLERANCE = 1e-3  # of the L1 optimality conditions, as a share of ρ


def softmax(energy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """p = exp(energy) / Z and log p, for each column."""
    energy = energy - energy.max(axis=0)
    # Unlike NumPy's exp, this one does not choose its rounding by the processor.
    weight = special.exp2(energy / math.log(2))
    z = weight.sum(axis=0)
    return weight / z, energy - np.log(z)


def objective(
    x: sparse.csr_array, share: np.ndarray, ridge: float = 0.0
) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
    """θ ↦ the mean negative log-likelihood plus ridge ‖θ‖² / 2, and the gradient of that."""
    transposed, context_share = x.T, share.sum(axis=0)

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        p, log_p = softmax((transposed @ theta).reshape(share.shape))
        value = -(share * log_p).sum() + ridge * (theta**2).sum() / 2
        return float(value), x @ (context_share * p - share).ravel() + ridge * theta

    return loss


def minimise_l1(
    theta: np.ndarray, x: sparse.csr_array, share: np.ndarray, rho: float
) -> np.ndarray:
    """Minimise the loss plus ρ ‖θ‖₁, starting from θ.

    A weight may stay at 0 while its gradient is within ±ρ. Most do, so the optimiser is given
    only the others, until none that it was not given is steeper.
    """
    theta, given, loss = theta.copy(), theta != 0, objective(x, share)
    while True:
        theta[given] = descend(objective(x[given], share), theta[given], rho, rho * TOLERANCE)
        steep = ~given & (abs(loss(theta)[1]) > rho * (1 + TOLERANCE))
        if not steep.any():
            return theta
        given |= steep


def refit(theta: np.ndarray, x: sparse.csr_array, share: np.ndarray, ridge: float) -> np.ndarray:
    """Minimise the loss plus ridge ‖θ‖² / 2, starting from θ."""
    return descend(objective(x, share, ridge), theta, 0, 1e-7)
