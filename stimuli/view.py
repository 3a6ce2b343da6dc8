"""What a part's `view` does to any camera: field of view, vignette, delay and crosshair."""

import math
from collections import deque
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from camstudy.core.params import Params, mistake
from camstudy.stimuli.controls import IDLE, Controls
from camstudy.stimuli.pose import Lens, Pose

VIGNETTE_COLUMNS = {"view_vignette_deg": "Diameter of the circle that the vignette leaves clear."}
DELAY_COLUMNS = {"view_delay_s": "How long the input that this frame shows was held back."}
DELAY_MEASURES = {"delay_achieved_s": "The mean time by which input was held back."}


class Vignette(Params):
    """Black that hides the edge of the view. A plain number is its `strength`."""

    strength: float | None = Field(
        None, ge=0, lt=1, description="The share of the view's diagonal angle that is hidden."
    )
    angle_deg: float | None = Field(
        None, gt=0, lt=180, description="In place of `strength`: the clear circle's diameter."
    )
    feather_deg: float = Field(
        8, ge=0, le=90, description="The width of the soft rim. The circle ends in its middle."
    )
    dynamic: bool = Field(False, description="Open at rest, and close with speed and turning.")
    full_speed_m_s: float = Field(1.4, gt=0, description="The speed that closes it fully.")
    full_turn_deg_s: float = Field(60, gt=0, description="The rate of turn that closes it fully.")
    ease_s: float = Field(0.25, gt=0, le=10, description="The time constant of a dynamic one.")

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.strength is None) == (self.angle_deg is None):
            raise mistake("a vignette needs one size", "Give either `strength` or `angle_deg`.")
        return self


def _by_strength(value: Any) -> Any:
    return {"strength": value} if isinstance(value, int | float) else value


class ViewParams(Params):
    """How any camera's picture is changed."""

    fov_deg: float | None = Field(
        None, gt=0, lt=170, description="Vertical field of view, in place of the display's."
    )
    vignette: Annotated[
        Vignette | None,
        BeforeValidator(_by_strength, json_schema_input_type=Vignette | float | None),
    ] = Field(None, description="Hides the edge of the view. 0 is none.")
    delay_s: float | None = Field(
        None, ge=0, le=5, description="Holds the participant's input back, to the nearest frame."
    )
    crosshair: bool = Field(False, description="Marks the middle of the view.")

    @property
    def measures(self) -> dict[str, str]:
        """The columns that this view adds to a trial."""
        return {} if self.delay_s is None else DELAY_MEASURES


class Mask(NamedTuple):
    """What the renderer draws over one frame."""

    vignette_deg: float | None = None
    """The diameter of the clear circle, or None for no vignette."""
    feather_deg: float = 0.0
    crosshair: bool = False


def crosshair_bars(height_px: int) -> list[tuple[bool, int, int]]:
    """A white cross on a black one: whether each bar is white, and half its width and height."""
    thin = max(round(height_px / 600), 1)
    return [
        (white, wide + edge, high + edge)
        for white, edge in ((False, thin), (True, 0))
        for wide, high in ((9 * thin, thin), (thin, 9 * thin))
    ]


def diagonal_deg(lens: Lens) -> float:
    """The angle between two opposite corners of the view."""
    half = math.tan(math.radians(lens.fov_deg) / 2) * math.hypot(1, lens.aspect)
    return 2 * math.degrees(math.atan(half))


class VignetteState:
    """Follows the camera's motion, and gives the size of a vignette."""

    def __init__(self, params: Vignette) -> None:
        self.params = params
        self._closed = 0.0 if params.dynamic else 1.0
        self._pose: Pose | None = None

    def step(self, dt_s: float, pose: Pose) -> None:
        """Close or open a dynamic vignette by how far the camera has just moved and turned."""
        p, before, self._pose = self.params, self._pose, pose
        if p.dynamic and before and dt_s > 0:
            speed_m_s = math.dist(pose[:2], before[:2]) / dt_s
            chord = math.dist(pose.axes()[0], before.axes()[0])
            turn_deg_s = math.degrees(2 * math.asin(min(chord / 2, 1))) / dt_s
            wanted = min(max(speed_m_s / p.full_speed_m_s, turn_deg_s / p.full_turn_deg_s), 1)
            self._closed += (wanted - self._closed) * -math.expm1(-dt_s / p.ease_s)

    def angle_deg(self, lens: Lens) -> float:
        """The diameter of the clear circle. When it is open, its rim lies beyond the corners."""
        p, corners_deg = self.params, diagonal_deg(lens)
        open_deg = corners_deg + p.feather_deg
        if p.strength == 0:
            return open_deg
        closed_deg = p.angle_deg or (1 - (p.strength or 0)) * corners_deg
        return open_deg + (closed_deg - open_deg) * self._closed


class InputDelay:
    """Holds controls back for the whole number of frames that is nearest to a delay."""

    def __init__(self, delay_s: float) -> None:
        self.delay_s = delay_s
        self.latest_s = 0.0
        """How long the input that was last let through had waited."""
        self._waiting: deque[tuple[float, Controls]] = deque()
        self._held = IDLE
        self._total_s, self._count = 0.0, 0

    @property
    def mean_s(self) -> float | None:
        """The mean delay so far, or None if no input has come through."""
        return self._total_s / self._count if self._count else None

    def step(self, t_s: float, dt_s: float, controls: Controls) -> Controls:
        """Take this frame's input, and return the input that is due.

        Frames differ in length, so none or several may be due. Presses and looks are then neither
        repeated nor lost.
        """
        self._waiting.append((t_s, controls))
        action, left_deg, up_deg = False, 0.0, 0.0
        while self._waiting and t_s - self._waiting[0][0] >= self.delay_s - dt_s / 2:
            read_s, self._held = self._waiting.popleft()
            action |= self._held.action
            left_deg += self._held.look_left_deg
            up_deg += self._held.look_up_deg
            self.latest_s = t_s - read_s
            self._total_s, self._count = self._total_s + self.latest_s, self._count + 1
        return self._held._replace(action=action, look_left_deg=left_deg, look_up_deg=up_deg)
