import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.plan import prepare_all
from camstudy.core.errors import UserError, each
from camstudy.core.kinds import is_plugin
from camstudy.participants.storage.folder import DataFolder
from camstudy.stimuli.camera import CAMERAS
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.frameless import simulate_events
from camstudy.study.simulation.power import analyses_with_tests
from support.sessions import PART, sitting, write_protocol

EXAMPLE = Path(__file__).parents[2] / "examples" / "own-camera"
CAMERA = """\
import random, time
from camstudy import Camera, Params, Pose

class Glide(Camera):
    kind = "glide"
    x_m = 0.0

    class Params(Params):
        speed_m_s: float = 1.0

    def step(self, dt_s, controls):
        self.x_m += self.params.speed_m_s * dt_s
        return Pose(self.x_m, 0, 1.6)
"""
RETURN = "return Pose(self.x_m, 0, 1.6)"


def study(tmp_path, code=CAMERA, flow=None, head=""):
    (tmp_path / "mine.py").write_text(code)
    return write_protocol(
        tmp_path, flow or PART.replace("linear", "glide"), f"plugins: [mine.py]\n{head}"
    )


def test_a_camera_is_checked_and_then_forgotten(cli, tmp_path):
    done = cli("check", study(tmp_path))
    assert done.code == 0 and "Plug-in `glide`: same seed, same path" in done.out
    assert "glide" not in CAMERAS.names() and not (tmp_path / "__pycache__").exists()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (RETURN, "return Pose(random.random())", "another path with the same seed"),
        (RETURN, "return Pose(float('nan'))", "not finite"),
        (RETURN, "return (1, 2, 3)", "did not return a Pose"),
        (
            RETURN,
            "return Pose(1 / (self.x_m < 0.7))",
            "mine.py:13: the plug-in raised ZeroDivision",
        ),
        (RETURN, "time.sleep(0.01 * (0 < self.x_m < 0.05)); " + RETURN, "frames would be late"),
        (RETURN, "return Pose(", "mine.py:13: the plug-in raised SyntaxError"),
        ("x_m = 0.0", "x_m = 0.0; columns = {'a': 'A'}", "0 values for 1 `columns`"),
        ("import random", "import absent, random", "mine.py:1: the plug-in raised ModuleNotFound"),
        ('kind = "glide"', "", "defines no kind"),
        ("Params(Params)", "Params", "subclass of `camstudy.Params`"),
        ("float = 1.0", "random.Random = None", "its `Params` cannot be read"),
        ("x_m = 0.0", "x_m = 0.0; columns = ['a']", "`columns` must be a dict"),
        ("x_m = 0.0", "x_m = 0.0; uses = {'stear'}", "Did you mean `steer`"),
        ("x_m = 0.0", "x_m = 0.0; summary = lambda _: None", "`glide` does not fit camstudy"),
        ("x_m = 0.0", "x_m = 0.0; placements = lambda _: {'a': Pose()}", "no mesh named `a`"),
        (", controls):", "):", "Glide.step() takes 2 positional arguments"),
        (RETURN, "raise SystemExit(0)", "mine.py:13: the plug-in raised SystemExit"),
        (RETURN, f"{RETURN}\nclass Copy(Glide): kind = 'glide'", "already has a camera"),
    ],
)
def test_a_broken_contract_is_found(cli, tmp_path, old, new, said):
    done = cli("check", study(tmp_path, CAMERA.replace(old, new)))
    assert done.code == 1 and said in done.err, done.err


def test_an_exception_ends_the_session_with_its_records_whole(tmp_path):
    path = study(tmp_path, CAMERA.replace(RETURN, "return Pose(1 / (self.x_m < 1.2))"))
    with pytest.raises(UserError, match=r"mine\.py:13"):
        sitting(path)
    events = DataFolder.open(tmp_path / "data").session("p1").events()
    assert [e["event"] for e in events if e["event"] in ("trial", "void", "stopped")] == [
        "trial",
        "trial",
        "void",
        "stopped",
    ]


def test_stored_code_runs_only_when_trusted(cli, tmp_path):
    sitting(study(tmp_path, f"{CAMERA}print('it ran')\n"))
    (tmp_path / "mine.py").unlink()
    refused = cli("replay", tmp_path / "data", "p1", "--verify")
    assert refused.code == 1 and "--trust-plugins" in refused.err and "it ran" not in refused.out
    assert cli("replay", tmp_path / "data", "p1", "--verify", "--trust-plugins").code == 0


def test_an_installed_camera_is_found_by_its_entry_point(cli, tmp_path, monkeypatch):
    (tmp_path / "installed_glide.py").write_text(CAMERA.replace('"glide"', '"far"'))
    (info := tmp_path / "far-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: far\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[camstudy.cameras]\nfar = installed_glide:Glide\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(CAMERAS, "_loaded", {})
    assert (
        "Plug-in `far`" in cli("check", write_protocol(tmp_path, PART.replace("linear", "far"))).out
    )


def test_a_task_must_return_what_it_declares(cli, tmp_path):
    code = (
        "from camstudy import Task\nclass Watch(Task):\n    kind = 'watch'\n"
        "    columns = {'seen': 'One.'}\n    def run(self, stage, recipes):\n"
        "        stage.present(recipes)\n        return {'seen': 1}\n"
    )
    flow = PART.replace("identify", "watch").split("  ask")[0]
    assert "Plug-in `watch`" in cli("check", study(tmp_path, code, flow)).out
    assert sitting(tmp_path / "protocol.yaml").of("trial")[0]["result"] == {"seen": 1}
    assert (
        "unlike its `columns`"
        in cli("check", study(tmp_path, code.replace("{'seen': 1}", "None"), flow)).err
    )


def test_a_staircase_cannot_set_a_whole_number(cli, tmp_path):
    flow = PART.replace("linear, speed_m_s: $speed", "glide, speed_m_s: $x").replace(
        "{speed:", "{x: {staircase: {method: up-down, min: 1, max: 10}}, speed:"
    )
    done = cli("check", study(tmp_path, CAMERA.replace("float = 1.0", "int = 1"), flow))
    assert done.code == 1 and "A staircase gives fractions" in done.err


def own_camera(folder, mark):
    """A copy of the example, whose camera class says which copy it is."""
    shutil.copytree(EXAMPLE, folder)
    with (folder / "handheld.py").open("a") as file:
        file.write(f"\nMARK = {mark!r}\n")
    return folder


def marks(opened):
    """The copies that a study's cameras come from."""
    cameras = [opened.presentation(*pair).camera for pair in opened.distinct_recipes()]
    return {type(c).step.__globals__["MARK"] for c in cameras if is_plugin(type(c))}


def test_two_copies_of_a_study_are_open_at_once(tmp_path):
    a, b = (open_study(own_camera(tmp_path / name, name)) for name in "ab")
    assert (marks(a), marks(b)) == ({"a"}, {"b"})
    with a, b:
        assert (marks(a), marks(b)) == ({"a"}, {"b"})
    assert "handheld" not in CAMERAS.names()


def test_threads_open_their_own_studies_and_share_another(tmp_path):
    shared = open_study(own_camera(tmp_path / "shared", "shared"))
    together = threading.Barrier(4)

    def work(name):
        together.wait(60)
        with open_study(own_camera(tmp_path / name, name)) as own, shared:
            together.wait(60)
            return marks(own), marks(shared), simulate_events(shared, 1, seed=1)

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(work, "abcd"))
    alone = simulate_events(shared, 1, seed=1)
    assert found == [({name}, {"shared"}, alone) for name in "abcd"]


def test_a_study_cannot_use_the_plugin_of_another(tmp_path):
    (tmp_path / "other").mkdir()
    other = write_protocol(tmp_path / "other", PART.replace("linear", "glide"))
    with open_study(study(tmp_path)), pytest.raises(UserError, match="unknown camera `glide`"):
        open_study(other)


@pytest.mark.parametrize("mount", [", mount: fixed", ""], ids=["named", "default"])
def test_a_plugin_replaces_a_built_in_camera_inside_another(tmp_path, mount):
    flow = PART.replace("linear, speed_m_s: $speed", f"direct, target_m: [5, 5, 1]{mount}")
    (tmp_path / "plain").mkdir()
    own = open_study(study(tmp_path, CAMERA.replace('"glide"', '"fixed"'), flow))
    plain = open_study(write_protocol(tmp_path / "plain", flow))
    mounts = [s.presentation(*s.distinct_recipes()[0]).camera.mount for s in (own, plain)]
    assert [type(one).__name__ for one in mounts] == ["Glide", CAMERAS.get("fixed").__name__]


def test_a_plugin_replaces_a_built_in_analysis(tmp_path):
    code = "from camstudy import Analysis\nclass Mine(Analysis):\n    kind = 'accuracy'\n"
    opened = open_study(study(tmp_path, code, PART, "analysis: [{kind: accuracy}]\n"))
    assert type(prepare_all(opened.protocol)[0].analysis).__name__ == "Mine"
    assert not is_plugin(ANALYSES.get("accuracy"))


def test_an_exception_is_blamed_on_the_study_that_raised_it(tmp_path):
    (tmp_path / "sound").mkdir()
    broken = open_study(study(tmp_path, CAMERA.replace(RETURN, "return 1 / 0")))
    sound = open_study(study(tmp_path / "sound"))
    with pytest.raises(UserError) as raised, sound, broken:
        list(broken.presentation(*broken.distinct_recipes()[0]).play(30))
    assert raised.value.place == f"{tmp_path / 'mine.py'}:13"
    with pytest.raises(KeyError), sound:
        raise KeyError("not from a plug-in")


def test_mistakes_carry_codes(tmp_path):
    flow = PART.replace("speed_m_s", "sped_m_s").replace("identify", "identfy")
    with pytest.raises(UserError) as raised:
        open_study(write_protocol(tmp_path, flow))
    assert {(one.code, one.meant) for one in each(raised.value)} == {
        ("unknown_key", "speed_m_s"),
        ("unknown_kind", ""),
    }


def test_power_says_why_an_analysis_of_a_measure_is_left_out(tmp_path):
    code = CAMERA.replace("x_m = 0.0", "x_m = 0.0; measures = {'far_m': 'How far.'}")
    path = study(tmp_path, code, head="analysis: [{kind: accuracy, value: far_m}]\n")
    numbers, notes = analyses_with_tests(open_study(path), 2, seed=1)
    assert not numbers and "measures of the motion need frames" in notes[0]
