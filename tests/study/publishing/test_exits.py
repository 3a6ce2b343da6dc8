"""Completion codes and credit addresses stay out of exports and preregistrations."""

import pytest

from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.loader import load_protocol
from camstudy.study.publishing.exits import without_exits
from support.lab import holding, study
from support.web import Server, Visitor, write_small

WITHHELD = {"code": "withheld", "url": "https://withheld.invalid/"}


def test_an_export_has_no_exit_of_any_version_and_is_still_analysed(tmp_path, cli):
    out, first = tmp_path / "out", {"done?": "done?token=SECRET&"}
    with Server(write_small(tmp_path, first), tmp_path / "data") as server:
        Visitor(server, "first").go()
        protocol = write_small(tmp_path, first | {"C0FFEE": "DECAF1"})
        assert cli("freeze", protocol, "--data", server.data).code == 0
        server.restart()
        assert Visitor(server, "second").go()["code"] == "DECAF1"
    assert cli("export", server.data, "--out", out).code == 0
    (document,) = tmp_path.glob("*preregistration.md")
    assert "are withheld" in (text := document.read_text("utf-8"))
    for secret in ("C0FFEE", "DECAF1", "SECRET", "DEVICE"):
        assert holding(server.data, secret) and not holding(out, secret) and secret not in text
    own, shared = DataFolder.open(server.data), DataFolder.open(out)
    assert [v.hash for v in shared.versions()] == [v.hash for v in own.versions()]
    for version in shared.versions():
        version.verify()
    for folder in (server.data, out):
        assert cli("analyze", folder, "--out", tmp_path / f"of-{folder.name}").code == 0
        assert not holding(tmp_path / f"of-{folder.name}", "DECAF1")
    assert "2 of 2 finished" in cli("status", out).out


@pytest.mark.parametrize(
    "exits",
    [
        '{finished: {code: SECRET, url: "https://a.org/?SECRET"}, full: {code: ~}}',
        "\n    finished:\n      code: 'SECRET ü🙂'  # kept\n      url: https://a.org/SECRET\n"
        "    full:\n      code:",
        "\n    finished:\n      url: >-\n        https://a.org/SECRET\n\n"
        "      code: |\n        SECRET\n    full: {}",
        '{stopped: &way {code: &code SECRET}, finished: {<<: [*way], url: "http://SECRET"}, '
        "full: {}, refused: {code: *code}}",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_values_go_however_they_are_written(tmp_path, exits, encoding):
    path = study(tmp_path, f"title: 🙂 é\nonline:\n  exits: {exits}\n  hold_min: 7\n").protocol.path
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    before, text = load_protocol(path).document.data, without_exits(path)
    path.write_bytes(text.encode())
    after = load_protocol(path)
    assert "SECRET" not in text and text.count("# kept") == exits.count("# kept")
    ways = after.definition.online.exits
    assert (ways["finished"].model_dump(), ways["full"].code) == (WITHHELD, None)
    assert list(ways) == list(before["online"].pop("exits"))
    del after.document.data["online"]["exits"]
    assert after.document.data == before
