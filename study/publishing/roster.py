"""The roster: who has taken part and which slots are free. It shows no answers or results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from camstudy.core.errors import UserError
from camstudy.participants.counting import tally, visits
from camstudy.participants.counting.displays import displays_of
from camstudy.participants.counting.slots import owners, remembered_station
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import KINDS, Kind, Session
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import orders, trials

Block = str | tuple[Sequence[str], Sequence[Sequence[object]]]
"""A line of text, or a table as its header and rows."""

_ORDERS_LISTED = 48
_SLOTS_LISTED = 12
_HEADINGS = {
    "real": "Participants",
    "pilot": "Pilot sessions (no real slot, not in the results)",
    "simulated": "Simulated sessions (no real slot, never mixed with real results)",
}


def roster(folder: DataFolder, sessions: list[Session]) -> Iterator[Block]:
    """Yield the study's name, a table for each kind of session, and the slots that are free."""
    yield f"{folder.study}: {_registration(folder)}"
    by_kind = {kind: [s for s in sessions if s.kind == kind] for kind in KINDS}
    for kind, own in by_kind.items():
        if own:
            states = tally.count_states(own).most_common()
            told = (f"{n} {'only visited' if s == 'visited' else s}" for s, n in states)
            yield f"\n{_HEADINGS[kind]}: {', '.join(told)}"
        if listed := [session for session in own if not visits.only_visited(session)]:
            yield _sessions_table(folder, listed)
    only_simulated = by_kind["simulated"] and not by_kind["real"] and not by_kind["pilot"]
    kind = "simulated" if only_simulated else "real"
    if folder.versions():
        planned = "pilot" if by_kind["pilot"] and not by_kind["real"] else kind
        yield from _needs(folder, folder.current(planned, sessions).load(), kind, by_kind[kind])
    yield from _setups(by_kind["real"])
    yield from _online(by_kind["real"] or by_kind["pilot"])


def _registration(folder: DataFolder) -> str:
    entries = folder.registration()
    if not entries:
        return "not frozen"
    amended = "".join(f", amended on {entry.time[:10]}" for entry in entries[1:])
    return f"frozen on {entries[0].time[:10]}{amended}"


def _sessions_table(folder: DataFolder, sessions: list[Session]) -> Block:
    rows = [_row(folder, session) for session in sessions]
    header = [name for name in rows[0] if any(row[name] not in (None, "") for row in rows)]
    return header, [[row[name] for name in header] for row in rows]


def _row(folder: DataFolder, session: Session) -> dict[str, object]:
    quality, took_part = session.quality, session.slot is not None
    late = f"{quality.late_frames / quality.frames:.2%}" if quality.frames else ""
    return {
        "ID": session.participant,
        "slot": session.slot,
        "station": session.station,
        "stage": "web" if session.online else "",
        "state": tally.state_of(session),
        "started": _local(session.started),
        "trials": _progress(folder, session) if took_part else "",
        "voided": quality.voids if took_part else "",
        "late frames": late,
        "note": _note(session),
    }


def _local(time: str) -> str:
    try:
        return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"
    except ValueError:
        return time


def _progress(folder: DataFolder, session: Session) -> str:
    done = session.quality.trials
    if session.progress == "finished" or not session.slot or not session.protocol:
        return str(done)
    try:
        planned = trials(folder.version(session.protocol).load(), session.slot)
    except UserError:  # Its version is missing, which `irregularities` reports.
        return str(done)
    return f"{done} of {sum(not trial.practice for trial in planned)}"


def _note(session: Session) -> str:
    if session.excluded_by:
        return f"by {session.excluded_by}: {' '.join(session.reason.split())}"
    ending = visits.ending(session)
    notes = [] if ending == session.progress else [visits.STANDINGS[ending]]
    if len(session.sittings) > 1:
        notes.append(f"{len(session.sittings)} sittings")
    if session.changed_browser:
        notes.append(visits.OTHER_BROWSER)
    return "; ".join(notes)


def _needs(
    folder: DataFolder, protocol: Protocol, kind: Kind, sessions: list[Session]
) -> Iterator[Block]:
    slots = tally.count_slots(sessions, protocol)
    yield f"\nSlots{' (simulated)' if kind == 'simulated' else ''}: {_told(slots)}"
    held = set(slots.held)
    waiting = [s for s in sessions if s.holds_slot and s.slot in held]
    if any(session.online for session in waiting):
        hold_min = protocol.definition.online.hold_min
        yield f"Online, a held slot is offered again after {hold_min:g} minutes of silence."
    if not all(session.online for session in waiting):
        yield "Go on with `camstudy run --resume`, or free the slot with `camstudy exclude`."
    if not (free := slots.free):
        return
    owner, station = owners(protocol), remembered_station(folder)
    needed: dict[tuple[str, str], list[int]] = {}
    for slot in free:
        design = "; ".join(f"{name}: {order}" for name, order in orders(protocol, slot).items())
        if protocol.definition.allocation == "random":
            design = "concealed until the slot is taken"
        needed.setdefault((owner[slot] or "", design), []).append(slot)
    rows = [
        [len(alike), _some(alike), *([where] if where else []), design or "any"]
        for (where, design), alike in needed.items()
    ]
    header = ["needed", "slots", *(["station"] if owner[1] else []), "order"]
    yield header, rows[:_ORDERS_LISTED]
    if rows[_ORDERS_LISTED:]:
        yield f"and {len(rows) - _ORDERS_LISTED} more orders"
    if station and owner[1]:
        own = tally.count_slots(sessions, protocol, [n for n in owner if owner[n] == station])
        following = f"slot {own.free[0]} is next" if own.free else "its slots are all taken"
        yield (
            f"This is station {station}: {following} ({_told(own)}).\n"
            "Other stations' sessions show here once they are merged in."
        )


def _told(slots: tally.SlotTally) -> str:
    told = "{finished} of {planned} finished, {held} held by unfinished sessions, {free} free"
    extra = f"; {slots.extra} more analysed beyond the plan" if slots.extra else ""
    return told.format_map(slots.numbers) + extra


def _some(slots: list[int]) -> str:
    return ", ".join(map(str, slots[:_SLOTS_LISTED])) + (", …" if slots[_SLOTS_LISTED:] else "")


def _online(everyone: list[Session]) -> Iterator[Block]:
    if not (sessions := [session for session in everyone if session.online]):
        return
    yield "\nWhere people stand"
    yield ("standing", "people"), tally.count_standings(everyone)
    if rows := visits.playback(session for session in sessions if session.slot is not None):
        for row in rows:
            share = row["dropped_percent"]
            row["dropped_percent"] = "" if share is None else f"{share:.2f}%"
        yield ""
        header = ("browser", "window", "people", "trials", "dropped frames", "voided")
        yield header, [list(row.values()) for row in rows]
    if voids := tally.count_voids(sessions):
        yield "Voided trials: " + ", ".join(f"{n} {why}" for why, n in voids)


def _setups(sessions: list[Session]) -> Iterator[Block]:
    counted = [session for session in sessions if session.holds_slot]
    displays = Counter(line for session in counted for line in displays_of(session))
    versions = Counter(session.protocol[:12] for session in counted)
    for title, found in (("Display", displays), ("Protocol version", versions)):
        if found:
            yield ""
        for name, count in found.items():
            yield f"{title} {name}: {count} session{'s' * (count != 1)}"
