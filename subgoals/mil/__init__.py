"""Multiple-instance learning on feature vectors: Diverse Density and EM-DD."""

from subgoals.mil.classifiers import EMDD, DiverseDensity
from subgoals.mil.datasets import musk1

__all__ = ["EMDD", "DiverseDensity", "musk1"]
