"""Loading a protocol from a path or a shipped study's name, and reporting all its mistakes."""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from camstudy.core.documents import Document, Where, read_yaml
from camstudy.core.errors import UserError, UserErrors, each, raise_all
from camstudy.core.params import Files, validate
from camstudy.protocols.consistency import inconsistencies
from camstudy.protocols.crossing import Crossing, read_conditions
from camstudy.protocols.defaults import note_changed_defaults, rows_as_run
from camstudy.protocols.factors import text_of
from camstudy.protocols.format import FORMAT, Definition
from camstudy.protocols.parts import Part
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.shipped import find_protocol
from camstudy.protocols.variables import names_in

LIMIT_CONDITIONS = 100_000
"""The most conditions in one part, counted over all groups and before exclusions."""
LIMIT_TRIALS = 20_000
"""The most trials in one session."""
_ESSENTIAL = {"flow", "plugins", "groups"}
_ESSENTIAL |= {"part", "task", "scene", "factors", "conditions", "ask", "items", "of"}
"""Keys that lenient loading never removes, since what remained would show false mistakes."""


def load_protocol(reference: str | Path, files: Files | None = None) -> Protocol:
    """Read and check a protocol, without looking up its kinds or running its plug-ins."""
    return from_document(read_yaml(find_protocol(reference)), files)


def from_document(document: Document, files: Files | None = None) -> Protocol:
    """Check a protocol as ``load_protocol`` does, from a file that has already been read."""
    protocol = assemble(document, files)
    raise_all(inconsistencies(protocol))
    return protocol


def assemble(document: Document, files: Files | None = None) -> Protocol:
    """Build a protocol, checking each piece alone but not that the pieces agree with each other."""
    if not isinstance(document.data, dict):
        remedy = "It starts with `format: 1`. `camstudy new FOLDER` writes one to edit."
        raise document.error((), "this is not a protocol", remedy)
    files = files or Files(document.path.parent)
    definition = validate(Definition, document.data, document.place, files)
    if files.as_run:
        note_changed_defaults(definition, files.as_run, files.defaults)
        definition = validate(Definition, document.data, document.place, files)
    protocol = Protocol(document, definition, files)
    protocol.notes += document.notes
    errors: list[UserError] = []
    for where, step in protocol.steps:
        if isinstance(step, Part):
            try:
                protocol.crossings[step.part] = _cross(protocol, step, where)
            except UserError as error:
                errors.append(error)
    raise_all(errors)
    trials = sum(
        c.trial_count(protocol.groups[0]) - len(c.part.then) for c in protocol.crossings.values()
    )
    if trials > LIMIT_TRIALS:
        message = f"a session would have {trials:,} trials; the limit is {LIMIT_TRIALS:,}"
        raise document.error(("flow",), message, "Use fewer levels or `repeats`, or a `sample`.")
    return protocol


def _cross(protocol: Protocol, part: Part, where: Where) -> Crossing:
    crossing, notes = Crossing(part, where), list[str]()
    if part.conditions:
        given = part.model_dump(mode="json", exclude={"conditions"})
        words = names_in(given)
        named = {*part.max_run, *_words([part.exclude, protocol.definition.analysis])}
        stored = type(protocol.files) is not Files
        crossing.rows, notes = read_conditions(part.conditions, words | named, stored)
    size = crossing.size * math.prod(map(len, protocol.definition.groups.values()))
    if size > LIMIT_CONDITIONS:
        message = f"the crossing has {size:,} conditions; the limit is {LIMIT_CONDITIONS:,}"
        raise protocol.document.error((*where, "factors"), message, "Use fewer factors or levels.")
    listed = protocol.files.as_run.get("conditions", ())
    if part.conditions and (run := [one["levels"] for one in listed if one["part"] == part.part]):
        rows = rows_as_run(crossing, protocol.groups, run)
        if rows != crossing.rows:
            crossing, notes = Crossing(part, where, rows), []
    protocol.notes += notes
    raise_all(_faults_in_extras(protocol.document, crossing))
    return crossing


def _words(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from _words(item)
    elif isinstance(data, str):
        yield data


def _faults_in_extras(document: Document, crossing: Crossing) -> Iterator[UserError]:
    """Check the levels of the trials that a part lists under ``then`` and ``checks``."""
    part = crossing.part
    extras = [("then", i, given) for i, given in enumerate(part.then)]
    extras += [("checks", i, check.levels) for i, check in enumerate(part.checks)]
    for section, i, given in extras:
        where = (*crossing.where, section, i)
        unlisted = part.compared, part.adjusted, part.adaptive if section == "then" else None
        needed = [name for name in part.factors if name not in unlisted]
        needed += [*part.places, *(crossing.rows[0] if crossing.rows else ())]
        if set(given) != set(needed):
            remedy = f"Give exactly these: {', '.join(needed) or 'none'}."
            yield document.error(where, "a further trial needs one level of each factor", remedy)
            continue
        for name, factor in part.factors.items():
            for key in part.places if name == part.compared else [name]:
                if isinstance(factor.levels, dict) and text_of(given[key]) not in factor.levels:
                    remedy = "Name it among the levels, and `exclude` it from the crossing."
                    yield document.error((*where, key), f"no level is named `{given[key]}`", remedy)


def load_leniently(
    reference: str | Path, files: Files | None = None
) -> tuple[Protocol, list[UserError], bool]:
    """Read past a protocol's mistakes, so that later checks can report theirs at the same time.

    Returns what could be read, the mistakes so far, and whether every step of the flow was kept.
    """
    document = read_yaml(find_protocol(reference))
    try:
        protocol = assemble(document, files)
    except UserError as error:
        try:
            data, whole = _without_mistakes(document, files or Files(document.path.parent))
            protocol = assemble(replace(document, data=data), files)
        except UserError:
            raise error from None
        return protocol, [*each(error), *(inconsistencies(protocol) if whole else ())], whole
    return protocol, inconsistencies(protocol), True


def _without_mistakes(document: Document, files: Files) -> tuple[Any, bool]:
    """Correct misspelt keys and remove other wrong values. Also say whether every step was kept."""
    given = document.data
    if not isinstance(given, dict) or str(given.get("format", FORMAT)) != str(FORMAT):
        raise UserErrors([])
    data, whole = {"format": FORMAT, "name": "unnamed"} | copy.deepcopy(given), True
    for _ in range(3):
        places: list[Where] = []

        def note(where: Where, places: list[Where] = places) -> str:
            places.append(where)
            return str(len(places) - 1)

        try:
            validate(Definition, data, note, files)
            break
        except UserError as found:
            for error in each(found):
                whole &= _remove_mistake(data, places[int(error.place)], error)
    return data, whole


def _remove_mistake(data: dict[str, Any], where: Where, error: UserError) -> bool:
    holders: list[Any] = [data]
    try:
        for key in where[:-1]:
            holders.append(holders[-1][key])
    except (KeyError, IndexError, TypeError):
        return True  # It went with something that was taken out before.
    if error.code == "unknown_key" and where[-1] in (holder := holders[-1]):
        renamed = {error.meant if key == where[-1] else key: value for key, value in holder.items()}
        if not error.meant or error.meant in holder:
            del holder[where[-1]]
        else:
            holder.clear()
            holder.update(renamed)
        return True
    depth = 3 if where[:1] == ("flow",) else 1
    if len(where) >= depth and where[depth - 1] not in _ESSENTIAL:
        if where[depth - 1] in holders[depth - 1] and where[depth - 1] != "name":
            del holders[depth - 1][where[depth - 1]]
        elif where == ("name",):
            data["name"] = "unnamed"
        elif depth == 3:
            return _drop_step(data, where)
        return True
    if error.code == "missing_key" and where[-1] in holders[-1]:
        return True
    return _drop_step(data, where)


def _drop_step(data: dict[str, Any], where: Where) -> bool:
    if where[:1] != ("flow",) or len(where) < 2:
        raise UserErrors([])
    data["flow"][where[1]] = {"instructions": "-"}
    return False
