"""Be carried a distance or an angle, then cover the same."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from camstudy.core.errors import UserError
from camstudy.core.kinds import Spec
from camstudy.core.params import Params
from camstudy.protocols.factors import Levels
from camstudy.protocols.items import Items, item_columns
from camstudy.stimuli.camera import Camera, CameraSpec
from camstudy.stimuli.cameras.linear import Linear, LinearParams
from camstudy.stimuli.cameras.turn import Turn, TurnParams
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Aim, Stage
from camstudy.study.task import Task, TrialResult
from camstudy.study.tasks._answers import ask_items

FULL_SPEED_M_S, FULL_TURN_DEG_S = 2.5, 45.0
_MOVED_BY = {"distance": {"throttle", "steer", "walk"}, "angle": {"steer", "look"}}
_EXAMPLES = {
    "distance": ("{kind: linear}", "{kind: linear, drive: throttle}"),
    "angle": ("{kind: turn, angle_deg: 90}", "{kind: turn, drive: steer}"),
}


class ReproduceParams(Params):
    measure: Literal["distance", "angle"] = Field("distance", description="What is reproduced.")
    camera: CameraSpec | None = Field(
        None,
        description="The camera that the participant drives. By default a glide of up to 2.5 m/s, "
        "or a turn of up to 45°/s.",
    )
    prompt: str = Field("", description="Shown above their own motion, in place of “Your turn”.")
    items: Items = Field([], description="Questions after each trial, such as confidence.")


class Reproduce(Task):
    """The part's camera carries the participant, who then covers the same distance or angle.

    They start again from the scene's start, and press Enter when they are there.
    """

    kind = "reproduce"
    Params = ReproduceParams
    params: ReproduceParams

    def __init__(self, params: ReproduceParams, levels: Levels) -> None:
        super().__init__(params, levels)
        unit = "metres" if params.measure == "distance" else "degrees"
        self.columns = {
            "standard": f"How far the participant was carried, in {unit}.",
            "response": f"How far they then went, in {unit}. A turn the other way is negative.",
            "error": f"`response` minus `standard`, in {unit}.",
            "ratio": "`response` over `standard`.",
            "confirm_s": "From the first frame of their own motion to the confirmation.",
        } | item_columns(params.items)
        self.answer_s = sum(item.answer_s for item in params.items)

    def split_recipe(self, recipe: Recipe) -> dict[str, Recipe]:
        measure, carried = self.params.measure, Presentation(recipe)
        passive, driven = _EXAMPLES[measure]
        if carried.uses:
            raise UserError(
                "the participant controls the motion that should carry them",
                remedy=f"Give the part a passive camera such as `{passive}`, and no `until.key`.",
            )
        for frame in carried.play(10):
            moved = frame.distance_m if measure == "distance" else abs(frame.turned_deg) / 100
            if moved > 0.01 or frame.t_s > 60:
                break
        if moved <= 0.01:
            raise UserError(
                f"the part's camera covers no {measure} to reproduce",
                remedy=f"Use one such as `{passive}`, or change `measure`.",
            )
        own = Recipe(recipe.scene, self.params.camera or self._usual_camera(recipe))
        own = replace(own, until_key="enter", key_confirms=measure, view=recipe.view)
        if not Presentation(own).camera.uses & _MOVED_BY[measure]:
            raise UserError(
                f"the participant cannot cover any {measure} with `ask.camera`",
                remedy=f"Use one such as `{driven}`.",
            )
        return {"carried": recipe, "own": own}

    def _usual_camera(self, carried: Recipe) -> Spec[Camera]:
        """A plain driven camera, at the eye height of the carrying one."""
        eye = {"height_m": getattr(carried.camera.params, "height_m", LinearParams().height_m)}
        if self.params.measure == "angle":
            return Spec(Turn, TurnParams(drive="steer", speed_deg_s=FULL_TURN_DEG_S, **eye))
        return Spec(Linear, LinearParams(drive="throttle", speed_m_s=FULL_SPEED_M_S, **eye))

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        measure, strings = self.params.measure, stage.strings
        standard = getattr(stage.perform(recipes[0], label=strings.carried), measure)
        label = self.params.prompt or strings.reproduce
        done = stage.perform(recipes[1], aim=Aim(measure, standard), label=label)
        response = getattr(done, measure) * (-1 if standard < 0 else 1)
        answers = ask_items(stage, self.params.items)
        return {name: value for name, value in answers.items() if name in self.columns} | {
            "standard": abs(standard),
            "response": response,
            "error": response - abs(standard),
            "ratio": response / abs(standard) if standard else None,
            "confirm_s": done.time_s,
        }
