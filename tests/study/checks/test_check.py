import json

import jsonschema
import pytest

from camstudy.core.documents import read_yaml
from camstudy.protocols.shipped import shipped
from camstudy.study.checks.schema import protocol_schema
from support import ROOT
from support.sessions import PART, write_protocol

SOUND = PART.replace("  order: fixed\n", "")
BLOCKED = SOUND.replace("[1, 2, 3]}\n", "{levels: [1, 2, 3], blocked: williams}}\n")
IN_RUNS = "  repeats: 20\n  order: shuffled\n"


def test_a_sound_design_has_no_warning(cli, tmp_path):
    flow = BLOCKED.replace("time_s: 0.5", "time_s: 27.5") + "  repeats: 4\n"
    flow = flow.replace("museum", "terrain")
    done = cli("check", write_protocol(tmp_path, flow))
    assert (done.code, done.err) == (0, "")
    assert "about 6 min" in done.out and "main.speed: 6 orders, each in 2 slots" in done.out


@pytest.mark.parametrize(
    ("flow", "head", "said"),
    [
        (BLOCKED, "slots: 8\n", "multiple of 6, such as 12"),
        (BLOCKED + BLOCKED.replace("main", "more"), "slots: 6\n", "always go together"),
        (BLOCKED.replace("williams", "fixed"), "", "everyone gets `speed` in one order"),
        (PART, "", "confounded with position"),
        (SOUND + IN_RUNS, "", "every third trial follows from those before"),
        (SOUND.replace("[1, 2, 3]}", "[1, 2]}") + IN_RUNS, "", "Use `order: mixed`"),
        (SOUND.replace("time_s: 0.5", "distance_m: 24"), "", "leaves the scene `museum` after"),
        (SOUND.replace("{speed:", "{idle: [a, b], speed:"), "", "nothing uses `$idle`"),
        (
            SOUND.replace("{speed:", "{b: [1, 2], speed:")
            + "  exclude: [{b: 1, speed: [2, 3]}, {b: 2, speed: 1}]\n",
            "",
            "`b` and `speed` go together",
        ),
    ],
)
def test_confounds_are_warned_of(cli, tmp_path, flow, head, said):
    done = cli("check", write_protocol(tmp_path, flow, head))
    assert done.code == 0 and said in done.err


PAIRS = """\
- part: pairs
  task: choose
  scene: museum
  camera: {kind: linear, speed_m_s: $speed}
  until: {time_s: $time}
  factors: {time: [1, 2], speed: {levels: [1, 2, 3, 4], paired: true}}
  ask: {prompt: Better}
"""


def test_a_samples_coverage_is_reported(cli, tmp_path):
    done = cli("check", write_protocol(tmp_path, PAIRS + "  sample: 6\n", "slots: 3\n"))
    assert "gets 6 of 24 conditions; over 3 slots, each comes 0 or 1 times" in done.out
    assert "each time 3 times, each speed 3 times, each pair once" in done.out
    assert "a multiple of 4 slots" in done.out
    assert "no planned slot gets 6 of the 24 conditions" in done.err


@pytest.mark.parametrize(
    ("more", "by", "said"),
    [
        (
            "exclude: [{first: [1, 2], second: [3, 4]}, {first: [3, 4], second: [1, 2]}]",
            "",
            "3 and 4",
        ),
        ("sample: 2", "", "no chain of pairs"),
        ("exclude: [{time: 2, pair: [1 vs 3, 1 vs 4, 2 vs 3, 2 vs 4]}]", "time", "where time = 2"),
    ],
)
def test_a_scale_needs_linked_pairs(cli, tmp_path, more, by, said):
    head = f"slots: 1\nanalysis: [{{kind: scaling, by: [{by}]}}]\n"
    done = cli("check", write_protocol(tmp_path, f"{PAIRS}  {more}\n", head))
    assert done.code and said in done.err


def test_duration_gives_the_mode_away(cli):
    assert (
        "duration alone gives the answer away" in cli("check", "locomotion-mode", "--stimuli").err
    )


def test_equal_durations_give_nothing_away(cli, tmp_path):
    flow = SOUND.replace("linear, speed_m_s: $speed", "gait, amplitude: $speed")
    assert "warning" not in cli("check", write_protocol(tmp_path, flow), "--stimuli").err


def test_identical_conditions_are_found_by_their_paths(cli, tmp_path):
    flow = SOUND.replace("linear, speed_m_s: $speed", "gait, age: $speed").replace(
        "1, 2, 3", "21, 29, 55"
    )
    said = cli("check", write_protocol(tmp_path, flow), "--stimuli").err
    assert "`speed = 21` and `speed = 29` are identical" in said and "55` are" not in said


def test_a_target_that_leaves_the_frame(cli, tmp_path):
    flow = """\
    - {part: p, task: rate, scene: stunt, camera: $cam, until: {time_s: 5},
       factors: {cam: [direct, fixed]}, ask: {items: [{id: a, prompt: A}]}}
    """
    said = cli("check", write_protocol(tmp_path, flow), "--stimuli").err
    assert "out of frame" in said and "cam = fixed" in said and "cam = direct" not in said


def test_a_view_that_the_participant_steers_may_lose_the_target(cli, tmp_path):
    flow = """\
    - {part: p, task: explore, scene: stunt, camera: {kind: gait, drive: free}, until: {time_s: 5}}
    """
    done = cli("check", write_protocol(tmp_path, flow), "--stimuli")
    assert done.code == 0 and "out of frame" not in done.err


def test_text_that_no_font_has_is_refused(cli, tmp_path):
    done = cli("check", write_protocol(tmp_path, SOUND.replace("How fast", "How \U0010fffd")))
    assert done.code == 1 and "10FFFD" in done.err


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(json.dumps(protocol_schema()))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize(
    "path", [*shipped().values(), *ROOT.glob("protocols/templates/*.yaml")], ids=lambda p: p.stem
)
def test_the_schema_accepts_what_ships(validator, path):
    validator.validate(read_yaml(path).data)


@pytest.mark.parametrize(
    "typo", [("order", "odrer"), ("speed_m_s", "sped"), ("prompt", "promt"), ("museum", "musem")]
)
def test_the_schema_flags_a_typo(validator, tmp_path, typo):
    assert validator.is_valid(read_yaml(write_protocol(tmp_path)).data)
    assert not validator.is_valid(read_yaml(write_protocol(tmp_path, PART.replace(*typo))).data)


def test_new_makes_a_working_folder_and_overwrites_nothing(cli, tmp_path):
    assert cli("new", tmp_path / "my study").code == 0
    assert "no warnings" in cli("check", tmp_path / "my study").out
    assert read_yaml(tmp_path / "my study" / "protocol.yaml").data["name"] == "my-study"
    assert "already there" in cli("new", tmp_path / "my study", "--from", "speed-factor").err


def test_new_copies_the_files_that_a_protocol_names(cli, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists" / "c.csv").write_text("speed\n1\n2\n")
    path = write_protocol(
        tmp_path, SOUND.replace("factors: {speed: [1, 2, 3]}", "conditions: lists/c.csv")
    )
    cli("new", tmp_path / "copy", "--from", path)
    (tmp_path / "lists" / "c.csv").unlink()
    assert cli("check", tmp_path / "copy").code == 0


def test_list_names_every_shipped_study(cli):
    assert [line.split()[0] for line in cli("list").out.splitlines()[1:]] == list(shipped())
