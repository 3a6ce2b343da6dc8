"""The one count of people and slots, for the dashboard, `status` and the report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from camstudy.participants.counting.visits import STANDINGS, only_visited, standing
from camstudy.participants.storage.sessions import Session
from camstudy.protocols.factors import text_of
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import orders

Orders = Counter[tuple[str, str]]
"""A count for each group or order, by the name of what is counterbalanced and by its value."""


@dataclass(frozen=True)
class SlotTally:
    """The planned slots. Each is finished, held or free, however many people have had it."""

    finished: list[int]
    held: list[int]
    free: list[int]
    extra: int
    """Analysed people other than the one who fills each finished slot."""
    analysed_orders: Orders
    """What the analysed people had, the extra ones included."""
    held_orders: Orders

    @property
    def numbers(self) -> dict[str, int]:
        """How many slots are planned, finished, held and free."""
        counts = {"finished": len(self.finished), "held": len(self.held), "free": len(self.free)}
        return {"planned": sum(counts.values()), **counts}


def count_slots(
    sessions: Iterable[Session], protocol: Protocol, slots: Sequence[int] | None = None
) -> SlotTally:
    """Count all the slots of the version in force, or the given ones of a station."""
    slots = range(1, protocol.slots + 1) if slots is None else slots
    others = set(range(1, protocol.slots + 1)).difference(slots)
    own = [session for session in sessions if session.slot not in others]
    analysed = [session for session in own if session.state == "finished"]
    holders = [session for session in own if session.holds_slot]
    filled = {session.slot for session in holders if session.state == "finished"}
    hold_min = protocol.definition.online.hold_min
    waiting = {s.slot: s for s in holders if s.slot not in filled and not s.is_silent(hold_min)}
    finished = [slot for slot in slots if slot in filled]
    held = [slot for slot in slots if slot in waiting]
    return SlotTally(
        finished=finished,
        held=held,
        free=[slot for slot in slots if slot not in filled and slot not in waiting],
        extra=len(analysed) - len(finished),
        analysed_orders=_had(analysed),
        held_orders=_had(waiting[slot] for slot in held),
    )


def _had(sessions: Iterable[Session]) -> Orders:
    return Counter(
        (name, text_of(order)) for s in sessions for name, order in (s.groups | s.orders).items()
    )


def planned_orders(protocol: Protocol, slots: Iterable[int]) -> Orders:
    """How often these slots plan each group and order. It is slow for thousands of slots."""
    return Counter(pair for slot in slots for pair in orders(protocol, slot).items())


def count_standings(sessions: Iterable[Session]) -> list[tuple[str, int]]:
    """How many people have each standing, in words. The commonest comes first."""
    counts = Counter(map(standing, sessions))
    return sorted(((STANDINGS[code], n) for code, n in counts.items()), key=lambda x: (-x[1], x[0]))


def count_states(sessions: Iterable[Session]) -> Counter[str]:
    """How many people are in each state, as ``state_of`` gives it."""
    return Counter(map(state_of, sessions))


def state_of(session: Session) -> str:
    """A session's state, or else ``damaged``, or ``visited`` for one that never began."""
    if standing(session) == "damaged":
        return "damaged"
    return "visited" if only_visited(session) and session.progress != "refused" else session.state


def count_voids(sessions: Iterable[Session]) -> list[tuple[str, int]]:
    """How many trials were voided for each reason. The commonest comes first."""
    voids = Counter[str]()
    for session in sessions:
        if session.quality.voids:
            voids.update(session.void_reasons.copy())  # A running session may be adding to it.
    return voids.most_common()
