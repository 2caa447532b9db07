"""DD and EM-DD as classifiers of bags, with scikit-learn's interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from subgoals.mil.bags import Bags, stack
from subgoals.mil.density import FLOOR, climb, distances, noisy_or
from subgoals.mil.em import LABEL_MODELS, em_dd


def _nearest(h: np.ndarray, bags: Bags) -> np.ndarray:
    return np.minimum.reduceat(distances(h, bags.instances), bags.first)


def best_threshold(d: np.ndarray, positive: np.ndarray) -> float:
    """The θ for which "d < θ" gets most bags right: the middle of the widest such gap."""
    edges = np.unique([0, *d, 2 * d.max() + FLOOR])
    cuts = (edges[:-1] + edges[1:]) / 2
    right = ((d < cuts[:, None]) == positive).sum(axis=1)
    return float(cuts[np.lexsort((np.diff(edges), right))[-1]])


class Hypothesis(NamedTuple):
    """The end of one climb, in the units of the raw features. ``loss`` is -log DD."""

    concept: np.ndarray
    scales: np.ndarray
    threshold: float
    loss: float

    def probability(self, bags: Bags) -> np.ndarray:
        """2^(-d / θ), where d is the distance of a bag's nearest instance."""
        return 0.5 ** (_nearest(np.array([self.concept, self.scales]), bags) / self.threshold)


@dataclass(kw_only=True, eq=False)
class _Classifier(ABC):
    start_bags: int | None = 3
    initial_scale: float = 0.1
    random_state: int | np.random.Generator | None = None

    @abstractmethod
    def _search(self, h: np.ndarray, bags: Bags, positive: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss and the hypothesis reached from h."""

    def fit(self, bags: Iterable[ArrayLike], labels: ArrayLike) -> Self:
        """Learn from bags, each an array of instances by raw features, and return the model.

        The labels take two values, and the greater marks a positive bag.
        """
        self._check_params()
        raw, labels = stack(bags), np.asarray(labels)
        _check_labels(labels, len(raw.first))
        classes = np.unique(labels)
        if len(classes) != 2:
            raise ValueError(f"labels must take exactly two values, not {len(classes)}")
        positive = labels == classes[1]

        centre, spread = raw.instances.mean(axis=0), raw.instances.std(axis=0)
        varies = np.ptp(raw.instances, axis=0) > 0
        shrink = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        standard = raw._replace(instances=(raw.instances - centre) * shrink)
        scales = np.full(len(centre), self.initial_scale)

        rng = np.random.default_rng(self.random_state)
        starters = rng.permutation(np.flatnonzero(positive))[: self.start_bags]
        found = []
        for start in standard.instances[np.isin(raw.owner, starters)]:
            loss, h = self._search(np.array([start, scales]), standard, positive)
            threshold = best_threshold(_nearest(h, standard), positive)
            found.append(Hypothesis(centre + h[0] * spread, abs(h[1]) * shrink, threshold, loss))

        self.hypotheses_ = sorted(found, key=lambda hypothesis: hypothesis.loss)
        self.concept_, self.scales_, self.threshold_, _ = self.hypotheses_[0]
        self.classes_, self.n_features_in_ = classes, len(centre)
        return self

    def predict_proba(self, bags: Iterable[ArrayLike]) -> np.ndarray:
        """One row a bag, one column a class. The second is 2^(-d / θ), and is not calibrated."""
        if not hasattr(self, "hypotheses_"):
            raise ValueError(f"this {type(self).__name__} is not fitted: call fit first")
        stacked = stack(bags)
        if (width := stacked.instances.shape[1]) != self.n_features_in_:
            raise ValueError(f"the bags have {width} features; the model has {self.n_features_in_}")
        p = self.hypotheses_[0].probability(stacked)
        return np.column_stack([1 - p, p])

    def predict(self, bags: Iterable[ArrayLike]) -> np.ndarray:
        """The label of each bag: positive if an instance is within the threshold of the concept."""
        likelier = self.predict_proba(bags).argmax(axis=1)
        return self.classes_[likelier]

    def score(self, bags: Iterable[ArrayLike], labels: ArrayLike) -> float:
        """The share of bags labelled correctly."""
        predicted, labels = self.predict(bags), np.asarray(labels)
        _check_labels(labels, len(predicted))
        return float(np.mean(predicted == labels))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments, and return the model."""
        if unknown := params.keys() - self.get_params():
            raise ValueError(f"unknown parameters {sorted(unknown)}; use {list(self.get_params())}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so the package need not depend on it.
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        binary = ClassifierTags(multi_class=False)
        return Tags("classifier", TargetTags(required=True), classifier_tags=binary)

    def _check_params(self) -> None:
        for name, value in self.get_params().items():
            if name == "start_bags" and value is None:
                continue
            is_count = isinstance(value, Integral) and int(value) > 0
            if name in ("start_bags", "steps", "rounds") and not is_count:
                raise ValueError(f"{name} must be a positive integer, not {value!r}")
            is_size = isinstance(value, Real) and 0 < float(value) < np.inf
            if name == "initial_scale" and not is_size:
                raise ValueError(f"{name} must be a positive number, not {value!r}")
            if name == "label_model" and value not in LABEL_MODELS:
                raise ValueError(f"{name} must be one of {list(LABEL_MODELS)}, not {value!r}")


def _check_labels(labels: np.ndarray, count: int) -> None:
    if labels.shape != (count,):
        raise ValueError(f"{count} bags need labels of shape ({count},), not {labels.shape}")
    if (labels != labels).any():
        raise ValueError("the labels contain NaN")


@dataclass(kw_only=True, eq=False)
class DiverseDensity(_Classifier):
    """Diverse Density with the noisy-or model (Maron and Lozano-Pérez, 1998).

    It seeks the concept c and scales s that make the labels likeliest, when an instance x matches
    with probability exp(-Σ s² (x - c)²) and a bag is positive if any of its instances matches.

    Args:
        start_bags: A climb starts at each instance of this many positive bags; ``None`` for all.
        initial_scale: Where s starts, on standardised features.
        random_state: The seed that draws the starting bags.
        steps: The most steps of L-BFGS in a climb.

    Attributes:
        concept_: The best c, in the units of the raw features.
        scales_: Its s, in the inverse of those units; 0 for a feature that never varied.
        threshold_: The distance θ that best separates the training bags.
        hypotheses_: ``(concept, scales, threshold, loss)`` for every climb, best first.
        classes_: The negative label, then the positive.
    """

    steps: int = 30

    def _search(self, h: np.ndarray, bags: Bags, positive: np.ndarray) -> tuple[float, np.ndarray]:
        h = climb(noisy_or, h, bags, positive, self.steps)[-1]
        return noisy_or(h, bags, positive)[0], h


@dataclass(kw_only=True, eq=False)
class EMDD(_Classifier):
    """EM-DD (Zhang and Goldman, 2002): DD that climbs on the nearest instance of each bag.

    The best climb is chosen on the training bags. The attributes, and the arguments
    ``start_bags``, ``initial_scale`` and ``random_state``, are those of :class:`DiverseDensity`.

    Args:
        label_model: The probability of a label, given that the nearest instance matches with
            probability p: ``"linear"``, 1 - abs(label - p), or ``"gaussian"``, exp(-(label - p)²).
        steps: The most steps of L-BFGS in an M step.
        rounds: The most M steps in a climb.
    """

    label_model: str = "linear"
    steps: int = 10
    rounds: int = 10

    def _search(self, h: np.ndarray, bags: Bags, positive: np.ndarray) -> tuple[float, np.ndarray]:
        loss = LABEL_MODELS[self.label_model]
        return em_dd(loss, h, bags, positive, self.steps, self.rounds)[-1]
