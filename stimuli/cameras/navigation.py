"""A first-person viewer, with or without help in reaching a story's viewpoints."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from camstudy.stimuli.camera import Camera
from camstudy.stimuli.cameras._pathfinder import Pathfinder
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.pose import Pose, clamp
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.scenes.story import StoryScene
from camstudy.stimuli.stimulus import SimulatedInput, Value
from camstudy.stimuli.story.assistance import NavigationParams, Navigator, Push
from camstudy.stimuli.story.viewer import Glance, SimulatedViewer


class Navigation(Camera):
    """Walks and turns by the arrow keys or the stick, and slides along what is in the way.

    In a `story` scene it can draw the viewer to a viewpoint in time for each key event, and cut
    there. In any other scene there are no events, so every mode is plain walking.
    """

    kind = "navigation"
    Params = NavigationParams
    params: NavigationParams
    uses = frozenset({"steer"})
    columns: Mapping[str, str] = {
        "body_heading_deg": "The body's heading.",
        "head_offset_deg": "The head's heading from the body's.",
        "user_x_m_s": "The velocity that the viewer asks for, along x.",
        "user_y_m_s": "The velocity that the viewer asks for, along y.",
        "user_turn_deg_s": "The turn that the viewer asks for.",
        "system_x_m_s": "The velocity that the assistance adds, along x.",
        "system_y_m_s": "The velocity that the assistance adds, along y.",
        "system_turn_deg_s": "The turn that the assistance adds.",
        "intention": "+1 while walking toward the target, −1 away from it, and 0 with no key held.",
        "pull_factor": "What the intention multiplies the pull by, from 0 to 2.",
        "engaged": "Whether the assistance is engaged.",
        "target_event": "The key event that is next or going on, or empty.",
        "target_viewpoint": "The number, from 1, of its nearest viewpoint; 0 if there is none.",
        "target_distance_m": "The distance to that viewpoint, before this frame's move.",
        "cut": "Whether this frame cut to a viewpoint.",
    }
    measures: ClassVar[Mapping[str, str]] = {
        "arrivals": "Key events that started with the viewer in place, before any cut.",
        "cuts": "Key events that started with a cut.",
        "engaged_s": "How long the assistance was engaged.",
        "walked_m": "The length of the viewer's path, without cuts.",
    }
    PLOTS = (
        ("Distance (m)", ("target_distance_m",)),
        ("Along x (m/s)", ("user_x_m_s", "system_x_m_s")),
        ("Along y (m/s)", ("user_y_m_s", "system_y_m_s")),
        ("Turning (°/s)", ("user_turn_deg_s", "system_turn_deg_s")),
        ("Head offset (°)", ("head_offset_deg",)),
        ("Intention", ("intention", "pull_factor")),
    )

    def __init__(self, params: NavigationParams, scene: Scene, seed: int) -> None:
        super().__init__(params, scene, seed)
        if isinstance(scene, StoryScene):
            scene.viewer = params
            self._obstacles = scene.story.set.obstacles
            self.navigator = Navigator(params, scene.start, scene.story.goals, scene.slide)
        else:
            self._obstacles = scene.floor_obstacles()
            self.navigator = Navigator(params, scene.start, [], self._obstacles.slide)
        self._engaged_s = 0.0

    def step(self, dt_s: float, controls: Controls) -> Pose:
        viewer = self.navigator
        viewer.step(dt_s, controls)
        self.distance_m = viewer.walked_m
        self._engaged_s += dt_s * viewer.engaged
        z_m = self.scene.ground_m(*viewer.position) + self.params.eye_height_m
        return Pose(*viewer.position, z_m, viewer.view_deg, self.params.pitch_deg)

    def state(self) -> Sequence[Value]:
        viewer = self.navigator
        return (
            *(viewer.body_deg, viewer.head_deg, *viewer.user, *viewer.system),
            *(viewer.intention, viewer.strength, viewer.engaged),
            *(viewer.goal.name if viewer.goal else "", viewer.viewpoint, viewer.distance_m),
            viewer.cut,
        )

    def vectors(self) -> Mapping[str, tuple[float, float]]:
        heading = math.radians(self.navigator.view_deg)
        cos, sin = math.cos(heading), math.sin(heading)

        def seen(push: Push) -> tuple[float, float]:
            return push.x_m_s * cos + push.y_m_s * sin, push.y_m_s * cos - push.x_m_s * sin

        return {"user": seen(self.navigator.user), "system": seen(self.navigator.system)}

    def summary(self) -> dict[str, Value]:
        arrivals = self.navigator.arrivals
        return {
            "arrivals": sum(arrival.in_place for arrival in arrivals),
            "cuts": sum(arrival.cut for arrival in arrivals),
            "engaged_s": self._engaged_s,
            "walked_m": self.navigator.walked_m,
        }

    def details(self) -> dict[str, Any]:
        return {"arrivals": [arrival._asdict() for arrival in self.navigator.arrivals]}

    def pilot(self, seed: int) -> SimulatedInput:
        scene, p = self.scene, self.params
        if not isinstance(scene, StoryScene):
            return super().pilot(seed) if scene.waypoint_m is None else self._route_pilot(seed)
        route = scene.story.set.routes(p.radius_m).route
        return SimulatedViewer(seed, lambda: glance(scene), route, p.speed_m_s, p.turn_deg_s)

    def _route_pilot(self, seed: int) -> SimulatedInput:
        finder = Pathfinder(self.scene, self._obstacles, self.params.radius_m, seed)

        def hands(dt_s: float) -> Controls:
            viewer = self.navigator
            forward, turn_deg_s = finder.steer(dt_s, viewer.position, viewer.body_deg)
            return Controls(forward, clamp(turn_deg_s / self.params.turn_deg_s, -1.0, 1.0))

        return hands


def glance(scene: StoryScene) -> Glance:
    """What a simulated viewer sees now: the unobstructed spotlights, actors and props in frame."""
    eye, story = scene.eye, scene.story

    def shows(x_m: float, y_m: float, z_m: float) -> bool:
        point = x_m, y_m, z_m
        return scene.lens.sees(eye, point) and not story.set.occluders.hide(eye.position, point)

    lights = [spot for spot, beam in scene.lights() if beam and shows(*spot[:2], 1.0)]
    pools = [spot for spot, beam in scene.lights() if not beam and shows(*spot[:2], 0.05)]
    heads = {name: story.performance.point(name, scene.t_s) for name in story.file.actors}
    people = {name: head[:2] for name, head in heads.items() if shows(*head)}
    drawn = story.file.props.keys() & story.performance.placements(scene.t_s).keys()
    props = {name: story.performance.point(name, scene.t_s) for name in drawn}
    things = {name: at for name, at in props.items() if shows(*at)}
    return Glance(eye, lights, pools, people, things)
