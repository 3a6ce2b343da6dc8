"""What a study needs of its stage, and the one check of that against a stage's abilities.

Needs are read off the declarations of keys, and off the calls that tasks make. So a new key,
control, question, step or call is a need from the start, which each stage has to claim.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple, get_args

from camstudy.core.documents import Where
from camstudy.core.errors import UserError, raise_all, suggest
from camstudy.core.kinds import is_plugin
from camstudy.core.params import Params
from camstudy.participants.storage.folder import has_begun
from camstudy.protocols.format import Order
from camstudy.protocols.items import AnyItem, ticks_several
from camstudy.protocols.parts import Part
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.controls import Control
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scenes.external import External
from camstudy.study.abilities import (
    ANY_ENGINE,
    CLIENT_WORDS,
    WINDOW,
    Abilities,
    described,
    engine_abilities,
    look_up,
    shipped_clients,
)
from camstudy.study.plugins import blaming_plugins
from camstudy.study.rehearsal import Call, calls_in
from camstudy.study.study import Study

_NO_NEED = """
    format name title description seed slots slots_reason groups allocation text plugins stations
    safety exclusion online flow analysis display.quality display.font
    input.device input.dead_zone input.mouse input.look_deg_s
    only part task scene camera until view sound rumble ask factors conditions exclude repeats
    sample checks order max_run then after before_each_block after_each_block between_blocks
    practice fixation_s on_void simulate knob key_confirms
""".split()  # noqa: SIM905
"""The keys of a protocol, a part or a recipe that ask nothing of a stage by themselves."""
_OWN_OPTICS = "own_camera.display.fov_deg", "own_camera.display.distance_m"
UNSEEN = {"markers", "display.photodiode", "input.joystick", *_OWN_OPTICS, "view.delay_s"}
"""These do not stop a study that has begun, since no condition differs by them where a stage lacks
them. They are the whole study's, but for the delay. Only a clip lacks that, and it has no input."""


class Need(NamedTuple):
    """An ability that a study needs, and where."""

    name: str
    subject: str = "the study"
    place: str = ""
    waived: bool = False


def check_stage(
    study: Study, stage: Abilities, data: Path | None = None, build: bool = True
) -> list[str]:
    """Raise all that a study needs and a stage lacks. Return a warning for each that is waived.

    ``data`` is the study's data folder. Without ``build``, controls are not looked for.
    """
    # The window takes every call, so a lab's own task need not be run before its first trial.
    return check_needs(needs_of(study, data, build, plug_ins=stage is not WINDOW), stage)


def check_needs(needs: Sequence[Need], stage: Abilities) -> list[str]:
    """Raise an error for each need that a stage does not meet, or warn of it if it is waived."""
    unmet = [need for need in needs if need.name not in stage.names]
    refused = [need for need in unmet if not need.waived]
    misplaced = {need.subject for need in refused if need.name.startswith("scene")}
    errors = []
    for name, subject, place, _ in refused:
        if name.startswith("scene") or subject not in misplaced:
            message = f"{subject} cannot run {stage.where}: it needs {described(name)}"
            remedy, (family, _, last) = look_up(stage.remedies, name), name.partition(".")
            if family == "control" and last not in get_args(Control):  # A plug-in's slip.
                remedy = suggest(last, get_args(Control))
            errors.append(UserError(message, place=place, remedy=remedy))
    raise_all(errors)
    waived = dict.fromkeys(need.name for need in unmet)
    return [f"`{name}` does nothing {stage.where}. The study has begun with it." for name in waived]


def needs_of(
    study: Study, data: Path | None = None, build: bool = True, plug_ins: bool = True
) -> list[Need]:
    """List a study's needs, each once for each step.

    Only building a presentation tells its controls, and that may need MuJoCo. Only running a
    task tells its calls; ``plug_ins`` says whether theirs are run too.
    """
    protocol, found = study.protocol, dict[tuple[str, str], Where]()
    settings = list(_keys_given(protocol.definition, ("display", "input")))
    for name in settings:
        found[name, "the study"] = tuple(name.split("."))
    if protocol.definition.input.device == "joystick":
        found["input.joystick", "the study"] = "input", "device"
    for where, step in protocol.steps:
        if not isinstance(step, Part | Order):
            names = [f"step.{type(step).__name__.lower()}"]
            for name in [*names, *map(_question, getattr(step, "items", ()))]:
                found.setdefault((name, "the study"), where)
    built: dict[tuple[int, int], tuple[Recipe, list[str]]] = {}
    for trial in study.extremes():
        crossing = protocol.crossings[trial.part]
        for name in _trial_needs(study, trial, built if build else None, plug_ins, settings):
            if (key := (name, f"the part `{trial.part}`")) not in found:
                found[key] = (*crossing.where, *_place_in(crossing.part, name))
    begun = any(name in UNSEEN for name, _ in found) and bool(
        protocol.files.as_run or (data and has_begun(data))
    )
    return [
        Need(name, subject, protocol.document.place(where), begun and name in UNSEEN)
        for (name, subject), where in found.items()
    ]


def _place_in(part: Part, name: str) -> Sequence[str]:
    """The keys, under a part, that ask for an ability."""
    keys = name.removeprefix("own_camera.").removeprefix("own_input.").split(".")
    if keys[0] not in part.model_fields_set:
        return ()
    return keys[:1] if keys[0] in ("task", "scene") else keys


def _trial_needs(
    study: Study,
    trial: Trial,
    built: dict[tuple[int, int], tuple[Recipe, list[str]]] | None,
    plug_ins: bool,
    settings: Sequence[str],
) -> Iterator[str]:
    setup, part = study.setup(trial), study.protocol.parts[trial.part]
    yield from _keys_given(part)
    yield from map(_question, setup.during.items if setup.during else ())
    skipped = is_plugin(type(setup.task)) and not plug_ins
    for call in [Call("present", setup.recipes)] if skipped else calls_in(study, trial):
        yield from call_needs(call, part)
        for recipe in call.recipes:
            if _own_camera(recipe, part) and recipe.view.fov_deg is None:
                yield from (x for x in _OWN_OPTICS if x.removeprefix("own_camera.") in settings)
            if built is None:
                continue
            if (key := (id(recipe.scene), id(recipe.camera))) not in built:
                # The recipe is kept so that no other can come to have these ids.
                built[key] = recipe, list(_camera_and_controls(recipe))
            yield from (names := built[key][1])
            driven = any(name.startswith("control.") for name in names)
            if recipe.view.delay_s and _external(recipe) and not driven:
                yield "own_input.view.delay_s"


def _camera_and_controls(recipe: Recipe) -> Iterator[str]:
    # What cannot be built is never shown. `check_endings` reports all such mistakes together.
    with suppress(UserError), blaming_plugins(recipe, ""):
        shown = Presentation(recipe)
        yield from (f"control.{name}" for name in sorted(shown.scene.uses | shown.camera.uses))
        if shown.camera.view_fov_deg(shown.display_lens.fov_deg) is not None:
            yield "view.fov_deg"


def call_needs(call: Call, part: Part | None) -> Iterator[str]:
    """Name what one call of a task needs, apart from the controls."""
    yield f"task.{call.method}"
    yield from (f"task.{option}" for option, value in call.options.items() if value)
    if call.item:
        yield _question(call.item)
    for recipe in call.recipes:
        yield "scene.external" if _external(recipe) else "scene"
        own = part is not None and _own_camera(recipe, part)
        for one in recipe.knob.recipes if recipe.knob else [recipe]:
            for name in _recipe_keys(one):
                moved = own and name.startswith("view.") and name != "view.delay_s"
                yield f"own_camera.{name}" if moved else name


def _recipe_keys(recipe: Recipe) -> Iterator[str]:
    view = recipe.view
    off = {
        "view.delay_s": view.delay_s == 0,
        "view.vignette": view.vignette and view.vignette.strength == 0,
        "until.key": recipe.key_confirms,
        **dict.fromkeys(("rumble.footsteps", "rumble.cues"), not recipe.rumble.by_cue),
        **{
            f"sound.{key}": not recipe.sound.audible
            for key in ("footsteps", "track", "cues", "volume")
        },
    }
    for field in fields(recipe):
        value, names = getattr(recipe, field.name), list[str]()
        if isinstance(value, Params):
            names = [f"{field.name}.{key}" for key in _changed(value)]
        elif field.name not in _NO_NEED and value != field.default:
            names = [field.name.replace("until_", "until.")]
        yield from (name for name in names if not off.get(name))


def _keys_given(params: Params, sections: Sequence[str] = ()) -> Iterator[str]:
    """The keys that do not have their default, and that may ask something of a stage."""
    for key in _changed(params):
        names = [key]
        if key in sections:
            names = [f"{key}.{inner}" for inner in _changed(getattr(params, key))]
        yield from (name for name in names if name not in _NO_NEED)


def _changed(params: Params) -> list[str]:
    declared = type(params).model_fields.items()
    return [key for key, field in declared if getattr(params, key) != field.default]


def _question(item: AnyItem) -> str:
    return "question.several" if ticks_several(item) else f"question.{item.type}"


def _external(recipe: Recipe) -> bool:
    return issubclass(recipe.scene.cls, External)


def _own_camera(recipe: Recipe, part: Part) -> bool:
    return _external(recipe) and "camera" not in part.model_fields_set


def review_stage(study: Study, data: Path | None = None) -> tuple[list[str], list[str]]:
    """Raise what the lab cannot show. Return what an engine's client must declare, and warnings."""
    if not any(_external(recipe) for _, recipe in study.distinct_recipes()):
        return [], check_stage(study, WINDOW, data)
    warnings = check_needs(needs := needs_of(study, data), ANY_ENGINE)
    needed = {need.name for need in needs if not need.waived}
    words = []
    for word, gained in CLIENT_WORDS.items():
        if needed & gained:
            words.append(word)
            needed -= gained
    told = f"must have {json.dumps(words)} in its `shows`" if words else "need declare nothing"
    lines = [f"Engine: {shipped_clients(words)}", f"  Your own client's `hello` {told}."]
    if fixed := needed - engine_abilities([*words, "headset"]).names:
        lines.append(f"  A headset cannot show `{min(fixed)}`.")
    return lines, warnings
