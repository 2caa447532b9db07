"""Find subgoals in reinforcement-learning episodes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subgoals import gym as gym
    from subgoals import mil as mil
    from subgoals import pulse as pulse
    from subgoals.finders.density import Conventions as Conventions
    from subgoals.finders.discovery import Discovery as Discovery
    from subgoals.finders.discovery import discover as discover
    from subgoals.finders.proximity import Proximity as Proximity
    from subgoals.finders.tuned import emdd_rl as emdd_rl
    from subgoals.finders.tuned import sdd as sdd
    from subgoals.learning.agents import OptionAgent as OptionAgent
    from subgoals.learning.td import QLearner as QLearner
    from subgoals.readers.logs import read_log as read_log
    from subgoals.readers.maps import read_map as read_map
    from subgoals.worlds.grid import World as World
    from subgoals.worlds.rooms import four_room as four_room
    from subgoals.worlds.rooms import two_room as two_room

# Each name is imported on first use, so that `subgoals --help` does not wait for numba.
_HOMES = {
    "Conventions": "finders.density",
    "Discovery": "finders.discovery",
    "OptionAgent": "learning.agents",
    "Proximity": "finders.proximity",
    "QLearner": "learning.td",
    "World": "worlds.grid",
    "discover": "finders.discovery",
    "emdd_rl": "finders.tuned",
    "four_room": "worlds.rooms",
    "read_log": "readers.logs",
    "read_map": "readers.maps",
    "sdd": "finders.tuned",
    "two_room": "worlds.rooms",
}
_SUBPACKAGES = ("mil", "pulse")
__all__ = [*_HOMES, *_SUBPACKAGES]


def __getattr__(name: str) -> Any:
    # gym needs an extra, so it stays out of __all__, which `import *` and help() load whole.
    if name in (*_SUBPACKAGES, "gym"):
        return import_module(f"subgoals.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'subgoals' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"subgoals.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
