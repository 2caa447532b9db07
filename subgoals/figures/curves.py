"""Curves with their uncertainty."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from subgoals.experiments.intervals import band


def learning_curves(
    axes: Axes, steps: Mapping[str, np.ndarray], *, first: int = 1, title: str = ""
) -> None:
    """For each agent, the mean of ``steps[run, episode]`` and its 95% bootstrap band."""
    for (agent, runs), style in zip(steps.items(), ("-", "--", "-.", ":"), strict=False):
        mean, low, high = band(runs)
        episodes = first + np.arange(len(mean))
        (line,) = axes.plot(episodes, mean, style, label=agent)
        axes.fill_between(episodes, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set(xlabel="episode", ylabel="steps", title=title)
    axes.legend(frameon=False)
