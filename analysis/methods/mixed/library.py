"""Linear and logistic mixed models through the ``glmm`` package, which nothing else imports."""

import warnings
from importlib.util import find_spec

import numpy as np

from camstudy.analysis.methods.binary import NoFit
from camstudy.analysis.methods.mixed.design import RandomBlock
from camstudy.analysis.methods.mixed.empty_cells import in_terms_of, independent_columns
from camstudy.analysis.methods.mixed.estimates import NOT_CONVERGED, MixedFit, Problem
from camstudy.analysis.scores import Floats

_FATAL = ("SeUnavailableWarning", "VarianceAtLimitWarning", "HessianSeFallbackWarning")


def suits_library(problem: Problem) -> bool:
    """Whether ``glmm`` can fit this. It needs an intercept, and a fixed effect, for every slope."""
    if find_spec("glmm") is None:  # It has no wheels for Intel Macs or for Linux on ARM.
        return False
    if problem.model == "ordinal":
        return False
    matrix = _with_slopes(problem)
    return all(_slopes(matrix, block) is not None for block in problem.blocks)


def _with_slopes(problem: Problem) -> Floats:
    """The same linear model with the random slopes among its columns, if they follow from them.

    So it is with the linear trend of a factor. ``glmm`` is then twenty times faster than we are.
    """
    matrix, blocks = problem.matrix, problem.blocks
    if problem.model != "linear" or all(_slopes(matrix, x) is not None for x in blocks):
        return matrix
    columns = np.hstack([matrix[:, :1], *(block.values for block in blocks), matrix])
    columns = columns[:, independent_columns(columns)]
    return columns if columns.shape == matrix.shape else matrix


def _slopes(matrix: Floats, block: RandomBlock) -> list[int] | None:
    found = [np.flatnonzero((matrix == x[:, None]).all(axis=0)) for x in block.values.T]
    if not all(map(len, found)) or found[0][0] != 0:
        return None
    return [int(same[0]) for same in found[1:]]


def fit_with_library(problem: Problem) -> MixedFit:
    """Fit the model. ``glmm`` gets coded columns under made-up names, and no user's text."""
    import glmm

    linear, matrix = problem.model == "linear", _with_slopes(problem)
    back = np.eye(matrix.shape[1])
    if matrix is not problem.matrix:
        back = in_terms_of(problem.matrix, matrix)
    fixed = {f"x{i}": np.ascontiguousarray(x) for i, x in enumerate(matrix.T) if i}
    columns, terms = {"y": problem.response, **fixed}, ["1", *fixed]
    # glmm eliminates its first grouping, so it is many times faster with the largest one there.
    for i, block in sorted(enumerate(problem.blocks), key=lambda one: -one[1].size):
        columns[f"g{i}"] = block.codes.astype(str)
        slopes = "".join(f" + x{j}" for j in _slopes(matrix, block) or ())
        terms.append(f"(1{slopes} | g{i})")
    options = (
        {"family": "gaussian", "reml": problem.reml}
        if linear
        else {"family": "binomial", "link": problem.link, "nagq": problem.quadrature}
    )
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        fit = glmm.fit(columns, f"y ~ {' + '.join(terms)}", anova_test="Wald", **options)
    categories = {warning.category.__name__ for warning in raised}
    if (
        not fit.converged
        or not np.isfinite(fit.vcov).all()
        or categories.intersection(_FATAL)
        or (linear and fit.df_method != "satterthwaite")
    ):
        raise NoFit(NOT_CONVERGED)

    def satterthwaite(hypothesis: Floats) -> float:
        return float(fit.contrast_test(hypothesis @ back)["DenDF"][0])

    packed = {name: values for (name, _), values in zip(fit.re_groups, fit.varcorr, strict=True)}
    return MixedFit(
        back @ fit.beta,
        back @ fit.vcov @ back.T,
        [_unpacked(packed[f"g{i}"], len(block.names)) for i, block in enumerate(problem.blocks)],
        float(fit.loglik + (np.linalg.slogdet(back)[1] if linear and problem.reml else 0)),
        float(fit.dispersion) if linear else None,
        satterthwaite if linear else None,
        rough_df="SatterthwaiteCurvatureWarning" in categories,
    )


def _unpacked(values: Floats, size: int) -> Floats:
    matrix = np.zeros((size, size))
    matrix[np.triu_indices(size)] = values
    return matrix + np.triu(matrix, 1).T
