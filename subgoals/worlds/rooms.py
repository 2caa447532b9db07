"""The thesis's worlds (Figures 1.1, 5.1 and 5.6), with the measurements of the author's code."""

from dataclasses import replace

import numpy as np

from subgoals.worlds.grid import FREE, GOAL, START, WALL, World


def two_room(width: int = 21) -> World:
    """Two rooms of 10 rows, with a doorway of two cells in the middle column.

    Episodes start anywhere in the left room, and the goal is the bottom right corner.
    """
    if width < 15 or width % 2 == 0:
        raise ValueError(f"width must be odd and at least 15, not {width}")
    wall = width // 2
    cells = np.full((10, width), FREE)
    cells[:, :wall] = START
    cells[:, wall] = WALL
    cells[4:6, wall] = FREE
    cells[-1, -1] = GOAL
    world = World(tuple(map("".join, cells)), "two-room", step_limit=10 * (width - 1))
    return replace(
        world,
        excluded=world.block(6, 9, width - 5, width - 1),
        expected=world.block(3, 6, wall - 2, wall + 2),
    )


def four_room() -> World:
    """Four rooms of 10 x 10 cells. Episodes start in the left two; the goal is the east door."""
    cells = np.full((21, 21), FREE)
    cells[:, :10] = START
    cells[:, 10] = cells[10, :] = WALL
    cells[4, 10] = cells[15, 10] = cells[10, 4] = FREE
    cells[10, 16] = GOAL
    world = World(tuple(map("".join, cells)), "four-room", step_limit=400)
    excluded = world.block(8, 12, 15, 17)
    doorways = world.block(3, 5, 8, 12) | world.block(14, 16, 8, 12) | world.block(8, 12, 3, 5)
    ring = world.block(7, 13, 14, 18) - excluded
    return replace(world, excluded=excluded, expected=doorways | ring)
