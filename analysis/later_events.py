"""Scores anew the `detect` trials whose record knows only the first of several events."""

from collections.abc import Iterator
from contextlib import suppress

from camstudy.analysis.tabulation import Event
from camstudy.core.errors import UserError
from camstudy.participants.journals.presses import score_presses
from camstudy.participants.storage.sessions import Session


class LaterEvents:
    """Reads the events from the frames. One file shows whether a stimulus has several."""

    def __init__(self) -> None:
        self._with_one: set[str] = set()

    def rescored(self, session: Session) -> Iterator[Event]:
        """A session's events, in which a press answers only the latest event before it."""
        for event in session.events():
            result = event.get("result", {}) if event.get("task") == "detect" else {}
            if result.get("event_s") is not None and "events" not in result:
                with suppress(UserError):  # Without its frames, the record stands.
                    event = event | {"result": result | self._scores(session, event)}
            yield event

    def _scores(self, session: Session, trial: Event) -> dict[str, object]:
        result, shown = trial["result"], trial["presentations"][0]
        stimulus = repr((shown.get("scene"), shown.get("camera"), shown.get("until")))
        if stimulus in self._with_one:
            return {}
        later_s = _later_s(session, shown)
        if not later_s:
            self._with_one.add(stimulus)
            return {}
        return score_presses(result["presses_s"], later_s, result["window_s"], result["expected"])


def _later_s(session: Session, shown: Event) -> list[float]:
    """The times of a presentation's further events, from its first. Online there are no flips."""
    frames = session.frames(shown.get("frames"), ["t_s", "flip_s", "marks"])
    times = frames["flip_s"].fillna(frames["t_s"])[frames["marks"].diff() > 0].tolist()
    return [t_s - times[0] for t_s in times[1:]]
