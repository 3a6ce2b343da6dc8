import io
import shutil

import pytest

from camstudy.core.errors import UserError
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.upkeep.outputs import note_output
from support.lab import contents, holding, sit, states, study


@pytest.fixture
def data(tmp_path):
    for name in ("p1", "p2"):
        sit(tmp_path / "data", study(tmp_path), name)
    return tmp_path / "data"


@pytest.mark.parametrize(
    ("typed", "erased"), [("", False), ("\n", False), ("n\n", False), ("y\n", True)]
)
def test_it_asks_first(data, cli, monkeypatch, typed, erased):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    result = cli("withdraw", data, "p1")
    assert "cannot be undone" in result.err
    assert (result.code == 0) == erased == (not holding(data, "words of p1"))


def test_only_a_marker_is_left(data, cli, tmp_path):
    place, other = data / "sessions/real/p1", contents(data / "sessions/real/p2")
    cli("exclude", data, "p1", "--reason", "has migraines")
    (place / "journal.torn-9.txt").write_text("words of p1")
    shutil.copytree(place, place.with_name("p1 - Copy"))
    with (place / "journal.jsonl").open("a") as journal:
        journal.write("damage\n")
    assert cli("withdraw", data, "p1", "--yes").code == 0
    assert list(contents(place)) == ["withdrawn.json"]
    assert not holding(data, "words of p1") and not holding(data, "migraines")
    assert contents(data / "sessions/real/p2") == other
    assert states(data)["p1"] == ("withdrawn", None)
    assert sit(data, study(tmp_path), "p3").slot == 1
    with pytest.raises(UserError, match="has withdrawn"):
        sit(data, study(tmp_path), "p1")


def test_an_interrupted_withdrawal_already_counts_and_is_finished_by_repeating_it(
    data, cli, monkeypatch
):
    with monkeypatch.context() as patched:
        patched.setattr("camstudy.participants.upkeep.withdrawal.remove", lambda path: None)
        cli("withdraw", data, "p1", "--yes")
    assert DataFolder.open(data).session("p1").events() == []
    assert "withdraw" in cli("status", data).err
    assert cli("withdraw", data, "p1").code == 0
    assert not holding(data, "words of p1")


def test_it_names_the_outputs_that_hold_the_person_and_no_others(data, cli, tmp_path):
    folder = DataFolder.open(data)
    both = folder.sessions()
    for name, sessions in [("with", both), ("without", both[1:]), ("remade", both), ("remade", [])]:
        note_output(folder, "report", tmp_path / name, sessions)
    shown = cli("withdraw", data, "p1", "--yes").out
    assert f"report {tmp_path / 'with'} (made" in shown
    assert "without" not in shown and "remade" not in shown
