"""What the dashboard shows. It is made from summaries in memory, and holds no answer."""

import shutil
from collections import Counter
from datetime import datetime
from typing import Any

from camstudy.participants import visits
from camstudy.participants.sessions import Session
from camstudy.protocols.factors import text_of
from camstudy.protocols.schedule import orders
from camstudy.study.web.reception import Reception

LIMIT_LISTED = 200
"""The most people in the list. The rest are found by searching."""
LIMIT_ORDERS = 60

_HERE = "taking part now"


class Overview:
    """Sums up a served study. ``describe`` may wait for the disk, so call it in a thread."""

    def __init__(self, reception: Reception) -> None:
        self._reception, self._intake = reception, reception.intake
        # Counted before serving begins: for thousands of slots it would hold up people's answers.
        protocol, slots = self._intake.snapshot.protocol, self._intake.slots
        self._planned = Counter(pair for slot in slots for pair in orders(protocol, slot).items())

    def describe(self, search: str = "") -> dict[str, Any]:
        """Return the state of the study, listing the people whose code or ID has ``search``."""
        reception, intake = self._reception, self._intake
        everyone = intake.sessions()
        kind = "pilot" if reception.pilot else "real"
        counted = [session for session in everyone if session.kind == kind]
        online = [session for session in counted if session.online]
        voids = Counter[str]()
        for session in filter(lambda session: session.quality.voids, online):
            voids.update(session.void_reasons.copy())
        ids, search = intake.recruits.ids, search.strip().casefold()
        found = [
            session
            for session in everyone
            if search in f"{session.participant} {ids.get(session.participant, '')}".casefold()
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
            "free_mb": shutil.disk_usage(intake.folder.path).free // 1_000_000,
            "warnings": list(reception.warnings.copy()),
            "live": len(reception.live),
            "slots": intake.count_slots(),
            "balance": self._balance(counted),
            "endings": Counter(map(self._standing, counted)).most_common(),
            "devices": visits.playback(s for s in online if s.slot is not None),
            "voids": voids.most_common(),
            "found": len(found),
            "people": [self._person(session) for session in found[:LIMIT_LISTED]],
        }

    def _standing(self, session: Session) -> str:
        if session.progress == "unfinished" and session.participant in self._reception.live:
            return _HERE
        words = visits.standing(session)
        if session.excluded_by:
            return "finished, and excluded" if session.progress == "finished" else "excluded"
        return "away, and may come back" if words == visits.UNFINISHED else words

    def _balance(self, sessions: list[Session]) -> list[dict[str, Any]]:
        had = Counter(
            (session.state, name, text_of(order))
            for session in sessions
            if session.holds_slot and session.station == self._intake.station
            for name, order in (session.groups | session.orders).items()
        )
        return [
            {
                "name": name,
                "order": order,
                "planned": self._planned[name, order],
                "finished": had["finished", name, order],
                "held": had["unfinished", name, order],
            }
            for name, order in sorted(self._planned)[:LIMIT_ORDERS]
        ]

    def _person(self, session: Session) -> dict[str, Any]:
        live = self._reception.live.get(session.participant)
        prompt = (live and live.prompt) or {}
        minutes = None
        if session.started and session.latest:
            took = datetime.fromisoformat(session.latest) - datetime.fromisoformat(session.started)
            minutes = took.total_seconds() / 60
        return {
            "code": session.participant,
            "id": self._intake.recruits.ids.get(session.participant, ""),
            "pilot": session.kind == "pilot",
            "state": session.state,
            "live": live is not None,
            "standing": "damaged; see `status`" if session.damage else self._standing(session),
            "excluded": session.reason if session.excluded_by else "",
            "slot": session.slot,
            "place": "" if session.progress == "finished" else session.place,
            "progress": prompt.get("progress"),
            "trials": session.quality.trials,
            "minutes": minutes,
            "device": ", ".join(visits.device_of(session)) if session.online else "",
            "dropped_percent": visits.dropped_percent(session.quality),
            "voided": session.quality.voids,
            "errors": session.browser_errors,
        }
