"""Repeated-measures and mixed ANOVA with type III sums of squares, as R's car and afex give.

statsmodels' ``AnovaRM`` has no groups, sphericity test or effect sizes, so each effect is computed
from the participants' scores on its orthonormal contrasts.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from camstudy.analysis.methods.clustered import combined
from camstudy.analysis.methods.means import NOISE, size_of
from camstudy.analysis.methods.random_factors import TOO_FEW_LEVELS, Widened, widened
from camstudy.analysis.methods.ranks import with_ties
from camstudy.analysis.scores import Floats, Indices, Sample
from camstudy.analysis.tables import Row

COLUMNS = (
    "ss", "ss_error", "df1", "df2", "f", "partial_eta_squared", "generalized_eta_squared",
    "mauchly_w", "mauchly_p", "epsilon_gg", "epsilon_hf", "p_sphericity", "p_gg", "p_hf", "note",
)  # fmt: skip

T = TypeVar("T")


def anova(
    scores: Floats,
    within: Mapping[str, int],
    between: Mapping[str, Indices],
    samples: Sequence[Sample] = (),
) -> dict[str, Row]:
    """Test every main effect and interaction, and return the rows by the effect's name.

    ``scores`` has a column for each cell, the last factor varying fastest. ``within`` counts each
    factor's levels; ``between`` gives each participant's level, from 0. No group may be empty, and
    there must be more participants than groups.

    With random factors, ``samples`` has each cell's scores in each group, with the groups varying
    slowest. F is then a quasi-F ratio.
    """
    n, size = len(scores), size_of(scores)
    blocks = {
        term: crossed([contrasts(between[f].max() + 1)[between[f]] for f in term], n)
        for term in terms(list(between))
    }
    design = np.hstack(list(blocks.values()))
    owner = [term for term, block in blocks.items() for _ in range(block.shape[1])]
    inverse = np.linalg.inv(design.T @ design)
    error_df = n - design.shape[1]
    # By coefficient, the weight of each group's mean.
    keys = combined([np.zeros(n, dtype=np.intp), *between.values()])
    by_group = inverse @ design.T @ (keys[:, None] == np.arange(design.shape[1]))
    effects: dict[str, Row] = {}
    all_error = 0.0
    for repeated in terms(list(within)):
        parts = [
            contrasts(k) if f in repeated else np.full((k, 1), k**-0.5) for f, k in within.items()
        ]
        basis: Any = np.ones((1, 1))
        for part in parts:
            basis = np.kron(basis, part)
        projected = (scores - scores.mean()) @ basis
        fitted = inverse @ design.T @ projected
        residuals = projected - design @ fitted
        varies = size_of(residuals) > NOISE * size
        error = residuals.T @ residuals * varies
        all_error += np.trace(error)
        for grouped in blocks:
            if grouped or repeated:
                own = np.array([term == grouped for term in owner])
                ss = np.sum(fitted[own] * np.linalg.solve(inverse[np.ix_(own, own)], fitted[own]))
                effect = _effect(float(ss), int(own.sum()), error, error_df, scores.shape[1])
                if samples and "f" in effect:
                    root = np.linalg.cholesky(inverse[np.ix_(own, own)])
                    tested = np.kron(np.linalg.solve(root, by_group[own]), basis.T)
                    effect = _quasi_f(effect, samples, tested, error, error_df)
                effects[":".join((*grouped, *repeated))] = dict.fromkeys(COLUMNS) | effect
    for effect in effects.values():
        if effect["f"] is not None:
            effect["generalized_eta_squared"] = effect["ss"] / (effect["ss"] + all_error)
    return effects


def aligned_rank_anova(
    scores: Floats, within: Mapping[str, int], between: Mapping[str, Indices]
) -> dict[str, Row]:
    """As ``anova``, on the aligned ranks of Wobbrock, Findlater, Gergle and Higgins (2011).

    For each effect, every other is taken out of the scores before they are ranked. The ``_pooled``
    columns give the test with one error term for all within-participant effects, which is that of
    a model with a random intercept for each participant.
    """
    from scipy.special import fdtrc
    from scipy.stats import rankdata

    places = np.indices((len(scores), *within.values())).reshape(len(within) + 1, -1)
    codes = {f: group[places[0]] for f, group in between.items()}
    codes |= dict(zip(within, places[1:], strict=True))
    values, means = scores.ravel(), {}
    for term in terms(list(codes)):
        cell = combined([0 * places[0], *(codes[f] for f in term)])
        means[term] = (np.bincount(cell, values) / np.bincount(cell))[cell]
    effects = anova(scores, within, between)
    repeated = [":".join(term) for term in terms(list(within)) if term]
    for term in filter(None, means):
        own = sum((-1) ** (len(term) - len(part)) * means[part] for part in terms(term))
        aligned = with_ties(values - means[tuple(codes)] + own, size_of(scores))
        found = anova(rankdata(aligned).reshape(scores.shape), within, between)
        row: Row = found[":".join(term)] | dict.fromkeys(("f_pooled", "df2_pooled", "p_pooled"))
        strata = [found[x] for x in repeated] if set(term) & set(within) else [row]
        if all(one["f"] is not None for one in (row, *strata)):
            df2, error = (sum(one[x] for one in strata) for x in ("df2", "ss_error"))
            f = row["ss"] / row["df1"] / (error / df2)
            row |= {"f_pooled": f, "df2_pooled": df2, "p_pooled": fdtrc(row["df1"], df2, f)}
        # Sums of squares of different rankings have no common total.
        effects[":".join(term)] = row | {"generalized_eta_squared": None}
    return effects


def _effect(ss: float, group_df: int, error: Floats, error_df: int, cells: int) -> Row:
    width, ss_error = len(error), float(np.trace(error))
    df1, df2 = group_df * width, error_df * width
    if not ss_error:
        return {"note": "it is the same in every participant, so there is no error variance"}
    row: Row = {"ss": ss, "ss_error": ss_error, "partial_eta_squared": ss / (ss + ss_error)}
    row |= _f_test((ss / df1) / (ss_error / df2), df1, df2, error, error_df)
    return row | (_mauchly(error, error_df, cells) if width > 1 else {})


def _f_test(f: float, df1: int, df2: float, error: Floats, error_df: int) -> Row:
    from scipy.special import fdtrc

    row: Row = {"df1": df1, "df2": df2, "f": f, "p_sphericity": fdtrc(df1, df2, f)}
    if len(error) > 1:
        for name, epsilon in zip(("gg", "hf"), _epsilons(error, error_df), strict=True):
            row |= {f"epsilon_{name}": epsilon, f"p_{name}": fdtrc(df1 * epsilon, df2 * epsilon, f)}
    return row


def _epsilons(error: Floats, df: float) -> tuple[float, float]:
    """Greenhouse and Geisser's, and Huynh and Feldt's."""
    width = len(error)
    gg = max(1 / width, 1 / (width * float(np.sum((error / np.trace(error)) ** 2))))
    room = width * (df - width * gg)
    return gg, min(1.0, ((df + 1) * width * gg - 2) / room) if room > 1e-9 else gg


def _quasi_f(
    row: Row, samples: Sequence[Sample], tested: Floats, error: Floats, error_df: int
) -> Row:
    """Test an effect again, allowing for random factors. ``tested`` holds its contrasts."""
    found = widened(samples, tested, row["ss_error"] / row["df2"] * row["df1"], row["df2"])
    if found is None:
        return {"note": TOO_FEW_LEVELS}
    if len(error) > 1 and found.design_effect > 1:
        error = error + np.trace(error) * (found.design_effect - 1) * _shape(found, len(error))
    test = _f_test(row["f"] / found.design_effect, row["df1"], found.df, error, error_df)
    return row | test | {"design_effect": found.design_effect}


def _shape(found: Widened, width: int) -> Floats:
    """The covariance between scenes, with a trace of one.

    That of a few scenes is far from spherical by chance alone, which would cost much power. So it
    is drawn towards a sphere, until its ε is Huynh and Feldt's.
    """
    groups, sphere = len(found.covariance) // width, np.eye(width) / width
    own = np.einsum("iaib->ab", found.covariance.reshape(groups, width, groups, width))
    if np.trace(own) <= 0:
        return sphere
    gg, hf = _epsilons(own, found.levels_df / width)
    kept = math.sqrt((1 / max(gg, hf) - 1) / (1 / gg - 1)) if gg < 1 else 0.0
    return np.asarray(sphere + kept * (own / np.trace(own) - sphere))


def _mauchly(error: Floats, df: int, cells: int) -> Row:
    """Mauchly's test. As in R, its second-order term has the number of cells in place of k."""
    from scipy.special import chdtrc

    k = len(error)
    roots = np.linalg.eigvalsh(error * k / np.trace(error))
    if df < k or roots[0] < NOISE:
        return {}
    log_w = min(0.0, float(np.log(roots).sum()))
    rho = 1 - (2 * k**2 + k + 2) / (6 * k * df)
    second = (k + 2) * (k - 1) * (k - 2) * (2 * k**3 + 6 * k**2 + 3 * cells + 2)
    second_weight = second / (288 * (df * k * rho) ** 2)
    statistic, freedom = -df * rho * log_w, k * (k + 1) / 2 - 1
    near, far = chdtrc(freedom, statistic), chdtrc(freedom + 4, statistic)
    return {
        "mauchly_w": math.exp(log_w),
        "mauchly_p": min(1.0, near + second_weight * (far - near)),
    }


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
