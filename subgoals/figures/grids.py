"""Pictures of a world, and of values laid over it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from subgoals.figures.style import BLUE, GREEN, GREY, PURPLE, RED
from subgoals.worlds.grid import ACTIONS, GOAL, HOLE, KEY, LOCK, WALL, World

_FILL = {WALL: "#444444", GOAL: GREEN, HOLE: BLUE, KEY: PURPLE, LOCK: GREY}


def shade(axes: Axes, world: World, states: Iterable[int], colour: str) -> None:
    """Fill the cells of some states."""
    image = np.zeros((*world.shape, 4))
    for state in states:
        image[world.cell(state)] = to_rgba(colour)
    axes.imshow(image, interpolation="nearest")


def draw(axes: Axes, world: World, *, title: str = "", numbers: float = 0) -> None:
    """Draw a world's walls, goals, holes, keys and locks. ``numbers`` is a font size for states."""
    for character, colour in _FILL.items():
        shade(axes, world, np.flatnonzero(world.cells == character), colour)
    axes.set(xticks=[], yticks=[], title=title)
    axes.spines[:].set_visible(True)
    for (row, column), character in np.ndenumerate(world.cells):
        lettered = character in _FILL and character != WALL and max(world.shape) <= 40
        if numbers or lettered:
            text = str(row * world.shape[1] + column) if numbers else str(character)
            colour = "white" if character in _FILL else "black"
            axes.text(column, row, text, ha="center", va="center", size=numbers or 6, c=colour)


def heat(
    axes: Axes, world: World, values: Mapping[Any, float], label: str, title: str = "", **scale: Any
) -> None:
    """Draw a world with a value in each state of ``values``, and a colour bar."""
    grid = np.full(world.shape, np.nan)
    for state, value in values.items():
        grid[world.cell(state)] = value
    image = axes.imshow(grid, cmap="viridis", interpolation="nearest", **scale)
    axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label=label)
    draw(axes, world, title=title)


def mark(axes: Axes, world: World, states: Iterable[int], colour: str = RED) -> None:
    """Put a numbered disc on each state, from 1."""
    for rank, state in enumerate(states, start=1):
        row, column = world.cell(state)
        disc = {"boxstyle": "circle,pad=0.15", "facecolor": colour, "edgecolor": "white"}
        axes.text(column, row, str(rank), ha="center", va="center", size=8, c="white", bbox=disc)


def arrows(axes: Axes, world: World, actions: Mapping[int, int], colour: str = "black") -> None:
    """Draw the action that a policy takes in each of some states."""
    rows, columns = np.transpose([world.cell(state) for state in actions])
    down, right = 0.6 * np.array(list(ACTIONS.values()))[list(actions.values())].T
    units: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "middle"}
    axes.quiver(columns, rows, right, down, color=colour, width=0.004, **units)
