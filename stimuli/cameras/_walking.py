"""What the cameras share in which the participant walks anywhere and looks around."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

from camstudy.core.params import Params
from camstudy.stimuli.camera import Camera
from camstudy.stimuli.cameras._pathfinder import Pathfinder
from camstudy.stimuli.controls import Control, Controls
from camstudy.stimuli.geometry.walker import Walker
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.stimulus import SimulatedInput, Value

RADIUS_M = 0.3
WALK_AND_LOOK: frozenset[Control] = frozenset({"walk", "look"})
WALK_COLUMNS = {
    "body_x_m": "The walker's position along X.",
    "body_y_m": "The walker's position along Y.",
    "touching": "Whether an obstacle held the walker back in this frame.",
}
WALK_MEASURES = {
    "path_length_m": "The length of the walker's path over the floor.",
    "collisions": "How often the walker ran into something. Sliding along it counts once.",
    "contact_s": "The time for which an obstacle held the walker back.",
}


def place_walker(scene: Scene, radius_m: float = RADIUS_M) -> Walker:
    """Put the participant's body at the scene's start."""
    scene.walker = Walker(scene.start, scene.floor_obstacles(), radius_m)
    return scene.walker


def push_of(controls: Controls) -> tuple[float, float]:
    """The walking controls as (ahead, left), no longer than 1, so a diagonal is no faster."""
    size = max(math.hypot(controls.forward, controls.strafe), 1.0)
    return controls.forward / size, controls.strafe / size


def walk_summary(walker: Walker) -> dict[str, Value]:
    """The values of ``WALK_MEASURES``."""
    values = walker.path_m, walker.collisions, walker.contact_s
    return dict(zip(WALK_MEASURES, values, strict=True))


def walking_pilot(scene: Scene, walker: Walker, seed: int) -> SimulatedInput:
    """Simulate a participant who holds W and steers with the mouse."""
    finder = Pathfinder(scene, walker.obstacles, walker.radius_m, seed)

    def hands(dt_s: float) -> Controls:
        forward, turn_deg_s = finder.steer(dt_s, walker.position, walker.heading_deg)
        return Controls(forward, look_left_deg=turn_deg_s * dt_s)

    return hands


class WalkingParams(Params):
    speed_m_s: float = Field(
        2.5, ge=0, le=30, description="The speed at full push. At 0 one can only look around."
    )
    ease_s: float = Field(
        0.1, ge=0, le=10, description="The time constant of starting, stopping and veering."
    )
    radius_m: float = Field(
        RADIUS_M, ge=0.1, le=2, description="How near to an obstacle the walker can come."
    )


class Walking(Camera):
    """A camera whose walker glides where the controls push it, relative to the view's heading."""

    columns: Mapping[str, str] = {
        "distance_m": "Distance along the path, without sway.",
        "speed_m_s": "Horizontal speed along the path.",
        **WALK_COLUMNS,
    }
    measures = WALK_MEASURES
    PLOTS: tuple[tuple[str, tuple[str, ...]], ...] = (
        ("Position (m)", ("body_x_m", "body_y_m")),
        ("Heading (°)", ("heading_deg",)),
        ("Speed (m/s)", ("speed_m_s",)),
    )

    def __init__(self, params: Any, scene: Scene, seed: int) -> None:
        super().__init__(params, scene, seed)
        self.uses = WALK_AND_LOOK if params.speed_m_s else frozenset({"look"})
        self.walker = place_walker(scene, params.radius_m)
        self._velocity = 0j

    def walk(self, dt_s: float, controls: Controls) -> Pose:
        """Move the walker, and return its place on the ground with the direction of its gaze."""
        walker, ease_s = self.walker, self.params.ease_s
        walker.look(controls.look_left_deg, controls.look_up_deg)
        wanted = complex(*walker.to_world(*push_of(controls))) * self.params.speed_m_s
        # The easing is integrated exactly, so that the frame rate does not change the distance.
        change = (wanted - self._velocity) * closing(dt_s, ease_s)
        move = wanted * dt_s - change * ease_s
        self._velocity += change
        walker.move(dt_s, (move.real, move.imag))
        self.distance_m = walker.path_m
        ground_m = self.scene.ground_m(*walker.position)
        return Pose(*walker.position, ground_m, walker.heading_deg, walker.pitch_deg)

    def state(self) -> Sequence[Value]:
        walker = self.walker
        return walker.path_m, walker.speed_m_s, *walker.position, walker.touching

    def summary(self) -> dict[str, Value]:
        return walk_summary(self.walker)

    def pilot(self, seed: int) -> SimulatedInput:
        if "walk" not in self.uses:
            return super().pilot(seed)
        return walking_pilot(self.scene, self.walker, seed)


def closing(dt_s: float, time_constant_s: float) -> float:
    """The share of a gap that exponential easing closes in a step. With no time constant, all."""
    return -math.expm1(-dt_s / time_constant_s) if time_constant_s else 1.0
