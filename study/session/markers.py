"""What a session tells a lab's recorder as it runs: markers for events, and each frame's pose."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from camstudy.participants.journals import events
from camstudy.protocols.items import AnyItem
from camstudy.stimuli.cues import COMMON_CUES
from camstudy.stimuli.presentation import POSE_COLUMNS, Presentation
from camstudy.study.stage import Answer

POSE_CHANNELS = (*POSE_COLUMNS, "presentation")
_TOO_LONG = ("presentations", "keys")


class Markers:
    """Turns a session into markers and poses. Every time is on the clock of the journal."""

    def __init__(
        self,
        send_marker: Callable[[str, float], None],
        send_pose: Callable[[Sequence[float], float], None],
        now: Callable[[], float],
        taken: bool,
    ) -> None:
        self.described = {"markers": {"recorder": taken}}
        """What a sitting's ``display`` says: whether a recorder was there as it began."""
        self._send_marker, self._send_pose, self.now = send_marker, send_pose, now
        self.levels: Mapping[str, Any] = {}
        """The groups and levels of the current step."""
        self._typed: set[str] = set()
        self._seen = WeakKeyDictionary[Presentation, tuple[int, int]]()

    def mark(self, event: str, t_s: float, **fields: Any) -> None:
        """Send one marker, as a line of JSON."""
        data = {"event": event, "t_s": t_s, **fields}
        self._send_marker(json.dumps(data, ensure_ascii=False, default=lambda v: v.tolist()), t_s)

    def recorded(self, event: events.Event) -> None:
        """Pass on an event of the journal. Typed text is left out, since a stream is public."""
        fields = {key: value for key, value in event.items() if key not in _TOO_LONG}
        if event["event"] == events.TrialStartedEvent.name:
            fields["levels"] = self.levels
            self._typed.clear()
        if event.get("type") == "text" and "value" in event:
            self._typed.add(event["value"])
            fields["value"] = None
        if result := event.get("result"):
            typed = {k for k, v in result.items() if isinstance(v, str) and v in self._typed}
            fields["result"] = result | dict.fromkeys(typed)
        self.mark(t_s=self.now(), **fields)

    def withhold(self, items: Sequence[Mapping[str, Any]]) -> None:
        """Keep out of the stream what these `item` events of an earlier sitting had typed."""
        self._typed |= {item["value"] for item in items if item["type"] == "text"}

    def frame(self, shown: Presentation, number: int, flip_s: float, **named: Any) -> None:
        """Send the pose and the events of a frame of the trial's nth presentation.

        ``named`` goes into the marker of an event, if the frame shows one.
        """
        if shown not in self._seen:
            self.mark("onset", flip_s, presentation=number)
        cues, marks = self._seen.get(shown, (0, 0 if named else shown.marks))
        for cue in shown.cues[cues:]:
            if cue.name not in COMMON_CUES:
                self.mark("cue", flip_s + cue.t_s - shown.t_s, presentation=number, name=cue.name)
        if shown.marks > marks:
            self.mark("mark", flip_s, presentation=number, marks=shown.marks, **named)
        self._seen[shown] = len(shown.cues), shown.marks
        self._send_pose((shown.t_s, *shown.pose, number), flip_s)

    def answered(self, item: AnyItem, answer: Answer, shown_s: float) -> None:
        """Send the first reaction to a question that appeared at ``shown_s``, and the answer."""
        if answer.rt_s is not None:
            self.mark("response", shown_s + answer.rt_s, item=item.id)
        if item.type == "text":
            self._typed.add(answer.value)
        value = None if item.type == "text" else answer.value
        self.mark("confirmed", shown_s + answer.confirm_s, item=item.id, value=value)

    def pressed(self, key: str, times_s: Sequence[float]) -> None:
        """Send the presses of a key that was listened for."""
        for t_s in times_s:
            self.mark("press", t_s, name=key)
