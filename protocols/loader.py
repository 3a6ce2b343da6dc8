"""From a path or a shipped study's name to a protocol, or to every mistake in it."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from camstudy.core.documents import Document, Where, read_yaml
from camstudy.core.errors import UserError, raise_all
from camstudy.core.params import Files, validate
from camstudy.protocols.conditions import read_conditions
from camstudy.protocols.consistency import inconsistencies
from camstudy.protocols.crossing import Crossing
from camstudy.protocols.factors import text_of
from camstudy.protocols.format import Definition
from camstudy.protocols.parts import PAIR_COLUMNS, Part
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.shipped import find_protocol
from camstudy.protocols.variables import names_in

LIMIT_CONDITIONS = 100_000
"""In one part, before exclusions, over all groups."""
LIMIT_TRIALS = 20_000
"""In one session."""


def load_protocol(reference: str | Path, files: Files | None = None) -> Protocol:
    """Read a protocol and check all that needs no registry. No plug-in is run."""
    return from_document(read_yaml(find_protocol(reference)), files)


def from_document(document: Document, files: Files | None = None) -> Protocol:
    """As ``load_protocol``, from a file that has been read."""
    protocol = assemble(document, files)
    raise_all(inconsistencies(protocol))
    return protocol


def assemble(document: Document, files: Files | None = None) -> Protocol:
    """A protocol whose pieces are each sound, though they may not agree with each other."""
    if not isinstance(document.data, dict):
        remedy = "It starts with `format: 1`. `camstudy new FOLDER` writes one to edit."
        raise document.error((), "this is not a protocol", remedy)
    files = files or Files(document.path.parent)
    protocol = Protocol(document, validate(Definition, document.data, document.place, files), files)
    errors: list[UserError] = []
    for where, step in protocol.steps:
        if isinstance(step, Part):
            try:
                protocol.crossings[step.part] = _cross(protocol, step, where)
            except UserError as error:
                errors.append(error)
    raise_all(errors)
    trials = sum(
        len(c.cells(protocol.groups[0])) * c.part.repeats for c in protocol.crossings.values()
    )
    if trials > LIMIT_TRIALS:
        message = f"a session would have {trials:,} trials; the limit is {LIMIT_TRIALS:,}"
        raise document.error(("flow",), message, "Use fewer levels or `repeats`.")
    return protocol


def _cross(protocol: Protocol, part: Part, where: Where) -> Crossing:
    crossing = Crossing(part, where)
    if part.conditions:
        given = part.model_dump(mode="json", exclude={"conditions"})
        words = names_in(given)
        named = {*part.max_run, *_words([part.exclude, protocol.definition.analysis])}
        crossing.rows, notes = read_conditions(part.conditions, words | named)
        protocol.notes += notes
    size = crossing.size * math.prod(map(len, protocol.definition.groups.values()))
    if size > LIMIT_CONDITIONS:
        message = f"the crossing has {size:,} conditions; the limit is {LIMIT_CONDITIONS:,}"
        raise protocol.document.error((*where, "factors"), message, "Use fewer factors or levels.")
    raise_all(_faults_in_then(protocol.document, crossing))
    return crossing


def _words(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from _words(item)
    elif isinstance(data, str):
        yield data


def _faults_in_then(document: Document, crossing: Crossing) -> Iterator[UserError]:
    part = crossing.part
    needed = [name for name in part.factors if name not in (part.paired, part.adaptive)]
    needed += PAIR_COLUMNS[:2] if part.paired else ()
    needed += crossing.rows[0] if crossing.rows else ()
    for i, given in enumerate(part.then):
        where = (*crossing.where, "then", i)
        if set(given) != set(needed):
            remedy = f"Give exactly these: {', '.join(needed) or 'none'}."
            yield document.error(where, "a further trial needs one level of each factor", remedy)
            continue
        for name, factor in part.factors.items():
            for key in PAIR_COLUMNS[:2] if factor.paired else [name]:
                if isinstance(factor.levels, dict) and text_of(given[key]) not in factor.levels:
                    remedy = "Name it among the levels, and `exclude` it from the crossing."
                    yield document.error((*where, key), f"no level is named `{given[key]}`", remedy)
