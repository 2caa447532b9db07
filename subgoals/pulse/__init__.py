"""PULSE (Lieck and Toussaint): learn which parts of the past predict the present."""

from subgoals.pulse.features import Feature
from subgoals.pulse.learner import PULSE
from subgoals.pulse.planner import plan

__all__ = ["PULSE", "Feature", "plan"]
