"""The stage that runs trials on ``Hardware``, either a real window or a simulated one."""

import gc
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from typing import Any

from camstudy.participants.observers import Situation
from camstudy.participants.recording.recorder import Recorder
from camstudy.protocols.format import Definition
from camstudy.protocols.items import AnyItem, Choice, Rank
from camstudy.protocols.parts import Part
from camstudy.stimuli.player import Player
from camstudy.stimuli.recipe import Recipe
from camstudy.study.abilities import WINDOW
from camstudy.study.desktop.dialogs import Dialog, confirms
from camstudy.study.desktop.frame_loop import PILOT_KEYS, FrameLoop
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.looping import Looping
from camstudy.study.desktop.page_loop import GO_ON, PageLoop
from camstudy.study.desktop.ui.page import Overlay, Page
from camstudy.study.session.loop import record_sitting, run_session
from camstudy.study.session.markers import Markers
from camstudy.study.session.stage import (
    SessionStage,
    Stopped,
    Voided,
    WriteFrames,
    banner,
    signals_held,
)
from camstudy.study.stage import Aim, Answer, Outcome, Presses, outcome_of
from camstudy.study.study import Study

SETTLING_S = 0.4
FAREWELL_S = 4.0
"""How long the last screen stays if no key is pressed."""


@dataclass(frozen=True)
class Asked:
    """Tells a simulated observer which question is on the screen."""

    situation: Situation
    item: AnyItem


@dataclass(frozen=True)
class Watching:
    """Tells a simulated observer which key to press if it notices the event."""

    situation: Situation
    key: str
    signal: bool


@dataclass(frozen=True)
class Performing:
    """Tells a simulated observer what to produce in the coming presentation."""

    situation: Situation
    aim: Aim


class DesktopStage(SessionStage):
    """Shows trials on ``Hardware``, and collects the running trial's keys and frame logs."""

    abilities = WINDOW
    saves_answers = True

    def __init__(self, hardware: Hardware, definition: Definition, pilot: bool = False) -> None:
        self.hardware = hardware
        self.pages = PageLoop(hardware, definition)
        self.strings = definition.text
        self.pilot = pilot
        self._input = definition.input
        self.pages.banner = banner(self.strings, pilot)
        self._start_trial(0.0)

    def _start_trial(self, fixation_s: float) -> None:
        self.fixation_s = fixation_s
        self.players: list[Player] = []
        self.accept_s: float | None = None
        self._askings = 0
        self.pages.keys.clear()
        self.pages.typing = False
        self.pages.looping = None

    def enter(self, situation: Situation, progress: float, part: Part | None = None) -> None:
        super().enter(situation, progress, part)
        self.pages.banner = banner(self.strings, self.pilot, part)
        self.pages.progress = progress
        self.pages.rest_asked = lambda: part is not None and self.wants_rest()
        if part:
            # What happened between trials voids none of them.
            try:
                self.pages.drain()
                self.pages.recover("")
            except Voided as interruption:
                self.pages.recover(interruption.reason)
        self._start_trial(part.fixation_s if part else 0.0)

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
        self.pages.looping = None
        loop &= side_by_side
        ending = self._dialog(then, "", loop).page if then else Page()
        if side_by_side:
            self._play(recipes, labels, hint, ending, loop)
        else:
            for i, recipe in enumerate(recipes):
                self._play([recipe], labels[i : i + 1], hint, ending)

    def perform(self, recipe: Recipe, *, aim: Aim | None = None, label: str = "") -> Outcome:
        hint, strings, joystick = "", self.strings, self.hardware.device == "joystick"
        if aim:
            self.hardware.expect(Performing(self.situation, aim))
            hint = strings.reproduce_joystick if joystick else strings.reproduce_keys
            if recipe.knob:
                hint = strings.adjust_joystick if joystick else strings.adjust_keys
        self._play([recipe], [label] if label else [], hint, Page())
        return outcome_of(self.players[-1].presentation)

    def _pause_if_due(self, t_s: float) -> bool:
        """Ask the questions of ``during`` if their time has come, and return whether it had."""
        if not self.pauses or self.pauses.during.askings(t_s) <= self._askings:
            return False
        self._askings += 1
        keys, accept_s, player = list(self.pages.keys), self.accept_s, self.players[-1]
        self.accept_s = None  # So that keys which were steering a moment ago do not answer.
        try:
            self.pauses.ask()
        finally:
            self.pages.keys[:], self.accept_s, self.pages.typing = keys, accept_s, False
        if not player.presentation.finished:
            player.end_s, self.pages.moving = None, True
            gc.disable()
        return True

    def only_watched(self) -> bool:
        return not any(player.presentation.uses for player in self.players)

    def loops(self) -> int:
        return self.pages.looping.loops if self.pages.looping else 0

    def _dialog(self, item: AnyItem, title: str, looping: bool) -> Dialog:
        dialog = self.pages.dialog(item, title)
        if looping and isinstance(item, Choice | Rank):
            dialog.page = replace(dialog.page, layout="row", under_pictures=True)
        return dialog

    def _play(
        self,
        recipes: Sequence[Recipe],
        labels: Sequence[str],
        hint: str,
        ending: Page,
        loop: bool = False,
    ) -> None:
        blank_s = self._show(Page())
        self.pages.moving = True
        lens = self.hardware.lens(len(recipes), raised=loop)
        players = [Player(recipe, lens, self._input) for recipe in recipes]
        shown = [player.presentation for player in players]
        steered = self.pilot and any("steer" in one.uses for one in shown)
        footer = hint or (self.strings.pilot_keys if steered else "")
        overlay = Overlay(
            tuple(labels), footer, self.pages.banner, question=Page() if loop else None
        )
        self.hardware.load(
            shown, self.pages.with_common_fields(Page(self.strings.loading)), blank_s
        )
        self.hardware.prepare(shown, [overlay], [Page(), self.pages.with_common_fields(ending)])
        if self.fixation_s:
            cross = Page(title=labels[0] if len(labels) == 1 else "", fixation=True)
            self.pages.idle(self.pages.show(cross) + self.fixation_s - self.hardware.period_s)
        self.players += players
        gc.disable()
        # A key that answers must not also pause or restart.
        pilot_keys = self.pilot and self.answer_key not in PILOT_KEYS
        frames = FrameLoop(self.pages, players, overlay, pilot_keys)
        frames.on_frame = self._mark_frame
        frames.play(self.pauses and self._pause_if_due)
        if loop:
            self.pages.looping = Looping(self.hardware, shown, replace(overlay, footer=""))

    def _mark_frame(self, player: Player, flip_s: float) -> None:
        if self.markers:
            self.markers.frame(player.presentation, self.players.index(player) + 1, flip_s)

    def _show(self, page: Page) -> float:
        """Show a page, which ends any motion."""
        self.pages.moving = False
        flip_s = self.pages.show(page)
        for number, player in enumerate(self.players, 1):
            if player.end_s is None:
                player.end_s = flip_s
                if self.markers:
                    self.markers.mark("offset", flip_s, presentation=number)
        gc.enable()
        return flip_s

    def ask(self, item: AnyItem, *, title: str = "", timed: bool = True) -> Answer:
        dialog = self._dialog(item, title, bool(self.pages.looping))
        shown_s = self._show(dialog.page)
        if self.accept_s is None and self.players:
            self.accept_s = shown_s
            dialog.settling_s = SETTLING_S if self.players[-1].steered else 0.0
        self.hardware.expect(Asked(self.situation, item))
        if self.markers:
            self.markers.mark("question", shown_s, item=item.id)
        answer = self.pages.answer(dialog, shown_s, timed)
        if self.markers:
            self.markers.answered(item, answer, shown_s)
        if self.on_answer and not timed:
            self.on_answer(item, answer)
        return answer

    def listen(
        self, recipe: Recipe, *, key: str, after_s: float, signal: bool, hint: str = ""
    ) -> Presses:
        self.answer_key = key
        self.hardware.expect(Watching(self.situation, key, signal))
        self._play([recipe], (), hint, ending := Page(footer=hint))
        player = self.players[-1]
        closed_s = self._show(ending) + after_s
        self.accept_s = min(player.events_s, default=player.onset_s)
        self.pages.idle(closed_s)
        times = [e.t_s for e in self.pages.keys if e.name == key and e.t_s <= closed_s]
        if self.markers:
            self.markers.pressed(key, times)
        presses_s = [t_s - player.onset_s for t_s in times]
        events_s = [t_s - player.onset_s for t_s in player.events_s]
        return Presses(
            presses_s, min(events_s, default=None), closed_s - player.onset_s, events_s[1:]
        )

    def tell(self, text: str, title: str = "") -> None:
        self._end_motion()
        self.pages.read(Page(title, text))
        if not self.players:
            self.pages.keys[:] = [event for event in self.pages.keys if event.name == "space"]

    def _end_motion(self) -> None:
        self.pages.moving = False
        if any(player.end_s is None for player in self.players):
            self._show(Page())

    def _early(self, t_s: float) -> bool:
        return self.accept_s is None or t_s < self.accept_s

    def spare_keys(self) -> list[tuple[str, bool]]:
        shown = [player.presentation for player in self.players]
        busy = {one.recipe.until_key for one in shown}
        busy |= {"enter" for one in shown if "action" in one.uses}
        return [(key.name, self._early(key.t_s)) for key in self.pages.keys if key.name not in busy]

    def trial_record(self, write: WriteFrames) -> dict[str, Any]:
        with suppress(Exception):  # The window may be what failed, and the record still matters.
            self._end_motion()
        gc.enable()
        seen = [player for player in self.players if player.rows]
        zero_s = seen[0].onset_s if seen else self.hardware.now()
        keys = [
            {"t_s": t_s - zero_s, "name": name, "source": source, "early": self._early(t_s)}
            for t_s, _, name, source in self.pages.keys
        ]
        presentations = [self._record(one, i, write) for i, one in enumerate(seen, 1)]
        return {"input": self.hardware.device, "keys": keys, "presentations": presentations}

    def _record(self, player: Player, number: int, write: WriteFrames) -> dict[str, Any]:
        player.end_s = player.end_s or self.hardware.now()
        frames = write(number, player.table([*self.hardware.raw_columns]))
        record = {"frames": frames} | player.record()
        audio = self.hardware.sound_record(player.presentation)
        return record | ({"audio": audio} if audio else {})

    def undisturbed(self) -> AbstractContextManager[None]:
        return signals_held()

    def consent(self, text: str, title: str) -> bool:
        item = Choice.asking(text, {"yes": self.strings.agree, "no": self.strings.refuse})
        dialog = self.pages.dialog(item, title)
        dialog.page = replace(dialog.page, layout="row")
        dialog.page = self.pages.read(dialog.page, confirm_last=False)
        shown_s = self.pages.show(dialog.page)
        self.hardware.expect(GO_ON)
        return bool(self.pages.answer(dialog, shown_s).value == "yes")

    def rest(self, text: str, min_s: float = 0.0) -> None:
        self.pages.rest(text, min_s)

    def recover(self, reason: str) -> None:
        self._end_motion()
        keys = list(self.pages.keys)
        try:
            self.pages.recover(reason)
        finally:
            self.pages.keys[:] = keys

    def farewell(self, text: str) -> None:
        self.pages.progress = None
        shown_s = self._show(Page(text))
        with suppress(Stopped, Voided):
            while event := self.pages.next(shown_s + FAREWELL_S):
                if confirms(event) and event.t_s >= shown_s:
                    break


def run_on_hardware(
    study: Study,
    recorder: Recorder,
    hardware: Hardware,
    *,
    pilot: bool = False,
    markers: Markers | None = None,
) -> str:
    """Run or resume the session. Return ``finished``, or the reason that it stopped."""
    record_sitting(recorder, hardware.describe() | (markers.described if markers else {}))
    stage = DesktopStage(hardware, study.protocol.definition, pilot)
    stage.markers = markers
    return run_session(study, recorder, stage)
