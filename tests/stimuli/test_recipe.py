"""A recipe is plain data: through JSON and back, it plays the same."""

import json
import shutil
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice

import pytest

from camstudy.protocols.shipped import shipped
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.study.checks.opening import open_study
from support import ROOT
from support.sessions import write_protocol

EXAMPLES = sorted(ROOT.glob("examples/*/protocol.yaml"))
ADJUSTED = """\
- part: p
  task: adjust
  scene: corridor
  camera: {kind: gait, amplitude: $size}
  view: {vignette: 0.4, delay_s: 0.1}
  sound: {footsteps: wood, cues: {start: 440}}
  rumble: {footsteps: 0.5}
  until: {time_s: 2}
  factors: {size: {adjust: {min: 0, max: 2, steps: 4}}}
  ask: {prompt: Set it}
"""


def through_json(recipe, files):
    return json.loads(json.dumps(recipe.to_json(files), allow_nan=False))


def first_frames(recipe):
    shown = Presentation(recipe)
    return repr([(one.row(), one.uses) for one in islice(shown.play(20), 8)])


def assert_survives(study):
    files, played = study.protocol.files, set()
    for trial, recipe in study.distinct_recipes():
        back = Recipe.from_json(data := through_json(recipe, files), files)
        assert through_json(back, files) == data
        assert back.as_data() == recipe.as_data() and back.key_confirms == recipe.key_confirms
        if (kinds := (trial.part, recipe.scene.cls, recipe.camera.cls)) not in played:
            played.add(kinds)
            assert first_frames(back) == first_frames(recipe)


@pytest.mark.parametrize("study", [*shipped(), *EXAMPLES], ids=lambda x: str(x)[-40:])
def test_every_recipe_of_the_shipped_studies_survives(study):
    assert_survives(open_study(study))


def test_a_knob_a_view_and_sounds_survive(tmp_path):
    assert_survives(open_study(write_protocol(tmp_path, ADJUSTED)))


def test_files_are_named_from_the_studys_folder(tmp_path):
    study = open_study(ROOT / "examples/recorded-path")
    (_, recipe), *_ = (x for x in study.distinct_recipes() if x[1].camera.cls.kind == "recorded")
    data = through_json(recipe, study.protocol.files)
    copy = shutil.copytree(study.protocol.path.parent, tmp_path / "copy")
    moved = replace(study.protocol.files, folder=copy, named=set(), plugins=nullcontext())
    assert Recipe.from_json(data, moved).camera.params.file.is_relative_to(copy)
