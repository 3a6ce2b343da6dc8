"""Where the analyses, as this release runs them, depart from a plan that an earlier one froze."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import camstudy
from camstudy.analysis.display import level_text
from camstudy.analysis.plan import PlanEntry, PlannedAnalysis
from camstudy.analysis.results import Result
from camstudy.participants.storage.folder import DataFolder

_FIRST_RELEASE = "0.1.0"
"""It is the only one that did not store its number with a version of the protocol."""
_FIRST_DEFAULTS: dict[str, dict[str, Any]] = {
    "preference": {"exact": False},
    "psychometric": {"guess": 0.0, "lapse": 0.0, "drop_doubtful": False},
    "ranks": {"resamples": 1000},
    "scaling": {"order_term": False, "resamples": 1000},
    "wilcoxon": {"exact": False},
}
"""By kind: the defaults of the first release that differ from today's."""
_ADDED = {
    "detection": ("equal_windows",),
    "friedman": ("exact",),
    "ranks": ("exact",),
    "scaling": ("correction", "alpha"),
}
"""By kind: the parameters that the first release lacked, and that act by default."""
_HAD_RANDOM = ("mixed", "scaling")


def departures(
    folder: DataFolder, resolved: Mapping[str, Any], ran: Iterable[tuple[object, Result]]
) -> list[str]:
    """A statement for each analysis that departs. ``resolved`` is that of the plan's version."""
    if not (entries := folder.registration()):
        return []
    then, now = entries[-1].camstudy or _FIRST_RELEASE, camstudy.__version__
    if then == now:
        return []
    # A protocol that was frozen with no data folder is stored by whichever release first runs it.
    stored_then = resolved.get("camstudy", _FIRST_RELEASE) == then
    said = []
    for frozen, (planned, result) in zip(resolved.get("analysis", ()), ran, strict=False):
        if not isinstance(planned, PlannedAnalysis):
            continue
        if then == _FIRST_RELEASE and not stored_then:
            frozen = _as_first_read(planned.entry, frozen)
        if found := [*_changes(planned, frozen), *result.methods]:
            said.append(" ".join([f"“{planned.title}” departs from the frozen plan.", *found]))
    intro = (
        f"The plan was frozen with camstudy {then} and run with {now}, whose corrections to the "
        "statistics apply. Its changelog lists them, and says how to get the earlier results."
    )
    return [intro, *said]


def _as_first_read(entry: PlanEntry, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the first release gave an entry, from those that a later one stored."""
    written = entry.written if isinstance(entry.written, dict) else {}
    added = set(_ADDED.get(entry.kind, ()))
    if entry.kind not in _HAD_RANDOM:
        added.add("random")
    defaults = _FIRST_DEFAULTS.get(entry.kind, {})
    return {
        name: value if name in written else defaults.get(name, value)
        for name, value in settings.items()
        if name not in added
    }


def _changes(planned: PlannedAnalysis, frozen: Mapping[str, Any]) -> Iterator[str]:
    if planned.replaced:
        yield planned.replaced
        return
    settings = planned.resolved()
    random = settings.pop("random", None)
    if random and "random" not in frozen:
        yield (
            f"It allows for the sampling of {' and '.join(random)}, where the plan kept to the "
            "levels shown (`random: []`)."
        )
    for name, value in settings.items():
        if name not in frozen and value:
            yield f"It has `{name}: {_text(value)}`, which the plan did not provide for."
        elif name in frozen and value != frozen[name]:
            used = f"today's default for `{name}`" if value is None else f"`{name}: {_text(value)}`"
            yield f"It has {used}, where the plan had `{name}: {_text(frozen[name])}`."


def _text(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return "null" if value is None else level_text(value)
