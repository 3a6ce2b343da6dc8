"""Tables of means over participants, and the scores that go into them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np

from camstudy.analysis.contract import SCORES
from camstudy.analysis.data import Data
from camstudy.analysis.display import (
    decimals_for,
    heading,
    interval,
    joined,
    measure,
    number,
    sentence,
)
from camstudy.analysis.methods.binary import NoFit
from camstudy.analysis.methods.means import Spread, summary
from camstudy.analysis.methods.random_factors import TOO_FEW_LEVELS
from camstudy.analysis.scores import Keys, Scores
from camstudy.analysis.tables import LeftOut, Row, Table, keyed
from camstudy.core.errors import UserError

MOST_SENTENCES = 16
"""A longer table speaks for itself."""
_FEW_CELLS = 4


def scores_of(
    data: Data,
    value: str,
    factors: Sequence[str],
    trials: str | None = None,
    how: Literal["mean", "median", "sum"] = "mean",
) -> Scores:
    """Each participant's score in each cell. Counts out of ``trials`` become proportions."""
    if len(set(factors)) < len(factors) or value in factors:
        raise UserError("a column has two roles in this analysis", remedy="Name each column once.")
    if trials is None:
        return data.scores(value, factors, summary=how)
    if how != "mean":
        raise UserError(f"counts out of trials have no {how}", remedy="Leave `summary` out.")
    return proportions_of(data, value, factors, trials)


def proportions_of(data: Data, value: str, factors: Sequence[str], trials: str | None) -> Scores:
    """Each participant's share of successes in each cell. The values must be 0 or 1, or counts."""
    successes, totals = data.counts(value, trials)
    return data.scores(successes, factors, totals)


def check_groups(scores: Scores, factor: str) -> None:
    """Raise ``NoFit`` if somebody is in two groups of a between-participant factor."""
    if twice := scores.varying(factor):
        raise NoFit(
            f"{joined(twice, 6)} had more than one level of {factor}. If each group was numbered "
            "from 1, make the IDs unique across groups; if the same people had each level, use "
            "`within`"
        )


def gaps_in(data: Data, measures: Iterable[Scores]) -> list[LeftOut]:
    """List the participants who lack a score in some cell of any measure."""
    return list(dict.fromkeys(gap for scores in measures for gap in scores.gaps(data.name)))


def axis_labels(measures: Mapping[str, Scores]) -> dict[str, Scores]:
    """Key the measures by the labels that their axes should carry."""
    named = {measure(value, scores.summary): scores for value, scores in measures.items()}
    return named if len(named) == len(measures) else dict(measures)


def sd_note(sd: Spread) -> str:
    """Write the footnote that says whether SDs divide by n or by n − 1."""
    return f"SD is the {sd} SD across participants (divisor {'n − 1' if sd == 'sample' else 'n'})."


def every_label(data: Data, columns: Iterable[str]) -> dict[str, dict[str, str]]:
    """Each column's levels in order, with their labels."""
    return {c: {level: data.label(c, level) for level in data.order(c)} for c in columns}


def means_table(
    name: str, data: Data, measures: Mapping[str, Scores], sd: Spread = "sample", grid: bool = False
) -> Table:
    """n, mean, SD and 95% interval of each measure in each cell."""
    rows = [
        keyed(cell, {"value": value} | summary(scores.sample(i), sd))
        for value, scores in measures.items()
        for i, cell in enumerate(scores.cells)
    ]
    factors = list(rows[0])[: list(rows[0]).index("value")] if rows else []
    table = Table(
        name,
        rows,
        notes=[sd_note(sd)],
        left_out=gaps_in(data, measures.values()),
        hidden=("value",) if len(measures) == 1 else (),
        labels=every_label(data, filter(data.has, factors)),
    )
    table.labels["value"] = {value: heading(value) for value in measures}
    if grid and factors:
        table.across = "value" if len(measures) > 1 else factors[-1]
    return table


def scores_table(
    data: Data, measures: Mapping[str, Scores], left_out: Sequence[LeftOut] = ()
) -> Table:
    """Each participant's scores in each cell, as the input of another analysis."""
    some = next(iter(measures.values()))
    values = np.stack([scores.values for scores in measures.values()], axis=2)
    rows = [
        {data.subject: some.participants[row]}
        | keyed(some.cells[cell], dict(zip(measures, values[row, cell], strict=True)))
        for row, cell in zip(*np.nonzero(~np.isnan(values).all(axis=2)), strict=True)
    ]
    return Table(SCORES, rows, "Each participant's scores", left_out=list(left_out))


def place(data: Data, cell: Keys, value: str = "", how: str = "mean") -> str:
    """Name a cell and a measure, for use in a sentence."""
    return ", ".join(filter(None, [data.name(cell), value and measure(value, how)]))


def mean_sentences(data: Data, measures: Mapping[str, Scores], sd: Spread) -> list[str]:
    """Report each measure's means: all if there are few, or else the highest and lowest."""
    found = []
    for value, scores in measures.items():
        rows = {data.name(x): summary(scores.sample(i), sd) for i, x in enumerate(scores.cells)}
        means = {name: round(row["mean"], 12) for name, row in rows.items() if row["n"]}
        if len(means) <= _FEW_CELLS:
            parts = [f"{_estimate(rows[name])}{' for ' * bool(name)}{name}" for name in means]
            text = f"the mean {measure(value, scores.summary)} was {joined(parts)}"
        else:
            low, high = (pick(means, key=means.__getitem__) for pick in (min, max))
            text = f"the mean {measure(value, scores.summary)} ranged from {_estimate(rows[low])} "
            text += f"for {low} to {_estimate(rows[high])} for {high}"
        found += [sentence("", text)] if means else []
    return found if len(found) <= MOST_SENTENCES else []


def _estimate(row: Row) -> str:
    decimals = decimals_for([row["mean"], row["sd"] or 0.0])
    details = [] if row["sd"] is None else [f"SD = {number(row['sd'], decimals)}"]
    if row["ci_low"] is not None:
        details.append(f"95% CI {interval(row['ci_low'], row['ci_high'], decimals)}")
    return f"{number(row['mean'], decimals)} ({', '.join(details) or 'n = 1'})"


def at_limit(proportion: float) -> str:
    """Return `` (ceiling)`` for a mean of 1, `` (floor)`` for 0, and otherwise an empty string."""
    return {1.0: " (ceiling)", 0.0: " (floor)"}.get(proportion, "")


def mean_statements(
    data: Data, measures: Mapping[str, Scores], proportion: bool = False
) -> list[str]:
    """Explain why any cell has no mean, SD or interval."""
    found: dict[str, list[str]] = {}
    for value, scores in measures.items():
        for i, cell in enumerate(scores.cells):
            row = summary(scores.sample(i))
            if row["n"] == 0:
                reason = "no participant has the data"
            elif row["n"] == 1:
                reason = "there is only one participant, so no SD or interval"
            elif row["ci_low"] is None and row["sd"]:
                reason = f"no interval, since {TOO_FEW_LEVELS}"
            elif row["ci_low"] is None:
                score = number(row["mean"]) + at_limit(row["mean"]) * proportion
                reason = f"every participant scored {score}, so there is no interval"
            else:
                continue
            found.setdefault(reason, []).append(
                place(data, cell, value * (len(measures) > 1), scores.summary)
            )
    return gathered(found)


def gathered(reasons: Mapping[str, list[str]]) -> list[str]:
    """Write one statement for each reason, naming the cells that it applies to."""
    return [
        sentence(joined([p for p in dict.fromkeys(places) if p], 8, "; "), reason)
        for reason, places in reasons.items()
    ]
