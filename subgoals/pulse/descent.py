"""OWL-QN: limited-memory BFGS for a smooth function plus ρ ‖θ‖₁, with exact zeros.

SciPy's L-BFGS-B can solve the same problem, but it calls BLAS, whose rounding differs between
processors. An L1 optimum need not be unique, so the selected features would differ too.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

MEMORY = 10
MOST_STEPS = 10_000


def slope(theta: np.ndarray, gradient: np.ndarray, rho: float) -> np.ndarray:
    """The subgradient of least size. It is 0 exactly at an optimum."""
    return np.where(
        theta == 0, gradient - gradient.clip(-rho, rho), gradient + rho * np.sign(theta)
    )


def _dot(u: np.ndarray, v: np.ndarray) -> float:
    return np.add.reduce(u * v)


def _newton(g: np.ndarray, past: deque[tuple[np.ndarray, np.ndarray, float]]) -> np.ndarray:
    """H⁻¹ g, as estimated from past steps s, their changes of gradient y, and s · y."""
    shares = []
    for s, y, sy in reversed(past):
        shares.append(_dot(s, g) / sy)
        g = g - shares[-1] * y
    if past:
        _, y, sy = past[-1]
        g = g * (sy / _dot(y, y))
    for s, y, sy in past:
        g = g + (shares.pop() - _dot(y, g) / sy) * s
    return g


def descend(
    smooth: Callable[[np.ndarray], tuple[float, np.ndarray]],
    theta: np.ndarray,
    rho: float,
    tolerance: float,
) -> np.ndarray:
    """Go downhill from θ until no slope is above the tolerance, or rounding stops all progress."""
    past: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=MEMORY)
    value, gradient = smooth(theta)
    for _ in range(MOST_STEPS):
        g = slope(theta, gradient, rho)
        if abs(g).max(initial=0) <= tolerance:
            break
        # The norm is linear within an orthant, so a weight that would leave it stops at 0.
        orthant, step = np.sign(np.where(theta == 0, -g, theta)), -_newton(g, past)
        for halvings in range(40):
            new = theta + step / 2**halvings
            if rho:
                new[new * orthant <= 0] = 0
            s, (new_value, new_gradient) = new - theta, smooth(new)
            if new_value - value + rho * _dot(orthant, s) < min(1e-4 * _dot(g, s), 0):
                break
        else:
            if not past:
                break
            past.clear()
            continue
        y = (new_gradient - gradient) * (s != 0)
        if (sy := _dot(s, y)) > 0:
            past.append((s, y, sy))
        theta, value, gradient = new, new_value, new_gradient
    return theta
