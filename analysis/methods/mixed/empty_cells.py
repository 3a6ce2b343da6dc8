"""What can still be estimated and tested when some combinations of levels have no data."""

from collections.abc import Sequence

import numpy as np

from camstudy.analysis.scores import Floats

_ZERO = 1e-8


def independent_columns(matrix: Floats) -> np.ndarray:
    """Which columns to keep. As in lme4, one goes if it follows from those before it."""
    triangle = np.linalg.qr(matrix).R
    kept, basis = np.zeros(matrix.shape[1], dtype=bool), np.zeros((len(triangle), 0))
    for i, column in enumerate(triangle.T):
        rest = column - basis @ (basis.T @ column)
        if np.linalg.norm(rest) > _ZERO * np.linalg.norm(column):
            kept[i], basis = True, np.column_stack([basis, rest / np.linalg.norm(rest)])
    return kept


def in_terms_of(matrix: Floats, columns: Floats) -> Floats:
    """The weights that make these columns out of the matrix's."""
    lengths = np.linalg.norm(matrix, axis=0)
    return np.asarray(np.linalg.lstsq(matrix / lengths, columns)[0] / lengths[:, None])


def type_three(own: Floats, larger: Sequence[Floats], others: Sequence[Floats]) -> Floats:
    """A term's type III hypothesis, which has no rows if the data cannot test it.

    Each argument gives a term's effects, one for every level or cell, in terms of the model's
    coefficients; ``larger`` are the terms that contain this one. The hypothesis is all that
    involves no other term, less what belongs to the larger ones alone. That is SAS's definition,
    which lmerTest follows.
    """
    from scipy.linalg import null_space

    def free_of(terms: Sequence[Floats]) -> Floats:
        return np.asarray(null_space(np.hstack(terms).T, _ZERO).T)

    effects = np.hstack([own, *larger])
    involved, theirs = free_of(others), free_of([*others, own])
    if len(theirs):
        overlap = (theirs @ effects) @ (involved @ effects).T
        involved = null_space(overlap, _ZERO).T @ involved
    # Each row then starts with one coefficient of its own, as a full design's do.
    leading = independent_columns(np.where(np.abs(involved) < _ZERO, 0, involved))
    return np.asarray(np.linalg.solve(involved[:, leading], involved))
