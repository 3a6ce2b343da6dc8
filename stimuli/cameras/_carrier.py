"""Base classes for cameras that contain other cameras: trackers, blends and outside views."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic import Field

from camstudy.core.errors import UserError
from camstudy.core.kinds import Spec
from camstudy.core.params import Params
from camstudy.stimuli.camera import CAMERAS, Camera, CameraSpec
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.geometry.rotations import bearing, lerp
from camstudy.stimuli.pose import Pose, Vec3, wrap_deg
from camstudy.stimuli.rig.machine import ENGINE_MEASURES, EngineName
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.scenes._tracking import INSTANT_S, TrackingScene
from camstudy.stimuli.stimulus import SimulatedInput, Value

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Placements, Props


class Target:
    """The point that a camera looks at: its own fixed point, or else the scene's target.

    A tracking scene knows its target at every instant. Any other scene's is taken to move in a
    straight line between frames, or to jump at a frame where the scene's ``marks`` grow.
    """

    def __init__(self, scene: Scene, point: Vec3 | None = None) -> None:
        self._scene = scene
        self._point = point
        self._tracking = scene if isinstance(scene, TrackingScene) and point is None else None
        self._started = False
        self._marks = 0
        self._was_s = self.t_s = 0.0
        self._was: Vec3 | None = None
        self.now: Vec3 | None = None
        self.jumps: list[tuple[float, Vec3]] = []
        """Each jump in the last frame: its time, and where the target had been until then."""

    def advance(self, dt_s: float) -> None:
        """Advance by one frame. Call this after the scene has stepped."""
        # Had it not jumped, it would have gone on as it was going.
        going = self.now
        if self.now and self._was and not (self._tracking or self.jumps) and self.t_s > self._was_s:
            going = lerp(self._was, self.now, 1 + dt_s / (self.t_s - self._was_s))
        self._was_s, self._was = self.t_s, self.now
        self.t_s += dt_s
        if tracking := self._tracking:
            marks = tracking.jumps_by(self.t_s)
            self.now = tracking.place(marks, self.t_s)
            times = enumerate(tracking.jumps_s[self._marks : marks], self._marks)
            self.jumps = [(t_s, tracking.place(n, t_s)) for n, t_s in times if self._started]
        else:
            marks = 0 if self._point else self._scene.marks
            self.now = self._point or self._scene.target_m
            self.jumps = [(self.t_s, going)] if going and marks > self._marks else []
        self._marks, self._started = marks, True

    def at(self, t_s: float) -> Vec3 | None:
        """The target's position at a time within the last frame."""
        if tracking := self._tracking:
            return tracking.place(tracking.jumps_by(t_s), t_s)
        if t_s >= self.t_s - INSTANT_S:
            return self.now
        end = self.jumps[0][1] if self.jumps else self.now
        if self._was is None or end is None:
            return self._was
        return lerp(self._was, end, (t_s - self._was_s) / (self.t_s - self._was_s))


class EngineParams(Params):
    """The choice of physics engine."""

    engine: EngineName | None = Field(
        None,
        description="The physics engine: that of a camera which holds this one, or else `mujoco`.",
    )


class TrackerParams(EngineParams):
    """The parameters of every look-at camera."""

    mount: CameraSpec | None = Field(
        None,
        description="The camera that carries this one, such as `fixed`, `path`, `dolly`, `head`, "
        "`gait` or `recorded`. By default it is the scene's own.",
    )
    target_m: Vec3 | None = Field(
        None,
        description="A fixed point to look at, in place of the scene's target. With neither, "
        "it looks where its mount does.",
    )


def handed_down(spec: Spec[Camera], holder: Params, *names: str) -> Spec[Camera]:
    """Copy the named parameters from ``holder`` into a camera that leaves them unset."""
    if not isinstance(spec.params, EngineParams):
        return spec
    open_ = [name for name in names if getattr(spec.params, name, False) is None]
    values = {name: getattr(holder, name) for name in open_}
    return replace(spec, params=spec.params.model_copy(update=values))


class Visible(Camera):
    """A camera with a body, which an outside view draws and its own view does not."""

    def body(self) -> Props:
        """The meshes of its body, by name."""
        return {}

    def posture(self) -> Placements:
        """The placement of each of those meshes in this frame."""
        return {}


class Carrier(Visible):
    """A camera that contains others, and passes on their inputs, duration, props and measures."""

    measures = ENGINE_MEASURES

    @classmethod
    def measures_with(cls, params: Any) -> Mapping[str, str]:
        inner = [spec for _, spec in params if isinstance(spec, Spec)]
        found = [spec.cls.measures_with(spec.params) for spec in inner]
        return {name: meaning for one in (*found, cls.measures) for name, meaning in one.items()}

    def __init__(self, params: Any, scene: Scene, seed: int, *inside: Spec[Camera]) -> None:
        super().__init__(params, scene, seed)
        self.inside = [spec.build(scene, seed) for spec in inside]
        self.uses = frozenset().union(*(camera.uses for camera in self.inside))
        ends = [camera.duration_s for camera in self.inside if camera.duration_s is not None]
        self.duration_s = min(ends, default=None)
        columns = dict(self.columns)
        self._logged: list[tuple[Camera, list[int]]] = []
        for camera in self.inside:
            new = {i: name for i, name in enumerate(camera.columns) if name not in columns}
            columns |= {name: camera.columns[name] for name in new.values()}
            self._logged += [(camera, list(new))] if new else []
        self.columns = columns

    def move(self, dt_s: float, controls: Controls) -> Pose:
        """Step the inner cameras and return the view's pose."""
        raise NotImplementedError(f"the camera `{self.kind}` has no move()")

    def step(self, dt_s: float, controls: Controls) -> Pose:
        pose = self.move(dt_s, controls)
        self.marks = max([camera.marks for camera in self.inside])
        self.distance_m = self.inside[0].distance_m
        return pose

    def view_fov_deg(self, display_deg: float) -> float | None:
        return self.inside[0].view_fov_deg(display_deg)

    def state(self) -> Sequence[Value]:
        values: list[Value] = []
        for camera, wanted in self._logged:
            state = camera.state()
            values += [state[index] for index in wanted]
        return values

    def _merged(self, method: str) -> dict[str, Any]:
        """Merge the dicts that a method of each inner camera returns. The first one's keys win."""
        given: list[Any] = [getattr(camera, method, dict)() for camera in reversed(self.inside)]
        return {name: value for values in given for name, value in values.items()}

    def summary(self) -> dict[str, Value]:
        return self._merged("summary")

    def details(self) -> dict[str, Any]:
        return self._merged("details")

    def vectors(self) -> Mapping[str, tuple[float, float]]:
        return self._merged("vectors")

    def props(self) -> Props:
        return self._merged("props")

    def placements(self) -> Placements:
        return self._merged("placements")

    def body(self) -> Props:
        return self._merged("body")

    def posture(self) -> Placements:
        return self._merged("posture")

    def pilot(self, seed: int) -> SimulatedInput:
        return max(self.inside, key=lambda camera: len(camera.uses)).pilot(seed)

    def problems(self) -> list[UserError]:
        """The problems that `check` finds with the inner cameras."""
        return [found for camera in self.inside for found in camera.problems()]

    def check_warnings(self) -> list[str]:
        return [found for camera in self.inside for found in camera.check_warnings()]


AIM_COLUMNS = {
    "desired_heading_deg": "The heading that would look straight at the target.",
    "desired_pitch_deg": "The pitch that would look straight at the target.",
}
AIM_PLOTS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("Heading", ("heading_deg", "desired_heading_deg")),
    ("Pitch", ("pitch_deg", "desired_pitch_deg")),
)


def desired_deg(pose: Pose, target: Vec3 | None, ahead: Pose) -> tuple[float, float]:
    """The values of ``AIM_COLUMNS``, with the heading on the view's side of ±180°."""
    heading, pitch = bearing(pose.position, target, pose.heading_deg) if target else ahead[3:5]
    return pose.heading_deg + wrap_deg(heading - pose.heading_deg), pitch


class Tracker(Carrier):
    """A camera that rides on a mount and looks at a target."""

    columns: Mapping[str, str] = AIM_COLUMNS
    PLOTS = AIM_PLOTS

    def __init__(self, params: TrackerParams, scene: Scene, seed: int) -> None:
        mount = params.mount or CAMERAS.spec(
            scene.mount() if isinstance(scene, TrackingScene) else "fixed"
        )
        super().__init__(params, scene, seed, handed_down(mount, params, "engine"))
        self.mount = self.inside[0]
        self.target = Target(scene, params.target_m)
        self.base = self.pose = Pose()
        """The mount's pose and the view, in this frame."""

    def step(self, dt_s: float, controls: Controls) -> Pose:
        self.target.advance(dt_s)
        self.pose = super().step(dt_s, controls)
        return self.pose

    def aimed(self, base: Pose, target: Vec3 | None) -> Pose:
        """The pose at the mount's position that looks exactly at the target, with no roll."""
        if target is None:
            return base
        return Pose(*base.position, *bearing(base.position, target, self.pose.heading_deg))

    def state(self) -> Sequence[Value]:
        desired = desired_deg(self.pose, self.target.now, self.base)
        return (*desired, *self.own_state(), *super().state())

    def own_state(self) -> Sequence[Value]:
        """The values of the columns that a subclass declares after ``AIM_COLUMNS``."""
        return ()
