"""Runs the checks of ``doctor`` in order, and chooses the scenes that they draw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.input_settings import Input
from camstudy.protocols.format import Definition
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.study.desktop.doctor import findings
from camstudy.study.desktop.doctor.findings import Finding
from camstudy.study.desktop.run import WindowOptions
from camstudy.study.desktop.stage import DesktopStage
from camstudy.study.desktop.window.hardware import WindowHardware, open_hardware
from camstudy.study.session.stage import Stopped, Voided
from camstudy.study.study import Study, shown_texts

Samples = dict[str, Sequence[Recipe]]
"""The recipes to draw side by side, under the name that their finding will have."""


def examine(
    study: Study | None, options: WindowOptions, data: Path, motion_s: float, keys_s: float
) -> Iterator[Finding]:
    """Check this computer for a study or, if ``study`` is None, for studies in general."""
    general = Definition.model_construct(
        format=1, name="any", flow=[], input=Input(device="either")
    )
    definition = study.protocol.definition if study else general
    texts = shown_texts(study) if study else list(definition.text.model_dump().values())
    yield from (fonts := findings.fonts(texts, definition.display.font))
    yield findings.disk(data)
    yield findings.joystick(definition.input, options.joystick)
    if study and study.has_rumble:
        yield findings.rumble(definition.input, options.joystick)
    if audible := bool(study and study.has_sound):
        yield (sound := findings.sound())
        audible = sound.verdict != "problem"
    display = definition.display
    if fonts[0].verdict != "ok":
        display = display.model_copy(update={"font": None})
    found: list[Finding] = []
    try:
        with open_hardware(display, Input(), (), **options._asdict(), sound=audible) as hardware:
            found += findings.screen(hardware.describe(), hardware.refresh)
            found += _frames(hardware, definition, _samples(study), motion_s)
            found.append(findings.keyboard(hardware, keys_s, hardware.keys_have_times))
    except UserError as error:
        found.append(findings.failure("window", error))
    yield from (*found, findings.LATENCY)


def _samples(study: Study | None) -> Samples:
    """One condition for each way in which the study combines scenes and cameras."""
    if study is None:
        return {"museum with gait": [Recipe(SCENES.spec("museum"), CAMERAS.spec("gait"))]}
    samples: Samples = {}
    for trial in study.conditions():
        recipes = study.recipes(trial)
        beside = getattr(study.task(trial).params, "layout", "") == "side_by_side"
        for together in [recipes] if beside else [[recipe] for recipe in recipes]:
            names = (f"{one.scene.cls.kind} with {one.camera.cls.kind}" for one in together)
            heard = ", and sound" if any(one.audible for one in together) else ""
            samples.setdefault(" beside ".join(sorted(names)) + heard, together)
    return samples


def _frames(
    hardware: WindowHardware, definition: Definition, samples: Samples, motion_s: float
) -> Iterator[Finding]:
    for name, recipes in samples.items():
        stage = DesktopStage(hardware, definition)
        ends_s = [min(motion_s, Presentation(recipe).end_s or motion_s) for recipe in recipes]
        short = [replace(recipe, until_time_s=min(ends_s)) for recipe in recipes]
        try:
            stage.present(short, side_by_side=True)
        except (Voided, Stopped) as interruption:
            text = f"{name}: interrupted ({interruption.reason})"
            yield Finding("frames", "not measured", text, "Leave the window alone while it moves.")
            return
        finally:
            stage.trial_record(lambda *_: None)
        yield findings.frames(name, stage.players[0])
