"""The option of Bayes factors beside a t-test."""

import math

from pydantic import Field

from camstudy.analysis.kinds._common.parameters import FamilyParams
from camstudy.analysis.methods.bayes import bayes_factor
from camstudy.analysis.tables import Row


class BayesParams(FamilyParams):
    bayes: bool = Field(False, description="Also give each test's JZS Bayes factor, BF10.")
    prior_scale: float = Field(
        math.sqrt(0.5),
        ge=0.01,
        le=10,
        description="With `bayes`: the scale of the Cauchy prior on the standardised effect.",
    )


def with_bayes_factor(params: FamilyParams, row: Row) -> Row:
    """Add ``bf10`` to the row of a t-test, if it was asked for. Two groups pool their variance."""
    if not (isinstance(params, BayesParams) and params.bayes):
        return row
    if row["t"] is None:
        return row | {"bf10": None}
    t, df, n = row["t"], row["df"], row["df"] + 1
    if "g" in row and "design_effect" in row:
        n = (df + 2) / 4  # Two equal groups with these degrees of freedom.
    elif "g" in row:
        df, n = row["n_a"] + row["n_b"] - 2, 1 / (1 / row["n_a"] + 1 / row["n_b"])
        t = row["g"] / (1 - 3 / (4 * df - 1)) * math.sqrt(n)
    return row | {"bf10": bayes_factor(t, df, n, params.prior_scale, params.tail)}


def bayes_notes(params: FamilyParams, random: bool) -> list[str]:
    """The sentences that explain ``bf10`` under a table, if it was asked for."""
    if not (isinstance(params, BayesParams) and params.bayes):
        return []
    prior = "Cauchy" if params.tail == "two-sided" else "half-Cauchy"
    pooled = " It assumes equal variances." * hasattr(params, "between")
    if random:
        pooled = " It is approximate, being that of a sample with this t and df."
    return [
        f"BF10 is the JZS Bayes factor for an effect over none, with a {prior} prior of scale "
        f"{params.prior_scale:.3g}; below 1 it favours none. It is uncorrected.{pooled}"
    ]
