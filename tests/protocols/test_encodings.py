"""YAML that is not saved as Unicode: no new study runs with it, and one that has begun goes on."""

import pytest

import camstudy
from camstudy.core.errors import UserError
from camstudy.participants.recording.recorder import open_session
from camstudy.protocols.loader import load_protocol
from camstudy.study.checks.opening import open_study
from support import ROOT

REFUSAL = "this is not saved as Unicode"


def protocol(folder, text, encoding):
    lines = f"format: 1\nname: p\nflow:\n  - instructions: {text}\n"
    (path := folder / "p.yaml").write_text(lines, encoding)
    return path


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "Как вы двигались"), ("gbk", "你是怎么移动的"), ("cp1250", "Jak jste běželi")],
)
def test_a_new_study_in_a_code_page_neither_runs_nor_freezes(cli, tmp_path, encoding, text):
    path, data = protocol(tmp_path, text, encoding), tmp_path / "data"
    (note,) = load_protocol(path).notes
    assert "read as Windows-1252" in note and "Save it as UTF-8" in note
    for done in (cli("simulate", path, "--participants", "1", "--data", data), cli("freeze", path)):
        assert done.code == 1
        assert f"p.yaml: {REFUSAL}" in done.err
    assert load_protocol(protocol(tmp_path, text, "utf-8")).notes == []
    assert cli("simulate", path, "--participants", "1", "--data", data).code == 0


def test_a_version_that_has_been_run_goes_on(tmp_path):
    for participant, encoding in (("p1", "utf-8"), ("p2", "cp1252")):
        study = open_study(protocol(tmp_path, "Schätzen Sie die Größe", encoding))
        with open_session(tmp_path / "data", study.snapshot, participant, "real") as session:
            slot = session.take_slot()
    assert slot == 2


def test_a_story_in_a_code_page_is_refused(cli, tmp_path):
    story = next((ROOT / "stimuli").rglob("warm-up.yaml")).read_text("utf-8")
    (tmp_path / "s.yaml").write_text(f"# Прогулка\n{story}", "cp1251", "replace")
    part = "{part: p, task: explore, scene: {kind: story, story: s.yaml}, camera: navigation}"
    (path := tmp_path / "p.yaml").write_text(f"format: 1\nname: p\nflow:\n  - {part}\n")
    assert f"s.yaml: {REFUSAL}" in cli("freeze", path).err


def test_a_plan_in_a_code_page_is_refused(tmp_path):
    plan = tmp_path / "plan.yaml"
    plan.write_text("analysis: [{kind: accuracy, title: Точность}]", "cp1251")
    with pytest.raises(UserError, match=REFUSAL):
        camstudy.analyze(ROOT / "tests" / "data" / "format-1", tmp_path / "out", plan=plan)
