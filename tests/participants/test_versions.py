import shutil

import pytest
from PIL import Image

from camstudy.core.errors import UserError
from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.snapshot import take_snapshot
from support.lab import holding, sit, study


def test_a_stored_protocol_loads_elsewhere_however_it_named_its_files(tmp_path):
    home = tmp_path / "machine/lab/study"
    written = {
        "own.py": home / "own.py",
        "../../up.py": tmp_path / "machine/up.py",
        "../study/round.py": home / "round.py",
        "sub\\own.py": home / "sub/own.py",
        "sub/../back.py": home / "back.py",
        (home / "inside.py").as_posix(): home / "inside.py",
        (tmp_path / "machine/far/own.py").as_posix(): tmp_path / "machine/far/own.py",
    }
    for name, path in written.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {name}")
    listed = "".join(f"  - '{name}'\n" for name in written)
    snapshot = study(home, f"plugins:\n{listed}")
    sit(tmp_path / "machine/data", snapshot, "p1")
    shutil.copytree(tmp_path / "machine/data", tmp_path / "another")
    shutil.rmtree(tmp_path / "machine")

    version = DataFolder.open(tmp_path / "another").current("real")
    version.verify()
    protocol = version.load()
    assert [path.read_text() for path in protocol.definition.plugins] == [f"# {n}" for n in written]
    assert take_snapshot(protocol, {}).hash == snapshot.hash


def test_the_folder_names_no_path_of_the_machine_unless_the_protocol_does(tmp_path):
    (tmp_path / "mine.py").write_text("")
    sit(tmp_path / "data", study(tmp_path / "secret-place", "plugins: [../mine.py]\n"), "p1")
    assert not holding(tmp_path / "data", "secret-place")
    assert not list((tmp_path / "data").rglob("secret-place"))


def test_each_version_keeps_its_own_files_and_a_change_to_one_is_found(tmp_path):
    hashes = []
    for number in (1, 2):
        (tmp_path / "mine.py").write_text(f"# {number}")
        snapshot = study(tmp_path, "plugins: [mine.py]\n")
        sit(tmp_path / "data", snapshot, f"p{number}")
        hashes.append(snapshot.hash)
    first, second = map(DataFolder.open(tmp_path / "data").version, hashes)
    assert [v.file("mine.py").read_text() for v in (first, second)] == ["# 1", "# 2"]
    second.file("mine.py").write_text("# 3")
    first.verify()
    with pytest.raises(UserError, match=r"mine.py: .* no longer the one that was run"):
        second.verify()
    first.path.write_text(first.path.read_text().replace("slots: 4", "slots: 5"))
    with pytest.raises(UserError, match="no longer the one that was run"):
        first.load()


def test_a_session_on_a_textured_model_from_another_folder_replays_elsewhere(tmp_path, cli):
    art, home = tmp_path / "machine/art", tmp_path / "machine/study"
    for folder in (art / "maps", home):
        folder.mkdir(parents=True)
    Image.new("RGB", (2, 2), "red").save(art / "maps/floor.png")
    (art / "room.mtl").write_text("newmtl floor\nmap_Kd maps/floor.png\n")
    (art / "room.obj").write_text(
        "mtllib room.mtl\nv -9 0 -9\nv 0 0 9\nv 9 0 -9\nvt 0 0\nusemtl floor\nf 1/1 2/1 3/1\n"
    )
    (home / "p.yaml").write_text(
        "format: 1\nname: p\nflow:\n- part: a\n  task: rate\n  scene: {kind: model, file: $file}\n"
        f"  factors: {{file: [../art/room.obj, '{(art / 'room.obj').as_posix()}']}}\n"
        "  until: {time_s: 0.1}\n  ask: {items: [{id: fun, prompt: Fun}]}\n"
    )
    assert cli("simulate", home / "p.yaml", "--participants=1", "--data", home / "data").code == 0
    moved = shutil.move(home / "data", tmp_path / "another")
    shutil.rmtree(tmp_path / "machine")
    assert len(list(moved.rglob("floor.png"))) == 2
    assert cli("replay", moved, "sim01", "--verify").code == 0
