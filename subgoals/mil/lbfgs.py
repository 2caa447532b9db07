"""L-BFGS with a backtracking line search.

SciPy's version wakes BLAS threads at every step. On problems this small they only spin, and in a
process pool they make a fit many times slower.
"""

from collections import deque
from collections.abc import Callable

import numpy as np


def descend(
    f: Callable[[np.ndarray], tuple[float, np.ndarray]], x: np.ndarray, steps: int
) -> list[np.ndarray]:
    """The points of at most ``steps`` steps downhill from x. ``f`` gives value and gradient."""
    value, gradient = f(x)
    path = [x]
    memory: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=10)
    gain = np.inf
    while len(path) <= steps and gain > 1e-8 and abs(gradient).max() > 1e-5:
        move = -_times_inverse_hessian(gradient, memory)
        for _ in range(30):
            new_value, new_gradient = f(x + move)
            if new_value < value + 1e-4 * np.vdot(gradient, move):
                break
            move /= 2
        else:
            break
        gain, change = value - new_value, new_gradient - gradient
        # A pair without positive curvature could turn the next move uphill.
        if (curvature := float(np.vdot(move, change))) > 1e-12:
            memory.append((move, change, curvature))
        else:
            memory.clear()
        x, value, gradient = x + move, new_value, new_gradient
        path.append(x)
    return path


def _times_inverse_hessian(vector: np.ndarray, memory: deque) -> np.ndarray:
    """The two-loop recursion. With nothing remembered, the vector scaled to length 1."""
    if not memory:
        return vector / np.linalg.norm(vector)
    weights = []
    for move, change, curvature in reversed(memory):
        weights.append(np.vdot(move, vector) / curvature)
        vector = vector - weights[-1] * change
    _, change, curvature = memory[-1]
    vector = vector * curvature / np.vdot(change, change)
    for move, change, curvature in memory:
        vector = vector + (weights.pop() - np.vdot(change, vector) / curvature) * move
    return vector
