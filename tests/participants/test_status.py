import re
import subprocess
import sys

from support.lab import contents, sit, study


def test_the_roster_shows_states_quality_and_the_orders_still_needed(tmp_path, cli):
    small, data = study(tmp_path, "stations: [north, south]\n", slots=8), tmp_path / "data"
    sit(data, small, "done", station="north", late=1)
    sit(data, small, "half", count=2, end="escape")
    sit(data, small, "ill", count=1, end="sickness")
    sit(data, small, "no", end="refused")
    sit(data, small, "try", "pilot")
    before = contents(data)
    shown = cli("status", data).out
    assert contents(data) == before
    for line in [
        r"done +1 +north +finished .* 4 +0 +10.00%",
        r"half +4 +north +unfinished .* 2 of 4 .* stopped for now",
        r"ill +5 +north +ended .* felt sick",
        r"no +north +refused",
        r"Pilot sessions .*: 1 finished",
        r"Slots: 1 of 8 finished, 1 held by unfinished sessions, 6 free",
        r"2 +2, 6 +south +modes.sf: 2, 1",
        r"This is station north: slot 5 is next",
        r"Display 1920×1080, 60 Hz: 2 sessions",
    ]:
        assert re.search(f"^{line}", shown, re.MULTILINE), line


def test_the_roster_is_the_same_whatever_people_answered(tmp_path, cli):
    shown = []
    for right in (True, False):
        sit(tmp_path / str(right), study(tmp_path), "p1", right=right, rt_s=1 + right)
        shown.append(re.sub(r"[-\d]{10} \d\d:\d\d", "", cli("status", tmp_path / str(right)).out))
    assert shown[0] == shown[1]


def test_the_wrong_folder_gets_a_hint(tmp_path, cli):
    sit(tmp_path / "data", study(tmp_path), "p1")
    for wrong in (tmp_path, tmp_path / "data/sessions"):
        assert f"Did you mean {tmp_path / 'data'}?" in cli("status", wrong).err


def test_status_loads_no_heavy_library(tmp_path):
    sit(tmp_path / "data", study(tmp_path), "p1")
    command = [sys.executable, "-X", "importtime", "-m", "camstudy", "status", tmp_path / "data"]
    loaded = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    assert "camstudy.participants.storage.folder" in loaded
    assert not re.search(r"\| +(numpy|pandas|pyarrow|scipy|psychopy)$", loaded, re.MULTILINE)


def test_a_change_that_deals_the_orders_anew_is_warned_of(tmp_path, cli):
    small, data = study(tmp_path), tmp_path / "data"
    sit(data, small, "p1")
    sit(data, small, "p2")
    sit(data, study(tmp_path, "seed: 7\n", slots=6), "p3")
    assert not cli("status", data).err
    regrouped = study(tmp_path, "groups: {arm: [a, b]}\n")
    assert "orders of `p2`, `p3`, which tips" in sit(data, regrouped, "p4").notes[-1]
    assert "orders of `p2`, `p3`, which tips" in cli("status", data).err
