"""Which slot the next person gets, and which station has which slots."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations

from camstudy.core.errors import UserError, suggest
from camstudy.participants.journals.documents import read_document, write_document
from camstudy.participants.journals.strays import listed
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import Session
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import orders

STATION = "station.json"
_MOST_STATIONS_PERMUTED = 5

Design = tuple[tuple[str, str], ...]


def deal(orders: Sequence[Mapping[str, str]], stations: Sequence[str]) -> list[str]:
    """The station of each slot, given each slot's groups and orders, in whole rounds.

    In a round each station gets one slot, in the first arrangement that gives the stations least
    of what they have already: the same whole combination or, among equals, the same single group
    or order. Offline stations work this out apart, so it must never change.
    """
    count = len(stations)
    arrangements = (
        list(permutations(stations))
        if count <= _MOST_STATIONS_PERMUTED
        else [(*stations[turn:], *stations[:turn]) for turn in range(count)]
    )
    had: Counter[tuple[str, object]] = Counter()

    def repeats(given: list[tuple[str, Design]]) -> tuple[int, int]:
        singles = sum(had[station, order] for station, design in given for order in design)
        return sum(had[pair] for pair in given), singles

    dealt: list[str] = []
    for start in range(0, len(orders) - count + 1, count):
        designs = [tuple(one.items()) for one in orders[start : start + count]]
        choices = (list(zip(arrangement, designs, strict=True)) for arrangement in arrangements)
        for station, design in min(choices, key=repeats):
            had.update((station, trait) for trait in (design, *design))
            dealt.append(station)
    return dealt


def owners(protocol: Protocol, slots: int | None = None) -> dict[int, str | None]:
    """The station of each slot; ``None`` throughout if the protocol names no stations."""
    stations = list(protocol.definition.stations)
    numbers = range(1, (slots or protocol.slots) + 1)
    if not stations:
        return dict.fromkeys(numbers)
    designs = [orders(protocol, slot) for slot in range(1, len(numbers) + len(stations))]
    return dict(zip(numbers, deal(designs, stations), strict=False))


def free_slots(protocol: Protocol, sessions: list[Session], station: str | None) -> list[int]:
    """The planned slots that nobody holds, of one station or of all."""
    held = {session.slot for session in sessions if session.holds_slot}
    return [
        slot
        for slot, owner in owners(protocol).items()
        if slot not in held and station in (None, owner)
    ]


def next_slot(protocol: Protocol, sessions: list[Session], station: str | None) -> int:
    """Return the lowest free slot, so that dropouts are replaced before new orders are used."""
    if free := free_slots(protocol, sessions, station):
        return free[0]
    waiting = [s.participant for s in sessions if s.holds_slot and s.state == "unfinished"]
    remedy = "To plan more people, raise `slots` in the protocol. To try it out, add --pilot."
    if waiting:
        remedy = (
            f"Unfinished: {', '.join(waiting)}. If one will not come back, free the slot with "
            f"`camstudy exclude`. {remedy}"
        )
    whose = f"station `{station}`" if station else f"the {protocol.slots} planned"
    raise UserError(f"every slot of {whose} is taken", place=str(protocol.path), remedy=remedy)


def freed(session: Session) -> str:
    """A sentence on the slot of somebody who is being excluded or withdrawn, if they held one."""
    told = f" Slot {session.slot} is free for a replacement, unless another holds it too."
    return told if session.holds_slot else ""


def shared_slot_warnings(sessions: list[Session]) -> list[str]:
    """A warning for each slot that more than one person holds."""
    holders: dict[tuple[str, int | None], list[str]] = {}
    for session in sessions:
        if session.holds_slot:
            holders.setdefault((session.kind, session.slot), []).append(session.participant)
    late = {session.participant for session in sessions if session.lapsed}
    return [
        f"slot {slot} is held by {' and '.join(names)}, which tips the balance; "
        + ("it had lapsed, and both are kept; " if late.intersection(names) else "")
        + "`camstudy exclude` leaves one out"
        for (kind, slot), names in holders.items()
        if len(names) > 1 and kind == "real"
    ]


def changed_order_warnings(protocol: Protocol, sessions: list[Session]) -> list[str]:
    """A warning if a change of the protocol has given other orders to slots that are held."""
    names = [
        session.participant
        for session in sessions
        if session.kind == "real"
        and session.holds_slot
        and session.slot
        and (
            session.slot > protocol.slots or _differ(session.orders, orders(protocol, session.slot))
        )
    ]
    if not names:
        return []
    return [
        f"the protocol has changed, and no longer plans the slots or orders of {listed(names)}, "
        "which tips the balance; `camstudy exclude` offers a slot again"
    ]


def _differ(had: Mapping[str, str], planned: Mapping[str, str]) -> bool:
    return any(had[name] != planned[name] for name in had.keys() & planned.keys())


def remembered_station(folder: DataFolder) -> str | None:
    """The station that a data folder belongs to."""
    path = folder.path / STATION
    return str(read_document(path, station=str)["station"]) if path.exists() else None


def settle_station(folder: DataFolder, protocol: Protocol, given: str | None) -> str | None:
    """The station of a real session. The folder remembers it from the first one on."""
    stations = list(protocol.definition.stations)
    known = remembered_station(folder)
    if not stations:
        return check_station(protocol, given)
    if given and known and given != known and known in stations:
        check_station(protocol, given)
        raise UserError(
            f"this folder belongs to station `{known}`, not `{given}`",
            place=str(folder.path),
            remedy=f"Give each station its own folder. If this is a copy, delete its {STATION}.",
        )
    station = check_station(protocol, given or known or (stations[0] if not stations[1:] else None))
    if station is None:
        raise UserError(
            "the protocol is shared between stations, and this one has no name yet",
            place=str(folder.path),
            remedy=f"Add --station NAME once; the folder remembers it. {suggest('', stations)}",
        )
    if station != known:
        write_document(folder.path / STATION, {"station": station})
    return station


def check_station(protocol: Protocol, station: str | None) -> str | None:
    """Refuse a station that the protocol does not name."""
    stations = list(protocol.definition.stations)
    if station is None or station in stations:
        return station
    raise UserError(
        f"the protocol names no station `{station}`",
        place=str(protocol.path),
        remedy=suggest(station, stations)
        if stations
        else f"List them all, as `stations: [{station}, ...]`, so that each gets its own slots.",
    )
