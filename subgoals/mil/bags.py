"""Bags of feature vectors, checked and stacked."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Bags(NamedTuple):
    """Row j of ``instances`` belongs to bag ``owner[j]``; bag i begins at row ``first[i]``."""

    instances: np.ndarray
    owner: np.ndarray
    first: np.ndarray


def stack(bags: Iterable[ArrayLike]) -> Bags:
    """Check that the bags are finite, non-empty tables of one width, and stack them."""
    arrays = [np.asarray(bag, dtype=float) for bag in bags]
    if not arrays:
        raise ValueError("there are no bags")
    for i, bag in enumerate(arrays):
        if bag.ndim != 2 or not bag.size:
            raise ValueError(f"bag {i} must be non-empty (instances, features), not {bag.shape}")
        if bag.shape[1] != arrays[0].shape[1]:
            raise ValueError(f"bag {i} has {bag.shape[1]} features; bag 0 has {arrays[0].shape[1]}")
        if not np.isfinite(bag).all():
            raise ValueError(f"bag {i} contains NaN or infinity")
    sizes = [len(bag) for bag in arrays]
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return Bags(np.concatenate(arrays), owner, np.cumsum(sizes) - sizes)
