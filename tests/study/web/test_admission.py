"""Who gets in: IDs, browsers, waiting for a slot, and pausing."""

import json
import time

import pytest

from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.recruits import Recruits
from support.web import DEVICE, Server, Visitor, eventually, with_limits, write_small

PHONE = {"width_px": 390, "height_px": 844, "touch": True}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    protocol = write_small(folder, {"slots: 2": "slots: 40"})
    command = with_limits(participants_online_presence={"RELOAD_S": 0.3})
    with Server(protocol, folder / "data", command=command) as server:
        yield server


def admitted(server, name, **options):
    """Say hello until the wait is over, as a page does."""

    def attempt():
        visitor = Visitor(server, name, **options)
        return visitor.prompt["type"] != "wait" and visitor

    return eventually(attempt)


def is_trial(prompt):
    return prompt["type"] == "play"


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("?participant=a+b", "a+b"),
        ("?participant=a%2Bb+&other=1", "a+b+"),
        ("?participant=a%20b", "a+b"),
        ("?participant=abc%20", "abc"),
        ("?participant=ID", ""),
        ("?participant={{%PROLIFIC_PID%}}", ""),
        ("?participant=" + "x" * 129, ""),
        ("?other=abc", ""),
        ("", ""),
    ],
)
def test_a_link_gives_its_id(server, query, id):
    assert server.request("api/study", {"query": query})[1]["participant"] == id


def test_a_space_after_an_id_makes_no_other_person_and_the_placeholder_is_nobody(server):
    first = Visitor(server, "spaced ").consent()
    assert Visitor(server, "spaced").code == first.code
    assert server.request("api/hello", {"participant": "ID", "device": DEVICE})[0] == 400


def test_another_browser_can_neither_interrupt_a_session_nor_get_its_code(server):
    def intrude():
        for key in ("another", ""):
            other = Visitor(server, "owner", key=key)
            assert (other.token, other.prompt["code"], other.prompt["url"]) == ("", None, None)
            yield other.prompt["outcome"]

    owner = Visitor(server, "owner")
    assert set(intrude()) == {"elsewhere"}
    owner.go(is_trial)
    before = server.events(owner.code)
    assert set(intrude()) == {"elsewhere"}
    assert server.events(owner.code) == before
    end = owner.go()
    assert set(intrude()) == {"ended_elsewhere"}
    assert (end["code"], Visitor(server, "owner").prompt) == ("C0FFEE", end)
    assert not server.events(owner.code, "void")
    assert "of owner" not in json.dumps(server.events(owner.code))


def test_another_browser_cannot_use_up_the_requests_of_a_session(server):
    owner = Visitor(server, "pestered").consent()
    for _ in range(300):
        assert Visitor(server, "pestered", key="another").prompt["outcome"] == "elsewhere"
    assert [owner.post({"type": "ping"})[0] for _ in range(150)] == [200] * 150


def test_going_on_in_another_browser_is_recorded_and_the_first_can_take_it_back(server):
    first = Visitor(server, "mover").consent()
    first.post({"type": "closed"})
    second = admitted(server, "mover", key="second")
    assert second.code == first.code
    assert first.post(first.reply())[1]["error"] == "replaced"
    assert [e.get("silent_s", 0) >= 0.3 for e in server.events(first.code, "sitting")] == [0, 1]
    again = Visitor(server, "mover")
    assert Visitor(server, "mover", key="second").prompt["outcome"] == "elsewhere"
    assert again.go()["code"] == "C0FFEE"
    assert Visitor(server, "mover", key="second").prompt["code"] is None


def test_each_browser_that_gave_answers_gets_the_code(server):
    first = Visitor(server, "both").consent()
    first.post({"type": "closed"})
    assert admitted(server, "both", key="second").go()["code"] == "C0FFEE"
    assert Visitor(server, "both").prompt["code"] == "C0FFEE"


def test_a_page_that_is_reloaded_has_not_closed(server):
    Visitor(server, "reloader").consent().post({"type": "closed"})
    server.request("api/study", {"query": "?participant=reloader", "key": "of reloader"})
    time.sleep(0.4)
    assert Visitor(server, "reloader", key="another").prompt["outcome"] == "elsewhere"


def test_a_phone_in_mid_study_is_sent_to_the_computer_and_changes_nothing(server):
    desk = Visitor(server, "desk")
    for until in (lambda prompt: True, is_trial):
        desk.go(until)
        end = Visitor(server, "desk", key="phone", **PHONE).prompt
        assert "go on at your computer" in end["text"] and end["code"] is None
    assert desk.go()["outcome"] == "finished"
    assert not server.events(desk.code, "stopped") and not server.events(desk.code, "void")


def test_somebody_who_tried_a_phone_first_begins_at_their_computer_at_once(server):
    assert Visitor(server, "tried", key="phone", **PHONE).prompt["code"] == "DEVICE"
    desk = Visitor(server, "tried").consent()
    assert Visitor(server, "tried", key="phone", **PHONE).prompt["outcome"] == "other_device"
    assert Visitor(server, "tried", key="phone").prompt["outcome"] == "elsewhere"
    assert desk.go()["outcome"] == "finished"


def test_a_screen_that_is_wide_enough_but_too_low_is_refused(server):
    assert Visitor(server, "low", height_px=599).prompt["outcome"] == "unsuitable_device"


def test_a_second_tab_at_the_first_prompt_takes_over(server):
    first, second = Visitor(server, "early"), Visitor(server, "early")
    assert first.post(first.reply())[1]["error"] == "replaced"
    assert second.go()["outcome"] == "finished"
    assert first.post(first.reply())[1]["error"] == "replaced"


def test_invented_ids_leave_nothing_and_a_pause_stops_all_who_have_no_slot(server):
    placed, before = Visitor(server, "placed").consent(), sorted(server.data.rglob("*"))
    invented = [Visitor(server, f"invented{number}") for number in range(50)]
    assert {visitor.post({"type": "ping"})[0] for visitor in invented} == {200}
    server.dashboard("pause", {"paused": True})
    try:
        assert {visitor.go()["outcome"] for visitor in invented} == {"paused"}
        assert Visitor(server, "invented0").prompt["outcome"] == "paused"
        assert set(server.data.rglob("*")) - set(before) == {server.data / "private/paused"}
        assert placed.go()["outcome"] == "finished"
    finally:
        server.dashboard("pause", {"paused": False})
    assert b"invented" not in server.dashboard("pay.csv")[1]
    assert Visitor(server, "invented0").go()["outcome"] == "finished"


def test_a_replacement_waits_and_gets_the_slot_of_whoever_closed_the_page(tmp_path):
    command = with_limits(participants_online_presence={"RELOAD_S": 0.3})
    with Server(write_small(tmp_path), tmp_path / "data", command=command) as server:
        reading = Visitor(server, "reading")
        staying, leaving = (Visitor(server, name).consent() for name in ("staying", "leaving"))
        for prompt in Visitor(server, "replacement").prompt, reading.go():
            assert prompt["type"] == "wait" and "If one comes free" in prompt["text"]
        assert "replacement" not in Recruits(server.data).ids.values()
        leaving.post({"type": "closed"})
        replacement = admitted(server, "replacement").consent()
        assert server.events(replacement.code, "slot")[0]["slot"] == 2
        assert server.events(leaving.code)[-1]["event"] == "lapsed"
        assert Visitor(server, "reading").prompt["type"] == "wait"
        assert staying.go()["outcome"] == replacement.go()["outcome"] == "finished"
        assert Visitor(server, "reading").prompt["code"] == "FULL"
        assert Visitor(server, "leaving").go()["outcome"] == "finished"


def test_an_open_page_that_is_overdue_loses_its_slot_but_not_one_in_a_break(tmp_path):
    command = with_limits(participants_online_presence={"OVERDUE_S": 1.0})
    protocol = write_small(tmp_path, {"  - part:": "  - {break: Rest, min_s: 600}\n  - part:"})
    with Server(protocol, tmp_path / "data", command=command) as server:
        resting = Visitor(server, "resting")
        resting.go(lambda prompt: prompt.get("wait_s"))
        idle = Visitor(server, "idle").consent()

        def replace():
            assert idle.post({"type": "ping"})[0] == 200
            return (visitor := Visitor(server, "replacement")).prompt["type"] != "wait" and visitor

        replacement = eventually(replace).consent()
        assert server.events(replacement.code, "slot")[0]["slot"] == 2
        assert not server.events(resting.code, "lapsed")
        idle.send(idle.reply())
    lapsed = {s.participant for s in DataFolder.open(server.data).sessions() if s.lapsed}
    assert lapsed == {idle.code}


def test_a_closed_page_keeps_its_slot_while_another_is_free(server):
    Visitor(server, "away").consent().post({"type": "closed"})
    time.sleep(0.4)
    Visitor(server, "next").consent()
    assert not server.events(Visitor(server, "away").code, "lapsed")
