"""A study from its freeze to its export, with all that goes wrong on the way."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter

from camstudy.participants.storage.folder import DataFolder
from support import ROOT
from support.lab import contents, holding
from support.sitters import take_part

PROTOCOL = """\
format: 1
name: whole
seed: 7
slots: 24
stations: [north, south]
groups: {arm: [seated, standing]}
flow:
  - consent: Will you take part?
  - part: modes
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode, speed_factor: $sf}
    until: {time_s: 0.1}
    factors:
      sf: {levels: [1, 2, 3], blocked: williams}
      mode: [walk, run]
    order: shuffled
    ask: {prompt: "How?", options: [walk, run], correct: $mode}
    simulate: {accuracy: 0.7}
  - questionnaire: closing
    items: [{id: note, type: text, prompt: Anything else?}]
analysis:
  - {kind: pairwise, part: modes, value: rt_s, within: sf}
  - {kind: accuracy, part: modes, by: [arm, mode]}
"""
KILLED = "import sys, support.sitters as s; s.take_part(*sys.argv[1:], killed_in_trial=3)"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_two_stations_fill_24_slots_in_balance_and_the_export_gives_the_same_statistics(
    tmp_path, cli
):
    north, south, office = (tmp_path / name for name in ("north", "south", "office"))
    (protocol := tmp_path / "whole.yaml").write_text(PROTOCOL)
    assert cli("freeze", protocol).code == 0

    assert take_part(protocol, north, "n00", "north", consents=False) == "refused"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    command = [sys.executable, "-c", KILLED, protocol, north, "n01"]
    assert subprocess.run(command, env=environment, check=False).returncode != 0
    assert re.search(r"n01 +1 +north +unfinished .* 2 of 6", cli("status", north).out)
    assert take_part(protocol, north, "n01", resume=True) == "finished"
    for n in range(1, 13):
        assert n == 1 or take_part(protocol, north, f"n{n:02}") == "finished"
        assert take_part(protocol, south, f"s{n:02}", "south") == "finished"
    backup = shutil.copytree(south, tmp_path / "backup")
    leaver = DataFolder.open(south).session("s05")
    traces = [repr(e["result"]["rt_s"]) for e in leaver.events() if e["event"] == "trial"]
    traces.append("said by s05")
    assert all(holding(backup, trace) for trace in traces)

    # The decisions are taken at the office, and go back to the stations.
    assert cli("merge", north, south, "--into", office).code == 0
    assert cli("export", office, "--out", tmp_path / "shared").code == 0
    assert cli("exclude", office, "n03", "--reason", "answered the phone").code == 0
    assert f"export {tmp_path / 'shared'}" in cli("withdraw", office, "s05", "--yes").out
    for station, replacement in ((north, "n13"), (south, "s13")):
        assert cli("merge", office, "--into", station).code == 0
        assert take_part(protocol, station, replacement) == "finished"
    assert cli("merge", north, south, "--into", office).code == 0
    assert "still holds the data of s05" in cli("merge", backup, "--into", office).err
    assert "24 of 24 finished, 0 held by unfinished sessions, 0 free" in cli("status", office).out

    assert cli("analyze", office, "--out", tmp_path / "results").code == 0
    trials = rows_of(tmp_path / "results/trials.csv")
    people = {row["participant"]: row for row in trials}
    assert set(people) == {f"{s}{n:02}" for s in "ns" for n in range(1, 14)} - {"n03", "s05"}
    assert sorted(int(row["slot"]) for row in people.values()) == list(range(1, 25))
    assert int(people["s13"]["slot"]) == leaver.slot
    seen = Counter((row["participant"], row["sf"], row["mode"]) for row in trials)
    assert len(seen) == len(trials) == 24 * 6
    assert [(r["participant"], r["trial"]) for r in trials if r["attempt"] != "1"] == [("n01", "3")]
    designs = {
        (row["station"], row["arm"], *(r["sf"] for r in trials if r["participant"] == name))
        for name, row in people.items()
    }
    assert len(designs) == 24, "each of the six orders, in each group, at each station"

    assert cli("export", office, "--out", tmp_path / "shared", "--free-text").code == 0
    for folder in (north, south, office, tmp_path / "results", tmp_path / "shared"):
        assert not [trace for trace in traces if holding(folder, trace)]
    for folder in (north, south, office):
        assert list(contents(folder / "sessions/real/s05")) == ["withdrawn.json"]

    pairs = map(json.loads, (office / "private/export-ids.jsonl").read_bytes().splitlines())
    real_ids = {pair["exported_as"]: pair["participant"] for pair in pairs}
    for private in (north, south, office, backup):
        shutil.rmtree(private)
    protocol.unlink()
    assert cli("analyze", tmp_path / "shared", "--out", tmp_path / "again").code == 0
    again = (tmp_path / "again/tables").glob("0*.csv")
    tables = {path.name: path.read_text(encoding="utf-8") for path in again}
    assert len(tables) >= 2
    for name, text in tables.items():
        renamed = re.sub("|".join(real_ids), lambda found: real_ids[found[0]], text)
        assert renamed == (tmp_path / "results/tables" / name).read_text(encoding="utf-8")
