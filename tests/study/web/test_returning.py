"""People who are slow, or who come back after the server has been away."""

import sys
import time

import pytest

from camstudy.participants.recording.admission import mixed_versions
from camstudy.participants.storage.folder import DataFolder
from support.lab import snapshot_of
from support.online_records import Record
from support.web import Server, Visitor, eventually, with_limits, write_small

REST = {"  - part:": "  - {break: Rest, min_s: 600}\n  - part:"}
PAIRS = {
    "task: identify": "task: choose\n    factors: {lens: {levels: [wide, narrow], paired: true}}",
    "wide.jpg": '"${lens}.jpg"',
    "{prompt: Which lens, options: [wide, narrow]}": "{layout: side_by_side, loop: true, "
    "criteria: {calm: Calmer, near: Nearer, far: Farther}}",
    "slots: 2": "slots: 9",
}
SLOW_START = """
import time, camstudy.cli, camstudy.study.web.editions as editions
prepare, clock, late_s = editions.prepare_media, time.time, []
time.time = lambda: clock() + sum(late_s)
editions.prepare_media = lambda *given: late_s.append(600) or prepare(*given)
camstudy.cli.main()
"""
"""A server whose clips seem to take ten minutes."""


def test_every_count_holds_a_slot_for_as_long_as_the_server_does(tmp_path, cli):
    changes = REST | {"online:": "online:\n  hold_min: 0.05", "slots: 2": "slots: 3"}
    with Server(write_small(tmp_path, changes), tmp_path / "data") as server:
        resting, writing, idle = (Visitor(server, name).consent() for name in "abc")
        resting.go(lambda prompt: prompt.get("wait_s"))
        past_hold_s = time.monotonic() + 4

        def only_the_idle_one_is_free():
            writing.post({"type": "active"})
            idle.post({"type": "ping"})
            slots = server.dashboard("state", {})[1]["slots"]
            return (
                time.monotonic() > past_hold_s
                and (slots["held"], slots["free"]) == (2, 1)
                and "2 held by unfinished sessions, 1 free" in cli("status", server.data).out
            )

        eventually(only_the_idle_one_is_free)
        server.restart()
        newcomer = Visitor(server, "d").consent()
        assert server.events(newcomer.code, "slot")[0]["slot"] != 1


def test_somebody_who_left_before_a_restart_goes_on_in_another_browser(tmp_path):
    command = with_limits(participants_online_presence={"OVERDUE_S": 1.0})
    with Server(write_small(tmp_path), tmp_path / "data", command=command) as server:
        first = Visitor(server, "mover").consent()
        server.restart()
        time.sleep(1.1)
        second = Visitor(server, "mover", key="laptop")
        assert (second.code, second.go()["code"]) == (first.code, "C0FFEE")


def test_nobody_is_overdue_for_the_time_that_the_clips_took(tmp_path):
    with Server(write_small(tmp_path, {"slots: 2": "slots: 1"}), tmp_path / "data") as server:
        Visitor(server, "holder").consent()
        server.command = [sys.executable, "-c", SLOW_START]
        server.restart()
        assert Visitor(server, "newcomer").prompt["type"] == "wait"


def test_the_warning_of_an_edit_stays_short_however_many_took_part(tmp_path):
    snapshot = snapshot_of(write_small(tmp_path, {"slots: 2": "slots: 20"}))
    for slot in range(1, 21):
        Record(tmp_path / "data", snapshot, f"id{slot}").consent(slot)
    folder = DataFolder.open(tmp_path / "data")
    (warning,) = mixed_versions(folder, folder.sessions(), "edited")
    assert warning.count("web-") == 3 and "and 17 more took part" in warning


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    home = tmp_path_factory.mktemp("pairs")
    with Server(write_small(home, PAIRS), home / "data") as server:
        yield server


def asks(text):
    return lambda prompt: prompt.get("prompt") == text


def showings(visitor):
    """Finish. Gives `exposure`, `resumptions` and `loops` of each trial of the first pair."""
    assert visitor.go()["code"] == "C0FFEE"
    trials = visitor.server.events(visitor.code, "trial")
    return [
        (trial["exposure"], trial.get("resumptions"), trial["result"]["loops"])
        for trial in trials
        if trial["levels"] == trials[0]["levels"]
    ]


@pytest.mark.parametrize("restart_at", [None, "You will see the last", "play", "Farther"])
def test_a_second_showing_counts_once_whenever_the_server_restarts(pairs, restart_at):
    name = f"again-{len(str(restart_at))}-{restart_at is None}"
    Visitor(pairs, name).go(asks("Nearer"))
    Visitor(pairs, name)  # A reload that shows nothing.
    back = Visitor(pairs, name)
    if restart_at:
        back.go(lambda p: (p.get("prompt") or p.get("text") or p["type"]).startswith(restart_at))
        pairs.restart()
    assert showings(back) == [(2, 1, 1), (3, None, 0)]


def test_a_restart_or_an_answer_that_comes_with_a_reload_is_no_second_showing(pairs):
    (first := Visitor(pairs, "once")).go(asks("Nearer"))
    pairs.restart()
    first.go(asks("Farther"))
    back = Visitor(pairs, "once", pending=[*first.earlier, first.reply()])
    assert showings(back) == [(1, None, 0), (2, None, 0)]
