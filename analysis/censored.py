"""Analyses of values that were cut short: counts, Kaplan-Meier curves and log-rank scores.

Each trial's value becomes its log-rank score, on which the planned comparison is then run. So
participants, families and random factors are treated as they are for any other value.
"""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from camstudy.analysis.canvas import COLOURS, LIMIT_PANELS, panels, wrapped
from camstudy.analysis.censoring import cut_short, is_time
from camstudy.analysis.data import Data
from camstudy.analysis.display import (
    degrees,
    heading,
    joined,
    number,
    p_phrase,
    sentence,
    term,
    term_list,
)
from camstudy.analysis.methods.survival import Flags, kaplan_meier, log_rank_scores, quantile
from camstudy.analysis.results import Figure, Result, TooLarge
from camstudy.analysis.scores import Floats, Keys
from camstudy.analysis.tables import Row, Table, keyed
from camstudy.core.errors import UserError

_COMPARING = ("pairwise", "welch", "wilcoxon")
_IN_UNITS = re.compile(r"(mean|sd|median|difference|ci|se|dz|g|bf10)(_.*)?")
"""The columns of a test's row that would be read as if they were about the values themselves."""
_MOST_TOLD = 8
_HEADINGS = {
    "cut_short": "Cut short",
    "q1": "First quartile",
    "q3": "Third quartile",
    "p_cut_short": "p (cut short)",
}
_AS_THEY_ARE = "`time_limit: none` (--time-limit none) takes the values as they were recorded."
USE_ANOTHER = (
    "Use `pairwise` for conditions, `welch` for groups or `descriptives`, which treat them as "
    f"censored. {_AS_THEY_ARE}"
)


class _Cell(NamedTuple):
    value: str
    keys: Keys
    values: Floats
    cut: Flags


def can_censor(analysis: Any) -> bool:
    """Whether an analysis can allow for values that were cut short."""
    against_chance = getattr(analysis.params, "chance", None) is not None
    return analysis.kind in (*_COMPARING, "descriptives") and not against_chance


def run_censored(
    analysis: Any, data: Data, values: Sequence[str], factors: Sequence[str]
) -> Result:
    """Run an analysis, allowing for any of its value columns that some trials cut short."""
    every = {value: cut_short(data, value, analysis.params) for value in values}
    cut = {value: flags for value, flags in every.items() if flags.any()}
    if not cut:
        plain: Result = analysis.run(data)
        return plain
    if not can_censor(analysis):
        value, flags = next(iter(cut.items()))
        raise UserError(
            f"{flags.sum()} of {len(data)} trials were cut short, so their `{value}` is only a "
            f"lower bound, and this `{analysis.kind}` cannot allow for that",
            remedy=USE_ANOTHER,
            code="cut_short",
        )
    compares = analysis.kind in _COMPARING
    if compares and not analysis.factors:
        cut = every  # The value columns are the conditions, so they share one scale.
    rest = tuple(value for value in values if value not in cut)
    result = _with(analysis, value=rest).run(data) if rest else Result()
    if compares:
        result, figures = _compared(analysis, data, cut), result.figures
        result.figures = figures
    else:
        result.title = joined([heading(value) for value in values])
    cells = list(_cells(data, cut, factors))
    result.tables.append(_counts(cells))
    if not data.quick:
        result.sentences[:0] = _told(data, cells)
        result.figures += _curves(data, cells)
    result.methods.append(_method(data, cut, compares and _tested(result)))
    return result


def _with(analysis: Any, **changes: Any) -> Any:
    other = copy.copy(analysis)
    other.params = analysis.params.model_copy(update=changes)
    return other


def _tested(result: Result) -> bool:
    return any(row.get("p") is not None for row in result.tables[0].rows)


def _method(data: Data, cut: Mapping[str, Flags], tested: bool) -> str:
    trials = np.any(list(cut.values()), axis=0).sum()
    text = (
        f"Because {trials} of {len(data)} trials were cut short, we treated {term_list(cut)} as "
        "censored there. In place of means, we report Kaplan-Meier medians over trials"
    )
    if not tested:
        return f"{text}."
    also = "" if all(map(is_time, cut)) else ", or where only the censoring made a count differ"
    return (
        f"{text}, and ran the tests on participants' log-rank scores. We drew no conclusion where "
        "the condition with the lower scores was also cut short significantly more often "
        f"(one-sided, uncorrected){also}."
    )


def _bounds(data: Data, value: str, cut: Flags) -> Floats:
    """What each value is, or is known to exceed. A count that was cut short need not have grown."""
    values = data.numbers(value)
    return values if is_time(value) else np.where(cut, np.nextafter(values, -np.inf), values)


def _scored(analysis: Any, data: Data, cut: Mapping[str, Flags]) -> Data:
    """Replace the values by their log-rank scores among the rows that are compared."""
    groups = data.cells(analysis.params.by)[1]
    for columns in [[value] for value in cut] if analysis.factors else [list(cut)]:
        values = np.stack([_bounds(data, value, cut[value]) for value in columns], axis=1)
        flags = np.stack([cut[value] for value in columns], axis=1)
        for group in np.unique(groups):
            own = groups == group
            scores = log_rank_scores(values[own].ravel(), flags[own].ravel())
            values[own] = scores.reshape(-1, len(columns))
        for value, scores in zip(columns, values.T, strict=True):
            data = data.with_numbers(value, scores)
    return data


def _compared(analysis: Any, data: Data, cut: Mapping[str, Flags]) -> Result:
    """The planned tests, with those of censored values made on their scores."""
    result: Result = analysis.run(_scored(analysis, data, cut))
    if not result.tables:
        return result
    table, shares = result.tables[0], data.in_brief()
    for value, flags in cut.items():
        shares = shares.with_numbers(value, np.where(np.isnan(data.numbers(value)), np.nan, flags))
    endings = _with(analysis, tail="two-sided", summary="mean").run(shares).tables[0].rows
    made = [row for row in table.rows if row["p"] is not None]
    told = dict(zip(map(id, made), result.sentences, strict=False))
    recorded = analysis.run(data.in_brief()).tables[0].rows
    for row, ending, plain in zip(table.rows, endings, recorded, strict=True):
        if row["value"] in cut or not analysis.factors:
            row |= dict.fromkeys(filter(_IN_UNITS.fullmatch, row)) | {"p_cut_short": ending["p"]}
            if row["p"] is not None:
                told[id(row)] = _verdict(analysis, data, table, row, ending, plain)
    if len(result.sentences) == len(made):
        result.sentences = [told[id(row)] for row in made]
    if not made and all(flags.all() for flags in cut.values()):
        result.statements = ["No test, since every trial was cut short."]
        table.rows = [row | {"note": "every trial was cut short"} for row in table.rows]
    empty = [x for x in table.columns if all(row.get(x) is None for row in table.rows)]
    kept = [x for x in table.columns if not (x in empty and _IN_UNITS.fullmatch(x))]
    table.rows = [{name: row.get(name) for name in kept} for row in table.rows]
    table.headings = table.headings | _HEADINGS
    if all(value in cut for value in analysis.params.value):
        table.notes = []
    table.notes.append(
        f"For {term_list(cut)}, the test is on log-rank scores, in which a trial that was cut "
        "short counts as at least its value. “p (cut short)” is the same test, uncorrected, of how "
        "often that happened."
    )
    return result


def _side(row: Row) -> float:
    """Above zero if A is above B."""
    return float(row["t"] if "t" in row else row["r"])


def _excess(ending: Row, alpha: float) -> float:
    """Above zero if A was cut short more often than B, below if less often, and 0 if in doubt.

    Where everybody shows the same difference, as when a camera fails in one scene, there is no p.
    """
    if ending["p"] is not None:
        return _side(ending) if ending["p"] < alpha else 0.0
    return float(ending.get("difference") or 0.0)


def _objection(analysis: Any, row: Row, ending: Row, plain: Row) -> str:
    """Why a significant test of the scores settles nothing, if it does not.

    A count such as collisions says more about its own end than censoring assumes: one that was
    cut off near the goal would not have grown much. So it must also differ as it was recorded.
    """
    if _excess(ending, 2 * analysis.params.alpha) * _side(row) < 0:
        return "the one that was often lower was also cut short more often"
    if _is_limited(analysis, row["value"]) or (
        plain["significant"] and _side(plain) * _side(row) > 0
    ):
        return ""
    return "they differ only in what the trials that were cut short might have added"


def _is_limited(analysis: Any, value: str) -> bool:
    """Whether the limit was on this value itself."""
    return is_time(value) or analysis.params.time_limit is not None or not value


def _verdict(analysis: Any, data: Data, table: Table, row: Row, ending: Row, plain: Row) -> str:
    """Word a test, or withhold its verdict."""
    a, b = (table.labels.get(side, {}).get(row[side], row[side]) for side in "ab")
    if len(analysis.factors) == 1:
        a, b = (data.name({analysis.factors[0]: row[side]}) for side in "ab")
    context = data.name({column: row[column] for column in analysis.params.by if column in row})
    what, p = term(row["value"]) or "score", p_phrase(row["p_corrected"], table.alpha)
    test = f"V = {degrees(row['v'])}" if "v" in row else ""
    test = test or f"t({degrees(row['df'])}) = {number(row['t'], 2)}"
    if row["family_size"] > 1:
        p += f" ({table.correction.capitalize()}-corrected for {row['family_size']} tests)"
    p += " (one-sided)" * (table.tail != "two-sided")
    if row["significant"] and (note := _objection(analysis, row, ending, plain)):
        row |= {"p_corrected": None, "significant": None, "note": note}
        return sentence(context, f"there is no conclusion on the {what} of {a} and {b}: {note}")
    how = "higher than" if _side(row) > 0 else "lower than"
    if not row["significant"]:
        tails = {"greater": "higher than", "less": "lower than"}
        how = f"not significantly {tails.get(table.tail, 'different from')}"
    text = f"the {what} for {a} was {how} {b}, by log-rank scores, {test}, {p}"
    if excess := _excess(ending, table.alpha):
        text += f"; {a if excess > 0 else b} was cut short more often"
        text += (
            " for everybody" if ending["p"] is None else f", {p_phrase(ending['p'])} (uncorrected)"
        )
    return sentence(context, text)


def _cells(data: Data, cut: Mapping[str, Flags], factors: Sequence[str]) -> Iterator[_Cell]:
    cells, index = data.cells(factors)
    for value, flags in cut.items():
        values = _bounds(data, value, flags)
        for i, keys in enumerate(cells):
            if (own := (index == i) & ~np.isnan(values)).any():
                yield _Cell(value, keys, values[own], flags[own])


def _counts(cells: Sequence[_Cell]) -> Table:
    rows = []
    for cell in cells:
        curve = kaplan_meier(cell.values, cell.cut)
        row = {"value": cell.value, "trials": len(cell.cut), "cut_short": int(cell.cut.sum())}
        shares = {"q1": 0.25, "median": 0.5, "q3": 0.75}
        rows.append(keyed(cell.keys, row | {x: quantile(*curve, y) for x, y in shares.items()}))
    note = (
        "The quartiles are Kaplan-Meier estimates over trials. One is missing where too few trials "
        f"were completed to reach it. {_AS_THEY_ARE}"
    )
    table = Table("cut_short", rows, "Trials that were cut short", notes=[note], headings=_HEADINGS)
    table.labels["value"] = {cell.value: heading(cell.value) for cell in cells}
    return table


def _told(data: Data, cells: Sequence[_Cell]) -> Iterator[str]:
    for cell in cells if len(cells) <= _MOST_TOLD else ():
        median = quantile(*kaplan_meier(cell.values, cell.cut), 0.5)
        middle = "is unknown" if median is None else f"was {number(median)}"
        yield sentence(
            data.name(cell.keys),
            f"{cell.cut.sum()} of {len(cell.cut)} trials were cut short, and the median "
            f"{term(cell.value)} {middle}",
        )


def _curves(data: Data, cells: Sequence[_Cell]) -> list[Figure]:
    """A panel for each value column, or for each of its cells if there are too many colours."""
    groups = [[cell for cell in cells if cell.value == x] for x in {c.value: 0 for c in cells}]
    if any(len(group) > len(COLOURS) for group in groups):
        groups = [[cell] for cell in cells]
    if len(groups) > LIMIT_PANELS:
        return [TooLarge("completed", f"{LIMIT_PANELS} panels")]

    def draw(figure: Any) -> None:
        size_in = (4.6, 3.2) if len(groups) == 1 else (2.8, 2.4)
        for ax, group in zip(panels(figure, len(groups), size_in), groups, strict=True):
            for cell, colour in zip(group, COLOURS, strict=False):
                steps, shares = kaplan_meier(cell.values, cell.cut)
                x = np.concatenate([[min(0, cell.values.min())], steps, [cell.values.max()]])
                y = np.concatenate([[0], shares])
                label = wrapped(data.name(cell.keys), 22, 2)
                ax.step(x, np.append(y, y[-1]), where="post", color=colour, label=label)
                ends = cell.values[cell.cut]
                ax.plot(ends, y[np.searchsorted(steps, ends, "right")], "+", color=colour)
            ax.set(xlabel=heading(group[0].value), ylabel="Share completed", ylim=(-0.03, 1.03))
            if group[0].keys:
                ax.legend(loc="upper left")

    caption = "Kaplan-Meier estimates over trials. Crosses are trials that were cut short."
    return [Figure("completed", caption, draw)] if groups else []
