"""A scene that plays a story file."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from camstudy.core.errors import UserError, suggest
from camstudy.core.params import InputFile, Params, files_of, mistake
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.pose import Lens, Pose, clamp
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.stimulus import Value
from camstudy.stimuli.story.assistance import TICK_S, Goal, NavigationParams, Spot, Vec2
from camstudy.stimuli.story.story import load_story, shipped_stories

if TYPE_CHECKING:
    from PIL.Image import Image

    from camstudy.stimuli.geometry.model import Model, Placements, Props


class StoryParams(Params):
    story: InputFile = Field(
        Path("golden-bird-2"),
        validate_default=True,
        description="A story file, or the name of a shipped one: `golden-bird-2`, `golden-bird`, "
        "`warm-up-2` or `warm-up`.",
    )
    spotlights: bool = Field(True, description="Light the viewpoints of the coming event.")
    captions: bool = Field(True, description="Show the actors' lines.")
    visible_above: float = Field(
        0.5, ge=0, lt=1, description="An event counts in `events_visible` above this share."
    )

    @field_validator("story", mode="before")
    @classmethod
    def _may_be_shipped(cls, story: Any, info: ValidationInfo) -> Any:
        """Resolve a shipped story's name to its file, so that it counts in the study's hash."""
        name, shipped = str(story), shipped_stories()
        if isinstance(story, Path):  # A default, which a stored version gives as a file's name.
            name = name.removesuffix(".yaml")
        if name in shipped:
            return shipped[name]
        if not Path(name).suffix and not files_of(info).locate(name).is_file():
            raise mistake(f"there is no story `{name}`", suggest(name, shipped))
        return story

    @field_validator("story")
    @classmethod
    def _is_a_story(cls, story: Path, info: ValidationInfo) -> Path:
        # The story's own mistakes pass through pydantic, and so keep their file and line.
        files_of(info).named |= load_story(story).files.named
        return story


class StoryScene(Scene):
    """Actors play a scripted story on a set, and each key event is scored by how much was seen.

    It ends with the story. docs/stories.md says how to write one.
    """

    kind = "story"
    Params = StoryParams
    params: StoryParams
    columns: Mapping[str, str] = {
        "event": "The key event that is going on, or empty.",
        "event_visible": "Whether all of that event is in frame and unobstructed.",
    }
    measures: ClassVar[Mapping[str, str]] = {
        "visible_share": "The share of a key event that was in frame and unobstructed, after any "
        "cut, averaged over the events that were played to their end.",
        "events_visible": "How many of them were visible for more than `visible_above`.",
        "events_played": "How many key events were played to their end.",
    }

    def __init__(self, params: StoryParams, seed: int) -> None:
        super().__init__(params, seed)
        self.story = story = load_story(params.story)
        self.duration_s = story.file.duration_s
        self.start = Pose(*story.file.viewer.at_m, 0, story.file.viewer.heading_deg)
        self.viewer = NavigationParams()
        """The viewer that ``problems`` and ``illustrate`` assume. A navigation camera sets it."""
        self.lens = Lens()
        self.t_s = 0.0
        self.eye = self.start
        """The view that the last frame showed."""
        self._ended = 0
        self._visible = False
        self._shown_s = dict.fromkeys(story.events, 0.0)
        self._seen_s = dict.fromkeys(story.events, 0.0)

    @property
    def coming(self) -> Goal | None:
        """The key event that is going on, or else the next."""
        return self.story.goals[self._ended] if self._ended < len(self.story.goals) else None

    @property
    def _event(self) -> str:
        return self.story.goals[self._ended].name if self.marks > self._ended else ""

    def step(self, dt_s: float, controls: Controls) -> None:
        self.seek(self.t_s + dt_s)

    def seek(self, t_s: float) -> None:
        """Go to a time in the story."""
        self.t_s, goals = t_s, self.story.goals
        self.marks = sum(goal.start_s <= t_s + TICK_S for goal in goals)
        self._ended = sum(goal.end_s <= t_s + TICK_S for goal in goals)
        if goals:
            latest = self.story.events[goals[max(self.marks - 1, 0)].name]
            self.target_m = self.story.performance.point(latest.see[0], t_s)

    def watch(self, dt_s: float, pose: Pose, lens: Lens) -> None:
        self.lens, self.eye, self._visible = lens, pose, False
        if not dt_s:
            _ = self.story.performance, self.story.set.occluders  # Built before the motion.
        if name := self._event:
            self._visible = not self.story.unseen(self.story.events[name], self.t_s, pose, lens)
            self._shown_s[name] += dt_s
            self._seen_s[name] += dt_s * self._visible

    def slide(self, point: Vec2, move: Vec2, radius_m: float) -> Vec2:
        """Where a move takes the viewer now."""
        return self.story.slide(self.t_s, point, move, radius_m)

    def state(self) -> Sequence[Value]:
        return self._event, self._visible

    def _shares(self) -> dict[str, float]:
        """The visible share of each finished event. One that fell between two frames scores 0."""
        played = [goal.name for goal in self.story.goals[: self._ended]]
        return {name: self._seen_s[name] / (self._shown_s[name] or 1.0) for name in played}

    def summary(self) -> dict[str, Value]:
        shares = self._shares().values()
        return {
            "visible_share": fmean(shares) if shares else None,
            "events_visible": sum(share > self.params.visible_above for share in shares),
            "events_played": len(shares),
        }

    def details(self) -> dict[str, Any]:
        shares = self._shares()
        events = [
            {
                "name": name,
                "title": event.title or name,
                "start_s": event.at_s,
                "duration_s": event.for_s,
                "visible_share": shares.get(name),
                "viewpoints": [view.model_dump(mode="json") for view in event.viewpoints],
            }
            for name, event in self.story.events.items()
        ]
        return {
            "story": self.story.file.title,
            "visible_above": self.params.visible_above,
            "events": events,
            "plan": self.story.set.plan,
        }

    def look(self) -> Hashable:
        return self.story

    def model(self) -> Model:
        return self.story.set.model()

    def props(self) -> Props:
        from camstudy.stimuli.story.story_set import moving_meshes

        return moving_meshes(self.story.file)

    def placements(self) -> Placements:
        from camstudy.stimuli.geometry.model import Placement

        placed: dict[str, Any] = self.story.performance.placements(self.t_s)
        for number, (spot, opacity) in enumerate(self.lights()):
            pool = placed[f".spotlight {number}"] = Pose(*spot[:2], 0, spot.heading_deg)
            if opacity:
                placed[f".beam {number}"] = Placement(pool.position, tint=(1, 1, 1, opacity))
        return placed

    def lights(self) -> list[tuple[Spot, float]]:
        """The lit viewpoints, each with the opacity of its beam.

        A beam would veil the view from close by, and the event once that starts, so it fades.
        """
        if not self.params.spotlights or (goal := self.coming) is None:
            return []
        fading = 2 * (goal.start_s - self.t_s)
        return [
            (spot, clamp(min(2 * math.dist(spot[:2], self.eye[:2]) - 0.8, fading), 0, 1))
            for spot in goal.spots
        ]

    def captions(self) -> Sequence[str]:
        return [text for _, _, text in self.story.lines] if self.params.captions else []

    def caption(self) -> str:
        lines = self.story.lines if self.params.captions else []
        return next((text for start_s, end_s, text in lines if start_s <= self.t_s < end_s), "")

    def check_warnings(self) -> list[str]:
        from camstudy.stimuli.story.wayfinding import dead_ends

        found = self.story.document.notes + (
            self.story.model.warnings() if self.story.model else []
        )
        if self.params.spotlights:
            found = [*found, *dead_ends(self.story, self.viewer, self.lens)]
        return found

    def problems(self) -> list[UserError]:
        """Report impossible actions, and viewpoints that are blocked, too far or miss an event."""
        from camstudy.stimuli.story.rehearsal import rehearse

        return list(rehearse(self.story, self.viewer, self.lens))

    def illustrate(self, draw: Callable[[Scene, Pose, tuple[int, int]], Image]) -> dict[str, Image]:
        """The floor plan, the view from every viewpoint, and a contact sheet of the events."""
        from camstudy.stimuli.io.sheets import contact_sheet
        from camstudy.stimuli.story.floor_plan import floor_plan
        from camstudy.stimuli.story.rehearsal import view_from, visibility

        story, title = self.story, self.story.file.title or "Story"
        views, events = [], []
        for number, goal in enumerate(story.goals, 1):
            self.seek((goal.start_s + goal.end_s) / 2)
            for index, spot in enumerate(goal.spots, 1):
                pose = view_from(spot, self.viewer)
                share, _ = visibility(story, goal, pose, self.lens)
                picture = draw(self, pose, (960, 600))
                views.append((picture, f"{number}.{index} {goal.name}: {share:.0%} visible"))
                if index == 1:
                    what = story.events[goal.name].title or goal.name
                    events.append((picture, f"{number}. {what} ({goal.start_s:g} s)"))
        self.seek(0.0)
        pictures = {"floor-plan": floor_plan(story)}
        if events:
            pictures["viewpoints"] = contact_sheet(views, 5, f"{title}: every viewpoint")
            pictures["events"] = contact_sheet(events, 3, f"{title}: key events", 640)
        return pictures
