"""The stage for a game engine, which draws its own scene and may borrow our camera."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from camstudy.core.errors import UserError
from camstudy.participants.observers import Situation
from camstudy.protocols.items import AnyItem
from camstudy.protocols.parts import Part
from camstudy.stimuli.controls import IDLE, Controls
from camstudy.stimuli.player import LATE
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scenes.external import AHEAD_M, External
from camstudy.study.engine.axes import EngineAxes
from camstudy.study.engine.link import EngineLink
from camstudy.study.engine.messages import EnginePlayed, EngineVoid, FrameMessage, StepMessage
from camstudy.study.remote.messages import AnswerMessage, Message, Prompt, Refused
from camstudy.study.remote.stage import RemoteStage
from camstudy.study.session.markers import Markers
from camstudy.study.session.stage import Voided, WriteFrames
from camstudy.study.stage import Answer, Presses, frame_table
from camstudy.study.study import Study

LIMIT_FRAMES = 2_000_000
_LEVEL = 0.0, 0.0, 0.0, *AHEAD_M
_TYPES = {"number": (int, float), "boolean": (bool,), "text": (str,)}


class EngineLog:
    """One presentation in an engine: steps our camera if it is used, and logs every frame."""

    def __init__(self, recipe: Recipe, lens: Lens, axes: EngineAxes, ours: bool) -> None:
        self.recipe, self._lens, self._axes, self.ours = recipe, lens, axes, ours
        self.shown = Presentation(recipe, lens, _LEVEL)
        self.rows: list[tuple[Any, ...]] = []
        self.events: list[dict[str, Any]] = []
        self.event_s: float | None = None
        self.later_s: list[float] = []
        self.played: EnginePlayed | None = None
        self.onset_s = 0.0
        self.marked_s: float | None = None
        """The time 0 on the markers' clock, going by when the first frame's report arrived."""
        self._flips_s: list[float] = []
        self._step: tuple[float, Controls] | None = None

    def step(self, message: StepMessage) -> dict[str, Any]:
        """Step our camera, and return the `pose` message."""
        if self._step or not self.ours:
            raise Refused("invalid", "a `step` comes once before each `frame`, if `camera` is true")
        x, y, up = self._axes.point(message.ground_normal) if message.ground_normal else (0, 0, 0)
        slopes = (-x / up, -y / up) if up > 0.1 * math.hypot(x, y) else (0.0, 0.0)
        target = self._axes.point(message.target) if message.target else AHEAD_M
        given = (message.ground * self._axes.unit_m, *slopes, *target)
        if self.rows:
            self._step = message.dt_s, Controls(**dict(message.controls))
            self.shown.scene.receive(given)
            self.shown.step(*self._step)
        else:
            self._step, self.shown = (0.0, IDLE), Presentation(self.recipe, self._lens, given)
        view = {"fov_deg": self.shown.lens.fov_deg, "vignette_deg": self.shown.mask.vignette_deg}
        pose = self._axes.for_engine(self.shown.pose)
        return {"type": "pose", **pose, **view, "finished": self.shown.finished}

    def frame(self, message: FrameMessage) -> None:
        """Log a frame that the engine showed."""
        before_s = self._flips_s[-1] if self.rows else message.t_s
        if message.t_s < before_s or len(self.rows) >= LIMIT_FRAMES:
            raise Refused("invalid", "`t_s` runs backwards, or there are too many frames")
        shown, pose = self.shown, self._axes.pose(message.position, message.rotation)
        if not self.ours:
            self._step = message.t_s - before_s, IDLE
            shown.t_s, shown.pose = message.t_s, pose
        if self._step is None:
            raise Refused("invalid", "`camera` is true, so each `frame` needs a `step` before it")
        scene = shown.scene
        assert isinstance(scene, External)
        scene.shown, scene.events = pose, ";".join(message.events)
        scene.marks += len(message.events)
        self.events += [{"t_s": message.t_s, "name": name} for name in message.events]
        if shown.marks and self.event_s is None:
            self.event_s = message.t_s
        elif self.rows and shown.marks > self.rows[-1][-1]:
            self.later_s.append(message.t_s)
        (dt_s, controls), self._step = self._step, None
        self.rows.append((*shown.row(), dt_s, message.t_s, *vars(controls).values(), shown.marks))
        self._flips_s.append(message.t_s)

    def mark(self, markers: Markers, number: int, message: FrameMessage) -> None:
        """Send the frame that was just logged to a recorder."""
        if self.marked_s is None:
            self.marked_s = markers.now() - message.t_s
        markers.frame(self.shown, number, self.marked_s + message.t_s, names=message.events)

    def measures(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return the declared measures, or raise ``Refused`` for the first that is wrong."""
        declared = self.recipe.scene.params.measures  # type: ignore[attr-defined]
        for name, measure in declared.items():
            if name not in given:
                raise Refused("measure", f"the measure `{name}` is missing")
            if given[name] is not None and type(given[name]) not in _TYPES[measure.type]:
                found = f"{given[name]!r:.40}"
                raise Refused("measure", f"the measure `{name}` is {found}, not a {measure.type}")
        if extra := given.keys() - declared.keys():
            raise Refused("measure", f"the measure `{min(extra):.60}` is not in the protocol")
        return given

    def record(self, frames: str | None, refresh_hz: float | None) -> dict[str, Any]:
        """Describe the presentation for the journal."""
        shown, played, flips_s = self.shown, self.played, self._flips_s
        gaps_s = sorted(b - a for a, b in pairwise(flips_s)) or [0.0]
        period_s = 1 / refresh_hz if refresh_hz else gaps_s[len(gaps_s) // 2]
        summary = shown.summary() | dict.fromkeys(shown.scene.summary())
        if played:
            summary["ended_by"] = played.ended_by or shown.ended_by or "stimulus"
            summary |= played.measures
        return {
            "frames": frames,
            "onset_s": self.onset_s,
            "duration_s": played.duration_s if played else flips_s[-1],
            **({} if self.marked_s is None else {"marker_zero_s": self.marked_s}),
            "n_frames": len(self.rows),
            "late_frames": sum(gap_s > LATE * period_s for gap_s in gaps_s),
            **self.recipe.as_data(),
            "lens": list(self._lens),
            "summary": summary,
            "details": shown.details() | {"events": self.events, "engine_camera": not self.ours},
        }


class EngineStage(RemoteStage):
    """Sends pages, questions and trials to an engine, and records what it reports."""

    link: EngineLink
    axes: EngineAxes
    refresh_hz: float | None = None
    last_words = ""

    def __init__(self, link: EngineLink, study: Study, pilot: bool) -> None:
        super().__init__(link, study.protocol.definition.text, pilot)
        self._lens = study.lens
        self._part: Part | None = None
        self._logs: list[EngineLog] = []

    def enter(self, situation: Situation, progress: float, part: Part | None = None) -> None:
        super().enter(situation, progress, part)
        self._part, self._logs = part, []

    def may_interrupt(self, message: Message) -> bool:
        voids = isinstance(message, EngineVoid) and self.position.unfinished is not None
        return voids or super().may_interrupt(message)

    def interruption(self, message: Any) -> Exception:
        voids = isinstance(message, EngineVoid)
        return Voided(message.reason) if voids else super().interruption(message)

    def answer(self, item: AnyItem, prompt: Prompt) -> tuple[Answer, AnswerMessage]:
        answer, reply = super().answer(item, prompt)
        if self.markers:
            # Counted back from the reply, since only the engine knows when it drew the question.
            shown_s = self.markers.now() - answer.confirm_s
            self.markers.mark("question", shown_s, item=item.id)
            self.markers.answered(item, answer, shown_s)
        return answer, reply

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
        if side_by_side and len(recipes) > 1:
            remedy = "Show them one after the other."
            raise UserError("an engine shows one presentation at a time", remedy=remedy)
        for i, recipe in enumerate(recipes):
            self._play(recipe, labels[i] if labels else "", hint, None)

    def listen(
        self, recipe: Recipe, *, key: str, after_s: float, signal: bool, hint: str = ""
    ) -> Presses:
        played = self._play(recipe, "", hint, {"key": key, "after_s": after_s})
        closed_s = played.duration_s + after_s
        times_s = [k.t_s for k in played.keys if k.name == key and k.t_s <= closed_s]
        if self.markers and (zero_s := self._logs[-1].marked_s) is not None:
            self.markers.pressed(key, [zero_s + t_s for t_s in sorted(times_s)])
        return Presses(sorted(times_s), self._logs[-1].event_s, closed_s, self._logs[-1].later_s)

    def _play(self, recipe: Recipe, label: str, hint: str, listen: object) -> EnginePlayed:
        assert self._part
        self.link.connect()
        log = EngineLog(recipe, self._lens, self.axes, "camera" in self._part.model_fields_set)
        log.onset_s = sum(e.played.duration_s for e in self._logs if e.played) + len(self._logs)
        self._logs.append(log)

        def take(message: Message) -> bool:
            if isinstance(message, StepMessage):
                self.link.send(log.step(message))
            elif isinstance(message, FrameMessage):
                log.frame(message)
                if self.markers:
                    log.mark(self.markers, len(self._logs), message)
            return isinstance(message, StepMessage | FrameMessage)

        def check(played: EnginePlayed) -> None:
            try:
                log.measures(played.measures)
                if not log.rows:
                    raise Refused("invalid", "`played` came before any `frame`")
            except Refused as fault:
                self.link.send({"type": "error", "error": fault.code, "text": str(fault)})
                remedy = "Mend the engine's script or the protocol, then go on with --resume."
                raise UserError(f"from the engine: {fault}", remedy=remedy) from None

        data = recipe.as_data()
        prompt = {
            "type": "play",
            "settings": data["scene"]["settings"],
            "measures": {name: one["type"] for name, one in data["scene"]["measures"].items()},
            "seed": recipe.seed,
            "until": {"key": None, "goal": False} | data["until"],
            "view": recipe.view.model_dump(mode="json"),
            "camera": log.ours,
            "uses": sorted(log.shown.uses - {"end"}),
            "fixation_s": self._part.fixation_s,
            "label": label,
            "hint": hint,
            "listen": listen,
        }
        before, self.link.on_frame = self.link.on_frame, take
        try:
            log.played = self.send(prompt, EnginePlayed, check)
        finally:
            self.link.on_frame = before
        self.input = log.played.input
        if self.markers and log.marked_s is not None:
            ended_s = log.marked_s + log.played.duration_s
            self.markers.mark("offset", ended_s, presentation=len(self._logs))
        return log.played

    def farewell(self, text: str) -> None:
        self.last_words = text

    def _keys(self) -> list[dict[str, Any]]:
        return [
            {"t_s": log.onset_s + key.t_s, "name": key.name, "source": "engine", "early": True}
            for log in self._logs
            for key in (log.played.keys if log.played else ())
        ]

    def early_presses(self) -> int:
        return sum(key["name"].isdigit() for key in self._keys())

    def trial_record(self, write: WriteFrames) -> dict[str, Any]:
        presentations = [
            log.record(write(number, frame_table(log.shown.columns, log.rows)), self.refresh_hz)
            for number, log in enumerate((log for log in self._logs if log.rows), 1)
        ]
        return {"input": self.input, "keys": self._keys(), "presentations": presentations}
