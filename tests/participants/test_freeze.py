import hashlib

import pytest

from camstudy.core.errors import UserError
from camstudy.participants.storage.folder import DataFolder
from support.lab import sit, snapshot_of, study

MORE = """\
title: "<b>Bold</b> | *claims* & _x_"
plugins: [mine.py]
exclusion: [{rule: too_fast, rt_s: 0.15, max_share: 0.2}]
"""


@pytest.fixture
def protocol(tmp_path, cli):
    (tmp_path / "mine.py").write_text(
        "from camstudy.stimuli.cameras.fixed import Fixed\nclass Mine(Fixed):\n    kind = 'mine'\n"
    )
    path = study(tmp_path, MORE).protocol.path
    assert cli("freeze", path).code == 0
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_preregistration_says_what_will_be_done(protocol, tmp_path):
    text = (tmp_path / "protocol.preregistration.md").read_text(encoding="utf-8")
    assert text.startswith(r"# Preregistration: &lt;b>Bold&lt;/b> \| \*claims\* &amp; \_x\_")
    for expected in [
        snapshot_of(protocol).hash,
        hashlib.sha256((tmp_path / "mine.py").read_bytes()).hexdigest(),
        "4 participants",
        "Williams square",
        "estimated to take 1 minute",
        "| rt_s | From the flip",
        "| fun | Was it fun? | 1 = No; 2; 3 = Yes |",
        "More than 20% of the trials are answered in under 0.15 s",
        "proportions correct for each sf",
        protocol.read_text(),
    ]:
        assert expected in text


def test_comments_are_no_change(protocol, tmp_path, cli):
    edit(protocol, "flow:", "# A note.\r\nflow:")
    assert cli("freeze", protocol).out.startswith("Unchanged")
    assert not sit(tmp_path / "data", snapshot_of(protocol), "p1").notes


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("protocol.yaml", "time_s: 0.2", "time_s: 0.3", "flow"),
        ("protocol.yaml", "by: [sf]", "by: [mode]", "analysis"),
        ("mine.py", "'mine'", "'ours'", "file mine.py"),
    ],
)
def test_a_change_needs_a_dated_amendment(protocol, tmp_path, cli, file, old, new, changed):
    data, first = tmp_path / "data", (tmp_path / "protocol.preregistration.md").read_bytes()
    sit(data, snapshot_of(protocol), "p1")
    edit(tmp_path / file, old, new)
    refused = cli("run", protocol, "--participant", "p2", "--data", data)
    assert refused.code == 1 and "changed since the freeze" in refused.err
    assert f"has changed: {changed}" in cli("freeze", protocol).err
    assert "would be refused" in sit(data, snapshot_of(protocol), "try", "pilot").notes[0]

    assert cli("freeze", protocol, "--amend", "a good reason").code == 0
    assert not sit(data, snapshot_of(protocol), "p2").notes
    _, amendment = DataFolder.open(data).registration()
    assert (amendment.reason, amendment.changed) == ("a good reason", [changed])
    listed = f"| 1 | {amendment.time[:10]} | a good reason | {changed} |"
    assert listed in (tmp_path / "protocol.amendment-1.md").read_text(encoding="utf-8")
    assert (tmp_path / "protocol.preregistration.md").read_bytes() == first
    edit(tmp_path / file, new, old)
    with pytest.raises(UserError, match="not the latest version"):
        sit(data, snapshot_of(protocol), "p3")


def test_losing_the_record_does_not_thaw_a_study_that_has_begun(protocol, tmp_path, cli):
    data = tmp_path / "data"
    sit(data, snapshot_of(protocol), "p1")
    (tmp_path / "protocol.freeze.jsonl").unlink()
    edit(protocol, "slots: 4", "slots: 6")
    with pytest.raises(UserError, match="changed since the freeze"):
        sit(data, snapshot_of(protocol), "p2")
    assert "has changed: slots" in cli("freeze", protocol, "--data", data).err


def test_freezing_afresh_is_no_way_round_an_amendment(protocol, tmp_path, cli):
    data, record = tmp_path / "data", tmp_path / "protocol.freeze.jsonl"
    document = tmp_path / "protocol.preregistration.md"
    sit(data, snapshot_of(protocol), "p1")
    first = document.read_bytes()
    record.unlink()
    edit(protocol, "slots: 4", "slots: 6")
    assert "preregisters another version" in cli("freeze", protocol).err
    assert document.read_bytes() == first and not record.exists()
    document.unlink()
    assert cli("freeze", protocol).code == 0
    with pytest.raises(UserError, match="frozen or amended twice"):
        sit(data, snapshot_of(protocol), "p2")
    assert "would be refused" in sit(data, snapshot_of(protocol), "try", "pilot").notes[0]
    assert "Delete this file" in cli("freeze", protocol, "--amend=more", "--data", data).err
    record.unlink()
    assert cli("freeze", protocol, "--amend=more", "--data", data).code == 0
    assert not sit(data, snapshot_of(protocol), "p2").notes
    assert [entry.reason for entry in DataFolder.open(data).registration()] == ["", "more"]


def test_an_amendment_after_the_last_session_reaches_the_report(protocol, tmp_path, cli):
    data = tmp_path / "data"
    sit(data, snapshot_of(protocol), "p1")
    edit(protocol, "analysis:\n  - {kind: accuracy, part: modes, by: [sf]}\n", "")
    cli("freeze", protocol, "--amend", "second thoughts", "--data", data)
    assert DataFolder.open(data).current("real").load().definition.analysis == []
    assert cli("analyze", data, "--out", tmp_path / "out").code == 0
    assert "second thoughts" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_amended_versions_merge_without_a_clash(protocol, tmp_path, cli):
    sit(tmp_path / "a", snapshot_of(protocol), "p1")
    edit(protocol, "slots: 4", "slots: 6")
    cli("freeze", protocol, "--amend", "more people")
    sit(tmp_path / "b", snapshot_of(protocol), "p2")
    assert cli("merge", tmp_path / "b", "--into", tmp_path / "a").code == 0
    assert DataFolder.open(tmp_path / "a").current("real").load().slots == 6


def test_only_a_frozen_protocol_can_be_amended(tmp_path, cli):
    assert "has not been frozen" in cli("freeze", study(tmp_path).protocol.path, "--amend=x").err


def test_a_shipped_study_is_frozen_into_the_current_folder(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("freeze", "locomotion-mode").code == 0
    assert (tmp_path / "locomotion-mode.freeze.jsonl").exists()
