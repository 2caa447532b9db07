"""Planning with a model, whose last ``lags`` steps are a Markov state."""

import math
from collections.abc import Callable, Hashable, Sequence
from numbers import Real

import numpy as np

from subgoals.pulse.model import Model, check_size

Policy = Callable[[Sequence[Hashable], Sequence[Hashable], Sequence[Hashable]], Hashable]


def plan(model: Model, gamma: float = 0.9) -> Policy:
    """The best policy according to a fitted model, by value iteration over histories h.

    Q(h, a) = Σ p(o, r | a, h) (r + γ max Q(h', ·)), where h' drops the oldest step of h and
    gains (a, o, r). Every history is listed, so the tables grow exponentially with the lags, and
    one of over 20 million entries is refused.

    Args:
        model: A fitted model, whose rewards are numbers.
        gamma: The discount γ, at least 0 and below 1.

    Returns:
        A function from the actions, observations and rewards so far to the next action. Until
        there are ``lags`` steps, it gives the model's first action.
    """
    if not 0 <= gamma < 1:
        raise ValueError(f"gamma must be at least 0 and below 1, not {gamma}")
    actions, _, rewards = values = model.values
    if not all(isinstance(r, Real) and math.isfinite(r) for r in rewards):
        raise ValueError("planning needs rewards that are finite numbers")
    sizes, lags = [len(v) for v in values], model.lags
    histories, steps = math.prod(sizes) ** lags, math.prod(sizes)
    check_size(histories * max(steps, len(actions) * (3 * lags + 1)), "planning")
    contexts = np.indices(sizes * lags + sizes[:1]).reshape(3 * lags + 1, -1).T
    p = np.exp(model._log_p(contexts)).reshape(histories, len(actions), -1)
    reward = (p * [float(r) for _, r in model.outcomes]).sum(axis=2)
    # A history is a number in base `steps`, so h' is h shifted by one digit.
    following = np.arange(p.size).reshape(p.shape) % histories
    q, scale = reward, abs(reward).max() or 1
    for _ in range(math.ceil(math.log(1e-6, gamma)) if gamma else 0):
        q = reward + gamma * np.einsum("hay,hay->ha", p, q.max(axis=1)[following])
    # Of actions that differ by rounding alone, the first is taken.
    best = (q >= q.max(axis=1, keepdims=True) - 1e-9 * scale).argmax(axis=1)

    def policy(*past: Sequence[Hashable]) -> Hashable:
        if max(map(len, past)) < lags:
            return actions[0]
        return actions[best[np.ravel_multi_index((0, *model._history(past)), (1, *sizes * lags))]]

    return policy
