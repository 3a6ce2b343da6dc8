"""What the dashboard shows. It is made from summaries in memory, and holds no answer."""

import shutil
from typing import Any

from camstudy.participants.counting import tally, visits
from camstudy.participants.counting.slots import shared_slot_warnings
from camstudy.participants.storage.sessions import Session
from camstudy.study.web.reception import Reception

LIMIT_LISTED = 200
"""The most people in the list. The rest are found by searching."""
LIMIT_ORDERS = 60
LIMIT_FAULTS = 10
"""The most warnings of one kind about the records. `status` gives them all."""
LOW_DISK_MB = 500
MISSING = (
    "Sessions have gone from the data folder, so participants have to wait. Put the folder "
    "`sessions` back where it was, and they go on."
)


class Overview:
    """Sums up a served study. ``describe`` may wait for the disk, so call it in a thread."""

    def __init__(self, reception: Reception) -> None:
        self._reception, self._intake = reception, reception.intake
        # Counted before serving begins: for thousands of slots it would hold up people's answers.
        self._planned = tally.planned_orders(self._intake.snapshot.protocol, self._intake.slots)

    def describe(self, search: str = "") -> dict[str, Any]:
        """Return the state of the study, listing the people whose code or ID has ``search``."""
        reception, intake = self._reception, self._intake
        everyone = intake.sessions()
        intake.folder.keep_stoppers(everyone)
        kind = "pilot" if reception.pilot else "real"
        counted = [session for session in everyone if session.kind == kind]
        online = [session for session in counted if session.online]
        real = [session for session in everyone if session.kind == "real"]
        slots = tally.count_slots(real, intake.snapshot.protocol, intake.slots)
        taken = {*slots.finished, *slots.held}
        free_mb = shutil.disk_usage(intake.folder.path).free // 1_000_000
        ids, search = intake.recruits.ids, search.strip().casefold()
        found = [
            session
            for session in everyone
            if search in f"{session.participant} {ids.get(session.participant, '')}".casefold()
            and (search or not visits.only_visited(session))
        ]
        found.sort(key=lambda s: (s.participant in reception.live, s.started), reverse=True)
        return {
            "title": intake.snapshot.protocol.title,
            "station": intake.station,
            "pilot": reception.pilot,
            "paused": reception.paused,
            "preview": {
                "id_from": reception.definition.online.id_from,
                "token": reception.sign("preview"),
            },
            "free_mb": free_mb,
            "warnings": [*self._faults(real, free_mb), *reversed(reception.warnings.copy())],
            "live": len(reception.live),
            "waiting": reception.lobby.count_waiting(),
            "slots": slots.numbers,
            "extra": slots.extra,
            "balance": self._balance(slots),
            "endings": tally.count_standings(counted),
            "devices": visits.playback(s for s in online if s.slot is not None),
            "voids": tally.count_voids(online),
            "found": len(found),
            "people": [self._person(session, taken) for session in found[:LIMIT_LISTED]],
        }

    def _faults(self, real: list[Session], free_mb: int) -> list[str]:
        """The warnings that stay for as long as their cause does."""
        faults = [MISSING] if self._intake.missing() else []
        if free_mb < LOW_DISK_MB:
            faults.append("The disk is nearly full. When it is full, participants have to wait.")
        damaged = [str(s.damage) for s in real if visits.standing(s) == "damaged"]
        for found in (shared_slot_warnings(real), damaged):
            faults += [f"{text[0].upper()}{text[1:]}" for text in found[:LIMIT_FAULTS]]
            if more := len(found[LIMIT_FAULTS:]):
                faults.append(f"And {more} more like that, which `camstudy status` lists.")
        return faults

    def _standing(self, session: Session) -> str:
        if session.state == "unfinished" and session.participant in self._reception.live:
            return "taking part now"
        return visits.STANDINGS[visits.standing(session)]

    def _balance(self, slots: tally.SlotTally) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "order": order,
                "planned": self._planned[name, order],
                "finished": slots.analysed_orders[name, order],
                "held": slots.held_orders[name, order],
            }
            for name, order in sorted(self._planned | slots.analysed_orders)[:LIMIT_ORDERS]
        ]

    def _person(self, session: Session, taken: set[int]) -> dict[str, Any]:
        live = self._reception.live.get(session.participant)
        prompt = (live and live.prompt) or {}
        return {
            "code": session.participant,
            "id": self._intake.recruits.ids.get(session.participant, ""),
            "pilot": session.kind == "pilot",
            "state": session.state,
            "live": live is not None,
            "standing": self._standing(session),
            "excluded": session.reason if session.excluded_by else "",
            "remark": visits.OTHER_BROWSER if session.changed_browser else "",
            "retaken": session.kind == "real"
            and session.state == "excluded"
            and session.slot in taken,
            "slot": session.slot,
            "place": "" if session.progress == "finished" else session.place,
            "progress": prompt.get("progress"),
            "trials": session.quality.trials,
            "minutes": session.minutes,
            "device": ", ".join(visits.device_of(session)) if session.online else "",
            "dropped_percent": visits.dropped_percent(session.quality),
            "voided": session.quality.voids,
            "errors": session.browser_errors,
        }
