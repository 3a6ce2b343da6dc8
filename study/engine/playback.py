"""One presentation in an engine, which draws its own scene and may borrow our camera."""

import math
from itertools import pairwise
from typing import Any

from camstudy.core.input_settings import Input
from camstudy.stimuli.camera import Camera
from camstudy.stimuli.controls import IDLE, Controls
from camstudy.stimuli.input_mapping import RawInput
from camstudy.stimuli.player import LATE, Player
from camstudy.stimuli.pose import Lens, Pose
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scenes.external import AHEAD_M, External
from camstudy.study.engine.axes import EngineAxes
from camstudy.study.engine.messages import EnginePlayed, FrameMessage, StepMessage
from camstudy.study.remote.messages import Refused

LIMIT_FRAMES = 2_000_000
LIMIT_TEXT, LIMIT_NUMBER = 1000, 1e18
_LEVEL = 0.0, 0.0, 0.0, *AHEAD_M
_TYPES = {"number": (int, float), "boolean": (bool,), "text": (str,)}


class _Reported(Camera):
    """Stands for a camera that the engine moves."""

    scene: External
    _start: Pose | None = None

    def step(self, dt_s: float, controls: Controls) -> Pose:
        self._start = self._start or self.scene.shown
        self.distance_m = math.dist(self.scene.shown[:2], self._start[:2])
        return self.scene.shown


class Playback(Player):
    """A player that is driven by an engine's `step` and `frame` messages."""

    def __init__(
        self, recipe: Recipe, lens: Lens, settings: Input, axes: EngineAxes, ours: bool
    ) -> None:
        super().__init__(recipe, lens, settings, _LEVEL)
        self._made_of, self._axes, self.ours = (recipe, lens, settings), axes, ours
        self.played: EnginePlayed | None = None
        self.refresh_hz: float | None = None
        self.needs_steps = ours
        self._ended_by: str | None = None
        self._events: list[dict[str, Any]] = []
        self._flips_s: list[float] = []
        self._given: RawInput | Controls | None = None
        """The input of the `step` whose `frame` is still to come."""
        if not ours:
            self.steered = True
            self.presentation.camera = _Reported(None, self.presentation.scene, recipe.seed)

    def take_step(self, message: StepMessage, given: RawInput | Controls) -> dict[str, Any]:
        """Step our camera, and return the `pose` message."""
        if self._given is not None:
            raise Refused("invalid", "a `step` comes once before each `frame`")
        self._given = given
        if self.ours and self.rows:
            self.step(message.dt_s, given, self._received(message))
        elif self.ours:
            super().__init__(*self._made_of, self._received(message))
        shown, mask = self.presentation, self.presentation.mask
        self._ended_by = shown.ended_by
        return {
            "type": "pose",
            **(self._axes.for_engine(shown.pose) if self.ours else {}),
            "fov_deg": shown.lens.fov_deg if self.ours else shown.recipe.view.fov_deg,
            "vignette_deg": mask.vignette_deg,
            "feather_deg": max(mask.feather_deg, 0.01),
            "finished": shown.finished,
        }

    def _received(self, message: StepMessage) -> tuple[float, ...]:
        x, y, up = self._axes.point(message.ground_normal) if message.ground_normal else (0, 0, 0)
        slopes = (-x / up, -y / up) if up > 0.1 * math.hypot(x, y) else (0.0, 0.0)
        target = self._axes.point(message.target) if message.target else AHEAD_M
        return message.ground * self._axes.unit_m, *slopes, *target

    def take_frame(self, message: FrameMessage, flip_s: float) -> None:
        """Log a frame that the engine showed, at ``flip_s`` on our clock."""
        since_s = message.t_s - self._flips_s[-1] if self.rows else 0.0
        if since_s < 0 or len(self.rows) >= LIMIT_FRAMES:
            raise Refused("invalid", "`t_s` runs backwards, or there are too many frames")
        if self.needs_steps and self._given is None:
            raise Refused("invalid", "each `frame` of this `play` needs a `step` before it")
        scene, given, self._given = self.presentation.scene, self._given, None
        assert isinstance(scene, External)
        scene.shown = self._axes.pose(message.position, message.rotation)
        scene.events = ";".join(message.events)
        scene.marks += len(message.events)
        if not self.ours:
            self.step(since_s, given if given and self.rows else IDLE)
        self.log(flip_s)
        self._flips_s.append(message.t_s)
        self._events += [{"t_s": flip_s - self.onset_s, "name": name} for name in message.events]

    def check(self, played: EnginePlayed) -> None:
        """Raise ``Refused`` for the first thing that is wrong with a `played`."""
        declared = self.presentation.scene.params.measures
        for name, measure in declared.items():
            if name not in played.measures:
                raise Refused("measure", f"the measure `{name}` is missing")
            if (value := played.measures[name]) is None:
                continue
            if type(value) not in _TYPES[measure.type]:
                found = f"{value!r:.40}"
                raise Refused("measure", f"the measure `{name}` is {found}, not a {measure.type}")
            if not (len(value) <= LIMIT_TEXT if type(value) is str else abs(value) <= LIMIT_NUMBER):
                limit = f"{LIMIT_TEXT} characters, or a finite number up to {LIMIT_NUMBER:g}"
                raise Refused("measure", f"the measure `{name}` is past the limit: {limit}")
        if extra := played.measures.keys() - declared.keys():
            raise Refused("measure", f"the measure `{min(extra):.60}` is not in the protocol")
        if not self.rows:
            raise Refused("invalid", "`played` came before any `frame`")

    def record(self) -> dict[str, Any]:
        gaps_s = sorted(b - a for a, b in pairwise(self._flips_s)) or [0.0]
        period_s = 1 / self.refresh_hz if self.refresh_hz else gaps_s[len(gaps_s) // 2]
        self.late_frames = sum(gap_s > LATE * period_s for gap_s in gaps_s)
        record, shown = super().record(), self.presentation
        walls = record["summary"].keys() & {"collisions", "contact_s"}  # We know of none.
        record["summary"] |= dict.fromkeys([*shown.scene.summary(), *walls])
        if played := self.played:
            ended_by = played.ended_by or self._ended_by or shown.ended_by or "stimulus"
            record["summary"] |= {"ended_by": ended_by, **played.measures}
        record["details"] |= {"events": self._events, "engine_camera": not self.ours}
        if not self.ours:
            record["camera"] = {"kind": "engine"}
            del record["lens"]
        return record
