"""A camera that plays a path from a file."""

import math
from bisect import bisect_right
from typing import Annotated, Literal, Self, get_args

import numpy as np
from pydantic import Field, ValidationInfo, model_validator

from camstudy.core.errors import UserError
from camstudy.core.params import InputFile, files_of, mistake
from camstudy.stimuli.camera import Camera
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.io.motion.conventions import Preset
from camstudy.stimuli.io.motion.paths import read_path, side_files, time_unit_advice
from camstudy.stimuli.io.motion.poses import PathOptions
from camstudy.stimuli.pose import Pose, wrap_deg
from camstudy.stimuli.presentation import FOV_COLUMN, LIMIT_S
from camstudy.stimuli.scene import Scene


class RecordedParams(PathOptions):
    file: InputFile = Field(description="A CSV or xlsx table, or a path in another `format`.")
    start_s: float = Field(0, ge=0, description="Where to begin, in seconds from the first row.")
    end_s: float | None = Field(None, gt=0, description="Where to end; by default the last row.")
    speed: float = Field(1, gt=0, description="Playback speed.")
    origin: Literal["file", "scene"] = Field(
        "file",
        description="`scene` shifts and turns the path so that it begins over the scene's start, "
        "with the start's heading. Heights then count from the ground there.",
    )
    offset_m: tuple[float, float, float] = Field(
        (0, 0, 0), description="Added to every position at the end, along the world's axes."
    )
    marks_s: list[Annotated[float, Field(gt=0)]] = Field(
        [], description="Moments of the recording that `detect` treats as events."
    )

    _zooms: bool = True

    @model_validator(mode="after")
    def _playable(self, info: ValidationInfo) -> Self:
        # A stored version whose frames have no field of view keeps its pictures.
        if logged := files_of(info).as_run.get("frame_columns"):
            self._zooms = any(FOV_COLUMN in columns for columns in logged.values())
        if self.file.suffix.lower() == ".bvh":
            raise mistake(
                f"`{self.file.name}` is motion capture, and no camera path",
                "Ride on the performer's head with `{kind: head, motion: FILE}`.",
            )
        try:
            path = read_path(self.file, self)
            for side in side_files(self.file, self):
                files_of(info).add(side)
        except UserError as error:
            raise mistake(f"{error.place}: {error.message}", error.remedy) from None
        if not path.axes_known:
            raise mistake(
                f"nothing in `{self.file.name}` says which way its axes point",
                f"Give `axes`: {', '.join(get_args(Preset))}.",
            )
        if not path.rate_known:
            raise mistake(
                f"`{self.file.name}` has no times",
                "Give `rate_hz`, the number of its frames in a second.",
            )
        last_s = path.track.duration_s
        end_s = self.end_s or last_s
        if not self.start_s < end_s <= last_s + 1e-6:
            raise mistake(
                f"`start_s` to `end_s` is no stretch of a recording of {last_s:g} s",
                "Both count seconds from its first row.",
            )
        if not all(self.start_s < mark_s <= end_s for mark_s in self.marks_s):
            raise mistake("a mark lies outside the stretch that is played", "Check `marks_s`.")
        if (seconds := (end_s - self.start_s) / self.speed) > LIMIT_S:
            raise mistake(
                f"the path would play for {seconds:,.0f} s, and the limit is {LIMIT_S:,.0f} s",
                f"{time_unit_advice(1 / path.reading['rate_hz']) or 'Check `time_unit_s`.'} "
                "To play a part of it, give `end_s`.",
            )
        return self


class Recorded(Camera):
    """Plays a path from an engine, a tracker, a reconstruction or camstudy, and ends with it."""

    kind = "recorded"
    Params = RecordedParams
    params: RecordedParams

    def __init__(self, params: RecordedParams, scene: Scene, seed: int) -> None:
        super().__init__(params, scene, seed)
        self._path = read_path(params.file, params)
        self._at_s = params.start_s
        self._end_s = params.end_s or self._path.track.duration_s
        self._marks_s = sorted(params.marks_s)
        self._start_m = self._covered_m()
        self.duration_s = (self._end_s - params.start_s) / params.speed
        self.distance_m = 0.0

        self._from = self._to = Pose()
        if params.origin == "scene":
            self._from = self._path.track.pose(params.start_s)
            self._to = scene.start._replace(z_m=scene.ground_m(*scene.start[:2]))
        self._turn_deg = self._to.heading_deg - self._from.heading_deg

    def _covered_m(self) -> float:
        return float(np.interp(self._at_s, self._path.track.times_s, self._path.covered_m))

    def step(self, dt_s: float, controls: Controls) -> Pose:
        self._at_s = min(self._at_s + dt_s * self.params.speed, self._end_s)
        self.marks = bisect_right(self._marks_s, self._at_s + 1e-9)
        self.distance_m = self._covered_m() - self._start_m
        pose = self._path.track.pose(self._at_s)
        x_m, y_m = pose.x_m - self._from.x_m, pose.y_m - self._from.y_m
        cos, sin = math.cos(math.radians(self._turn_deg)), math.sin(math.radians(self._turn_deg))
        dx_m, dy_m, dz_m = self.params.offset_m
        return Pose(
            self._to.x_m + x_m * cos - y_m * sin + dx_m,
            self._to.y_m + x_m * sin + y_m * cos + dy_m,
            self._to.z_m + pose.z_m + dz_m,
            wrap_deg(pose.heading_deg + self._turn_deg),
            pose.pitch_deg,
            pose.roll_deg,
        )

    def view_fov_deg(self, display_deg: float) -> float | None:
        times_s, fov_deg = self._path.track.times_s, self._path.fov_deg
        if fov_deg is None or not self.params._zooms:
            return None
        if self.params.interpolation == "hold":
            return float(fov_deg[np.searchsorted(times_s, self._at_s + 1e-9, side="right") - 1])
        return float(np.interp(self._at_s, times_s, fov_deg))

    def check_warnings(self) -> list[str]:
        name = str(self.params.file)
        notes = self._path.reading["notes"]
        return [note if note.startswith(name) else f"{name}: {note}" for note in notes]

    def problems(self) -> list[UserError]:
        """Report a path that goes underground, which usually means wrong axes or a wrong origin."""
        probe = Recorded(self.params, self.scene, self.seed)
        step_s = (self._end_s - self.params.start_s) / self.params.speed / 100
        for i in range(101):
            x_m, y_m, z_m, *_ = probe.step(step_s if i else 0.0, Controls())
            if (depth_m := self.scene.ground_m(x_m, y_m) - z_m) > 0.01:
                message = f"the path is {depth_m:.2f} m under the ground at {i * step_s:.2f} s"
                remedy = "Check `axes` and `unit_m`, or raise it with `offset_m`."
                return [UserError(message, place=str(self.params.file), remedy=remedy)]
        return []
