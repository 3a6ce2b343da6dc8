import csv
import json
import re
import shutil
import socket
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest

from camstudy.participants.storage.folder import DataFolder
from camstudy.study.publishing.psychds import file_labels
from support.lab import contents, holding, sit, study
from support.sitters import take_part

HOSTILE = '=1+1, "<script>" 50% & _x_ ü漢\nnext'


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    home = tmp_path_factory.mktemp("recorded")
    small = study(home, slots=8)
    sit(home / "data", small, "anna-007", note=HOSTILE)
    for name in ("bert-008", "carl-009", "dora-010"):
        sit(home / "data", small, name)
    sit(home / "data", small, "emil-011", count=2, end="stop_key", rt_s=0.987654)
    sit(home / "data", small, "pilot-012", "pilot")
    return home / "data"


@pytest.fixture
def data(recorded, tmp_path, cli):
    copy = shutil.copytree(recorded, tmp_path / "data")
    cli("exclude", copy, "dora-010", "--reason", "Dora has migraines")
    return copy


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def tables(out):
    found = {}
    for path in sorted((out / "data").iterdir()):
        with path.open(encoding="utf-8", newline="") as file:
            found[path.name] = list(csv.reader(file))
    return found


@pytest.mark.parametrize("options", [[], ["--free-text"], ["--pilot"]])
def test_the_rules_of_psych_ds_hold(data, out, cli, options):
    assert cli("export", data, "--out", out, *options).code == 0
    description = json.loads((out / "dataset_description.json").read_bytes())
    assert "schema.org" in description["@context"] and description["@type"] == "Dataset"
    assert description["name"] and description["description"]
    assert ("PILOT" in description["description"]) == ("--pilot" in options)
    columns = set()
    for name, (header, *rows) in tables(out).items():
        assert re.fullmatch(r"subject-[A-Za-z0-9]+_task-[A-Za-z0-9]+_data\.csv", name)
        assert len(set(header)) == len(header) and rows
        assert {len(row) for row in rows} == {len(header)}
        columns |= set(header)
    assert len(tables(out)) == (2 if "--pilot" in options else 6)
    assert sorted(variable["name"] for variable in description["variableMeasured"]) == sorted(
        columns
    )
    with (out / "codebook.csv").open(encoding="utf-8", newline="") as file:
        codebook = {row["column"]: row for row in csv.DictReader(file)}
    assert set(codebook) == columns
    assert codebook["fun"]["values"] == "1 = No; 2; 3 = Yes"
    assert codebook["rt_s"]["unit"] == "seconds"


def test_nothing_in_it_tells_who_or_when(data, out, cli):
    cli("export", data, "--out", out)
    uids = [session.uid for session in DataFolder.open(data).sessions()]
    today = datetime.now(UTC).date().isoformat()
    secrets = ["anna", "bert", "emil", "words of", "script>", "0.987654", today, *uids]
    secrets += ["Dora", "dora", str(data.parent), f'"{socket.gethostname()}"']
    with zipfile.ZipFile(out / "data.xlsx") as book:
        book.extractall(out / "unzipped")
    assert {secret: holding(out, secret) for secret in secrets} == {
        secret: [] for secret in secrets
    }
    assert not re.search("anna|bert|dora|emil", " ".join(contents(out)))
    states = sorted(session.state for session in DataFolder.open(out).sessions())
    assert states == ["ended", "excluded", "finished", "finished", "finished"]


def test_free_text_comes_on_request_and_stays_text(data, out, cli):
    cli("export", data, "--out", out, "--free-text")
    assert any(f"'{HOSTILE}" in rows[1] for rows in tables(out).values())
    book = openpyxl.load_workbook(out / "data.xlsx")
    assert book.sheetnames == ["modes", "about", "codebook"]
    assert book["modes"].max_row == 1 + 3 * 4
    (cell,) = (cell for row in book["about"] for cell in row if cell.value == HOSTILE)
    assert cell.data_type == "s"


def test_text_typed_inside_a_trial_is_left_out_too_and_the_codebook_knows_the_task(tmp_path, cli):
    (tmp_path / "p.yaml").write_text(
        "format: 1\nname: p\nflow:\n- part: a\n  task: rate\n  scene: museum\n"
        "  until: {time_s: 0.1}\n"
        "  ask: {items: [{id: why, type: text, prompt: Why}, {id: fun, prompt: Fun}]}\n"
    )
    take_part(tmp_path / "p.yaml", tmp_path / "data", "p1")
    cli("export", tmp_path / "data", "--out", tmp_path / "out")
    assert holding(tmp_path / "data", "said by") and not holding(tmp_path / "out", "said by")
    assert "confirm_s,From the same flip" in (tmp_path / "out/codebook.csv").read_text("utf-8")


def test_ids_are_kept_between_exports_so_that_a_withdrawal_can_be_followed_up(data, out, cli):
    cli("export", data, "--out", out)
    before = set(tables(out))
    (out / "LICENSE").write_text("ours")
    alias = re.search(r"where bert-008 is (\w+)", cli("withdraw", data, "bert-008", "--yes").out)[1]
    assert cli("export", data, "--out", out).code == 0
    assert before - set(tables(out)) == {
        f"subject-{alias}_task-{t}_data.csv" for t in ("modes", "about")
    }
    assert list(contents(out / "records/sessions/real" / alias)) == ["withdrawn.json"]
    assert (out / "LICENSE").read_text() == "ours"


def test_it_overwrites_only_an_earlier_export(data, out, cli, tmp_path):
    (out / "data").mkdir(parents=True)
    (out / "data/mine.csv").write_text("precious")
    before = contents(tmp_path)
    for place in (out, data, tmp_path, out / "data/mine.csv"):
        assert "new or empty folder" in cli("export", data, "--out", place).err
    assert "nothing to export" in cli("export", data, "--out", out / "x", "--simulated").err
    assert contents(tmp_path) == before


def test_an_export_can_only_be_read(data, out, cli):
    cli("export", data, "--out", out)
    before, name = contents(out), DataFolder.open(out).sessions()[0].participant
    assert "3 finished" in cli("status", out).out
    for command in (["withdraw", out, name, "--yes"], ["exclude", out, name, "--reason=x"]):
        assert "can only be read" in cli(*command).err
    for source, target in ((out, data), (data, out)):
        assert "can only be read" in cli("merge", source, "--into", target).err
    assert contents(out) == before


def test_names_that_differ_only_in_punctuation_get_files_of_their_own():
    labels = file_labels(["a-b", "a_b", "AB", "größe", "漢"])
    assert list(labels.values()) == ["ab", "ab2", "AB3", "groe", "part"]


def test_a_whole_path_in_the_protocol_and_a_doubled_slot_are_pointed_out(tmp_path, out, cli):
    plugin, data = tmp_path / "anna" / "mine.py", tmp_path / "data"
    plugin.parent.mkdir()
    plugin.touch()
    small = study(tmp_path / "study", f"plugins: ['{plugin}']\ndescription: /not/a/file\n")
    sit(data, small, "p1")
    cli("exclude", data, "p1", "--reason", "late")
    sit(data, small, "p2")
    cli("exclude", data, "p1", "--undo")
    warned = cli("export", data, "--out", out).err
    assert f"whole path: {plugin}\n" in warned and "slot 1 is held by p1 and p2" in warned
    assert all(name.startswith("records/") for name in holding(out, "anna"))


def test_an_account_s_name_in_a_path_is_shared_only_on_request(tmp_path, out, cli):
    plugin, data = tmp_path / "home" / "anna" / "mine.py", tmp_path / "data"
    plugin.parent.mkdir(parents=True)
    plugin.touch()
    sit(data, study(tmp_path / "study", f"plugins: ['{plugin}']\n"), "p1")
    assert "--home-paths" in cli("export", data, "--out", out).err and not out.exists()
    assert cli("export", data, "--out", out, "--home-paths").code == 0
