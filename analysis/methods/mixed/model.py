"""A fitted mixed model: its checks, its simplification and its tests."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from camstudy.analysis.methods.binary import NoFit
from camstudy.analysis.methods.means import size_of, t_margin
from camstudy.analysis.methods.mixed.cumulative import categories_are_separated, fit_cumulative
from camstudy.analysis.methods.mixed.design import ModelDesign, RandomBlock
from camstudy.analysis.methods.mixed.estimates import MixedFit, Problem
from camstudy.analysis.methods.mixed.formula import RandomTerm, Term
from camstudy.analysis.methods.mixed.library import fit_with_library, suits_library
from camstudy.analysis.methods.mixed.linear import fit_linear
from camstudy.analysis.methods.mixed.structure import design_df, is_between, justified_terms
from camstudy.analysis.scores import Floats
from camstudy.analysis.tables import Row

LIMIT_VARIANCES = 120
_ZERO = 1e-3
"""An SD below this share of the residual's, or of one logit, counts as zero."""
_SEPARATED = 10.0
"""An SD above this many logits means that groups give only one answer each."""
_NO_ERROR = "the model leaves no error variance"
_EMPTY_CELL = "it needs a combination of levels that has no data"
_ESTIMATED = ("estimate", "se", "ci_low", "ci_high", "statistic", "df", "p")


@dataclass
class MixedModel:
    """A fit, with what is needed to test it."""

    design: ModelDesign
    problem: Problem
    fit: MixedFit
    sampled: Sequence[str] = ()
    """The participant's column and the random factors, whose levels limit degrees of freedom."""
    written: bool = False
    """Whether the random terms are a formula's."""
    dropped: list[RandomTerm] = field(default_factory=list)
    """The terms left out because their variance is zero."""
    uncorrelated: bool = False
    """Whether correlations had to be left out."""
    _limits: dict[frozenset[Term], dict[str, int]] = field(default_factory=dict)

    @property
    def kept(self) -> list[tuple[RandomBlock, Floats]]:
        """The random terms of the final model, each with its covariance matrix."""
        both = zip(self.problem.blocks, self.fit.variances, strict=True)
        return [(block, matrix) for block, matrix in both if block.term not in self.dropped]

    @property
    def singular(self) -> list[RandomTerm]:
        """The final model's terms with a variance of zero or a correlation of ±1."""
        return [b.term for b, matrix in self.kept if _sds(b, matrix, self.fit)[0] < _ZERO]

    def df(self, hypothesis: Floats) -> float:
        """The denominator degrees of freedom, which are infinite for a z or χ² test.

        z rejects too often with few people or scenes, so logistic and ordinal models take those of
        the design's ANOVA. With both people and scenes, Satterthwaite's formula weighs the two by
        their shares of the variance: a few scenes that hardly differ then cost little.
        """
        if self.fit.satterthwaite:
            return self.fit.satterthwaite(hypothesis)
        if not self.sampled:
            return math.inf
        terms = frozenset(self.design.terms_in(hypothesis))
        if terms not in self._limits:
            limits = {x: max(design_df(self.design, x, terms), 1) for x in self.sampled}
            binding = {x: df for x, df in limits.items() if self._bears_on(x, terms)}
            self._limits[terms] = binding or {"": max(limits.values())}
        dfs = list((limits := self._limits[terms]).values())
        if len(dfs) == 1:
            return dfs[0]
        whole = hypothesis @ self.fit.covariance @ hypothesis.T
        own = (np.linalg.solve(whole, hypothesis @ self._parts[x] @ hypothesis.T) for x in limits)
        shares = np.array([part.diagonal().mean() for part in own])
        noise = max(1 - shares.sum(), 0)
        df = (shares.sum() + noise) ** 2 / ((shares + noise) ** 2 / dfs).sum()
        return float(max(df, min(dfs)))

    @cached_property
    def _parts(self) -> dict[str, Floats]:
        """By sampled column: what its own random effects add to the coefficients' covariance.

        The rows are taken to weigh alike, which is near enough for degrees of freedom.
        """
        pulls = np.linalg.pinv(self.problem.matrix).T
        parts = {column: np.zeros_like(self.fit.covariance) for column in self.sampled}
        for block, variances in zip(self.problem.blocks, self.fit.variances, strict=True):
            if len(owners := [x for x in block.term.group if x in parts]) == 1:
                sums = np.array(
                    [[np.bincount(block.codes, x * z) for x in pulls.T] for z in block.values.T]
                )
                parts[owners[0]] += np.einsum(
                    "aig,ab,bjg->ij", sums, variances, sums, optimize=True
                )
        return parts

    def _bears_on(self, column: str, terms: Iterable[Term]) -> bool:
        """A formula that gives a grouping only an intercept takes effects within it as constant."""
        own = [block.term for block in self.problem.blocks if column in block.term.group]
        bare = self.written and own == [RandomTerm((column,))]
        return not bare or any(is_between(self.design, column, term) for term in terms)

    def contrast(self, weights: Floats) -> Row:
        """As ``estimate``, for a sum of marginal means. Its ``note`` says if there is none."""
        if (own := self.design.estimable(weights)) is None:
            return dict.fromkeys(_ESTIMATED) | {"note": _EMPTY_CELL}
        return self.estimate(own) | {"note": None}

    def estimate(self, weights: Floats) -> Row:
        """A weighted sum of the coefficients, with its 95% interval and two-sided test."""
        from scipy.special import stdtr

        value, df = float(weights @ self.fit.estimates), self.df(weights[None])
        se = math.sqrt(weights @ self.fit.covariance @ weights)
        margin = t_margin(se, df)
        row = {"estimate": value, "se": se, "ci_low": value - margin, "ci_high": value + margin}
        row |= {"statistic": value / se, "df": df, "p": 2 * float(stdtr(df, -abs(value / se)))}
        return row | {"df": df if math.isfinite(df) else None}

    def test(self, term: Term, likelihood_ratio: bool = False) -> Row:
        """The type III test of a term: F where there are degrees of freedom, and else χ²."""
        from scipy.linalg import null_space
        from scipy.special import chdtrc, fdtrc

        if not len(hypothesis := self.design.hypothesis(term)):
            return dict.fromkeys(("f", "chi2", "df1", "df2", "p")) | {"note": _EMPTY_CELL}
        df1, df2, values = len(hypothesis), self.df(hypothesis), hypothesis @ self.fit.estimates
        if likelihood_ratio:
            matrix = self.problem.matrix
            reduced = np.hstack([matrix[:, :1], matrix[:, 1:] @ null_space(hypothesis[:, 1:])])
            without = fit_problem(replace(self.problem, matrix=reduced))
            chi2 = max(2 * (self.fit.log_likelihood - without.log_likelihood), 0.0)
        else:
            covariance = hypothesis @ self.fit.covariance @ hypothesis.T
            chi2 = float(values @ np.linalg.solve(covariance, values))
        if likelihood_ratio or math.isinf(df2):
            return {"f": None, "chi2": chi2, "df1": df1, "df2": None, "p": chdtrc(df1, chi2)}
        f = chi2 / df1
        return {"f": f, "chi2": None, "df1": df1, "df2": df2, "p": fdtrc(df1, df2, f)}


def fit_as_written(
    design: ModelDesign, problem: Problem, random: Sequence[RandomTerm]
) -> MixedModel:
    """Fit exactly these random terms, singular or not."""
    _check_response(problem)
    sampled = list(dict.fromkeys(term.group[0] for term in random if len(term.group) == 1))
    return replace(_fit(design, problem, random), sampled=sampled, written=True)


def fit_justified(design: ModelDesign, problem: Problem, sampled: Sequence[str]) -> MixedModel:
    """Fit the structure that the design justifies, and simplify it if the fit is singular.

    Correlations go first. Then a slope or interaction whose variance is zero is left out, which
    changes no estimate. The sampled columns' own intercepts always stay.
    """
    _check_response(problem)
    for column in sampled:
        if design_df(design, column, [()]) < 1:
            raise NoFit(f"{column} has too few levels to show how much they differ")
    if not (random := justified_terms(design, sampled)):
        raise NoFit("there are too few repeated rows for any random effect; use `anova` or `welch`")
    apart = [one for term in random for one in term.uncorrelated()]
    try:
        model = _fit(design, problem, random)
        simplify = any(len(term.terms) > 1 for term in model.singular)
    except NoFit:
        if apart == random:
            raise
        simplify = True
    if simplify:
        model = _fit(design, problem, apart)
    dropped = [term for term in model.singular if term != RandomTerm(term.group[:1])]
    return replace(model, sampled=sampled, dropped=dropped, uncorrelated=simplify)


def fit_problem(problem: Problem) -> MixedFit:
    """Fit with ``glmm`` where it can, and otherwise with our own code."""
    if suits_library(problem):
        return fit_with_library(problem)
    return fit_linear(problem) if problem.model == "linear" else fit_cumulative(problem)


def _check_response(problem: Problem) -> None:
    y, matrix = problem.response, problem.matrix
    if np.ptp(y) == 0:
        raise NoFit("every response is the same")
    if problem.model == "linear":
        basis = np.linalg.qr(matrix)[0]
        if size_of(y - basis @ (basis.T @ y)) <= 1e-11 * size_of(y):
            raise NoFit(_NO_ERROR)
    elif categories_are_separated(matrix, y):
        raise NoFit(
            "the predictors separate the responses, as when a condition always gets the highest "
            "or lowest one, so an estimate would be infinite"
        )


def _fit(design: ModelDesign, problem: Problem, random: Sequence[RandomTerm]) -> MixedModel:
    blocks = [design.block(term) for term in random]
    for block in blocks:
        if block.size < 2:
            raise NoFit(f"{':'.join(block.term.group)} has only one level")
        if problem.model != "logistic" and block.size * len(block.names) >= design.rows:
            raise NoFit(f"{block.term} has as many random effects as there are rows")
    if sum(math.comb(len(block.names) + 1, 2) for block in blocks) > LIMIT_VARIANCES:
        raise NoFit(f"it has more than the limit of {LIMIT_VARIANCES} variances and correlations")
    if problem.quadrature > 1 and [len(block.names) for block in blocks] != [1]:
        raise NoFit("`quadrature` needs a model with a single random effect")
    problem = replace(problem, blocks=blocks)
    fit = fit_problem(problem)
    for block, matrix in zip(blocks, fit.variances, strict=True):
        largest = _sds(block, matrix, fit)[-1]
        if problem.model == "linear" and not largest < 1e4:
            raise NoFit(_NO_ERROR)
        if problem.model != "linear" and largest > _SEPARATED:
            raise NoFit(
                f"nearly every {':'.join(block.term.group)} gives only one response, so their "
                "variance has no finite estimate"
            )
    if not (fit.covariance.diagonal() > 0).all():
        raise NoFit(_NO_ERROR)
    return MixedModel(design, problem, fit)


def _sds(block: RandomBlock, matrix: Floats, fit: MixedFit) -> Floats:
    """The SDs along a block's principal axes, smallest first, whatever its predictors' units."""
    root = np.linalg.qr(block.values).R / math.sqrt(len(block.values))
    variances = np.linalg.eigvalsh(root @ matrix @ root.T) / (fit.residual or 1.0)
    return np.asarray(np.sqrt(np.maximum(variances, 0)))
