"""A scene that a game engine draws."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from camstudy.core.errors import UserError
from camstudy.core.params import Params, mistake
from camstudy.core.stream import Stream
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.geometry.collision import Obstacles
from camstudy.stimuli.geometry.sightlines import Occluders
from camstudy.stimuli.pose import Lens, Pose
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.stimulus import Value

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Model

_GIVEN = {
    "ground_m": "Height of the engine's ground under the camera of the frame before.",
    "ground_slope_x": "The ground's rise for each metre along x.",
    "ground_slope_y": "The ground's rise for each metre along y.",
    **{f"target_{axis}_m": f"The engine's target, along {axis}." for axis in "xyz"},
}
AHEAD_M = 5.0, 0.0, 1.6
"""The target of an engine that sends none."""


class EngineMeasure(Params):
    """A value that the engine sends back with each trial. Plain text is its `meaning`."""

    meaning: str = Field(description="What it is, for the codebook.")
    type: Literal["number", "boolean", "text"] = Field("number", description="Its JSON type.")
    mean: float = Field(0.5, description="Simulated sessions only: its mean, or its chance.")
    sd: float = Field(0.1, ge=0, description="Simulated sessions only: its SD over trials.")


def _named_well(name: str) -> str:
    if not name.isidentifier() or name in ("duration_s", "late_frames", "response", "rt_s"):
        raise mistake(f"`{name}` cannot name a measure", "Choose a name such as `time_s`.")
    return name


_Measure = Annotated[
    EngineMeasure,
    BeforeValidator(
        lambda given: {"meaning": given} if isinstance(given, str) else given,
        json_schema_input_type=EngineMeasure | str,
    ),
]


class ExternalParams(Params):
    settings: dict[str, JsonValue] = Field({}, description="Passed on to the engine as they are.")
    measures: dict[Annotated[str, AfterValidator(_named_well)], _Measure] = Field(
        {}, max_length=200, description="What the engine must send back, by name."
    )
    simulated_s: float = Field(
        10, gt=0, le=3600, description="With no engine: when it ends, or its goal is reached."
    )


class External(Scene):
    """Your own scene in a game engine, for `run --engine`.

    Without an engine, as in `check` and `simulate`, it is level ground with a target 5 m ahead.
    """

    kind = "external"
    Params = ExternalParams
    params: ExternalParams
    received_columns = tuple(_GIVEN)

    def __init__(self, params: ExternalParams, seed: int) -> None:
        super().__init__(params, seed)
        shown = {f"engine_{name}": f"The `{name}` that the engine showed." for name in Pose._fields}
        self.columns = (
            _GIVEN | shown | {"engine_events": "Its events in this frame, joined by `;`."}
        )
        self.duration_s, self.goal_reached, self.target_m = params.simulated_s, False, AHEAD_M
        self.shown = Pose(*[math.nan] * 6)
        """The pose that the engine reported for this frame."""
        self.events = ""
        self._ground, self._under, self._t_s = (0.0, 0.0, 0.0), (0.0, 0.0), 0.0

    @classmethod
    def measures_with(cls, params: Any) -> Mapping[str, str]:
        return {name: measure.meaning for name, measure in params.measures.items()}

    def receive(self, values: Sequence[float]) -> None:
        height_m, slope_x, slope_y, x_m, y_m, z_m = values
        self._ground, self.target_m = (height_m, slope_x, slope_y), (x_m, y_m, z_m)
        self.duration_s = None  # A real engine says itself when it is done.

    def step(self, dt_s: float, controls: Controls) -> None:
        self._t_s += dt_s
        self.goal_reached = self._t_s >= (self.duration_s or math.inf) - 1e-9

    def watch(self, dt_s: float, pose: Pose, lens: Lens) -> None:
        self._under = pose.x_m, pose.y_m

    def ground_m(self, x_m: float, y_m: float) -> float:
        (height_m, slope_x, slope_y), (at_x, at_y) = self._ground, self._under
        return height_m + slope_x * (x_m - at_x) + slope_y * (y_m - at_y)

    def state(self) -> Sequence[Value]:
        return (*self._ground, *(self.target_m or AHEAD_M), *self.shown, self.events)

    def summary(self) -> dict[str, Value]:
        """Simulated values. In a real session the engine's own replace them."""
        found: dict[str, Value] = {}
        for name, measure in self.params.measures.items():
            stream = Stream(self.seed, "measure", name)
            drawn: dict[str, Value] = {
                "number": stream.normal(measure.mean, measure.sd),
                "boolean": stream.uniform() < measure.mean,
                "text": "simulated",
            }
            found[name] = drawn[measure.type]
        return found

    def floor_obstacles(self) -> Obstacles:
        return Obstacles()

    def view_occluders(self) -> Occluders:
        return Occluders(np.zeros((0, 3, 3)))

    def model(self) -> Model:
        raise UserError(
            "only its game engine can draw the scene `external`",
            remedy="Run it with `camstudy run --engine PORT`. `trace` shows our camera's path.",
        )
