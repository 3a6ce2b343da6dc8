"""The matrices of a mixed model, and the hypotheses that are tested on its coefficients."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from camstudy.analysis.display import joined
from camstudy.analysis.methods.anova import contrasts, crossed
from camstudy.analysis.methods.binary import NoFit
from camstudy.analysis.methods.clustered import combined
from camstudy.analysis.methods.mixed.empty_cells import in_terms_of, independent_columns, type_three
from camstudy.analysis.methods.mixed.formula import RandomTerm, Term, Variable
from camstudy.analysis.scores import Floats, Indices

INTERCEPT = "(Intercept)"
LIMIT_COEFFICIENTS = 100
LIMIT_CORRELATED = 10


class Coded(NamedTuple):
    """A factor: each row's place among its levels."""

    codes: Indices
    levels: list[str]


class RandomBlock(NamedTuple):
    """A random term on the data."""

    term: RandomTerm
    codes: Indices
    """Each row's group, from 0."""
    values: Floats
    """A column for each effect."""
    names: list[str]

    @property
    def size(self) -> int:
        """The number of groups."""
        return int(self.codes.max()) + 1


def term_label(term: Term) -> str:
    """A term's name in tables and sentences."""
    return " × ".join(variable.label for variable in term) or INTERCEPT


class ModelDesign:
    """Fixed terms on some rows. As in R, a coefficient compares a level with its factor's first.

    ``trends`` gives each ordered factor the numeric variable that runs along its levels. Where a
    cell is empty, the coefficients that it would take to fit it are left out.
    """

    def __init__(
        self,
        fixed: Sequence[Term],
        variables: Mapping[Variable, Coded | Floats],
        groups: Mapping[str, Indices],
        rows: int,
        trends: Mapping[Variable, Variable],
    ) -> None:
        self.fixed, self.groups, self.rows, self.trends = list(fixed), groups, rows, trends
        self.factors = {v: x for v, x in variables.items() if isinstance(x, Coded)}
        self.numbers = {v: x for v, x in variables.items() if not isinstance(x, Coded)}
        for variable in variables:
            if np.ptp(self.values_of(variable)) == 0:
                raise NoFit(f"{variable.label} does not vary")
        if sum(map(self.width, fixed)) > LIMIT_COEFFICIENTS:
            raise NoFit(
                f"it would have more than the limit of {LIMIT_COEFFICIENTS} coefficients (check "
                "that no numeric predictor is given as a factor)"
            )
        self._owners = [term for term in fixed for _ in range(self.width(term))]
        whole = np.hstack([self._columns(term) for term in fixed])
        self.kept = independent_columns(whole)
        self.empty = [] if self.kept.all() else self._empty_cells()
        self.owners = list(itertools.compress(self._owners, self.kept))
        names = (name for term in fixed for name in self._names(term))
        self.names = list(itertools.compress(names, self.kept))
        self.matrix = whole[:, self.kept]
        self._whole = in_terms_of(self.matrix, whole) if self.empty else np.eye(len(self.kept))
        lost = list(itertools.compress(self._owners, ~self.kept))
        if lost and (not self.empty or min(map(len, lost)) < 2):
            where = f", and there are no data for {joined(self.empty, 6)}" if self.empty else ""
            raise NoFit(
                "its predictors cannot be told apart: one follows from the others"
                f"{where}. Leave out a predictor or the interactions"
            )
        if rows <= len(self.names):
            raise NoFit("there are no more rows than coefficients")

    def _empty_cells(self) -> list[str]:
        """Name the combinations of levels that the model would fit, and that have no row."""
        found: list[dict[Variable, int]] = []
        for term in self.fixed:
            factors = [v for v in term if v in self.factors]
            seen = set(zip(*(self.factors[v].codes.tolist() for v in factors), strict=True))
            for cell in self.cells(factors) if factors else ():
                named = any(known.items() <= cell.items() for known in found)
                if tuple(cell.values()) not in seen and not named:
                    found.append(cell)
        return [" with ".join(map(" = ".join, self.levels_of(cell).items())) for cell in found]

    def cells(self, factors: Sequence[Variable]) -> Iterator[dict[Variable, int]]:
        """Every combination of these factors' levels."""
        for cell in itertools.product(*(range(len(self.factors[v].levels)) for v in factors)):
            yield dict(zip(factors, cell, strict=True))

    def levels_of(self, cell: Mapping[Variable, int]) -> dict[str, str]:
        """A cell's levels, by column."""
        return {factor.column: self.factors[factor].levels[i] for factor, i in cell.items()}

    def values_of(self, variable: Variable) -> Floats | Indices:
        """A predictor's numbers, or a factor's codes."""
        return self.factors[variable].codes if variable in self.factors else self.numbers[variable]

    def width(self, term: Iterable[Variable]) -> int:
        """The number of a term's coefficients."""
        return math.prod(len(self.factors[v].levels) - 1 for v in term if v in self.factors)

    def grouping(self, columns: Iterable[str]) -> Indices:
        """Number the combinations of these columns' levels that occur."""
        return combined([np.zeros(self.rows, dtype=np.intp), *(self.groups[x] for x in columns)])

    def block(self, random: RandomTerm) -> RandomBlock:
        """Code a random term. A factor keeps its first level where nothing else stands for it."""
        covered = set(map(frozenset, random.terms))
        columns, names = [], []
        for term in random.terms:
            whole = [v for v in term if v in self.factors and frozenset(term) - {v} not in covered]
            if whole and len(term) == 1:
                covered.add(frozenset())
            names += self._names(term, whole) if self.width(term) <= LIMIT_CORRELATED else []
            if max(len(names), self.width(term)) > LIMIT_CORRELATED:
                raise NoFit(
                    f"{random} has more than the limit of {LIMIT_CORRELATED} correlated effects. "
                    "A term such as (1 | participant:camera) lets a factor's effect vary too"
                )
            columns.append(self._columns(term, whole))
        return RandomBlock(random, self.grouping(random.group), np.hstack(columns), names)

    def hypothesis(self, term: Term) -> Floats:
        """The type III hypothesis of a term, in the basis that lmerTest uses."""
        if not self.kept.all():
            larger = [x for x in self.fixed if {*term} < {*x} <= {*term, *self.factors}]
            others = [self._effects[x] for x in self.fixed if x not in (term, *larger)]
            return type_three(self._effects[term], [self._effects[x] for x in larger], others)
        own = np.array([owner == term for owner in self.owners])
        rows = self._to_effects[own]
        if self.trends.keys() & {*term}:
            # Only orthonormal contrasts part the trend, with its few degrees of freedom, from the
            # rest. F is the same in any basis.
            return np.asarray(rows)
        return np.asarray(np.linalg.solve(rows[:, own], rows), dtype=float)

    def terms_in(self, hypothesis: Floats) -> set[Term]:
        """The terms on whose sum-to-zero effects a hypothesis puts weight."""
        weights = np.abs(hypothesis @ self._whole @ self._from_effects).max(axis=0)
        return {t for t, w in zip(self._owners, weights, strict=True) if w > 1e-9 * weights.max()}

    def estimable(self, weights: Floats) -> Floats | None:
        """Turn ``marginal``'s weights into the coefficients', unless they need an empty cell."""
        own = weights[self.kept]
        return own if np.abs(own @ self._whole - weights).max() < 1e-7 * np.abs(own).max() else None

    def marginal(
        self, levels: Mapping[Variable, int], at: Mapping[Variable, float] | None = None
    ) -> Floats:
        """The weights of a marginal mean: other factors' levels alike, other numbers at their mean.

        There is one for each coefficient that a design without empty cells would have.
        """
        parts = {v: np.array([[(at or {}).get(v, x.mean())]]) for v, x in self.numbers.items()}
        for variable, factor in self.factors.items():
            coding = np.eye(len(factor.levels))[:, 1:]
            parts[variable] = (
                coding[[levels[variable]]] if variable in levels else coding.mean(axis=0)[None]
            )
        return np.hstack([crossed([parts[v] for v in term], 1)[0] for term in self.fixed])

    @cached_property
    def _effects(self) -> dict[Term, Floats]:
        """By term: a column for every level or cell, in terms of the model's columns."""
        return {term: in_terms_of(self.matrix, self._columns(term, term)) for term in self.fixed}

    @cached_property
    def _to_effects(self) -> Floats:
        """Turns the coefficients into those of sum-to-zero contrasts.

        A dummy column is its mean plus a sum of contrasts, so a term's dummies load on every term
        that is left when some of its factors are averaged over.
        """

        def part(variable: Variable, effect: Term) -> Floats:
            if variable in self.numbers:
                return np.array([[float(variable in effect)]])
            count = len(self.factors[variable].levels)
            return (
                contrasts(count)[1:].T if variable in effect else np.full((1, count - 1), 1 / count)
            )

        def loading(effect: Term, term: Term) -> Floats:
            if not set(effect) <= set(term):
                return np.zeros((self.width(effect), self.width(term)))
            found: Floats = np.ones((1, 1))
            for variable in term:
                found = np.asarray(np.kron(found, part(variable, effect)), dtype=float)
            return found

        return np.block([[loading(effect, term) for term in self.fixed] for effect in self.fixed])

    @cached_property
    def _from_effects(self) -> Floats:
        return np.asarray(np.linalg.inv(self._to_effects), dtype=float)

    def _columns(self, term: Term, whole: Sequence[Variable] = ()) -> Floats:
        parts = [
            np.eye(len(self.factors[v].levels))[:, v not in whole :][self.factors[v].codes]
            if v in self.factors
            else self.numbers[v][:, None]
            for v in term
        ]
        return crossed(parts, self.rows)

    def _names(self, term: Term, whole: Sequence[Variable] = ()) -> list[str]:
        parts = [
            [f"{v.label} = {level}" for level in self.factors[v].levels[v not in whole :]]
            if v in self.factors
            else [v.label]
            for v in term
        ]
        return [" × ".join(names) or INTERCEPT for names in itertools.product(*parts)]
