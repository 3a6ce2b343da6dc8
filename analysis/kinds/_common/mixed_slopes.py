"""The slope of a numeric predictor in each group that it interacts with."""

import itertools
from collections.abc import Iterator

import numpy as np

from camstudy.analysis.display import degrees, interval, joined, number
from camstudy.analysis.kinds._common.families import Tests, relation
from camstudy.analysis.methods.mixed.design import ModelDesign
from camstudy.analysis.methods.mixed.formula import Variable
from camstudy.analysis.methods.mixed.model import MixedModel
from camstudy.analysis.scores import Floats, Keys
from camstudy.analysis.tables import Row

_MOST_COMPARED = 12


def add_slopes(slopes: Tests, differences: Tests, keys: Keys, model: MixedModel) -> None:
    """Test each group's slope against zero, and against each other group's."""
    data, design = slopes.data, model.design
    for along, groups in _interactions(design):
        family = f"of {along.label} by {joined([x.column for x in groups])}"
        context = data.name(keys)
        weights = {
            data.name(design.levels_of(cell)): _slope(design, along, cell)
            for cell in design.cells(groups)
        }
        for name, own in weights.items():
            row = {"predictor": along.label, "at": name} | model.contrast(own)
            slopes.add(keys, row, _family(context, f"slopes {family}"), context, name)
        for a, b in itertools.combinations(weights if len(weights) <= _MOST_COMPARED else (), 2):
            row = {"predictor": along.label, "a": a, "b": b}
            row |= model.contrast(weights[a] - weights[b])
            name = _family(context, f"differences in the slope {family}")
            differences.add(keys, row, name, context, f"{a} vs {b}")


def _family(context: str, name: str) -> str:
    return f"{context}, {name}" if context else name


def _interactions(design: ModelDesign) -> Iterator[tuple[Variable, list[Variable]]]:
    """Each term in which one number, or one factor whose levels are numbers, meets factors."""
    for term in design.fixed:
        for along in term:
            groups = [variable for variable in term if variable != along]
            numeric = along in design.numbers or (
                along in design.trends and design.trends[along].function == "centre"
            )
            if numeric and groups and design.factors.keys() >= {*groups}:
                yield along, groups


def _slope(design: ModelDesign, along: Variable, cell: dict[Variable, int]) -> Floats:
    """A factor's slope is that of the least-squares line through its levels' means."""
    if along in design.numbers:
        return design.marginal(cell, {along: 1.0}) - design.marginal(cell, {along: 0.0})
    levels = np.array(design.factors[along].levels, dtype=float)
    levels -= levels.mean()
    means = [design.marginal(cell | {along: i}) for i in range(len(levels))]
    return np.asarray(levels @ means / (levels @ levels))


def statistic_text(row: Row) -> str:
    """Format a contrast's test, as in ``t(11) = 4.21``."""
    test = "z" if row["df"] is None else f"t({degrees(round(row['df'], 2))})"
    return f"{test} = {number(row['statistic'], 2)}"


def size_text(row: Row) -> str:
    """Format a contrast's size, as in ``b = 0.42, 95% CI [0.20, 0.64]``."""
    return f"b = {number(row['estimate'])}, 95% CI {interval(row['ci_low'], row['ci_high'])}"


def slope_wording(row: Row, p: str) -> str:
    """The sentence for one group's slope."""
    verdict = relation(row, row["estimate"], "two-sided", ("above", "below"))
    return (
        f"for {row['at']}, the slope of {row['predictor']} was {verdict} zero, {size_text(row)}, "
        f"{statistic_text(row)}, {p}"
    )


def difference_wording(row: Row, p: str) -> str:
    """The sentence for the difference between two groups' slopes."""
    verdict = relation(row, row["estimate"], "two-sided", ("higher than", "lower than"))
    return (
        f"the slope of {row['predictor']} for {row['a']} was {verdict} that for {row['b']}, "
        f"{size_text(row)}, {statistic_text(row)}, {p}"
    )
