"""The random structure that a design justifies, and the degrees of freedom that it leaves."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from camstudy.analysis.methods.mixed.design import ModelDesign
from camstudy.analysis.methods.mixed.formula import RandomTerm, Term, Variable
from camstudy.analysis.scores import Indices

_ROWS_PER_EFFECT = 1.2
"""With fewer rows than this for each random effect, it cannot be told from the residual."""


def justified_terms(design: ModelDesign, sampled: Sequence[str]) -> list[RandomTerm]:
    """An intercept for each sampled column, and a slope for each term that varies within it.

    A factor's slope is written ``(1 | participant:camera)``. That has one variance however many
    levels there are, and is the error term of a repeated-measures ANOVA. The first sampled column
    is the participant, whose liking for each of the others' levels gets a term too.

    People drift apart along an ordered factor such as time, so that its far levels differ more than
    its near ones. One variance cannot say so, and such a factor gets a linear slope as well.
    """
    wanted: dict[tuple[str, ...], list[Term]] = {(column,): [()] for column in sampled}
    for column in sampled:
        varying = _varying(design, design.grouping([column]))
        for term in _with_trends(design):
            factors = (v.column for v in term if v in varying and v in design.factors)
            slope = tuple(v for v in term if v in varying and v in design.numbers)
            effects = wanted.setdefault((column, *factors), [()])
            if slope not in effects:
                effects.append(slope)
    wanted |= {(sampled[0], column): [()] for column in sampled[1:]}
    terms: list[RandomTerm] = []
    seen: list[Indices] = []
    for group, effects in wanted.items():
        codes = design.grouping(group)
        room = design.rows / (codes.max() + 1) / _ROWS_PER_EFFECT
        if room >= 1 and not any(_same_groups(codes, other) for other in seen):
            varying = _varying(design, codes)
            effects = [term for term in effects if varying.issuperset(term)]
            terms.append(RandomTerm(group, tuple(effects) if room >= len(effects) else ((),)))
            seen.append(codes)
    return terms


def _with_trends(design: ModelDesign) -> Iterator[Term]:
    """Each fixed term, followed by itself with an ordered factor's trend in that factor's place."""
    for term in design.fixed:
        yield term
        for ordered in (variable for variable in term if variable in design.trends):
            yield tuple(design.trends[v] if v == ordered else v for v in term)


def design_df(design: ModelDesign, column: str, terms: Iterable[Term]) -> int:
    """The error degrees of freedom that an ANOVA over this column's levels gives these terms."""
    codes = design.grouping([column])
    varying = _varying(design, codes)
    between = sum(varying.isdisjoint(term) for term in design.owners)
    fewest = min(design.width(varying.intersection(term)) for term in terms)
    return (int(codes.max()) + 1 - between) * fewest


def is_between(design: ModelDesign, column: str, term: Term) -> bool:
    """Whether a term is constant within each of this column's levels."""
    return _varying(design, design.grouping([column])).isdisjoint(term)


def _varying(design: ModelDesign, codes: Indices) -> set[Variable]:
    """The predictors that take more than one value in some group."""
    first = np.unique(codes, return_index=True)[1][codes]
    values = {v: design.values_of(v) for v in (*design.factors, *design.numbers)}
    return {variable for variable, x in values.items() if (x != x[first]).any()}


def _same_groups(one: Indices, other: Indices) -> bool:
    size = one.max() + 1
    return bool(size == other.max() + 1 == len(np.unique(one * size + other)))
