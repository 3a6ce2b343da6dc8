import pytest

from camstudy.core.errors import UserError
from camstudy.participants.folder import DataFolder
from camstudy.stimuli.camera import CAMERAS
from support.sessions import PART, sitting, write_protocol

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
