"""A presentation: a camera and a scene, stepped together from the first frame to the last."""

import math
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple

from camstudy.core.errors import UserError
from camstudy.stimuli.controls import IDLE, KNOB_COLUMNS, Controls, KnobState, changed
from camstudy.stimuli.cues import COMMON_CUES, LIMIT_CUES, WALKER_CUES
from camstudy.stimuli.frame import Frame
from camstudy.stimuli.pose import Lens, Pose, wrap_deg
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.stimulus import SimulatedInput, Stimulus, Value
from camstudy.stimuli.view import (
    DELAY_COLUMNS,
    VIGNETTE_COLUMNS,
    InputDelay,
    Mask,
    VignetteState,
)

LIMIT_S = 3600.0
"""The time at which a presentation ends if nothing else ends it."""
SIMULATED_KEY_S = 10.0
"""When a simulated participant presses `until.key`, if there is no goal or distance to go for."""
UNANSWERED_S = 3.0
"""How long a key that confirms an answer is ignored if the participant has changed nothing."""

POSE_COLUMNS = {
    "t_s": "Time in the presentation that the frame shows.",
    "x_m": "Camera position along the direction of heading 0.",
    "y_m": "Camera position to the left of that.",
    "z_m": "Camera height.",
    "heading_deg": "Camera heading, growing to the left.",
    "pitch_deg": "Camera pitch, growing upward.",
    "roll_deg": "Camera roll, growing as the left side rises.",
}
FOV_COLUMN = "view_fov_deg"
"""The column that follows the pose if the camera or the part sets the field of view."""


class GivenCue(NamedTuple):
    """A cue that has come in a presentation."""

    name: str
    t_s: float
    gain: float
    recipe: Recipe
    """The recipe that was being shown, which says what the cue sounds and feels like."""


class Presentation:
    """A scene and a camera that step together. A new one is at its first frame, at time 0."""

    def __init__(
        self, recipe: Recipe, lens: Lens | None = None, received: Sequence[float] = ()
    ) -> None:
        self.recipe = recipe
        self.display_lens = lens or Lens()
        self.knob = recipe.knob and KnobState(recipe.knob, recipe.seed)
        self.t_s = self.turned_deg = 0.0
        """The time shown, and the turn to the left since the first frame, with whole circles."""
        self.cues: list[GivenCue] = []
        """Every cue so far, whether or not anything is tied to it."""
        self._start_motion(received)
        self.uses = self.scene.uses | self.camera.uses
        if recipe.until_key:
            self.uses |= {"end", "adjust"} if self.knob else {"end"}
        if recipe.until_goal and self.scene.goal_reached is None:
            raise UserError(
                f"the scene `{self.scene.kind}` has no goal",
                remedy="Remove `goal` from `until`, or use a scene with a goal, such as `course`.",
            )
        view = self._current.view
        self._vignette = view.vignette and VignetteState(view.vignette)
        self._delay = None if view.delay_s is None else InputDelay(view.delay_s)
        self.columns = {**POSE_COLUMNS, **self.camera.columns, **self.scene.columns}
        self.columns |= VIGNETTE_COLUMNS if self._vignette else {}
        self.columns |= DELAY_COLUMNS if self._delay else {}
        self.columns |= KNOB_COLUMNS if self.knob else {}
        self._key_pressed = False
        self._fov_deg: float | None = None
        self.step(0.0, IDLE)
        self._logs_fov = self._fov_deg is not None and FOV_COLUMN not in self.columns
        if self._logs_fov:
            self.columns = POSE_COLUMNS | {FOV_COLUMN: "Vertical field of view."} | self.columns

    def _start_motion(self, received: Sequence[float] = ()) -> None:
        """Make the scene and the camera, as the recipe has them at the knob's current value."""
        self._current = self.knob.recipe if self.knob else self.recipe
        self.scene = self._current.scene.build(self.recipe.seed)
        if received:
            self.scene.receive(received)
        self.camera = self._current.camera.build(self.scene, self.recipe.seed)
        self._began_s = self.t_s
        self._first: Pose | None = None
        self._cued = self.marks, 0
        """The marks and the collisions that have had their cue."""
        self.cues.append(GivenCue("start", self.t_s, 1.0, self._current))

    @property
    def declared_cues(self) -> dict[str, str]:
        """The name and meaning of each cue that may come."""
        own = {**self.scene._cue_board.declared, **self.camera.cue_names, **self.scene.cue_names}
        return COMMON_CUES | (WALKER_CUES if self.scene.walker else {}) | own

    def _collect_cues(self, first_frame: bool) -> None:
        given, walker = self.scene._cue_board.given, self.scene.walker
        counts = self.marks, walker.collisions if walker else 0
        if counts != self._cued and not first_frame:
            grown = zip(("event", "collision"), counts, self._cued, strict=True)
            given += [(name, None, 1.0) for name, now, before in grown if now > before]
        self._cued = counts
        for name, at_s, gain in given:
            t_s = self.t_s if at_s is None else self._began_s + at_s
            self.cues.append(GivenCue(name, t_s, gain, self._current))
        given.clear()
        if len(self.cues) > LIMIT_CUES:
            raise UserError(
                f"more than {LIMIT_CUES:,} cues were given, the last being `{self.cues[-1].name}`",
                remedy="Call give_cue() when something happens, not in every frame.",
            )

    def can_follow(self, before: Recipe, after: Recipe) -> bool:
        """Whether the motion can go on from one recipe to another without starting over."""
        pairs = (self.scene, before.scene, after.scene), (self.camera, before.camera, after.camera)
        if before.sound != after.sound and (before.sound.track or after.sound.track):
            return False
        return all(changed(a.params, b.params) <= one.live_params for one, a, b in pairs)

    def _adjust(self, knob: KnobState[Recipe], steps: int) -> None:
        """Turn the knob, and start the motion over if it has ended or cannot follow."""
        turned, now = knob.turn(steps), knob.recipe
        if self._motion_ended_by() or (turned and not self.can_follow(self._current, now)):
            self._start_motion()
        self._current = now
        self.scene.params, self.camera.params = now.scene.params, now.camera.params
        if self._vignette and now.view.vignette:
            self._vignette.params = now.view.vignette
        if self._delay:
            self._delay.delay_s = now.view.delay_s or 0.0

    def _key_counts(self) -> bool:
        """Whether ``until_key`` ends it now. A stray press is no answer."""
        if self.knob:
            begun = self.knob.place != self.knob.start or self.knob.reversals > 0
        elif self.recipe.key_confirms == "distance":
            begun = self.distance_m > 0.05
        elif self.recipe.key_confirms == "angle":
            begun = abs(self.turned_deg) > 1
        else:
            return self.recipe.until_key is not None
        return begun or self.t_s >= UNANSWERED_S

    @property
    def lens(self) -> Lens:
        """This frame's lens: the display's, with the camera's field of view if it sets one."""
        return Lens(self._fov_deg or self.display_lens.fov_deg, self.display_lens.aspect)

    def step(self, dt_s: float, controls: Controls) -> None:
        """Advance to the next frame."""
        self.t_s += dt_s
        self._earlier_cues = len(self.cues) if self._first else 0
        if self.knob and self._first:
            self._adjust(self.knob, controls.adjust)
        self._key_pressed |= controls.end and self._key_counts()
        if self._delay and self.t_s:
            controls = self._delay.step(self.t_s, dt_s, controls)
        before = self._first and self.pose
        if not before:
            dt_s = 0.0
        self.scene.step(dt_s, controls)
        self.pose: Pose = self.camera.step(dt_s, controls)
        if not isinstance(self.pose, Pose):
            raise UserError(
                f"step() of the camera `{self.camera.kind}` did not return a Pose",
                remedy="End it with `return Pose(x_m, y_m, z_m, ...)`.",
            )
        if not math.isfinite(sum(self.pose)):
            raise UserError(
                f"the camera `{self.camera.kind}` gave a pose that is not finite "
                f"at {self.t_s:.3f} s",
                remedy="Check its parameters; `camstudy trace` shows the path up to there.",
            )
        self._first = self._first or self.pose
        if before:
            self.turned_deg += wrap_deg(self.pose.heading_deg - before.heading_deg)
        fov_deg = self.camera.view_fov_deg(self._current.view.fov_deg or self.display_lens.fov_deg)
        fov_deg = self._current.view.fov_deg if fov_deg is None else fov_deg
        valid = fov_deg is None or (isinstance(fov_deg, Real) and 0 < fov_deg < 170)
        if not valid or (self.t_s and (fov_deg is None) != (self._fov_deg is None)):
            raise UserError(
                f"view_fov_deg() of `{self.camera.kind}` gave {fov_deg!r} at {self.t_s:.3f} s",
                remedy="Return a number above 0 and below 170 in every frame, the first included.",
            )
        self._fov_deg = fov_deg
        if self._vignette:
            self._vignette.step(dt_s, self.pose)
        self.scene.watch(dt_s, self.pose, self.lens)
        self._collect_cues(first_frame=not before)

    @property
    def distance_m(self) -> float:
        """Scene metres covered."""
        if self.camera.distance_m is None:
            return math.dist(self.pose[:2], (self._first or self.pose)[:2])
        return self.camera.distance_m

    @property
    def arrived(self) -> bool:
        """Whether the recipe's distance has been covered."""
        goal = self.recipe.until_distance_m
        return goal is not None and self.distance_m >= goal

    @property
    def end_s(self) -> float | None:
        """The recipe's time limit, or else when the camera or the scene now says that it ends."""
        if self.recipe.until_time_s is not None:
            return self.recipe.until_time_s
        ends = self.scene.duration_s, self.camera.duration_s
        return min((end for end in ends if end is not None), default=None)

    @property
    def ended_by(self) -> str | None:
        """What makes this frame the last, or None if it is not."""
        if self.knob:
            return "key" if self._key_pressed else "time" if self.t_s >= LIMIT_S else None
        return self._motion_ended_by()

    def _motion_ended_by(self) -> str | None:
        if self.recipe.until_goal and self.scene.goal_reached:
            return "goal"
        if self._key_pressed and not self.knob:
            return "key"
        if self.arrived:
            return "distance"
        if self.scene.finish_called:
            return "stimulus"
        end_s = self.end_s
        if self.t_s - self._began_s < (end_s or LIMIT_S) - 1e-9:
            return None
        return "stimulus" if end_s and self.recipe.until_time_s is None else "time"

    @property
    def finished(self) -> bool:
        """Whether this frame is the last."""
        return self.ended_by is not None

    @property
    def mask(self) -> Mask:
        """The vignette and the crosshair to draw over this frame."""
        if not self._vignette:
            return Mask(crosshair=self.recipe.view.crosshair)
        angle_deg = self._vignette.angle_deg(self.lens)
        return Mask(angle_deg, self._vignette.params.feather_deg, self.recipe.view.crosshair)

    def frame(self) -> Frame:
        """All that there is to show now."""
        scene, picture = self.scene, self.scene.picture()
        placed = ({}, {}) if picture else (scene.placements(), self.camera.placements())
        cues = tuple(cue[:3] for cue in self.cues[self._earlier_cues :])
        return Frame(self.pose, self.lens, self.mask, placed, picture, scene.caption(), cues)

    @property
    def marks(self) -> int:
        """How many events the camera and the scene have shown."""
        return self.camera.marks + self.scene.marks

    def row(self) -> tuple[Value, ...]:
        """This frame's values, in the order of ``columns``."""
        fov = [float(self.lens.fov_deg)] if self._logs_fov else []
        view = [self._vignette.angle_deg(self.lens)] if self._vignette else []
        view += [self._delay.latest_s] if self._delay else []
        view += [self.knob.value] if self.knob else []
        return (self.t_s, *self.pose, *fov, *self.camera.state(), *self.scene.state(), *view)

    def summary(self) -> dict[str, Value]:
        """The camera's and the scene's measures, the delay achieved, and what ended it."""
        found = self.camera.summary() | self.scene.summary()
        if self._delay:
            found.setdefault("delay_achieved_s", self._delay.mean_s)
        if self.finished:
            found.setdefault("ended_by", self.ended_by)
        return found

    def details(self) -> dict[str, Any]:
        """The camera's and the scene's further data, and the cues that were heard or felt."""
        cues = [
            {"name": name, "t_s": round(t_s, 6), "gain": round(gain, 4)}
            for name, t_s, gain, recipe in self.cues
            if name in recipe.sound.by_cue or name in recipe.rumble.by_cue
        ]
        return ({"cues": cues} if cues else {}) | self.camera.details() | self.scene.details()

    def pilot(self, seed: int) -> SimulatedInput:
        """Return simulated input.

        A scene knows where to go and what to aim at, so its own pilot wins over the camera's. But
        if the scene only uses ``action``, a camera that is steered or throttled still drives.
        """
        recipe, hands = self.recipe, self.camera.pilot(seed)
        if type(self.scene).pilot is not Stimulus.pilot:
            driven = self.scene.uses == {"action"} and self.camera.uses & {"steer", "throttle"}
            hands = _driving(hands, self.scene.pilot(seed)) if driven else self.scene.pilot(seed)
        if recipe.knob or (recipe.until_key and not (recipe.until_goal or recipe.until_distance_m)):
            return lambda dt_s: hands(dt_s)._replace(end=self.t_s >= SIMULATED_KEY_S)
        return hands

    def stalls(self) -> bool:
        """Play up to 30 s, and return whether the camera failed to move. This advances it."""
        for _ in self.play(10):
            if self.distance_m > 0.01 or self.t_s > 30:
                break
        return self.distance_m <= 0.01 and not self.arrived

    def play(self, rate_hz: float) -> Iterator["Presentation"]:
        """Play to the end at a steady rate with simulated input, yielding itself at each frame."""
        pilot = self.pilot(self.recipe.seed)
        yield self
        while not self.finished:
            self.step(1 / rate_hz, pilot(1 / rate_hz))
            yield self


def _driving(driver: SimulatedInput, other: SimulatedInput) -> SimulatedInput:
    """Take ``forward`` and ``turn`` from one pilot, and the remaining channels from the other."""

    def pilot(dt_s: float) -> Controls:
        forward, turn, _ = driver(dt_s)
        return other(dt_s)._replace(forward=forward, turn=turn)

    return pilot
