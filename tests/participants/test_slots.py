import subprocess
import sys
from collections import Counter

import pytest

from camstudy.core.errors import UserError
from camstudy.participants.counting.slots import owners
from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import orders
from support.lab import sit, states, study

TAKER = """
import sys
from pathlib import Path
from camstudy.participants.recording.recorder import open_session
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.snapshot import take_snapshot
snapshot = take_snapshot(load_protocol(sys.argv[1]), {})
for n in range(5):
    with open_session(Path(sys.argv[2]), snapshot, f"{sys.argv[3]}{n}", "real") as recorder:
        print("ready", flush=True)
        input()
        print(recorder.take_slot(), flush=True)
"""


def test_processes_that_ask_at_the_same_moment_get_different_slots(tmp_path):
    path = study(tmp_path, slots=20).protocol.path
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    command = [sys.executable, "-c", TAKER, path, tmp_path / "data"]
    takers = [subprocess.Popen([*command, name], **pipes) for name in "abcd"]
    taken = []
    for _ in range(5):
        assert [taker.stdout.readline() for taker in takers] == ["ready\n"] * 4
        for taker in takers:
            taker.stdin.write("\n")
        taken += [int(taker.stdout.readline()) for taker in takers]
    for taker in takers:
        taker.communicate()
    assert sorted(taken) == list(range(1, 21))


@pytest.mark.parametrize(
    ("end", "inherited"),
    [("refused", 1), ("stop_key", 1), ("sickness", 1), ("escape", 2), (None, 2), ("finished", 2)],
)
def test_a_slot_is_free_at_once_only_if_its_holder_will_not_be_back(tmp_path, end, inherited):
    small = study(tmp_path)
    sit(tmp_path / "data", small, "first", count=1, end=end)
    assert sit(tmp_path / "data", small, "second").slot == inherited


def test_a_stop_key_pressed_by_accident_can_be_resumed_while_the_slot_is_free(tmp_path):
    small, data = study(tmp_path), tmp_path / "data"
    sit(data, small, "a", count=1, end="stop_key")
    sit(data, small, "a", count=1, end=None, resume=True)
    assert states(data) == {"a": ("unfinished", 1)}
    sit(data, small, "a", count=1, end="stop_key", resume=True)
    sit(data, small, "b")
    with pytest.raises(UserError, match="slot 1 has since gone to `b`"):
        sit(data, small, "a", resume=True)


def test_when_slots_run_out_nobody_begins_and_the_unfinished_are_named(tmp_path, cli):
    small, data = study(tmp_path, slots=2), tmp_path / "data"
    sit(data, small, "gone", count=1, end="escape")
    sit(data, small, "b")
    with pytest.raises(UserError, match=r"(?s)every slot .* is taken.*Unfinished: gone"):
        sit(data, small, "c")
    assert "c" not in states(data)
    cli("exclude", data, "gone", "--reason", "did not come back")
    assert sit(data, small, "c").slot == 1


def test_pilots_and_simulations_take_no_real_slot(tmp_path):
    small, data = study(tmp_path, slots=1), tmp_path / "data"
    sit(data, small, "sim", "simulated", slot=1)
    assert DataFolder.open(data).main_kind() == "simulated"
    assert [sit(data, small, name, "pilot").slot for name in "ab"] == [1, 2]
    sit(data, small, "no", end="refused")
    assert DataFolder.open(data).main_kind() == "pilot"
    assert sit(data, small, "real").slot == 1
    assert DataFolder.open(data).main_kind() == "real"


def design(tmp_path, slots, stations, levels, groups):
    (tmp_path / "p.yaml").write_text(
        f"format: 1\nname: p\nslots: {slots}\nstations: {list('nsewxy'[:stations])}\n"
        + (f"groups: {{arm: {list(range(groups))}}}\n" if groups > 1 else "")
        + "flow:\n- {part: a, task: rate, scene: museum, "
        + f"factors: {{f: {{levels: {list(range(levels))}, blocked: williams}}}}}}\n"
    )
    return load_protocol(tmp_path / "p.yaml")


@pytest.mark.parametrize("stations", [2, 3, 4, 6])
@pytest.mark.parametrize("levels", [2, 3, 4])
@pytest.mark.parametrize("groups", [1, 2, 3])
def test_every_order_and_group_is_spread_evenly_over_the_stations(
    tmp_path, stations, levels, groups
):
    cycle = groups * (6 if levels == 3 else levels)
    protocol = design(tmp_path, cycle * stations * 2, stations, levels, groups)
    cells = Counter((s, *orders(protocol, slot).values()) for slot, s in owners(protocol).items())
    assert len(cells) == cycle * stations
    # With four or more stations the dealing can miss the fair share by one.
    assert set(cells.values()) <= ({2} if stations <= 3 else {1, 2, 3})


def test_within_one_cycle_no_station_has_a_group_or_an_order_to_itself(tmp_path):
    protocol = design(tmp_path, 12, 2, 3, 2)
    seen = Counter(
        (station, *order)
        for slot, station in owners(protocol).items()
        for order in orders(protocol, slot).items()
    )
    assert sorted(seen.values()) == [1] * 12 + [3] * 4


def test_the_stations_slots_are_pinned_and_more_slots_move_none(tmp_path):
    pinned = "nsnsnssnsnsnnsnsnssnsnsn"
    for slots in (5, 24):
        assert "".join(owners(design(tmp_path, slots, 2, 3, 1)).values()) == pinned[:slots]


def test_a_folder_remembers_its_station(tmp_path):
    small, data = study(tmp_path, "stations: [north, south]\n"), tmp_path / "data"
    for station, why in [(None, "Add --station"), ("suoth", "Did you mean `south`")]:
        with pytest.raises(UserError, match=why):
            sit(data, small, "a", station=station)
    assert (sit(data, small, "a", station="south").slot, sit(data, small, "b").slot) == (2, 3)
    with pytest.raises(UserError, match="belongs to station `south`"):
        sit(data, small, "c", station="north")
    with pytest.raises(UserError, match="every slot of station `south` is taken"):
        sit(data, small, "c")


def test_a_station_that_the_protocol_does_not_share_slots_with_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"stations: \[north"):
        sit(tmp_path / "data", study(tmp_path), "a", station="north")
