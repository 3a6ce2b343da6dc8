"""Corrections for a family of tests."""

from collections.abc import Sequence
from typing import Literal

Correction = Literal["bonferroni", "holm", "none"]


def corrected(p_values: Sequence[float | None], method: Correction) -> list[float | None]:
    """Adjusted p-values. As in R, a None is no part of the family; statsmodels would count it."""
    from statsmodels.stats.multitest import multipletests

    made = [p for p in p_values if p is not None]
    if len(made) > 1 and method == "bonferroni":
        made = multipletests(made, method="bonferroni")[1].tolist()
    elif method == "holm":
        made = _holm(made)
    adjusted = iter(made)
    return [None if p is None else next(adjusted) for p in p_values]


def _holm(p_values: list[float]) -> list[float]:
    """statsmodels' Holm runs the garbage collector on every call, which would swamp ``power``."""
    adjusted, highest = list(p_values), 0.0
    for rank, (p, i) in enumerate(sorted((p, i) for i, p in enumerate(p_values))):
        adjusted[i] = highest = max(highest, min(1.0, p * (len(p_values) - rank)))
    return adjusted
