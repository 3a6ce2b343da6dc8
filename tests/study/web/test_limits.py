"""The server's limits, and what an experimenter may do to the folder under it."""

import socket
from contextlib import ExitStack, suppress

import pytest

from camstudy.participants.storage.folder import DataFolder
from support.web import Server, Visitor, eventually, with_limits, write_small

KEYS = [{"t_s": 0.01 * number, "name": "a"} for number in range(500)]
STRICT = """
exclusion: [{rule: checks, part: first, min_correct: 1}]
online:"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    changes = {"slots: 2": "slots: 40", "flow:": "flow:\n  - instructions: Hello."}
    command = with_limits(
        study_web_connections={"LIMIT_CONNECTIONS": 50, "LIMIT_ARRIVAL_S": 3},
        study_web_hosting={"LIMIT_UNPLACED": 3},
        participants_online_intake={"LIMIT_VOIDS": 20, "LIMIT_JOURNAL_MB": 0.2},
    )
    with Server(write_small(folder, changes), folder / "data", command=command) as server:
        yield server


def is_trial(prompt):
    return prompt["type"] == "play"


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=60)


def is_closed(connection):
    """Wait for the server to close a connection. Raises an error if it does not."""
    with suppress(ConnectionError):
        while connection.recv(65536):
            pass
    return True


def void_every_trial(visitor, keys=()):
    for _ in range(100):
        if visitor.go(is_trial)["type"] == "end":
            break
        visitor.send(visitor.reply() | {"type": "void", "reason": "hidden", "keys": list(keys)})
    return visitor.prompt


def test_headers_have_a_limit(server):
    assert server.request("api/study", headers={"Cookie": "x" * 60_000})[0] == 200
    trailer = b"POST /api/hello HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nLate: "
    for start in (b"GET / HTTP/1.1\r\nCookie: ", b"GET /", trailer):
        with connect(server) as connection, pytest.raises(ConnectionError):
            connection.sendall(start + b"x" * 32_000_000)


def test_a_connection_that_sends_nothing_or_half_a_request_is_closed(server):
    request = b"GET /api/study HTTP/1.1\r\n\r\n"
    with connect(server) as silent, connect(server) as slow, connect(server) as second:
        slow.sendall(b"POST /api/hello HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
        second.sendall(request)
        second.recv(1)
        second.sendall(request[:10])
        assert all(map(is_closed, (silent, slow, second)))


def test_idle_connections_make_way_for_people(server):
    visitor = Visitor(server, "honest")
    with ExitStack() as stack:
        idle = []
        for _ in range(80):
            idle.append(stack.enter_context(connect(server)))
            idle[-1].sendall(b"GET /api/study HTTP/1.1\r\n\r\n")
            idle[-1].recv(1)
        assert visitor.go()["outcome"] == "finished"
        assert all(map(is_closed, idle[:30]))


def test_people_without_a_slot_have_few_threads_and_can_all_go_on(server):
    before = server.dashboard("state", {})[1]["live"]
    readers = [Visitor(server, f"reader{number}") for number in range(8)]
    for reader in readers:
        reader.send(reader.reply())
    eventually(lambda: server.dashboard("state", {})[1]["live"] <= before + 3)
    server.dashboard("pause", {"paused": True})
    assert readers.pop().go()["outcome"] == "paused"
    server.dashboard("pause", {"paused": False})
    assert {reader.go()["outcome"] for reader in readers} == {"finished"}


@pytest.mark.parametrize(("name", "keys", "most"), [("often", [], 20), ("large", KEYS, 10)])
def test_a_session_that_voids_for_ever_is_ended(server, name, keys, most):
    end = void_every_trial(visitor := Visitor(server, name), keys)
    assert (end["outcome"], end["code"]) == ("unavailable", None)
    assert (
        3 < len([e for e in server.events(visitor.code, "void") if e["reason"] == "hidden"]) <= most
    )
    events = server.events(visitor.code)
    assert events[-1]["reason"] == "over_limit"
    assert Visitor(server, name).prompt == end and server.events(visitor.code) == events
    assert not DataFolder.open(server.data).session(visitor.code).holds_slot


def test_too_few_trials_is_an_outcome_of_its_own(tmp_path):
    changes = {"slots: 2": "slots: 1", "repeats: 2": "repeats: 2\n    on_void: drop"}
    changes["    full:"] = "    too_few_trials: {code: FEW}\n    full:"
    with Server(write_small(tmp_path, changes), tmp_path / "data") as server:
        end = void_every_trial(Visitor(server, "none"))
        assert (end["outcome"], end["code"], end["url"]) == ("too_few_trials", "FEW", None)
        half = Visitor(server, "half")
        half.go(is_trial)
        half.send(half.reply() | {"type": "void", "reason": "hidden"})
        assert half.go()["code"] == "C0FFEE"
        assert b",too_few_trials,FEW," in server.dashboard("pay.csv")[1]


def test_while_sessions_is_moved_away_pages_wait_and_nothing_takes_its_place(server):
    asked, timed, reloading, new = (Visitor(server, f"moved{number}") for number in range(4))
    asked.go(lambda prompt: prompt.get("kind") == "number")
    for visitor in timed, reloading:
        visitor.go(lambda prompt: prompt.get("timed"))
    aside = (sessions := server.data / "sessions").rename(server.data / "aside")
    try:
        for _ in range(2):
            assert [one.post(one.reply())[0] for one in (asked, timed, new)] == [503] * 3
        with pytest.raises(AssertionError, match="busy"):
            Visitor(server, "moved2")
        assert not sessions.exists()
        assert "is gone" in server.warnings()
    finally:
        aside.rename(sessions)
    for visitor in asked, timed, new, Visitor(server, "moved2"):
        assert visitor.go()["outcome"] == "finished"
        assert len(server.events(visitor.code, "trial")) == 2
    assert not any(session.damage for session in DataFolder.open(server.data).scan())


def test_a_restart_without_sessions_warns_and_open_pages_wait(tmp_path, capfd):
    with Server(write_small(tmp_path), tmp_path / "data") as server:
        visitor = Visitor(server, "moved").consent()
        server.kill()
        aside = (sessions := server.data / "sessions").rename(tmp_path / "aside")
        server.start()
        assert "is gone, though people have opened the link" in capfd.readouterr().err
        assert visitor.post(visitor.reply())[0] == 503
        aside.rename(sessions)
        assert visitor.go()["outcome"] == "finished"
        assert len(server.events(visitor.code, "consent")) == 1


def test_a_second_server_on_the_folder_and_a_port_in_use_are_refused(server, tmp_path, cli):
    protocol = server.arguments[0]
    second = cli("serve", protocol, "--data", server.data, "--port", 0)
    assert second.code == 1 and "another `camstudy serve` is running" in second.err
    taken = cli("serve", protocol, "--data", tmp_path / "other", "--port", server.port)
    assert taken.code == 1 and f"port {server.port} is in use" in taken.err
    assert "disk" not in taken.err and not (tmp_path / "other/media").exists()


def test_an_empty_link_is_named_and_passed_over(server, cli):
    assert Visitor(server, "leaver").go()["outcome"] == "finished"
    (empty := server.data / "private/recruits/web-empty.json").touch()
    done = cli("withdraw", server.data, "leaver", "--yes")
    assert done.code == 0 and str(empty) in done.err
    assert Visitor(server, "after").go()["outcome"] == "finished"
    eventually(lambda: str(empty) in server.warnings())


def test_exclusions_by_rule_are_no_warnings(tmp_path):
    quiz = "type: choice, options: [a, b], correct: b"
    protocol = write_small(tmp_path, {"type: number": quiz, "\nonline:": STRICT})
    with Server(protocol, tmp_path / "data") as server:
        Visitor(server, "careless").go()
        assert DataFolder.open(server.data).scan()[0].excluded_by == "rule"
        assert not server.warnings()
