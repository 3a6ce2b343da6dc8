"""The stages for a game engine: one that sends it pictures, and one that leaves it the screens."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from camstudy.core.errors import UserError
from camstudy.participants.observers import Situation
from camstudy.protocols.format import Definition
from camstudy.protocols.items import AnyItem
from camstudy.protocols.parts import Part
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.input_mapping import InputEvent, RawInput
from camstudy.stimuli.player import Player
from camstudy.stimuli.recipe import Recipe
from camstudy.study.abilities import engine_abilities
from camstudy.study.desktop.stage import DesktopStage
from camstudy.study.desktop.ui.page import Page
from camstudy.study.engine import messages
from camstudy.study.engine.axes import EngineAxes
from camstudy.study.engine.link import LOST, EngineLink
from camstudy.study.engine.messages import EnginePlayed, EngineVoid, FrameMessage, StepMessage
from camstudy.study.engine.playback import Playback
from camstudy.study.engine.screen import EngineScreen, PictureScreen
from camstudy.study.remote.messages import AnswerMessage, Message, Prompt, Refused, Strict
from camstudy.study.remote.stage import RemoteStage
from camstudy.study.session.stage import Voided, WriteFrames
from camstudy.study.stage import Answer, Presses

Check = Callable[[Any], None]


class EngineStage(DesktopStage):
    """Runs trials as the window does, but the engine asks for each step and draws each frame."""

    hardware: EngineScreen

    def __init__(
        self, link: EngineLink, screen: EngineScreen, definition: Definition, pilot: bool
    ) -> None:
        super().__init__(screen, definition, pilot)
        self.engine = link
        self._farewell = definition.text.quit_text  # A window closes, but an engine stays.

    def greet(self, hello: messages.EngineHello) -> None:
        """Take up a new connection."""
        self.abilities = engine_abilities(hello.shows)
        self._axes, self._refresh_hz = EngineAxes(hello.axes), hello.refresh_hz
        self.hardware.greet(hello)

    @abstractmethod
    def _exchange(
        self, player: Playback, play: Prompt, labels: Sequence[str], hint: str, check: Check
    ) -> Any:
        """Have the scene loaded and played, and return the `played` that passes ``check``."""

    @abstractmethod
    def _given(self, player: Playback, step: StepMessage) -> RawInput | Controls:
        """Return the input of a step."""

    def _play(
        self,
        recipes: Sequence[Recipe],
        labels: Sequence[str],
        hint: str,
        ending: Page,
        loop: bool = False,
    ) -> None:
        assert self.part
        self._show(Page())
        self._ending, link, (recipe,) = ending, self.engine, recipes
        ours, data = "camera" in self.part.model_fields_set, recipe.as_data()
        player = Playback(recipe, self.hardware.lens(), self._input, self._axes, ours)
        player.refresh_hz, others = self._refresh_hz, link.on_message
        play = {
            "type": "play",
            "settings": data["scene"]["settings"],
            "seed": recipe.seed,
            "measures": {name: one["type"] for name, one in data["scene"]["measures"].items()},
            "until": {"key": None, "goal": False} | data["until"],
            "view": recipe.view.model_dump(mode="json"),
            "camera": ours,
            "uses": sorted(player.presentation.uses - {"end"}),
        }

        def take(message: Strict) -> bool:
            if isinstance(message, StepMessage) and message.id == link.prompt_id:
                link.send(player.take_step(message, self._given(player, message)))
                self.hardware.device = player.input.device or self.hardware.device
            elif isinstance(message, FrameMessage) and message.id == link.prompt_id:
                self._take_frame(player, message)
            else:
                return others(message)
            return True

        def check(played: Message) -> None:
            if not isinstance(played, EnginePlayed):
                raise Refused("invalid", f"`{played.type}` is no reply to a `play`")
            try:
                player.check(played)
            except Refused as fault:
                link.send({"type": "error", "error": fault.code, "text": str(fault)})
                remedy = "Mend the engine's script or the protocol, then go on with --resume."
                raise UserError(f"from the engine: {fault}", remedy=remedy) from None

        link.on_message = take
        try:
            player.played = self._exchange(player, play, labels, hint, check)
        finally:
            link.on_message = others

    def _take_frame(self, player: Playback, frame: FrameMessage) -> None:
        player.take_frame(frame, flip_s := self.hardware.flipped(frame.t_s))
        if len(player.rows) == 1:
            self.players.append(player)
        if self.markers:
            self.markers.frame(player.presentation, len(self.players), flip_s, names=frame.events)

    def _record(self, player: Player, number: int, write: WriteFrames) -> dict[str, Any]:
        marked = {"marker_zero_s": player.onset_s} if self.markers else {}
        return super()._record(player, number, write) | marked

    def wants_rest(self) -> bool:
        """Until an engine's own camera has stopped, Space is the game's, such as its jump."""
        if not self.part or "camera" in self.part.model_fields_set:
            return super().wants_rest()
        ended_s = (self.players[-1].end_s if self.players else None) or math.inf
        asked = any(key.name == "space" and key.t_s >= ended_s for key in self.pages.keys)
        return asked and super().wants_rest()

    def only_watched(self) -> bool:
        return False

    def farewell(self, text: str) -> None:
        self._farewell = text

    def last_words(self) -> dict[str, str]:
        """Return what the message `end` shows."""
        return {"text": self._farewell}


class PictureStage(EngineStage):
    """For a client that shows our pictures and sends raw input."""

    hardware: PictureScreen

    def enter(self, situation: Situation, progress: float, part: Part | None = None) -> None:
        super().enter(situation, progress, part)
        self.hardware.in_step = False

    def _exchange(
        self, player: Playback, play: Prompt, labels: Sequence[str], hint: str, check: Check
    ) -> Any:
        pages, screen, shown = self.pages, self.hardware, player.presentation
        pages.moving = player.needs_steps = True  # A step is also when the stop key is looked for.
        play["png"] = screen.overlay(labels, hint, pages.banner, shown.mask.crosshair)
        # So that it can follow the last frame at once.
        screen.png(pages.with_common_fields(self._ending))
        self.engine.send({"type": "load", "settings": play["settings"], "seed": play["seed"]})
        cross = Page(title="".join(labels), fixation=True) if self.fixation_s else Page()
        pages.idle(pages.show(cross) + self.fixation_s - screen.period_s)
        screen.playing, screen.captured = True, "look" in shown.uses
        try:
            return self.engine.ask(play | {"id": screen.next_id()}, check)
        finally:
            screen.playing = False

    def _given(self, player: Playback, step: StepMessage) -> RawInput:
        if step.controls:
            raise Refused("invalid", "a client with `pictures` sends raw input, not `controls`")
        presses = [event for event in self.pages.drain() if event.kind == "key"]
        return self.hardware.raw_input(step, presses)

    def recover(self, reason: str) -> None:
        # The void is recorded first. The page that says so then waits for the engine.
        if reason != LOST:
            super().recover(reason)

    def last_words(self) -> dict[str, str]:
        return super().last_words() | {"png": self.hardware.png(Page(self._farewell))}


class OwnScreensStage(RemoteStage, EngineStage):
    """For a client that draws pages and questions itself, and maps its own input."""

    def __init__(
        self, link: EngineLink, screen: EngineScreen, definition: Definition, pilot: bool
    ) -> None:
        RemoteStage.__init__(self, link, definition.text, pilot)
        EngineStage.__init__(self, link, screen, definition, pilot)
        self._listening: dict[str, Any] | None = None

    def may_interrupt(self, message: Message) -> bool:
        voids = isinstance(message, EngineVoid) and self.position.unfinished is not None
        return voids or super().may_interrupt(message)

    def interruption(self, message: Any) -> Exception:
        voids = isinstance(message, EngineVoid)
        return Voided(message.reason) if voids else super().interruption(message)

    def answer(self, item: AnyItem, prompt: Prompt) -> tuple[Answer, AnswerMessage]:
        if self.accept_s is None and self.players:
            self.accept_s = max(self.hardware.now(), self.hardware.flip_s)
        answer, reply = super().answer(item, prompt)
        if self.markers:
            # Counted back from the reply, since only the engine knows when it drew the question.
            shown_s = self.markers.now() - answer.confirm_s
            self.markers.mark("question", shown_s, item=item.id)
            self.markers.answered(item, answer, shown_s)
        return answer, reply

    def trial_record(self, write: WriteFrames) -> dict[str, Any]:
        return super().trial_record(write) | {"input": self.input}

    def listen(
        self, recipe: Recipe, *, key: str, after_s: float, signal: bool, hint: str = ""
    ) -> Presses:
        self._listening = {"key": key, "after_s": after_s}
        try:
            return super().listen(recipe, key=key, after_s=after_s, signal=signal, hint=hint)
        finally:
            self._listening = None

    def _play(self, *arguments: Any, **named: Any) -> None:
        self.engine.connect()  # Its axes are needed first.
        super()._play(*arguments, **named)

    def _exchange(
        self, player: Playback, play: Prompt, labels: Sequence[str], hint: str, check: Check
    ) -> Any:
        screen = self.hardware
        play |= {"fixation_s": self.fixation_s, "label": "".join(labels), "hint": hint}
        screen.in_step = False
        played = self.send(play | {"listen": self._listening}, EnginePlayed, check)
        self.input = played.input
        self.pages.keys += sorted(
            InputEvent(screen.time(key.t_s), "key", key.name, "engine") for key in played.keys
        )
        if played.duration_s is not None:
            screen.flip_s = player.onset_s + played.duration_s
        self._show(Page())
        return played

    def _given(self, player: Playback, step: StepMessage) -> Controls:
        if step.model_fields_set & {"held", "counts", "stick", "look_stick"} or not player.ours:
            raise Refused("invalid", "this `step` is for a client whose `hello` shows `pictures`")
        return Controls(**dict(step.controls or ()))
