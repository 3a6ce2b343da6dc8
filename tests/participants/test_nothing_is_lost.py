"""Only `withdraw` deletes or replaces bytes that are not provably redundant."""

import os
import random
import shutil
from contextlib import suppress

import pytest

from camstudy.core.errors import UserError
from camstudy.participants.counting.exclusion import exclude
from camstudy.participants.counting.irregularities import irregularities
from camstudy.participants.journals.strays import uid_in
from camstudy.participants.recording.reserve import SIZES_MB
from camstudy.participants.storage.folder import DataFolder, unreadable
from camstudy.participants.upkeep.merging import merge
from camstudy.participants.upkeep.withdrawal import withdraw
from camstudy.study.publishing.export import export
from support import damage
from support.lab import contents, holding, study

IDS = ("p1", "p2", "P01", "old")
SEEDS, STEPS = 20, 30


def records(folder):
    """Each file's bytes, by its name, apart from the working files."""
    return {n: data for n, data in contents(folder).items() if not n.startswith(".working")}


def pieces(files):
    """Each line of the text files, and the whole of the others, with the file that has it."""
    return {
        piece: name
        for name, data in files.items()
        for piece in ([data] if name.endswith(".parquet") else data.splitlines())
    }


def owners(folder):
    """The session that each session folder is of, at any depth."""
    return {file.parent: uid for file in folder.rglob("*.json*") if (uid := uid_in(file))}


def withdrawn(folder):
    return {uid_in(marker) for marker in folder.rglob("withdrawn.json")}


def do_harm(rng, folder):
    """Damage a folder in one way. Returns a path that the commands must then name, if any."""
    journals = sorted(folder.glob("sessions/real/*/journal.jsonl"))
    if not journals:
        return None
    session = rng.choice(journals).parent
    frames = sorted(session.glob("frames/*"))
    copy = rng.choice(
        [
            session.with_name(f"{session.name} (conflicted copy)"),
            folder / "sessions/real/old" / session.name,
            folder / "sessions/spare" / session.name,
        ]
    )
    harm = rng.choice(["conflict", "cut", "line", "frames", "tear", "copy", "note", "crlf", "nest"])
    if harm == "conflict":
        damage.conflict(session)
        return session / damage.CONFLICTED
    if harm == "copy" and session not in copy.parents and not copy.exists():
        shutil.copytree(session, copy)
        return copy if copy.parent == session.parent else copy.parent
    if harm == "note":
        (session / "notes.txt").write_text(f"note {rng.random()}")
        return session
    if harm == "cut":
        damage.cut(session, rng.randrange(8))
    elif harm == "line":
        damage.spoil_line(session)
    elif harm == "frames" and frames:
        damage.spoil(rng.choice(frames))
    elif harm == "tear":
        with (session / "journal.jsonl").open("a") as journal:
            journal.write(f'{{"event":"trial","torn":{rng.random()}')
    elif harm == "crlf":
        damage.to_crlf(folder)
    elif harm == "nest":
        with suppress(UserError):
            merge([folder], folder / "backup")
    return None


def command(rng, name, snapshot, folder, other):
    participant = rng.choice(IDS)
    if name in ("run", "resume"):
        damage.record(folder, snapshot, participant, rng.choice([0, 2, None]), name == "resume")
    elif name == "merge":
        rename = {participant: f"new{rng.randrange(99)}" for participant in IDS}
        merge([other], folder, rename=rename if rng.random() < 0.7 else {})
    elif name == "exclude":
        exclude(DataFolder.open(folder), participant, f"reason {rng.random()}")
    elif name == "export":
        out = rng.choice([folder.with_name("shared"), folder / "sessions/real" / participant])
        export(DataFolder.open(folder), out, "real", False, print)
    else:
        uid = DataFolder.open(folder).session(participant).uid
        doubts = withdraw(DataFolder.open(folder), participant).doubts
        assert not uid or not holding(folder, f"words of {uid}") or doubts


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_sequence_of_commands_and_damage_loses_a_record(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(os, "fsync", lambda handle: None)
    for use in SIZES_MB:
        monkeypatch.setitem(SIZES_MB, use, 0)
    rng, snapshot = random.Random(seed), study(tmp_path, slots=20)
    folders = [tmp_path / "lab", tmp_path / "office"]
    for folder in folders:
        DataFolder.create(folder, "small")
    damage.record(folders[0], snapshot, "p1", 2)
    names = [*["run"] * 4, *["resume"] * 2, *["merge"] * 6, *["harm"] * 5, "exclude", "withdraw"]
    for name in [*rng.choices(names, k=STEPS), "export"]:
        folder, other = rng.sample(folders, 2)
        if name == "harm":
            if path := do_harm(rng, folder):
                data = DataFolder.open(folder)
                said = [*irregularities(data, data.scan()), *map(str, unreadable(data.scan()))]
                assert str(path) in "\n".join(said) or not path.stat().st_size
            continue
        before, untouched, owned = records(folder), records(other), owners(folder)
        with suppress(UserError):
            command(rng, name, snapshot, folder, other)
        assert records(other) == untouched
        after = pieces(records(folder))
        lost = {file for piece, file in pieces(before).items() if piece not in after}
        if name in ("withdraw", "merge"):
            gone = withdrawn(folder)
            erased = [place for place, uid in owned.items() if uid in gone]
            erased += [m.parent for m in folder.rglob("withdrawn.json") if name == "withdraw"]
            lost = {file for file in lost if not any(p in (folder / file).parents for p in erased)}
        assert not lost, name
