"""Data folders after sync services, git and people have been at them."""

import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from camstudy.core import files
from camstudy.core.errors import UserError
from camstudy.participants.recording.freezing import freeze
from camstudy.participants.storage.folder import DataFolder
from support import ROOT
from support.damage import CONFLICTED, conflict, cut, record, spoil, spoil_line, to_crlf
from support.lab import contents, holding, sit, snapshot_of, states, study

KEPT = ROOT / "tests/data/format-1"


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda handle: None)
    return study(tmp_path / "study")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def p1(data, small):
    return record(data, small, "p1")


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(KEPT, tmp_path / "released")


@pytest.fixture
def said(cli, tmp_path):
    """What `status`, `merge`, `export` and the reader behind `analyze` each say of a folder."""
    from camstudy.analysis.report.job import ReportJob

    def run(folder):
        try:
            analyzed = "\n".join(ReportJob(DataFolder.open(folder)).remarks())
        except UserError as error:
            analyzed = str(error)
        return [
            analyzed,
            cli("status", folder).err,
            cli("merge", folder, "--into", tmp_path / "said-copy").err,
            cli("export", folder, "--out", tmp_path / "said-export").err,
        ]

    return run


@pytest.mark.parametrize("harm", [conflict, cut])
def test_a_session_that_was_synced_in_part_keeps_its_files(data, small, p1, tmp_path, cli, harm):
    harm(p1)
    before = contents(data)
    for resume in (False, True):
        with pytest.raises(UserError, match="already begun"):
            record(data, small, "p1", resume=resume)
    record(tmp_path / "south", small, "p1")
    assert "--rename p1=NEW" in cli("merge", tmp_path / "south", "--into", data).err
    assert contents(data) == before


def test_a_session_of_which_only_the_start_has_arrived_is_moved_aside(data, small, p1):
    cut(p1)
    shutil.rmtree(p1 / "frames")
    start = (p1 / "journal.jsonl").read_bytes()
    record(data, small, "p1")
    assert list(contents(data / "unused").values()) == [start]


def test_a_folder_of_old_sessions_is_not_taken_for_an_unused_id(data, small, p1, tmp_path, cli):
    shutil.copytree(p1, data / "sessions/real/old/p1")
    before = contents(data)
    with pytest.raises(UserError, match="has files in it"):
        record(data, small, "old")
    record(tmp_path / "south", small, "OLD")
    assert "has files in it" in cli("merge", tmp_path / "south", "--into", data).err
    assert contents(data) == before


def test_a_conflicted_copy_is_an_error_whose_way_out_works(released, said, cli):
    conflict(session := released / "sessions/simulated/sim01")
    assert all(f"{CONFLICTED}: this copy goes further" in text for text in said(released))
    assert "1 damaged" in cli("status", released).out
    (session / CONFLICTED).replace(session / "journal.jsonl")
    assert states(released) == states(KEPT)


def test_frames_past_the_end_of_the_journal_are_an_error(released, said, cli):
    cut(released / "sessions/simulated/sim01", 12)
    assert all("frames that the journal does not explain" in text for text in said(released))
    assert "Repaired 1: sim01" in cli("merge", KEPT, "--into", released).out
    assert contents(released / "sessions") == contents(KEPT / "sessions")


def test_frames_left_by_a_kill_are_explained(data, p1, cli):
    cut(p1, -2)
    assert not cli("status", data).err


def test_an_exclusion_in_a_conflicted_copy_is_not_overlooked(released, cli):
    session = released / "sessions/simulated/sim02"
    (session / "decisions.jsonl").rename(session / "decisions-LAPTOP.jsonl")
    shown = cli("status", released)
    assert shown.code == 1 and "decisions-LAPTOP.jsonl: this copy holds an exclusion" in shown.err


def test_everything_that_is_not_understood_is_named(data, small, p1, said):
    for name in ("sessions/real/old/p1", "sessions/Real copy/p1", "sessions/pilot/.hidden"):
        shutil.copytree(p1, data / name)
    for name in ("sessions/real/notes.txt", "sessions/real/p1/scan.pdf", "sessions/real/.DS_Store"):
        (data / name).write_text("mine")
    shutil.copy(p1 / "journal.jsonl", p1 / "journal-LAPTOP.jsonl")
    (p1 / "frames/00001-1-1.parquet").unlink()
    journal = record(data, small, "p2").rename(p1.with_name("p3")) / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b'"slot":2', b'"slot":9'))
    names = [str(Path("real/old")), "Real copy", ".hidden", "notes.txt", "scan.pdf", "LAPTOP"]
    names += ["00001-1-1.parquet", "is of `p2`, but counts as `p3`", "p3 in slot 9"]
    for text in said(data):
        assert [name for name in names if name not in text] == [] and "DS_Store" not in text


def test_a_new_id_can_be_confirmed(data, p1, cli):
    p1.rename(p1.with_name("p7"))
    assert f"camstudy merge {data} --into {data} --rename p1=p7" in cli("status", data).err
    cli("merge", data, "--into", data, "--rename", "p1=p7")
    assert not cli("status", data).err


def test_a_damaged_frames_file_spares_the_backup_and_is_repaired_from_it(data, small, cli):
    file = record(data, small, "p1", 2) / "frames/00001-1-1.parquet"
    good = file.read_bytes()
    cli("merge", data, "--into", "backup")
    record(data, small, "p1", resume=True)
    spoil(file)
    bad = file.read_bytes()
    assert f"{file}: this frames file is damaged" in cli("merge", data, "--into", "backup").err
    assert Path("backup", file.relative_to(data)).read_bytes() == good
    assert states(Path("backup")) == {"p1": ("finished", 1)}
    assert "Repaired 1: p1" in cli("merge", "backup", "--into", data).out
    assert file.read_bytes() == good and bad in contents(data).values()
    assert not cli("status", data).err


def test_two_readable_files_that_differ_are_both_kept(data, p1, cli):
    cli("merge", data, "--into", "backup")
    before = set(contents(Path("backup")).values())
    shutil.copy(p1 / "frames/00002-1-1.parquet", p1 / "frames/00001-1-1.parquet")
    assert "kept beside it" in cli("merge", data, "--into", "backup").err
    assert before <= set(contents(Path("backup")).values())
    assert "does not explain" in cli("status", "backup").err


@pytest.mark.parametrize("harm", [spoil_line, conflict, lambda p1: cut(p1, 0)])
def test_a_backup_repairs_a_journal(data, p1, cli, harm):
    whole = (p1 / "journal.jsonl").read_bytes()
    cli("merge", data, "--into", "backup")
    harm(p1)
    assert "Repaired 1: p1" in cli("merge", "backup", "--into", data).out
    assert (p1 / "journal.jsonl").read_bytes() == whole and cli("status", data).code == 0


def test_a_backup_repairs_a_stored_protocol(data, small, p1, cli):
    cli("merge", data, "--into", "backup")
    DataFolder.open(data).version(small.hash).path.write_text("my edit")
    assert "the stored protocol.yaml" in cli("merge", "backup", "--into", data).out
    assert cli("status", data).code == 0 and holding(data, "my edit")


def test_a_second_tear_of_one_line_keeps_the_first(data, small):
    journal = record(data, small, "p1", 1) / "journal.jsonl"
    whole = journal.read_bytes()
    for torn in (b'{"first', b'{"second'):
        journal.write_bytes(whole + torn)
        record(data, small, "p1", 0, resume=True)
    assert {b'{"first', b'{"second'} <= set(contents(data).values())


def test_a_released_folder_and_its_export_are_read_with_other_line_ends(released, tmp_path, cli):
    to_crlf(released)
    assert states(released) == states(KEPT) and cli("status", released).code == 0
    assert cli("replay", released, "sim01", "--verify").code == 0
    out = tmp_path / "shared"
    assert cli("export", released, "--out", out).code == 0
    to_crlf(out)
    assert "2 finished" in cli("status", out).out
    version = DataFolder.open(out).current("simulated")
    version.verify()
    version.file("modes.csv").write_bytes(version.file("modes.csv").read_bytes() + b"\r\n")
    with pytest.raises(UserError, match="no longer the one that was run"):
        version.verify()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_leaves_a_new_folder_as_it_is(data, p1, tmp_path):
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Data"], ["clone", ".", "../clone"]):
        subprocess.run([*git, *words], cwd=data, check=True, capture_output=True)
    for part in ("sessions", "protocols"):
        assert contents(tmp_path / "clone" / part) == contents(data / part)


@pytest.mark.parametrize(("frozen", "later"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_changed_line_ends_do_not_break_a_freeze(data, small, frozen, later):
    table = small.protocol.path.with_name("mine.py")
    table.write_bytes(b"# one" + frozen + b"# two" + frozen)
    first = study(table.parent, "plugins: [mine.py]\n")
    freeze(first)
    table.write_bytes(b"# one" + later + b"# two" + later)
    second = snapshot_of(first.protocol.path)
    assert second.hash != first.hash and not freeze(second)[1]
    record(data, second, "p1", 1)
    record(data, second, "p1", resume=True)
    assert DataFolder.open(data).session("p1").protocol == first.hash
    assert DataFolder.open(data).version(first.hash).file("mine.py").read_bytes().endswith(frozen)
    table.write_bytes(b"# one" + later)
    with pytest.raises(UserError, match="changed since the freeze"):
        record(data, snapshot_of(first.protocol.path), "p2")


def test_withdrawal_erases_the_copies_in_the_folder_and_nobody_else(data, small, cli):
    p1, p2 = (sit(data, small, name).path for name in ("p1", "p2"))
    cli("merge", data, "--into", data / "backup")
    for session in (p1, p2):
        shutil.copytree(session, data / "sessions/real/old" / session.name)
    shutil.copytree(p1, p1.with_name("p1 (conflicted copy)"))
    shutil.copy(p1 / "journal.jsonl", data / "sessions/real/loose.txt")
    theirs = {name: content for name, content in contents(data).items() if "p2" in name}
    shown = cli("withdraw", data, "p1", "--yes").out
    assert shown.count("Erased a copy") == 4 and "are erased from" in shown
    assert [name for name in contents(data) if "p1" in name] == [
        "backup/sessions/real/p1/withdrawn.json",
        "sessions/real/p1/withdrawn.json",
    ]
    assert not holding(data, "words of p1") and theirs.items() <= contents(data).items()


def test_withdrawal_names_what_it_cannot_look_into(data, p1, cli):
    shutil.make_archive(str(data / "march"), "zip", p1)
    shutil.copytree(p1 / "frames", data / "p1 frames")
    (data / ".git").mkdir()
    (clip_log := data / "media" / "frames" / f"{'0' * 32}.gz").parent.mkdir(parents=True)
    clip_log.touch()
    shown = cli("withdraw", data, "p1", "--yes").out
    assert "are erased" not in shown and clip_log.name not in shown
    assert all(name in shown for name in ("march.zip", "p1 frames", ".git"))


def test_withdrawal_spares_another_person_with_the_same_id(data, small, p1, tmp_path, cli):
    other = record(tmp_path / "south", small, "p1")
    shutil.copy(other / "journal.jsonl", p1 / CONFLICTED)
    before = contents(data)
    assert "another person's session" in cli("withdraw", data, "p1", "--yes").err
    assert contents(data) == before
    (p1 / CONFLICTED).unlink()
    cut(p1, 0)
    cli("withdraw", tmp_path / "south", "p1", "--yes")
    assert "whether this is the same person" in cli("merge", "south", "--into", data).err
    assert len(list(p1.glob("frames/*"))) == 4


@pytest.mark.parametrize("command", ["export", "analyze"])
@pytest.mark.parametrize("out", ["sessions/real/new", "sessions/out", "protocols/out"])
def test_nothing_is_written_among_the_records(data, p1, cli, command, out):
    before = contents(data)
    assert "among the records" in cli(command, data, "--out", data / out).err
    assert contents(data) == before


def test_a_read_only_folder_is_exported_under_lasting_ids(released, tmp_path, cli, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patched:
        patched.setattr(DataFolder, "_lock", refuse)
        done = cli("export", released, "--out", tmp_path / "first")
    assert done.code == 0 and "will not remember this export" in done.err
    assert contents(released) == contents(KEPT)
    cli("export", released, "--out", tmp_path / "second")
    assert contents(tmp_path / "first/data") == contents(tmp_path / "second/data")


@pytest.fixture
def hold(monkeypatch):
    """Keep a file from being moved or replaced, as Windows does while a program has it open."""
    replace, held = os.replace, {}

    def guarded(source, target):
        for path in (source, target):
            if held.get(path):
                held[path] -= 1
                raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", guarded)
    monkeypatch.setattr(files, "_RETRY_WAITS_S", (0, 0, 0))
    return held


def test_an_open_workbook_leaves_the_earlier_export_whole(data, small, tmp_path, cli, hold):
    for name in ("p1", "p2"):
        sit(data, small, name)
    cli("export", data, "--out", out := tmp_path / "shared")
    before = contents(out)
    cli("withdraw", data, "p1", "--yes")
    hold[out / "data.xlsx"] = 99
    assert f"{out / 'data.xlsx'}: this cannot be replaced" in cli("export", data, "--out", out).err
    assert contents(out) == before
    assert str(out) in cli("withdraw", data, "p1").out
    hold[out / "data.xlsx"] = 2
    assert "Exported 1 participant" in cli("export", data, "--out", out).out


def test_an_open_table_leaves_the_earlier_results_whole(tmp_path, hold):
    from camstudy.analysis.report.output import write_folder

    out, new = tmp_path / "results", {"a.csv": "2", "tables/b.csv": "2", "c.csv": "2"}
    write_folder(out, "analyze", {"a.csv": "1", "tables/b.csv": "1", "gone.csv": "1"})
    hold[out / "tables/b.csv"] = 99
    with pytest.raises(UserError, match=r"b.csv: this cannot be replaced"):
        write_folder(out, "analyze", new)
    assert {n: c for n, c in contents(out).items() if n[0] != "."} == dict.fromkeys(
        ["a.csv", "tables/b.csv", "gone.csv"], b"1"
    )
    hold[out / "tables/b.csv"] = 2
    write_folder(out, "analyze", new)
    assert {n: c for n, c in contents(out).items() if n[0] != "."} == dict.fromkeys(new, b"2")


def test_a_whole_path_with_backslashes_is_pointed_out(data, tmp_path):
    (plugin := tmp_path / "mine.py").touch()
    written = str(plugin).replace("/", "\\")
    small = study(tmp_path / "study", f"plugins: ['{written}']\n")
    record(data, small, "p1")
    assert DataFolder.open(data).version(small.hash).absolute_paths() == [written]
