"""Checks of adjusted factors, ending keys, delays, questions during a trial and sickness."""

from collections.abc import Iterator
from operator import attrgetter

from camstudy.core.errors import UserError, suggest
from camstudy.protocols.items import AnyItem, Likert, Number, Slider
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.scenes.external import External
from camstudy.stimuli.scenes.targets import Targets
from camstudy.study.study import Study
from camstudy.study.tasks.detect import Detect
from camstudy.study.tasks.reproduce import Reproduce


def playing_faults(study: Study, trial: Trial) -> Iterator[UserError]:
    """Find what a condition's `adjust`, `until.key` or `during` cannot work with."""
    setup, crossing = study.setup(trial), study.protocol.crossings[trial.part]
    error, where, recipe = study.protocol.document.error, crossing.where, setup.recipes[0]
    knob = recipe.knob
    if knob:
        name, low, high = crossing.part.adjusted or "", knob.recipes[0], knob.recipes[-1]
        at = (*where, "factors", name)
        shown = attrgetter("scene", "camera", "view", "heard_and_felt")
        if shown(low) == shown(high):
            remedy = f"Use `${name}` in the camera, the scene, the view or the sound."
            yield error(at, f"adjusting `{name}` changes nothing", remedy)
        elif recipe.scene.cls.picture is not Scene.picture:
            yield error(at, "an image or a video cannot be adjusted", "Use a 3D scene.")
        elif "steer" in study.presentation(trial, recipe).uses:
            remedy = "Use a camera that is passive, throttled, or walks with W, A, S and D."
            yield error(at, "the left and right arrows cannot both steer and adjust", remedy)
    for one in setup.recipes:
        if one.until_key in ("w", "a", "s", "d") and "walk" in study.presentation(trial, one).uses:
            message = f"the key `{one.until_key}` walks, so a step would end the trial"
            yield error((*where, "until", "key"), message, "Use `enter` or `space`.")
    if during := setup.during:
        if len(setup.recipes) > 1 or isinstance(setup.task, Detect):
            message = f"the task `{setup.task.kind}` cannot pause for questions"
            yield error((*where, "during"), message, "Use it with `explore` or `rate`.")
        elif recipe.until_time_s and not (knob or during.askings(recipe.until_time_s)):
            message = "the trial is over before its first question"
            yield error((*where, "during", "every_s"), message, "Ask more often.")
        own = during.columns(recipe.until_time_s or 0).keys()
        for name in own & {*setup.task.columns, *trial.levels, *trial.groups}:
            message = f"`during` fills the column `{name}`, which the part already has"
            yield error((*where, "during"), message, "Rename one of them.")


def sickness_faults(study: Study) -> Iterator[UserError]:
    """Check that the watched item can reach its limit, and that `then` can be offered."""
    protocol = study.protocol
    if (scale := protocol.definition.safety.sickness) is None:
        return
    error, where = protocol.document.error, ("safety", "sickness")
    closing = [name for name in protocol.questionnaires if protocol.about(name) is None]
    for name in scale.then or ():
        if name not in closing:
            message = f"no questionnaire `{name}` is asked once, outside any part"
            yield error((*where, "then"), message, suggest(name, closing))
    if not scale.item:
        return
    items = list(_every_item(study))
    if not (watched := [item for item in items if item.id == scale.item]):
        remedy = suggest(scale.item, {item.id: None for item in items})
        yield error((*where, "item"), f"no question has the id `{scale.item}`", remedy)
    for item in watched:
        if not isinstance(item, Likert | Slider | Number):
            message = f"`{item.id}` is not answered with a number"
            yield error((*where, "item"), message, "Make it a `likert` or a `slider`.")
            break
        low, high = item.bounds()
        if not low < scale.stop_at <= high:
            message = f"`{item.id}` runs from {low:g} to {high:g}, so {scale.stop_at} is no limit"
            remedy = f"Give a rating above {low:g}, and no higher than {high:g}."
            yield error((*where, "stop_at"), message, remedy)
            break


def _every_item(study: Study) -> Iterator[AnyItem]:
    for step in study.protocol.questionnaires.values():
        yield from step.items
    for setup in map(study.setup, study.conditions()):
        yield from setup.during.items if setup.during else ()
        items = getattr(setup.task.params, "items", ())
        yield from (x for x in (items if isinstance(items, list) else ()) if isinstance(x, AnyItem))


def restart_warnings(recipe: Recipe, place: str) -> Iterator[str]:
    """Warn if an adjustment cannot change the motion as it runs."""
    if recipe.knob and not Presentation(recipe).can_follow(*recipe.knob.recipes[:2]):
        yield (
            f"{place}: each step of the adjustment starts the motion over, because its camera "
            "or scene cannot change that parameter while it runs."
        )


def aim_warnings(shown: Presentation, place: str) -> Iterator[str]:
    """Warn of targets that the participant has no way to aim at."""
    scene, camera = shown.scene, shown.camera
    if not isinstance(scene, Targets) or "look" in camera.uses:
        return
    remedy = "Use `camera: {kind: free, speed_m_s: 0}`"
    if "steer" not in camera.uses:
        yield (
            f"{place}: the participant cannot aim the camera `{camera.kind}` at the scene's "
            f"targets. {remedy}."
        )
    elif scene.params.field_deg[1] > scene.params.size_deg:
        yield (
            f"{place}: the participant cannot aim the camera `{camera.kind}` up or down, so some "
            f"targets are out of reach. {remedy}, or give `field_deg` a height of 0."
        )


def delay_warnings(study: Study, trial: Trial, shown: Presentation, place: str) -> Iterator[str]:
    """Warn of a delay that has no input to hold back."""
    driven = shown.uses - {"end", "adjust"} or isinstance(study.task(trial), Reproduce)
    if shown.recipe.view.delay_s and not driven and not isinstance(shown.scene, External):
        yield (
            f"{place}: `view.delay_s` changes nothing, because the participant does not control "
            f"the camera `{shown.camera.kind}`. Use one that they do, such as `free`."
        )
