"""Which values are only lower bounds, because their trial was cut short."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from camstudy.analysis.data import Data
from camstudy.analysis.display import level_text
from camstudy.analysis.methods.survival import Flags
from camstudy.analysis.scores import Floats, present
from camstudy.core.errors import UserError
from camstudy.protocols.items import LIMIT_POINTS
from camstudy.protocols.sickness import STOPS

ENDING_COLUMN = re.compile(
    r"((first|second|reference)_)?(ended_by|reached_goal)|duration_s|timed?[ _]?out|censored",
    re.IGNORECASE,
)
"""The columns that say how a trial ended."""

_ENDINGS = {"time", "goal", "key", "distance", "stimulus", *STOPS}
_MARKS = {"timed_out": 1, "timeout": 1, "time_out": 1, "censored": 1, "reached_goal": 0}
"""By column: the value that marks a trial as unfinished."""
_TO_THE_END = {
    "time_s", "duration_s", "path_length_m", "collisions", "contact_s", "occluded_s",
    "out_of_frame_s", "shots", "steps_taken", "walked_m", "engaged_s", "cuts",
}  # fmt: skip
"""The built-in measures that grow for as long as a trial lasts."""
_PROGRESS = {"waypoints_passed", "hits", "events_played", "events_visible", "arrivals"}
"""These grow too, but the goal bounds them, so at a time limit they say how far somebody got."""
_COMPLETION = re.compile(r"(?<![a-z])(time|duration|elapsed|seconds|tct)(?![a-z])(?!.per.)")
_RESPONSE = re.compile(r"(?<![a-z])(rt|latency)(?![a-z])|(response|reaction|answer).?time")
_SLACK_S = 0.1
"""How much longer than its last frame's time a presentation may be on the screen."""
_AT_THE_TOP = 0.999


def is_time(column: str) -> bool:
    """Whether a column's name says that it holds how long somebody took."""
    name = _words(column)
    return bool(_COMPLETION.search(name) or _RESPONSE.search(name))


def grows_to_the_end(column: str) -> bool:
    """Whether a built-in measure grows for as long as a trial lasts."""
    return re.sub("^(first|second|reference)_", "", column) in _TO_THE_END


def _words(column: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).casefold()


def cut_short(data: Data, value: str, params: Any) -> Flags:
    """The rows in which the value would have been larger, had the trial been allowed to go on."""
    none = np.zeros(len(data), dtype=bool)
    if params.time_limit == "none":
        return none
    if params.timed_out:
        return data.counts(params.timed_out)[0] > 0
    role, name = _role_and_name(data, value)
    if params.time_limit is not None:
        return data.numbers(value) >= params.time_limit if _has_limit(value, params) else none
    built_in = name in _TO_THE_END or name in _PROGRESS
    if value in data.items or not (built_in or is_time(value)):
        return none
    if _has_endings(data, value):
        cut = _by_ending(data, role, name)
    elif (marked := _marked(data)) is not None and name not in _PROGRESS:
        cut = marked
    else:
        return none
    return cut if built_in or _runs_to_the_limit(data, value, cut) else none


def _has_endings(data: Data, value: str) -> bool:
    """Whether ``ended_by`` is camstudy's, and about this value. It is not about a response time."""
    endings = _levels(data, f"{_role_and_name(data, value)[0]}ended_by")
    return any(x.casefold() in _ENDINGS for x in endings) and not _RESPONSE.search(_words(value))


def _levels(data: Data, column: str) -> list[str]:
    return data.order(column) if data.has(column) else []


def _marked(data: Data) -> Flags | None:
    """The rows that a column of 0 and 1 marks as unfinished, if there is such a column."""
    for column, unfinished in _MARKS.items():
        levels = {level.casefold() for level in _levels(data, column)}
        if levels and levels <= {"0", "1", "true", "false"}:
            return np.isin(data.numbers(column), unfinished)
    return None


def _runs_to_the_limit(data: Data, value: str, cut: Flags) -> bool:
    """Whether a column that is only named like a time behaves like one, and not like a rating.

    Trials that were cut short then have the same value, or values that stand out as high.
    """
    values = data.numbers(value)
    ended, finished = present(values[cut]), present(values[~cut])
    if not len(ended):
        return True
    if not len(finished):
        return bool(ended.min() >= 0.99 * ended.max())
    return bool(np.median(ended) > np.median(finished) and not _is_rating(values, value))


def _is_rating(values: Floats, column: str) -> bool:
    known = present(values)
    return not column.endswith("_s") and (known % 1 == 0).all() and known.max() <= LIMIT_POINTS


def _has_limit(value: str, params: Any) -> bool:
    """A limit is for the times among the value columns, or for all if none is named like one."""
    values = [params.value] if isinstance(params.value, str) else params.value or ()
    return is_time(value) or not any(map(is_time, values))


def _role_and_name(data: Data, value: str) -> tuple[str, str]:
    """Where a trial has several presentations, each one's measures begin with its role."""
    role = next((x for x in ("first_", "second_", "reference_") if value.startswith(x)), "")
    return (role, value.removeprefix(role)) if data.has(f"{role}ended_by") else ("", value)


def _by_ending(data: Data, role: str, name: str) -> Flags:
    value, column = role + name, f"{role}ended_by"
    seen = [ending.casefold() for ending in data.order(column)]
    endings = np.array([*seen, ""])[data.codes(column)]
    cut = np.isin(endings, STOPS)
    if name in _PROGRESS:
        return cut
    ways = {*seen, *_planned_endings(data)} - {"time", *STOPS}
    if "goal" in ways:  # A key that ends the trial short of its goal is a way of giving up.
        return cut | np.isin(endings, ("time", "key", "distance", "stimulus"))
    # With nothing to finish, every trial is meant to last as long. Only a time to the goal is cut.
    to_goal = is_time(value) and name != "duration_s"
    if ways or to_goal:
        cut |= endings == "time"
    if to_goal and data.has(f"{role}reached_goal"):
        cut &= data.numbers(f"{role}reached_goal") != 1
    elif value == "time_s" and data.has("duration_s"):
        cut &= ~(data.numbers(value) < data.numbers("duration_s") - _SLACK_S)
    return cut


def _planned_endings(data: Data) -> set[str]:
    """What could have ended the first trial, if its record is at hand."""
    with suppress(UserError):
        limits = (one.get("until", {}) for one in data.details(data.frame.index[0]))
        return {key.split("_")[0] for until in limits for key, given in until.items() if given}
    return set()


def refuse_pile(data: Data, value: str, params: Any) -> None:
    """Stop if a file's times pile up at their highest, and nothing says why."""
    if not is_time(value) or params.time_limit is not None or params.timed_out:
        return
    from_file = data.place(data.frame.index[0])
    if not from_file or _has_endings(data, value) or _marked(data) is not None:
        return
    times = np.sort(present(data.numbers(value)))
    if len(times) < 3 or times[-1] <= 0 or _is_rating(times, value):
        return
    others = times[times < _AT_THE_TOP * times[-1]]
    near = np.searchsorted(others, others + (1 - _AT_THE_TOP) * times[-1], "right")
    most_elsewhere = (near - np.arange(len(others))).max(initial=0)
    if (top := len(times) - len(others)) > max(2, most_elsewhere + 1):
        limit = level_text(times[len(others)])
        raise UserError(
            f"{top} of the {len(times)} values of `{value}` are at {limit}, and none is beyond "
            "that, which looks like a time limit",
            remedy=f"If those trials timed out, give --time-limit {limit}, or name a column that "
            "marks them with --timed-out. If they were finished, give --time-limit none.",
        )
