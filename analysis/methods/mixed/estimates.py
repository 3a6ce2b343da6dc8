"""What is asked of a fit, and what every way of fitting gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from camstudy.analysis.methods.binary import Link
from camstudy.analysis.methods.mixed.design import RandomBlock
from camstudy.analysis.scores import Floats

ModelName = Literal["linear", "logistic", "ordinal"]
NOT_CONVERGED = "the fit did not converge"


@dataclass(frozen=True)
class Problem:
    """A model and its data. The first column of ``matrix`` is the intercept."""

    model: ModelName
    response: Floats
    """Numbers; 0 or 1; or the categories, from 0."""
    matrix: Floats
    blocks: Sequence[RandomBlock] = ()
    link: Link = "logit"
    reml: bool = True
    quadrature: int = 1


@dataclass(frozen=True)
class MixedFit:
    """A converged fit. An ordinal model's intercept is minus the mean of its thresholds."""

    estimates: Floats
    covariance: Floats
    variances: list[Floats]
    """The covariance matrix of each block's random effects."""
    log_likelihood: float
    residual: float | None = None
    """A linear model's residual variance."""
    satterthwaite: Callable[[Floats], float] | None = None
    """Gives a linear model's denominator degrees of freedom for a hypothesis."""
    thresholds: Sequence[tuple[float, float]] = ()
    """An ordinal model's thresholds, each with its standard error."""
    rough_df: bool = False
    """Whether the likelihood is flat along some variance, which ``satterthwaite`` then ignores."""
