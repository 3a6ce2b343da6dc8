"""One session that cannot be read holds up no command for the others."""

import io
import os
import shutil
import zipfile

import pytest

from camstudy.participants.journals import journal
from camstudy.participants.storage import sessions
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.upkeep.backup import backup
from support.lab import sit, states, study
from support.online_records import Record

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def small(tmp_path):
    return study(tmp_path, "exclusion: [{rule: too_fast, rt_s: 0.01, max_share: 0.5}]\n")


@pytest.fixture
def data(tmp_path, small):
    sit(tmp_path / "data", small, "p1")
    sit(tmp_path / "data", small, "p2")
    return tmp_path / "data"


def test_an_oversized_journal_is_left_out_and_named(data, small, tmp_path, cli, monkeypatch):
    bad = Record(data, small, "flood").consent(3)
    earlier = shutil.copytree(data, tmp_path / "earlier")
    for module in (journal, sessions):
        monkeypatch.setattr(module, "LIMIT_MB", 1)
    for _ in range(11):
        bad.add("browser_error", text="x" * 100_000)
    for command in [
        ("status", data, "--pay", tmp_path / "pay.csv"),
        ("analyze", data, "--out", tmp_path / "report"),
        ("export", data, "--out", tmp_path / "export"),
        ("merge", data, "--into", tmp_path / "copy"),
        ("merge", earlier, "--into", data),
    ]:
        done = cli(*command)
        assert done.code == 0 and f"{bad.code}: the journal is larger than the limit" in done.err
    assert "the limit of 1 MB" in (tmp_path / "report/report.html").read_text("utf-8")
    assert f"flood,{bad.code},unfinished" in (tmp_path / "pay.csv").read_text()
    assert set(states(tmp_path / "copy")) == {"p1", "p2"}
    archive = zipfile.ZipFile(io.BytesIO(b"".join(backup(DataFolder.open(data)))))
    assert archive.read(f"small/sessions/real/{bad.code}/journal.jsonl") == bad.journal.read_bytes()
    assert cli("exclude", data, "--rules").code == 0
    assert "cannot be counted" in cli("exclude", data, "flood", "--undo").err
    assert sit(data, small, "p3").slot == 3
    assert cli("withdraw", data, "flood", "--yes").code == 0
    assert not cli("status", data).err


def garble(path):
    path.write_bytes(path.read_bytes().replace(b'"event":"design"', b"garbage"))


def make_a_folder(path):
    path.unlink()
    path.mkdir()


def claim_a_later_format(path):
    path.write_bytes(path.read_bytes().replace(b'"format":1', b'"format":7'))


@pytest.mark.parametrize("harm", [garble, make_a_folder, claim_a_later_format])
def test_a_damaged_journal_stops_only_results_that_would_lack_it(data, small, tmp_path, cli, harm):
    bad = Record(data, small, "harmed").consent(3).add("finished")
    Record(data, small, "sound").consent(4)
    harm(bad.journal)
    status = cli("status", data, "--pay", tmp_path / "pay.csv")
    assert "2 finished" in status.out and "1 damaged" in status.out and bad.code in status.err
    paid = (tmp_path / "pay.csv").read_text()
    assert "sound," in paid and "harmed," in paid and "the record is damaged" in paid
    merged = cli("merge", data, "--into", tmp_path / "copy")
    assert merged.code == 1 and "Added 3" in merged.out and bad.code in merged.err
    assert cli("exclude", data, "--rules").code == 0
    assert cli("withdraw", data, "p2", "--yes").code == 0
    assert "camstudy exclude" in cli("analyze", data, "--out", tmp_path / "report").err
    assert cli("exclude", data, "harmed", "--reason", "damaged").code == 0
    assert cli("analyze", data, "--out", tmp_path / "report").code == 0
    assert cli("export", data, "--out", tmp_path / "export").code == 0


def test_a_damaged_marker_is_still_a_withdrawal(data, tmp_path, cli):
    cli("withdraw", data, "p2", "--yes")
    (data / "sessions/real/p2/withdrawn.json").write_text("{")
    done = cli("analyze", data, "--out", tmp_path / "report")
    assert done.code == 0 and "withdrawn.json" in done.err
    assert states(data)["p2"] == ("withdrawn", None)


def test_a_session_whose_version_is_missing_is_named(data, tmp_path, cli):
    other = study(tmp_path, "seed: 2\n")
    Record(data, other, "lost").consent(3)
    shutil.rmtree(DataFolder.open(data).version(other.hash).folder)
    status = cli("status", data, "--pay", tmp_path / "pay.csv")
    assert "2 of 4 finished" in status.out and "but it is missing" in status.err
    assert "lost," in (tmp_path / "pay.csv").read_text()


def test_root_makes_no_files_in_a_folder_that_another_account_serves(data, cli, monkeypatch):
    (data / "private").mkdir(exist_ok=True)
    (secret := data / "private/secret.txt").touch()
    if os.name == "posix" and not os.geteuid():
        os.chown(secret, 4321, -1)
    monkeypatch.setattr(os, "geteuid", lambda: 0, raising=False)
    done = cli("exclude", data, "p1", "--reason", "late")
    assert (f"sudo -u '#{secret.stat().st_uid}'" in done.err) == (os.name == "posix")
    assert cli("status", data).code == 0
