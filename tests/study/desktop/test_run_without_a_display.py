"""A session whose window cannot open is not left in the data folder."""

import pytest

from camstudy.participants.storage.folder import DataFolder
from support.sessions import write_protocol
from support.sitters import take_part


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("camstudy.study.desktop.window.screen.has_display", lambda: False)
    protocol = write_protocol(tmp_path)

    def refused(*options):
        done = cli("run", protocol, "--participant", "p1", "--data", tmp_path / "data", *options)
        assert done.code == 1 and "display" in done.err

    return refused


@pytest.mark.parametrize("options", [(), ("--pilot",)])
def test_no_session_is_left(run, tmp_path, options):
    run(*options)
    assert not DataFolder.open(tmp_path / "data").places()


def test_a_session_that_was_to_be_resumed_is_kept(run, tmp_path):
    take_part(tmp_path / "protocol.yaml", tmp_path / "data", "p1")
    journal = tmp_path / "data/sessions/real/p1/journal.jsonl"
    whole = journal.read_bytes()
    journal.write_bytes(begun := whole[: whole.rindex(b'{"event":"trial_started"')])
    max((journal.parent / "frames").iterdir()).unlink()
    run("--resume")
    assert journal.read_bytes() == begun
