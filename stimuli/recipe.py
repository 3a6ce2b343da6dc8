"""A recipe: all that is needed to show something again."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from camstudy.core.kinds import Spec
from camstudy.core.params import FOR_RECORDS, Files, validate
from camstudy.stimuli.camera import CAMERAS, Camera
from camstudy.stimuli.controls import Knob
from camstudy.stimuli.scene import SCENES, Scene
from camstudy.stimuli.sound_and_rumble import NO_RUMBLE, SILENCE, RumbleParams, SoundParams
from camstudy.stimuli.view import ViewParams

ENDING_MEASURES = {"ended_by": "What ended it: `time`, `distance`, `key`, `goal` or `stimulus`."}
_PLAIN_VIEW = ViewParams.model_construct()


@dataclass(frozen=True)
class Recipe:
    """Everything that determines a presentation, except the input and the frame times."""

    scene: Spec[Scene]
    camera: Spec[Camera]
    seed: int = 0
    until_distance_m: float | None = None
    until_time_s: float | None = None
    until_key: str | None = None
    until_goal: bool = False
    view: ViewParams = _PLAIN_VIEW
    sound: SoundParams = SILENCE
    rumble: RumbleParams = NO_RUMBLE
    knob: "Knob[Recipe] | None" = None
    """For ``adjust``: the recipes to move between. Only ``until_key`` then ends the presentation,
    and whatever else would end it starts the motion over."""
    key_confirms: Literal["distance", "angle"] | None = None
    """For ``reproduce``: what the participant covers, and confirms with ``until_key``."""

    @property
    def condition(self) -> Hashable:
        """A key that is equal for recipes of one study that differ only in their seed."""
        until = self.until_distance_m, self.until_time_s, self.until_key, self.until_goal
        return id(self.scene), id(self.camera), *until, self.view, self.knob, self.heard_and_felt

    @cached_property
    def heard_and_felt(self) -> Hashable:
        """A key that is equal for recipes with the same sound and rumble."""
        sound, pulses = self.sound, frozenset(self.rumble.by_cue.items())
        heard = sound.audible and (frozenset(sound.by_cue.items()), sound.track, sound.volume)
        return heard, pulses

    @property
    def audible(self) -> bool:
        """Whether it has sound, at any value of its knob."""
        return any(one.sound.audible for one in (self.knob.recipes if self.knob else [self]))

    @property
    def measures(self) -> dict[str, str]:
        """The name and meaning of each value that the presentation's summary may have."""
        camera, scene = (spec.cls.measures_with(spec.params) for spec in (self.camera, self.scene))
        own, common = {**camera, **scene}, self.view.measures | ENDING_MEASURES
        return own | {name: meaning for name, meaning in common.items() if name not in own}

    def as_data(self, seed: bool = True, context: object = FOR_RECORDS) -> dict[str, Any]:
        """The recipe as it is recorded, which names files without their folders."""
        until: dict[str, Any] = {"distance_m": self.until_distance_m, "time_s": self.until_time_s}
        if self.until_key or self.until_goal:
            until |= {"key": self.until_key, "goal": self.until_goal}
        data = {
            "scene": self.scene.as_data(context),
            "camera": self.camera.as_data(context),
            "until": until,
        }
        if self.view != _PLAIN_VIEW:
            data["view"] = self.view.model_dump(mode="json")
        for key, asked in (("sound", self.sound), ("rumble", self.rumble)):
            if asked.model_fields_set:
                data[key] = asked.model_dump(mode="json", context=context)
        return {**data, "seed": self.seed} if seed else data

    def to_json(self, files: Files) -> dict[str, Any]:
        """The whole recipe as JSON data, with paths from the study's folder."""
        knob = self.knob and [[*self.knob.values], [r.to_json(files) for r in self.knob.recipes]]
        return self.as_data(context=files) | {"knob": knob, "key_confirms": self.key_confirms}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], files: Files) -> "Recipe":
        """Read what ``to_json`` gave. ``files`` holds the study's folder and its plug-ins."""
        knob = data["knob"]
        return cls(
            SCENES.spec(data["scene"], files=files),
            CAMERAS.spec(data["camera"], files=files),
            data["seed"],
            **{f"until_{name}": value for name, value in data["until"].items()},
            view=validate(ViewParams, data.get("view", {}), files=files),
            sound=validate(SoundParams, data.get("sound", {}), files=files),
            rumble=validate(RumbleParams, data.get("rumble", {}), files=files),
            knob=knob and Knob(knob[0], [cls.from_json(one, files) for one in knob[1]]),
            key_confirms=data["key_confirms"],
        )
