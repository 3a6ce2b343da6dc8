"""A table's columns as the matrices of a mixed model."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from camstudy.analysis.data import Data
from camstudy.analysis.derived import PART
from camstudy.analysis.methods.binary import NoFit
from camstudy.analysis.methods.mixed.design import Coded, ModelDesign
from camstudy.analysis.methods.mixed.estimates import ModelName, Problem
from camstudy.analysis.methods.mixed.formula import Formula, Variable
from camstudy.analysis.scores import Floats, numbered
from camstudy.core.errors import UserError

LIMIT_ROWS = 500_000
LIMIT_CATEGORIES = 30


def model_input(
    data: Data,
    formula: Formula,
    sampled: Sequence[str],
    model: ModelName,
    trials: str | None,
    ordered: Collection[str],
    within: Sequence[str],
) -> tuple[ModelDesign, Problem, Data]:
    """The design, the response and the rows used, with a row for each trial of a count.

    An ordinal response's categories are in the column's order. They must be numbers, unless the
    column is among those whose levels were ``ordered``. The factors ``within`` may get a trend.
    """
    value = formula.response.column
    data = data.complete([*formula.columns, *sampled, *filter(None, [trials])])
    successes, counts = data.counts(value, trials) if model == "logistic" else (None, None)
    size = len(data) if counts is None else counts.sum()
    if not size:
        raise NoFit("no row has every column")
    if size > LIMIT_ROWS:
        raise NoFit(f"there are more than the limit of {LIMIT_ROWS:,} trials")
    if successes is not None and counts is not None:
        rows = np.repeat(np.arange(len(data)), counts.astype(int))
        nth = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        data, response = data.take(rows), (nth < successes[rows]).astype(float)
    elif model == "linear":
        response = _numbers(data, formula.response)
    else:
        if value not in ordered and not holds_numbers(data, value):
            remedy = f"Give their order, lowest first, as the `levels` of `{value}`."
            raise UserError(f"the categories of `{value}` are not numbers", remedy=remedy)
        response = numbered(data.codes(value) if value in ordered else data.numbers(value)) * 1.0
        if response.max() >= LIMIT_CATEGORIES:
            raise NoFit(f"{value} has more than the limit of {LIMIT_CATEGORIES} categories")
    if len(data.participants) < 2 and data.subject in (*sampled, *formula.groups):
        raise NoFit("only one participant has the data")
    trends = {
        Variable(column, "factor"): trend
        for column in within
        if (trend := _trend(data, column, column in ordered))
    }
    variables = {
        variable: Coded(numbered(data.codes(variable.column)), data.levels(variable.column))
        if _is_factor(data, variable)
        else _numbers(data, variable)
        for variable in (*formula.variables, *trends.values())
    }
    factors = [variable.column for variable, x in variables.items() if isinstance(x, Coded)]
    groups = {column: data.codes(column) for column in (*formula.groups, *sampled, *factors)}
    design = ModelDesign(formula.fixed, variables, groups, len(data), trends)
    return design, Problem(model, response, design.matrix), data


def _trend(data: Data, column: str, ordered: bool) -> Variable | None:
    """The numbers that run along a factor, if it has an order and at least three levels.

    It has one if its levels are numbers, differ only in a number, or were put in order.
    """
    levels = data.levels(column)
    if len(levels) < 3:
        return None
    if all(map(_is_number, levels)):
        return Variable(column, "centre")
    in_series = len({re.sub(r"[\d.]+", "0", level) for level in levels}) == 1
    if ordered or in_series or column == PART or holds_numbers(data, column):
        return Variable(column, "rank")
    return None


def holds_numbers(data: Data, column: str) -> bool:
    """Whether most of a column's levels are numbers. A stray word among them is then an error."""
    levels = data.order(column)
    return 2 * sum(map(_is_number, levels)) > len(levels)


def _is_number(text: str) -> bool:
    try:
        return bool(np.isfinite(float(text)))
    except ValueError:
        return False


def _is_factor(data: Data, variable: Variable) -> bool:
    if variable.function:
        return variable.function == "factor"
    return not holds_numbers(data, variable.column)


def _numbers(data: Data, variable: Variable) -> Floats:
    if variable.function == "rank":
        ranks = numbered(data.codes(variable.column))
        return np.asarray(ranks - ranks.mean())
    values = data.numbers(variable.column)
    data.refuse(np.isnan(values), variable.column, "a number")
    if variable.function == "log":
        data.refuse(values <= 0, variable.column, "above 0, as `log` needs")
        return np.log(values)
    if variable.function == "sqrt":
        data.refuse(values < 0, variable.column, "0 or more, as `sqrt` needs")
        return np.sqrt(values)
    if variable.function in ("centre", "scale") and np.ptp(values):
        sd = values.std(ddof=1) if variable.function == "scale" else 1.0
        return np.asarray((values - values.mean()) / sd)
    return values
