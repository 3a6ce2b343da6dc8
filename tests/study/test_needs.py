"""The one check of a study's needs against a stage, and what every stage does alike."""

import json
from dataclasses import dataclass

import pytest

from camstudy.core.errors import UserError, each
from camstudy.participants.recording.recorder import open_session
from camstudy.protocols.items import Likert
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.view import ViewParams
from camstudy.study import study as study_module
from camstudy.study.abilities import ANY_ENGINE, CLIPS, WINDOW, engine_abilities
from camstudy.study.checks.opening import open_study
from camstudy.study.needs import call_needs, check_stage
from camstudy.study.rehearsal import Call
from camstudy.study.session.stage import SessionStage
from support.sessions import write_protocol
from support.stages import in_clips, in_engine, in_window
from support.web import write_pictures

MEDIA = "online: {media: {width_px: 64, height_px: 36, rate_hz: 10}}\n"
PICTURE = {"kind": "image", "file": "wide.jpg"}
CROSSED = """
- consent: I agree.
- part: walk
  task: explore
  scene: external
  camera: free
  until: {time_s: 1}
  factors: {strength: [0, 0.5], delay: [0, 0.2]}
  view:
    vignette: $strength
    delay_s: $delay
"""
OWN = """
from camstudy import Camera, Choice, Pose, Task

class Gazing(Camera):
    kind, uses = "gazing", frozenset({"gaze"})
    def step(self, dt_s, controls):
        return Pose(0, 0, 1.6)

class Zooming(Gazing):
    kind, uses = "zooming", frozenset()
    def view_fov_deg(self, display_deg):
        return 30

class Own(Task):
    kind, columns = "own", {"response": "An answer."}
    def run(self, stage, recipes):
        BODY
        return {"response": 1}
"""


def write_part(folder, head="", body="pass", **own):
    write_pictures(folder)
    (folder / "own.py").write_text(OWN.replace("BODY", body))
    part = {"part": "p", "task": "explore", "scene": PICTURE, "until": {"time_s": 0.3}} | own
    return write_protocol(folder, f"- {json.dumps(part)}", f"plugins: [own.py]\n{head}{MEDIA}")


def refused(path, stage):
    """The names that a stage refuses, each of which must come with a line and a remedy."""
    try:
        with open_study(path) as study:
            check_stage(study, stage)
    except UserError as error:
        assert all(one.remedy and f"{path.name}:" in one.place for one in each(error))
        return [one.message.split("it needs `")[1].partition("`")[0] for one in each(error)]
    return []


def test_a_vignette_crossed_with_a_delay_needs_a_client_that_draws_it(tmp_path, cli):
    path = write_protocol(tmp_path, CROSSED)
    told = cli("check", path).out
    assert 'must have ["vignette"] in its `shows`' in told and "Only the Godot clients" in told
    with open_study(path) as study, pytest.raises(UserError, match="Only the Godot clients"):
        check_stage(study, engine_abilities(["pictures"]))  # As Unity's client declares.
    with pytest.raises(UserError, match=r"yaml:13: flow\[1\].view.vignette: the part `walk`"):
        in_engine(path)
    path = write_protocol(tmp_path, CROSSED.replace("  camera: free\n", ""))
    run = "run", path, "--participant", "p", "--data", tmp_path / "new", "--engine", 0
    for done in cli("check", path), cli(*run):
        assert done.code == 1 and "`own_camera.view.vignette`" in done.err
        assert "`own_input.view.delay_s`" in done.err
    assert not (tmp_path / "new").exists()


def test_a_delay_needs_input_that_camstudy_reads_and_none_is_no_need(tmp_path):
    path = write_protocol(tmp_path, CROSSED.replace("free", "linear"))
    assert refused(path, ANY_ENGINE) == ["own_input.view.delay_s"]
    path = write_protocol(tmp_path, CROSSED.replace(", 0.5", "").replace(", 0.2", ""))
    assert refused(path, engine_abilities([])) == []
    off = {"rumble": {"cues": {"start": 0}}, "sound": {"footsteps": "wood", "volume": 0}}
    assert refused(write_part(tmp_path, scene="external", **off), ANY_ENGINE) == []


@pytest.mark.parametrize(
    ("head", "own", "name"),
    [
        ("", {"camera": "fixed", "view": {"fov_deg": 40}}, "view.fov_deg"),
        ("", {"camera": "zooming"}, "view.fov_deg"),
        ("display: {fov_deg: 40}\n", {"camera": "fixed"}, "display.fov_deg"),
    ],
)
def test_a_headset_keeps_its_own_field_of_view(tmp_path, cli, head, own, name):
    path = write_part(tmp_path, head, scene="external", **own)
    assert refused(path, engine_abilities([])) == []
    assert refused(path, engine_abilities(["pictures", "headset"])) == [name]
    assert f"A headset cannot show `{name}`" in cli("check", path).out


def test_the_display_s_field_of_view_does_not_reach_an_engine_s_own_camera(tmp_path):
    path = write_part(tmp_path, "display: {fov_deg: 40}\n", scene="external")
    assert refused(path, ANY_ENGINE) == ["own_camera.display.fov_deg"]


@pytest.mark.parametrize("stage", [WINDOW, CLIPS, ANY_ENGINE], ids=lambda stage: stage.where)
def test_a_key_or_a_control_that_no_stage_has_listed_is_refused(tmp_path, monkeypatch, stage):
    class BlurredView(ViewParams):
        blur: float | None = None

    monkeypatch.setattr(study_module, "ViewParams", BlurredView)
    scene = "external" if stage is ANY_ENGINE else PICTURE
    path = write_part(tmp_path, scene=scene, camera="gazing", view={"blur": 0})
    assert refused(path, stage) == ["view.blur", "control.gaze"]


def test_a_new_field_of_a_recipe_a_new_question_and_a_new_option_are_needs(tmp_path):
    @dataclass(frozen=True)
    class Later(Recipe):
        until_blink: bool = False

    study = open_study(write_part(tmp_path))
    (recipe,) = study.recipes(study.conditions()[0])
    item = Likert.model_construct(type="drawing")
    call = Call("present", [Later(recipe.scene, recipe.camera, until_blink=True)], item, {"vr": 1})
    assert set(call_needs(call, None)) - WINDOW.names == {
        "until.blink",
        "question.drawing",
        "task.vr",
    }


@pytest.mark.parametrize(
    ("body", "online", "engine"),
    [
        ("stage.perform(recipes[0])", ["task.perform"], ["task.perform"]),
        ("stage.present([*recipes] * 2, side_by_side=True)", [], ["task.side_by_side"]),
        ("while stage.listen(recipes[0], key='j', after_s=0, signal=True): pass", [], []),
        (
            "stage.ask(Choice(id='a', type='choice', prompt='P', options=[1, 2], several=True))",
            [],
            ["question.several"],
        ),
    ],
)
def test_a_plug_in_s_calls_are_found_beforehand(tmp_path, body, online, engine):
    assert refused(write_part(tmp_path, body=body, task="own"), CLIPS) == online
    path = write_part(tmp_path, body=body, task="own", scene="external")
    assert refused(path, engine_abilities([])) == engine


def test_a_call_that_no_rehearsal_found_is_refused_when_it_comes(tmp_path):
    rare = "if stage.ask(Choice.asking('P', {'a': 'A', 'b': 'B'})).confirm_s == 1: "
    path = write_part(tmp_path, body=rare + "stage.perform(recipes[0])", task="own")
    with pytest.raises(UserError, match=r"`p` cannot run online: it needs `task.perform`"):
        in_clips(path)
    journal = (tmp_path / "data/sessions/real/p1/journal.jsonl").read_text()
    assert '"event":"void"' in journal and '"event":"trial"' not in journal


@pytest.mark.parametrize(
    ("head", "own", "name"),
    [
        ("markers: lsl\n", {}, "markers"),
        ("display: {photodiode: true}\n", {}, "display.photodiode"),
        ("input: {device: joystick}\n", {}, "input.joystick"),
        ("", {"view": {"delay_s": 0.1}}, "view.delay_s"),
    ],
)
def test_what_nobody_sees_stops_only_a_study_that_has_not_begun(tmp_path, cli, head, own, name):
    path, data = write_part(tmp_path, head, **own), tmp_path / "data"
    for command in ["check", "--online"], ["prepare", "--data", data], ["serve", "--data", data]:
        done = cli(*command, path)
        assert done.code == 1 and f"online: it needs `{name}`" in done.err
    with open_study(path) as study, open_session(data, study.snapshot, "earlier", "real"):
        pass
    done = cli("check", path, "--online", "--data", data)
    assert done.code == 0 and f"`{name}` does nothing online" in done.err
    assert cli("prepare", path, "--data", data).code == 0


def test_no_stage_can_leave_out_what_the_journal_records_as_shown():
    needed = {"consent", "tell", "rest", "farewell", "present", "ask", "listen", "spare_keys"}
    assert needed <= SessionStage.__abstractmethods__


def in_our_client(path, keys):
    return in_engine(path, keys, ["pictures"])


@pytest.mark.parametrize(
    ("own", "keys", "early", "rests"),
    [
        ({}, ["1", "enter", "x", "up"], 2, 0),
        ({}, ["space"], 0, 1),
        ({"until": {"time_s": 0.3, "key": "space"}}, ["2", "space"], 1, 0),
        ({"until": {"time_s": 0.3, "key": "enter"}}, ["enter"], 0, 0),
    ],
)
@pytest.mark.parametrize("sit", [in_window, in_clips, in_engine, in_our_client])
def test_early_presses_and_the_break_key_mean_one_thing(tmp_path, sit, own, keys, early, rests):
    scene = "external" if sit in (in_engine, in_our_client) else PICTURE
    ask = {"items": [{"id": "a", "prompt": "A"}]}
    ours = {"camera": "fixed"} if scene == "external" else {}  # Else Space is the game's.
    path = write_part(tmp_path, scene=scene, ask=ask, repeats=2, fixation_s=0, **ours, **own)
    if sit is in_clips and own:
        assert refused(path, CLIPS) == ["until.key"]
        return
    seen = sit(path, keys)
    assert seen.of("trial")[0]["result"]["early_presses"] == early
    assert len(seen.of("rest")) == rests
