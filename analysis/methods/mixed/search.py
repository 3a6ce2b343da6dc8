"""Finds a likelihood's maximum and its curvature there, or says that it could not."""

from collections.abc import Callable

import numpy as np

from camstudy.analysis.methods.binary import NoFit
from camstudy.analysis.methods.mixed.estimates import NOT_CONVERGED
from camstudy.analysis.scores import Floats

Objective = Callable[[Floats], tuple[float, Floats]]
"""Gives minus the log-likelihood and its gradient. Parameters should be near 1 in size."""

_STEP = 1e-4
_ITERATIONS = 400
_GAIN_LEFT = 1e-6
"""A fit has converged when a Newton step would raise the log-likelihood by less than this."""


def slopes(function: Callable[[Floats], float | Floats], at: Floats) -> Floats:
    """Central differences, with a row for each parameter."""
    steps = np.eye(len(at)) * _STEP
    return np.array([(function(at + h) - function(at - h)) / (2 * _STEP) for h in steps])


def minimise(objective: Objective, start: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The minimum, and the inverse of the Hessian there. ``errors`` guesses standard errors."""
    from scipy.optimize import minimize

    def scaled(point: Floats) -> tuple[float, Floats]:
        value, gradient = objective(start + point * errors)
        return value, gradient * errors

    try:
        with np.errstate(all="ignore"):
            options = {"gtol": 1e-4, "maxiter": _ITERATIONS}
            found = minimize(scaled, start * 0, jac=True, method="BFGS", options=options)
            best = start + found.x * errors
            hessian = slopes(lambda point: objective(point)[1], best)
            roots, axes = np.linalg.eigh((hessian + hessian.T) * np.outer(errors, errors) / 2)
    except np.linalg.LinAlgError:
        raise NoFit(NOT_CONVERGED) from None
    # At a singular fit the likelihood is flat along some variance parameters. As in lmerTest,
    # those directions are left out of the inverse.
    curved = roots > 1e-5
    inverse = (axes[:, curved] / roots[curved]) @ axes[:, curved].T
    if not (roots[0] > -1e-3 and found.jac @ inverse @ found.jac / 2 < _GAIN_LEFT):
        raise NoFit(NOT_CONVERGED)
    return best - errors * (inverse @ found.jac), inverse * np.outer(errors, errors)


def is_flat(uncertainty: Floats, errors: Floats) -> bool:
    """Whether ``minimise`` left out some direction, or found next to no curvature along it."""
    sizes = np.linalg.eigvalsh(uncertainty / np.outer(errors, errors))
    return bool(sizes[0] < 1e-9 or sizes[-1] > 1e3)
