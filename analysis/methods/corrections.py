"""Corrections for a family of tests."""

from collections.abc import Sequence
from typing import Literal

Correction = Literal["bonferroni", "holm", "none"]


def corrected(p_values: Sequence[float | None], method: Correction) -> list[float | None]:
    """Adjusted p-values. As in R, a test that could not be made is no part of the family.

    statsmodels' ``multipletests`` counts such tests, and its Holm runs the garbage collector on
    every call, which would dominate a power simulation.
    """
    ranked = sorted((p, i) for i, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, i) in enumerate(ranked):
        factor = {"bonferroni": len(ranked), "holm": len(ranked) - rank, "none": 1}[method]
        adjusted[i] = highest = max(highest, min(1.0, p * factor))
    return adjusted
