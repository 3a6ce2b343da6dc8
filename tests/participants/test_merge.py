import os
import shutil
from itertools import count, permutations

import pytest

from camstudy.participants.storage import folder
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.upkeep import merging
from camstudy.participants.upkeep.merging import merge
from support.lab import DISPLAY, contents, holding, sit, states, study

STATIONS = "stations: [north, south]\n"


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return study(tmp_path, STATIONS, slots=8)


@pytest.fixture
def north(tmp_path, small):
    sit(tmp_path / "north", small, "n1", station="north")
    return tmp_path / "north"


@pytest.fixture
def south(tmp_path):
    return tmp_path / "south"


@pytest.fixture
def both(tmp_path):
    return tmp_path / "both"


def test_merging_copies_everything_once_and_only_reads_the_sources(small, north, south, both, cli):
    sit(south, small, "s1", station="south", display=DISPLAY | {"refresh_hz": 60.02})
    before = contents(north), contents(south)
    assert "Added 2: n1, s1" in cli("merge", north, south, "--into", both).out
    merged = contents(both)
    assert "Already there: 2" in cli("merge", south, north, both, "--into", both).out
    assert (contents(north), contents(south), contents(both)) == (*before, merged)
    assert contents(both / "sessions") == contents(north / "sessions") | contents(
        south / "sessions"
    )
    assert "station.json" not in merged


def test_old_and_new_copies_give_the_same_folder_in_any_order(small, north, tmp_path, cli):
    sit(north, small, "n2", count=1, end="escape")
    sit(north, small, "n3")
    cli("exclude", north, "n1", "--reason", "a mistake")
    old = shutil.copytree(north, tmp_path / "old")
    sit(north, small, "n2", resume=True)
    cli("exclude", north, "n1", "--undo")
    office = shutil.copytree(old, tmp_path / "office")
    cli("withdraw", office, "n3", "--yes")
    results = []
    for n, sources in enumerate(permutations([north, old, office])):
        for source in sources:
            merge([source], tmp_path / f"into{n}")
        results.append(contents(tmp_path / f"into{n}"))
    assert all(result == results[0] for result in results)
    assert [state for state, _ in states(tmp_path / "into0").values()] == [
        *["finished"] * 2,
        "withdrawn",
    ]
    assert not holding(tmp_path / "into0", "words of n3")
    assert f"camstudy withdraw {old} n3" in cli("merge", old, "--into", office).err
    assert "Withdrawn 1: n3" in cli("merge", office, "--into", north).out
    assert not holding(north, "words of n3")


def test_a_merge_cut_off_at_any_step_is_sound_and_is_finished_by_repeating_it(
    small, north, south, tmp_path, cli, monkeypatch
):
    monkeypatch.setattr(os, "fsync", lambda handle: None)
    sit(north, small, "n2", count=1, end="escape")
    old = shutil.copytree(north, tmp_path / "old")
    sit(north, small, "n2", resume=True)
    cli("withdraw", north, "n1", "--yes")
    sit(south, small, "s1", station="south")
    merge([north, south], whole := shutil.copytree(old, tmp_path / "whole"))
    for steps in count():
        into, left = shutil.copytree(old, tmp_path / f"cut{steps}"), iter(range(steps))
        with monkeypatch.context() as patched:
            patched.setattr(os, "fsync", lambda handle, left=left: next(left))
            try:
                merge([north, south], into)
                break
            except StopIteration:
                pass
        for session in DataFolder.open(into).sessions():
            named = [p["frames"] for e in session.events() for p in e.get("presentations", ())]
            assert all((session.path / name).exists() for name in named)
        merge([north, south], into)
        assert contents(into) == contents(whole)
    assert steps > (15 if os.name == "posix" else 6)  # Windows syncs files, but not folders.


@pytest.mark.parametrize("name", ["n1", "N01"])
def test_two_people_with_one_id_are_reported_and_can_both_be_kept(small, north, south, cli, name):
    sit(south, small, name, station="south", note="from the south")
    sit(south, small, "s2")
    before = contents(north)
    refused = cli("merge", south, "--into", north)
    assert refused.code == 1 and f"--rename {name}=NEW" in refused.err
    assert contents(north) == before
    assert "Added 1: s2" in cli("merge", south, "--into", north, "--skip", name).out
    assert "Added 1: s1" in cli("merge", south, "--into", north, "--rename", f"{name}=s1").out
    assert cli("merge", south, "--into", north).code == 0
    cli("withdraw", south, name, "--yes")
    cli("merge", south, "--into", north)
    assert holding(north, "words of n1") and not holding(north, "from the south")


@pytest.mark.parametrize("withdrawn", [False, True])
@pytest.mark.parametrize("again", [(), ("--rename", "n1=n1b")])
def test_a_rename_travels_back_to_the_station(small, north, south, both, cli, again, withdrawn):
    sit(south, small, "n1", station="south", note="from the south")
    merged = cli("merge", north, south, "--into", both, "--rename", "n1=n1b")
    assert f"n1 in {south} is n1b here" in merged.err
    if withdrawn:
        cli("withdraw", both, "n1b", "--yes")
    assert "Renamed 1: n1 to n1b" in cli("merge", both, "--into", south, *again).out
    assert contents(south / "sessions") == contents(both / "sessions")
    assert bool(holding(south, "from the south")) != withdrawn
    assert not cli("merge", south, "--into", both).err


def test_a_session_that_went_on_in_two_places_is_reported(small, north, south, cli):
    sit(north, small, "n2", count=1, end="escape")
    shutil.copytree(north, south)
    for data in (north, south):
        sit(data, small, "n2", resume=True)
    assert "went on differently" in cli("merge", south, "--into", north).err


def test_a_damaged_session_is_not_spread(north, both, cli):
    with (north / "sessions/real/n1/journal.jsonl").open("a") as journal:
        journal.write("damage\n")
    assert "this line is damaged" in cli("merge", north, "--into", both).err
    assert not states(both)


def test_different_protocols_and_displays_are_pooled_only_on_request(north, south, tmp_path, cli):
    other = study(tmp_path, STATIONS + "seed: 2\n", slots=8)
    sit(south, other, "s1", station="south", display=DISPLAY | {"refresh_hz": 143.9})
    refused = cli("merge", south, "--into", north).err
    assert other.hash[:12] in refused and "144 Hz: s1" in refused and "60 Hz: n1" in refused
    assert cli("merge", south, "--into", north, "--accept", "displays").code == 1
    assert cli("merge", south, "--into", north, "--accept=displays", "--accept=protocols").code == 0
    assert cli("merge", south, "--into", north).code == 0
    assert len(DataFolder.open(north).versions()) == 2


def test_a_slot_given_twice_is_warned_of(small, north, south, cli):
    sit(south, small, "x1", station="north")
    assert "slot 1 is held by n1 and x1" in cli("merge", south, "--into", north).err


@pytest.mark.parametrize("pattern", ["n1", "*"])
def test_a_withdrawal_is_merged_even_if_its_id_is_skipped(small, north, both, cli, pattern):
    cli("merge", north, "--into", both)
    cli("withdraw", north, "n1", "--yes")
    assert "Withdrawn 1: n1" in cli("merge", north, "--into", both, "--skip", pattern).out
    assert states(both) == {"n1": ("withdrawn", None)} and not holding(both, "words of n1")


@pytest.mark.parametrize("step", ["read_session", "bring_up_to_date", "erase_everywhere"])
def test_the_folder_is_not_locked_during_slow_work(small, north, both, cli, monkeypatch, step):
    sit(north, small, "n2", count=1, end="escape")
    cli("merge", north, "--into", both)
    sit(north, small, "n2", resume=True)
    sit(north, small, "n3")
    cli("withdraw", north, "n1", "--yes")
    module = folder if step == "read_session" else merging
    original, calls = getattr(module, step), []

    def working(*arguments):
        with DataFolder.open(both).locked():
            calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(folder, "_LOCK_WAIT_S", 0)
    monkeypatch.setattr(module, step, working)
    outcome = merge([north], both)
    assert calls and (outcome.erased, outcome.updated, outcome.added) == (["n1"], ["n2"], ["n3"])


def test_a_session_that_goes_on_during_a_merge_is_not_overwritten(small, north, south, monkeypatch):
    sit(north, small, "n2", count=1, end="escape")
    shutil.copytree(north, south)
    sit(south, small, "n2", resume=True)
    carry_out = merging._carry_out

    def meanwhile(*arguments):
        sit(north, small, "n2", resume=True, count=1, end="escape")
        return carry_out(*arguments)

    monkeypatch.setattr(merging, "_carry_out", meanwhile)
    assert "went on differently" in merge([south], north).left_behind[0].message
    assert DataFolder.open(north).session("n2").quality.trials == 2
