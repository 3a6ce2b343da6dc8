"""The linear mixed models that ``glmm`` cannot fit, such as those with uncorrelated slopes."""

import math

import numpy as np

from camstudy.analysis.methods.mixed.estimates import MixedFit, Problem
from camstudy.analysis.methods.mixed.search import is_flat, minimise, slopes
from camstudy.analysis.methods.mixed.system import Factorised, RandomEffects
from camstudy.analysis.scores import Floats


def fit_linear(problem: Problem) -> MixedFit:
    """Fit by REML or ML. The parameters are ``Λ`` and the log of the residual variance."""
    random, (rows, width) = RandomEffects(problem.blocks), problem.matrix.shape
    basis, triangle = np.linalg.qr(problem.matrix)
    back, plain = np.linalg.inv(triangle), basis.T @ problem.response
    columns = np.column_stack([basis, problem.response - basis @ plain])
    freedom = rows - width * problem.reml
    units = 2 * np.log(np.abs(triangle.diagonal())).sum()

    def solved(theta: Floats) -> tuple[float, float, Floats, Floats]:
        """The log-determinants, the sum of squares, the coefficients and their unit covariance."""
        entries = random.values @ random.factor(theta)
        system = Factorised(random, entries, np.ones(rows))
        projected = np.column_stack([random.transposed_times(entries, x) for x in columns.T])
        products = columns.T @ columns - projected.T @ system.solve(projected)
        inverse = np.linalg.inv(products[:-1, :-1])
        change = inverse @ products[:-1, -1]
        logs = system.log_determinant + problem.reml * (units - np.linalg.slogdet(inverse)[1])
        squares = products[-1, -1] - products[-1, :-1] @ change
        return logs, squares, back @ (plain + change), back @ inverse @ back.T

    def loss(point: Floats) -> float:
        logs, squares = solved(point[:-1])[:2]
        return (
            float(logs + squares / np.exp(point[-1]) + freedom * (math.log(math.tau) + point[-1]))
            / 2
        )

    def covariance_at(point: Floats) -> Floats:
        return np.asarray(solved(point[:-1])[3] * np.exp(point[-1]))

    groups = np.array([block.size for block in problem.blocks])[random.owner[random.free[0]]]
    start = np.r_[random.start, math.log(solved(random.start)[1] / freedom)]
    errors = 1 / np.sqrt(np.r_[groups, rows / 2])
    best, uncertainty = minimise(lambda point: (loss(point), slopes(loss, point)), start, errors)
    covariance, changes, residual = covariance_at(best), slopes(covariance_at, best), best[-1]

    def satterthwaite(hypothesis: Floats) -> float:
        """Fai and Cornelius's combination of the uncorrelated contrasts' degrees of freedom."""
        variances, axes = np.linalg.eigh(hypothesis @ covariance @ hypothesis.T)
        contrasts = axes.T @ hypothesis
        gradients = np.einsum("ci,kij,cj->ck", contrasts, changes, contrasts)
        each = 2 * variances**2 / np.einsum("ck,kl,cl->c", gradients, uncertainty, gradients)
        if np.ptp(each) < 1e-8:
            return float(each[0])
        mean = (each / (each - 2)).sum()
        return 2.0 if each.min() <= 2 else float(2 * mean / (mean - len(each)))

    return MixedFit(
        solved(best[:-1])[2],
        covariance,
        [block * math.exp(residual) for block in random.variances(best[:-1])],
        -loss(best),
        math.exp(residual),
        satterthwaite,
        rough_df=is_flat(uncertainty, errors),
    )
