"""Design matrices for crossed factors."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from camstudy.analysis.scores import Floats

T = TypeVar("T")


def terms(factors: Sequence[T]) -> Iterator[tuple[T, ...]]:
    """The empty term, each factor, each pair of factors, and so on."""
    for size in range(len(factors) + 1):
        yield from itertools.combinations(factors, size)


def contrasts(levels: int) -> Floats:
    """Orthonormal contrasts: a row for each level, and one column fewer."""
    from scipy.linalg import helmert

    return np.asarray(helmert(levels).T)


def crossed(blocks: Sequence[Floats], rows: int) -> Floats:
    """The columns of an interaction: every product of one column from each block."""
    return functools.reduce(
        lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(rows, -1), blocks, np.ones((rows, 1))
    )
