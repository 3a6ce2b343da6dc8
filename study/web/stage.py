"""The stage for a browser, which plays clips that were prepared ahead."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from camstudy.core.text.breaks import paragraphs
from camstudy.participants.observers import Situation
from camstudy.protocols.items import AnyItem, ChoiceOrTie
from camstudy.protocols.parts import Part
from camstudy.stimuli.recipe import Recipe
from camstudy.study.abilities import CLIPS
from camstudy.study.remote.messages import KeyPress, Message, Prompt, Refused
from camstudy.study.remote.stage import Link, RemoteStage, not_before
from camstudy.study.session.stage import Stopped, Voided, WriteFrames
from camstudy.study.stage import Answer, Presses
from camstudy.study.web.media.library import Media, MediaLibrary
from camstudy.study.web.messages import (
    BrowserAnswer,
    BrowserStop,
    ClipTiming,
    PlayedMessage,
    VoidMessage,
    WatchedMessage,
)

TRIALS_AHEAD = 3
"""How many trials' clips a page is asked to hold, the running one included."""
SLACK_S = 0.1
"""How much sooner than its length a clip may be reported: its last frame is not waited out."""
LIMIT_FAILURES = 5
"""After this many clips in a row have stalled or failed, the browser counts as unsuitable."""


class WebStage(RemoteStage):
    """Asks a page to play clips, and checks what it reports against what they hold."""

    abilities = CLIPS

    def __init__(self, link: Link, library: MediaLibrary, pilot: bool) -> None:
        super().__init__(link, library.study.protocol.definition.text, pilot)
        self.library = library
        self._ahead: dict[object, list[Media]] = {}
        """The clips of the coming trials. Finding them runs the task, so it is done only once."""
        self._failures = 0
        self.backlog: Sequence[Message] = ()
        """The page's replies to prompts of an earlier thread that have yet to be taken in."""
        self._start_trial(0.0)

    def _start_trial(self, fixation_s: float) -> None:
        self._fixation_s = fixation_s
        self._due_s: float | None = None
        self._playing: list[Media] = []
        self._shown: list[tuple[Media, ClipTiming]] = []
        self._keys: list[dict[str, Any]] = []
        self._looping: dict[str, Any] | None = None
        self._loops = 0
        self._offset_s = 0.0
        """The time from the trial's first onset to that of the latest prompt's first clip."""
        self._asked = False

    def enter(self, situation: Situation, progress: float, part: Part | None = None) -> None:
        super().enter(situation, progress, part)
        self._start_trial(part.fixation_s if part else 0.0)
        # A trial that outlived the server began when the journal says, not now.
        if part and (started := self.position.unfinished):
            age = datetime.now(UTC) - datetime.fromisoformat(started["time"])
            self._due_s = time.monotonic() - max(age.total_seconds(), 0.0)

    def with_common_fields(self, prompt: Prompt, ahead: int = 0) -> Prompt:
        position = self.position
        trials = islice(position.coming(), TRIALS_AHEAD if position.placed else 0)
        known = self._ahead
        self._ahead = {
            key: known[key] if key in known else self.library.ahead(trial)
            for trial in trials
            for key in [(trial.part, trial.trial, trial.seed)]
        }
        clips = {one.name: one for own in self._ahead.values() for one in own}
        text = prompt.get("text") or prompt.get("prompt") or ""
        return super().with_common_fields(prompt, ahead) | {
            "ahead": [clip.for_browser() for clip in clips.values()],
            "paragraphs": [paragraph._asdict() for paragraph in paragraphs(text)],
        }

    def question(self, item: AnyItem, title: str, timed: bool) -> Prompt:
        more = {"looping": self._looping, "tie": isinstance(item, ChoiceOrTie)}
        return super().question(item, title, timed) | more

    def may_interrupt(self, message: Message) -> bool:
        voids = isinstance(message, VoidMessage) and self.in_trial and self.position.unfinished
        return bool(voids) or isinstance(message, BrowserStop)

    def interruption(self, message: Any) -> Exception:
        self._note(message)
        if isinstance(message, VoidMessage):
            self._failures += message.reason in ("stalled", "media_error")
            return Voided(message.reason)
        return super().interruption(message)

    def tell(self, text: str, title: str = "") -> None:
        # A page follows every interruption, and by then its cause is on record.
        if self._failures >= LIMIT_FAILURES:
            raise Stopped("unsuitable_device")
        super().tell(text, title)

    def only_watched(self) -> bool:
        return True

    def is_catching_up(self) -> bool:
        first = super().with_common_fields({})["id"]
        return any(one.id == first or isinstance(one, BrowserStop) for one in self.backlog)

    def present(
        self,
        recipes: Sequence[Recipe],
        *,
        labels: Sequence[str] = (),
        side_by_side: bool = False,
        hint: str = "",
        then: AnyItem | None = None,
        loop: bool = False,
    ) -> None:
        count = max(len(recipes), 1) if side_by_side else 1
        groups = [slice(at, at + count) for at in range(0, len(recipes), count)]
        self._playing = [self.library.find(recipes[group]) for group in groups]
        clips: list[dict[str, Any]] = [
            media.for_browser() | {"labels": list(labels[group])}
            for media, group in zip(self._playing, groups, strict=True)
        ]
        self._looping = clips[0] if loop and side_by_side else None
        # Whether the question is timed, the page learns from the reply to `played`.
        following = (
            self.with_common_fields(self.question(then, "", True), ahead=1) if then else None
        )
        self._play({"clips": clips, "hint": hint, "listen": None, "then": following}, 0.0)

    def listen(
        self, recipe: Recipe, *, key: str, after_s: float, signal: bool, hint: str = ""
    ) -> Presses:
        self._playing, self.answer_key = [media := self.library.find([recipe])], key
        clips: list[dict[str, Any]] = [media.for_browser() | {"labels": []}]
        listen = {"key": key, "after_s": after_s}
        played = self._play({"clips": clips, "hint": hint, "listen": listen, "then": None}, after_s)
        closed_s = media.duration_s + after_s
        for press in self._keys[len(self._keys) - len(played.keys) :]:
            press["early"] = press["t_s"] - self._offset_s < (media.event_s or 0.0)
        times = [k.t_s for k in played.keys if k.name == key and k.t_s <= closed_s]
        return Presses(sorted(times), media.event_s, closed_s, media.later_s)

    def _play(self, prompt: Prompt, after_s: float) -> PlayedMessage:
        def check(played: PlayedMessage) -> None:
            if len(played.shown) != len(self._playing):
                raise Refused("invalid", f"{len(self._playing)} clips were to be shown")
            not_before(due_s - SLACK_S)

        takes_s = sum(media.duration_s for media in self._playing) + after_s
        self._due_s = due_s = (time.monotonic() if self._due_s is None else self._due_s) + takes_s
        prompt = {"type": "play", "fixation_s": self._fixation_s, **prompt}
        played = self.send(prompt, PlayedMessage, check)
        self._note(played)
        self._failures = 0
        return played

    def _note(self, message: WatchedMessage) -> None:
        """Keep what a page reports of the clips that it was last asked to play."""
        self._shown += zip(self._playing, message.shown, strict=False)
        if self._playing and message.shown:
            self._offset_s = message.shown[0].onset_s - self._shown[0][1].onset_s
        self._note_keys(message.keys)
        self._playing, self.input = [], message.input

    def _note_keys(self, keys: Sequence[KeyPress]) -> None:
        """Keep key presses, once a clip has begun. Those before the first question are early."""
        early = not self._asked
        self._keys += [
            {"t_s": key.t_s + self._offset_s, "name": key.name, "source": "browser", "early": early}
            for key in (keys if self._shown else ())
        ]

    def ask(self, item: AnyItem, *, title: str = "", timed: bool = True) -> Answer:
        self._asked |= bool(self._shown)
        answer, message = self.answer(item, self.question(item, title, timed))
        self._loops += message.loops if self._looping else 0
        if isinstance(message, BrowserAnswer):
            self._note_keys(message.keys)
        return answer

    def loops(self) -> int:
        return self._loops

    def spare_keys(self) -> list[tuple[str, bool]]:
        return [(key["name"], key["early"]) for key in self._keys]

    def farewell(self, text: str) -> None:
        """The reception sends the last screen, since that has the person's way out."""

    def trial_record(self, write: WriteFrames) -> dict[str, Any]:
        presentations: list[dict[str, Any]] = []
        for media, timing in self._shown:
            played = timing.model_dump(exclude_none=True)
            presentations += media.records(write, len(presentations) + 1, **played)
        return {"input": self.input, "keys": self._keys, "presentations": presentations}
