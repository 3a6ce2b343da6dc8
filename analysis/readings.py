"""Runs an analysis so that time limits, blanks and unshared scenes cannot decide its result.

Where the data can be read in several ways, the analysis is run on each. A test keeps its verdict
only if all of them agree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from camstudy.analysis.censored import can_censor, run_censored
from camstudy.analysis.censoring import (
    ENDING_COLUMN,
    cut_short,
    grows_to_the_end,
    is_time,
    refuse_pile,
)
from camstudy.analysis.confounds import STIMULUS_COLUMN, uncrossed, unequal_blanks
from camstudy.analysis.data import Data
from camstudy.analysis.display import counted, joined
from camstudy.analysis.methods.survival import Flags
from camstudy.analysis.results import Result
from camstudy.analysis.scores import present
from camstudy.analysis.verdicts import Doubt, Reading, weigh
from camstudy.core.errors import UserError
from camstudy.core.kinds import is_plugin
from camstudy.protocols.sickness import NOT_REACHED, STOPPED_EARLY

End = Literal["lowest", "highest"]
FILLED = ("_blanks_lowest", "_blanks_highest", "_stopped_lowest", "_stopped_highest")
"""How the name of a table ends if it counts the blanks, and so leaves none of them out."""


def is_context_column(name: str) -> bool:
    """Whether a file's column is read although the analysis does not name it."""
    patterns = ENDING_COLUMN, STIMULUS_COLUMN
    return name == STOPPED_EARLY or any(pattern.fullmatch(name) for pattern in patterns)


@dataclass(frozen=True)
class _Roles:
    """The columns of an analysis, by what it does with them."""

    values: list[str]
    by: list[str]
    compared: list[str]
    named: set[str]

    @classmethod
    def of(cls, analysis: Any) -> "_Roles":
        columns = analysis.columns()

        def having(*roles: str) -> list[str]:
            return list(dict.fromkeys(x for keys, x in columns.items() if keys[0] in roles))

        named = {x for keys, x in columns.items() if keys[0] not in ("where", "levels")}
        values = having("value") or having("formula")[:1]
        return cls(values, having("by"), having("within", "between"), named)

    @property
    def factors(self) -> list[str]:
        return list(dict.fromkeys([*self.by, *self.compared]))


def _takes_part(analysis: Any) -> bool:
    """A plug-in gets its rows as they are, and is only warned about."""
    return not is_plugin(type(analysis)) and hasattr(analysis.params, "blanks")


def needs_whole_trials(analysis: Any) -> list[str]:
    """The value columns for which an analysis is refused if a trial times out."""
    if not _takes_part(analysis) or can_censor(analysis) or analysis.params.time_limit == "none":
        return []
    if analysis._declared.earlier_release:  # It gets a stand-in.
        return []
    return [value for value in _Roles.of(analysis).values if grows_to_the_end(value)]


def censoring_stand_in(analysis: Any) -> tuple[str, dict[str, Any]]:
    """The kind and parameters that compare the same conditions, and allow for a time limit."""
    values, params = _Roles.of(analysis).values, analysis.params
    within, between = getattr(params, "within", ()), getattr(params, "between", ())
    if within and getattr(params, "chance", None) is None:
        by = (*params.by, *between)
        return "pairwise", {"value": values, "by": by, "family": "all", "contrasts": ()}
    return "welch" if between else "descriptives", {"value": values}


def settle_blanks(analysis: Any, data: Data) -> Data:
    """Fill in the blanks whose meaning is known, from ``blanks`` or from how their trial ended.

    Times that seem to have met an unmarked limit are refused here, before any is filled in.
    """
    if not (len(data) and _takes_part(analysis)):
        return data
    params, roles = analysis.params, _Roles.of(analysis)
    if params.timed_out:
        data = data.with_numbers(params.timed_out, data.counts(params.timed_out)[0])
    for value in roles.values:
        refuse_pile(data, value, params)
        if not (blank := data.codes(value) < 0).any():
            continue
        if is_time(value) and (late := blank & cut_short(data, value, params)).any():
            data = _filled(data, {value: late}, "highest")
        if params.blanks in ("lowest", "highest"):
            rows = (blank & _reached(data)) | _lost(data, value, roles.factors)
            data = _filled(data, {value: rows}, params.blanks)
    return data


def run_fairly(analysis: Any, data: Data) -> Result:
    """Run an analysis on these rows, and on each other fair reading of them."""
    roles, fair = _Roles.of(analysis), _takes_part(analysis)

    def run(rows: Data) -> Result:
        if rows.has(NOT_REACHED):
            given = [rows.codes(value) >= 0 for value in roles.values if fair]
            rows = rows.take(np.any([_reached(rows), *given], axis=0))
        if not len(rows):
            return Result(statements=["Everybody stopped before this."])
        if fair:
            return run_censored(analysis, rows, roles.values, roles.factors)
        plain: Result = analysis.run(rows)
        return plain

    result = run(data)
    if not result.tables:
        return result
    doubts = list(_doubts(analysis, roles, data, bool(result.families())))
    if not fair:
        result.warnings += [doubt.cause for doubt in doubts]
    elif doubts:
        weigh(result, data, doubts, run, roles.values, roles.factors)
    if fair and analysis.params.blanks in ("lowest", "highest"):
        text = f"Blanks were counted as the {analysis.params.blanks} value."
        result.statements.append(text)
        result.methods.append(text)
    return result


def _doubts(analysis: Any, roles: _Roles, data: Data, tested: bool) -> Iterator[Doubt]:
    reached = data.take(_reached(data))
    if getattr(analysis.params, "blanks", None) is None:
        values = roles.values
        if getattr(analysis.params, "value", None) == ():  # It reads every rating.
            values = [name for name, item in data.items.items() if item.points and data.has(name)]
        stopped = _stoppers(values, roles, data, tested)
        yield from stopped
        going_on = reached.take(~_stopped(reached)) if stopped else reached
        yield from _blanks(analysis, roles, going_on, data) if len(going_on) else ()
    answered = reached.complete(roles.values[:1])
    if data.quick or not (roles.compared and tested and len(answered)):
        return
    used = roles.named | {data.subject, NOT_REACHED}
    if hasattr(analysis.params, "random"):  # Then it allows for them, nested or not.
        used |= set(data.random)
    for factor, column, shared in uncrossed(answered, roles.compared, roles.by, used):
        label = f"only the levels of {column} that all met"
        yield Doubt(
            f"The levels of {factor} met different levels of {column}, so an effect of {column} "
            f"would look like one of {factor}.",
            f"all levels of {column}",
            [Reading(f"shared_{column}", label, answered.take(shared))],
            f"Keep the shared ones with `where`, or compare `by` {column}. If its levels are a "
            f"sample, name it as `random`. If it cannot matter, give `average_over: {column}` "
            f"(--average-over {column}).",
        )


def _blanks(analysis: Any, roles: _Roles, counted_in: Data, data: Data) -> Iterator[Doubt]:
    """Blanks that some conditions have more of, read as what a timeout would mean."""
    summed = getattr(analysis.params, "summary", None) == "sum"
    wide = hasattr(analysis.params, "contrasts") and not roles.compared
    for values in [roles.values] if wide and roles.values else [[x] for x in roles.values]:
        if not (cause := unequal_blanks(counted_in, values, roles.factors, summed)):
            continue
        ends: Sequence[End] = ("lowest", "highest")
        if summed or all(map(is_time, values)):
            ends = ("highest",)
        elif all(map(_is_correctness, values)) or getattr(analysis.params, "trials", None):
            ends = ("lowest",)
        rows = {value: (data.codes(value) < 0) & _reached(data) for value in values}
        name, who = "blanks", "the blanks"
        if values != roles.values:
            name, who = f"{values[0]}_blanks", f"the blanks in {values[0]}"
        yield Doubt(
            cause,
            "the blanks counted as 0" if summed else "the blanks left out",
            _at_the_ends(data, rows, ends, name, who),
            f"Say what a blank means, with `blanks: skip` or {' or '.join(f'`{x}`' for x in ends)} "
            "(--blanks).",
        )


def _stoppers(values: Sequence[str], roles: _Roles, data: Data, tested: bool) -> list[Doubt]:
    """People who stopped before they had a score in some condition."""
    if not data.has(STOPPED_EARLY):
        return []
    rows = {x: lost for x in values if (lost := _lost(data, x, roles.factors)).any()}
    if not rows:
        return []
    gone = data.take(np.any(list(rows.values()), axis=0))
    counts = [
        f"{len(own.participants)} for {data.name(keys)}"
        for keys, own in gone.split(roles.factors)
        if keys
    ]
    cause = (
        f"{counted(len(gone.participants), 'participant')} stopped early and gave no "
        f"{joined(list(rows), 6)}{f' ({joined(counts, 6)})' * bool(counts)}, so these results "
        "describe only those who went on."
    )
    readings = _at_the_ends(data, rows, ("lowest", "highest"), "stopped", "those who stopped")
    remedy = "Compare how many stopped instead, and ask those who stop too, with `then`."
    return [Doubt(cause, "only those who went on", readings if tested else [], remedy, True)]


def _at_the_ends(
    data: Data, rows: dict[str, Flags], ends: Sequence[End], name: str, who: str
) -> list[Reading]:
    readings = []
    for end in ends:
        errors = end == "lowest" and all(map(_is_correctness, rows))
        label = f"{who} counted as {'errors' if errors else f'the {end} value'}"
        try:
            readings.append(Reading(f"{name}_{end}", label, _filled(data, rows, end)))
        except UserError:  # Answers in words have no lowest or highest.
            return []
    return readings


def _filled(data: Data, rows: dict[str, Flags], end: End) -> Data:
    """Give some rows the lowest or highest value that the column has."""
    for value, own in rows.items():
        numbers = data.numbers(value)
        if len(known := present(numbers)):
            known = np.append(known, [0, 1]) if _is_correctness(value) else known
            fill = known.min() if end == "lowest" else known.max()
            data = data.with_numbers(value, np.where(own & np.isnan(numbers), fill, numbers))
    return data


def _is_correctness(value: str) -> bool:
    return value.casefold().endswith(("correct", "accuracy"))


def _reached(data: Data) -> Flags:
    """The rows that do not merely stand for what somebody stopped before."""
    if not data.has(NOT_REACHED):
        return np.ones(len(data), dtype=bool)
    return data.codes(NOT_REACHED) < 0


def _stopped(data: Data) -> Flags:
    if not data.has(STOPPED_EARLY):
        return np.zeros(len(data), dtype=bool)
    return np.array([*(x == "1" for x in data.order(STOPPED_EARLY)), False])[
        data.codes(STOPPED_EARLY)
    ]


def _lost(data: Data, value: str, factors: Sequence[str]) -> Flags:
    """The rows of somebody who stopped, in the cells in which they have no value at all."""
    given, stopped = data.codes(value) >= 0, _stopped(data)
    if not (stopped & ~given).any():
        return stopped & ~given
    cells, cell = data.cells(factors)
    own = data.codes(data.subject) * (len(cells) + 1) + cell
    return stopped & (cell >= 0) & ~np.isin(own, own[given])
