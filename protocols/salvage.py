"""Reading past a protocol's mistakes, so that those further in can be reported with them."""

import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from camstudy.core.documents import Document, Where, read_yaml
from camstudy.core.errors import UserError, UserErrors, each
from camstudy.core.params import Files, validate
from camstudy.protocols.consistency import inconsistencies
from camstudy.protocols.format import FORMAT, Definition
from camstudy.protocols.loader import assemble
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.shipped import find_protocol

_ESSENTIAL = {
    "part",
    "task",
    "scene",
    "factors",
    "conditions",
    "ask",
    "items",
    "of",
    "plugins",
    "groups",
}
"""Without one of these, what remains would give false alarms."""


def load_leniently(
    reference: str | Path, files: Files | None = None
) -> tuple[Protocol, list[UserError], bool]:
    """What can be read of a protocol, its mistakes so far, and whether no step was lost."""
    document = read_yaml(find_protocol(reference))
    try:
        protocol = assemble(document, files)
    except UserError as error:
        try:
            data, whole = _mended(document, files or Files(document.path.parent))
            protocol = assemble(replace(document, data=data), files)
        except UserError:
            raise error from None
        return protocol, [*each(error), *(inconsistencies(protocol) if whole else ())], whole
    return protocol, inconsistencies(protocol), True


def _mended(document: Document, files: Files) -> tuple[Any, bool]:
    """The data with misspelt keys put right, and whatever else is wrong taken out."""
    if not isinstance(document.data, dict) or str(document.data.get("format", FORMAT)) != str(
        FORMAT
    ):
        raise UserErrors([])
    data, whole = {"format": FORMAT, "name": "unnamed"} | copy.deepcopy(document.data), True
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
                whole &= _mend(data, places[int(error.place)], error)
    return data, whole


def _mend(data: dict[str, Any], where: Where, error: UserError) -> bool:
    holders: list[Any] = [data]
    try:
        for key in where[:-1]:
            holders.append(holders[-1][key])
    except (KeyError, IndexError, TypeError):
        return True  # It went with something that was taken out before.
    if error.message.startswith("unknown key") and where[-1] in holders[-1]:
        meant = error.remedy.removeprefix("Did you mean `").removesuffix("`?")
        holder = holders[-1]
        renamed = {meant if key == where[-1] else key: value for key, value in holder.items()}
        if meant == error.remedy or meant in holder:
            del holder[where[-1]]
        else:
            holder.clear()
            holder.update(renamed)
        return True
    depth = 3 if where[:1] == ("flow",) else 1
    if len(where) >= depth and where[depth - 1] not in _ESSENTIAL | {"flow"}:
        if where[depth - 1] in holders[depth - 1] and where[depth - 1] != "name":
            del holders[depth - 1][where[depth - 1]]
        elif where == ("name",):
            data["name"] = "unnamed"
        elif depth == 3:
            return _drop_step(data, where)
        return True
    if error.message.endswith("is missing") and where[-1] in holders[-1]:
        return True
    return _drop_step(data, where)


def _drop_step(data: dict[str, Any], where: Where) -> bool:
    if where[:1] != ("flow",) or len(where) < 2:
        raise UserErrors([])
    data["flow"][where[1]] = {"instructions": "-"}
    return False
